"""Small rules of arithmetic. Each is proved once, about symbols, and then used with any terms for them."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.terms import RELATIONS, Operand, Term, ite, lift
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.syntax.text.parser import parse
from farcheck.proof.tactics.derived import follows
from farcheck.proof.tactics.search.scalar import entails

SIGNS = {"eq": "=", "le": "<=", "lt": "<"}

Monomial = tuple[Fraction, list[Term]]
"""A coefficient and the factors, each as often as its power says."""


@cache
def _proved(text: str) -> Theorem:
    if (theorem := entails([], lower(parse(text, "statement"))).theorem) is None:
        raise GaveUp(f"the solver did not confirm the rule {text}")
    return theorem


def law(text: str, *premises: Theorem, **values: Operand) -> Theorem:
    """A true formula at these values of its symbols. With premises, the conclusion of that implication."""
    theorem = rules.substitute(_proved(text), tuple((name, lift(value)) for name, value in values.items()))
    return follows(theorem.goal.args[1], theorem, *premises) if premises else theorem


def is_relation(formula: Term) -> bool:
    return formula.op in RELATIONS


def gap(relation: Term) -> Term:
    return relation.args[1] - relation.args[0]


def product_formula(first: Term, second: Term) -> Term:
    """That the product of the gaps of two relations is zero, positive or not negative."""
    ops = {first.op, second.op}
    return Term("eq" if "eq" in ops else "le" if "le" in ops else "lt", lift(0), gap(first) * gap(second))


def product(first: Theorem, second: Theorem) -> Theorem:
    """The theorem for `product_formula`."""
    one, other, result = (
        SIGNS[each.op] for each in (first.goal, second.goal, product_formula(first.goal, second.goal))
    )
    values = dict(zip("abcd", (*first.goal.args, *second.goal.args), strict=True))
    return law(f"Implies(a {one} b and c {other} d, 0 {result} (b - a)*(d - c))", first, second, **values)


def multiple(equation: Theorem, factor: Term) -> Theorem:
    """From a = b, that 0 = m·(b − a)."""
    a, b = equation.goal.args
    return law("Implies(a = b, 0 = m*(b - a))", equation, a=a, b=b, m=factor)


def squared(term: Term) -> Term:
    """The square of a term, in which the roots and absolute values among its factors are gone."""
    match term.op, term.args:
        case "root", [inside] if term.data == 2:
            return inside
        case "abs", [inside]:
            return inside**2
        case "mul" | "div", parts:
            return term.with_args(map(squared, parts))
        case "ite", [test, then, otherwise]:
            return ite(test, squared(then), squared(otherwise))
    return term**2


def factors(term: Term) -> Iterator[Term]:
    """The factors of a product, with powers written out."""
    if term.op == "mul":
        for part in term.args:
            yield from factors(part)
    elif term.op == "pow" and term.data <= 8:
        yield from [*factors(term.args[0])] * term.data
    else:
        yield term


def monomials(term: Term) -> list[Monomial]:
    """The summands of a term in normal form, or of a difference of two."""
    if term.op == "add":
        return [monomial for part in term.args for monomial in monomials(part)]
    if term.op == "neg":
        return [(-coefficient, parts) for coefficient, parts in monomials(term.args[0])]
    coefficient, others = Fraction(1), []
    for part in factors(term):
        if part.op == "num":
            coefficient *= part.data
        else:
            others.append(part)
    return [(coefficient, others)] if coefficient else []

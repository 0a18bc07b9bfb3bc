"""The derived rules by which the search combines results about real numbers."""

from collections.abc import Callable, Collection
from fractions import Fraction

from farcheck.proof.kernel.logic import axioms, rules
from farcheck.proof.kernel.logic.binders import apply, bind
from farcheck.proof.kernel.logic.terms import Term, conjuncts, le
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.balls import decide, evaluated
from farcheck.proof.kernel.oracles.bisection import bisected, positive_on
from farcheck.proof.kernel.oracles.series.limit_rules import advised_expansion
from farcheck.proof.tactics.derived import conclude, cut, for_all, instance, needs

_MOST_BOXES = 1500


def at(term: Term, variable: Term, value: Term) -> Term:
    """The term with a value in place of a symbol."""
    return apply(bind(variable, term), value)


def evident(facts: Collection[Term], goal: Term) -> Theorem | None:
    """A goal that is one of the facts, or that ball arithmetic finds true."""
    if goal in facts:
        return rules.assume(goal)
    return evaluated(goal) if decide(goal) else None


def transport(equation: Theorem, premise: Theorem, side: int) -> Theorem:
    """From a = b and a relation with b on the given side (0 or 1), the relation with a in its place."""
    (a, _), (left, right) = equation.goal.args, premise.goal.args
    if side == 0:
        return rules.chain(premise.goal.with_args([a, right]), equation, premise)
    return rules.chain(premise.goal.with_args([left, a]), premise, equation)


def monotone(
    term: Term,
    variable: Term,
    low: Term,
    high: Term,
    rising: bool,
    *,
    closed: Theorem,
    inner: Theorem,
    slope: Theorem,
) -> Theorem:
    """If low < high, then the term rises or falls from the one to the other.

    `closed` shows it continuous for low ≤ variable ≤ high. For low < variable < high, `inner` shows it smooth
    and `slope` gives the sign of its derivative.
    """
    axiom = axioms.monotone(bind(variable, term), low, high, slope.goal.op, rising)
    on_closed, on_open = needs(axiom)
    return conclude(axiom, for_all(on_closed, variable, closed), for_all(on_open, variable, inner, slope))


def enclosed(term: Term, variable: Term, low: Fraction, high: Fraction, value: Term) -> Theorem | None:
    """The term is positive at a value that lies in an interval on which ball arithmetic finds it positive."""
    if positive_on(term, variable, low, high, _MOST_BOXES) is None:
        return None
    there = instance(bisected(term, variable, low, high, _MOST_BOXES), value)
    return conclude(there, rules.assume(le(low, value)), rules.assume(le(value, high)))


def in_the_limit(
    premise: Theorem, variable: Term, start: Term, prove: Callable[[Term], Theorem | None]
) -> Theorem | None:
    """From body ≤ bound for all values of the variable above `start`, that lim body ≤ bound.

    `prove` answers the questions about the other symbols that the expansion asks.
    """
    body, bound = bind(variable, premise.goal.args[0]), premise.goal.args[1]
    answers: list[Theorem] = []

    def affirm(question: Term) -> bool:
        far = variable if question.op == "forall" else None
        found = prove(question if far is None else apply(question.args[0], far))
        if found is not None:
            answers.append(found if far is None else rules.generalise(question, far, found))
        return found is not None

    expansion = advised_expansion(Term("limit", body), affirm)
    for condition, result in (case.args for case in expansion.goal.args):
        values = [part.args[1] for part in conjuncts(result) if part.op == "eq"]
        if values and affirm(condition):
            axiom = axioms.limit_order(body, values[0], start, bound)
            return conclude(
                axiom, for_all(needs(axiom)[0], variable, premise), cut(expansion, *answers), answers[-1]
            )
    return None

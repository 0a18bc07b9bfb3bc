"""All that the solver is told about the atoms of a formula.

Each function in `LAWS` gives a formula that is true for all values of all symbols, whatever it is called
with, and whatever the operators do outside their domains. So the choice of calls needs no trust.
"""

from collections.abc import Mapping
from fractions import Fraction

from farcheck.proof.kernel.logic.terms import (
    ONE,
    PI,
    RELATIONS,
    SYMBOLS,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    eq,
    implies,
    is_integer,
    le,
    lift,
    lt,
    negate,
)
from farcheck.proof.kernel.oracles.balls import bounds, decide

HALF = lift(Fraction(1, 2))
INCREASING = frozenset({"exp", "log", "sigmoid", "Phi", "asin", "root"})


def _same_order(a: Term, b: Term, c: Term, d: Term) -> Term:
    """a compares with b as c does with d."""
    return all_of([Term("iff", lt(a, b), lt(c, d)), Term("iff", lt(b, a), lt(d, c))])


def domain(atom: Term) -> Term:
    """Where a function of one argument has its usual meaning."""
    match atom.op, atom.args:
        case "log", [u]:
            return lt(0, u)
        case "asin", [u]:
            return all_of([le(-1, u), le(u, 1)])
        case "root", [u] if atom.data % 2 == 0:
            return le(0, u)
    return TRUE


def meaning(atom: Term) -> Term:
    """The definition of an algebraic atom, and the range and sign of any other."""
    match atom.op, atom.args:
        case "div", [top, bottom]:
            if top is ONE:
                signs = [lt(0, atom), lt(atom, 0)]
            else:
                signs = [_same_order(ZERO, top, ZERO, atom), _same_order(ZERO, top, atom, ZERO)]
            defined = implies(negate(eq(bottom, 0)), eq(atom * bottom, top))
            return all_of([defined, implies(lt(0, bottom), signs[0]), implies(lt(bottom, 0), signs[1])])
        case "root", [u]:
            parts = [eq(atom**atom.data, u), _same_order(ZERO, u, ZERO, atom)]
        case "pow", [u] if atom.data > 0:
            base = u if atom.data % 2 else Term("abs", u)
            parts = [_same_order(x, base, x, atom) for x in (ZERO, ONE)]
        case "exp", [u]:
            parts = [lt(0, atom), _same_order(ZERO, u, ONE, atom)]
        case "log", [u]:
            parts = [_same_order(ONE, u, ZERO, atom)]
        case "sigmoid" | "Phi", [u]:
            parts = [lt(0, atom), lt(atom, 1), _same_order(ZERO, u, HALF, atom)]
        case "asin", [u]:
            parts = [_same_order(x, u, y, atom) for x, y in [(-ONE, -PI / 2), (ZERO, ZERO), (ONE, PI / 2)]]
        case _:
            parts = []
    return implies(domain(atom), all_of(parts))


def through_exp(atom: Term) -> Term:
    """σ(u) = eᵘ / (1 + eᵘ)."""
    if atom.op != "sigmoid":
        return TRUE
    power = Term("exp", *atom.args)
    return eq(atom * (ONE + power), power)


def enclosure(term: Term, bits: int) -> Term:
    """Rational bounds on a closed term."""
    if (found := bounds(term, bits)) is None:
        return TRUE
    low, high = found
    return eq(term, low) if low == high else all_of([le(low, term), le(term, high)])


def evaluated(formula: Term) -> Term:
    """A closed formula or its negation, whichever Arb finds true."""
    holds = decide(formula)
    return TRUE if holds is None else formula if holds else negate(formula)


def whole(relation: Term) -> Term:
    """Whole numbers are equal or at least one apart."""
    if relation.op not in RELATIONS or not all(map(is_integer, relation.args)):
        return TRUE
    a, b = relation.args
    return any_of([le(a + 1, b), eq(a, b), le(b + 1, a)])


def related(first: Term, second: Term) -> Term:
    """What links two values of one function: congruence, and more for one that increases."""
    if (first.op, first.data, len(first.args)) != (second.op, second.data, len(second.args)):
        return TRUE
    if first.op not in {"div", "pow", *SYMBOLS, *INCREASING}:
        return TRUE
    if any(arg.op == "lambda" for arg in first.args + second.args):
        return TRUE
    if first.op in INCREASING:
        ordered = _same_order(first.args[0], second.args[0], first, second)
        return implies(all_of([domain(first), domain(second)]), ordered)
    pairs = zip(first.args, second.args, strict=True)
    return implies(all_of(eq(a, b) for a, b in pairs if a is not b), eq(first, second))


def mirrored(first: Term, second: Term) -> Term:
    """σ, Φ and arcsin are symmetric about their value at zero."""
    if first.op != second.op or first.op not in {"sigmoid", "Phi", "asin"}:
        return TRUE
    total = ZERO if first.op == "asin" else ONE
    ordered = _same_order(ZERO, first.args[0] + second.args[0], total, first + second)
    return implies(all_of([domain(first), domain(second)]), ordered)


def point(atom: Term) -> tuple[Term, Term]:
    """An exp or log atom as a point (u, eᵘ) on the graph of exp, given its `domain`."""
    if atom.op not in {"exp", "log"}:
        raise ValueError(f"{atom} is no point on the graph of exp")
    return (atom.args[0], atom) if atom.op == "exp" else (atom, atom.args[0])


def _combine(weights: Mapping[Term, int]) -> tuple[Term, Term, Term, Term]:
    """A guard under which exp(s) = top / bottom with bottom > 0, then s = Σ k·u, top and bottom."""
    points = [(*point(atom), k) for atom, k in weights.items()]
    top = Term("mul", *(e**k for _, e, k in points if k > 0))
    bottom = Term("mul", *(e**-k for _, e, k in points if k < 0))
    return all_of(map(domain, weights)), Term("add", *(u * k for u, _, k in points)), top, bottom


def product(weights: Mapping[Term, int]) -> Term:
    """exp turns sums into products, and increases: Σ k·u compares with 0 as Π (eᵘ)ᵏ does with 1."""
    guard, total, top, bottom = _combine(weights)
    return implies(guard, _same_order(ZERO, total, bottom, top))


def tangent(weights: Mapping[Term, int]) -> Term:
    """exp(s) ≥ 1 + s for s = Σ k·u, with equality only at 0."""
    guard, total, top, bottom = _combine(weights)
    line = (total + 1) * bottom
    return implies(guard, all_of([le(line, top), any_of([eq(total, 0), lt(line, top)])]))


LAWS = frozenset({meaning, through_exp, enclosure, evaluated, whole, related, mirrored, product, tangent})

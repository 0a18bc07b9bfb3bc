"""The axioms about single functions, which are all that the solver is told about the atoms of a formula.

Each is true for all values of all symbols, whatever it is given, and whatever the operators do outside their
domains. So the choice of instances needs no trust.
"""

from math import factorial

from farcheck.proof.kernel.logic.functions import FUNCTIONS, INCREASING, domain, same_order
from farcheck.proof.kernel.logic.sealing import axiom
from farcheck.proof.kernel.logic.sorts import Sort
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
    lt,
    negate,
    sum_of,
)
from farcheck.proof.kernel.logic.theorem import require

Weights = tuple[tuple[Term, int], ...]
"""Points (u, eᵘ) on the graph of exp, each given as an exp or a log, with whole-number weights k."""
Angles = tuple[tuple[Term, bool], ...]
"""Numbers to add up, each with whether it is subtracted instead."""


@axiom
def meaning(atom: Term) -> Term:
    """The definition of an algebraic atom, and the range and sign of any other."""
    match atom.op, atom.args:
        case "div", [top, bottom]:
            if top is ONE:
                signs = [lt(0, atom), lt(atom, 0)]
            else:
                signs = [same_order(ZERO, top, ZERO, atom), same_order(ZERO, top, atom, ZERO)]
            defined = implies(negate(eq(bottom, 0)), eq(atom * bottom, top))
            return all_of([defined, implies(lt(0, bottom), signs[0]), implies(lt(bottom, 0), signs[1])])
        case "root", [u]:
            parts = [eq(atom**atom.data, u), same_order(ZERO, u, ZERO, atom)]
        case "pow", [u] if atom.data > 0:
            base = u if atom.data % 2 else Term("abs", u)
            parts = [same_order(x, base, x, atom) for x in (ZERO, ONE)]
        case op, [u] if op in FUNCTIONS:
            parts = FUNCTIONS[op].laws(u, atom)
        case _:
            parts = []
    return implies(domain(atom), all_of(parts))


@axiom
def through_exp(atom: Term) -> Term:
    """σ(u) = eᵘ / (1 + eᵘ)."""
    if atom.op != "sigmoid":
        return TRUE
    power = Term("exp", *atom.args)
    return eq(atom * (ONE + power), power)


@axiom
def whole(relation: Term) -> Term:
    """Whole numbers are equal or at least one apart."""
    if relation.op not in RELATIONS or not all(map(is_integer, relation.args)):
        return TRUE
    a, b = relation.args
    return any_of([le(a + 1, b), eq(a, b), le(b + 1, a)])


@axiom
def related(first: Term, second: Term) -> Term:
    """What links two values of one function: congruence, and more for one that increases."""
    if (first.op, first.data, len(first.args)) != (second.op, second.data, len(second.args)):
        return TRUE
    if first.op not in {"div", "pow", *SYMBOLS, *INCREASING, *FUNCTIONS}:
        return TRUE
    if first.op in INCREASING:
        ordered = same_order(first.args[0], second.args[0], first, second)
        return implies(all_of([domain(first), domain(second)]), ordered)
    pairs = [(a, b) for a, b in zip(first.args, second.args, strict=True) if a is not b]
    if any(term.sort is Sort.POINT for pair in [(first, second), *pairs] for term in pair):
        return TRUE
    return implies(all_of(eq(a, b) for a, b in pairs), eq(first, second))


@axiom
def mirrored(first: Term, second: Term) -> Term:
    """Two values of an increasing function that is symmetric about its value at 0, such as σ."""
    record = FUNCTIONS.get(first.op)
    if (
        first.op != second.op
        or record is None
        or not record.increasing
        or (total := record.mirror_sum) is None
    ):
        return TRUE
    ordered = same_order(ZERO, first.args[0] + second.args[0], total, first + second)
    return implies(all_of([domain(first), domain(second)]), ordered)


def point(atom: Term) -> tuple[Term, Term]:
    """An exp or log atom as a point (u, eᵘ) on the graph of exp, given its `domain`."""
    require(atom.op in {"exp", "log"}, "only an exp or a log is a point on the graph of exp")
    return (atom.args[0], atom) if atom.op == "exp" else (atom, atom.args[0])


def _combine(weights: Weights) -> tuple[Term, Term, Term, Term]:
    """A guard under which exp(s) = top / bottom with bottom > 0, then s = Σ k·u, top and bottom."""
    points = [(*point(atom), k) for atom, k in weights]
    top = Term("mul", *(e**k for _, e, k in points if k > 0))
    bottom = Term("mul", *(e**-k for _, e, k in points if k < 0))
    return (
        all_of(domain(atom) for atom, _ in weights),
        Term("add", *(u * k for u, _, k in points)),
        top,
        bottom,
    )


@axiom
def product(weights: Weights) -> Term:
    """exp turns sums into products, and increases: Σ k·u compares with 0 as Π (eᵘ)ᵏ does with 1."""
    guard, total, top, bottom = _combine(weights)
    return implies(guard, same_order(ZERO, total, bottom, top))


@axiom
def tangent(weights: Weights) -> Term:
    """exp(s) ≥ 1 + s for s = Σ k·u, with equality only at 0."""
    guard, total, top, bottom = _combine(weights)
    line = (total + 1) * bottom
    return implies(guard, all_of([le(line, top), any_of([eq(total, 0), lt(line, top)])]))


@axiom
def powers(first: Term, second: Term) -> Term:
    """Two powers with one exponent compare as their bases do, and two of one base as that does with 1."""
    require(all(each.op == "pow" and each.data > 0 for each in (first, second)), "two powers are needed")
    (a,), (b,) = first.args, second.args
    if first.data == second.data:
        sizes = (a, b) if first.data % 2 else (Term("abs", a), Term("abs", b))
        return same_order(*sizes, first, second)
    lower, higher = (first, second) if first.data < second.data else (second, first)
    return implies(all_of([eq(a, b), lt(0, a)]), same_order(ONE, a, lower, higher))


@axiom
def angle_sum(total: Term, angles: Angles, turns: Term) -> Term:
    """The addition theorems, for the sine and cosine of a sum of angles and a whole number of full turns."""
    require(is_integer(turns), "the number of turns must be whole")
    cosine, sine = ONE, ZERO
    for angle, subtracted in angles:
        c, s = Term("cos", angle), -Term("sin", angle) if subtracted else Term("sin", angle)
        cosine, sine = cosine * c - sine * s, sine * c + cosine * s
    added = sum_of([PI * 2 * turns, *(-angle if subtracted else angle for angle, subtracted in angles)])
    return implies(eq(total, added), all_of([eq(Term("cos", total), cosine), eq(Term("sin", total), sine)]))


@axiom
def wave_taylor(atom: Term, centre: Term, count: int) -> Term:
    """A sine or cosine is within |h|ⁿ/n! of the first n terms of its Taylor series, h from the centre."""
    require(atom.op in {"sin", "cos"} and count >= 0, "a sine or a cosine is needed, and a number of terms")
    sine, cosine, step = Term("sin", centre), Term("cos", centre), atom.args[0] - centre
    derivatives, first = [sine, cosine, -sine, -cosine], int(atom.op == "cos")
    polynomial = sum_of([derivatives[(first + k) % 4] * step**k / factorial(k) for k in range(count)])
    return le(Term("abs", atom - polynomial), Term("abs", step) ** count / factorial(count))


@axiom
def arc(atom: Term) -> Term:
    """The sine of asin(u) is u, and so is the tangent of atan(u)."""
    require(atom.op in {"asin", "atan"}, "an arcsine or an arctangent is needed")
    (u,) = atom.args
    return implies(domain(atom), eq(Term("sin", atom), u if atom.op == "asin" else u * Term("cos", atom)))

"""Guesses exact points at which a term is zero or has a simple value.

A proof can start from such an anchor.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

from flint import fmpq_mpoly

from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.functions import FUNCTIONS
from farcheck.proof.kernel.logic.terms import ONE, PI, Term, lift
from farcheck.proof.kernel.oracles.balls import Evaluation, approximate
from farcheck.proof.kernel.oracles.field import Field, factorise, generators, rational
from farcheck.proof.kernel.oracles.smt.encoding import visible


def contains(term: Term, variable: Term) -> bool:
    """Whether `variable`, a symbol or any other atom, occurs in the term outside binders."""
    return variable.names <= term.names and variable in visible([term], set())


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The rational of least denominator, and then least size, in [low, high]."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest(-high, -low)
    if (whole := math.ceil(low)) <= high:
        return Fraction(whole)
    return whole - 1 + 1 / simplest(1 / (high - whole + 1), 1 / (low - whole + 1))


def tidy(term: Term) -> Term:
    """A shorter term that has the same value, as long as both are defined."""
    if not term.names and isinstance(value := Evaluation().value(term), Fraction):
        return lift(value)
    if term.args and {term.op, term.args[0].op} == {"exp", "log"}:
        return term.args[0].args[0]
    field = Field(generators(term))
    return field.ratio(*field.quotient(term))


def _inverted(part: Term, value: Term) -> list[Term]:
    """Terms that are zero where the function value `part` equals `value`."""
    match part.op, part.args:
        case "exp", [u]:
            return [u - tidy(Term("log", value))]
        case "log", [u]:
            return [u - tidy(Term("exp", value))]
        case "sigmoid", [u]:
            return [u - tidy(Term("log", tidy(value / (ONE - value))))]
        case "root", [u]:
            return [u - value**part.data]
        case "abs", [u]:
            return [u - value, u + value]
        case ("max" | "min", choices) | ("ite", [_, *choices]):
            return [choice - value for choice in choices]
        case "sin" | "cos", [u] if not value.names:
            angles = (tidy(PI * k / 2) for k in (0, 1, -1, 2, -2, 3, -3, 4, -4))
            return [u - a for a in angles if abs(approximate(part.with_args([a]) - value)) < 1e-12]
        case op, [u] if op in FUNCTIONS and value is lift(FUNCTIONS[op].exact[1]):
            return [u - FUNCTIONS[op].exact[0]]
    return []


def _polynomial_roots(field: Field, factor: fmpq_mpoly, index: int) -> list[Term]:
    """The roots of `factor` in one generator, if it is a binomial or a quadratic in it."""
    degree = int(factor.degrees()[index])
    coefficients = []
    for power in range(degree + 1):
        coefficients.append(factor.subs({index: 0}))
        factor = factor.derivative(index) / (power + 1)
    if all(middle.is_zero() for middle in coefficients[1:-1]):
        value = field.ratio(-coefficients[0], coefficients[-1])
        root = Term("root", value, data=degree) if degree > 1 else value
        return [root] if degree % 2 else [root, -root]
    if degree == 2:
        c, b, a = coefficients
        centre, radius = (
            field.ratio(-b, 2 * a),
            Term("root", field.ratio(b * b - 4 * a * c, 4 * a * a), data=2),
        )
        return [centre + radius, centre - radius]
    return []


def _merged_logs(field: Field, factor: fmpq_mpoly, indices: list[int]) -> list[Term]:
    """If `factor` is A·Σ k·log u + B, a term without those logarithms that is zero at the same points."""
    if any(field.generators[i].op != "log" or factor.degrees()[i] > 1 for i in indices):
        return []
    first, product = factor.derivative(indices[0]), ONE
    for i in indices:
        weight, remainder = divmod(factor.derivative(i), first)
        if not remainder.is_zero() or not weight.is_constant() or weight.leading_coefficient().q > 1:
            return []
        product *= field.generators[i].args[0] ** int(rational(weight.leading_coefficient()))
    return [product - tidy(Term("exp", field.ratio(-factor.subs(dict.fromkeys(indices, 0)), first)))]


def _zeros(term: Term, variable: Term, depth: int) -> Iterator[Term]:
    """Factor the term, solve each factor for a function value, and undo that function, up
    to `depth` times.
    """
    with suppress(GaveUp):
        field = Field(generators(term))
        varying = [i for i, part in enumerate(field.generators) if contains(part, variable)]
        for factor, _ in factorise(field.quotient(term)[0])[1] if varying and depth else []:
            indices = [i for i in varying if factor.degrees()[i] > 0]
            inner = _merged_logs(field, factor, indices) if len(indices) > 1 else []
            for value in _polynomial_roots(field, factor, indices[0]) if len(indices) == 1 else []:
                if (part := field.generators[indices[0]]) is variable:
                    yield value
                else:
                    inner += _inverted(part, value)
            for equation in inner:
                yield from _zeros(equation, variable, depth - 1)


@lru_cache(maxsize=4096)
def zeros(term: Term, variable: Term) -> tuple[Term, ...]:
    """Values of the variable, in terms of the other symbols, at which the term may be zero."""
    found = dict.fromkeys(_zeros(term, variable, depth=5))
    return tuple(z for z in found if not contains(z, variable) and (z.names or math.isfinite(approximate(z))))


def landmarks(term: Term, variable: Term) -> Iterator[Term]:
    """Values of the variable at which a function in the term is easy to evaluate, or equals another one."""
    calls = [part for part in visible([term], set()) if part.op in {"root", *FUNCTIONS}]
    for call in calls:
        yield from zeros(
            call.args[0] - (FUNCTIONS[call.op].exact[0] if call.op in FUNCTIONS else 0), variable
        )
    for call in calls:
        for right_angles in (1, -1, 2) if call.op in {"sin", "cos"} else ():
            yield from zeros(call.args[0] - PI * right_angles / 2, variable)
    for first, second in combinations(calls[:8], 2):
        if first.op == second.op:
            yield from zeros(first.args[0] - second.args[0], variable)

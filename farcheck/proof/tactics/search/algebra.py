"""Expands, factors and takes apart terms as rational functions. Nothing here is proved."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from farcheck.proof.kernel.logic.terms import Term, lift
from farcheck.proof.kernel.oracles.field import Field, factorise, generators, rational

LARGEST_WEIGHT = 12
"""Higher powers in a product cost nlsat more than they bring."""


def rank(term: Term) -> tuple[int, str]:
    """A key that sorts terms, the longest first."""
    # The serial number of a fresh symbol depends on what ran before, so it must not decide an order.
    text = re.sub(r"#\d+", "", repr(term))
    return -len(text), text


def field_of(*terms: Term) -> Field:
    """A field whose order of generators does not depend on how the terms are written."""
    return Field(sorted(generators(*terms), key=rank))


def normal(term: Term) -> Term:
    """The term as a quotient of expanded polynomials, in lowest terms."""
    field = field_of(term)
    return field.ratio(*field.quotient(term))


def factored(term: Term) -> tuple[Fraction, dict[Term, int]]:
    """A constant, and irreducible polynomials with their powers, whose product is the term."""
    field = field_of(term)
    (top, above), (bottom, below) = (factorise(part) for part in field.quotient(term))
    powers = [(factor, int(k)) for factor, k in above] + [(factor, -int(k)) for factor, k in below]
    return rational(top / bottom), {field.term(factor): k for factor, k in powers}


def product(constant: Fraction, powers: dict[Term, int]) -> Term:
    """The inverse of `factored`."""
    top = Term("mul", lift(constant), *(base**k for base, k in powers.items() if k > 0))
    bottom = [base**-k for base, k in powers.items() if k < 0]
    return top / Term("mul", *bottom) if bottom else top


def summands(term: Term) -> dict[Term, Fraction]:
    """A term as a sum of rational multiples of simpler terms."""
    field = field_of(term)
    top, bottom = field.quotient(term)
    pieces = [top] if len(bottom) > 1 else [top.context().from_dict({k: c}) for k, c in top.terms()]
    return {
        normal(field.ratio(piece / piece.leading_coefficient(), bottom)): rational(
            piece.leading_coefficient()
        )
        for piece in pieces
    }


def common_units(arguments: Iterable[Term]) -> dict[Term, Fraction]:
    """For each summand m, a rational g such that each argument holds a small whole multiple of g·m."""
    multiples = defaultdict(list)
    for argument in arguments:
        for summand, coefficient in summands(argument).items():
            multiples[summand].append(abs(coefficient))
    units = {
        summand: Fraction(math.gcd(*(c.numerator for c in found)), math.lcm(*(c.denominator for c in found)))
        for summand, found in multiples.items()
    }
    return {
        summand: unit for summand, unit in units.items() if max(multiples[summand]) <= LARGEST_WEIGHT * unit
    }

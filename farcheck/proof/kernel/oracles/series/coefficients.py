"""The coefficients of an expansion: polynomials over opaque terms, in a normal form so that they cancel.

An atom has a negative exponent only where it is known not to vanish.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.terms import Term, lift, product_of, subterms, sum_of
from farcheck.proof.kernel.oracles.sums.ordering import digest

MAX_PRODUCTS = 4000
MAX_BITS = 100_000

Powers = frozenset[tuple[Term, int]]


class CannotExpand(Exception):
    """The expansion cannot go on: too few terms were kept, a domain was left, or no rule applies."""


@dataclass(frozen=True)
class Coefficient:
    """A sum of rational multiples of products of powers of atoms."""

    parts: frozenset[tuple[Powers, Fraction]]

    def __add__(self, other: Coefficient) -> Coefficient:
        return _collect([*self.parts, *other.parts])

    def __mul__(self, other: Coefficient | Fraction | int) -> Coefficient:
        if not isinstance(other, Coefficient):
            return _collect((powers, q * other) for powers, q in self.parts)
        seconds_left()
        if len(self.parts) * len(other.parts) > MAX_PRODUCTS:
            raise CannotExpand
        return _collect((_merge(a, b), p * q) for a, p in self.parts for b, q in other.parts)

    def rational(self) -> Fraction | None:
        """The value, if no atom occurs."""
        if any(powers for powers, _ in self.parts):
            return None
        return sum((q for _, q in self.parts), Fraction(0))

    def factors(self) -> tuple[Fraction, list[tuple[Term, int]]]:
        """A rational and powers of terms, whose product is this coefficient. It must have a part."""
        powers, q = self._sorted()[0]
        return q, powers if len(self.parts) == 1 else [((self * (1 / q)).term(), 1)]

    def reciprocal(self) -> Coefficient:
        """1 over a coefficient that the caller knows not to vanish."""
        q, powers = self.factors()
        return _collect([(frozenset((base, -k) for base, k in powers), 1 / q)])

    def term(self) -> Term:
        products = []
        for powers, q in self._sorted():
            above = [base if k == 1 else base**k for base, k in powers if k > 0]
            below = [base if k == -1 else base**-k for base, k in powers if k < 0]
            product = product_of(above if q == 1 else [lift(q), *above])
            products.append(product / product_of(below) if below else product)
        return sum_of(products)

    def _sorted(self) -> list[tuple[list[tuple[Term, int]], Fraction]]:
        # Sets of terms are ordered by address, which would make the results differ from run to run.
        parts = [(sorted(powers, key=_spelling), q) for powers, q in self.parts]
        return sorted(parts, key=lambda part: [_spelling(power) for power in part[0]])


def number(value: Fraction | int) -> Coefficient:
    return _collect([(frozenset(), Fraction(value))])


def atom(term: Term) -> Coefficient:
    return _collect([(frozenset([(term, 1)]), Fraction(1))])


def _collect(parts: Iterable[tuple[Powers, Fraction]]) -> Coefficient:
    total: dict[Powers, Fraction] = {}
    for powers, q in parts:
        if q.numerator.bit_length() + q.denominator.bit_length() > MAX_BITS:
            raise CannotExpand
        total[powers] = total[powers] + q if powers in total else q
    return Coefficient(frozenset(part for part in total.items() if part[1]))


def _merge(left: Powers, right: Powers) -> Powers:
    exponents = dict(left)
    for base, k in right:
        exponents[base] = exponents.get(base, 0) + k
    return frozenset(power for power in exponents.items() if power[1])


def _spelling(power: tuple[Term, int]) -> tuple[list[tuple[str, int | str]], int, str]:
    nodes = subterms(power[0])
    return [(t.op, hash(t.data) if t.op == "num" else str(t.data)) for t in nodes], power[1], digest(power[0])

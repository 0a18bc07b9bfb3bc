"""Chooses instances of `laws` that rule out a spurious model.

Z3 treats exp(x) as an unknown number, so its model may give exp(x) a value that is wrong for x.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, islice

from farcheck.proof.kernel.logic import laws
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.functions import FUNCTIONS, INCREASING
from farcheck.proof.kernel.logic.terms import Term, is_integer, le, lift, negate
from farcheck.proof.kernel.oracles.balls import (
    PRECISIONS,
    Evaluation,
    approximate,
    enclosure,
    precision,
)
from farcheck.proof.tactics.search.instances import Instances
from farcheck.proof.tactics.search.sampling import is_unknown
from farcheck.proof.tactics.search.waves import WAVES, taylor_bound

TRANSCENDENTAL = tuple(FUNCTIONS)
_PER_ROUND = 4
_MOST_POINTS = 14
_NOISE = 1e-13
"""Irrational values in a model arrive rounded."""
_PATTERNS = [
    (1, -1),
    (1, 1),
    (2, -1),
    (-1, 2),
    (1, 1, -1),
    (1, -1, 1),
    (-1, 1, 1),
    (2, -1, -1),
    (-1, 2, -1),
    (-1, -1, 2),
]


def _sign(x: float) -> int:
    return (x > _NOISE) - (x < -_NOISE)


class Refinement:
    """Z3's latest model of a problem. Each way of ruling it out says whether it added a law."""

    def __init__(self, instances: Instances) -> None:
        self.instances, self.problem = instances, instances.problem
        self._model = Evaluation({atom: value[0] for atom, value in self.problem.values.items()})
        self._points = {}
        for atom in instances.atoms("exp", "log"):
            u, e = map(self._value, laws.point(atom))
            if e > 0 and math.isfinite(u + e):
                self._points[atom] = u, math.log(e)

    def _value(self, term: Term) -> float:
        with suppress(OverflowError, GaveUp):
            if isinstance(value := self._model.value(term), Fraction):
                return float(value)
        return math.nan

    def _combined(self, weights: dict[Term, int]) -> tuple[float, float]:
        """Σ k·u and Σ k·log eᵘ, which agree in a true model."""
        total, logarithm = (sum(k * self._points[atom][i] for atom, k in weights.items()) for i in (0, 1))
        return total, logarithm

    def _weights(self) -> Iterator[dict[Term, int]]:
        for pattern in _PATTERNS:
            for atoms in combinations(list(self._points)[:_MOST_POINTS], len(pattern)):
                if any(atom.names for atom in atoms):
                    yield dict(zip(atoms, pattern, strict=True))

    def is_real(self) -> bool:
        """Whether the model is still a counterexample when each function has its true value."""
        values = self.problem.values
        if any(atom.op in {"real", "integer"} and atom.args for atom in values):
            return False
        point = Evaluation({atom: value[0] for atom, value in values.items() if is_unknown(atom)})
        with suppress(GaveUp), precision(PRECISIONS[1]):
            return point.truth(Term("and", negate(self.problem.goal), *self.problem.facts)) is True
        return False

    def congruences(self) -> bool:
        """Add the laws that equal arguments give equal values, and that whole numbers have
        gaps between them.
        """
        added = False
        for family in self.instances.families.values():
            for first, second in combinations(family, 2):
                if self._model.truth(laws.related(first, second).goal) is False:
                    added |= self.instances.relate(first, second)
        for atom, value in self.problem.values.items():
            if is_integer(atom) and value[0].denominator > 1:
                added |= self.problem.use(laws.whole(le(atom, math.floor(value[0]))))
        # Branching on single numbers never ends if only their sum or difference is bounded.
        whole = [atom for atom in self.problem.values if is_integer(atom)][:_MOST_POINTS]
        for first, second in combinations(whole, 2):
            for total in (first - second, first + second) if "floor" in (first.op, second.op) else ():
                if isinstance(number := self._model.value(total), Fraction) and number.denominator > 1:
                    added |= self.problem.use(laws.whole(le(total, math.floor(number))))
        return added

    def products(self, only_equal: bool) -> bool:
        """Add product laws that the model breaks. With `only_equal`, only those in which one side is zero."""

        def broken(weights: dict[Term, int]) -> bool:
            total, logarithm = map(_sign, self._combined(weights))
            return total != logarithm and not (only_equal and total and logarithm)

        chosen = islice(filter(broken, self._weights()), _PER_ROUND)
        return any([self.problem.use(laws.product(tuple(weights.items()))) for weights in chosen])  # noqa: C419

    def tangents(self) -> bool:
        """Add the tangents of exp, at 0 or at another point of the problem, below which the model lies."""

        def broken(weights: dict[Term, int]) -> bool:
            total, logarithm = self._combined(weights)
            return abs(total) > _NOISE and logarithm < 700 and math.expm1(logarithm) < total + _NOISE

        singles = [{atom: k} for atom in self._points if atom.names for k in (1, -1)]
        chosen = list(filter(broken, singles))
        if not chosen:
            pairs = [{a: k, b: -k} for a, b in combinations(self._points, 2) for k in (1, -1)]
            chosen = list(islice(filter(broken, pairs), _PER_ROUND))
        return any([self.problem.use(laws.tangent(tuple(weights.items()))) for weights in chosen])  # noqa: C419

    def taylor_bounds(self) -> bool:
        """For each sine and cosine that is wrong in the model, add a bound that its value breaks."""
        added = False
        for atom in self.instances.atoms(*WAVES):
            argument, claimed = self._value(atom.args[0]), self._value(atom)
            if atom.names and abs(argument) < 1e6 and (law := taylor_bound(atom, argument, claimed)):
                added |= self.problem.use(law)
        return added

    def anchors(self) -> bool:
        """For each function value that is wrong in the model, add the true value at a
        simple rational nearby.
        """
        added = False
        for atom in self.instances.atoms(*TRANSCENDENTAL):
            argument, claimed = self._value(atom.args[0]), self._value(atom)
            if not atom.names:
                if abs(approximate(atom) - claimed) < 1e-6 * abs(claimed):
                    added |= self.problem.use(enclosure(atom, 160))
            elif atom.op in INCREASING and abs(argument) < 500 and math.isfinite(claimed):
                added |= self._anchor(atom, Fraction(argument), claimed)
        return added

    def _anchor(self, atom: Term, argument: Fraction, claimed: float) -> bool:
        true = approximate(atom.with_args([lift(argument)]))
        if not abs(true - claimed) > 1e-9 * abs(true):
            return False
        for denominator in (1, 4, 32, 1024, 10**6, 10**12):
            anchor = atom.with_args([lift(argument.limit_denominator(denominator))])
            if abs(approximate(anchor) - true) < abs(claimed - true) / 2:
                added = self.problem.use(laws.related(atom, anchor))
                if atom.op in {"exp", "log"}:
                    added |= self.problem.use(laws.tangent(((atom, 1), (anchor, -1))))
                    added |= self.problem.use(laws.tangent(((atom, -1), (anchor, 1))))
                return added
        return False

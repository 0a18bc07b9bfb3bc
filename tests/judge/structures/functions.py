"""Explicit functions, and the classes that they belong to. A number stands for a point with one coordinate.

Each class bounds the gradients or the Hessians by a convex condition. So a function only has to list `slopes`
and `curvatures`, whose convex hulls are those of all its gradients and of all its Hessians.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import NamedTuple

from tests.judge.meaning.arithmetic import ONE, ZERO, Arithmetic, add, blurred, multiply, subtract
from tests.judge.meaning.matrices import Grid, grid, identity, is_definite, times, transposed
from tests.judge.structures.algebra import cells, column, dot, plus, scaled

STEP = Fraction(1, 10**40)
_HUGE = Fraction(10**12)
"""Stands for an end of a range that has none. No constant in a statement comes near it."""


class Profile(NamedTuple):
    """A function of one number, with the ranges of its first and second derivatives."""

    slopes: tuple
    curvatures: tuple
    is_differentiable: bool = True


PROFILES = {
    "sin": Profile((-1, 1), (-1, 1)),
    "softplus": Profile((0, 1), (0, Fraction(1, 4))),
    "exp": Profile((0, _HUGE), (0, _HUGE)),
    "abs": Profile((-1, 1), (0, _HUGE), is_differentiable=False),
    "relu": Profile((0, 1), (0, _HUGE), is_differentiable=False),
    "floor": Profile((0, _HUGE), (-_HUGE, _HUGE), is_differentiable=False),
}


@dataclass(frozen=True)
class Ridge:
    """xᵀQx/2 + bᵀx + c + s·φ(wᵀx), where φ is a profile. If φ has unbounded slopes, Q must be 0."""

    quadratic: Grid
    linear: Grid
    constant: Fraction
    weight: Fraction
    profile: str
    direction: Grid
    is_sampled = False

    def __call__(self, arithmetic, x):
        bend = arithmetic.apply(self.profile, dot(self.direction, x)) if self.weight else ZERO
        square = multiply(dot(x, times(self.quadratic, x)), Fraction(1, 2))
        return add(square, dot(self.linear, x), self.constant, multiply(self.weight, bend))

    @property
    def is_differentiable(self):
        return PROFILES[self.profile].is_differentiable or not (self.weight and any(cells(self.direction)))

    @cached_property
    def slopes(self):
        ends = PROFILES[self.profile].slopes
        near = [plus(self.linear, scaled(self.weight * end, self.direction)) for end in ends]
        far = [scaled(sign * _HUGE, column(row)) for row in self.quadratic.rows for sign in (1, -1)]
        return [plus(first, second) for first in near for second in far]

    @cached_property
    def curvatures(self):
        outer = times(self.direction, transposed(self.direction))
        ends = PROFILES[self.profile].curvatures
        return [plus(self.quadratic, scaled(self.weight * end, outer)) for end in ends]

    def __str__(self):
        parts = (self.quadratic, self.linear, self.direction)
        q, b, w = ("[" + ", ".join(map(str, cells(each))) + "]" for each in parts)
        return f"(x -> xᵀ{q}x/2 + {b}·x + {self.constant} + {self.weight}*{self.profile}({w}·x))"


@dataclass(frozen=True)
class Sampled:
    """A function that the checker has reported. Samples can only show that it is outside a class."""

    size: int
    formula: object
    """Gives the value, from an arithmetic and a list of coordinates."""
    text: str
    is_sampled = is_differentiable = True

    def __call__(self, arithmetic, x):
        return self.formula(arithmetic, cells(x))

    @cached_property
    def _samples(self):
        rng, values = Random(0), [Fraction(each, 7) for each in (-200, -33, -9, -3, 1, 4, 12, 26, 201)]
        if self.size == 1:
            return [column([each]) for each in values]
        return [column(rng.choices(values, k=self.size)) for _ in range(5)]

    @cached_property
    def slopes(self):
        arithmetic = Arithmetic(is_moderate=True)
        found = [gradient(arithmetic, self, x) for x in self._samples]
        for first, last in pairwise(self._samples if self.size == 1 else []):
            rise = subtract(self(arithmetic, last), self(arithmetic, first))
            found.append(column([multiply(rise, 1 / (last.rows[0][0] - first.rows[0][0]))]))
        return found

    @cached_property
    def curvatures(self):
        arithmetic = Arithmetic(is_moderate=True)

        def hessian(x):
            def row(i):
                return cells(quotients(lambda y: gradient(arithmetic, self, y).rows[i][0], x, "1e-28"))

            return Grid([row(i) for i in range(self.size)], self.size)

        return [hessian(x) for x in self._samples]

    def __str__(self):
        return self.text


def moved(x, place, step):
    """The matrix with `step` added to its entry at this row and column."""
    return plus(x, grid(x.height, x.width, lambda *own: step if own == place else ZERO))


def quotients(function, x, error="1e-70"):
    """The central difference quotient of a function by each entry of a matrix."""

    def quotient(*place):
        rise = subtract(function(moved(x, place, STEP)), function(moved(x, place, -STEP)))
        return blurred(multiply(rise, 1 / (2 * STEP), blurred(ONE, error)), error)

    return grid(x.height, x.width, quotient)


def gradient(arithmetic, function, x):
    return quotients(lambda y: function(arithmetic, y), x)


def belongs(arithmetic, function, name, constant=ZERO):
    """Whether the function is in the class of this name."""

    def curves_at_least(sign, bound):
        shifted = (plus(scaled(sign, h), scaled(-bound, identity(h.height))) for h in function.curvatures)
        return all(is_definite(arithmetic, each, strictly=False) for each in shifted)

    match name:
        case "convex" | "strongly_convex":
            return curves_at_least(ONE, constant)
        case "smooth":
            return curves_at_least(ONE, -constant) and curves_at_least(-ONE, -constant)
        case "lipschitz":
            lengths = (arithmetic.apply("sqrt", dot(slope, slope)) for slope in function.slopes)
            return all(arithmetic.compare(length, constant) <= 0 for length in lengths)
        case "increasing":
            return all(arithmetic.sign(slope.rows[0][0]) >= 0 for slope in function.slopes)
    return function.is_differentiable

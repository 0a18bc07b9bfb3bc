"""The explicit functions that stand in for an unknown one: a quadratic, to which one bend may be added."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from farcheck.proof.kernel.logic.binders import bind, fresh, substitute
from farcheck.proof.kernel.logic.derivative import derivative
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term, lift, sum_of
from farcheck.proof.tactics.points.arrays import PointBatch, compared
from farcheck.proof.tactics.search.sampling import Array

_X = Term("real", data="x")
BENDS = (Term("root", _X**2 + 1, data=2), _X**3, Term("sin", _X), _X**4, Term("exp", _X))
"""Between them they are convex or not, Lipschitz or not, smooth or not, and bounded or not."""
_HALF_LINE = np.array([1e-4, 1e-2, 0.04, 0.1, *np.arange(1, 13) / 6, np.pi / 2, 2.5, 3, np.pi, 5, 30, 1e6])
_LINE = np.concatenate([[0], _HALF_LINE, -_HALF_LINE])[:, None]
"""Where a function's least and largest slope and curvature are looked for."""


def _at(term: Term, x: Array) -> Array:
    return PointBatch({}, {"x": lambda: x}, {})(term) + np.zeros_like(x)


@cache
def _slope(bend: Term) -> Term:
    return derivative(bend, _X)


@cache
def _along_the_line(term: Term) -> Array:
    return _at(term, _LINE).clip(-1e30, 1e30)


class Curves(NamedTuple):
    """For each point of a batch, x ↦ Σ squares[i]·x[i]² + Σ slopes[i]·x[i] + level + weight·bend(x[0]).

    The Hessian is diagonal. That loses no quadratic in a statement that a rotation leaves unchanged.
    """

    squares: Array
    slopes: Array
    level: Array
    weight: Array
    bend: Term

    def __call__(self, coordinates: Array) -> Array:
        value = ((self.squares * coordinates + self.slopes) * coordinates).sum(axis=-1) + self.level
        return np.asarray(value + self.weight * _at(self.bend, coordinates[..., 0]))

    def gradient(self, coordinates: Array) -> Array:
        gradient = 2 * self.squares * coordinates + self.slopes
        gradient[..., 0] += self.weight * _at(_slope(self.bend), coordinates[..., 0])
        return gradient

    def margin(self, kind: str, constant: Array) -> Array:
        """How safely each function is differentiable, convex, smooth, Lipschitz or increasing."""
        if kind == "differentiable":
            return np.ones(1)
        if kind in {"convex", "smooth"}:
            first = 2 * self.squares[:, 0] + self.weight * _along_the_line(_slope(_slope(self.bend)))
            curvatures = np.concatenate([first, 2 * self.squares.T[1:]])
            if kind == "convex":
                return compared("le", constant, curvatures.min(axis=0))
            return compared("le", abs(curvatures).max(axis=0), constant)
        first = 2 * self.squares[:, 0] * _LINE + self.slopes[:, 0]
        first = first + self.weight * _along_the_line(_slope(self.bend))
        steepest = abs(first).max(axis=0)
        if kind == "increasing":
            # A constant is increasing on one reading of the word only, so it counts as neither. Any other of
            # these functions that never falls is analytic, and so rises strictly.
            return np.where(steepest > 1e-9, compared("le", np.zeros(1), first.min(axis=0)), 0.0)
        others = abs(self.slopes[:, 1:]) + 2 * abs(self.squares[:, 1:]) * _LINE.max()
        return compared("le", np.sqrt(steepest**2 + (others**2).sum(axis=-1)), constant)

    def exactly(self, arguments: Sequence[Sort], exact: Callable[[float], Term]) -> Term:
        """The batch's first function, as a λ of arguments of these sorts."""
        size = self.squares.shape[-1]
        names = "xyz" if len(arguments) <= 3 else [f"x{place}" for place in range(len(arguments))]
        variables = [fresh(name, sort) for name, sort in zip(names, arguments, strict=False)]
        is_point = arguments[0] is Sort.POINT
        xs = [Term("component", variables[0], lift(i)) for i in range(size)] if is_point else variables
        parts = [
            (self.weight[0], substitute(self.bend, {"x": xs[0]})),
            *((factor, x**2) for factor, x in zip(self.squares[0], xs, strict=True)),
            *zip(self.slopes[0], xs, strict=True),
            (self.level[0], ONE),
        ]
        multiples = (_multiple(exact(abs(factor)), part, factor < 0) for factor, part in parts)
        function = sum_of([each for each in multiples if each is not ZERO])
        for variable in reversed(variables):
            function = bind(variable, function)
        return function


def _multiple(size: Term, part: Term, is_negative: bool) -> Term:
    """The product as one would write it, such as -3*x/2."""
    if ZERO in (size, part):
        return ZERO
    is_fraction = size.op == "num" and part is not ONE
    above, below = map(lift, size.data.as_integer_ratio()) if is_fraction else (size, ONE)
    product = above if part is ONE else part if above is ONE else above * part
    product = product if below is ONE else product / below
    return -product if is_negative else product

"""Proves the sign of a term in one unknown near a point at which it touches zero.

Bisection fails there. But some derivative is clear of zero, and all lower ones rise from that point.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from farcheck.proof.kernel.logic.derivative import derivative
from farcheck.proof.kernel.logic.terms import Term, all_of, le
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.balls import approximate
from farcheck.proof.tactics.search import scalar_rules
from farcheck.proof.tactics.search.algebra import normal
from farcheck.proof.tactics.search.anchors import tidy
from farcheck.proof.tactics.search.canonical import identity
from farcheck.proof.tactics.search.intervals import by_bisection
from farcheck.proof.tactics.search.monotone import Curve
from farcheck.proof.tactics.search.sampling import Cloud
from farcheck.proof.tactics.search.scope import SearchScope, restated, signed, size

HIGHEST_CONTACT = 8
_LARGEST_DERIVATIVE = 600
_RADII = [Fraction(4, 2**k) for k in range(9)]


def _contact(curve: Curve, anchor: Term) -> tuple[int, Fraction] | None:
    """The order of the first derivative that is not 0 at the anchor, and how far from it that holds."""
    term, x, order = curve.body, curve.between, 0
    while abs(approximate(scalar_rules.at(term, x, anchor))) < 1e-100:
        if order == HIGHEST_CONTACT or size(term) > _LARGEST_DERIVATIVE:
            return None
        term, order = normal(derivative(term, x)), order + 1
    for radius in _RADII if order else []:
        values = approximate(anchor) + float(radius) * np.linspace(-1, 1, 65)
        heights, _ = Cloud({x: values}, len(values)).value(term)
        if np.isfinite(heights).all() and (heights * heights[32] > heights[32] ** 2 / 8).all():
            return order, radius
    return None


def _descend(curve: Curve, anchor: Term, order: int, strict: bool) -> Theorem:
    """Prove the term positive by differentiating it `order` times, and bisecting what is left."""
    if not order:
        positive = by_bisection(curve)
        return curve.scope.combine(signed(curve.term, 1, strict), [positive], [curve.term])

    def prove(scope: SearchScope, goal: Term) -> Theorem:
        for sign in (1, -1):
            if goal is signed(inner.slope, sign, is_strict := goal.op == "lt"):
                slope = normal(inner.slope)
                # The depth limits a search. This descent ends by itself.
                level = replace(scope, depth=curve.scope.depth)
                next_curve = Curve(level, slope * sign, inner.between, curve.prove)
                below = _descend(next_curve, anchor, order - 1, is_strict)
                known = scope.combine(signed(slope, sign, is_strict), [below], [slope])
                return restated(identity(scope, inner.slope, slope, curve.prove), known, sign)
        return curve.prove(scope, goal)

    inner = replace(curve, prove=prove)
    return inner.from_anchor(anchor, strict)


def near_contacts(curve: Curve, strict: bool) -> Iterator[tuple[Callable[[], Theorem], list[Term]]]:
    """For each contact, an attempt near it, and the cases of which the first is what that attempt assumes."""
    x, values = curve.variable, curve.scope.cloud.value(curve.variable)[0]
    for anchor in curve.anchors():
        if not anchor.names and abs(values - approximate(anchor)).min() < 0.05:
            curve.scope.work.spend(0.01)
            if found := _contact(curve, anchor):
                order, radius = found
                low, high = tidy(anchor - radius), tidy(anchor + radius)
                near = all_of([le(low, x), le(x, high)])
                if near not in curve.scope.facts:
                    inside = replace(curve, scope=curve.scope.assuming(near))
                    yield partial(_descend, inside, anchor, order, strict), [near, le(x, low), le(high, x)]

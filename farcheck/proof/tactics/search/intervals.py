"""Methods for a term in one unknown: bisection on a bounded interval, and places at which
to split the line.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from farcheck.proof.kernel.logic import laws
from farcheck.proof.kernel.logic.binders import replace
from farcheck.proof.kernel.logic.terms import Term, le, lift
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.balls import approximate, bounds
from farcheck.proof.tactics import derived
from farcheck.proof.tactics.search import scalar_rules
from farcheck.proof.tactics.search.anchors import simplest, zeros
from farcheck.proof.tactics.search.monotone import Curve
from farcheck.proof.tactics.search.portfolio import Portfolio
from farcheck.proof.tactics.search.sampling import Array, Cloud
from farcheck.proof.tactics.search.scope import DeadEnd, calls, signed

_RADII = (1, 2, 4, 8, 16, 64)
_EDGE_BITS = 28
"""An irrational edge is rounded outwards more coarsely than Z3 knows it, so that Z3 can confirm the bound."""


def _column(curve: Curve) -> Array:
    """The unknown's values at the scope's random points and between them, in ascending order."""
    values = np.sort(curve.scope.cloud.value(curve.variable)[0])
    return np.unique(np.linspace(values[:-1], values[1:], 4) if len(values) > 1 else values)


def _along(curve: Curve, term: Term, values: Array) -> tuple[Array, Array]:
    return Cloud({curve.between: values}, len(values)).value(term)


def _edges(curve: Curve) -> tuple[Fraction | None, Fraction | None]:
    """The bounds that the facts seem to put on the unknown."""
    closed = [found for edge in curve.edges() if not edge.names and (found := bounds(edge, _EDGE_BITS))]
    values = _column(curve)
    lows, highs = (
        [low for low, _ in closed if low <= values[0]],
        [high for _, high in closed if high >= values[-1]],
    )
    return max(lows, default=None), min(highs, default=None)


def is_clear(curve: Curve) -> bool:
    """Whether the term seems to stay away from zero, even at the edges and the anchors."""
    ends = [float(edge) for edge in _edges(curve) if edge is not None]
    values = np.array([*ends, *_column(curve)])
    anchors = np.array([approximate(anchor) for anchor in curve.anchors() if not anchor.names])
    inside = anchors[(values.min() <= anchors) & (anchors <= values.max())]
    value, error = _along(curve, curve.body, np.concatenate([values, inside]))
    return bool(np.isfinite(value[: len(ends)]).all() and not (value <= 4 * error)[np.isfinite(error)].any())


def by_bisection(curve: Curve) -> Theorem:
    """Prove the term positive by bisection. The facts must bound its unknown on both sides."""
    low, high = _edges(curve)
    if low is None or high is None:
        raise DeadEnd
    inside = [curve.scope.solve(le(low, curve.variable)), curve.scope.solve(le(curve.variable, high))]
    proof = scalar_rules.enclosed(curve.body, curve.between, low, high, curve.variable)
    curve.scope.work.spend(0.05 if proof else 1)
    if proof is None:
        raise DeadEnd
    return derived.cut(proof, *inside)


def _beyond(curve: Curve, edges: list[Term], facts: list[Term], strict: bool) -> Theorem | None:
    """Ask Z3 for the sign, having told it how each function value compares with the value at each edge."""
    portfolio = Portfolio(facts, signed(curve.term, 1, strict))
    for call in calls(curve.term):
        for edge in edges:
            portfolio.problem.use(laws.related(call, replace(call, {curve.variable: edge})))
    portfolio.run(0.05)
    curve.scope.work.spend(portfolio.spent)
    return portfolio.problem.theorem


def by_edges(curve: Curve, strict: bool) -> Theorem:
    """Prove the sign on a half-line from the monotonicity of each function alone, which is often enough."""
    low, high = _edges(curve)
    edges = [lift(edge) for edge in (low, high) if edge is not None]
    if len(edges) != 1 or (proof := _beyond(curve, edges, list(curve.scope.facts), strict)) is None:
        raise DeadEnd
    return proof


def _tail(curve: Curve) -> Iterator[Term]:
    """Find a point beyond which `by_edges` succeeds, on a side that the facts do not yet bound."""
    x = curve.variable
    for edge, direction in zip(_edges(curve), (-1, 1), strict=True):
        for cut in [lift(direction * radius) for radius in _RADII] if edge is None else []:
            outside = le(*(cut, x)[::direction])
            if (curve.scope.cloud.margin(outside) < 0).any() and _beyond(
                curve, [cut], [outside], strict=True
            ):
                yield cut
                return


def _middle(low: float, high: float) -> Fraction:
    """A simple rational well inside an interval, and not far from zero if the interval allows."""
    near, far = sorted((low, high), key=abs)
    reach = np.sign(far - near) * min(abs(far - near), 4 * abs(near) + 4)
    return simplest(*sorted(Fraction(near + reach * share) for share in (0.25, 0.75)))


def _turns(curve: Curve) -> Iterator[Term]:
    """Find a point that helps to split the line into pieces on which the term is monotone
    or clear of zero.
    """
    values = _column(curve)
    slope, error = _along(curve, curve.slope, values)
    clear = abs(slope) > 4 * error
    values, signs = values[clear], np.sign(slope[clear])
    turns = np.flatnonzero(signs[1:] != signs[:-1])
    if not 0 < len(turns) < 12:
        return
    exact = zeros(curve.slope, curve.between)
    known = [z for z in exact if any(values[i] <= approximate(z) <= values[i + 1] for i in turns)]
    if len(known) >= len(turns):
        yield known[len(known) // 2]
        return
    runs = zip([0, *(turns + 1)], [*turns, len(values) - 1], strict=True)
    middles = [_middle(values[i], values[j]) for i, j in runs if i < j]
    if len(middles) > 2:
        yield lift(middles[len(middles) // 2])
    elif middles:
        # Around a single turn, cut on the side where the term may still come close to zero.
        edges = _edges(curve)
        heights = [-1 if edge is None else np.nan_to_num(approximate(curve.at(lift(edge)))) for edge in edges]
        yield lift(middles[0 if heights[0] <= heights[1] else -1])


def cuts(curve: Curve, easiest: Curve) -> Iterator[Term]:
    """Points at which to split into cases. `easiest` has the sign of `curve`, and the simplest derivative."""
    yield from _tail(curve)
    yield from _turns(easiest)

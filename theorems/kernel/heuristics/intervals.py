"""For a term in one unknown: bisection on a bounded piece of the line, and where to cut the line up."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from farcheck.theorems.kernel import sequents
from farcheck.theorems.kernel.balls import bounds
from farcheck.theorems.kernel.heuristics.anchors import simplest, zeros
from farcheck.theorems.kernel.heuristics.monotone import Curve, edges
from farcheck.theorems.kernel.heuristics.sampling import Array, Cloud
from farcheck.theorems.kernel.heuristics.scope import Stuck
from farcheck.theorems.kernel.sequents import Sequent
from farcheck.theorems.kernel.terms import Term, le, lift


def _column(curve: Curve) -> Array:
    return curve.scope.cloud.value(curve.variable)[0]


def interval(curve: Curve) -> tuple[Fraction, Fraction] | None:
    """The bounds that the facts seem to put on the unknown."""
    closed = [bounds(edge, 40) for edge in edges(curve.scope, curve.variable) if not edge.names]
    values = _column(curve)
    lows = [found[0] for found in closed if found and found[0] <= values.min()]
    highs = [found[1] for found in closed if found and found[1] >= values.max()]
    return (max(lows), min(highs)) if lows and highs else None


def by_bisection(curve: Curve) -> Sequent:
    """That the term is strictly positive."""
    if (found := interval(curve)) is None:
        raise Stuck
    (low, high), scope = found, curve.scope
    inside = [scope.solve(le(low, curve.variable)), scope.solve(le(curve.variable, high))]
    scope.work.spend(0.1)
    if (proof := sequents.enclosed(curve.body, curve.between, low, high, curve.variable)) is None:
        raise Stuck
    return sequents.cut(proof, *inside)


def _middle(low: float, high: float) -> Term:
    """A simple rational well inside an interval, and not far from zero if the interval allows."""
    near, far = sorted((low, high), key=abs)
    reach = np.sign(far - near) * min(abs(far - near), 4 * abs(near) + 4)
    return lift(simplest(*sorted(Fraction(near + reach * share) for share in (0.25, 0.75))))


def cuts(curve: Curve) -> Iterator[Term]:
    """Points that part the line into pieces on which the term is monotone, or bounded away from zero."""
    values = np.sort(_column(curve))
    values = np.unique(np.linspace(values[:-1], values[1:], 4))
    slope, error = Cloud({curve.between: values}, len(values)).value(curve.slope)
    clear = abs(slope) > 4 * error
    values, signs = values[clear], np.sign(slope[clear])
    turns = np.flatnonzero(signs[1:] != signs[:-1])
    if not 0 < len(turns) < 12:
        return
    exact = [(z, found) for z in zeros(curve.slope, curve.between) if (found := bounds(z, 53))]
    known = [z for z, (near, _) in exact if any(values[i] <= near <= values[i + 1] for i in turns)]
    if len(known) >= len(turns):
        yield known[len(known) // 2]
    # Otherwise each turn gets a piece of its own, and so do the outer ends.
    starts, stops = [0, *(turns + 1)], [*turns, len(values) - 1]
    pieces = [_middle(values[i], values[j]) for i, j in zip(starts, stops, strict=True) if i < j]
    bounded = [edge for edge in edges(curve.scope, curve.variable) if not edge.names]
    if len(pieces) > 2:
        yield pieces[len(pieces) // 2]
    elif pieces:
        # The piece next to an earlier cut is done already.
        yield max(pieces, key=lambda piece: min((abs(piece.data - _near(e)) for e in bounded), default=0))


def _near(closed: Term) -> Fraction:
    return found[0] if (found := bounds(closed, 53)) else Fraction(0)

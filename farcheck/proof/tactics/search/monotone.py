"""Proves the sign of a term from its value at one point, the anchor, and the sign of its derivative."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.binders import fresh, replace
from farcheck.proof.kernel.logic.derivative import continuous, derivative, smooth
from farcheck.proof.kernel.logic.terms import ONE, RELATIONS, ZERO, Term, eq, le, lt, negate
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.tactics.search import scalar_rules
from farcheck.proof.tactics.search.anchors import contains, landmarks, zeros
from farcheck.proof.tactics.search.canonical import Prove
from farcheck.proof.tactics.search.sampling import Cloud, is_unknown, unknowns
from farcheck.proof.tactics.search.scope import DeadEnd, SearchScope, may_have_sign, signed

_MOST_ANCHORS = 14


@dataclass
class Curve:
    """A term that is to be shown positive, as a function of one of its unknowns."""

    scope: SearchScope
    term: Term
    variable: Term
    prove: Prove

    def __post_init__(self) -> None:
        self.between = fresh(f"ξ{self.scope.depth}")
        self.body = replace(self.term, {self.variable: self.between})
        self.slope = derivative(self.body, self.between)

    def at(self, value: Term) -> Term:
        return scalar_rules.at(self.body, self.between, value)

    def edges(self) -> list[Term]:
        """Values that may bound the unknown: those at which a fact about it, or about another unknown, is
        tight.
        """
        gaps = [
            part.args[0] - part.args[1] for part in visible(self.scope.facts, set()) if part.op in RELATIONS
        ]
        own = [z for gap in gaps for z in zeros(gap, self.variable)]
        others = [z for gap in gaps for x in unknowns(gap) for z in zeros(gap, x) if not z.names]
        return list(dict.fromkeys(own + others))

    def anchors(self) -> list[Term]:
        """Points at which the term may be least. Another unknown that the term lacks is of no use as one."""
        found = chain(
            zeros(self.slope, self.between), landmarks(self.term, self.variable), self.edges(), [ZERO, ONE]
        )
        useful = [z for z in dict.fromkeys(found) if not is_unknown(z) or contains(self.term, z)]
        return useful[:_MOST_ANCHORS]

    def _path(self, cloud: Cloud, start: Term, end: Term, seed: int = 0) -> Cloud:
        """The cloud with a column for `between`, whose values lie from `start` to `end` and often near an
        end.
        """
        share = np.random.default_rng(seed).beta(0.5, 0.5, cloud.size).clip(1e-4, 1 - 1e-4)
        with np.errstate(all="ignore"):
            return cloud.with_column(
                self.between, (1 - share) * cloud.value(start)[0] + share * cloud.value(end)[0]
            )

    def _side(self, anchor: Term, direction: int) -> Term:
        return lt(anchor, self.variable) if direction > 0 else lt(self.variable, anchor)

    def _may_rise(self, cloud: Cloud, anchor: Term, direction: int) -> bool:
        path = self._path(cloud, anchor, self.variable)
        regular = (path.margin(smooth(self.body, self.between)) >= -1).all()
        return bool(regular) and may_have_sign(path, self.slope, direction)

    def may_start_from(self, anchor: Term) -> bool:
        """Whether the random points suggest that the term is not negative at the anchor,
        and rises from it.
        """
        cloud = self.scope.cloud
        if not may_have_sign(cloud, self.at(anchor), 1):
            return False
        sides = {d: cloud.where(cloud.margin(self._side(anchor, d)) > 1) for d in (1, -1)}
        rises = [self._may_rise(side, anchor, d) for d, side in sides.items() if side.size]
        return bool(rises) and all(rises)

    def _rises(self, scope: SearchScope, start: Term, end: Term, direction: int, strict: bool) -> Theorem:
        """Prove that the term is higher at `end` than at `start`, if `end` lies in this direction from
        `start`.
        """
        x, (low, high) = self.between, (start, end)[::direction]
        path = self._path(scope.cloud, start, end, seed=1)
        closed = scope.assuming(le(low, x), le(x, high), cloud=path).deeper()
        inside = scope.assuming(lt(low, x), lt(x, high), cloud=path).deeper()
        return scalar_rules.monotone(
            self.body,
            x,
            low,
            high,
            rising=direction > 0,
            closed=self.prove(closed, continuous(self.body, x)),
            inner=self.prove(inside, smooth(self.body, x)),
            slope=self.prove(inside, signed(self.slope, direction, strict)),
        )

    def from_anchor(self, anchor: Term, strict: bool) -> Theorem:
        """Prove the term positive from its value at the anchor, and its rise on each side of it."""
        scope, start = self.scope, self.at(anchor)
        value, error = scope.cloud.value(start)
        tight = strict and not (value > 4 * error).any()
        premises = [self.prove(scope.deeper(), signed(start, 1, strict and not tight))]
        meets = eq(self.variable, anchor)
        if tight:
            premises.append(scope.solve(negate(meets)))
        else:
            same = rules.rewrite(self.term, scope.assuming(meets, cloud=scope.cloud).solve(meets))
            premises.append(rules.discharge(same, meets))
        for direction in (1, -1):
            side = self._side(anchor, direction)
            region = scope.assuming(side)
            if (region.cloud.margin(side) > 1).any():
                rises = self._rises(region, anchor, self.variable, direction, tight)
                premises.append(rules.discharge(rises, side))
            else:
                premises.append(scope.solve(negate(side), stage="light"))
        return scope.combine(
            signed(self.term, 1, strict), premises, [self.term, start, anchor, self.variable]
        )

    def ends(self) -> Iterator[tuple[Term | None, int]]:
        """The open ends of the range from which the term seems to rise, each with its direction.

        None is ±∞.
        """
        cloud, x = self.scope.cloud, self.variable
        for direction in (-1, 1):
            if all(self._may_rise(cloud, x - far * direction, direction) for far in (ONE * 3, x * x + 100)):
                yield None, direction
            for edge in dict.fromkeys([*self.edges(), ZERO]):
                inside = (cloud.margin(self._side(edge, direction)) > 0).all()
                singular = not np.isfinite(cloud.value(self.at(edge))[0]).any()
                if inside and singular and self._may_rise(cloud, edge, direction):
                    yield edge, direction

    def from_end(self, end: Term | None, direction: int, strict: bool) -> Theorem:
        """Prove the term positive from its limit at an open end of the range, and its rise from there."""
        scope, point, premises = self.scope, self.variable, []
        if strict:
            # A limit gives only ≤, so first take one strict step towards the end.
            point = point - direction if end is None else (point + end) / 2
            premises = [self._rises(scope, point, self.variable, direction, True)]
            premises.append(scope.solve(self._side(point, direction)))
        far = fresh(f"δ{scope.depth}")
        if end is None:
            anchor, start = far * -direction, point * -direction
        else:
            anchor, start = end + ONE / far * direction, ONE / ((point - end) * direction)
        first = scope.cloud.value(start)[0]
        beyond = scope.assuming(
            lt(start, far), cloud=scope.cloud.with_column(far, first + 2 * abs(first) + 1)
        )
        order = beyond.solve(lt(*(anchor, point)[::direction]))
        rises = self._rises(beyond, anchor, point, direction, False)
        above = scope.combine(
            le(self.at(anchor), self.at(point)), [order, rises], [rises.goal.args[1], order.goal]
        )
        if (limit := scalar_rules.in_the_limit(above, far, start, scope.attempt)) is None:
            raise DeadEnd
        lowest = limit.goal.args[0]
        premises += [limit, self.prove(scope.deeper(), le(0, lowest))]
        return scope.combine(
            signed(self.term, 1, strict), premises, [self.term, self.at(point), lowest, point]
        )

"""Searches one template for a point: draws many, moves them uphill, and makes the best one short."""

from enum import Enum, auto

import numpy as np

from farcheck.proof.syntax.claim import Witness
from farcheck.proof.tactics.points.arrays import TIE
from farcheck.proof.tactics.points.equations import EquationSolver
from farcheck.proof.tactics.points.rounding import length, roundings
from farcheck.proof.tactics.points.templates import Template
from farcheck.proof.tactics.search.sampling import Array

_GRID = np.array([0, 0, 0, 1, 1, 1, 1, -1, -1, 2, 2, -2, 0.5, 0.5, -0.5, 3])
_SHORTEST = np.array([0, 1, -1, 2, -2, 0.5, 3])
_CLEAR = 1e-7
"""A smaller margin may be a rounding error, unless the numbers are small and round."""
_MOST_POINTS = 320
_CELLS = 20_000
"""About how many numbers an array may hold."""


class Wish(Enum):
    EXAMPLE = auto()
    COUNTEREXAMPLE = auto()
    GAP = auto()
    """A point that no hypothesis excludes, and at which something is undefined."""


class Climber:
    """Its effort is counted in `PointBatch.work` and not in seconds, so it finds the same on any machine."""

    def __init__(self, template: Template, seed: int) -> None:
        self._template, self._unknowns = template, template.unknowns
        self._random = np.random.default_rng(seed)
        self._solver = EquationSolver(template, self._random)
        self._free = np.setdiff1d(np.arange(template.count), [*template.scales, *self._solver.solved]).astype(
            int
        )
        if not len(self._free):  # The equations may still have several solutions, and the start chooses one.
            self._free = np.array(self._solver.solved, dtype=int)
        self._constants = np.array([1, *self._unknowns.constants, *np.negative(self._unknowns.constants)])
        probe = template.batch(np.ones((template.count, 2)))
        for formula in self._unknowns.formulas:
            probe(formula)
        self._work = probe.work
        cells = probe.widest * (1 + len(self._solver.solved))
        self._width = int(np.clip(_CELLS // cells, 8, _MOST_POINTS)) if template.count else 1
        self._gaps = np.zeros((template.count, 0))

    @property
    def work(self) -> float:
        return self._work + self._solver.work

    def find(self, wish: Wish, effort: float) -> Witness | None:
        """A point of this kind. Gaps are not climbed towards, but noted on the way to a counterexample."""
        if wish is Wish.GAP:
            return self._shortened(self._gaps, wish) if self._gaps.size else None
        points, scores = self._scored(self._draw(self._width), wish)
        while not (scores > 0).any() and self.work < effort and len(self._free):
            # The better half go on climbing, a quarter start from the very best, and the rest start anew.
            order, quarter = np.argsort(-scores, kind="stable"), len(scores) // 4
            kept = np.concatenate(
                [order[: 2 * quarter], order[self._random.integers(max(quarter // 8, 1), size=quarter)]]
            )
            fresh = self._draw(len(scores) - len(kept))
            moved, reached = self._scored(np.concatenate([self._moved(points[:, kept]), fresh], axis=1), wish)
            points, scores = points[:, order], scores[order]
            better = reached >= scores
            points, scores = np.where(better, moved, points), np.where(better, reached, scores)
        return self._shortened(points[:, scores > 0], wish) if (scores > 0).any() else None

    def _draw(self, count: int) -> Array:
        """Points of small whole numbers and halves, and points in which each block has a size of its own."""
        random, shape = self._random, (self._template.count, count)
        owner = np.zeros(shape[0], dtype=int)
        leader = np.arange(shape[0])
        for number, block in enumerate(self._template.blocks):
            owner[block], leader[block] = number, block[:1]
        size, kind, form = random.random((3, len(self._template.blocks) + 1, count))[:, owner]
        normal = random.normal(size=shape)
        points = np.select(
            [(kind < 0.2) | (np.arange(count) % 3 == 0), kind < 0.3, kind < 0.45, kind < 0.6, kind < 0.8],
            [
                random.choice(_GRID, shape),
                random.choice(self._constants, shape),
                random.random(shape),
                normal,
                normal * 10 ** (3 * size - 1.5),
            ],
            np.sign(normal) * 10 ** random.uniform(-2.5, 2, shape),
        )
        points = np.select([form < 0.12, form < 0.27, form < 0.45], [0, points[leader], abs(points)], points)
        points[:, ::9] *= random.random(points[:, ::9].shape) < 0.4
        points[self._template.scales] = 1
        self._work += 40 + points.size / 100
        return self._bounded(points)

    def _moved(self, points: Array) -> Array:
        random, free = self._random, points[self._free]
        count = free.shape[1]
        step = random.normal(size=free.shape) * 10 ** random.uniform(-2.5, 0.3, count)
        kind = random.random(count)
        moved = np.select(
            [kind < 0.35, kind < 0.7, kind < 0.8, kind < 0.9],
            [free + step, free * np.exp(step), free * np.exp(step[0]), random.choice(_GRID, free.shape)],
            free[random.integers(len(free), size=count), np.arange(count)],
        )
        chosen = random.random(free.shape) < np.where(kind < 0.8, random.random(count), 0)
        chosen[random.integers(len(free), size=count), np.arange(count)] = True
        points = points.copy()
        points[self._free] = self._bounded(np.where(chosen, moved, free))
        self._work += 25 + points.size / 100
        return points

    def _bounded(self, points: Array) -> Array:
        """Very large and very small numbers would let rounding errors pass for counterexamples."""
        most = max(1000, 10 * self._constants.max())
        return np.round(points.clip(-most, most), 4)

    def _margins(self, points: Array, wish: Wish) -> tuple[Array, Array, Array]:
        """How far each point is from being allowed, and the margins of the conditions and of the wish."""
        batch, zeros = self._template.batch(points), np.zeros(points.shape[1])
        margins = (batch(each) for each in self._unknowns.allowed)
        shortfall = sum((np.where(each > 0, 0, np.where(each < 0, 0.2 - each, 2)) for each in margins), zeros)
        defined = batch(self._unknowns.conditions) + zeros
        wished = -batch(self._unknowns.goal) + zeros if wish is Wish.COUNTEREXAMPLE else zeros + 1
        self._work += batch.work + 30
        return shortfall, defined, -defined if wish is Wish.GAP else wished

    def _scored(self, points: Array, wish: Wish) -> tuple[Array, Array]:
        """The points, moved onto the equations, with scores that are positive where the wish is met."""
        points = self._solver.solve(points)
        shortfall, defined, wished = self._margins(points, wish)
        # Only at small round numbers is a tie more likely to be exact than to be an underflow.
        is_round = np.isin(points[self._free], [*_GRID, *self._constants]).all(axis=0)
        if wish is Wish.COUNTEREXAMPLE and not self._gaps.size:
            self._gaps = points[:, (shortfall == 0) & (defined < np.where(is_round, 0, -TIE))]
        if wish is not Wish.GAP:
            shortfall = shortfall + (defined <= 0)
        # A tie is no summit: the cases of equality would attract every point.
        is_clear = (wished < -TIE) | (wished > np.where(is_round, 0, _CLEAR))
        scores = np.where(shortfall > 0, -2 - shortfall, np.where(is_clear, wished, -1))
        if wish is Wish.COUNTEREXAMPLE and len(winners := np.flatnonzero(scores > 0)):
            # A real counterexample does not depend on the last digits of its numbers.
            winners = np.tile(winners, 3)
            shaken = points[:, winners] * (1 + 1e-13 * self._random.normal(size=(len(points), len(winners))))
            again = self._margins(shaken, wish)[2]
            scores[winners[~(abs(again - wished[winners]) < 1e-5 * wished[winners])]] = -1
        return points, scores

    def _shortened(self, points: Array, wish: Wish) -> Witness:
        """Round the points and take the shortest. Then change one number at a time while that shortens it."""
        if not len(self._free):
            return self._template.witness(points[:, 0])
        best = points[:, np.argsort(self._length(points), kind="stable")[:24]]
        rounded = np.tile(best, len(roundings(best)))
        rounded[self._free] = np.concatenate(list(roundings(best[self._free])), axis=1)
        point = self._shortest(best[:, 0], rounded, wish)
        for _ in range(2 * len(point)):
            if (shorter := self._shortest(point, self._neighbours(point), wish)) is point:
                break
            point = shorter
        return self._template.witness(self._solver.solve(point[:, None])[:, 0])

    def _neighbours(self, point: Array) -> Array:
        """The point with another value for one number, for a whole block, or for all."""
        chosen = np.union1d(self._free, self._solver.solved).astype(int)
        groups = [*chosen[:, None], *(block for block in self._template.blocks if len(block) > 1), chosen]
        choices = np.concatenate([_SHORTEST[:, None] + point * 0, roundings(point), [-point, point / 2]])
        neighbours = np.tile(point, (len(groups), len(choices), 1))
        for row, group in zip(neighbours, groups, strict=True):
            row[:, group] = choices[:, group]
        return np.unique(neighbours.reshape(-1, len(point)), axis=0).T

    def _shortest(self, point: Array, others: Array, wish: Wish) -> Array:
        """The shortest of the others that meets the wish, if it is shorter than `point`."""
        likely = np.argsort(length(others).sum(axis=0), kind="stable")[: max(4 * self._width, 200)]
        others, scores = self._scored(others[:, likely], wish)
        others = others[:, scores > 0]
        lengths = self._length(np.concatenate([point[:, None], others], axis=1))
        return point if (best := int(lengths.argmin())) == 0 else others[:, best - 1]

    def _length(self, points: Array) -> Array:
        own = length(points[self._free]).sum(axis=0) / 10
        return np.asarray(np.round(length(self._template.numbers(points)).sum(axis=0) + own, 6))

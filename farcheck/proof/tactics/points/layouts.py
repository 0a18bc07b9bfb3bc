"""Searches a structured statement at one size after another, small ones first."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.oracles.points import MAX_ORDER, MAX_RATIONAL_ORDER
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.tactics.points.arrays import PointBatch
from farcheck.proof.tactics.points.climbing import Climber, Wish
from farcheck.proof.tactics.points.curves import BENDS
from farcheck.proof.tactics.points.templates import EntryLayout, Template
from farcheck.proof.tactics.points.unknowns import Unknowns

Sizes = Mapping[str, int]


class Stage(NamedTuple):
    """How far a search goes. Effort is counted as in `PointBatch.work`."""

    small: Sequence[int]
    """The sizes at which all entries are free."""
    large: Sequence[int]
    """Those at which they are tied."""
    largest_matrix: int
    effort: int
    """What all layouts share."""
    proposals: int
    seed: int


QUICK = Stage((1, 2, 3, 0), (4, 8, 48), 12, effort=7000, proposals=3, seed=0)
DEEP = Stage(
    (1, 2, 3, 4, 0, -1, 5, 6),
    (4, 6, 8, 12, 20, 64, 200, 1000),
    MAX_RATIONAL_ORDER,
    effort=80_000,
    proposals=10,
    seed=1,
)


def drawn_points(unknowns: Unknowns, wish: Wish, stage: Stage) -> Iterator[Witness]:
    """Points that probably meet the wish. A search for counterexamples also gives the gaps that it meets."""
    layouts = list(_layouts(unknowns, stage))
    shares = [3 if _is_small(layout) else 1 for layout in layouts]
    left, proposals, gaps, below = float(stage.effort), 0, 0, 1
    for place, layout in enumerate(layouts):
        effort = left * shares[place] / sum(shares[place:])
        with suppress(GaveUp):
            climber = Climber(Template(unknowns, layout), stage.seed)
            found = climber.find(wish, effort)
            left -= climber.work if found is None else 0
            if found is not None:
                if layout.is_tied:
                    yield from _smaller(unknowns, layout, below, wish, effort)
                yield found
                proposals += 1
            elif gaps < 2 and (gap := climber.find(Wish.GAP, 0)) is not None:
                yield gap
                gaps += 1
        seconds_left()
        below = max(layout.sizes.values(), default=1) if layout.is_tied else 3
        if proposals == stage.proposals or left < -stage.effort / 2:
            return


def _is_small(layout: EntryLayout) -> bool:
    return not layout.is_tied and all(1 <= size <= 3 for size in layout.sizes.values())


def _smaller(
    unknowns: Unknowns, layout: EntryLayout, below: int, wish: Wish, effort: float
) -> Iterator[Witness]:
    """A point at the least size above `below` at which bisection finds one."""
    best, top = None, max(layout.sizes.values())
    above = top
    while above - below > 1:
        middle = (above + below) // 2
        sizes = {name: middle if size == top else size for name, size in layout.sizes.items()}
        found = Climber(Template(unknowns, layout._replace(sizes=sizes)), seed=0).find(wish, effort)
        best, below, above = (best, middle, above) if found is None else (found, below, middle)
    if best is not None:
        yield best


def _layouts(unknowns: Unknowns, stage: Stage) -> Iterator[EntryLayout]:
    names = unknowns.sizes
    # A hypothesis such as T >= 10 asks for sizes near its own numbers.
    named = sorted({round(abs(value)) + step for value in unknowns.constants for step in (0, 1)})
    small = list(islice(_admitted(unknowns, stage.small), 2 * len(stage.small)))
    small = small or list(islice(_admitted(unknowns, [*stage.small, *named]), 3))
    yield from map(EntryLayout, small)
    if unknowns.functions:
        for sizes, bend in product(small[: 1 if stage is QUICK else 2], BENDS):
            yield EntryLayout(sizes, bend=bend)
    has_matrices = any(len(shape) == 2 for shape in unknowns.shapes.values())
    largest = MAX_ORDER if unknowns.dimensions else stage.largest_matrix if has_matrices else math.inf
    for size in dict.fromkeys(int(min(size, largest)) for size in stage.large if names):
        # All sizes are large, or else only one is.
        choices = [dict.fromkeys(names, size)]
        choices += [{**small[0], name: size} for name in names if small and len(names) > 1 and stage is DEEP]
        yield from (EntryLayout(sizes, is_tied=True) for sizes in choices if _admits(unknowns, sizes))


def _admitted(unknowns: Unknowns, values: Sequence[int]) -> Iterator[Sizes]:
    """Choices of sizes that no hypothesis excludes. Those with early values come first, and equal ones."""
    names = unknowns.sizes
    equal = [(place,) * len(names) for place in range(len(values))]
    rows = {*equal, *islice(product(range(len(values)), repeat=len(names)), 300)}
    for row in sorted(
        rows, key=lambda row: (len(set(row)) > 1 and max(row) > 1, max(row, default=0), sum(row), row)
    ):
        if _admits(unknowns, sizes := {name: values[place] for name, place in zip(names, row, strict=True)}):
            yield sizes


def _admits(unknowns: Unknowns, sizes: Sizes) -> bool:
    batch = PointBatch({}, {name: partial(np.array, [float(size)]) for name, size in sizes.items()}, {})
    with suppress(GaveUp):
        return not any(batch(each)[0] < 0 for each in unknowns.hypotheses if each.names <= sizes.keys())
    return False

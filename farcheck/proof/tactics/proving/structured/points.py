"""Random values of moderate size at which some formulas hold. They only guide the search."""

from collections.abc import Iterable, Sequence

import numpy as np

from farcheck.proof.kernel.logic.terms import Term, is_integer
from farcheck.proof.tactics.search.sampling import Array, Cloud, PointSearch, unknowns

_DRAWN, _KEPT = 1500, 300


def _column(unknown: Term, size: int, seed: int) -> Array:
    random = np.random.default_rng(seed)
    if is_integer(unknown):
        return random.integers(-1, 9, size).astype(float)
    values = random.normal(size=size) * random.choice([0.3, 1, 4], size)
    return np.asarray(np.where(random.random(size) < 0.5, abs(values), values), dtype=float)


def moderate_points(formulas: Sequence[Term]) -> Cloud:
    search = PointSearch(formulas, unknowns(*formulas), ())
    drawn = search.cloud({each: _column(each, _DRAWN, seed) for seed, each in enumerate(search.free)}, _DRAWN)
    cloud = search.climb(drawn, rounds=12, enough=_KEPT // 8)
    return cloud.where(np.flatnonzero(search.score(cloud) == 0)[:_KEPT])


def with_columns(cloud: Cloud, wanted: Iterable[Term]) -> Cloud:
    """The points, with random values for the unknowns that have none yet."""
    missing = enumerate((each for each in wanted if each not in cloud.columns), 1000 + len(cloud.columns))
    added = {each: _column(each, cloud.size, seed) for seed, each in missing}
    return Cloud(cloud.columns | added, cloud.size) if added else cloud


def most_ordinary(cloud: Cloud) -> Cloud:
    """The point whose values are furthest from 0 and from infinity, and whose whole numbers are not small."""
    oddness = np.zeros(cloud.size)
    for unknown, column in cloud.columns.items():
        usual = 5 if is_integer(unknown) else 1
        oddness += abs(np.log((abs(column) + 1e-9) / usual))
    return cloud.where(np.argsort(oddness, kind="stable")[:1])

"""Hypothesis strategies for a claim's plain variables, within the constant bounds that it assumes."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.terms import Term, all_of
from farcheck.proof.kernel.oracles.balls import approximate

LEAST, GREATEST = 2.0**-20, 2.0**10
"""The range of the sizes that are drawn, unless the bounds call for others."""
_VALUES_OF_A_KIND = 256

_ROUND = np.arange(65) / 16
"""Multiples of 1/16 up to 4, which often hit ties and kinks."""
_ORDINARY = np.linspace(0.01, 8, _VALUES_OF_A_KIND).round(3)
_MODERATE = np.geomspace(4, 128, _VALUES_OF_A_KIND).round(2)
"""Here exponentials begin to saturate and to overflow, and code often switches to another formula."""
_ALL_SIZES = np.geomspace(LEAST, GREATEST, _VALUES_OF_A_KIND)


def values_of(variable: Term, hypotheses: Iterable[Term], dtype: str = "float32") -> SearchStrategy[float]:
    """Numbers for a variable, within the constant bounds that the hypotheses put on it.

    Each kind of value that lies within the bounds is drawn about as often as any other, so that wide bounds
    do not crowd out ordinary values.
    """
    low, high = interval_of(variable, map(lower, hypotheses))
    strategies = [st.sampled_from(each) for each in values_within(low, high, dtype, variable.op == "integer")]
    # If no number is within the bounds, any will do: the check then reports that the hypotheses never held.
    return st.one_of(strategies) if strategies else st.just(0)


def sizes_of(variable: Term, hypotheses: Iterable[Term], count: int) -> SearchStrategy[int]:
    """The first `count` whole numbers from 1 on that the constant bounds allow."""
    low, high = interval_of(variable, map(lower, hypotheses))
    first = math.ceil(max(low, min(1, high)))
    return st.sampled_from([size for size in range(first, first + count) if size <= high] or [first])


@lru_cache(maxsize=256)
def values_within(low: float, high: float, dtype: str, whole: bool = False) -> list[list[float]]:
    """A list for each kind of value. They are rounded, so that the claim and the code get the same number."""
    largest, lists = float(np.finfo(dtype).max), []
    for kind in _kinds_of_values(low, high):
        inside = [value for value in kind if low <= value <= high and abs(value) <= largest]
        if values := list(dict.fromkeys(map(round, inside) if whole else np.array(inside, dtype).tolist())):
            lists.append(values)
    return lists


def interval_of(quantity: Term, hypotheses: Iterable[Term]) -> tuple[float, float]:
    """The closed interval to which core hypotheses confine a quantity, by comparing it with constants."""
    bounds = [(-math.inf, math.inf), *_bounds(quantity, all_of(hypotheses))]
    return max(low for low, _ in bounds), min(high for _, high in bounds)


def _kinds_of_values(low: float, high: float) -> Iterator[list[float]]:
    """Lists of values, with the simplest first, since Hypothesis shrinks towards those."""
    for sizes in (_ROUND, _ORDINARY, _MODERATE, _ALL_SIZES):
        yield _with_both_signs(sizes.tolist())
    ends = [end for end in (low, high) if math.isfinite(end)]
    yield [*_with_both_signs([0.0, 1.0, LEAST, GREATEST]), *ends]
    if len(ends) == 2:
        gaps = [2.0**-power for power in range(1, 21)]
        evenly_spread = np.linspace(0, 1, _VALUES_OF_A_KIND + 1).tolist()
        for shares in (evenly_spread, [*gaps, *(1 - gap for gap in gaps)]):
            yield [low * (1 - share) + high * share for share in shares]
    elif ends and ends[0] != 0:
        unit = max(1, abs(ends[0]) / GREATEST)
        for sizes in (_ROUND, _ALL_SIZES):
            yield [ends[0] + unit * offset for offset in _with_both_signs(sizes.tolist())]
    # The bounds may reach far beyond the usual sizes, in either direction.
    for size in map(abs, ends):
        if size > GREATEST or 0 < size < LEAST:
            usual = GREATEST if size > GREATEST else LEAST
            yield _with_both_signs(np.geomspace(usual, size, _VALUES_OF_A_KIND).tolist())


def _with_both_signs(sizes: list[float]) -> list[float]:
    return [value for size in sizes for value in (size, 0.0 - size)]


def _bounds(variable: Term, hypotheses: Term) -> Iterator[tuple[float, float]]:
    """The interval that each hypothesis of the form `variable ≤ constant`, or the like, allows."""
    for relation in hypotheses.args if hypotheses.op == "and" else [hypotheses]:
        if relation.op in {"lt", "le", "eq"} and variable in relation.args:
            left, right = relation.args
            other = right if left is variable else left
            if not other.names and math.isfinite(bound := approximate(other)):
                below, above = (relation.op == "eq" or side is other for side in (left, right))
                yield bound if below else -math.inf, bound if above else math.inf

import math

import numpy as np
import pytest

from farcheck.commands.reproduce import tables
from farcheck.commands.reproduce.checkpoints import Record
from farcheck.commands.reproduce.results import Results, Statement, difference, ratio, value


def results(values, others=None):
    pairs = zip(values, others or values, strict=True)
    return Results([Record({"a": {"x": first}, "b": {"x": second}}) for first, second in pairs])


@pytest.mark.parametrize(
    ("values", "relation", "verdict", "held"),
    [
        ([2, 3, 4, 5, 6], ">", "reproduced", 5),
        ([2, 3, 4, 5, 6], "<", "not reproduced", 0),
        ([90, 90, 90, 90, 0], ">", "inconclusive", 4),
        ([0, 0, 0, 0, 2], ">", "inconclusive", 1),
        ([1] * 5, ">", "not reproduced", 0),
        ([1] * 5, "≥", "reproduced", 5),
        ([1] * 5, "≤", "reproduced", 5),
        ([0, 0, 0, 0, math.nan], ">", "inconclusive", 0),
    ],
)
def test_a_verdict_needs_every_seed(values, relation, verdict, held):
    finding = Statement("§1", "words", value("x", "a", "x"), relation, 1).judge(results(values))
    assert (finding.verdict, finding.held) == (verdict, held)


def test_comparisons_pair_the_seeds():
    paired = results([2, 30], [1, 10])
    assert difference("", "a", "b", "x").of(paired).tolist() == [1, 20]
    assert ratio("", "a", "b", "x").of(paired).tolist() == [2, 3]


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([0.1, 0.2, 0.3], "0.20 ± 0.10"),
        ([-100, -300], "−200 ± 141"),
        ([0, 0], "0"),
        ([0.25, 0.25], "0.25"),
        ([0.999999, 0.999999], "1.0000 ± 0.0000"),
        ([-1e-9, 0], "0.0000 ± 0.0000"),
        ([1, math.inf], "not finite"),
    ],
)
def test_a_cell_shows_the_digits_that_the_spread_supports(values, shown):
    assert tables.spread(np.array(values, dtype=float)) == shown


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([22, 31.26, 1096.6], "31.3 (22 to 1100)"),
        ([-0.5, -0.0, 0.0], "0 (−0.5 to 0)"),
        ([0.99912, 0.9999, 1.0504], "0.9999 (0.9991 to 1.05)"),
        ([0.13533, 0.13534], "0.135"),
        ([1, math.nan], "not finite"),
    ],
)
def test_a_span_shows_the_median_and_the_extremes(values, shown):
    assert tables.span(np.array(values)) == shown

import math

import pytest

from farcheck.commands.reproduce.results.criteria import Criterion, difference, ratio, value
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed


def results(values, others=None):
    pairs = zip(values, others or values, strict=True)
    return MeasurementsBySeed(
        [Measurements({"a": {"x": first}, "b": {"x": second}}) for first, second in pairs]
    )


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
    finding = Criterion("§1", "words", value("x", "a", "x"), relation, 1).judge(results(values))
    assert (finding.verdict, finding.passed) == (verdict, held)


def test_comparisons_pair_the_seeds():
    paired = results([2, 30], [1, 10])
    assert difference("", "a", "b", "x").of(paired).tolist() == [1, 20]
    assert ratio("", "a", "b", "x").of(paired).tolist() == [2, 3]

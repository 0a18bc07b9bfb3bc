"""Turn a statement in words into a test on the measurements. One rule gives every verdict."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from farcheck.commands.reproduce.results.measurements import MeasurementsBySeed, PerSeed

ReproductionVerdict = Literal["reproduced", "not reproduced", "inconclusive"]

_RELATIONS = {">": operator.gt, "≥": operator.ge, "<": operator.lt, "≤": operator.le}


@dataclass(frozen=True)
class Quantity:
    """A number that `of` computes for each seed, and the `text` that describes it in the report."""

    text: str
    of: Callable[[MeasurementsBySeed], PerSeed]


@dataclass(frozen=True)
class Criterion:
    """A statement or a question, with its test: a seed passes if `quantity` stands in `relation` to `bar`."""

    source: str
    """For a statement, where the review makes it. For a question, the data that it is about."""
    text: str
    quantity: Quantity
    relation: Literal[">", "≥", "<", "≤"]
    bar: float

    def judge(self, results: MeasurementsBySeed) -> "JudgedCriterion":
        """It is reproduced if every seed passes, not reproduced if none does, and otherwise inconclusive."""
        values = self.quantity.of(results)
        passed = int(_RELATIONS[self.relation](values, self.bar).sum())
        verdict: ReproductionVerdict = "inconclusive"
        # A comparison with NaN is false, but that is no evidence against the statement.
        if passed in (0, len(values)) and not np.isnan(values).any():
            verdict = "reproduced" if passed else "not reproduced"
        return JudgedCriterion(self, values, passed, verdict)


@dataclass(frozen=True)
class JudgedCriterion:
    """A criterion with its quantity's `values`, the number of seeds that `passed`, and the verdict."""

    criterion: Criterion
    values: PerSeed
    passed: int
    verdict: ReproductionVerdict


def value(text: str, row: str, column: str) -> Quantity:
    """`column` of `row`, as it was measured."""
    return Quantity(text, lambda results: results.values(row, column))


def difference(text: str, row: str, other: str, column: str) -> Quantity:
    """`column` of `row` minus that of `other`, seed by seed."""
    return Quantity(text, lambda results: results.values(row, column) - results.values(other, column))


def ratio(text: str, row: str, other: str, column: str) -> Quantity:
    """`column` of `row` divided by that of `other`, seed by seed."""
    return Quantity(text, lambda results: results.values(row, column) / results.values(other, column))

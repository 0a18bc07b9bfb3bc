"""An experiment's records over the seeds, and the one rule that turns them into verdicts."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from farcheck.commands.reproduce.checkpoints import Record

Values = NDArray[np.float64]
Verdict = Literal["reproduced", "not reproduced", "inconclusive"]

_RELATIONS = {">": operator.gt, "≥": operator.ge, "<": operator.lt, "≤": operator.le}


@dataclass(frozen=True)
class Results:
    """One record a seed, in order."""

    records: list[Record]

    @property
    def shown(self) -> dict[str, Tensor]:
        """The arrays of the first seed, which is the one that maps show, whatever it looks like."""
        return self.records[0].arrays

    def rows(self, prefix: str = "") -> list[str]:
        return [row for row in self.records[0].numbers if row.startswith(prefix)]

    def groups(self) -> list[str]:
        """The first parts of the rows' keys, each once."""
        return list(dict.fromkeys(row.partition("/")[0] for row in self.rows()))

    def columns(self, row: str) -> list[str]:
        return list(self.records[0].numbers[row])

    def values(self, row: str, column: str) -> Values:
        return np.array([record.numbers[row][column] for record in self.records], dtype=np.float64)

    def stacked(self, name: str) -> Tensor:
        """The array `name` of every seed, along a new first axis."""
        return torch.stack([record.arrays[name] for record in self.records])


@dataclass(frozen=True)
class Measure:
    """A number for each seed, and what it means."""

    text: str
    of: Callable[[Results], Values]


@dataclass(frozen=True)
class Statement:
    """Words made testable: they hold in a seed if `measure` stands in `relation` to `bar`."""

    source: str
    text: str
    measure: Measure
    relation: Literal[">", "≥", "<", "≤"]
    bar: float

    def judge(self, results: Results) -> "Finding":
        values = self.measure.of(results)
        held = int(_RELATIONS[self.relation](values, self.bar).sum())
        verdict: Verdict = "inconclusive"
        # A comparison with NaN is false, which must not pass for evidence against the statement.
        if held in (0, len(values)) and not np.isnan(values).any():
            verdict = "reproduced" if held else "not reproduced"
        return Finding(self, values, held, verdict)


@dataclass(frozen=True)
class Finding:
    statement: Statement
    values: Values
    held: int
    verdict: Verdict


def value(text: str, row: str, column: str) -> Measure:
    return Measure(text, lambda results: results.values(row, column))


def difference(text: str, row: str, other: str, column: str) -> Measure:
    """`column` of `row` less that of `other`, seed by seed."""
    return Measure(text, lambda results: results.values(row, column) - results.values(other, column))


def ratio(text: str, row: str, other: str, column: str) -> Measure:
    """`column` of `row` over that of `other`, seed by seed."""
    return Measure(text, lambda results: results.values(row, column) / results.values(other, column))

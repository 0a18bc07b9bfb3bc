"""What an experiment measured, with one seed and with all of them.

Numbers are filed by row and column. A row is a key such as `relu/last_layer/mc`, whose parts go from the
general to the particular. A column is a key such as `nll`.
"""

from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

PerSeed = NDArray[np.float64]
"""One number for each seed."""


@dataclass(frozen=True)
class Measurements:
    """What one step of a run found: `numbers[row][column]` for the tables, and `arrays` for the figures."""

    numbers: dict[str, dict[str, float]] = field(default_factory=dict)
    arrays: dict[str, Tensor] = field(default_factory=dict)

    def add(self, row: str, numbers: dict[str, float], **arrays: Tensor) -> None:
        """Add columns and arrays to `row`. An array called `name` is stored under the key `row/name`."""
        if numbers:
            self.numbers.setdefault(row, {}).update(numbers)
        self.arrays.update({f"{row}/{name}": array for name, array in arrays.items()})


@dataclass(frozen=True)
class MeasurementsBySeed:
    """An experiment's measurements with each seed, in order. All seeds have the same rows and columns."""

    seeds: list[Measurements]

    @property
    def first_arrays(self) -> dict[str, Tensor]:
        """The arrays of the first seed. Maps always show this one, so that nobody picks a flattering seed."""
        return self.seeds[0].arrays

    def rows(self, prefix: str = "") -> list[str]:
        """The keys of the rows that start with `prefix`, in the order in which they were measured."""
        return [row for row in self.seeds[0].numbers if row.startswith(prefix)]

    def groups(self) -> list[str]:
        """The distinct first parts of the rows' keys, which are usually the names of data sets."""
        return list(dict.fromkeys(row.partition("/")[0] for row in self.rows()))

    def columns(self, row: str) -> list[str]:
        return list(self.seeds[0].numbers[row])

    def values(self, row: str, column: str) -> PerSeed:
        return np.array([seed.numbers[row][column] for seed in self.seeds], dtype=np.float64)

    def stacked(self, name: str) -> Tensor:
        """The array `name` of every seed, along a new first axis."""
        return torch.stack([seed.arrays[name] for seed in self.seeds])

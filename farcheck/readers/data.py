"""Data as it was read, before it is checked against the model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray
from torch import Tensor

Role = Literal["train", "val", "test", "ood"]
ShapeTest = Callable[[tuple[int, ...]], bool]
"""Tells whether the model takes inputs of a shape."""


@dataclass(frozen=True)
class Data:
    """Inputs and their labels, which may still be text.

    Outliers have no labels, and only tables with a header have `columns`. `source` names the data in
    messages, and `notes` tell the user of choices that the reader made.
    """

    source: str
    inputs: Tensor
    labels: NDArray[Any] | None
    columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    is_table: bool = False

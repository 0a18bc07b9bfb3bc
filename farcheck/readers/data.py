"""Data as it was read, before it is checked against the model."""

from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray
from torch import Tensor

Role = Literal["train", "val", "test", "ood"]


@dataclass(frozen=True)
class Data:
    """Inputs and their labels, which may still be text.

    Outliers have no labels, and only tables have `columns`. `source` names the data in messages, and `notes`
    tell the user of choices that the reader made.
    """

    source: str
    inputs: Tensor
    labels: NDArray[Any] | None
    columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

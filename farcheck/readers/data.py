"""Data as it was read, before it meets the model."""

from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray
from torch import Tensor

Role = Literal["train", "val", "test", "ood"]


@dataclass(frozen=True)
class Data:
    """Inputs and their labels, which may still be text. Outliers have no labels; only tables have columns."""

    source: str
    inputs: Tensor
    labels: NDArray[Any] | None
    columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

"""Data as it was read, before it meets the model."""

import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray
from torch import Tensor

Role = Literal["train", "val", "test", "ood"]

INPUT_NAMES = ("x", "inputs", "input", "data", "images", "image", "features", "pixel_values", "arr_0")
LABEL_NAMES = ("y", "label", "labels", "target", "targets", "class", "arr_1")


@dataclass(frozen=True)
class Data:
    """Inputs and their labels, which may still be text. Outliers have no labels; only tables have columns."""

    source: str
    inputs: Tensor
    labels: NDArray[Any] | None
    columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def folded(name: str) -> str:
    """A name without its letter case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())

"""Data frames, whose columns have names and may each have a type of their own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from farcheck.impl.data.names import folded
from farcheck.support.errors import InputError
from farcheck.support.text import quoted


def column_names(x: object) -> tuple[str, ...]:
    """The names of a data frame's columns. Anything else has none."""
    return tuple(map(str, getattr(x, "columns", ()))) if hasattr(x, "dtypes") else ()


def in_order(frame: Any, wanted: Sequence[str], what: str) -> Any:
    """The `wanted` columns of `frame`, in that order. `what` stands for the frame in messages.

    Columns that are merely numbered cannot be matched with named ones, so those are taken as they come.
    """
    names = column_names(frame)
    if not names or not wanted or names == tuple(wanted):
        return frame
    places = [_places(names, name) for name in wanted]
    if all(len(found) == 1 for found in places):
        columns = list(frame.columns)
        return frame[[columns[found[0]] for found in places]]
    if _are_numbered(names) or _are_numbered(wanted):
        return frame
    if missing := [name for name, found in zip(wanted, places, strict=True) if not found]:
        raise InputError(
            f"{what} lacks the training data's column {quoted(missing, 4)}; it has {quoted(names)}. "
            "Rename its columns, or pass an array with the columns in the training data's order"
        )
    raise InputError(f"{what} has several columns of one name, in another order than the training data")


def as_numbers(values: Any) -> NDArray[Any]:
    """An array that Torch can share. Columns of mixed or nullable types become float64, with NaN for gaps."""
    array = np.asarray(values)
    if array.dtype == object:
        gaps = np.asarray(values.isna()) if hasattr(values, "isna") else False
        return np.where(gaps, np.nan, array).astype(np.float64)
    # Torch cannot share memory that is read-only, reversed or in another byte order.
    shareable = array.flags.writeable and array.dtype.isnative and min(array.strides, default=0) >= 0
    return array if shareable else array.astype(array.dtype.newbyteorder("="), order="C")


def _places(names: Sequence[str], name: str) -> list[int]:
    exact = [place for place, other in enumerate(names) if other == name]
    return exact or [place for place, other in enumerate(names) if folded(other) == folded(name)]


def _are_numbered(names: Sequence[str]) -> bool:
    return all(name == str(place) for place, name in enumerate(names))

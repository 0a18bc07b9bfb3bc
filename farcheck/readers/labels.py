"""Turn labels into the model's class numbers, in one way for every data set of an audit."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from farcheck.impl.data.names import folded
from farcheck.readers.data import Data
from farcheck.readers.tables import numbers
from farcheck.support.errors import InputError
from farcheck.support.text import quoted

_MISSING = {"nan", "na", "n/a", "null", "?", "#n/a", "<na>"}


def encode_labels(
    sets: Sequence[Data], count: int, classes: Sequence[object] | None
) -> tuple[list[Tensor], list[str] | None]:
    """Each set's labels as numbers below `count`, and the classes' names unless the labels were numbers.

    `classes` lists the labels in the order of the model's outputs. Without it, text is numbered in sorted
    order, as scikit-learn's LabelEncoder does.
    """
    found = [_distinct(data, count) for data in sets]
    seen = sorted({name for names, _ in found for name in names})
    sources = " and ".join(data.source for data in sets)
    numbered = classes is None and all(re.fullmatch(r"-?\d+", name) for name in seen)
    if classes is not None:
        order = [_spelling(name) for name in classes]
        if len(order) != count or len(set(order)) != count:
            raise InputError(f"the model has {count} classes, so --classes needs {count} different names")
    else:
        order = (
            [str(number) for number in range(count)] if numbered else _checked_classes(seen, count, sources)
        )
    place = {name: number for number, name in enumerate(order)}
    for data, (names, _) in zip(sets, found, strict=True):
        if stray := [name for name in names if name not in place]:
            known = f"the model's classes are 0 to {count - 1}" if numbered else "--classes does not name it"
            hint = (
                f"; if they are its classes, pass --classes={','.join(sorted(seen, key=int))}"
                if (numbered and len(seen) == count)
                else ""
            )
            raise InputError(f"{data.source} has the label {quoted(stray, 1)}, but {known}{hint}")
    encoded = [torch.tensor([place[name] for name in names])[inverse] for names, inverse in found]
    return encoded, None if numbered else order


def _distinct(data: Data, count: int) -> tuple[list[str], Tensor]:
    """The distinct labels, and each row's index among them. One-hot rows are turned into class numbers."""
    labels: NDArray[Any] = np.asarray(data.labels)
    if labels.ndim == 2 and labels.shape[1] == count and np.isin(labels, (0, 1)).all():
        if (labels.sum(axis=1) != 1).any():
            raise InputError(f"{data.source} has rows with no label or several; give one class a row")
        labels = labels.argmax(axis=1)
    if labels.size != len(data.inputs) or labels.shape[:1] != (labels.size,):
        raise InputError(
            f"{data.source} has {len(data.inputs)} inputs but labels of shape {labels.shape}; give one each"
        )
    values, inverse = np.unique(labels.reshape(-1), return_inverse=True)
    return [_spelling(value) for value in values.tolist()], torch.from_numpy(inverse)


def _spelling(label: object) -> str:
    """One spelling for 1, 1.0, "1,0" and True, and for the two Unicode forms of an accent."""
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    values = {numbers.parse(text.strip(), mark) for mark in ".,"} - {None}
    whole = [value for value in values if value is not None and value.is_integer()]
    if whole and (len(values) == 1 or len(whole) == 2):
        return str(int(min(whole, key=abs)))
    return unicodedata.normalize("NFC", text.strip())


def _checked_classes(seen: list[str], count: int, sources: str) -> list[str]:
    """Return the sorted labels `seen`, after checking that they can be the model's `count` classes."""
    if missing := [name for name in seen if folded(name) in _MISSING]:
        raise InputError(
            f"{sources}: the label {missing[0]!r} marks a missing value; remove those rows, "
            "or name it in --classes if it is a class"
        )
    if all(map(numbers.is_number, seen)):
        odd = quoted((name for name in seen if not re.fullmatch(r"-?\d+", name)), 3)
        raise InputError(f"{sources}: labels such as {odd} are not whole numbers; an audit needs classes")
    alike: dict[str, str] = {}
    for name in seen:
        if (other := alike.setdefault(folded(name).rstrip("."), name)) != name:
            raise InputError(
                f"{sources}: the labels {other!r} and {name!r} look like one class; "
                "spell them alike, or name both in --classes"
            )
    if len(seen) != count:
        words = sorted(seen, key=numbers.is_number)
        raise InputError(
            f"{sources}: there are {len(seen)} different labels ({quoted(words, 12)}) but the model has "
            f"{count} classes; check the label column, or name the model's classes in order with --classes"
        )
    return seen

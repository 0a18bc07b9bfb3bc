"""The one reader of the forms that a data set may take: (X, y), a Dataset, a DataLoader or a list.

It finds the batches, and the inputs and labels in each. It converts and checks nothing, because its callers
need different things: the predictors take dicts of tokens, and the audit takes labels that are text.
"""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, TensorDataset

from farcheck.impl.data.names import INPUT_NAMES, LABEL_KEYS, LABEL_NAMES, folded
from farcheck.support.errors import InputError

FORMS = "(X, y), a Dataset, a DataLoader or a list of batches"
_EXAMPLES_PER_BATCH = 256


def raw_batches(data: Any, name: str, *, prefer_labels: bool = False) -> Iterable[Any]:
    """The batches of `data`, each still in the user's own form. `name` stands for `data` in messages.

    Two kinds of list can be read in two ways. By default, two arrays with rows of one shape are two batches
    without labels, and tuples of plain numbers are [X, y]. With `prefer_labels`, the second array holds the
    one-hot labels of the first, and each tuple is one example with its label.
    """
    if type(data) is TensorDataset:
        return [data.tensors]
    if isinstance(data, Dataset) or _is_list_of_examples(data, prefer_labels):
        return DataLoader(data, batch_size=_EXAMPLES_PER_BATCH)
    if _is_list_of_rows(data):
        return [(data,)]
    if is_array(data) or isinstance(data, Mapping) or _is_pair(data, prefer_labels):
        return [data]
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise InputError(f"{name} must be {FORMS}, not {type(data).__name__}")
    return data


def split(batch: Any) -> tuple[Any, Any]:
    """The inputs and the labels of one batch. The labels are None if it has none.

    A dict is returned whole as the inputs. `by_usual_names` picks a single input out of one.
    """
    if isinstance(batch, Mapping):
        return batch, next((batch[key] for key in LABEL_KEYS if key in batch), None)
    if isinstance(batch, tuple | list) and batch:
        return batch[0], batch[1] if len(batch) > 1 else None
    return batch, None


def by_usual_names(fields: Mapping[Any, Any]) -> tuple[Any, Any]:
    """The field with a usual name for inputs, such as x, and that with one for labels. Either may be None."""
    named = {folded(str(key)): value for key, value in fields.items()}
    inputs = next((named[name] for name in INPUT_NAMES if name in named), None)
    labels = next((named[name] for name in LABEL_NAMES if name in named), None)
    return inputs, labels


def is_array(value: object) -> bool:
    """Whether `value` is a tensor, a NumPy array, a data frame or the like."""
    return hasattr(value, "__array__")


def is_plain_numbers(value: object) -> bool:
    """Whether `value` is a Python list of numbers, or a list of such lists."""
    return _is_row(value) or _is_list_of_rows(value)


def _is_row(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], Real)


def _is_list_of_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and _is_row(value[0])


def _is_list_of_examples(data: object, prefer_labels: bool) -> bool:
    """Whether `data` is a list with one tuple (x, label) for each example."""
    if not isinstance(data, list) or not data or not isinstance(data[0], tuple) or len(data[0]) < 2:
        return False
    x, label = data[0][:2]
    if isinstance(x, int | float) and not prefer_labels:
        return False
    return label is not None and not isinstance(label, tuple | list) and np.ndim(label) == 0


def _is_pair(data: object, prefer_labels: bool) -> bool:
    """Whether `data` is one batch (X, y, …) rather than a sequence of batches."""
    if not isinstance(data, tuple | list) or not data:
        return False
    if len(data) == 1:
        return isinstance(data, tuple) and is_plain_numbers(data[0])
    first, second = data[:2]
    if isinstance(first, Mapping):
        return not isinstance(second, Mapping)
    if isinstance(first, tuple | list):
        starts_like_a_batch = bool(first) and (is_array(first[0]) or isinstance(first[0], Mapping))
        # A batch is followed by another batch. An array after a list of tensors holds their labels.
        return not starts_like_a_batch or is_array(second)
    alike = is_array(first) and is_array(second) and np.shape(first)[1:] == np.shape(second)[1:]
    if isinstance(data, tuple) or not alike:
        return True
    return len(data) == 2 and (prefer_labels or np.shape(second)[1:] in ((), (1,))) and could_be_labels(*data)


def could_be_labels(inputs: Any, other: Any) -> bool:
    """Whether the array `other` has a label for each of the `inputs`, and so is no second batch of them."""
    shape = np.shape(other)
    if np.shape(inputs)[:1] != shape[:1] or len(shape) > 2:
        return False
    values = np.asarray(other.detach().cpu().float() if isinstance(other, Tensor) else other)
    if values.ndim == 2 and shape[1] > 1:
        return bool(np.isin(values, (0, 1)).all() and (values.sum(1) == 1).all())
    return shape != np.shape(inputs) or values.dtype.kind != "f" or bool((values % 1 == 0).all())

"""Turn any of the accepted forms of a data set into checked batches."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, TensorDataset

from farcheck.impl.data.inputs import (
    LABEL_KEYS,
    Inputs,
    as_inputs,
    as_tensor,
    chunk_rows,
    row_count,
    spans,
    take,
    with_progress,
)
from farcheck.support.errors import InputError

_FORMS = "(X, y), a Dataset, a DataLoader or a list of batches"
_DATASET_BATCH = 256


class Batch(NamedTuple):
    inputs: Inputs
    labels: Tensor | None

    def classes(self, logits: Tensor) -> Tensor:
        """The labels as class indices, checked against the width of `logits`."""
        if self.labels is None:
            raise InputError(f"the data has no labels; pass {_FORMS}")
        last = max(logits.shape[1], 2) - 1
        labels = self.labels.to(logits.device, torch.float64)
        wrong = (labels != labels.round()) | (labels < 0) | (labels > last)
        if wrong.any():
            raise InputError(
                f"the labels must be whole numbers from 0 to {last}, as the model has {last + 1} classes; "
                f"found {labels[wrong][0].item():g}"
            )
        return labels.long()


def batches(data: Any, name: str) -> Generator[Batch, None, None]:
    """The non-empty batches of `data`, in one pass. Large ones are split."""
    empty = True
    # Merely iterating over a DataLoader draws from the global generator.
    with torch.random.fork_rng(devices=[]):
        for batch in _pieces(data, name):
            empty = False
            yield batch
    if empty:
        raise InputError(f"{name} holds no data; pass at least one example")


def _pieces(data: Any, name: str) -> Iterator[Batch]:
    for item in with_progress(_items(data, name), f"Reading {name}"):
        inputs, labels = _batch(item)
        for rows in with_progress(list(spans(row_count(inputs), chunk_rows(inputs))), f"Reading {name}"):
            yield Batch(take(inputs, rows), None if labels is None else labels[rows])


def _items(data: Any, name: str) -> Iterable[Any]:
    if type(data) is TensorDataset:
        return [data.tensors]
    if isinstance(data, Dataset):
        return DataLoader(data, batch_size=_DATASET_BATCH)
    if (
        isinstance(data, list)
        and data
        and isinstance(data[0], list)
        and data[0]
        and isinstance(data[0][0], Real)
    ):
        return [(data,)]
    if _is_array(data) or isinstance(data, Mapping) or _is_pair(data):
        return [data]
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise InputError(f"{name} must be {_FORMS}, not {type(data).__name__}")
    return data


def _is_array(value: Any) -> bool:
    return hasattr(value, "__array__")


def _is_pair(data: Any) -> bool:
    """Whether `data` is (X, y) rather than a list of batches."""
    if not isinstance(data, tuple | list) or len(data) < 2:
        return False
    first, second = data[:2]
    if isinstance(first, Mapping):
        return not isinstance(second, Mapping)
    if isinstance(first, tuple | list):
        return not first or not (_is_array(first[0]) or isinstance(first[0], Mapping))
    # A list of unlabelled batches holds arrays that are all alike, and wider than a column of labels.
    alike = _is_array(first) and _is_array(second) and first.shape[1:] == second.shape[1:]
    return isinstance(data, tuple) or not alike or (len(data) == 2 and first.shape[1:] in ((), (1,)))


def _batch(item: Any) -> Batch:
    if isinstance(item, Mapping):
        x, y = item, next((item[key] for key in LABEL_KEYS if key in item), None)
    elif isinstance(item, tuple | list) and item:
        x, y = item[0], item[1] if len(item) > 1 else None
    else:
        x, y = item, None
    inputs = as_inputs(x)
    if y is None:
        return Batch(inputs, None)
    labels, rows = as_tensor(y, "the labels"), row_count(inputs)
    if labels.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"{rows} inputs need labels shaped ({rows},) or ({rows}, 1), not {tuple(labels.shape)}; "
            "give one class index for each example"
        )
    return Batch(inputs, labels.reshape(rows))

"""Gather data that is already in Python: arrays, a Dataset, a DataLoader or a list of batches."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from farcheck.impl.data.inputs import as_tensor
from farcheck.readers.data import INPUT_NAMES, LABEL_NAMES, Data, Role, folded
from farcheck.support.errors import InputError
from farcheck.support.files import refuse_large
from farcheck.support.progress import track
from farcheck.support.text import quoted

_BATCH = 256


def from_arrays(source: str, inputs: object, labels: object, notes: tuple[str, ...] = ()) -> Data:
    """Data from one array of inputs and, unless it is None, one of labels."""
    return Data(
        source, _inputs(source, inputs), None if labels is None else _array(source, labels), (), notes
    )


def from_object(source: str, data: object, role: Role) -> Data:
    """Go through `data` once, so that shuffling and augmentation cannot change it during the audit."""
    if isinstance(data, Dataset) or _is_examples(data):
        data = DataLoader(cast(Dataset[object], data), batch_size=_BATCH)
    elif isinstance(data, tuple) and data and _is_numbers(data[0]):
        data = (as_tensor(data[0], f"the inputs of {source}"), *data[1:])
    if _is_array(data) or isinstance(data, Mapping) or _is_pair(data):
        data = [data]
    if not isinstance(data, Iterable) or isinstance(data, str | bytes):
        raise InputError(f"{source} is a {type(data).__name__}; give (X, y), a Dataset or a DataLoader")
    parts: list[Data] = []
    size = 0
    try:
        for batch in track(data, f"Reading {source}"):
            parts.append(from_arrays(source, *_split(source, batch, role)))
            size += parts[-1].inputs.nbytes
            refuse_large(source, size)
        if len(parts) < 2:
            return parts[0] if parts else Data(source, torch.empty(0, 0), np.empty(0))
        inputs = torch.cat([part.inputs for part in parts])
        labels = [part.labels for part in parts if part.labels is not None]
        if any(not part.ndim for part in labels):
            raise InputError(f"{source} yields single examples; wrap it in a DataLoader, which batches them")
        return Data(source, inputs, np.concatenate(labels) if labels else None)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"reading {source} failed: {type(error).__name__}: {error}") from error


def _is_array(value: object) -> bool:
    return hasattr(value, "__array__")


def _is_pair(value: object) -> bool:
    """Whether `value` is (X, y, …) rather than a list of batches."""
    if not isinstance(value, tuple | list) or not value or not _is_array(value[0]):
        return False
    return isinstance(value, tuple) or len(value) <= 2


def _is_examples(value: object) -> bool:
    """Whether `value` is a list of (x, label), one for each example."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, tuple) and len(first) > 1 and np.ndim(first[1]) == 0


def _is_numbers(value: object) -> bool:
    """Whether `value` is a row of numbers, or a list of such rows, in plain lists."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first[0] if isinstance(first, list) and first else first, int | float)


def _split(source: str, batch: object, role: Role) -> tuple[object, object]:
    if isinstance(batch, Mapping):
        named = {folded(str(key)): value for key, value in batch.items()}
        inputs = [named[name] for name in INPUT_NAMES if name in named]
        if not inputs:
            raise InputError(
                f"{source} has the fields {quoted(batch)}; an audit needs one floating-point input, "
                "named x, inputs or pixel_values, and cannot use tokens"
            )
        batch = [inputs[0], *(named[name] for name in LABEL_NAMES if name in named)]
    items = list(batch) if isinstance(batch, tuple | list) else [batch]
    if len(items) < 2 and role != "ood":
        raise InputError(f"{source} has inputs but no labels; give (X, y)")
    if isinstance(items[0], Mapping):
        return _split(source, {**items[0], "y": items[-1]}, role)
    return items[0], None if role == "ood" else items[1]


def _array(source: str, value: object) -> NDArray[Any]:
    try:
        if isinstance(value, Tensor):
            value = value.detach().cpu()
            return (value.double() if value.is_floating_point() else value).numpy()
        if isinstance(value, list | tuple) and any(isinstance(item, list | tuple) for item in value):
            raise ValueError("nested lists")
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{source} holds labels that are not a plain array ({error})") from error
    if not array.ndim and array.dtype == object:
        raise InputError(f"{source} holds labels that are not a tensor; save them as one, or use .npz")
    return array.astype(str) if array.dtype == object else array


def _inputs(source: str, value: object) -> Tensor:
    if not isinstance(value, Tensor):
        if not _is_array(value):
            raise InputError(f"{source} holds inputs that are not a tensor; save them as one, or use .npz")
        array = np.asarray(value)
        try:
            kind = np.float64 if array.dtype == object else array.dtype.newbyteorder("=")
            value = torch.from_numpy(np.require(array, kind, ["C", "W"]))
        except (TypeError, ValueError) as error:
            raise InputError(f"{source} holds inputs of type {array.dtype}, not numbers") from error
    if value.is_complex() or value.is_meta or value.is_quantized or not value.ndim:
        raise InputError(f"{source} holds inputs that are not an array of real numbers")
    refuse_large(source, value.numel() * value.element_size())
    return value.detach().to_dense().cpu()

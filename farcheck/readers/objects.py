"""Gather data that is already in Python: arrays, a Dataset, a DataLoader or a list of batches."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from farcheck.impl.data.forms import (
    by_usual_names,
    could_be_labels,
    is_array,
    is_plain_numbers,
    raw_batches,
    split,
)
from farcheck.impl.data.frames import as_numbers, column_names, in_order
from farcheck.impl.data.inputs import as_tensor, tensor_list_error
from farcheck.readers.data import Data, Role
from farcheck.support.errors import InputError
from farcheck.support.files import refuse_large
from farcheck.support.progress import track
from farcheck.support.text import quoted


def from_arrays(source: str, inputs: object, labels: object, notes: tuple[str, ...] = ()) -> Data:
    """Data from one array of inputs and, unless it is None, one of labels."""
    return Data(
        source, _inputs(source, inputs), None if labels is None else _labels(source, labels), (), notes
    )


def from_object(source: str, data: object, role: Role, columns: Sequence[str] = ()) -> Data:
    """Go through `data` once, so that shuffling and augmentation cannot change it during the audit.

    Data frames are matched by name to `columns`, or else to the first of them.
    """
    batches = _outlier_batches(data) if role == "ood" else None
    batches = batches or raw_batches(data, source, prefer_labels=True)
    names: tuple[str, ...] = ()
    parts: list[Data] = []
    size = 0
    try:
        for batch in track(batches, f"Reading {source}"):
            given, given_labels = _inputs_and_labels(source, batch, role)
            given = in_order(given, names or columns, source)
            names = names or column_names(given)
            parts.append(from_arrays(source, given, given_labels))
            if (shape := parts[-1].inputs.shape[1:]) != (first := parts[0].inputs.shape[1:]):
                raise InputError(f"{source} has inputs of two shapes, {tuple(first)} and {tuple(shape)}")
            size += parts[-1].inputs.nbytes
            refuse_large(source, size)
        if len(parts) < 2:
            whole = parts[0] if parts else Data(source, torch.empty(0, 0), np.empty(0))
            return replace(whole, columns=names, is_table=bool(names))
        inputs = torch.cat([part.inputs for part in parts])
        labels = [part.labels for part in parts if part.labels is not None]
        if any(not part.ndim for part in labels):
            raise InputError(f"{source} yields single examples; wrap it in a DataLoader, which batches them")
        return Data(source, inputs, np.concatenate(labels) if labels else None, names, is_table=bool(names))
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"reading {source} failed: {type(error).__name__}: {error}") from error


def _outlier_batches(data: object) -> Iterable[object] | None:
    """The items of a list or tuple of arrays, unless the second holds labels, which outliers do not need."""
    if not isinstance(data, list | tuple) or len(data) < 2 or not all(map(is_array, data[:2])):
        return None
    return None if could_be_labels(data[0], data[1]) else data


def _inputs_and_labels(source: str, batch: object, role: Role) -> tuple[object, object]:
    inputs, labels = _one_input(source, batch)
    if labels is None and role != "ood":
        raise InputError(f"{source} has inputs but no labels; give (X, y)")
    if is_plain_numbers(inputs):
        inputs = as_tensor(inputs, f"the inputs of {source}")
    return inputs, None if role == "ood" else labels


def _one_input(source: str, batch: object) -> tuple[object, object]:
    """Split a batch. An audit works with a single input, so it takes one field of a dict and no other."""
    inputs, labels = by_usual_names(batch) if isinstance(batch, Mapping) else split(batch)
    if inputs is None and isinstance(batch, Mapping):
        raise InputError(
            f"{source} has the fields {quoted(batch)}; an audit needs one floating-point input, "
            "named x, inputs or pixel_values, and cannot use tokens"
        )
    if isinstance(inputs, Mapping):
        inputs, _ = _one_input(source, inputs)
    return inputs, labels


def _labels(source: str, value: object) -> NDArray[Any]:
    """The labels as a NumPy array, which may hold text."""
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
    """The inputs as a dense tensor of real numbers on the CPU."""
    if not isinstance(value, Tensor):
        if not is_array(value):
            raise tensor_list_error(value) or InputError(
                f"{source} holds inputs that are not a tensor; save them as one, or use .npz"
            )
        try:
            value = torch.from_numpy(as_numbers(value)).contiguous()
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{source} holds inputs of type {np.asarray(value).dtype}, not numbers"
            ) from error
    if value.is_complex() or value.is_meta or value.is_quantized or not value.ndim:
        raise InputError(f"{source} holds inputs that are not an array of real numbers")
    refuse_large(source, value.numel() * value.element_size())
    return value.detach().to_dense().cpu()

"""Turn any of the accepted forms of a data set into checked batches."""

from collections.abc import Callable, Generator, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

from farcheck.impl.data.forms import FORMS, by_usual_names, raw_batches, split
from farcheck.impl.data.inputs import (
    Inputs,
    as_inputs,
    as_tensor,
    chunk_rows,
    row_count,
    spans,
    take,
    tensor_list_error,
    with_progress,
)
from farcheck.support.errors import InputError


class Batch(NamedTuple):
    """Some inputs, with one label for each or with none."""

    inputs: Inputs
    labels: Tensor | None

    def classes(self, logits: Tensor) -> Tensor:
        """The labels as class indices, checked against the width of `logits`."""
        if self.labels is None:
            remedy = f"pass {FORMS}"
            if isinstance(self.inputs, dict):
                remedy = "in a dict of the model's inputs, put them under the key 'labels'"
            raise InputError(f"the data has no labels; {remedy}")
        last = max(logits.shape[1], 2) - 1
        labels = self.labels.to(logits.device, torch.float64)
        wrong = (labels != labels.round()) | (labels < 0) | (labels > last)
        if wrong.any():
            raise InputError(
                f"the labels must be whole numbers from 0 to {last}, as the model has {last + 1} classes; "
                f"found {labels[wrong][0].item():g}"
            )
        return labels.long()


def batches(
    data: Any, name: str, read: Callable[[Any], Inputs] = as_inputs, *, model_takes_dicts: bool = False
) -> Generator[Batch, None, None]:
    """The non-empty batches of `data`, in one pass. Large ones are split. `name` is for messages.

    `read` checks and converts one batch of inputs. A dict of just two fields such as {"x": …, "y": …} is
    read as inputs and labels. With `model_takes_dicts` both fields are inputs of the model.
    """
    empty = True
    # Iterating over a DataLoader draws from the global generator, even if it does not shuffle.
    with torch.random.fork_rng(devices=[]):
        for raw in with_progress(raw_batches(data, name), f"Reading {name}"):
            inputs, labels = _checked(*_inputs_and_labels(raw, model_takes_dicts), read)
            for rows in with_progress(list(spans(row_count(inputs), chunk_rows(inputs))), f"Reading {name}"):
                empty = False
                yield Batch(take(inputs, rows), None if labels is None else labels[rows])
    if empty:
        raise InputError(f"{name} holds no data; pass at least one example")


def _inputs_and_labels(raw: Any, model_takes_dicts: bool) -> tuple[Any, Any]:
    x, y = split(raw)
    # A third field, such as a mask, may be another input of the model, and must not be dropped silently.
    if isinstance(raw, Mapping) and len(raw) == 2 and y is None and not model_takes_dicts:
        named_x, named_y = by_usual_names(raw)
        if named_x is not None and named_y is not None:
            return named_x, named_y
    return x, y


def _checked(x: Any, y: Any, read: Callable[[Any], Inputs]) -> Batch:
    inputs = read(x)
    if y is None and isinstance(x, Mapping) and isinstance(inputs, Tensor):
        y = by_usual_names(x)[1]
    if y is None:
        return Batch(inputs, None)
    labels, rows = as_tensor(y, "the labels"), row_count(inputs)
    if labels.shape not in ((rows,), (rows, 1)):
        raise tensor_list_error(x) or InputError(
            f"{rows} inputs need labels shaped ({rows},) or ({rows}, 1), not {tuple(labels.shape)}; "
            "give one class index for each example"
        )
    return Batch(inputs, labels.reshape(rows))

"""One batch of inputs: a tensor, or a dict of tensors, with one row for each example."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

import torch
from torch import Tensor

from farcheck.impl.data.devices import on_algebra_device
from farcheck.impl.data.frames import as_numbers
from farcheck.impl.data.names import LABEL_KEYS
from farcheck.support.errors import InputError
from farcheck.support.progress import track

Inputs: TypeAlias = Tensor | dict[str, Tensor]
Item = TypeVar("Item")

_MOST_ROWS = 1024
_MOST_NUMBERS = 2**23


def as_tensor(values: Any, what: str) -> Tensor:
    """A tensor from a tensor, an array, a data frame or nested lists."""
    if isinstance(values, Tensor):
        tensor = values.detach() if values.requires_grad else values
        return on_algebra_device(tensor if tensor.layout is torch.strided else tensor.to_dense())
    try:
        return torch.from_numpy(as_numbers(values))
    except (TypeError, ValueError, RuntimeError) as error:
        raise tensor_list_error(values) or InputError(
            f"{what} must be a tensor or an array of numbers, not this {type(values).__name__}"
        ) from error


def tensor_list_error(values: object) -> InputError | None:
    """If `values` is a list of tensors or arrays, the error that says what to pass in its place."""
    if not isinstance(values, list | tuple) or not values or not all(getattr(x, "ndim", 0) for x in values):
        return None
    return InputError(
        f"this {type(values).__name__} of {len(values)} tensors is not one batch; pass torch.cat(x) if they "
        "are batches, torch.stack(x) if they are examples, "
        "or a dict by argument name if the model takes several inputs"
    )


def as_inputs(x: Any) -> Inputs:
    """Check `x` and convert it to tensors. The labels in a dict are left out."""
    if isinstance(x, Tensor) or not isinstance(x, Mapping):
        return _checked(as_tensor(x, "the inputs"))
    inputs = {
        key: _checked(as_tensor(value, f"the input {key!r}"))
        for key, value in x.items()
        if key not in LABEL_KEYS
    }
    if len({len(tensor) for tensor in inputs.values()}) != 1:
        raise InputError("a dict of inputs must hold tensors that all have one row for each example")
    return inputs


def as_points(x: Any, purpose: str) -> Tensor:
    """`x` as points of a Euclidean space, which distances and rays need."""
    inputs = as_inputs(x)
    if isinstance(inputs, dict) or not inputs.is_floating_point():
        found = "a dict" if isinstance(inputs, dict) else str(inputs.dtype)
        raise InputError(
            f"{purpose} needs a floating-point input tensor, not {found}: tokens have no distance or scale. "
            "Convert real-valued data with .float(), or use a model that takes embeddings"
        )
    return inputs


def largest(tensor: Tensor) -> float:
    """The largest absolute entry; NaN if there is one."""
    if tensor.numel() == 0:
        return 0.0
    low, high = tensor.aminmax()
    return max(-low.item(), high.item())


def is_below(tensor: Tensor, limit: float) -> bool:
    """Whether every entry is smaller than `limit` in size, and none is NaN."""
    # The length is the quicker test, and nearly always settles it.
    return bool(torch.linalg.vector_norm(tensor).item() < limit or largest(tensor) < limit)


def row_scale(rows: Tensor) -> Tensor:
    """Each row's largest absolute entry, to divide by before squaring; 1 for a row of zeros."""
    scale = rows.abs().flatten(1).amax(1) if rows.ndim > 1 else rows.abs()
    return scale.masked_fill(scale == 0, 1)


def by_row(values: Tensor, like: Tensor) -> Tensor:
    """Reshape `values`, which has one entry for each row of `like`, so that it broadcasts against `like`."""
    return values.reshape(-1, *[1] * (like.ndim - 1))


def tensors(inputs: Inputs) -> list[Tensor]:
    return list(inputs.values()) if isinstance(inputs, dict) else [inputs]


def row_count(inputs: Inputs) -> int:
    return (next(iter(inputs.values())) if isinstance(inputs, dict) else inputs).shape[0]


def map_tensors(inputs: Inputs, change: Callable[[Tensor], Tensor]) -> Inputs:
    """Apply `change` to every tensor."""
    if isinstance(inputs, dict):
        return {key: change(tensor) for key, tensor in inputs.items()}
    return change(inputs)


def take(inputs: Inputs, rows: slice | list[int] | Tensor) -> Inputs:
    """The given rows of every tensor."""
    return map_tensors(inputs, lambda tensor: tensor[rows])


def zero_example(inputs: Inputs) -> Inputs:
    """One example of zeros, shaped like those in `inputs`."""
    return map_tensors(inputs, lambda tensor: tensor.new_zeros(1, *tensor.shape[1:]))


def spans(total: int, size: int) -> Iterator[slice]:
    """Consecutive slices that cover `total` rows, each with at most `size` rows and at least one."""
    size = max(size, 1)
    return (slice(start, min(start + size, total)) for start in range(0, total, size))


def chunk_rows(inputs: Inputs) -> int:
    """How many examples of this size may go through the network at once."""
    numbers = 0
    for tensor in tensors(inputs):
        numbers += math.prod(tensor.shape[1:])
    return _MOST_ROWS if numbers * _MOST_ROWS <= _MOST_NUMBERS else max(1, _MOST_NUMBERS // numbers)


def with_progress(items: Iterable[Item], description: str) -> Iterable[Item]:
    """A progress bar, unless there is just one item: setting one up costs as much as a small prediction."""
    return items if isinstance(items, list) and len(items) <= 1 else track(items, description)


def _checked(tensor: Tensor) -> Tensor:
    if tensor.ndim == 0 or tensor.is_complex():
        raise InputError("the inputs must be real numbers with one row for each example")
    if tensor.is_floating_point() and not is_below(tensor, math.inf):
        raise InputError("the inputs hold NaN or infinity; drop or impute those values")
    return tensor

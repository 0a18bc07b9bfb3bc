"""Let several predictors on one model share the passes through it, which are most of their cost."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from farcheck.impl.data.inputs import Inputs

_MOST_BYTES = 2**28


@dataclass
class _Memo:
    model: nn.Module
    results: dict[tuple[object, ...], tuple[Tensor, ...]] = field(default_factory=dict)
    size: int = 0


_current: ContextVar[_Memo | None] = ContextVar("memo", default=None)


@contextmanager
def remembering(model: nn.Module) -> Iterator[None]:
    """In this block, a batch that `model` has seen lately is not run again. Its weights must not change."""
    token = _current.set(_Memo(model))
    try:
        yield
    finally:
        _current.reset(token)


def is_remembering(model: nn.Module) -> bool:
    memo = _current.get()
    return memo is not None and memo.model is model


def remembered(
    model: nn.Module, purpose: str, inputs: Inputs, compute: Callable[[], tuple[Tensor, ...]]
) -> tuple[Tensor, ...]:
    """The result of `compute`, which must depend only on `model`, `purpose` and `inputs`."""
    memo = _current.get()
    if memo is None or memo.model is not model or not isinstance(inputs, Tensor):
        return compute()
    content = inputs.detach().cpu().reshape(-1).contiguous().view(torch.uint8).numpy()
    key = purpose, inputs.shape, inputs.dtype, hashlib.sha1(content.data, usedforsecurity=False).digest()
    if key not in memo.results:
        memo.results[key] = compute()
        memo.size += sum(part.nbytes for part in memo.results[key])
    result = memo.results[key]
    while memo.size > _MOST_BYTES:
        memo.size -= sum(part.nbytes for part in memo.results.pop(next(iter(memo.results))))
    return result

"""A tensor that carries a (slope, offset) pair through a model's own `forward`."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from farcheck.impl.data.devices import as_float64
from farcheck.impl.model.rays.line import Kinks, Line, NotPiecewiseAffine
from farcheck.impl.model.rays.rules import RULES, VIEWS, Extremum

# These read only a tensor's shape or type, so they need no rule.
_QUERIES = frozenset(
    [
        *("shape", "size", "dim", "ndim", "numel", "len", "dtype", "device", "is_floating_point"),
        *("is_cuda", "is_nested", "is_contiguous", "requires_grad", "grad_fn"),
        *("new_zeros", "new_ones", "zeros_like", "ones_like"),
    ]
)
_CASTS = frozenset(["to", "type_as", "float", "double"])
_IN_PLACE_OPERATORS = {"iadd": "add", "isub": "sub", "imul": "mul", "itruediv": "div", "idiv": "div"}


@dataclass
class _Memory:
    """Counts the writes to the memory that a tensor may share with its views."""

    writes: int = 0


class Traced(Tensor):
    """Stands for δ·slope + offset. Its own entries are NaN, so code that reads them cannot go unnoticed."""

    line: Line
    kinks: Kinks
    memory: _Memory
    writes_seen: int

    @staticmethod
    def of(line: Line, kinks: Kinks, dtype: torch.dtype, memory: _Memory | None = None) -> "Traced":
        shape = line.offset.shape
        traced = line.offset.new_full((), math.nan, dtype=dtype).expand(shape).as_subclass(Traced)
        traced.line, traced.kinks, traced.memory = line, kinks, memory or _Memory()
        traced.writes_seen = traced.memory.writes
        return traced

    @classmethod
    def __torch_function__(
        cls, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        with torch._C.DisableTorchFunctionSubclass():
            return _apply(func, args, dict(kwargs or {}))


def _apply(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Apply a Torch function to traced tensors, by its rule in `RULES`."""
    if not hasattr(function, "__name__"):
        raise NotPiecewiseAffine("TorchScript")
    spelled = function.__self__.__name__ if function.__name__ == "__get__" else function.__name__
    name = spelled.strip("_")
    if name in _QUERIES or (name in _CASTS and not isinstance(args[0], Traced)):
        return function(*args, **kwargs)
    if "dropout" in name and kwargs.get("training") is False:
        return args[0]
    in_place = kwargs.pop("inplace", False) or name in _IN_PLACE_OPERATORS or spelled == f"{name}_"
    name = _IN_PLACE_OPERATORS.get(name, name)
    sources: list[Traced] = []
    lines = [_unwrap(value, sources) for value in args]
    options = {key: _unwrap(value, sources) for key, value in kwargs.items()}
    source = sources[0]
    if name in _CASTS and (dtype := function(*args, **kwargs).dtype).is_floating_point:
        return Traced.of(source.line, source.kinks, dtype, source.memory)
    if name not in RULES or (in_place and args[0] is not source):
        raise NotPiecewiseAffine(name)
    if in_place:
        function = getattr(torch, name, function)
    try:
        result = RULES[name](source.kinks, function, *lines, **options)
    except (TypeError, AttributeError) as error:
        raise NotPiecewiseAffine(f"{name} with unusual arguments") from error
    if in_place:
        source.memory.writes += 1
        source.line, source.writes_seen = result, source.memory.writes
        return source
    return _wrap(result, source, source.memory if name in VIEWS else None)


def _wrap(result: Any, source: Traced, memory: _Memory | None) -> Any:
    """Turn the lines in a rule's result into traced tensors."""
    if isinstance(result, Line):
        return Traced.of(result, source.kinks, source.dtype, memory)
    if isinstance(result, Extremum):
        return Extremum(_wrap(result.values, source, memory))
    return tuple(_wrap(line, source, memory) for line in result)


def _unwrap(value: Any, sources: list[Traced]) -> Any:
    """Replace each traced tensor in `value` by its line, and add it to `sources`."""
    if isinstance(value, Traced):
        if value.writes_seen != value.memory.writes:
            raise NotPiecewiseAffine("a tensor after a view of it was changed in place")
        sources.append(value)
        return value.line
    if isinstance(value, Tensor):
        return as_float64(value) if value.is_floating_point() else value
    if type(value) in (list, tuple):
        return type(value)(_unwrap(item, sources) for item in value)
    return value

"""A tensor that carries a (slope, offset) pair through a model's own `forward`."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from farcheck.impl.rays.line import Kinks, Line, NotPiecewiseAffine
from farcheck.impl.rays.rules import RULES, VIEWS

_QUERIES = frozenset(
    [
        *("shape", "size", "dim", "ndim", "numel", "len", "dtype", "device", "is_floating_point"),
        *("is_cuda", "is_nested", "is_contiguous", "requires_grad", "grad_fn", "new_zeros", "new_ones"),
    ]
)
_CASTS = frozenset(["to", "type_as", "float", "double"])
_IN_PLACE_OPERATORS = {"iadd": "add", "isub": "sub", "imul": "mul", "itruediv": "div", "idiv": "div"}


class Traced(Tensor):
    """Stands for δ·slope + offset. Its own entries mean nothing, and no rule reads them."""

    line: Line
    kinks: Kinks
    aliased: bool

    @staticmethod
    def of(line: Line, kinks: Kinks, dtype: torch.dtype, *, aliased: bool = False) -> "Traced":
        slope, offset = torch.broadcast_tensors(*line)  # type: ignore[no-untyped-call]
        traced = offset.new_zeros((), dtype=dtype).expand(offset.shape).as_subclass(Traced)
        traced.line, traced.kinks, traced.aliased = Line(slope, offset), kinks, aliased
        return traced  # type: ignore[no-any-return]

    @classmethod
    def __torch_function__(
        cls, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        with torch._C.DisableTorchFunctionSubclass():
            return _apply(func, args, dict(kwargs or {}))


def _apply(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    spelled = function.__name__
    if spelled == "__get__":
        spelled = function.__self__.__name__  # type: ignore[attr-defined]
    name = spelled.strip("_")
    if name in _QUERIES:
        return function(*args, **kwargs)
    if name in _CASTS and isinstance(args[0], Traced) and function(*args, **kwargs).is_floating_point():
        return args[0]
    if "dropout" in name and kwargs.get("training") is False:
        return args[0]
    in_place = kwargs.pop("inplace", False) or name in _IN_PLACE_OPERATORS or spelled == f"{name}_"
    name = _IN_PLACE_OPERATORS.get(name, name)
    if name not in RULES:
        raise NotPiecewiseAffine(name)
    if in_place:
        function = getattr(torch, name, function)
    sources: list[Traced] = []
    lines = [_unwrap(value, sources) for value in args]
    options = {key: _unwrap(value, sources) for key, value in kwargs.items()}
    source = sources[0]
    try:
        result = RULES[name](source.kinks, function, *lines, **options)
    except (TypeError, AttributeError) as error:
        raise NotPiecewiseAffine(f"{name} with unusual arguments") from error
    if in_place:
        if args[0] is not source or source.aliased:
            raise NotPiecewiseAffine(f"{name} in place on shared memory")
        source.line = result
        return source
    source.aliased |= name in VIEWS
    traced = [
        Traced.of(line, source.kinks, source.dtype, aliased=name in VIEWS)
        for line in ([result] if isinstance(result, Line) else result)
    ]
    return traced[0] if isinstance(result, Line) else tuple(traced)


def _unwrap(value: Any, sources: list[Traced]) -> Any:
    if isinstance(value, Traced):
        sources.append(value)
        return value.line
    if isinstance(value, Tensor):
        return value.double() if value.is_floating_point() else value
    if type(value) in (list, tuple):
        return type(value)(_unwrap(item, sources) for item in value)
    return value

"""How each piecewise affine Torch function acts on (slope, offset) pairs, by the function's name.

A rule receives the `Kinks`, the Torch function and its arguments. Every argument that depends on the model's
input is a `Line`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from farcheck.impl.model.rays.line import Kinks, Line, NotPiecewiseAffine

Function: TypeAlias = Callable[..., Any]

VIEWS = frozenset(
    [
        *("view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze", "contiguous", "expand"),
        *("permute", "transpose", "t", "movedim", "getitem", "narrow", "select", "chunk", "split", "unbind"),
        *("T", "mT"),
    ]
)
_LINEAR = [
    *("clone", "detach", "neg", "mean", "sum", "flip", "roll", "repeat", "index_select", "interpolate"),
    *("pixel_shuffle", "pixel_unshuffle"),
]
_DIMENSIONS = ("1d", "2d", "3d")
_FEW_PIXELS = 16


class Extremum(NamedTuple):
    """The result of `max` along an axis. The indices are not affine, so a model that uses them fails."""

    values: Any
    indices: None = None


def _linear(_: Kinks, function: Function, x: Any, *args: Any, **kwargs: Any) -> Any:
    _only_first(function, x, *args, *kwargs.values())
    slope, offset = (function(part, *args, **kwargs) for part in x)
    return Line(slope, offset) if isinstance(slope, Tensor) else list(map(Line, slope, offset))


def _layer(
    _: Kinks, function: Function, x: Any, weight: Any, bias: Any = None, *args: Any, **kw: Any
) -> Line:
    """A linear or convolutional layer. Its bias adds to the offset only."""
    _only_first(function, x, weight, bias)
    return Line(function(x.slope, weight, None, *args, **kw), function(x.offset, weight, bias, *args, **kw))


def _conv2d(kinks: Kinks, function: Function, *args: Any, **kwargs: Any) -> Line:
    _only_first(function, *args, *kwargs.values())
    return _layer(kinks, _convolve, *args, **kwargs)


def _convolve(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Tensor:
    """`conv2d`, but with one matrix product for all rays if the images are small.

    In float64 Torch takes a product for each image, which is several times slower in a network's last layers.
    """
    settings = stride, padding, dilation, groups
    if x.ndim == 4 and groups == 1 and not isinstance(padding, str):
        sides = functional.conv2d(x[:0], weight, None, *settings).shape[2:]
        if sides.numel() <= _FEW_PIXELS:
            patches = functional.unfold(x, weight.shape[2:], dilation, padding, stride)
            by_pixel = functional.linear(patches.mT.contiguous(), weight.flatten(1), bias)
            return by_pixel.mT.contiguous().view(len(x), -1, *sides)
    return functional.conv2d(x, weight, bias, *settings)


def _batch_norm(_: Kinks, function: Function, x: Any, mean: Any, variance: Any, **kwargs: Any) -> Line:
    _only_first(function, x, mean, variance, *kwargs.values())
    if kwargs.get("training"):
        raise NotPiecewiseAffine("batch statistics")
    slope = function(x.slope, torch.zeros_like(mean), variance, **{**kwargs, "bias": None})
    return Line(slope, function(x.offset, mean, variance, **kwargs))


def _sum(_: Kinks, function: Function, left: Any, right: Any, **kwargs: Any) -> Line:
    pairs = zip(_line(left, right), _line(right, left), strict=True)
    return Line(*(function(a, b, **kwargs) for a, b in pairs))


def _join(_: Kinks, function: Function, parts: Any, *args: Any, **kwargs: Any) -> Line:
    like = next(part for part in parts if isinstance(part, Line))
    columns = zip(*(_line(part, like) for part in parts), strict=True)
    return Line(*(function(column, *args, **kwargs) for column in columns))


def _product(_: Kinks, function: Function, left: Any, right: Any) -> Line:
    if isinstance(left, Line) and isinstance(right, Line):
        raise NotPiecewiseAffine("a product of two values that depend on the input")
    if isinstance(left, Line):
        return left.map(lambda part: function(part, right))
    return Line(*(function(left, part) for part in right))


def _quotient(_: Kinks, function: Function, x: Any, divisor: Any) -> Line:
    _only_first(function, x, divisor)
    return Line(x.slope / divisor, x.offset / divisor)


def _pad(_: Kinks, function: Function, x: Line, pad: Any, mode: str = "constant", value: Any = None) -> Line:
    return Line(function(x.slope, pad, mode), function(x.offset, pad, mode, value))


def _maximum(kinks: Kinks, _: Function, left: Any, right: Any) -> Line:
    left, right = _line(left, right), _line(right, left)
    return kinks.choose(left, right, left, right)


def _minimum(kinks: Kinks, _: Function, left: Any, right: Any) -> Line:
    left, right = _line(left, right), _line(right, left)
    return kinks.choose(right, left, left, right)


def _leaky_relu(kinks: Kinks, _: Function, x: Line, negative_slope: Any = 0.01) -> Line:
    return kinks.choose(x, _line(0, x), x, x.map(lambda part: part * negative_slope))


def _prelu(kinks: Kinks, function: Function, x: Any, weight: Any) -> Line:
    _only_first(function, x, weight)
    return _leaky_relu(kinks, function, x, weight.reshape(-1, *[1] * (x.slope.ndim - 2)))


def _clamp(kinks: Kinks, function: Function, x: Line, min: Any = None, max: Any = None) -> Line:
    x = x if min is None else _maximum(kinks, function, x, min)
    return x if max is None else _minimum(kinks, function, x, max)


def _max_pool(kinks: Kinks, function: Function, x: Line, *args: Any, **kwargs: Any) -> Line:
    if kwargs.pop("return_indices", False) or x.slope.ndim != int(function.__name__[-2]) + 2:
        raise NotPiecewiseAffine("max pooling with indices or without a batch")
    flat = x.map(lambda part: part.flatten(2))
    pool = getattr(functional, f"{function.__name__}_with_indices")
    _, winners = pool(kinks.ranks(flat).reshape(x.slope.shape), *args, **kwargs)
    return flat.map(lambda part: part.gather(2, winners.flatten(2)).reshape(winners.shape))


def _amax(kinks: Kinks, _: Function, x: Line, dim: Any, keepdim: bool = False) -> Line:
    for axis in sorted(
        (axis % x.slope.ndim for axis in ([dim] if isinstance(dim, int) else dim)), reverse=True
    ):
        last = Line(x.slope.movedim(axis, -1), x.offset.movedim(axis, -1))
        winners = kinks.ranks(last).argmax(-1, keepdim=True)
        x = Line(*(part.gather(-1, winners).movedim(-1, axis) for part in last))
        x = x if keepdim else Line(x.slope.squeeze(axis), x.offset.squeeze(axis))
    return x


def _max(kinks: Kinks, function: Function, x: Any, dim: Any, keepdim: bool = False) -> Line | Extremum:
    if isinstance(dim, int):
        return Extremum(_amax(kinks, function, x, dim, keepdim))
    return _maximum(kinks, function, x, dim)


def _line(value: Any, like: Line) -> Line:
    """`value` itself, or a constant as a line without slope."""
    if isinstance(value, Line):
        return value
    offset = torch.as_tensor(value, dtype=torch.float64, device=like.offset.device)
    return Line(torch.zeros_like(offset), offset)


def _only_first(function: Function, first: Any, *others: Any) -> None:
    """Refuse the call unless `first` is the only argument that depends on the model's input."""
    if not isinstance(first, Line) or any(isinstance(other, Line) for other in others):
        raise NotPiecewiseAffine(f"{function.__name__} with an argument that depends on the input")


RULES: dict[str, Function] = {
    **dict.fromkeys([*VIEWS, *_LINEAR], _linear),
    **{f"{name}{d}": _linear for name in ("avg_pool", "adaptive_avg_pool") for d in _DIMENSIONS},
    **{f"{name}{d}": _layer for name in ("conv", "conv_transpose") for d in _DIMENSIONS},
    **{f"{name}{d}": _max_pool for name in ("max_pool", "adaptive_max_pool") for d in _DIMENSIONS},
    **dict.fromkeys(["add", "radd", "sub", "rsub"], _sum),
    **dict.fromkeys(["cat", "concat", "concatenate", "stack"], _join),
    **dict.fromkeys(["mul", "rmul", "matmul", "rmatmul", "mm"], _product),
    **dict.fromkeys(["div", "truediv"], _quotient),
    **dict.fromkeys(["clamp", "clip", "clamp_min"], _clamp),
    "conv2d": _conv2d,
    "linear": _layer,
    "batch_norm": _batch_norm,
    "pad": _pad,
    "maximum": _maximum,
    "minimum": _minimum,
    "amax": _amax,
    "max": _max,
    "leaky_relu": _leaky_relu,
    "prelu": _prelu,
    "relu": lambda kinks, function, x: _clamp(kinks, function, x, 0),
    "relu6": lambda kinks, function, x: _clamp(kinks, function, x, 0, 6),
    "hardtanh": lambda kinks, function, x, min_val=-1, max_val=1: _clamp(
        kinks, function, x, min_val, max_val
    ),
    "abs": lambda kinks, function, x: _leaky_relu(kinks, function, x, -1),
}

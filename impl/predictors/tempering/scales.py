"""The units in which tempering measures distance: one scale for each entry of an input."""

from typing import Any

import torch
from torch import Tensor

from farcheck.impl.data.inputs import as_tensor
from farcheck.support.errors import InputError

STANDARD_DEVIATIONS = "std"

_LEAST, _MOST = 1e-100, 1e100
_BLOCK_NUMBERS = 2**22


def checked_scales(scales: Any) -> Tensor | str | None:
    """The argument `scales`: None, "std", or a copy of some positive numbers."""
    if scales is None or (isinstance(scales, str) and scales == STANDARD_DEVIATIONS):
        return scales
    if isinstance(scales, str):
        raise InputError(f"scales must be None, 'std' or positive numbers, not {scales!r}")
    values = as_tensor(scales, "scales")
    if values.is_complex() or not ((values.double() >= _LEAST) & (values.double() <= _MOST)).all():
        raise InputError(f"scales must all be positive numbers, between {_LEAST:g} and {_MOST:g}")
    return values.to(torch.float64, copy=True)


def scales_for(points: Tensor, asked: Tensor | str | None) -> Tensor | None:
    """The scales that `checked_scales` stands for, shaped like one of the `points`."""
    if asked is None:
        return None
    if isinstance(asked, str):
        return _standard_deviations(points)
    try:
        return asked.to(points.device).broadcast_to(points.shape[1:]).clone()
    except RuntimeError as error:
        raise InputError(
            f"scales is shaped {tuple(asked.shape)}, which does not fit inputs shaped "
            f"{tuple(points.shape[1:])}; give one number for each column"
        ) from error


def _standard_deviations(points: Tensor) -> Tensor:
    """A column that varies by no more than its rounding gets the scale 1, as in scikit-learn."""
    blocks = torch.split(points, max(1, _BLOCK_NUMBERS // points[0].numel()))
    mean = torch.stack([block.sum(0, dtype=torch.float64) for block in blocks]).sum(0) / len(points)
    squares = torch.stack([(block - mean).square_().sum(0) for block in blocks]).sum(0)
    deviations = (squares / len(points)).sqrt()
    rounding = torch.finfo(torch.promote_types(points.dtype, torch.float32)).eps * mean.abs()
    is_constant = (deviations <= rounding.clamp_min(_LEAST)) | (points.amin(0) == points.amax(0))
    return deviations.masked_fill(is_constant, 1)

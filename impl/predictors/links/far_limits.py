"""Limits of the class probabilities at δx as δ grows."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from farcheck.impl.data.inputs import by_row, row_scale
from farcheck.impl.model import likelihood
from farcheck.impl.model.runner import Overflow
from farcheck.impl.predictors.links.closed_forms import ClosedForm

# The distances to try. They saturate activations, yet normalisation layers can still square them.
_FAR_SIZES = (1e12, 1e8, 1e4, 1e2)


def direction(x: Tensor) -> Tensor:
    """The same rays, scaled so that the largest entry of each is about 1.

    The divisor is a power of two. So nothing is rounded, and classes that tie along a ray still tie.
    """
    x = x.double()
    scale = row_scale(x)
    return x / by_row(scale / (2 * torch.frexp(scale).mantissa), x)


def point_limit(slope: Tensor, offset: Tensor) -> Tensor:
    """The limit of softmax(δ·slope + offset).

    Only the classes with the largest slope keep any probability, and their offsets divide it among them.
    """
    slope, offset = likelihood.columns(slope), likelihood.columns(offset)
    return offset.masked_fill(slope < slope.amax(1, keepdim=True), -math.inf).softmax(1)


def closed_form_limit(slope: ClosedForm, offset: ClosedForm) -> Tensor:
    """The limit of a closed-form link, from the slope and the offset of the logits and their variance.

    If neither the variance nor the logits grow along a ray (it is then called dead), z is the constant that
    the offset gives. The logits can grow alone only if some weights of the head are not uncertain.
    """
    constant = offset.corrected(None).value
    is_bounded = slope.log_variance > -math.inf
    logits = torch.where(is_bounded, slope.unbounded_limit(), constant)
    growth = offset._replace(mean=slope.mean).corrected(None).value.masked_fill(is_bounded, 0)
    if growth.any():
        return point_limit(growth, logits)
    return likelihood.log_proba(logits).exp()


def estimated_limit(predict_proba: Callable[[Tensor], Tensor], rays: Tensor) -> Tensor:
    """The prediction at the largest of a few far points at which the network does not overflow."""
    for size in _FAR_SIZES[:-1]:
        try:
            return predict_proba(rays * size)
        except Overflow:
            continue
    return predict_proba(rays * _FAR_SIZES[-1])

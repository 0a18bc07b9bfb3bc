"""The outer linear region of a ray: from some β on, f(δx) = δ·slope + offset."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from farcheck.impl.data.inputs import as_points
from farcheck.impl.model.memo import remembered
from farcheck.impl.model.network import Classifier, logits_field
from farcheck.impl.model.rays.line import Kinks, Line, NotPiecewiseAffine
from farcheck.impl.model.rays.tracer import Traced
from farcheck.impl.model.runner import Overflow, Recording
from farcheck.support.errors import InputError


class OuterRegion(NamedTuple):
    """For δ ≥ beta, shaped (N,), the logits at δx are δ·slope + offset, each shaped (N, outputs)."""

    beta: Tensor
    slope: Tensor
    offset: Tensor


def outer_region(model: nn.Module, x: Any) -> OuterRegion:
    """Where each ray enters its last linear region, and the network's logits from there on.

    The result has `beta`, `slope` and `offset`, in float64: for δ ≥ beta, the logits at δx are δ·slope +
    offset.

    Args:
        model: A piecewise affine classifier, such as a ReLU network. Any other is refused.
        x: The directions of N rays, as one floating-point tensor or array.

    >>> import torch, farcheck as fc
    >>> model = torch.nn.Sequential(torch.nn.Linear(2, 8), torch.nn.ReLU(), torch.nn.Linear(8, 3)).double()
    >>> x = torch.ones(1, 2, dtype=torch.float64)
    >>> beta, slope, offset = fc.outer_region(model, x)
    >>> torch.allclose(model((beta + 1) * x), (beta + 1) * slope + offset)
    True
    """
    network, points = Classifier(model), as_points(x, "a ray")
    network.features(points)
    _, logits, beta = follow_rays(network, points)
    return OuterRegion(beta, *logits)


def follow_rays(network: Classifier, x: Tensor) -> tuple[Line, Line, Tensor]:
    """`push_ray` with the model's own weights, in evaluation mode and without gradients."""

    def follow() -> tuple[Tensor, ...]:
        with network.evaluating(), torch.no_grad():
            features, logits, beta = push_ray(network, x)
        return (*features, *logits, beta)

    parts = remembered(network.model, "rays", x, follow)
    return Line(*parts[:2]), Line(*parts[2:4]), parts[4]


def push_ray(
    network: Classifier, x: Tensor, weights: Mapping[str, Tensor] | None = None
) -> tuple[Line, Line, Tensor]:
    """The features and the logits far along the rays, and the β from which they hold.

    Call it inside `network.evaluating()`. `weights`, if given, are used in place of the model's own.
    """
    slope = x.to(network.device, torch.float64, copy=True)
    kinks = Kinks(slope)

    traced = Traced.of(Line(slope, torch.zeros_like(slope)), kinks, network.dtype)
    with Recording([network.head] if network.has_head else []) as calls:
        try:
            output = network.call(traced, weights)
        except NotPiecewiseAffine as error:
            # A final softmax or sigmoid is not part of the logits.
            if not calls or error.operation.replace("_", "-") != network.squash:
                raise
            output = calls[-1].output
    output = logits_field(output)
    # A model without a head has no features, so its logits stand in for them.
    seen = (calls[-1].input, calls[-1].output, output) if network.has_head else (output,) * 3
    features, logits, returned = (_flat_line(value, len(x)) for value in seen)
    if not all(part.isfinite().all() for part in (*features, *logits)):
        raise Overflow("the network overflowed float64 along the ray; check its weights, or scale x down")
    if not all(map(torch.equal, logits, returned)):
        raise NotPiecewiseAffine("a step after its head")
    return features, logits, kinks.beta


def _flat_line(value: Tensor, rows: int) -> Line:
    if not isinstance(value, Traced):
        raise NotPiecewiseAffine("code that cannot be followed")
    return value.line.map(lambda part: part.reshape(rows, -1))


def is_piecewise_affine(network: Classifier) -> bool:
    """Whether `push_ray` can follow the network. That depends on no values, so one input decides it."""
    example = network.guess_example()
    if not isinstance(example, Tensor) or not example.is_floating_point():
        return False
    try:
        follow_rays(network, example)
    except InputError:
        return False
    return True

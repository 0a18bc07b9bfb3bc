"""Values of the form δ·slope + offset for large δ, and the maxima that make a network piecewise."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from farcheck.support.errors import InputError


class NotPiecewiseAffine(InputError):
    """The network does something that a (slope, offset) pair cannot follow."""

    def __init__(self, operation: str) -> None:
        super().__init__(f"the network is not piecewise affine as far as can be told: it uses {operation}")
        self.operation = operation


class Line(NamedTuple):
    """A tensor that equals δ·slope + offset at the input δx, for all large δ."""

    slope: Tensor
    offset: Tensor

    def map(self, linear: Callable[[Tensor], Tensor]) -> "Line":
        """Apply a linear function, which acts on the slope and the offset separately."""
        return Line(linear(self.slope), linear(self.offset))


class Kinks:
    """Compares lines as δ grows. For each ray, `beta` is the last δ at which a comparison changed."""

    def __init__(self, rays: Tensor) -> None:
        self.beta = rays.new_zeros(len(rays))

    def choose(self, left: Line, right: Line, above: Line, otherwise: Line) -> Line:
        """`above` where `left` exceeds `right` for all large δ, and `otherwise` elsewhere.

        The comparison is strict, so a ReLU whose input is exactly 0 counts as off.
        """
        slope, offset = left.slope - right.slope, left.offset - right.offset
        self._note(slope, offset)
        wins = _eventually_positive(slope, offset)
        return Line(*(torch.where(wins, a, b) for a, b in zip(above, otherwise, strict=True)))

    def ranks(self, line: Line) -> Tensor:
        """Each entry's eventual rank along the last axis; of equal entries the first ranks highest."""
        slope, offset = line.map(Tensor.detach)
        order = offset.argsort(dim=-1, descending=True, stable=True)
        order = order.gather(-1, slope.gather(-1, order).argsort(dim=-1, descending=True, stable=True))
        self._note(slope.gather(-1, order).diff(), offset.gather(-1, order).diff())
        return -order.argsort(dim=-1).double()

    def _note(self, slope: Tensor, offset: Tensor) -> None:
        """Raise `beta` to the last δ at which one of these lines crosses zero."""
        if slope.numel() == 0:
            return
        crossings = torch.where(slope == 0, 0.0, -offset / slope).detach()
        by_ray = crossings.ndim > 0 and len(crossings) == len(self.beta)
        last = _last_crossing(crossings.reshape(len(self.beta) if by_ray else 1, -1))
        self.beta = torch.maximum(self.beta, last)


def _eventually_positive(slope: Tensor, offset: Tensor) -> Tensor:
    """Where δ·slope + offset is positive for all large δ."""
    return (slope > 0) | ((slope == 0) & (offset > 0))


def _last_crossing(crossings: Tensor) -> Tensor:
    """The largest δ in each row, where a row lists the δ at which the lines of one ray cross zero."""
    return crossings.amax(1)

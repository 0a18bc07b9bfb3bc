"""Far confidence: how sure a predictor is along rays δ·x that leave the data.

A ray's far confidence is the highest confidence at δ = 10, 100 and 10⁴ and in the limit. The limit alone
would not do: tempering makes it uniform at every length-scale, even at one so large that it is useless.

    field = FarField.around(train_inputs, held_out_inputs)
    rays = field.families(held_out_inputs, 200, torch.Generator().manual_seed(0))["random"]
    field.confidence(predictor, rays).max()

The distances here are computed independently of `farcheck.impl`, which has its own search for the nearest
training input. That is deliberate. An audit uses them to test the predictor's distances and its certificate,
and a fault in shared code would go unnoticed there. Do not merge the two.
"""

import math
from dataclasses import dataclass
from typing import Protocol, Self

import torch
from torch import Tensor

from farcheck.metrics import confidence
from farcheck.support.errors import InputError

DELTAS = (10.0, 100.0, 1e4)

# A point is near the data if it is no further from it than this share of the held-out points are.
# With the maximum, a single stray held-out point would make a large region count as near.
_NEAR_QUANTILE = 0.99
_NEAR_SAMPLE = 1000
_BLOCK_NUMBERS = 1 << 20


class RayPredictor(Protocol):
    """The two methods that a predictor needs for its far confidence to be measured."""

    def predict_proba(self, x: Tensor, /) -> Tensor: ...

    def limit_proba(self, x: Tensor, /) -> Tensor: ...


@dataclass(frozen=True)
class FarField:
    """The region that counts as far from the training inputs `train`, and the rays that lead into it."""

    train: Tensor
    norm: float
    """The length of the x with which each ray starts."""
    near: float
    """A point within this distance of a training input does not count as far."""
    reach: float
    """The greatest length of a training input."""
    scales: Tensor | None = None
    """The unit of each entry of an input. All lengths and distances of the field are in these units."""

    @classmethod
    def around(cls, train: Tensor, held_out: Tensor, scales: Tensor | None = None) -> Self:
        """The far field of `train`.

        `norm` is the median length of the nonzero training inputs. `near` is the distance from the training
        inputs within which 99% of the `held_out` inputs lie.
        """
        norms = lengths(train, scales)
        if not norms.any():
            raise InputError("every training input is zero, so no ray leads away from the data")
        if norms.max() * (1 if scales is None else scales.max()) * DELTAS[-1] > torch.finfo(train.dtype).max:
            raise InputError(f"rays from inputs this large would overflow {train.dtype}; scale the data down")
        sample = held_out[:: math.ceil(len(held_out) / _NEAR_SAMPLE)]
        near = nearest(sample, train, scales)[0].quantile(_NEAR_QUANTILE)
        return cls(train, float(norms[norms > 0].median()), float(near), float(norms.max()), scales)

    def in_units(self, points: Tensor) -> Tensor:
        """Each point as one flat row in float64, divided by the scales."""
        return _rows(points, self.scales)

    def from_units(self, rows: Tensor) -> Tensor:
        """The inverse of `in_units`: points of the training inputs' shape and type."""
        points = rows.reshape(-1, *self.train.shape[1:])
        return (points if self.scales is None else points * self.scales).to(self.train)

    def lengths(self, points: Tensor) -> Tensor:
        return lengths(points, self.scales)

    def nearest(self, points: Tensor, *, distinct: bool = False) -> tuple[Tensor, Tensor]:
        return nearest(points, self.train, self.scales, distinct=distinct)

    def rays(self, directions: Tensor) -> Tensor:
        """The nonzero `directions`, each scaled to the typical length of the data."""
        norms = self.lengths(directions)
        kept = directions[norms > 0].double()
        scale = (self.norm / norms[norms > 0]).reshape(-1, *[1] * (kept.ndim - 1))
        return (kept * scale).to(self.train.dtype)

    def families(self, data: Tensor, count: int, generator: torch.Generator) -> dict[str, Tensor]:
        """Three families of up to `count` rays: through `data`, in random directions, and through noise."""
        shape = (count, *self.train.shape[1:])
        low, high = self.train.amin(dim=0), self.train.amax(dim=0)
        directions = {
            "data": data[torch.randperm(len(data), generator=generator)[:count]],
            "random": self.from_units(torch.randn(shape, generator=generator)),
            "noise": low + (high - low) * torch.rand(shape, generator=generator).to(low),
        }
        return {name: self.rays(family) for name, family in directions.items()}

    def is_far(self, points: Tensor) -> Tensor:
        """Whether each point is further from the training inputs than held-out points are."""
        far = self.lengths(points) > self.reach + self.near
        if not far.all():
            doubtful = ~far
            far[doubtful] = self.nearest(points[doubtful])[0] > self.near
        return far

    def profile(self, predictor: RayPredictor, rays: Tensor) -> Tensor:
        """Each ray's confidence at each of `DELTAS` and in the limit, shaped (N, 4).

        The entry is 0 where the point is not far from the data.
        """
        columns = []
        for delta in DELTAS:
            points = delta * rays
            columns.append(confidence(predictor.predict_proba(points)).cpu() * self.is_far(points).cpu())
        return torch.stack([*columns, confidence(predictor.limit_proba(rays)).cpu()], dim=1)

    def confidence(self, predictor: RayPredictor, rays: Tensor) -> Tensor:
        """The far confidence of each ray, shaped (N,). The rays come from `self.rays` or `self.families`."""
        return self.profile(predictor, rays).amax(dim=1)


def lengths(points: Tensor, scales: Tensor | None = None) -> Tensor:
    """The Euclidean length of each point, in float64 and shaped (N,)."""
    return torch.cat([_rows(block, scales).square().sum(dim=1).sqrt() for block in _blocks(points)])


def nearest(
    points: Tensor, train: Tensor, scales: Tensor | None = None, *, distinct: bool = False
) -> tuple[Tensor, Tensor]:
    """Each point's distance to its nearest training input, in float64, and that input's index.

    With `distinct`, training inputs equal to the point are skipped. If all are, the distance is infinite.
    """
    found = [_nearest(queries, train, scales, distinct) for queries in _blocks(points)]
    return torch.cat([distance for distance, _ in found]), torch.cat([index for _, index in found])


def _nearest(points: Tensor, train: Tensor, scales: Tensor | None, distinct: bool) -> tuple[Tensor, Tensor]:
    # ‖q‖² + ‖p‖² − 2q·p loses its digits if the data lies far from the origin, so move the data there first.
    centre = _rows(train[:_NEAR_SAMPLE:50], scales).mean(dim=0)
    queries = _rows(points, scales) - centre
    squares = queries.square().sum(dim=1, keepdim=True)
    best = torch.full_like(squares[:, 0], torch.inf)
    index = torch.zeros_like(best, dtype=torch.long)
    start = 0
    for block in _blocks(train):
        rows = _rows(block, scales) - centre
        squared = torch.addmm(rows.square().sum(dim=1), queries, rows.T, alpha=-2).add_(squares)
        if distinct:
            squared.masked_fill_(squared <= 1e-12 * squares, torch.inf)
        least, where = squared.min(dim=1)
        index = torch.where(least < best, where + start, index)
        best = torch.minimum(least, best)
        start += len(block)
    # That formula only picks the neighbour. The distance to it comes from plain differences.
    exact = _rows(points.double() - train[index], scales).norm(dim=1)
    return torch.where(best.isinf(), best, exact), index


def squared_distances(points: Tensor, train: Tensor, scales: Tensor | None) -> Tensor:
    """From each point to each training input, by plain differences. This is slow, and for a few points."""
    squares = points.new_empty(len(points), len(train), dtype=torch.float64)
    for row, point in zip(squares, points.double(), strict=True):
        torch.cat([_rows(block - point, scales).square_().sum(dim=1) for block in _blocks(train)], out=row)
    return squares


def _rows(points: Tensor, scales: Tensor | None) -> Tensor:
    """Each point as one flat row in float64, divided by `scales`."""
    rows = (points.flatten(1) if points.ndim > 1 else points[:, None]).double()
    return rows if scales is None else rows / scales.flatten()


def _blocks(points: Tensor) -> tuple[Tensor, ...]:
    """Split the points into blocks that are small enough to keep the memory bounded."""
    return torch.split(points, max(1, min(2048, _BLOCK_NUMBERS // max(1, points.shape[1:].numel()))))

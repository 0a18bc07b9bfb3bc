"""Distances to the training inputs, and log t(x) = log Σᵢ exp(−‖x − xᵢ‖²/(2ℓ²)), in bounded memory."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from farcheck.errors import InputError
from farcheck.impl.inputs import largest, row_scale, spans

_QUERIES_AT_ONCE = 1024
_POINTS_AT_ONCE = 1024
_BLOCK_NUMBERS = 2**22
# ‖q‖² + ‖p‖² − 2q·p keeps twelve digits as long as it is at least this share of ‖q‖².
_CANCELLATION = 1e-3
# Squares of entries up to this size, and of their inverses, are safe in float64.
_SAFE_SIZE = 1e100
# Lower exponents add nothing to a sum of at least 1, and exp is slow where it underflows.
_NEGLIGIBLE = -80.0


class Density:
    """Keeps the points in their own precision, and computes in float64, a block at a time."""

    def __init__(self, points: Tensor) -> None:
        self.points = points
        self._flat = points.reshape(len(points), -1)
        self._block_rows = max(1, min(_POINTS_AT_ONCE, _BLOCK_NUMBERS // self._flat.shape[1]))
        if largest(points) > _SAFE_SIZE:
            raise InputError(
                f"training inputs above {_SAFE_SIZE:g} are too large for distances; scale them down"
            )
        self._centre = torch.stack([block.sum(0) for _, block in self._blocks()]).sum(0) / len(points)

    def spread(self) -> float:
        """The root mean square distance of the points from their mean."""
        squares = sum((block - self._centre).square().sum().item() for _, block in self._blocks())
        return math.sqrt(squares / len(self.points))

    def log_t(self, x: Tensor, lengthscales: Sequence[float], left_out: Tensor | None = None) -> Tensor:
        """Shaped (len(lengthscales), N). `left_out` names for each query one point that does not count."""
        queries = self._queries(x)
        totals = queries.new_full((len(lengthscales), len(queries)), -math.inf, dtype=torch.float64)
        unit = min(lengthscales)
        for rows, distances in self._distances(queries, left_out):
            least = distances.div_(unit).amin(1, keepdim=True)
            # Relative to the nearest point the terms lie in (0, 1]. An infinite distance gives NaN here.
            excess = (distances - least).mul_(distances.add_(least)).nan_to_num_(nan=math.inf)
            for total, lengthscale in zip(totals, lengthscales, strict=True):
                rate = -0.5 * (unit / lengthscale) ** 2
                terms = torch.mul(excess, rate, out=distances).clamp_min_(_NEGLIGIBLE).exp_()
                total[rows] = torch.logaddexp(total[rows], rate * least[:, 0].square() + terms.sum(1).log())
        return totals

    def nearest(self, x: Tensor) -> Tensor:
        """The distance to the nearest point, shaped (N,)."""
        queries = self._queries(x)
        least = queries.new_full((len(queries),), math.inf, dtype=torch.float64)
        for rows, distances in self._distances(queries, None):
            least[rows] = torch.minimum(least[rows], distances.amin(1))
        return least

    def checked(self, x: Tensor) -> Tensor:
        """`x`, whose rows must have as many entries as the points."""
        if math.prod(x.shape[1:]) != self._flat.shape[1]:
            raise InputError(
                f"the inputs are shaped {tuple(x.shape[1:])}, but those that tempering was fitted on "
                f"{tuple(self.points.shape[1:])}"
            )
        return x

    def _queries(self, x: Tensor) -> Tensor:
        return self.checked(x).reshape(len(x), self._flat.shape[1]).to(self.points.device)

    def _blocks(self) -> Iterator[tuple[slice, Tensor]]:
        return ((rows, self._flat[rows].double()) for rows in spans(len(self._flat), self._block_rows))

    def _distances(self, queries: Tensor, left_out: Tensor | None) -> Iterator[tuple[slice, Tensor]]:
        for rows in spans(len(queries), min(_QUERIES_AT_ONCE, self._block_rows)):
            chunk = queries[rows].double()
            for columns, block in self._blocks():
                distances = _pairwise(chunk, block, self._centre)
                if left_out is not None:
                    indices = torch.arange(columns.start, columns.stop, device=block.device)
                    distances.masked_fill_(left_out[rows, None] == indices, math.inf)
                yield rows, distances


def _pairwise(queries: Tensor, points: Tensor, centre: Tensor) -> Tensor:
    """Euclidean distances with a small relative error, however near or far the pair."""
    centred_queries, centred_points = queries - centre, points - centre
    lengths = centred_queries.square().sum(1, keepdim=True)
    squares = torch.addmm(
        lengths + centred_points.square().sum(1), centred_queries, centred_points.T, alpha=-2
    )
    trusted = squares > _CANCELLATION * lengths + _SAFE_SIZE**-2
    distances = squares.sqrt_()
    if not trusted.all():
        # Near pairs cancel and very far ones overflow: take their differences, scaled before squaring.
        for pairs in torch.split((~trusted).nonzero(), max(1, _BLOCK_NUMBERS // points.shape[1])):
            row, column = pairs.unbind(1)
            differences = queries[row] - points[column]
            scale = row_scale(differences)
            distances[row, column] = torch.linalg.vector_norm(differences / scale[:, None], dim=1) * scale
    return distances

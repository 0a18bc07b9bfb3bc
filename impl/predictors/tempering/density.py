"""Distances to the training inputs, and log t(x) = log Σᵢ exp(−‖x − xᵢ‖²/(2ℓ²)), in bounded memory."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor

from farcheck.impl.data.inputs import largest, row_scale, spans
from farcheck.support.errors import InputError

Distance = TypeVar("Distance", float, Tensor)

_MOST_ROWS = 1024
_BLOCK_NUMBERS = 2**22
# ‖q‖² + ‖p‖² − 2q·p keeps twelve digits as long as it is at least this share of its terms.
_CANCELLATION = 1e-3
# Points whose mean is more than this many times their spread lie far from the origin.
_MOST_OFFSET = 4.0
_LARGEST_POINT = 1e100
# To float64's precision, all points are equally far from a query this large, so it can be scaled down.
_LARGEST_QUERY = 1e130
# Lower exponents add nothing to a sum of at least 1, and exp is slow where it underflows.
_NEGLIGIBLE = -80.0


class _Squares(NamedTuple):
    """The distances from some queries to one block of points.

    `distance` is each query's least distance d, and `excess` is each squared distance minus d².
    """

    rows: slice
    distance: Tensor
    excess: Tensor


class Density:
    """The training inputs, here called points. They keep their own type, and sums are taken in float64.

    With `scales`, which is shaped like one point, each entry of a difference is divided by its scale.
    """

    def __init__(self, points: Tensor, scales: Tensor | None = None) -> None:
        self.points, self.scales = points, scales
        self._flat = points.reshape(len(points), -1)
        self._units = None if scales is None else scales.reshape(-1)
        peaks = torch.maximum(self._flat.amax(0), -self._flat.amin(0)).double()
        if max(largest(peaks), largest(self._in_units(peaks))) > _LARGEST_POINT:
            raise InputError(f"training inputs above {_LARGEST_POINT:g} are too large; scale them down")
        self._block_rows = max(1, min(_MOST_ROWS, _BLOCK_NUMBERS // self._flat.shape[1]))
        sums = (block.sum(0, dtype=torch.float64) for block in torch.split(self._flat, self._block_rows))
        self._centre = functools.reduce(torch.add, sums) / len(points)
        centred = (
            self._in_units(block - self._centre) for block in torch.split(self._flat, self._block_rows)
        )
        self._lengths = torch.cat([block.square_().sum(1) for block in centred])
        # Centring the points costs more than their product with a few queries. So unless they lie far from
        # the origin, they are multiplied as they are, and the centre's share is subtracted afterwards.
        self._offset = self._centre.norm().item()
        self._centres_points = scales is not None or self._offset > _MOST_OFFSET * self.spread()

    def spread(self) -> float:
        """The root mean square distance of the points from their mean."""
        return self._lengths.mean().sqrt().item()

    def log_t(self, x: Tensor, lengthscales: Sequence[float], left_out: Tensor | None = None) -> Tensor:
        """log t at each row of `x` for each length-scale, shaped (len(lengthscales), N).

        `left_out` gives for each row the index of one point to leave out of its sum.
        """
        totals = self._centre.new_full((len(lengthscales), len(x)), -math.inf)
        for rows, distance, excess in self._scan(x, left_out):
            # Relative to the nearest point, the terms lie in (0, 1].
            terms = excess if len(lengthscales) == 1 else torch.empty_like(excess)
            for total, lengthscale in zip(totals, lengthscales, strict=True):
                rate = min(max(_exponent(1.0, lengthscale), -1e300), -1e-300)
                torch.mul(excess, rate, out=terms).clamp_min_(_NEGLIGIBLE).exp_()
                total[rows] = torch.logaddexp(
                    total[rows], _exponent(distance, lengthscale) + _log_row_sums(terms)
                )
        return totals

    def nearest(self, x: Tensor) -> Tensor:
        """The distance to the nearest point, shaped (N,)."""
        nearest = self._centre.new_full((len(x),), math.inf)
        for rows, distance, _ in self._scan(x, None):
            nearest[rows] = torch.minimum(nearest[rows], distance)
        return nearest

    def checked(self, x: Tensor) -> Tensor:
        """Return `x`, after checking that its rows have as many entries as the points."""
        if math.prod(x.shape[1:]) != self._flat.shape[1]:
            raise InputError(
                f"the inputs are shaped {tuple(x.shape[1:])}, but those that tempering was fitted on "
                f"{tuple(self.points.shape[1:])}"
            )
        return x

    def _in_units(self, differences: Tensor) -> Tensor:
        return differences if self._units is None else differences / self._units

    def _centred(self, queries: Tensor) -> Tensor:
        return self._in_units(queries - self._centre)

    def _blocks(self, queries: int) -> Iterator[tuple[slice, Tensor]]:
        """The points in float64, a block at a time. A block may overwrite the previous one."""
        if self._flat.dtype is torch.float64 and not self._centres_points:
            for rows in spans(len(self._flat), _MOST_ROWS**2 // queries):
                yield rows, self._flat[rows]
            return
        buffer = self._centre.new_empty(self._flat[: self._block_rows].shape)
        for rows in spans(len(self._flat), self._block_rows):
            block = buffer[: rows.stop - rows.start].copy_(self._flat[rows])
            if self._centres_points:
                block.sub_(self._centre)
            yield rows, block if self._units is None else block.div_(self._units)

    def _divisor(self, queries: Tensor) -> Tensor:
        """What to divide each query by, so that its square does not overflow. It is 1 for all usual ones."""
        return row_scale(self._in_units(queries / _LARGEST_QUERY)).clamp_min(1)

    def _scan(self, x: Tensor, left_out: Tensor | None) -> Iterator[_Squares]:
        """The distances between every block of queries and every block of points."""
        self.checked(x)
        for rows in spans(len(x), self._block_rows):
            queries = x[rows].reshape(-1, len(self._centre)).to(self._centre)
            divisor = self._divisor(queries)
            queries = queries / divisor[:, None]
            centred = self._centred(queries)
            # Besides its product with a point, a query adds `own`. `size` bounds the terms that may cancel.
            own = size = centred.square().sum(1, keepdim=True)
            if not self._centres_points:
                own, size = own + 2 * (centred @ self._centre)[:, None], size + 2 * self._offset * size.sqrt()
            for columns, block in self._blocks(len(queries)):
                squares = (own + self._lengths[columns]).addmm_(centred, block.T, alpha=-2)
                if left_out is not None:
                    indices = torch.arange(columns.start, columns.stop, device=block.device)
                    squares.masked_fill_(left_out[rows, None] == indices, math.inf)
                least = squares.amin(1, keepdim=True)
                if (least < _CANCELLATION * size).any():
                    self._recompute(squares, squares < _CANCELLATION * size, queries, self._flat[columns])
                    least = squares.amin(1, keepdim=True)
                # A row is all infinite if its only point is left out.
                yield _Squares(rows, least[:, 0].sqrt() * divisor, squares.sub_(least.nan_to_num()))

    def _recompute(self, squares: Tensor, cancelled: Tensor, queries: Tensor, points: Tensor) -> None:
        """Compute the squared distances of near pairs again, from differences, which lose no digits."""
        for pairs in torch.split(cancelled.nonzero(), max(1, _BLOCK_NUMBERS // points.shape[1])):
            row, column = pairs.unbind(1)
            squares[row, column] = self._in_units(queries[row].sub_(points[column])).square_().sum(1)


def _exponent(distance: Distance, lengthscale: float) -> Distance:
    """The log of the kernel, −distance²/(2ℓ²)."""
    scaled = distance / lengthscale
    return -scaled * scaled / 2


def _log_row_sums(terms: Tensor) -> Tensor:
    return terms.sum(1).log()

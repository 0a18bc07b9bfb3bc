"""Measure how smooth a square map of confidence is, and whether it has islands."""

import numpy as np
from scipy import ndimage
from torch import Tensor

_LEVELS = 200


def roughness(probabilities: Tensor, order: int = 1) -> float:
    """The root mean square slope of a map shaped (side, side, classes), with its side as unit of length.

    Squaring tells a sharp step from a gentle one of the same height, which the mean slope does not.
    With `order` 2, the second derivative takes the place of the slope, so the result measures kinks.
    """
    steps = sum(float(probabilities.diff(order, axis).square().mean()) for axis in (0, 1))
    return float((len(probabilities) - 1) ** order * steps**0.5)


def island_height(confidence: Tensor, cell: tuple[int, int]) -> float:
    """How far below its value at `cell` the confidence must fall on the best path to the map's edge.

    It is 0 on a ridge that runs out of the picture. The result is rounded up to a step of 1/200.
    """
    heights = confidence.numpy()
    edge = np.pad(np.zeros([side - 2 for side in heights.shape], dtype=bool), 1, constant_values=True)
    for drop in np.arange(_LEVELS) / _LEVELS:
        regions, _ = ndimage.label(heights >= heights[cell] - drop, structure=np.ones((3, 3)))
        if (regions[edge] == regions[cell]).any():
            return float(drop)
    return 1.0

"""Draws an unknown function as a quadratic of the classes that a claim assumes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from flint import arb

_MARGIN = 0.02
"""A drawn function keeps this share of its range from each bound, so that rounding does not break one."""


@dataclass(frozen=True, repr=False)
class DrawnQuadratic:
    """The function xᵀQx/2 + bᵀx. The user's code can call it on a tensor, and differentiate it."""

    hessian: list[list[float]]
    slope: list[float]

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        x = x.reshape(-1)
        return x @ x.new_tensor(self.hessian) @ x / 2 + x.new_tensor(self.slope) @ x

    def __repr__(self) -> str:
        return f"(x -> x^T*Q*x/2 + dot(b, x), with Q={self.hessian}, b={self.slope})"

    def at_a_number(self, x: float | arb) -> arb:
        """The value of a function of one real number."""
        return arb(x) * arb(x) * self.hessian[0][0] / 2 + arb(x) * self.slope[0]


def quadratic(
    size: int, constants: Mapping[str, float], random: np.random.Generator, dtype: str
) -> DrawnQuadratic:
    """`constants` has one for each of the classes `convex`, `smooth` and `lipschitz` that is assumed."""
    slope = random.integers(-32, 33, size) / 8
    high = constants.get("smooth", max(constants.get("convex", 0), 0) + 4)
    low = max(constants.get("convex", -high), -high)
    curvatures = low + (high - low) * random.uniform(_MARGIN, 1 - _MARGIN, size)
    axes = np.linalg.qr(random.normal(size=(size, size))).Q
    hessian = (axes * curvatures) @ axes.T
    if "lipschitz" in constants:  # Only a linear function among the quadratics is Lipschitz.
        hessian = np.zeros((size, size))
        slope *= constants["lipschitz"] * (1 - _MARGIN) / max(float(np.linalg.norm(slope)), 1)
    return DrawnQuadratic(((hessian + hessian.T) / 2).astype(dtype).tolist(), slope.astype(dtype).tolist())

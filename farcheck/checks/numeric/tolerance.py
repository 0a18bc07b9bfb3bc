"""How the property checks compare numbers, and the tolerances of those comparisons.

A statement is evaluated in ball arithmetic with a few bits fewer than the code under test carries. A ball's
radius then grows with cancellation and conditioning as that code's rounding error does, and it is 0 where the
arithmetic is exact. Two numbers differ only if their balls are apart. Balls also never underflow, which
matters, since the temperature is below the least float from 39 length-scales on.
"""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat
from numpy.typing import NDArray

from farcheck.support.errors import InputError

GUARD = 1 / 4
"""The code under test may lose this share of its bits, beyond what the formula as written loses."""
WIDEST_TIE = 1e-2
"""Balls that overlap count as a tie only while they are narrower than this, relative to 1 or their size."""
STANDARD_ERRORS = 10
"""The radius of an integral's ball, in standard errors of the randomised quadrature."""
LIMIT_CONTRACTION = 4
"""Values at growing δ count as converging if their step shrinks by at least this factor."""
LEAST_DIVERGENT = 1e4
"""Values count as diverging only if their steps grow and the last value is beyond this."""
NEAR_KINK = 1e-4
"""An example is not used if a ReLU's input is this near 0, relative to the terms that were summed for it."""
BELOW_LEAST_VALUE = 0.999
"""The share of a least eigenvalue or singular value that is used where a claim allows any number below it."""
FALSE_ALARM = 1e-8
"""The greatest probability with which a correct Monte Carlo mean may fall outside its ball."""

Number = int | arb


class Truth(IntEnum):
    """How true the numbers show a formula to be. `min` is "and", `max` is "or", and `~` is "not"."""

    FALSE = -3
    NOT_AGREES = -2
    NOT_TIED = -1
    UNKNOWN = 0
    TIED = 1
    """The sides of a weak inequality cannot be told apart."""
    AGREES = 2
    """As true as numbers can show: an equation within tolerance, or a formula at every sample."""
    TRUE = 3

    def __invert__(self) -> "Truth":
        return Truth(-self.value)


@dataclass(frozen=True)
class Precision:
    """The floating-point type of the code under test."""

    bits: int
    """How many of its bits must be right."""
    tiny: float
    """Its smallest normal number."""

    @classmethod
    def of(cls, dtype: object) -> "Precision":
        name = str(dtype).removeprefix("torch.")
        if name not in {"float32", "float64"}:
            raise InputError(f"the checks need float32 or float64, not {name}; convert the model")
        kind = np.finfo(name)
        return cls(round((kind.nmant + 1) * (1 - GUARD)), float(kind.tiny))

    @property
    def rounding(self) -> float:
        return 2.0**-self.bits

    def rounded(self, value: float, scale: float | None = None) -> arb:
        """A computed number. Its error is relative to `scale`, by default its own size."""
        if not math.isfinite(value):
            return arb(value)
        return arb(value, self.rounding * abs(value if scale is None else scale))

    def from_log(self, logarithm: float, sign: float = 1) -> arb:
        """A number that was computed as its sign and the logarithm of its size."""
        if logarithm == -math.inf or sign == 0:
            return arb(0)
        return sign * self.rounded(logarithm, 1 + abs(logarithm)).exp()

    def sampled(self, probability: float, samples: int) -> arb:
        """A Monte Carlo mean, with the radius from Hoeffding's inequality.

        Samples may come in antithetic pairs, so only half of them count as independent.
        """
        return self.rounded(probability) + arb(0, math.sqrt(math.log(2 / FALSE_ALARM) / samples))

    def agree(self, found: arb, expected: arb) -> bool:
        """Whether a computed number may be the expected one. An underflow to 0 is no fault."""
        return bool(found.is_finite() and (found + arb(0, self.tiny)).overlaps(expected))


def below(left: Number, right: Number) -> Truth:
    """left ≤ right."""
    if left <= right:
        return Truth.TRUE
    if left > right:
        return Truth.FALSE
    return Truth.TIED if _tie(left, right) else Truth.UNKNOWN


def equal(left: Number, right: Number) -> Truth:
    if left == right:
        return Truth.TRUE
    if left != right:
        return Truth.FALSE
    return Truth.AGREES if _tie(left, right) else Truth.UNKNOWN


def is_narrow(value: arb) -> bool:
    """Whether a ball is small enough for an overlap with it to mean something."""
    return bool(value.is_finite() and value.rad() <= WIDEST_TIE * abs(value.mid()).max(1))


def _tie(left: Number, right: Number) -> bool:
    return is_narrow(arb(left)) and is_narrow(arb(right))


def definite(matrix: arb_mat, strictly: bool) -> Truth:
    """Whether a matrix is symmetric and positive definite, or semidefinite."""
    size, cells = matrix.nrows(), matrix.entries()
    if not all(cell.is_finite() for cell in cells):
        return Truth.UNKNOWN
    middle, radius = (_floats(part, size) for part in (cells, [cell.rad() for cell in cells]))
    if (abs(middle - middle.T) > radius + radius.T).any():
        return Truth.FALSE
    if not (np.isfinite(middle).all() and np.isfinite(radius).all()):
        return Truth.UNKNOWN
    if any(matrix[i, i] <= 0 if strictly else matrix[i, i] < 0 for i in range(size)):
        return Truth.FALSE
    if size == 0 or not (middle.any() or radius.any()):
        return Truth.TRUE
    # Scaling the diagonal to 1 keeps the eigenvalues' signs, and keeps small directions above the rounding.
    scale = np.sqrt(abs(middle.diagonal()) + radius.diagonal())
    scale = np.outer(*[np.where(scale > 0, scale, 1)] * 2)
    eigenvalues = np.linalg.eigvalsh(middle / scale)
    slack = np.linalg.norm(radius / scale) + size * Precision.of("float64").rounding * abs(eigenvalues).max()
    if abs(eigenvalues[0]) > slack:
        return Truth.TRUE if eigenvalues[0] > 0 else Truth.FALSE
    if all(cell.is_exact() for cell in cells) and matrix == matrix.transpose():
        return _exactly_definite(matrix, strictly)
    return Truth.NOT_TIED if strictly else Truth.TIED


def _exactly_definite(matrix: arb_mat, strictly: bool) -> Truth:
    """The eigenvalues of M are at least 0 if and only if no coefficient of det(tI + M) is negative."""
    cells = [
        -fmpq(mantissa) * fmpq(2) ** int(power) for mantissa, power in map(arb.man_exp, matrix.entries())
    ]
    coefficients = fmpq_mat(matrix.nrows(), matrix.ncols(), cells).charpoly().coeffs()
    return Truth.TRUE if all(each > 0 if strictly else each >= 0 for each in coefficients) else Truth.FALSE


def _floats(cells: list[arb], size: int) -> NDArray[np.float64]:
    return np.array([float(cell) for cell in cells]).reshape(size, size)

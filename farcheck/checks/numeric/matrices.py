"""The kernel's operators on matrices of balls. A result is nan where the balls cannot tell."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from flint import acb_mat, arb, arb_mat, ctx

from farcheck.checks.numeric.functions import Undefined
from farcheck.checks.numeric.tolerance import Truth, definite
from farcheck.proof.kernel.oracles.balls import precision

_SPARE_BITS = 64
"""Eigenvalues are approximated with this many more bits than their balls claim."""


def cell(matrix: arb_mat, row: int, column: int) -> arb:
    if not (0 <= row < matrix.nrows() and 0 <= column < matrix.ncols()):
        raise Undefined("an index lies outside its vector or matrix")
    return matrix[row, column]


def invert(matrix: arb_mat) -> arb_mat:
    try:
        return matrix.inv()
    except ZeroDivisionError:
        if matrix.det() == 0:
            raise Undefined("an inverted matrix is singular") from None
        return matrix * arb.nan()


def _invert_definite(matrix: arb_mat) -> arb_mat:
    if definite(matrix, strictly=True) == Truth.FALSE:
        raise Undefined("an inverted matrix is not positive definite")
    return invert(matrix)


def largest_eigenvalue(matrix: arb_mat) -> arb:
    """By Weyl's inequality, it is off from that of the midpoints by at most the norm of the radii.

    Sound code errs by a rounding of the whole matrix's norm, so the ball has that width too.
    """
    cells = matrix.entries()
    if not cells or any(a != b for a, b in zip(cells, matrix.transpose().entries(), strict=True)):
        raise Undefined("a matrix whose eigenvalues are taken is empty, or not symmetric")
    if not all(each.is_finite() for each in cells):
        return arb.nan()
    bits = ctx.prec
    with precision(bits + _SPARE_BITS):
        middle = (matrix.mid() + matrix.mid().transpose()) / 2
        largest: arb = max(each.real.mid() for each in acb_mat(middle).eig(algorithm="approx"))
        radius = _norm([each.rad() for each in cells]) + _norm(middle.entries()) * arb(2) ** -bits
        return largest + arb(0, radius)


def _norm(numbers: list[arb]) -> arb:
    return sum((each.abs_upper() ** 2 for each in numbers), arb(0)).upper().sqrt()


ON_MATRICES: dict[str, Callable[..., Any]] = {
    "identity": lambda size: arb_mat(size, size, [int(i == j) for i in range(size) for j in range(size)]),
    "matrix_add": lambda *parts: reduce(operator.add, parts),
    "matrix_mul": operator.mul,
    "scale": lambda factor, matrix: matrix * arb(factor),
    "transpose": arb_mat.transpose,
    "matrix_inverse": _invert_definite,
    "general_inverse": invert,
    "trace": arb_mat.trace,
    "entry": cell,
    "matrix_definite": partial(definite, strictly=True),
    "matrix_semidefinite": partial(definite, strictly=False),
}
ON_ENTRIES: dict[str, Callable[[arb_mat], Any]] = {
    "definite": ON_MATRICES["matrix_definite"],
    "semidefinite": ON_MATRICES["matrix_semidefinite"],
    "determinant": arb_mat.det,
    "eigenvalue": largest_eigenvalue,
}
"""The operators that take a square matrix as its size and its entries."""

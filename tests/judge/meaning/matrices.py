"""Matrices as lists of rows, with Gaussian elimination for definiteness and inverses."""

from itertools import product
from typing import NamedTuple

from tests.judge.meaning.arithmetic import ONE, ZERO, HasNoValue, add, multiply, subtract


class Grid(NamedTuple):
    """A matrix. It keeps its width, because it may have no rows."""

    rows: list
    width: int

    @property
    def height(self):
        return len(self.rows)


def grid(height, width, cell):
    return Grid([[cell(i, j) for j in range(width)] for i in range(height)], max(width, 0))


def identity(size):
    return grid(size, size, lambda i, j: ONE if i == j else ZERO)


def transposed(a):
    return grid(a.width, a.height, lambda i, j: a.rows[j][i])


def times(a, b):
    def cell(i, j):
        return add(*(multiply(a.rows[i][k], b.rows[k][j]) for k in range(a.width)))

    return grid(a.height, b.width, cell)


def are_equal(arithmetic, a, b):
    places = product(range(a.height), range(a.width))
    return all(arithmetic.compare(a.rows[i][j], b.rows[i][j]) == 0 for i, j in places)


def _cleared(arithmetic, row, pivot_row, column):
    factor = arithmetic.divide(row[column], pivot_row[column])
    return [subtract(own, multiply(factor, other)) for own, other in zip(row, pivot_row, strict=True)]


def is_definite(arithmetic, a, strictly):
    """Whether the matrix is symmetric, and positive definite or at least semidefinite."""
    if not are_equal(arithmetic, a, transposed(a)):
        return False
    rows = list(a.rows)
    for k in range(a.height):
        sign = arithmetic.sign(rows[k][k])
        if sign > 0:
            rows[k + 1 :] = [_cleared(arithmetic, row, rows[k], k) for row in rows[k + 1 :]]
        elif sign < 0 or strictly or any(map(arithmetic.sign, rows[k][k:])):
            return False
    return True


def inverse(arithmetic, a):
    if not is_definite(arithmetic, a, strictly=True):
        raise HasNoValue
    rows = [left + right for left, right in zip(a.rows, identity(a.height).rows, strict=True)]
    for k in range(a.height):
        rows = [row if i == k else _cleared(arithmetic, row, rows[k], k) for i, row in enumerate(rows)]
    return grid(a.height, a.width, lambda i, j: arithmetic.divide(rows[i][a.width + j], rows[i][i]))

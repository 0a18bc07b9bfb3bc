"""Linear algebra on the judge's matrices, by elimination and by mpmath's eigenvalues."""

from functools import lru_cache, reduce

import mpmath

from tests.judge.meaning.arithmetic import (
    ONE,
    ZERO,
    HasNoValue,
    add,
    blurred,
    ends,
    intervals,
    multiply,
    subtract,
)
from tests.judge.meaning.matrices import Grid, are_equal, grid, identity, times, transposed

_floats = mpmath.mp.clone()
_floats.dps = 60


def column(values):
    return Grid([[value] for value in values], 1)


def cells(a):
    return [cell for row in a.rows for cell in row]


def scaled(factor, a):
    return grid(a.height, a.width, lambda i, j: multiply(factor, a.rows[i][j]))


def plus(a, b):
    return grid(a.height, a.width, lambda i, j: add(a.rows[i][j], b.rows[i][j]))


def dot(a, b):
    """The sum of the products of corresponding entries."""
    return add(*(multiply(x, y) for x, y in zip(cells(a), cells(b), strict=True)))


def _eliminated(arithmetic, a):
    """The determinant, and the inverse if that is not 0."""
    size, determinant = a.height, ONE
    rows = [left + right for left, right in zip(a.rows, identity(size).rows, strict=True)]
    for k in range(size):
        place = next((i for i in range(k, size) if arithmetic.sign(rows[i][k])), None)
        if place is None:
            return ZERO, None
        rows[k], rows[place] = rows[place], rows[k]
        pivot = rows[k][k]
        determinant = multiply(determinant, pivot if place == k else -pivot)
        rows[k] = [arithmetic.divide(cell, pivot) for cell in rows[k]]
        for i in (i for i in range(size) if i != k):
            rows[i] = [subtract(x, multiply(rows[i][k], y)) for x, y in zip(rows[i], rows[k], strict=True)]
    return determinant, Grid([row[size:] for row in rows], size)


def determinant(arithmetic, a):
    return _eliminated(arithmetic, a)[0]


def inverse(arithmetic, a):
    if (result := _eliminated(arithmetic, a)[1]) is None:
        raise HasNoValue
    return result


def power(arithmetic, a, exponent):
    base = a if exponent >= 0 else inverse(arithmetic, a)
    return reduce(times, [base] * abs(exponent), identity(a.height))


def eigenvalues(arithmetic, a):
    """Those of a symmetric matrix, from the least to the greatest."""
    if not are_equal(arithmetic, a, transposed(a)):
        raise HasNoValue
    return a.rows[0] if a.height == 1 else _spectrum(tuple(map(tuple, a.rows)))


@lru_cache(maxsize=1 << 10)
def _spectrum(rows):
    matrix = _floats.matrix([[_floats.mpf(ends(cell)[0]) for cell in row] for row in rows])
    error = _floats.nstr(_floats.mpf("1e-45") * (1 + _floats.mnorm(matrix)), 3)
    return [blurred(intervals.mpf(each), error) for each in sorted(_floats.eigsy(matrix, eigvals_only=True))]

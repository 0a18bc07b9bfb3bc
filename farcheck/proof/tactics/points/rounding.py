"""Finds the short exact numbers that floats stand for, and says how short they are."""

from fractions import Fraction

import numpy as np

from farcheck.proof.kernel.logic.terms import Term, lift
from farcheck.proof.tactics.search.anchors import simplest
from farcheck.proof.tactics.search.sampling import Array

_DENOMINATORS = np.array([*range(1, 11), 12, 15, 16, 20, 25, 50, 60, 100, 144, 720, 1000, 10_000, 100_800.0])
_LONG = 60.0
_RELATIVE, _ABSOLUTE = 1e-11, 1e-12
"""How far a float may lie from the number that it stands for."""


def _near(value: float) -> Fraction:
    error = Fraction(abs(value) * _RELATIVE + _ABSOLUTE)
    return simplest(Fraction(value) - error, Fraction(value) + error)


def exact(value: float) -> Term:
    """A short fraction next to the value, or the square root of one, or else a longer fraction."""
    fraction, square = _near(value), _near(value**2)
    if square.denominator**2 < fraction.denominator > 1000 and square:
        root = Term("root", lift(square), data=2)
        return root if value > 0 else -root
    return lift(fraction)


def _fraction_length(values: Array) -> Array:
    multiples = abs(values)[..., None] * _DENOMINATORS
    fits = abs(multiples - np.round(multiples)) < _RELATIVE * multiples + _ABSOLUTE * _DENOMINATORS
    denominator = _DENOMINATORS[fits.argmax(axis=-1)]
    return np.where(fits.any(axis=-1), np.log2(denominator * (1 + abs(values) * denominator)), _LONG)


def length(values: Array) -> Array:
    """About how many bits it takes to write each value exactly."""
    with np.errstate(all="ignore"):
        bits = _fraction_length(values)
        long = bits == _LONG
        bits[long] = np.minimum(_LONG, _fraction_length(values[long] ** 2) + 15)
    return bits + (values < 0) / 4


def roundings(values: Array) -> Array:
    """The values rounded ever more finely, along a new first axis."""
    unit = 10 ** np.floor(np.log10(np.where(values == 0, 1, abs(values))))
    steps: list[float | Array] = [1, 1 / 2, 1 / 3, 1 / 4, 1 / 10, 1 / 100, unit, unit / 10, unit / 100]
    return np.array([np.round(values / step) * step for step in steps])

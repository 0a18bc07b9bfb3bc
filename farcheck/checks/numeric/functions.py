"""The kernel's scalar operators on balls. A result is nan where the balls cannot tell."""

from collections.abc import Callable

from flint import arb

from farcheck.checks.numeric.tolerance import Number


class Undefined(Exception):
    """An operator is certainly outside its domain."""


def _increasing(function: Callable[[arb], arb]) -> Callable[[Number], arb]:
    """Extend an increasing function to balls."""

    def on_ball(value: Number) -> arb:
        x = arb(value)
        # On a wide ball, Arb's own bound is loose or nan. The values at the two ends give a tight one.
        return function(x) if x.rad() < 1e-3 else function(x.lower()).union(function(x.upper()))

    return on_ball


def divide(above: Number, below: Number) -> arb:
    if below == 0:
        raise Undefined("a denominator is 0")
    return arb(above) / below


def power(base: Number, exponent: int) -> Number:
    if isinstance(base, int) or exponent == 0:
        return base**exponent if exponent else 1
    # Arb's own power is nan for a ball around 0.
    return base**exponent if base != 0 else arb(0, base.abs_upper() ** exponent)


def _whole_power(base: Number, exponent: Number) -> Number:
    if not isinstance(exponent, int):  # It is the floor of a ball around a whole number.
        return arb.nan()
    return power(base, exponent) if exponent >= 0 else divide(1, power(base, -exponent))


def root(radicand: Number, degree: int) -> arb:
    x = arb(radicand)
    if x > 0:
        return x.sqrt() if degree == 2 else x.root(degree)
    if x < 0:
        if degree % 2 == 0:
            raise Undefined("a radicand is negative")
        return -root(-x, degree)
    return x if x == 0 else arb(0, x.abs_upper().root(degree))


def _log(value: Number) -> arb:
    if value <= 0:
        raise Undefined("a logarithm's argument is not positive")
    return arb(value).log()


def _asin(value: Number) -> arb:
    if abs(arb(value)) > 1:
        raise Undefined("an arcsine's argument is beyond ±1")
    return arb(value).asin()


def _floor(value: Number) -> Number:
    """A whole number if the ball lies between two jumps, so that it can serve as an index."""
    x = arb(value)
    low, high = x.lower().floor(), x.upper().floor()
    return int(low.fmpz()) if low == high and abs(low) < 2**1024 else low.union(high)


def _larger(left: Number, right: Number) -> Number:
    return left if left >= right else right if left < right else arb(left).max(right)


def smaller(left: Number, right: Number) -> Number:
    return left if left <= right else right if left > right else arb(left).min(right)


FUNCTIONS: dict[str, Callable[..., Number]] = {
    "neg": lambda x: -x,
    "abs": abs,
    "div": divide,
    "whole_power": _whole_power,
    "exp": lambda x: arb(x).exp(),
    "log": _log,
    "asin": _asin,
    "sigmoid": _increasing(lambda x: 1 / (1 + (-x).exp())),
    "Phi": _increasing(lambda x: (-x / arb(2).sqrt()).erfc() / 2),
    "tanh": _increasing(arb.tanh),
    "sin": lambda x: arb(x).sin(),
    "cos": lambda x: arb(x).cos(),
    "tan": lambda x: divide(arb(x).sin(), arb(x).cos()),
    "atan": _increasing(arb.atan),
    "erf": _increasing(arb.erf),
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "sign": lambda x: arb(x).sgn(),
    "relu": lambda x: _larger(x, 0),
    "max": _larger,
    "min": smaller,
    "pi": arb.pi,
    "infinity": arb.pos_inf,
}

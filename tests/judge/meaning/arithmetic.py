"""Numbers, which are exact fractions for as long as possible, and intervals of 200 digits after that."""

import math
import operator
from fractions import Fraction
from functools import lru_cache

import mpmath
from mpmath.ctx_iv import MPIntervalContext

intervals, floats = MPIntervalContext(), mpmath.mp.clone()
intervals.dps, floats.dps = 200, 120

ZERO, ONE, HALF = Fraction(0), Fraction(1), Fraction(1, 2)
PI = +intervals.pi
_WIDEST_TIE = floats.mpf("1e-25")
_EXACT = {
    "exp": (0, 1), "log": (1, 0), "asin": (0, 0), "Phi": (0, HALF),
    "sigmoid": (0, HALF), "tanh": (0, 0), "sinh": (0, 0), "cosh": (0, 1),
    "sin": (0, 0), "cos": (0, 1), "atan": (0, 0), "erf": (0, 0),
}  # fmt: skip
_SATURATED_BEYOND = {
    "exp": 40, "sigmoid": 40, "softplus": 40, "cosh": 40, "sinh": 40, "tanh": 20, "Phi": 9, "erf": 6,
    "sin": 1e20, "cos": 1e20,
}  # fmt: skip


class HasNoValue(Exception):
    """The expression is undefined at this point."""


class CannotTell(Exception):
    """The judge's methods do not decide this."""


def as_interval(x):
    return intervals.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def ends(x):
    """The lower and the upper end of a number's interval."""
    return tuple(map(floats.make_mpf, as_interval(x)._mpi_))


def largest_size(x):
    return max(map(abs, ends(x)))


def blurred(x, error):
    return as_interval(x) + intervals.mpf([f"-{error}", error])


def _combined(operation, x, y):
    if isinstance(x, Fraction) and isinstance(y, Fraction):
        return operation(x, y)
    return operation(as_interval(x), as_interval(y))


def add(*terms):
    total = ZERO
    for term in terms:
        total = _combined(operator.add, total, term)
    return total


def subtract(x, y):
    return _combined(operator.sub, x, y)


def multiply(*factors):
    if any(isinstance(factor, Fraction) and factor == 0 for factor in factors):
        return ZERO
    product = ONE
    for factor in factors:
        product = _combined(operator.mul, product, factor)
    return product


class Arithmetic:
    """The operations that depend on a sign.

    Two numbers whose narrow intervals overlap count as equal, so that identities can be confirmed. That would
    be wrong for sigmoid(1000) and 1. So once anything extreme has been computed, such a tie cannot be told.
    """

    def __init__(self, is_moderate):
        self.is_moderate = is_moderate

    def sign(self, x):
        low, high = (x, x) if isinstance(x, Fraction) else ends(x)
        if low > 0:
            return 1
        if high < 0:
            return -1
        if low == high or (self.is_moderate and high - low < _WIDEST_TIE):
            return 0
        raise CannotTell

    def compare(self, x, y):
        return self.sign(subtract(x, y))

    def divide(self, x, y):
        if self.sign(y) == 0:
            raise HasNoValue
        return _combined(operator.truediv, x, y)

    def power(self, base, exponent):
        product = multiply(*(base for _ in range(abs(exponent))))
        return product if exponent >= 0 else self.divide(ONE, product)

    def real_power(self, base, exponent):
        if self.sign(base) > 0:
            return self.apply("exp", multiply(exponent, self.apply("log", base)))
        if self.sign(base) == 0 and self.sign(exponent) > 0:
            return ZERO
        raise HasNoValue

    def greater(self, x, y):
        return x if self.compare(x, y) >= 0 else y

    def lesser(self, x, y):
        return x if self.compare(x, y) <= 0 else y

    def apply(self, name, x):
        """A function of one number."""
        if name in {"abs", "relu"}:
            return self.greater(x, -x if name == "abs" else ZERO)
        if name in {"sqrt", "cbrt"}:
            return self._root(x, 2 if name == "sqrt" else 3)
        if name == "sign":
            return Fraction(self.sign(x))
        if name in {"floor", "ceil"}:
            return self._floor(x) if name == "floor" else -self._floor(-x)
        if name == "tan":
            return self.divide(self.apply("sin", x), self.apply("cos", x))
        if name == "log" and self.sign(x) <= 0:
            raise HasNoValue
        if name == "asin" and (beyond := self.compare(self.apply("abs", x), ONE)) >= 0:
            if beyond:
                raise HasNoValue
            return PI * self.sign(x) / 2
        if name in _SATURATED_BEYOND and (size := largest_size(x)) > _SATURATED_BEYOND[name]:
            self.is_moderate = False
            if size > 1e200:
                raise CannotTell
        return _elementary(name, x)

    def _floor(self, x):
        if isinstance(x, Fraction):
            return Fraction(math.floor(x))
        low, high = ends(x)
        if high - low > 0.25 or largest_size(x) > 1e100:
            raise CannotTell
        nearest = Fraction(int(floats.nint(low)))
        return nearest if self.compare(x, nearest) >= 0 else nearest - 1

    def _root(self, x, degree):
        sign = self.sign(x)
        if sign < 0 and degree == 2:
            raise HasNoValue
        if sign <= 0:
            return -self._root(-x, degree) if sign else ZERO
        if degree == 3:
            return intervals.exp(intervals.ln(as_interval(x)) / 3)
        if isinstance(x, Fraction) and (root := Fraction(*map(math.isqrt, x.as_integer_ratio()))) ** 2 == x:
            return root
        return intervals.sqrt(as_interval(x))


@lru_cache(maxsize=1 << 12, typed=True)
def _elementary(name, x):
    if isinstance(x, Fraction) and name in _EXACT and x == _EXACT[name][0]:
        return Fraction(_EXACT[name][1])
    x, exp = as_interval(x), intervals.exp
    match name:
        case "exp":
            return exp(x)
        case "log":
            return intervals.ln(x)
        case "sigmoid":
            return 1 / (1 + exp(-x))
        case "softplus":
            return intervals.ln(1 + exp(x))
        case "tanh":
            return 1 - 2 / (1 + exp(2 * x))
        case "cosh":
            return (exp(x) + exp(-x)) / 2
        case "sinh":
            return (exp(x) - exp(-x)) / 2
        case "sin" | "cos":
            return getattr(intervals, name)(x)
    # mpmath has no intervals for the rest. All increase, and beyond 30 Phi and erf move less than the blur.
    points = [max(-30, min(end, 30)) for end in ends(x)] if name in {"Phi", "erf"} else ends(x)
    function = getattr(floats, "ncdf" if name == "Phi" else name)
    return blurred(intervals.mpf([function(end) for end in points]), "1e-110")

"""Expansions as x → ∞ with tracked remainders, in the scale of powers, logarithms and exponentials.

A monomial is exp(Σ c·g), where each g tends to +∞: either log applied k times to x, written as the number
k ≥ 1, or another monomial. So x^p is {1: p}, log(x)^r is {2: r} and exp(a·x) is {{1: 1}: a}. The quotient of
two monomials tends to 0, tends to ∞ or is 1, as the sign of the leading term of its logarithm says.

A remainder O(m) is at most a constant times m from some x on. Both may depend on the parameters.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cmp_to_key, lru_cache, partial
from math import factorial, floor, prod
from typing import NamedTuple, TypeAlias

from flint import fmpz

from farcheck.proof.kernel.logic.terms import PI, Term, eq, lt
from farcheck.proof.kernel.oracles.series.coefficients import CannotExpand, Coefficient, atom, number
from farcheck.proof.kernel.oracles.series.splitting import Region
from farcheck.proof.kernel.oracles.sums.ordering import digest

Monomial: TypeAlias = frozenset[tuple["int | Monomial", Coefficient]]
UNIT: Monomial = frozenset()
HALF = Fraction(1, 2)


class Series(NamedTuple):
    """Σ c·m + O(error), or exactly the sum. The monomials fall strictly and stay above the error."""

    terms: tuple[tuple[Monomial, Coefficient], ...] = ()
    error: Monomial | None = None

    @property
    def bound(self) -> Monomial | None:
        """A monomial m such that the whole is O(m); None for an exact zero."""
        return self.terms[0][0] if self.terms else self.error


def constant(value: Coefficient) -> Series:
    return Series(((UNIT, value),) if value.parts else ())


def _iterated_log(k: int) -> Monomial:
    return frozenset([(k + 1, number(1))])


ONE, X = constant(number(1)), Series(((_iterated_log(0), number(1)),))
BOUNDED = Series(error=UNIT)


def _product(*pairs: tuple[int | Monomial, Coefficient]) -> Monomial:
    total: dict[int | Monomial, Coefficient] = {}
    for key, c in pairs:
        total[key] = total[key] + c if key in total else c
    return frozenset(pair for pair in total.items() if pair[1].parts)


@lru_cache(maxsize=1 << 12)
def _monomial_name(m: Monomial) -> str:
    """A name for the monomial that is the same in every process."""
    parts = (f"{key if isinstance(key, int) else _monomial_name(key)}: {digest(c.term())}" for key, c in m)
    return f"({', '.join(sorted(parts))})"


def _power(m: Monomial, exponent: Fraction | int) -> Monomial:
    return _product(*((key, c * exponent) for key, c in m))


def _exponential(m: Monomial, c: Coefficient) -> Monomial:
    """exp(c·m), for m → ∞."""
    logs = (k - 1 for k, _ in m if isinstance(k, int) and k > 1 and m == _iterated_log(k - 1))
    return _product((next(logs, m), c))


def _value(op: str, c: Coefficient, point: int, value: Fraction | int) -> Coefficient:
    """op(c), given that op(point) = value."""
    return number(value) if c.rational() == point else atom(Term(op, c.term()))


def _root(c: Coefficient, degree: int) -> Coefficient:
    if (q := c.rational()) is not None:
        guess = Fraction(int(fmpz(q.numerator).root(degree)), int(fmpz(q.denominator).root(degree)))
        if guess**degree == q:
            return number(guess)
    return atom(Term("root", c.term(), data=degree))


class SeriesArithmetic:
    """The operations on series, valid in one case, with Taylor polynomials of `order` terms."""

    def __init__(self, case: Region, order: int) -> None:
        self.case, self.order = case, order
        self._compared: dict[tuple[Monomial, Monomial], int] = {}

    def compare(self, a: Monomial, b: Monomial) -> int:
        """1, 0 or −1 as a/b tends to ∞, is 1 or tends to 0."""
        if (a, b) not in self._compared:
            quotient = _product(*a, *_power(b, -1))
            powers = {k: c for k, c in quotient if isinstance(k, int)}
            if len(powers) == len(quotient):
                sign = next(filter(None, (self.case.sign(powers[k]) for k in sorted(powers))), 0)
            else:
                sign = self.sign(self._log_monomial(quotient))
            self._compared[a, b] = sign
        return self._compared[a, b]

    def _collect(self, terms: Iterable[tuple[Monomial, Coefficient]], *errors: Monomial | None) -> Series:
        size = cmp_to_key(self.compare)
        error = max((m for m in errors if m is not None), key=size, default=None)
        total: dict[Monomial, Coefficient] = {}
        for m, c in terms:
            total[m] = total[m] + c if m in total else c
        visible = [m for m, c in total.items() if c.parts and (error is None or self.compare(m, error) > 0)]
        kept: list[tuple[Monomial, Coefficient]] = []
        for m in sorted(visible, key=size, reverse=True):
            # Monomials that are spelt differently may be equal in this case.
            equal = kept and self.compare(kept[-1][0], m) == 0
            kept.append((m, kept.pop()[1] + total[m] if equal else total[m]))
        room = 4 * self.order
        return Series(tuple(kept[:room]), kept[room][0] if len(kept) > room else error)

    def _log_monomial(self, m: Monomial) -> Series:
        terms = [(_iterated_log(key) if isinstance(key, int) else key, c) for key, c in m]
        # A set of terms is ordered by address, and the order decides which questions are asked.
        return self._collect(sorted(terms, key=lambda term: _monomial_name(term[0])))

    def add(self, *summands: Series) -> Series:
        return self._collect((term for s in summands for term in s.terms), *(s.error for s in summands))

    def multiply(self, a: Series, b: Series) -> Series:
        if a.bound is None or b.bound is None:
            return Series()
        errors = [_product(*m, *r) for m, r in [(a.bound, b.error), (b.bound, a.error)] if r is not None]
        return self._collect(((_product(*m, *n), c * d) for m, c in a.terms for n, d in b.terms), *errors)

    def scale(self, s: Series, factor: Fraction | int) -> Series:
        return self.multiply(s, constant(number(factor)))

    def power(self, s: Series, exponent: int) -> Series:
        result = ONE
        for bit in f"{exponent:b}":
            result = self.multiply(result, result)
            result = self.multiply(result, s) if bit == "1" else result
        return result

    def trim(self, s: Series) -> Series:
        """The same series, led by a coefficient that does not vanish, if it has any."""
        while s.terms and self.case.sign(s.terms[0][1]) == 0:
            s = Series(s.terms[1:], s.error)
        return s

    def sign(self, s: Series) -> int:
        """The sign for all large x."""
        s = self.trim(s)
        if not s.terms and s.error is not None:
            raise CannotExpand
        return self.case.sign(s.terms[0][1]) if s.terms else 0

    def direction(self, s: Series) -> int:
        """1 or −1 if the series is seen to tend to +∞ or −∞, and otherwise 0."""
        return self.sign(Series(tuple(term for term in s.terms if self.compare(term[0], UNIT) > 0)))

    def centre(self, s: Series) -> tuple[Coefficient, Series]:
        """The constant term and the part that tends to 0. The rest is the terms that grow."""
        if s.error is not None and self.compare(s.error, UNIT) >= 0:
            raise CannotExpand
        c = next((c for m, c in s.terms if self.compare(m, UNIT) == 0), number(0))
        return c, Series(tuple(term for term in s.terms if self.compare(term[0], UNIT) < 0), s.error)

    def _factor(self, s: Series, *, positive: bool) -> tuple[Monomial, Coefficient, Series]:
        """m, c ≠ 0 and ε → 0 such that s = c·m·(1 + ε)."""
        if self.sign(s) not in ((1,) if positive else (1, -1)):
            raise CannotExpand
        (m, c), *rest = self.trim(s).terms
        return m, c, self.multiply(Series(tuple(rest), s.error), Series(((_power(m, -1), c.reciprocal()),)))

    def _taylor(self, small: Series, coefficients: Iterable[Coefficient]) -> Series:
        """Σ aₖ·εᵏ over k < n, plus O(εⁿ): Horner's rule, started from O(1)."""
        result = BOUNDED
        for a in reversed(list(coefficients)):
            result = self.add(constant(a), self.multiply(small, result))
        return result

    def _binomial(self, small: Series, p: Fraction) -> Series:
        terms = (prod(((p - j) / (j + 1) for j in range(k)), start=Fraction(1)) for k in range(self.order))
        return self._taylor(small, map(number, terms))

    def reciprocal(self, s: Series) -> Series:
        m, c, small = self._factor(s, positive=False)
        return self.multiply(Series(((_power(m, -1), c.reciprocal()),)), self._binomial(small, Fraction(-1)))

    def root(self, s: Series, degree: int) -> Series:
        if self.sign(s) == 0:
            return Series()
        if degree % 2 and self.sign(s) < 0:
            return self.scale(self.root(self.scale(s, -1), degree), -1)
        m, c, small = self._factor(s, positive=True)
        p = Fraction(1, degree)
        return self.multiply(Series(((_power(m, p), _root(c, degree)),)), self._binomial(small, p))

    def log(self, s: Series) -> Series:
        m, c, small = self._factor(s, positive=True)
        tail = (number(Fraction(-((-1) ** k), k)) for k in range(1, self.order))
        return self.add(self._log_monomial(m), self._taylor(small, [_value("log", c, 1, 0), *tail]))

    def exp(self, s: Series) -> Series:
        if s.error is not None and self.compare(s.error, UNIT) >= 0 and self.direction(s) < 0:
            m, c = self.trim(s).terms[0]
            return Series(error=_exponential(m, c * HALF))
        if s.error is not None and self.compare(s.error, UNIT) == 0:  # exp of a bounded part is bounded
            return self.multiply(self.exp(Series(s.terms)), BOUNDED)
        c, small = self.centre(s)
        growing = (pair for m, a in s.terms if self.compare(m, UNIT) > 0 for pair in _exponential(m, a))
        taylor = self._taylor(small, (number(Fraction(1, factorial(k))) for k in range(self.order)))
        return self.multiply(Series(((_product(*growing), _value("exp", c, 0, 1)),)), taylor)

    def sigmoid(self, s: Series) -> Series:
        if direction := self.direction(s):
            tiny = self.exp(self.scale(s, -direction))
            return self.multiply(ONE if direction > 0 else tiny, self._binomial(tiny, Fraction(-1)))
        c, small = self.centre(s)
        a = [_value("sigmoid", c, 0, HALF)]
        for k in range(self.order - 1):  # from σ′ = σ − σ²
            square = sum((a[j] * a[k - j] for j in range(k + 1)), number(0))
            a.append((a[k] + square * -1) * Fraction(1, k + 1))
        return self._taylor(small, a)

    def normal_cdf(self, s: Series) -> Series:
        peak = atom(Term("root", PI * 2, data=2)).reciprocal()
        if direction := self.direction(s):
            # Mills: Φ(s) = [s > 0] − φ(s)/s · (1 − 1/s² + 3/s⁴ − 15/s⁶ …), the error below the next term.
            density = self.multiply(constant(peak), self.exp(self.scale(self.power(s, 2), -HALF)))
            inverse = self.reciprocal(s)
            odd = (number(-((-1) ** k) * prod(range(1, 2 * k, 2))) for k in range(self.order))
            tail = self.multiply(self.multiply(density, inverse), self._taylor(self.power(inverse, 2), odd))
            return self.add(ONE, tail) if direction > 0 else tail
        c, small = self.centre(s)
        b = [number(0), peak * _value("exp", c * c * -HALF, 0, 1)]
        for k in range(1, self.order):  # from φ′(c + ε) = −(c + ε)·φ(c + ε), with b[k] the factor of εᵏ⁻¹
            b.append((c * b[k] + b[k - 1]) * Fraction(-1, k))
        integrated = (b[k] * Fraction(1, k) for k in range(1, self.order))
        return self._taylor(small, [_value("Phi", c, 0, HALF), *integrated])

    def _settled(self, s: Series) -> tuple[Coefficient, Series]:
        """c and ε → 0 such that s = c + ε."""
        if self.direction(s):
            raise CannotExpand
        return self.centre(s)

    def wave(self, s: Series, op: str) -> Series:
        """The sine or the cosine of a series that converges."""
        c, small = self._settled(s)
        sine, cosine = _value("sin", c, 0, 0), _value("cos", c, 0, 1)
        derivatives, first = [sine, cosine, sine * -1, cosine * -1], int(op == "cos")
        return self._taylor(
            small, (derivatives[(first + k) % 4] * Fraction(1, factorial(k)) for k in range(self.order))
        )

    def _small_atan(self, small: Series) -> Series:
        odd = (number(Fraction((-1) ** k, 2 * k + 1)) for k in range(self.order))
        return self.multiply(small, self._taylor(self.power(small, 2), odd))

    def _atan_change(self, s: Series) -> Series:
        """atan(c + ε) − atan(c), which is atan(ε/(1 + c·(c + ε))), for s = c + ε."""
        c, small = self._settled(s)
        below = self.add(ONE, self.multiply(constant(c), s))
        return self._small_atan(self.multiply(small, self.reciprocal(below)))

    def atan(self, s: Series) -> Series:
        if direction := self.direction(s):  # atan(s) = ±π/2 − atan(1/s)
            rest = self.scale(self._small_atan(self.reciprocal(s)), -1)
            return self.add(constant(atom(PI) * Fraction(direction, 2)), rest)
        return self.add(constant(_value("atan", self.centre(s)[0], 0, 0)), self._atan_change(s))

    def asin(self, s: Series) -> Series:
        """From asin(s) = 2·atan(s/(1 + √(1 − s²))), which holds on the whole domain."""
        below = self.add(ONE, self.root(self.add(ONE, self.scale(self.power(s, 2), -1)), 2))
        change = self.scale(self._atan_change(self.multiply(s, self.reciprocal(below))), 2)
        return self.add(constant(_value("asin", self._settled(s)[0], 0, 0)), change)

    def floor(self, s: Series) -> Series:
        """The floor of a series that converges. At a whole number, it depends on the side."""
        c, small = self._settled(s)
        below = atom(Term("floor", c.term())) if (q := c.rational()) is None else number(floor(q))
        is_whole = self.case.choose(lt(below.term(), c.term()), eq(below.term(), c.term()))
        return constant(below + number(-1) if is_whole and self.sign(small) < 0 else below)

    def absolute(self, s: Series) -> Series:
        s = self.trim(s)
        return self.scale(s, self.sign(s)) if s.terms else s


EXPANSIONS: dict[str, Callable[[SeriesArithmetic, Series], Series]] = {
    "exp": SeriesArithmetic.exp,
    "sigmoid": SeriesArithmetic.sigmoid,
    "Phi": SeriesArithmetic.normal_cdf,
    "sin": partial(SeriesArithmetic.wave, op="sin"),
    "cos": partial(SeriesArithmetic.wave, op="cos"),
    "atan": SeriesArithmetic.atan,
    "asin": SeriesArithmetic.asin,
    "floor": SeriesArithmetic.floor,
}
"""The series of a function's value, from that of its argument."""
BOUNDED_FUNCTIONS = frozenset({"sin", "cos", "atan", "sigmoid", "Phi"})
"""These are O(1), whatever their argument is."""
NEAR_THEIR_ARGUMENT = frozenset({"floor"})
"""These differ from their argument by O(1)."""

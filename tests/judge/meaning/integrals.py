"""Integrals and expectations in closed form, for polynomials times Gaussians and a few bounded functions.

An integrand is expanded into a dictionary from shapes to coefficients. A shape holds one `Factor` for each
coordinate.
"""

from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from tests.judge.meaning.arithmetic import HALF, ONE, PI, ZERO, CannotTell, HasNoValue, add, multiply

_BOUNDED = {"sigmoid", "tanh", "Phi"}


class Factor(NamedTuple):
    """w^degree · exp(linear·w + square·w²), for one coordinate w."""

    degree: int = 0
    linear: Fraction = ZERO
    square: Fraction = ZERO


class Integrand:
    """The function under an `integral` or an `expect`. Making one raises if it is undefined at the origin."""

    def __init__(self, evaluator, tree):
        variable, size, self._body = tree.args
        self._name, self._is_expectation = variable.value, tree.op == "expect"
        self._dimension, self._arithmetic = len(evaluator.indices(size)), evaluator.arithmetic
        self._at_origin = evaluator.given(self._name, tuple(ZERO for _ in range(self._dimension)))
        self._at_origin.number(self._body)
        self._constant = tuple(Factor() for _ in range(self._dimension))

    def is_integrable(self):
        if self._is_expectation and self._body.op in _BOUNDED:
            self._expanded(self._body.args[0], self._at_origin)  # This shows that it is defined everywhere.
            return True
        weight = HALF if self._is_expectation else ZERO
        return all(factor.square < weight for shape in self._terms() for factor in shape)

    def value(self):
        if not self.is_integrable():
            raise HasNoValue
        if self._is_expectation and self._body.op == "Phi":
            return self._of_normal_cdf()
        return add(*(multiply(each, *map(self._of_factor, shape)) for shape, each in self._terms().items()))

    def _of_normal_cdf(self):
        """E Φ(a + bᵀw) is the chance that a further standard normal lies below a + bᵀw."""
        terms = dict(self._expanded(self._body.args[0], self._at_origin))
        mean = terms.pop(self._constant, ZERO)
        if not all(self._lone_power(shape)[1] == 1 for shape in terms):
            raise CannotTell
        spread = self._arithmetic.apply("sqrt", add(ONE, *(multiply(b, b) for b in terms.values())))
        return self._arithmetic.apply("Phi", self._arithmetic.divide(mean, spread))

    def _of_factor(self, factor):
        """Complete the square, and take a moment of the normal law that results."""
        precision = -2 * factor.square + (1 if self._is_expectation else 0)
        mean, variance = factor.linear / precision, 1 / precision
        before, moment = ZERO, ONE
        for order in range(factor.degree):
            before, moment = moment, mean * moment + order * variance * before
        mass = self._arithmetic.apply(
            "sqrt", variance if self._is_expectation else multiply(2 * PI, variance)
        )
        return multiply(moment, mass, self._arithmetic.apply("exp", mean * factor.linear / 2))

    def _terms(self):
        terms = self._expanded(self._body, self._at_origin)
        return {shape: each for shape, each in terms.items() if self._arithmetic.sign(each)}

    def _expanded(self, tree, evaluator):
        def expanded(part):
            return self._expanded(part, evaluator)

        if self._name not in tree.free:
            return {self._constant: evaluator.number(tree)}
        minus_one = {self._constant: -ONE}
        match tree.op, tree.args:
            case "component", (_, index):
                return {self._shape(evaluator.whole(index), Factor(degree=1)): ONE}
            case "add", parts:
                return _sum(map(expanded, parts))
            case "subtract", (left, right):
                return _sum([expanded(left), _product(minus_one, expanded(right))])
            case "negative", (part,):
                return _product(minus_one, expanded(part))
            case "multiply", (left, right):
                return _product(expanded(left), expanded(right))
            case "divide", (above, below) if self._name not in below.free:
                reciprocal = self._arithmetic.divide(ONE, evaluator.number(below))
                return _product(expanded(above), {self._constant: reciprocal})
            case "power", (base,) if tree.value > 0:
                return reduce(_product, (expanded(base) for _ in range(tree.value)))
            case "sum", (index, size, body):
                return _sum(self._expanded(body, each) for each in evaluator.over(index, size))
            case "if", (test, then, otherwise) if self._name not in test.free:
                return expanded(then if evaluator.holds(test) else otherwise)
            case "exp", (exponent,):
                factors = (self._exponential(*term) for term in expanded(exponent).items())
                return reduce(_product, factors, {self._constant: ONE})
        raise CannotTell

    def _exponential(self, shape, coefficient):
        if shape == self._constant:
            return {shape: self._arithmetic.apply("exp", coefficient)}
        place, degree = self._lone_power(shape)
        if degree > 2 or not isinstance(coefficient, Fraction):
            raise CannotTell
        factor = Factor(linear=coefficient) if degree == 1 else Factor(square=coefficient)
        return {self._shape(place, factor): ONE}

    def _lone_power(self, shape):
        """The coordinate and the degree of a shape, which must be a power of one coordinate."""
        (place, factor), *others = [(place, each) for place, each in enumerate(shape) if each != Factor()]
        if others or factor != Factor(factor.degree):
            raise CannotTell
        return place, factor.degree

    def _shape(self, place, factor):
        return tuple(factor if each == place else Factor() for each in range(self._dimension))


def _sum(expansions):
    total = {}
    for expansion in expansions:
        for shape, coefficient in expansion.items():
            total[shape] = add(total.get(shape, ZERO), coefficient)
    return total


def _product(left, right):
    def merged(one, other):
        return Factor(one.degree + other.degree, one.linear + other.linear, one.square + other.square)

    return _sum(
        {tuple(map(merged, one, other)): multiply(x, y)}
        for one, x in left.items()
        for other, y in right.items()
    )

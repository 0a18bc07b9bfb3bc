"""Evaluates typed trees at a point, straight from the textbook meaning of each construct.

A point gives each name a number, a `Grid`, a function, or a tuple with a number for each outcome. The
outcomes' probabilities stand under `WEIGHTS`.
"""

import operator
from fractions import Fraction
from functools import reduce
from random import Random

from tests.judge.meaning.arithmetic import (
    ONE,
    PI,
    ZERO,
    Arithmetic,
    CannotTell,
    HasNoValue,
    add,
    largest_size,
    multiply,
    subtract,
)
from tests.judge.meaning.matrices import Grid, are_equal, identity, is_definite, times, transposed
from tests.judge.structures import algebra, functions
from tests.judge.structures.algebra import cells, column, scaled
from tests.judge.structures.shapes import REAL, is_random
from tests.judge.structures.text import BINDERS, CHANCE, CLASSES
from tests.judge.trees import FUNCTIONS, RELATIONS

WEIGHTS, _OUTCOME = "probability", "outcome"
_LONGEST_RANGE = 2000
_SAMPLES = [Fraction(text) for text in ("0", "1", "-1", "2", "-3", "1/2", "-1/3", "9", "-8")]


class _NotingTies(Arithmetic):
    """Counts the signs that come out as 0. Each kink and each edge of a domain is at one."""

    ties = 0

    def sign(self, x):
        found = super().sign(x)
        self.ties += found == 0
        return found


class Evaluator:
    """Raises `HasNoValue` where something is undefined, and `CannotTell` where its methods fail."""

    def __init__(self, kinds, is_moderate=True):
        self.kinds, self.arithmetic = kinds, _NotingTies(is_moderate)
        self.has_guessed = False
        """Whether something was taken to hold everywhere because it holds at some samples."""
        self.has_met_a_kink = False
        """Whether a derivative exists although a part of it may have none. The checker calls it undefined."""

    def almost_surely(self, formula, point, tested=False):
        """Whether the formula holds at each outcome."""
        outcomes = range(len(point[WEIGHTS])) if is_random(formula, self.kinds) else [None]
        return False not in [self.holds(formula, {**point, _OUTCOME: each}, tested) for each in outcomes]

    def holds(self, tree, point, tested=False):
        """In a formula that is `tested` and not asserted, one side of a false `and` may be undefined."""
        arithmetic = self.arithmetic
        match tree.op, tree.args:
            case "not", (inner,):
                return not self.holds(inner, point, tested=True)
            case "and" | "or", parts:
                return self._connected(tree.op == "or", parts, point, tested)
            case "only", (test, formula):
                return not self.holds(test, point, tested=True) or self.holds(formula, point, tested)
            case "every", (_, body, *ends):
                truth = False not in [self.holds(body, each, tested) for each in self._range(tree, point)]
                self.has_guessed |= truth and not ends
                return truth
        values = [self.value(arg, point) for arg in tree.args]
        match tree.op, values:
            case "eq" | "ne", [Grid() as left, right]:
                right = right if isinstance(right, Grid) else scaled(ZERO, left)
                return are_equal(arithmetic, left, right) == (tree.op == "eq")
            case op, [left, right] if op in RELATIONS:
                return getattr(operator, op)(arithmetic.compare(left, right), 0)
            case "symmetric", [a]:
                return are_equal(arithmetic, a, transposed(a))
            case "definite" | "semidefinite", [a]:
                return is_definite(arithmetic, a, strictly=tree.op == "definite")
            case op, [function, *constants] if op in CLASSES:
                truth = functions.belongs(arithmetic, function, op, *constants)
                self.has_guessed |= truth and function.is_sampled
                return truth
        raise ValueError(f"{tree.op} makes no formula")

    def _connected(self, decisive, parts, point, tested):
        truths = []
        for part in parts:
            try:
                truths.append(self.holds(part, point, tested))
            except HasNoValue:
                truths.append(None)
        if None in truths and not (decisive in truths and (decisive or tested)):
            raise HasNoValue
        return decisive if decisive in truths else not decisive

    def _range(self, binder, point):
        """The point with each value of the index. If there are infinitely many, these are samples."""
        index, _, *ends = binder.args
        if ends:
            first, last = (_whole(self.value(end, point)) for end in ends)
            if last - first > _LONGEST_RANGE:
                raise CannotTell
            values = map(Fraction, range(first, last + 1))
        elif sizes := self.kinds.get(index.value, REAL).sizes:
            rng = Random(0)
            values = [column(rng.choices(_SAMPLES, k=int(point[sizes[0]]))) for _ in range(12)]
        else:
            values = _SAMPLES
        return [{**point, index.value: each} for each in values]

    def value(self, tree, point):
        match tree.op, tree.args:
            case "number", _:
                return tree.value
            case "symbol", _:
                value = point[tree.value]
                return value[point[_OUTCOME]] if type(value) is tuple else value
            case "if", (test, then, otherwise):
                return self.value(then if self.holds(test, point, tested=True) else otherwise, point)
            case "only", (test, term):
                return self.value(term, point) if self.holds(test, point, tested=True) else ZERO
            case op, (_, body, *_) if op in BINDERS:
                return self._gathered(op, [self.value(body, each) for each in self._range(tree, point)])
            case op, (inner,) if op in CHANCE:
                return self._expected(op, inner, point)
            case "diff", (inner, variable):
                return self._derivative(inner, variable.value, point)
        values = [self.value(arg, point) for arg in tree.args]
        match tree.op, values:
            case "apply", [function, x]:
                return function(self.arithmetic, _as_grid(x))
            case "grad", [function, x]:
                if not function.is_differentiable:
                    raise HasNoValue
                return _shaped_like(x, functions.gradient(self.arithmetic, function, _as_grid(x)))
        has_matrix = any(isinstance(each, Grid) for each in values)
        return (self._of_matrices if has_matrix else self._of_numbers)(tree.op, values)

    def _gathered(self, op, values):
        if op == "sum":
            return add(*values)
        if not values:
            raise HasNoValue
        return reduce(self.arithmetic.greater if op == "greatest" else self.arithmetic.lesser, values)

    def _expected(self, op, inner, point):
        weights = column(point[WEIGHTS])
        outcomes = [{**point, _OUTCOME: each} for each in range(weights.height)]
        if op == "P":
            values = [Fraction(self.holds(inner, each, tested=True)) for each in outcomes]
        else:
            values = [self.value(inner, each) for each in outcomes]
        mean = algebra.dot(weights, column(values))
        if op != "Var":
            return mean
        return subtract(algebra.dot(weights, column(multiply(x, x) for x in values)), multiply(mean, mean))

    def _derivative(self, inner, name, point):
        def at(x):
            return self.value(inner, {**point, name: _shaped_like(point[name], x)})

        x, ties = _as_grid(point[name]), self.arithmetic.ties
        middle = at(x)
        if self.arithmetic.ties > ties:
            self.has_met_a_kink = True
            for place in ((i, j) for i in range(x.height) for j in range(x.width)):
                sides = (at(functions.moved(x, place, sign * functions.STEP)) for sign in (1, -1))
                if largest_size(add(*sides, -middle, -middle)) > 1e-55:
                    raise HasNoValue
        return _shaped_like(point[name], functions.quotients(at, x))

    def _of_numbers(self, op, values):
        arithmetic = self.arithmetic
        match op, values:
            case "eye", [size]:
                return identity(_whole(size))
            case "negative", [x]:
                return -x
            case "power", [base, exponent]:
                if abs(_whole(exponent)) > _LONGEST_RANGE:
                    raise CannotTell
                return arithmetic.power(base, _whole(exponent))
            case _, [x] if op in FUNCTIONS:
                return arithmetic.apply(op, x)
        operations = {"add": add, "subtract": subtract, "multiply": multiply, "pi": lambda: PI}
        operations |= {"max": arithmetic.greater, "min": arithmetic.lesser}
        return (operations.get(op) or getattr(arithmetic, op))(*values)

    def _of_matrices(self, op, values):
        arithmetic = self.arithmetic
        match op, values:
            case "add" | "subtract", [a, b]:
                return algebra.plus(a, b if op == "add" else scaled(-ONE, b))
            case "negative", [a]:
                return scaled(-ONE, a)
            case "multiply", [Grid() as a, Grid() as b]:
                return times(a, b)
            case "multiply", [Grid() as a, factor] | [factor, a]:
                return scaled(factor, a)
            case "divide", [a, divisor]:
                return scaled(arithmetic.divide(ONE, divisor), a)
            case "dot" | "inner", [a, b]:
                return algebra.dot(a, b)
            case "transpose", [a]:
                return transposed(a)
            case "inv", [a]:
                return algebra.inverse(arithmetic, a)
            case "power", [a, exponent]:
                return algebra.power(arithmetic, a, _whole(exponent))
            case "entry", [a, *indices]:
                row, place = [*map(_whole, indices), 0][:2]
                if row not in range(a.height) or place not in range(a.width):
                    raise HasNoValue
                return a.rows[row][place]
            case "trace", [a]:
                return add(*(a.rows[i][i] for i in range(a.height)))
            case "det", [a]:
                return algebra.determinant(arithmetic, a)
            case "lambda_min" | "lambda_max", [a]:
                return algebra.eigenvalues(arithmetic, a)[0 if op == "lambda_min" else -1]
            case "norm", [a] if min(a.height, a.width) > 1:
                return arithmetic.apply("sqrt", algebra.eigenvalues(arithmetic, times(a, transposed(a)))[-1])
            case "norm" | "norm_fro", [a]:
                return arithmetic.apply("sqrt", algebra.dot(a, a))
            case "norm_1" | "norm_oo", [x]:
                sizes = [arithmetic.apply("abs", each) for each in cells(x)]
                return self._gathered("sum" if op == "norm_1" else "greatest", sizes)
            case "softmax" | "logsumexp", [x]:
                powers = [arithmetic.apply("exp", each) for each in cells(x)]
                if op == "logsumexp":
                    return arithmetic.apply("log", add(*powers))
                return scaled(arithmetic.divide(ONE, add(*powers)), column(powers))
        raise ValueError(f"{op} takes no matrix")


def _whole(value):
    if not isinstance(value, Fraction) or value.denominator != 1:
        raise CannotTell
    return int(value)


def _as_grid(value):
    return value if isinstance(value, Grid) else column([value])


def _shaped_like(model, grid):
    return grid if isinstance(model, Grid) else grid.rows[0][0]

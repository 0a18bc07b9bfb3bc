"""Evaluates trees at a point, by following the conventions of docs/kernel.md one at a time.

A formula's result is the set of the `Truth`s that it may have. A set with several members means that the
judge cannot tell which. Derivatives are difference quotients, and limits are read off samples far out.
"""

import operator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from functools import reduce
from itertools import product

from tests.judge.meaning import matrices
from tests.judge.meaning.arithmetic import (
    ONE,
    PI,
    Arithmetic,
    CannotTell,
    HasNoValue,
    add,
    blurred,
    ends,
    largest_size,
    multiply,
    subtract,
)
from tests.judge.meaning.integrals import Integrand
from tests.judge.trees import FUNCTIONS, LIMITS, RELATIONS, Tree, number, parameters

_FAR_OUT = (Fraction(10) ** 40, Fraction(10) ** 80)
_STEP = Fraction(1, 10**40)
_LARGEST_SIZE = 50
_REAL_SAMPLES = [Fraction(text) for text in ("0", "1", "-1", "2", "-2", "1/2", "-1/2", "3", "-7", "11")]
_MAY_BE_UNDEFINED = {
    *("divide", "real_power", "log", "sqrt", "asin", "tan", "slope", "least", "entry", "inverse"),
    *("expect", "integral", "component"),
}


class Truth(Enum):
    TRUE = auto()
    FALSE = auto()
    UNDEFINED = auto()


TRUE, FALSE, UNDEFINED = Truth


class NoLimit(Enum):
    """What a number is if it depends on a limit that does not exist."""

    RISES = auto()
    FALLS = auto()


@dataclass(frozen=True)
class Evaluator:
    """Evaluates under one point and one set of definitions.

    A point gives each name a number, a `function` tree, or a dictionary from arguments to numbers.
    """

    point: dict
    definitions: dict
    arithmetic: Arithmetic
    bound: dict = field(default_factory=dict)
    moving: frozenset = frozenset()
    """The variables in which every operator must be smooth, because a derivative is being taken."""

    def given(self, name, value):
        return replace(self, bound=self.bound | {name: value}, moving=self.moving - {name})

    def whole(self, tree):
        value = self.number(tree)
        if not isinstance(value, Fraction) or value.denominator != 1:
            raise CannotTell
        return int(value)

    def indices(self, size):
        if (count := self.whole(size)) > _LARGEST_SIZE:
            raise CannotTell
        return range(count)

    def over(self, index, size):
        """An evaluator for each value of the index."""
        return [self.given(index.value, Fraction(each)) for each in self.indices(size)]

    # Numbers

    def number(self, tree):
        """The tree's value, or a `NoLimit`. Raises `HasNoValue` or `CannotTell`."""
        match tree.op, tree.args:
            case "number", _:
                return tree.value
            case "pi", _:
                return PI
            case "symbol", _ if tree.value in self.bound:
                return self.bound[tree.value]
            case "if", (test, then, otherwise):
                return self.number(then if self.holds(test) else otherwise)
            case "sum" | "least", (index, size, body):
                terms = [each.number(body) for each in self.over(index, size)]
            case "sum_between", (index, first, last, body):
                span = range(self.whole(first), self.whole(last) + 1)
                if len(span) > _LARGEST_SIZE:
                    raise CannotTell
                terms = [self.given(index.value, Fraction(each)).number(body) for each in span]
            case "slope", (variable, body, at):
                return self._slope(variable.value, body, self.number(at))
            case op, (variable, body, *at) if op in LIMITS:
                return self._limit(op, variable.value, body, *map(self.number, at))
            case "expect" | "integral", _:
                return Integrand(self, tree).value()
            case "component", (point, index):
                return _inside(self.bound[point.value], self.whole(index))
            case "entry", (matrix, row, column):
                return _inside(_inside(self.matrix(matrix).rows, self.whole(row)), self.whole(column))
            case "trace", (matrix,):
                return add(*(row[place] for place, row in enumerate(self.matrix(matrix).rows)))
            case _, parts:
                terms = [self.number(part) for part in parts]
        missing = [term for term in terms if isinstance(term, NoLimit)]
        if not missing:
            return self._operation(tree, terms)
        if tree.op == "divide" and not isinstance(terms[1], NoLimit):
            self.arithmetic.divide(ONE, terms[1])  # A quotient by 0 is undefined, whatever stands above it.
        return missing[0]

    def _operation(self, tree, terms):
        arithmetic = self.arithmetic
        if self._moves(tree):
            self._require_smooth(tree, terms)
        match tree.op:
            case "symbol":
                return self._symbol(tree.value, terms)
            case "add" | "sum" | "sum_between":
                return add(*terms)
            case "subtract":
                return subtract(*terms)
            case "negative":
                return -terms[0]
            case "multiply":
                return multiply(*terms)
            case "divide":
                return arithmetic.divide(*terms)
            case "power":
                return arithmetic.power(*terms, tree.value)
            case "real_power":
                return arithmetic.real_power(*terms)
            case "max":
                return arithmetic.greater(*terms)
            case "min" | "least":
                if not terms:
                    raise HasNoValue
                return reduce(arithmetic.lesser, terms)
            case op if op in FUNCTIONS:
                return arithmetic.apply(op, *terms)
        raise ValueError(f"{tree.op} is no operator on numbers")

    def _symbol(self, name, arguments):
        if name in self.definitions:
            return self._defined_symbol(self.definitions[name], arguments)
        # A point leaves out the values that do not matter, so any number will do for those.
        value = self.point.get(name, ONE)
        if isinstance(value, Tree):
            return replace(self, bound={value.args[0].value: arguments[0]}).number(value.args[1])
        if not isinstance(value, dict):
            return value
        if not all(isinstance(each, Fraction) for each in arguments):
            raise CannotTell
        return value.get(tuple(arguments), ONE)

    def _defined_symbol(self, definition, arguments):
        _, value, *ranges = definition.args
        inside = self._outside_binders(dict(zip(parameters(definition), arguments, strict=True)))
        for index, size in (each.args for each in ranges):
            if not isinstance(argument := inside.number(index), Fraction):
                raise CannotTell
            if argument not in inside.indices(size):
                raise HasNoValue
        return inside.number(value)

    def _outside_binders(self, bound):
        return replace(self, bound=bound, moving=frozenset())

    # Derivatives and limits

    def _moves(self, tree):
        return bool(self.moving) and not self.moving.isdisjoint(tree.free)

    def _require_smooth(self, tree, terms):
        match tree.op:
            case "sqrt" | "cbrt" | "abs" | "relu" | "sign":
                distance = terms[0]
            case "floor" | "ceil":
                distance = subtract(terms[0], self.arithmetic.apply("floor", terms[0]))
            case "real_power" if self._moves(tree.args[0]):
                distance = terms[0]
            case "asin":
                distance = subtract(multiply(terms[0], terms[0]), ONE)
            case op if op in {"max", "min", *RELATIONS}:
                distance = subtract(*terms)
            case _:
                return
        if self.arithmetic.sign(distance) == 0:
            raise HasNoValue

    def _slope(self, name, body, at):
        if isinstance(at, NoLimit):
            raise CannotTell
        replace(self.given(name, at), moving=self.moving | {name}).number(body)
        above, below = (self.given(name, add(at, step)).number(body) for step in (_STEP, -_STEP))
        if not self.arithmetic.is_moderate or isinstance(above, NoLimit):
            raise CannotTell
        return blurred(multiply(subtract(above, below), 1 / (2 * _STEP)), "1e-66")

    def _far_out(self, name, values):
        """An evaluator for each of these extreme values of a variable."""
        if not self.arithmetic.is_moderate:
            raise CannotTell
        return [replace(self.given(name, each), arithmetic=Arithmetic(is_moderate=False)) for each in values]

    def _limit(self, kind, name, body, at=None):
        if isinstance(at, NoLimit):
            raise CannotTell
        side = -1 if kind in {"lim_at_minus_infinity", "lim_from_below"} else 1
        path = [side * far if at is None else add(at, side / far) for far in _distances(body)]
        nearer, *farther = self._far_out(name, path)
        lasts = [each.number(body) for each in farther]
        try:
            first = nearer.number(body)
        except HasNoValue:
            raise CannotTell from None
        if any(isinstance(each, NoLimit) for each in (first, *lasts)):
            raise CannotTell
        if all(largest_size(subtract(last, first)) < 1e-18 for last in lasts):
            return blurred(lasts[0], "1e-30")
        low, high = min(ends(last)[0] for last in lasts), max(ends(last)[1] for last in lasts)
        bar = 1.5 * max(largest_size(first), 20)
        if low > bar or high < -bar:
            return NoLimit.RISES if low > 0 else NoLimit.FALLS
        raise CannotTell

    # Matrices

    def matrix(self, tree):
        match tree.op, tree.args:
            case "matrix", _ if tree.value in self.definitions:
                return self._outside_binders({}).matrix(self.definitions[tree.value].args[1])
            case "matrix", shape:
                count = 1 if shape[1] == number(1) else 2
                return matrices.grid(
                    *(len(self.indices(size)) for size in shape),
                    lambda *place: self._symbol(tree.value, list(map(Fraction, place[:count]))),
                )
            case "table", (row, height, column, width, body):
                rows = [
                    [cell.number(body) for cell in line.over(column, width)]
                    for line in self.over(row, height)
                ]
                return matrices.Grid(rows, len(self.indices(width)))
            case "identity", (size,):
                return matrices.identity(len(self.indices(size)))
            case "scale", (factor, matrix):
                c, a = self.number(factor), self.matrix(matrix)
                return matrices.grid(a.height, a.width, lambda i, j: multiply(c, a.rows[i][j]))
            case "plus", parts:
                a, b = map(self.matrix, parts)
                return matrices.grid(a.height, a.width, lambda i, j: add(a.rows[i][j], b.rows[i][j]))
            case "times", parts:
                return matrices.times(*map(self.matrix, parts))
            case "transpose", (matrix,):
                return matrices.transposed(self.matrix(matrix))
            case "inverse", (matrix,):
                return matrices.inverse(self.arithmetic, self.matrix(matrix))
        raise ValueError(f"{tree.op} is no operator on matrices")

    # Formulas

    def holds(self, condition):
        truths = self.truths(condition, tested=True)
        if len(truths) > 1:
            raise CannotTell
        if truths == {UNDEFINED}:
            raise HasNoValue
        return truths == {TRUE}

    def truths(self, tree, tested=False):
        """What the formula may be. It is `tested` if it is a hypothesis, a premise or a condition."""
        try:
            return self._truths(tree, tested)
        except HasNoValue:
            return {UNDEFINED}
        except CannotTell:
            return {TRUE, FALSE} | self._perhaps_undefined(tree)

    def _truths(self, tree, tested):
        match tree.op, tree.args:
            case "not", (part,):
                return set(map(_negation, self.truths(part, True)))
            case "and", parts:
                return _joined(_tested_and if tested else _all, (self.truths(each, tested) for each in parts))
            case "or", parts:
                return _joined(_or, (self.truths(each, tested) for each in parts))
            case "implies", (premise, conclusion):
                return _joined(_implies, [self.truths(premise, True), self.truths(conclusion, tested)])
            case "iff", parts:
                return _joined(_iff, (self.truths(each, True) for each in parts))
            case "every", (index, size, body):
                return _joined(
                    _all, [{TRUE}, *(each.truths(body, tested) for each in self.over(index, size))]
                )
            case "some", (index, size, body):
                return _joined(_any, [{FALSE}, *(each.truths(body, True) for each in self.over(index, size))])
            case "forall" | "exists", (variable, body):
                values = [
                    *_REAL_SAMPLES,
                    *(each for each in self.point.values() if isinstance(each, Fraction)),
                ]
                is_test = tested or tree.op == "exists"
                seen = (self.given(variable.value, each).truths(body, is_test) for each in values)
                unseen = {TRUE, FALSE} | self._perhaps_undefined(body)
                return _joined(_all if tree.op == "forall" else _any, [unseen, *seen])
            case "eventually", (variable, body):
                samples = self._far_out(variable.value, _distances(body))
                return set().union(*(each.truths(body, tested) for each in samples))
        return {TRUE if self._atom(tree) else FALSE}

    def _atom(self, tree):
        match tree.op, tree.args:
            case "same", parts:
                return matrices.are_equal(self.arithmetic, *map(self.matrix, parts))
            case "definite" | "semidefinite", (matrix,):
                return matrices.is_definite(self.arithmetic, self.matrix(matrix), tree.op == "definite")
            case "integrable", (integral,):
                return Integrand(self, integral).is_integrable()
            case "eq", (limit, Tree("oo")):
                return self.number(limit) is NoLimit.RISES
            case "eq", (limit, Tree("negative", (Tree("oo"),))):
                return self.number(limit) is NoLimit.FALLS
        sides = [self.number(side) for side in tree.args]
        if any(isinstance(side, NoLimit) for side in sides):
            return False
        if self._moves(tree):
            self._require_smooth(tree, sides)
        return getattr(operator, tree.op)(self.arithmetic.compare(*sides), 0)

    def _perhaps_undefined(self, tree):
        """{UNDEFINED}, unless the tree holds only operators that are defined everywhere."""
        risky = (
            each.op in _MAY_BE_UNDEFINED
            or each.value in self.definitions
            or (each.op == "power" and each.value < 0)
            for each in tree.walk()
        )
        return {UNDEFINED} if self.moving or any(risky) else set()

    def definedness(self, definition):
        """Whether a definition has a value throughout its ranges: TRUE, UNDEFINED, or perhaps either."""
        head, value, *ranges = definition.args
        formula = Tree("same" if head.op == "matrix" else "eq", (value, value))
        sizes = {each.args[0]: each.args[1] for each in ranges}
        for name in reversed(() if head.op == "matrix" else head.args):
            formula = (
                Tree("every", (name, sizes[name], formula))
                if name in sizes
                else Tree("forall", (name, formula))
            )
        return {UNDEFINED if each is UNDEFINED else TRUE for each in self.truths(formula)}


def _distances(body):
    """Where to sample far out. Two samples of a body that may oscillate could agree by chance."""
    oscillates = any(each.op in {"sin", "cos", "tan", "floor", "ceil"} for each in body.walk())
    return [*_FAR_OUT, *(_FAR_OUT[-1] * Fraction(k + 23, 23) for k in range(1, 20) if oscillates)]


def _inside(items, index):
    if not 0 <= index < len(items):
        raise HasNoValue
    return items[index]


def _joined(connective, results):
    """All that a connective can make of what its parts may be."""
    return reduce(lambda left, right: {connective(*pair) for pair in product(left, right)}, results)


def _first_of(*order):
    """The connective whose value is the first in this order that one of its parts has."""
    return lambda *parts: min(parts, key=order.index)


_all, _any = _first_of(UNDEFINED, FALSE, TRUE), _first_of(UNDEFINED, TRUE, FALSE)
_tested_and, _or = _first_of(FALSE, UNDEFINED, TRUE), _first_of(TRUE, UNDEFINED, FALSE)


def _negation(truth):
    return {TRUE: FALSE, FALSE: TRUE, UNDEFINED: UNDEFINED}[truth]


def _implies(premise, conclusion):
    return conclusion if premise is TRUE else _negation(premise)


def _iff(left, right):
    if UNDEFINED in (left, right):
        return UNDEFINED
    return TRUE if left is right else FALSE

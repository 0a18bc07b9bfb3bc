"""Puts exact values into a formula: unfolds its definitions, and writes out its sums and matrices.

The result has the formula's value at that point, with the operators total. It says nothing of side
conditions, which are formulas of their own and are evaluated in the same way.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from typing import TypeAlias

from farcheck.proof.kernel.logic.binders import apply, fresh, map_args, map_body
from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.definitions import Definition
from farcheck.proof.kernel.logic.functions import FUNCTIONS
from farcheck.proof.kernel.logic.lowering import has_limit, lower
from farcheck.proof.kernel.logic.plain import require_plain
from farcheck.proof.kernel.logic.sealing import Sequent, hypotheses_of, rule
from farcheck.proof.kernel.logic.sorts import FUNCTION_CLASSES, Sort
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import (
    FALSE,
    ONE,
    RELATIONS,
    SYMBOLS,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    eq,
    implies,
    is_integer,
    ite,
    le,
    lift,
    lt,
    negate,
    product_of,
    sum_of,
    within,
)
from farcheck.proof.kernel.logic.theorem import Oracle, Theorem
from farcheck.proof.kernel.oracles import explicit
from farcheck.proof.kernel.oracles.balls import decide

MAX_TERMS = 1000
MAX_ORDER = 8
MAX_RATIONAL_ORDER = 32

Given: TypeAlias = "Term | tuple[tuple[Fraction, Given], ...]"
"""A symbol's value: a displayed number or λ with no symbol in it, or a table of values by first argument."""
Values = tuple[tuple[str, Given], ...]


@rule(Oracle.POINTS)
def at_point(premise: Theorem, definitions: tuple[Definition, ...], values: Values) -> Sequent:
    """A theorem's instance at a point. There the definitions hold, and so are no longer hypotheses."""
    point = Assignment(definitions, dict(values))
    hypotheses = hypotheses_of(premise) - {definition.equation.formula for definition in definitions}
    return map(point, hypotheses), point(premise.goal)


class Assignment:
    """Values for symbols. Calling it on a core term gives a term without them that has the same value."""

    def __init__(self, definitions: tuple[Definition, ...], values: Mapping[str, Given]) -> None:
        Statement(definitions, (), TRUE)  # This refuses circular definitions.
        self._definitions, self._offered = definitions, values
        self._used: dict[str, Given] = {}  # Each value is fetched once, so none can change.
        self._equations = {definition.name: definition.equation for definition in definitions}
        self._done: dict[Term, Term] = {}
        self._minors: dict[tuple[tuple[Term, ...], ...], Term] = {}

    @property
    def definitions(self) -> tuple[Definition, ...]:
        return self._definitions

    @property
    def values(self) -> Values:
        """The values that have been used so far."""
        return tuple(self._used.items())

    def __call__(self, term: Term) -> Term:
        if term not in self._done:
            seconds_left()
            try:
                self._done[term] = self._ground(term)
            except RecursionError:
                raise GaveUp("a definition refers to itself too often to be written out") from None
        return self._done[term]

    def _ground(self, term: Term) -> Term:
        match term.op, term.args:
            case op, args if op in SYMBOLS and "#" not in term.data:
                return self._symbol(term.with_args(map(self, args)))
            case "sum", (size, body):
                return _fold(Term("add", *self._each(size, body)))
            case "minimum", (size, body):
                return reduce(lambda a, b: _fold(Term("min", a, b)), list(self._each(size, body)) or [ZERO])
            case "forall_index", (size, body):
                return all_of(_until(FALSE, self._each(size, body)))
            case "and", parts:
                return all_of(_until(FALSE, map(self, parts)))
            case "or", parts:
                return any_of(_until(TRUE, map(self, parts)))
            case "not", (inner,):
                return negate(self(inner))
            case "ite", (test, then, otherwise) if (truth := decide(self(test))) is not None:
                return self(then if truth else otherwise)
            case "implies", (premise, conclusion):
                return TRUE if decide(self(premise)) is False else implies(self(premise), self(conclusion))
            case (("definite" | "semidefinite"), (size, cells)):
                return self._sylvester(self._matrix(size, cells), strict=term.op == "definite")
            case "inverse", (size, cells, row, column):
                matrix, i, j = self._matrix(size, cells), _whole(self(row)), _whole(self(column))
                if not (0 <= i < len(matrix) and 0 <= j < len(matrix)):
                    raise GaveUp("an index lies outside its matrix")
                minor = [line[:i] + line[i + 1 :] for line in matrix[:j] + matrix[j + 1 :]]
                return _fold(_fold(self._determinant(minor) * (-1) ** (i + j)) / self._determinant(matrix))
            case "determinant", (size, cells):
                return self._determinant(self._matrix(size, cells))
            case "eigenvalue", (size, cells):
                return self(explicit.largest_eigenvalue(self._matrix(size, cells)))
            case "whole_power", (base, exponent):
                return self(base ** _whole(self(exponent)))
            case "point_of", (size, body):
                return explicit.point(list(self._each(size, body)))
            case "component", (point, index) if point.op == "point_of" and "#" not in "".join(index.names):
                return self(ite(within(index, point.args[0]), apply(point.args[1], index), 0))
            case "gradient", (size, body, point, index):
                variables, value = self._formula_of(size, body)
                at = {x.data: self(Term("component", point, lift(i))) for i, x in enumerate(variables)}
                return self(explicit.partial_derivative(value, variables, _whole(self(index)), at))
            case op, (size, body, *constants) if op in FUNCTION_CLASSES:
                variables, value = self._formula_of(size, body)
                return self(explicit.membership(op, value, variables, *map(self, constants)))
        return _fold(map_args(term, self))

    def _formula_of(self, size: Term, body: Term) -> tuple[list[Term], Term]:
        """A new variable for each coordinate of a point, and a function's value at that point."""
        if not 1 <= (dimension := _whole(self(size))) <= MAX_ORDER:
            raise GaveUp(f"a witness's function must have 1 to {MAX_ORDER} variables")
        variables = [fresh("x") for _ in range(dimension)]
        return variables, self(apply(body, explicit.point(variables)))

    def _each(self, size: Term, body: Term) -> Iterable[Term]:
        if (count := _whole(self(size))) > MAX_TERMS:
            raise GaveUp(f"a size is above the limit of {MAX_TERMS}")
        return (self(apply(body, lift(index))) for index in range(count))

    def _matrix(self, size: Term, cells: Term) -> list[tuple[Term, ...]]:
        order = max(_whole(self(size)), 0)
        if order > MAX_RATIONAL_ORDER:
            raise GaveUp(f"a witness's matrix has more than {MAX_RATIONAL_ORDER} rows")
        matrix = [tuple(self._each(size, apply(cells, lift(row)))) for row in range(order)]
        if order > MAX_ORDER and explicit.rational(matrix) is None:
            raise GaveUp(f"a witness's matrix has more than {MAX_ORDER} rows, and is not rational")
        return matrix

    def _determinant(self, matrix: Sequence[tuple[Term, ...]]) -> Term:
        if (exact := explicit.rational(matrix)) is not None:
            return lift(explicit.fraction(exact.det()))
        key = tuple(matrix)
        if matrix and key not in self._minors:
            terms = []
            for j, cell in enumerate(matrix[0]):
                minor = self._determinant([line[:j] + line[j + 1 :] for line in matrix[1:]])
                terms.append(_fold(Term("mul", lift((-1) ** j), cell, minor)))
            self._minors[key] = _fold(Term("add", *terms))
        return self._minors.get(key, ONE)

    def _sylvester(self, matrix: Sequence[tuple[Term, ...]], strict: bool) -> Term:
        """Symmetry, and the leading minors positive, or all principal minors non-negative."""
        if not strict and (exact := explicit.rational(matrix)) is not None:
            # The coefficients of det(xI + M) are the sums of the principal minors of each order.
            return TRUE if exact == exact.transpose() and min((-exact).charpoly().coeffs()) >= 0 else FALSE
        order = range(len(matrix))
        mirrored = [
            eq(matrix[i][j], matrix[j][i])
            for i, j in combinations(order, 2)
            if matrix[i][j] is not matrix[j][i]
        ]
        choices = [
            rows for k in order for rows in ([order[: k + 1]] if strict else combinations(order, k + 1))
        ]
        minors = [self._determinant([tuple(matrix[i][j] for j in rows) for i in rows]) for rows in choices]
        return all_of([*mirrored, *((lt if strict else le)(0, minor) for minor in minors)])

    def _symbol(self, use: Term) -> Term:
        if (equation := self._equations.get(use.data)) is not None:
            if (body := equation.value(use)) is None:
                raise GaveUp(f"an index of {use.data} is not a whole number")
            return self(body)
        if use.data not in self._used and use.data in self._offered:
            require_plain(offered := self._offered[use.data])
            self._used[use.data] = offered
        value, arguments = self._used.get(use.data), list(use.args)
        while isinstance(value, tuple) and arguments and arguments[0].op == "num":
            value = dict(value).get(arguments.pop(0).data)
        if not isinstance(value, Term):
            return self.missing(use)
        result = apply(map_body(value, lower), *arguments)
        if value.names or has_limit(value) or not result.sort.fits(use.sort):
            kind = "whole number" if use.sort is Sort.INTEGER else "number"
            raise GaveUp(f"the witness's value for {use.data} is not a {kind}")
        if not explicit.is_evident(
            self(apply(map_body(value, lambda body: lower(defined(body))), *arguments))
        ):
            raise GaveUp(f"the witness's value for {use.data} may be undefined")
        return self(result)

    def missing(self, use: Term) -> Term:
        """What stands for a symbol that has no value. A search overrides this, and so gives up all trust."""
        raise GaveUp(f"the witness gives no value for {use}")


def _whole(term: Term) -> int:
    if term.op != "num" or not is_integer(term):
        raise GaveUp("a size or an index is not a whole number")
    return int(term.data)


def _until(decisive: Term, formulas: Iterable[Term]) -> Iterable[Term]:
    """The formulas up to one that settles the whole. Those after it may need values that do not exist."""
    for formula in formulas:
        yield formula
        if formula is decisive:
            return


def _fold(node: Term) -> Term:
    """Do the arithmetic and the comparisons on rational arguments."""
    numbers: list[Fraction] = [arg.data for arg in node.args if arg.op == "num"]
    others = [arg for arg in node.args if arg.op != "num"]
    if node.op == "add":
        return sum_of([lift(total), *others] if (total := sum(numbers)) else others)
    if node.op == "mul":
        product = math.prod(numbers)
        return product_of(others if product == 1 else [lift(product), *others]) if product else ZERO
    if others or not numbers:
        return node
    if node.op in RELATIONS:
        left, right = numbers
        return TRUE if {"eq": left == right, "le": left <= right, "lt": left < right}[node.op] else FALSE
    match node.op, numbers:
        case "neg", [x]:
            return lift(-x)
        case "div", [x, y] if y:
            return lift(x / y)
        case "pow", [x] if node.data * (x.numerator.bit_length() + x.denominator.bit_length()) < 10_000:
            return lift(x**node.data)
        case "abs", [x]:
            return lift(abs(x))
        case op, [x] if op in FUNCTIONS and (function := FUNCTIONS[op].on_rationals):
            return lift(function(x))
        case (("max" | "min"), _):
            return lift(max(numbers) if node.op == "max" else min(numbers))
    return node

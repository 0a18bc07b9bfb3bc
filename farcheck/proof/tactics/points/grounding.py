"""Put a witness's exact values into a term: unfold its definitions, write out its sums and matrices.

Side conditions survive, so `conditions.defined` of the result is that of the original at this point.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations

import sympy as sp

from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Definition
from farcheck.proof.kernel.logic.terms import (
    ONE,
    SYMBOLS,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    bind,
    eq,
    is_integer,
    le,
    lift,
    lt,
    map_args,
)
from farcheck.proof.kernel.oracles.balls import decide
from farcheck.proof.syntax.from_sympy import convert

MAX_TERMS = 1000
MAX_ORDER = 8


class Grounding:
    """With `partial`, a symbol that has no value becomes a scalar unknown such as `x[0,1]`."""

    def __init__(
        self, definitions: Iterable[Definition], values: Mapping[str, object], partial: bool = False
    ):
        self._definitions = {definition.name: definition for definition in definitions}
        self._values, self._partial = values, partial
        self._done: dict[Term, Term] = {}
        self._minors: dict[tuple[tuple[Term, ...], ...], Term] = {}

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
                arguments = list(map(self, args))
                return _keeping(arguments, self._symbol(term.with_args(arguments)))
            case "sum", (size, body):
                return _fold(Term("add", *self._each(size, body)))
            case "minimum", (size, body):
                return reduce(lambda a, b: _fold(Term("min", a, b)), self._each(size, body) or [ONE / 0])
            case "forall_index", (size, body):
                return Term("and", *self._each(size, body))
            case "ite", (test, then, otherwise) if (truth := decide(self(test))) is not None:
                return _keeping([Term("not", self(test))], self(then if truth else otherwise))
            case "implies", (premise, _) if decide(self(premise)) is False:
                return Term("not", self(premise))
            case (("definite" | "semidefinite"), (size, cells)):
                return self._sylvester(self._matrix(size, cells), strict=term.op == "definite")
            case "inverse", (size, cells, row, column):
                matrix, i, j = self._matrix(size, cells), _position(self(row)), _position(self(column))
                if max(i, j) >= len(matrix):
                    raise GaveUp("an index lies outside its matrix")
                minor = [line[:i] + line[i + 1 :] for line in matrix[:j] + matrix[j + 1 :]]
                value = _fold(_fold(self._determinant(minor) * (-1) ** (i + j)) / self._determinant(matrix))
                condition = self._sylvester(matrix, strict=True)
                return value if decide(condition) else Term("provided", condition, value)
        return _fold(map_args(term, self))

    def _each(self, size: Term, body: Term) -> list[Term]:
        count = self(size)
        if count.op != "num" or not is_integer(count) or count.data > MAX_TERMS:
            raise GaveUp(f"a size is not a whole number up to {MAX_TERMS}")
        return [self(apply(body, lift(index))) for index in range(int(count.data))]

    def _matrix(self, size: Term, cells: Term) -> list[tuple[Term, ...]]:
        order = _position(self(size))
        if order > MAX_ORDER:
            raise GaveUp(f"a witness's matrix has more than {MAX_ORDER} rows")
        return [tuple(self._each(size, apply(cells, lift(row)))) for row in range(order)]

    def _determinant(self, matrix: Sequence[tuple[Term, ...]]) -> Term:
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
        if (definition := self._definitions.get(use.data)) is not None:
            if not definition.accepts(use):
                raise GaveUp(f"an index of {use.data} is not a whole number")
            return self(apply(definition.function, *use.args))
        if use.data not in self._values:
            numbered = use.args and all(arg.op == "num" for arg in use.args)
            name = f"{use.data}[{','.join(str(arg.data) for arg in use.args)}]" if numbered else use.data
            if name in self._values and numbered:
                return self._symbol(Term(use.op, data=name))
            if not self._partial or (use.args and not numbered):
                raise GaveUp(f"the witness gives no value for {name}")
            return Term(use.op, data=name)
        value, arguments = self._values[use.data], list(use.args)
        while arguments and not isinstance(value, sp.Lambda):
            index = _position(arguments.pop(0))
            if not isinstance(value, list | tuple) or index >= len(value):
                raise GaveUp(f"the witness gives no value for {use}")
            value = value[index]
        variables, body = (value.variables, value.expr) if isinstance(value, sp.Lambda) else ((), value)
        function = lower(convert(body))
        for variable in reversed(variables):
            function = bind(convert(variable), function)
        if function.names or len(variables) != len(arguments):
            raise GaveUp(f"the witness's value for {use.data} is not a number")
        result = apply(function, *arguments)
        if defined(result) is not TRUE and not decide(defined(result)):
            raise GaveUp(f"the witness's value for {use.data} may be undefined")
        if use.op == "integer" and not is_integer(result):
            raise GaveUp(f"the witness's value for {use.data} is not a whole number")
        return self(result)


def _position(term: Term) -> int:
    if term.op != "num" or not is_integer(term) or term.data < 0:
        raise GaveUp("an index is not a whole number from 0 up")
    return int(term.data)


def _keeping(dropped: Iterable[Term], value: Term) -> Term:
    """`value`, with the side conditions of terms that it no longer holds."""
    conditions = all_of(map(defined, dropped))
    return value if conditions is TRUE or decide(conditions) else Term("provided", conditions, value)


def _fold(node: Term) -> Term:
    """Do the arithmetic on rational arguments."""
    numbers: list[Fraction] = [arg.data for arg in node.args if arg.op == "num"]
    others = [arg for arg in node.args if arg.op != "num"]
    if node.op in {"add", "mul"}:
        constant = lift(sum(numbers) if node.op == "add" else math.prod(numbers))
        if node.op == "mul" and constant is ZERO:
            return _keeping(others, ZERO)
        neutral = ZERO if node.op == "add" else ONE
        parts = others if constant is neutral else [constant, *others]
        return node.with_args(parts) if len(parts) > 1 else [*parts, constant][0]
    if others or not numbers:
        return node
    match node.op, numbers:
        case "neg", [x]:
            return lift(-x)
        case "div", [x, y] if y:
            return lift(x / y)
        case "pow", [x] if node.data * (x.numerator.bit_length() + x.denominator.bit_length()) < 10_000:
            return lift(x**node.data)
        case "abs", [x]:
            return lift(abs(x))
        case (("max" | "min"), _):
            return lift(max(numbers) if node.op == "max" else min(numbers))
    return node

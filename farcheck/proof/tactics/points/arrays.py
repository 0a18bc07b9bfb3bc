"""Evaluates core terms with binders in floating point, at many points at once. This only guides a search.

The last axis of an array runs over the points, and each binder puts an axis in front. The coordinates of a
term of the sort POINT lie along one more axis at the very end.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import Protocol

import numpy as np

from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.logic.sorts import FUNCTION_CLASSES, Sort
from farcheck.proof.kernel.logic.terms import RELATIONS, SYMBOLS, ZERO, Term
from farcheck.proof.kernel.oracles.balls import approximate
from farcheck.proof.kernel.oracles.points import MAX_TERMS
from farcheck.proof.syntax.functions import NOTATIONS
from farcheck.proof.syntax.structures.folding import folded
from farcheck.proof.tactics.search.sampling import Array, Mask

TIE = 1e-15
"""The margin of a comparison whose sides are equal up to rounding."""
_MOST_AXES = 30
"""Each nested sum has one, and NumPy broadcasts no more than 32."""
_MOST_CELLS = 4_000_000
_MOST_WORK = 50_000
_OFFSETS = np.array([0, *(sign * size for size in (1e-3, 0.5, 1, 3, 1e3) for sign in (1, -1))])
_PLAIN: dict[str, Callable[..., Array]] = {
    **{name: each.numpy for name, each in NOTATIONS.items()},
    "floor": lambda x: np.floor(x + 1e-11),
    "neg": np.negative,
    "not": np.negative,
    "abs": np.abs,
    "div": lambda x, y: x / np.where(abs(y) < 1e-13, np.nan, y),
    "whole_power": np.power,
    "implies": lambda premise, conclusion: np.maximum(-premise, conclusion),
    "iff": lambda x, y: np.sign(x * y) * np.minimum(abs(x), abs(y)),
}
_REPEATED: dict[str, tuple[np.ufunc, float]] = {
    "add": (np.add, 0),
    "mul": (np.multiply, 1),
    "max": (np.maximum, 0),
    "min": (np.minimum, 0),
    "and": (np.minimum, 1),
    "or": (np.maximum, -1),
}
_OVER_A_RANGE: dict[str, tuple[np.ufunc, float]] = {
    "sum": (np.add, 0),
    "minimum": (np.minimum, math.inf),
    "forall_index": (np.minimum, 1),
}
_OF_A_MATRIX = {"determinant", "inverse", "eigenvalue", "definite", "semidefinite"}
OPERATORS = frozenset(
    {*_PLAIN, *_REPEATED, *_OVER_A_RANGE, *_OF_A_MATRIX, *RELATIONS, *FUNCTION_CLASSES, "real", "integer"}
    | {"num", "pi", "pow", "root", "ite", "bound", "lambda", "forall", "component", "point_of", "gradient"}
)
"""Those that can be evaluated here. Limits and integrals cannot."""


def compared(op: str, left: Array, right: Array) -> Array:
    """The margin of a relation: from −1 to 1, positive if it holds, and 0 if a side is undefined."""
    gap, size = right - left, abs(left) + abs(right)
    margin = (-abs(gap) if op == "eq" else gap) / (size + 1e-3)
    margin = np.where(abs(gap) <= 1e-10 * size + 1e-12, -TIE if op == "lt" else TIE, margin)
    return np.where(np.isfinite(gap), margin, 0.0)


class ExplicitFunctions(Protocol):
    """One function for each point of a batch."""

    def __call__(self, coordinates: Array) -> Array: ...
    def gradient(self, coordinates: Array) -> Array: ...
    def margin(self, kind: str, constant: Array) -> Array: ...


@dataclass
class _Frame:
    """The values of the bound variables, innermost first, and how many axes they may have."""

    variables: tuple[Array, ...] = ()
    axes: int = 1
    known: dict[Term, Array] = field(default_factory=dict)

    def along(self, values: Array) -> "_Frame":
        """With one more variable, which runs along the first axis of `values`. The second is the batch."""
        spread = values.reshape(len(values), *[1] * (self.axes - 1), *values.shape[1:])
        return _Frame((spread, *self.variables), self.axes + 1)


class PointBatch:
    """The values of terms, and the margins of formulas, as `compared` gives them.

    `tables` gives each number, vector, matrix and sequence as a function of its indices.
    """

    def __init__(
        self,
        definitions: Mapping[str, Term],
        tables: Mapping[str, Callable[..., Array]],
        functions: Mapping[str, ExplicitFunctions],
        landmarks: Sequence[Array] = (),
    ) -> None:
        self._definitions, self._tables, self._functions = definitions, tables, functions
        self._landmarks = landmarks
        """The coordinates of places around which a quantifier over all numbers or points is tested."""
        self._top = _Frame()
        self._inverses: dict[Term, Array] = {}
        self.work = 0.0
        """What has been computed so far, in units of about one operation on a short array."""
        self.widest = 1
        """The most numbers that one array has held for one point."""

    def __call__(self, term: Term) -> Array:
        seconds_left()
        try:
            with np.errstate(all="ignore"):
                return self._value(term, self._top)
        except RecursionError:
            raise GaveUp("a definition refers to itself too often to be evaluated") from None

    def residuals(self, formula: Term) -> list[Array]:
        """The difference between the sides of each equation that the formula asserts, one to a row."""
        with np.errstate(all="ignore"):
            return [each.reshape(-1, each.shape[-1]) for each in self._residuals(formula, self._top)]

    def _residuals(self, formula: Term, frame: _Frame) -> Iterator[Array]:
        match formula.op, formula.args:
            case "eq", (left, right):
                yield self._value(left, frame) - self._value(right, frame)
            case "and", parts:
                for part in parts:
                    yield from self._residuals(part, frame)
            case "implies", (premise, conclusion):
                for each in self._residuals(conclusion, frame):
                    yield np.where(self._value(premise, frame) > 0, each, 0.0)
            case "forall_index", (size, body):
                inner, inside = self._range(size, frame)
                yield from (np.where(inside, each, 0.0) for each in self._residuals(body.args[0], inner))

    def _value(self, term: Term, frame: _Frame) -> Array:
        frame = frame if term.loose else self._top
        if (value := frame.known.get(term)) is None:
            value = frame.known[term] = self._compute(term, frame)
            self.work += 1 + value.size / 3000
            if value.size and term.sort is not Sort.POINT:
                self.widest = max(self.widest, value.size // value.shape[-1])
            if value.size > _MOST_CELLS or value.ndim > _MOST_AXES or self.work > _MOST_WORK:
                raise GaveUp("the statement is too large to be evaluated at this size")
        return value

    def _compute(self, term: Term, frame: _Frame) -> Array:
        op, args = term.op, term.args
        if op == "bound":
            return frame.variables[int(term.data)]
        if op in {"num", "pi"}:
            return _number(term)
        if op in _OVER_A_RANGE:
            (join, neutral), (inner, inside) = _OVER_A_RANGE[op], self._range(args[0], frame)
            each = np.where(inside, self._value(args[1].args[0], inner), neutral)
            return np.asarray(join.reduce(each, axis=0, initial=neutral))
        if op in _OF_A_MATRIX:
            return self._of_a_matrix(term, frame)
        if op == "ite":
            test = self._value(args[0], frame)
            if test.shape[-1] == 1 and (test > 0).all():  # This ends a recursion.
                return self._value(args[1], frame)
            then, otherwise = (self._value(arg, frame) for arg in args[1:])
            return np.where(test > 0, then, np.where(test < 0, otherwise, np.nan))
        if any(arg.op == "lambda" for arg in args):
            return self._of_a_function(term, frame)
        return self._applied(term, [self._value(arg, frame) for arg in args], frame)

    def _applied(self, term: Term, parts: list[Array], frame: _Frame) -> Array:
        if term.op in SYMBOLS:
            return self._symbol(term, parts, frame)
        if term.op in RELATIONS:
            self.work += 4
            return compared(term.op, *parts)
        if term.op in _REPEATED:
            join, empty = _REPEATED[term.op]
            return reduce(join, parts) if parts else np.array([float(empty)])
        match term.op, parts:
            case "pow", [x]:
                return x ** float(term.data)
            case "root", [x]:
                return np.asarray(np.copysign((abs(x) if term.data % 2 else x) ** (1 / term.data), x))
            case "component", [point, index]:
                return _picked(point, index)
        return _PLAIN[term.op](*parts)

    def _symbol(self, use: Term, parts: list[Array], frame: _Frame) -> Array:
        if (body := self._definitions.get(use.data)) is not None:
            for _ in parts:
                body = body.args[0]
            return self._value(body, _Frame(tuple(reversed(parts)), frame.axes))
        if use.data in self._tables:
            self.work += 2 * len(parts)
            return self._tables[use.data](*parts)
        self.work += 4
        if use.args[0].sort is Sort.POINT:
            return self._functions[use.data](parts[0])
        return self._functions[use.data](np.stack(np.broadcast_arrays(*parts), axis=-1))

    def _range(self, size: Term, frame: _Frame) -> tuple[_Frame, Mask]:
        """A frame with an index that runs up to the largest size, and where it lies below its own."""
        sizes = self._value(size, frame)
        count = np.fmax.reduce(sizes, axis=None, initial=0)
        if count > MAX_TERMS or count * sizes.shape[-1] * math.prod(map(len, frame.variables)) > _MOST_CELLS:
            raise GaveUp("the statement is too large to be evaluated at this size")
        self.work += 3
        inner = frame.along(np.arange(count, dtype=np.float64)[:, None])
        return inner, inner.variables[0] < sizes

    def _of_a_function(self, term: Term, frame: _Frame) -> Array:
        if term.op == "forall":
            return self._for_all(term, frame)
        size, body, *others = term.args
        if term.op == "point_of":
            inner, inside = self._range(size, frame)
            return np.moveaxis(np.where(inside, self._value(body.args[0], inner), 0.0), 0, -1)
        (use,), parts = body.args, [self._value(arg, frame) for arg in others]
        if use.op != "real" or use.data not in self._functions or not _is_the_variable(*use.args):
            raise GaveUp("only an unknown function's own gradient and class can be evaluated")
        function = self._functions[use.data]
        self.work += 10
        if term.op == "gradient":
            return _picked(function.gradient(parts[0]), parts[1])
        return function.margin(term.op, parts[0] if parts else np.zeros(1))

    def _for_all(self, formula: Term, frame: _Frame) -> Array:
        """The least margin at some samples, which is a guess."""
        (body,) = formula.args
        if (known := folded(formula, has_chance=False)) and (
            name := next(iter(formula.names))
        ) in self._functions:
            return self._functions[name].margin(known.construct, np.zeros(1))
        length = max((each.shape[-1] for each in self._landmarks), default=1)
        length = length if body.variable is Sort.POINT else 1
        directions = np.unique([*np.eye(length)[:3], np.ones(length), (-1.0) ** np.arange(length)], axis=0)
        steps = (_OFFSETS[:, None, None] * directions).reshape(-1, 1, length)
        centres = [np.zeros(1), *(each for each in self._landmarks if each.shape[-1] == length)][:4]
        samples = np.concatenate(np.broadcast_arrays(*(centre + steps for centre in centres)))
        if body.variable is not Sort.POINT:
            samples = np.round(samples[..., 0]) if body.variable is Sort.INTEGER else samples[..., 0]
        inner = frame.along(samples)
        if len(samples) * samples[0].size * math.prod(map(len, frame.variables)) > _MOST_CELLS:
            raise GaveUp("the statement has too many quantifiers to be evaluated")
        margins = self._value(body.args[0], inner) + np.zeros([1] * inner.axes)
        return np.asarray(np.where(margins == 0, 1, margins).min(axis=0))  # A sample may overflow.

    def _of_a_matrix(self, term: Term, frame: _Frame) -> Array:
        size, cells, *indices = term.args
        if cells in self._inverses and indices:
            return self._entry(self._inverses[cells], indices, frame)
        outer = frame if cells.loose else self._top
        rows, in_rows = self._range(size, outer)
        inner, in_columns = self._range(size, rows)
        if size.loose or not len(in_rows) or in_rows.shape[-1] > 1:
            raise GaveUp("only a matrix of one positive size can be evaluated")
        matrix = np.moveaxis(
            self._value(cells.args[0].args[0], inner) * in_rows * in_columns, (1, 0), (-2, -1)
        )
        undefined = np.where(np.isfinite(matrix).all(axis=(-2, -1)), 0.0, np.nan)
        matrix = np.where(np.isfinite(matrix), matrix, 0.0).clip(-1e100, 1e100)
        self.work += 15 + matrix.size / 50
        if term.op == "determinant":
            return np.asarray(np.linalg.det(matrix) + undefined)
        if term.op == "inverse":
            is_regular = (abs(np.linalg.det(matrix)) + undefined > 1e-13)[..., None, None]
            inverse = np.linalg.inv(np.where(is_regular, matrix, np.eye(len(in_rows))))
            inverse = np.where(is_regular, inverse, np.nan)
            if not cells.loose:
                self._inverses[cells] = inverse
            return self._entry(inverse, indices, frame)
        mirrored = np.swapaxes(matrix, -2, -1)
        spectrum = np.linalg.eigvalsh((matrix + mirrored) / 2) + undefined[..., None]
        if term.op == "eigenvalue":
            return np.asarray(spectrum[..., -1])
        norm = abs(spectrum).max(axis=-1)
        symmetry = compared("eq", norm, norm + abs(matrix - mirrored).max(axis=(-2, -1)))
        sign = compared("lt" if term.op == "definite" else "le", norm, norm + spectrum[..., 0])
        return np.where(symmetry > 0, sign, np.minimum(symmetry, sign))

    def _entry(self, matrix: Array, indices: Sequence[Term], frame: _Frame) -> Array:
        row, column = (self._value(index, frame) for index in indices)
        return _picked(matrix.reshape(*matrix.shape[:-2], -1), row * matrix.shape[-1] + column)


@lru_cache(maxsize=1 << 10)
def _number(term: Term) -> Array:
    return np.array([approximate(term)])


def _is_the_variable(argument: Term, *others: Term) -> bool:
    """Whether this is the point that the nearest λ binds, or its only coordinate."""
    point, index = argument.args if argument.op == "component" else (argument, ZERO)
    return not others and index is ZERO and (point.op, point.data) == ("bound", 0)


def _picked(choices: Array, index: Array) -> Array:
    """The entry at this index along the last axis, or nan outside it."""
    inside = (index >= 0) & (index < choices.shape[-1])
    axes = max(choices.ndim - 1, index.ndim)
    places = np.where(inside, index, 0).astype(np.intp)[(None,) * (axes - index.ndim)][..., None]
    if not choices.shape[-1]:
        return np.full(index.shape, np.nan)
    picked = np.take_along_axis(choices[(None,) * (axes + 1 - choices.ndim)], places, axis=-1)
    return np.where(inside, picked[..., 0], np.nan)

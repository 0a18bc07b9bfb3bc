"""Draws a declared vector, matrix or random variable so that it meets the simple hypotheses on it.

Those are bounds on its entries or on its Euclidean norm, the sum of its entries, symmetry and definiteness.
Any other hypothesis is left to chance.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from farcheck.commands.prove.testing.draws import interval_of, values_within
from farcheck.proof.kernel.logic.binders import apply, fresh
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import Term, conjuncts, subterms
from farcheck.proof.kernel.oracles.balls import approximate
from farcheck.proof.syntax.structures import vectors

Array = NDArray[np.float64]

KINDS = 7
"""Each kind of draw takes its entries from another list of values. The first has the simplest."""
_WIDEST_SPREAD = 2.0**12
"""A matrix's entries differ by at most this factor, but for zeros. Sound solvers lose the smaller ones."""
_SHARES = 2**20
"""Entries with a given sum are whole multiples of that sum over this, so that they add up exactly."""


class ArrayDraw:
    """Draws the values of one symbol, given hypotheses in which all that is known already has its value."""

    def __init__(self, symbol: Term, name: str, hypotheses: Sequence[Term]) -> None:
        """`symbol` is the whole vector or matrix."""
        self._symbol, self._name = symbol, name
        self._shown = conjuncts(*(each for each in hypotheses if name in each.names))
        self._core = [part for each in self._shown for part in _at_any_index(lower(each))]

    def __call__(self, shape: tuple[int, ...], kind: int, random: np.random.Generator, dtype: str) -> Array:
        for op, strictly in (("matrix_definite", True), ("matrix_semidefinite", False)):
            if any(each.op == op and each.args[0] is self._symbol for each in self._shown):
                return _gram(shape[0], kind, random, strictly)
        for axis, total in self._sums():
            return total * _shares(shape, axis, kind, random, self._entry_bounds()[2])
        array = self._entries(shape, kind, random, dtype)
        if self._is_symmetric():
            array = np.triu(array) + np.triu(array, 1).T
        return self._within_norm(array, random) if len(shape) == 1 else array

    def _is_symmetric(self) -> bool:
        sides = {self._symbol, vectors.transpose(self._symbol)}
        return any(each.op == "matrix_eq" and set(each.args) == sides for each in self._shown)

    def _is_any_entry(self, term: Term) -> bool:
        """Whether this is the symbol at indices that are bound, and different from each other."""
        is_bound = all(index.op == "bound" or "#" in str(index.data) for index in term.args)
        return (
            term.op == "real" and term.data == self._name and is_bound and len({*term.args}) == len(term.args)
        )

    def _entry_bounds(self) -> tuple[float, float, bool]:
        """The interval that holds every entry, and whether some bound on them is strict."""
        entries = [term for term in subterms(*self._core) if self._is_any_entry(term)]
        intervals = [(-math.inf, math.inf), *(interval_of(entry, self._core) for entry in entries)]
        is_strict = any(each.op == "lt" and not {*each.args}.isdisjoint(entries) for each in self._core)
        return max(low for low, _ in intervals), min(high for _, high in intervals), is_strict

    def _entries(self, shape: tuple[int, ...], kind: int, random: np.random.Generator, dtype: str) -> Array:
        low, high, is_strict = self._entry_bounds()
        lists = values_within(low, high, dtype) or [[0.0]]
        values = np.array(lists[kind % len(lists)])
        inside = values[(low < values) & (values < high)]
        array = random.choice(inside if is_strict and inside.size else values, shape)
        if len(shape) > 1 and array.any():
            largest = array.flat[abs(array).argmax()]
            array[(array != 0) & (abs(array) * _WIDEST_SPREAD < abs(largest))] = largest
        return array

    def _sums(self) -> Iterator[tuple[int, float]]:
        """Each axis along which the entries have a given sum, with that sum."""
        for equation in (each for each in self._core if each.op == "eq"):
            for total, value in (equation.args, equation.args[::-1]):
                if (
                    total.op == "sum"
                    and not value.names
                    and self._is_any_entry(entry := total.args[1].args[0])
                ):
                    axes = [axis for axis, index in enumerate(entry.args) if index.op == "bound"]
                    yield from ((axis, approximate(value)) for axis in axes)

    def _within_norm(self, vector: Array, random: np.random.Generator) -> Array:
        low, high = interval_of(lower(vectors.norm(self._symbol)), self._core)
        squares = interval_of(lower(vectors.squared_norm(self._symbol)), self._core)
        low, high = max(low, math.sqrt(max(squares[0], 0))), min(high, math.sqrt(max(squares[1], 0)))
        length = float(np.linalg.norm(vector))
        if length == 0 or low <= length <= high:
            return vector
        return vector / length * random.uniform(low, high if high < math.inf else 2 * low)


def _at_any_index(formula: Term) -> Iterator[Term]:
    """The parts of a core formula, with a new symbol for each index that it quantifies over."""
    for part in conjuncts(formula):
        if part.op == "forall_index":
            yield from _at_any_index(apply(part.args[1], fresh("i", Sort.INTEGER)))
        else:
            yield part


def _gram(size: int, kind: int, random: np.random.Generator, strictly: bool) -> Array:
    """BBᵀ, plus a multiple of the identity if it must be definite. No entry needs rounding.

    Otherwise B may have fewer columns than rows, which makes the matrix singular.
    """
    columns = random.integers(0, size + 1) if kind % 2 else size + 1
    factor = (
        random.integers(-16, 17, (size, columns)) / 8 if kind else random.integers(-1, 2, (size, columns))
    )
    shift = 2.0 ** -random.integers(0, 5 if kind else 1) if strictly else 0.0
    scale = 2.0 ** random.integers(-8, 9) if kind > KINDS // 2 else 1.0
    return np.asarray(scale * (factor @ factor.T + shift * np.eye(size)))


def _shares(
    shape: tuple[int, ...], axis: int, kind: int, random: np.random.Generator, positive: bool
) -> Array:
    """Numbers that add up to 1 along an axis. The later kinds are the more uneven."""
    size, others = shape[axis], (*shape[:axis], *shape[axis + 1 :])
    parts = _SHARES if kind else 2 ** (2 + size.bit_length())
    weights = random.dirichlet(np.full(size, 4 / 2**kind), others)
    counts = random.multinomial(parts - size * positive, weights) + positive
    return np.moveaxis(counts / parts, -1, axis)

"""Turns columns of real parameters into values for all of a statement's symbols, at fixed sizes."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ZERO, Term, lift
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.tactics.points.arrays import PointBatch
from farcheck.proof.tactics.points.curves import Curves
from farcheck.proof.tactics.points.rounding import exact
from farcheck.proof.tactics.points.unknowns import Unknowns
from farcheck.proof.tactics.search.sampling import Array

Places = NDArray[np.intp]
_MOST_ENTRIES = 4096
_LONGEST_RECURRENCE = 70
_MOST_FREE = 40
"""A table with more entries than this has them tied."""


class EntryLayout(NamedTuple):
    """The choices that are made before any number is drawn."""

    sizes: Mapping[str, int]
    is_tied: bool = False
    """Whether a vector has only three values: its first entry, the rest of its first half, and the others.

    A sequence with a recurrence is tied by that instead, taken as an equation: that is often its worst case.
    """
    bend: Term = ZERO


class _Table(NamedTuple):
    first: tuple[int, ...]
    """The least index along each axis."""
    places: Places
    """The parameter behind each entry."""
    scale: int
    """The parameter that multiplies all entries. It is 1 unless an equation determines it."""


class Template:
    """The parameters of one layout. An array of them has a row for each, and a column for each point."""

    def __init__(self, unknowns: Unknowns, layout: EntryLayout) -> None:
        self.unknowns, self.layout = unknowns, layout
        self._sizes: dict[str, Callable[..., Array]] = {
            name: partial(np.array, [float(size)]) for name, size in layout.sizes.items()
        }
        self.equations = list(unknowns.equations)
        self._recurring = {name for names in unknowns.recurrences.values() for name in names}
        if layout.is_tied:
            self.equations += map(_as_equation, unknowns.recurrences)
        self.count = 0
        self.blocks: list[Places] = []
        """Groups of parameters that are of one kind, such as the entries of a vector."""
        self._curves = {name: self._coefficients(name) for name in unknowns.functions}
        names = [name for name in unknowns.free if name not in layout.sizes and name not in self._curves]
        self._tables = {name: self._table(name, span) for name, span in self._spans(names).items()}
        self.scales = [table.scale for table in self._tables.values()]

    def _new(self, count: int) -> Places:
        self.count += count
        self.blocks.append(np.arange(self.count - count, self.count))
        return self.blocks[-1]

    def _whole(self, size: Term) -> int:
        if not size.names <= {*self._sizes, *self.unknowns.definitions}:
            raise GaveUp("a size depends on more than whole numbers")
        value = PointBatch(self.unknowns.definitions, self._sizes, {})(lower(size))[0]
        if not 0 <= value <= _MOST_ENTRIES:
            raise GaveUp("a size is out of range")
        return int(value)

    def _coefficients(self, name: str) -> list[Places]:
        dimension = self.unknowns.dimensions.get(name)
        size = self.unknowns.free[name].arity if dimension is None else self._whole(dimension)
        if not size or self.unknowns.free[name].sort is not Sort.REAL:
            raise GaveUp(f"no formula can stand for {name}")
        return [self._new(count) for count in (size, size, 1, 1)]

    def _spans(self, names: list[str]) -> dict[str, list[range]]:
        """The indices of each table: those that its shape declares, or else all at which it is read."""
        free, shapes = self.unknowns.free, self.unknowns.shapes
        spans = {name: [range(self._whole(size)) for size in shapes.get(name, ())] for name in names}
        if open_ended := [name for name in names if free[name].arity and name not in shapes]:
            samples = np.arange(-1.0, 5.0)
            tables = {name: lambda *indices: samples for name in names}
            read = self._indices_read(
                tables, self._functions(np.ones((self.count, len(samples)))), open_ended
            )
            for name in open_ended:
                axes = list(zip(*read[name], strict=True)) or [(0,)] * free[name].arity
                spans[name] = [range(min(axis), max(axis) + 1) for axis in axes]
        return spans

    def _indices_read(
        self,
        tables: Mapping[str, Callable[..., Array]],
        functions: Mapping[str, Curves],
        names: Iterable[str],
    ) -> dict[str, set[tuple[int, ...]]]:
        read: dict[str, set[tuple[int, ...]]] = {name: set() for name in names}

        def noting(name: str, *indices: Array) -> Array:
            rows = np.stack(np.broadcast_arrays(*indices), axis=-1).reshape(-1, len(indices))
            read[name].update(map(tuple, np.unique(rows[np.isfinite(rows).all(axis=1)], axis=0).astype(int)))
            return tables[name](*indices)

        noted = {name: partial(noting, name) for name in read}
        batch = PointBatch(self.unknowns.definitions, {**self._sizes, **tables, **noted}, functions)
        for formula in self.unknowns.formulas:
            batch(formula)
        return read

    def _table(self, name: str, spans: list[range]) -> _Table:
        shape = [len(span) for span in spans]
        if math.prod(shape) > _MOST_ENTRIES:
            raise GaveUp(f"{name} would have too many entries")
        keys = np.indices(shape).reshape(len(shape), math.prod(shape))
        is_off_diagonal = keys[0] != keys[1] if len(shape) == 2 else np.zeros(keys.shape[1], dtype=bool)
        if name in self._recurring:
            if math.prod(shape) > _LONGEST_RECURRENCE:
                raise GaveUp(f"{name} would have too many entries")
        elif self.layout.is_tied or math.prod(shape) > _MOST_FREE:
            keys = np.sign(keys) + (2 * keys >= np.array(shape, dtype=int)[:, None])
        if name in self.unknowns.forms:
            keys = np.sort(keys, axis=0)
        codes, places = keys.T @ (_MOST_ENTRIES ** np.arange(len(shape))), np.zeros(keys.shape[1], np.intp)
        for chosen in (~is_off_diagonal, is_off_diagonal):
            distinct, which = np.unique(codes[chosen], return_inverse=True)
            places[chosen] = self._new(len(distinct))[which]
        self.count += 1
        return _Table(tuple(span.start for span in spans), places.reshape(shape), self.count - 1)

    def entries(self, parameters: Array) -> dict[str, Array]:
        """The entries of each table. The last axis runs over the points."""
        found = {}
        for name, table in self._tables.items():
            cells = parameters[table.places]
            if (
                self.unknowns.forms.get(name) == "semidefinite"
                and not self.layout.is_tied
                and cells.ndim == 3
            ):
                unit = np.eye(len(cells))[..., None]
                factor = np.tri(len(cells), k=-1)[..., None] * cells + unit
                cells = np.einsum("ikb,kb,jkb->ijb", factor, abs((cells * unit).sum(axis=0)), factor)
            cells = (abs(cells) if name in self.unknowns.positive else cells) * parameters[table.scale]
            found[name] = np.round(cells) if self.unknowns.free[name].sort is Sort.INTEGER else cells
        return found

    def numbers(self, parameters: Array) -> Array:
        """The numbers that a witness would show, one to a row."""
        rows = [parameters[places] for parts in self._curves.values() for places in parts]
        for name, cells in self.entries(parameters).items():
            _, distinct = np.unique(self._tables[name].places, return_index=True)
            rows.append(cells.reshape(-1, parameters.shape[1])[distinct])
        return np.concatenate([parameters[:0], *rows])

    def _functions(self, parameters: Array) -> dict[str, Curves]:
        return {
            name: Curves(
                parameters[squares].T,
                parameters[slopes].T,
                parameters[level[0]],
                parameters[weight[0]],
                self.layout.bend,
            )
            for name, (squares, slopes, level, weight) in self._curves.items()
        }

    def _lookups(self, entries: Mapping[str, Array]) -> dict[str, Callable[..., Array]]:
        return {name: partial(_looked_up, cells, self._tables[name].first) for name, cells in entries.items()}

    def batch(self, parameters: Array) -> PointBatch:
        with np.errstate(all="ignore"):
            entries = self.entries(parameters)
        landmarks = [np.atleast_2d(cells).T for cells in entries.values() if cells.ndim <= 2 and cells.size]
        tables = {**self._sizes, **self._lookups(entries)}
        return PointBatch(self.unknowns.definitions, tables, self._functions(parameters), landmarks)

    def witness(self, point: Array) -> Witness:
        """The exact values for one column of parameters. A name such as `x[0]` gives one entry."""
        parameters = np.stack([point, point], axis=1)
        entries, functions = self.entries(parameters), self._functions(parameters)
        sequences = [name for name in entries if entries[name].ndim > 1 and name not in self.unknowns.shapes]
        read = self._indices_read(self._lookups(entries), functions, sequences) if sequences else {}
        values = {name: lift(size) for name, size in self.layout.sizes.items()}
        for name, cells in sorted(entries.items()):
            for place in product(*map(range, cells.shape[:-1])):
                index = tuple(np.add(place, self._tables[name].first).astype(int).tolist())
                if name not in read or index in read[name]:
                    key = f"{name}[{','.join(map(str, index))}]" if index else name
                    values[key] = exact(cells[(*place, 0)])
        for name, curves in functions.items():
            values[name] = curves.exactly(self.unknowns.free[name].arguments, exact)
        return Witness(values)


def _as_equation(recurrence: Term) -> Term:
    size, body = recurrence.args
    return recurrence.with_args([size, body.with_args([Term("eq", *body.args[0].args)])])


def _looked_up(cells: Array, first: tuple[int, ...], *indices: Array) -> Array:
    """The entries at these indices, and nan outside the table."""
    if not indices:
        return cells
    places = [index - start for index, start in zip(indices, first, strict=True)]
    inside = np.ones(1, dtype=bool)
    for place, size in zip(places, cells.shape, strict=False):
        inside = inside & (place >= 0) & (place < size)
    if not cells.size:
        return np.full(inside.shape, np.nan)
    whole = [np.where(inside, place, 0).astype(np.intp) for place in places]
    if inside.shape[-1] == 1:
        found = cells[tuple(place[..., 0] for place in whole)]
    else:
        found = cells[(*whole, np.arange(cells.shape[-1]))]
    return found if inside.all() else np.where(inside, found, np.nan)

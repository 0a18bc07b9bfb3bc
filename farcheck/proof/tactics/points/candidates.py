"""Proposes exact points at which some formulas probably hold. The caller must certify them."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, islice, product

import numpy as np

from farcheck.proof.kernel.logic.binders import replace, substitute
from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.logic.derivative import derivative
from farcheck.proof.kernel.logic.functions import FUNCTIONS
from farcheck.proof.kernel.logic.sorts import SortError
from farcheck.proof.kernel.logic.terms import (
    FALSE,
    ONE,
    RELATIONS,
    SYMBOLS,
    ZERO,
    Term,
    conjuncts,
    is_integer,
    lift,
    subterms,
)
from farcheck.proof.kernel.oracles.balls import (
    PRECISIONS,
    Evaluation,
    Value,
    approximate,
    precision,
)
from farcheck.proof.kernel.oracles.smt.encoding import is_atom, visible
from farcheck.proof.syntax.functions import NOTATIONS
from farcheck.proof.tactics.search.anchors import simplest, tidy, zeros
from farcheck.proof.tactics.search.sampling import PointSearch, constants_in
from farcheck.proof.tactics.search.scalar import entails

MOST_CERTAIN = 8
"""How many points are offered at which Arb finds the formulas true."""
MOST_UNDECIDED = 40
"""How many are offered that an opaque atom keeps Arb from deciding."""
_GRID = 3000
_EXACT_TRIALS = 120
_SIMPLE = [
    lift(Fraction(text)) for text in ("0", "1", "-1", "2", "1/2", "-2", "-1/2", "3", "1/4", "10", "-10")
]
_EXTREME = [
    lift(sign * Fraction(10) ** k)
    for k in (-1, 2, -2, 3, -3, 6, -6, 12, -12, 40, -40, 200, -200)
    for sign in (1, -1)
]
_HUGE = [
    *(lift(10**k) for k in (4, 5, 7, 8, 9, 20, 80, 400, 900)),
    *(Term("exp", lift(k)) for k in (10**4, 10**5, 10**6, 6 * 10**6)),
]
"""Sizes at which floats overflow, in the point itself or in an exponential of it."""

Values = dict[Term, Term]


def _by_weight(count: int, choices: int) -> Iterator[list[int]]:
    """All tuples of indices below `choices`, in order of their sum."""

    def rows(length: int, weight: int) -> Iterator[list[int]]:
        if not length:
            yield []
            return
        for last in range(max(0, weight - (length - 1) * (choices - 1)), min(weight, choices - 1) + 1):
            yield from ([*row, last] for row in rows(length - 1, weight - last))

    return chain.from_iterable(rows(count, weight) for weight in range(count * (choices - 1) + 1))


def _special(term: Term, symbol: Term) -> Iterator[Term]:
    """The zeros of a term and of its derivative. The latter find where it touches zero without crossing."""
    yield from zeros(term, symbol)
    with suppress(GaveUp):
        yield from zeros(derivative(term, symbol), symbol)


class _TiesAreEqual(Evaluation):
    """Guesses that two numbers which Arb cannot tell apart are equal."""

    def _compare(self, relation: Term) -> bool | None:
        holds = super()._compare(relation)
        tied = holds is None and all(self.value(side) is not None for side in relation.args)
        return relation.op != "lt" if tied else holds


class _Finder:
    """Several sources of points.

    Each gives values to the free symbols, and equations determine the others.
    """

    def __init__(self, formulas: Sequence[Term]) -> None:
        self.formulas = formulas
        self.symbols = [
            term for term in subterms(*formulas) if term.op in {"real", "integer"} and not term.args
        ]
        self.parts = [term for term in subterms(*formulas) if not term.loose]
        self.search = PointSearch(formulas, self.symbols, constants_in(self.parts))
        self.free = self.search.free

    def complete(self, values: Values) -> Values | None:
        """Add the values that follow from equations. Return None if a value does not suit its symbol."""
        point = dict(values)
        for symbol, value in self.search.defined.items():
            if symbol not in point:
                point[symbol] = replace(value, point)
                if isinstance(exact := Evaluation().value(point[symbol]), Fraction):
                    point[symbol] = lift(exact)
        usable = all(
            not value.names and (is_integer(value) or not is_integer(s)) for s, value in point.items()
        )
        return point if usable else None

    def truth(self, point: Values, evaluation: Evaluation) -> bool | None:
        with suppress(GaveUp, SortError), precision(PRECISIONS[-1]):
            closed = substitute(self.search.formula, {symbol.data: value for symbol, value in point.items()})
            if all(evaluation.value(value) is not None for value in point.values()):
                return evaluation.truth(closed)
        return False

    def _plausible(self, rows: Sequence[Sequence[Term]]) -> Iterator[Values]:
        """The rows that floating point does not rule out, in their order."""
        floats = {value: approximate(value) for value in set(chain.from_iterable(rows))}
        columns = {v: np.array([floats[row[i]] for row in rows]) for i, v in enumerate(self.free)}
        margin = self.search.cloud(columns, len(rows)).margin(self.search.formula)
        unclear = np.flatnonzero(abs(margin) <= 1)[:_EXACT_TRIALS]
        for index in np.union1d(np.flatnonzero(margin > 1)[:MOST_CERTAIN], unclear):
            yield dict(zip(self.free, rows[index], strict=True))

    def _grid(self, values: Sequence[Term], count: int) -> list[list[Term]]:
        return [[values[i] for i in row] for row in islice(_by_weight(len(self.free), len(values)), count)]

    def simple(self) -> Iterator[Values]:
        """Points made of small whole numbers and halves."""
        # The second grid starts from ones, since hypotheses so often ask for positive values.
        rows = self._grid(_SIMPLE, _GRID) + self._grid([_SIMPLE[i] for i in (1, 4, 3, 0)], _GRID // 3)
        return self._plausible(rows)

    def _varied(self, choices: dict[Term, list[Term]]) -> Iterator[Values]:
        """One symbol at a special value, which may depend on the others, and those at simple ones."""
        rows = []
        others = self._grid(_SIMPLE[1:5] + _SIMPLE[:1], 24 if len(self.free) > 1 else 1)
        for base, (position, symbol) in product(others, enumerate(self.free)):
            values = dict(zip(self.free, base, strict=True))
            for value in choices[symbol]:
                with suppress(GaveUp, SortError):
                    closed = tidy(replace(value, values)) if value.names else value
                    rows.append([*base[:position], closed, *base[position + 1 :]])
        return self._plausible(rows)

    def boundaries(self) -> Iterator[Values]:
        """Points where a comparison is tight or an argument is zero, and points at the formulas' own
        constants.
        """
        parts = list(visible(self.formulas, set()))
        gaps = [part.args[0] - part.args[1] for part in parts if part.op in RELATIONS]
        gaps += [part.args[0] for part in parts if part.op in {"abs", "pow", "exp", "sigmoid", "Phi"}]
        constants = [part for part in self.parts if part.op in {"num", "pi"}][:12]
        found = {s: [z for gap in gaps[:40] for z in _special(gap, s)][:16] for s in self.free}
        return self._varied({s: list(dict.fromkeys(found[s] + constants)) for s in self.free})

    def extreme(self) -> Iterator[Values]:
        """Points with one very large or very small coordinate."""
        return self._varied(dict.fromkeys(self.free, _EXTREME))

    def far_out(self) -> Iterator[Values]:
        """Points beyond the range of floats, in one coordinate or in all. Only balls can test them."""
        if not any(part.op in FUNCTIONS or (part.op == "pow" and is_atom(part)) for part in self.parts):
            return  # Z3 finds a point for polynomials, wherever it lies.
        edges = dict.fromkeys([ZERO, *(part for part in self.parts if part.op == "num")][:4])
        groups = dict.fromkeys([tuple(self.free), *((symbol,) for symbol in self.free[:4])])
        for size, group in product(_HUGE, groups):
            near = [edge + side / size for edge in edges for side in (ONE, -ONE) if size.op == "num"]
            for value in [size, -size, *(near or [ONE / size])]:
                values = dict.fromkeys(self.free, ONE) | dict.fromkeys(group, value)
                if self._holds_in_balls(values):
                    yield {symbol: tidy(each) for symbol, each in values.items()}

    def _holds_in_balls(self, values: Values) -> bool:
        with suppress(GaveUp), precision(PRECISIONS[0]):
            point: dict[Term, Value] = {}
            for symbol, value in (values | self.search.defined).items():
                if (number := Evaluation(point).value(value)) is None:
                    return False
                point[symbol] = number
            return Evaluation(point).truth(self.search.formula) is True
        return False

    def periodic(self) -> Iterator[Values]:
        """Points near the formulas' constants at which a sine or cosine is 0 or ±1, or a floor jumps."""
        choices: dict[Term, list[Term]] = {symbol: [] for symbol in self.free}
        constants = [part for part in self.parts if part.op == "num"][:6]
        for part, symbol in product(self.parts, self.free):
            step = NOTATIONS[part.op].spacing if part.op in NOTATIONS else None
            if step is not None and part.names == symbol.names:
                (argument,) = part.args
                for constant in constants:
                    if math.isfinite(count := approximate(replace(argument, {symbol: constant}) / step)):
                        for k in range(math.floor(count) - 2, math.floor(count) + 4):
                            choices[symbol] += zeros(argument - step * k, symbol)
        if any(choices.values()):
            yield from self._varied({symbol: list(dict.fromkeys(found)) for symbol, found in choices.items()})

    def numeric(self) -> Iterator[Values]:
        """The shortest rationals near the best points of a random search."""
        cloud = self.search.climb(self.search.draw(2000), rounds=40, enough=8)
        margin = np.clip(np.trunc(cloud.margin(self.search.formula)), -1, 1)
        # Among equally good points, those of moderate size round to the simplest ones.
        sizes = sum((abs(np.log(abs(x) + 1e-3)) for x in cloud.columns.values()), np.zeros(cloud.size))
        rows = set()
        for index, bits in product(np.lexsort((sizes, -margin))[:24], (1, 3, 5, 7, 10, 14, 20, 30, 50)):
            if math.isfinite(sizes[index]):
                row = [Fraction(cloud.columns[symbol][index]) for symbol in self.free]
                rows.add(tuple(simplest(x - abs(x) / 2**bits, x + abs(x) / 2**bits) for x in row))
        ranked = sorted(rows, key=lambda row: (sum(len(str(x)) for x in row), row))
        return self._plausible([[lift(x) for x in row] for row in ranked])

    def other_roots(self) -> Iterator[Values]:
        """An equation determines a symbol by its first root. These points try the others."""
        several = [
            formula
            for formula in conjuncts(*self.formulas)
            if formula.op == "eq"
            and any(len(zeros(formula.args[0] - formula.args[1], s)) > 1 for s in self.search.defined)
        ]
        if several:
            # Under a connective, an equation is only tested.
            finder = _Finder([Term("or", f) if f in several else f for f in conjuncts(*self.formulas)])
            yield from filter(None, map(finder.complete, chain(finder.boundaries(), finder.periodic())))

    def solved(self, effort: int) -> Iterator[Values]:
        """The model that Z3 finds, if it finds one."""
        if model := entails(self.formulas, FALSE, effort).model:
            yield {symbol: model.get(symbol, _SIMPLE[1]) for symbol in self.free}
            yield {symbol: model.get(symbol, _SIMPLE[1]) for symbol in self.symbols}

    def trials(self) -> Iterator[Values]:
        """Complete points without repeats, from the cheap sources first."""
        quick, longer = partial(self.solved, 0), partial(self.solved, 1)
        sources: list[Callable[[], Iterator[Values]]]
        sources = [self.simple, self.boundaries, self.periodic, self.other_roots, quick]
        sources += [self.numeric, self.extreme, self.far_out, longer]
        seen = set()
        for source in sources if self.symbols else sources[:1]:
            seconds_left()
            with suppress(GaveUp, SortError):
                for point in map(self.complete, source()):
                    if point is not None and (key := tuple(point[s] for s in self.symbols)) not in seen:
                        seen.add(key)
                        yield point


def candidates(formulas: Sequence[Term]) -> Iterator[dict[str, Term]]:
    """Finitely many points, best first. Symbols with arguments get no value."""
    finder = _Finder(formulas)
    # With an opaque atom no point may be decidable, so the simple ones must not wait for better ones.
    opaque = any(part.op == "lambda" or (part.op in SYMBOLS and part.args) for part in finder.parts)
    waiting: list[dict[str, Term]] = []
    certain = undecided = 0
    for point in finder.trials():
        seconds_left()
        named = {symbol.data: point[symbol] for symbol in finder.symbols}
        holds = finder.truth(point, Evaluation())
        if holds:
            yield named
            if (certain := certain + 1) == MOST_CERTAIN:
                return
        elif holds is None and undecided < MOST_UNDECIDED:
            likely = finder.truth(point, _TiesAreEqual())
            if opaque and likely is not False:
                yield named
                if (undecided := undecided + 1) == MOST_UNDECIDED:
                    return
            elif likely and len(waiting) < MOST_CERTAIN:
                waiting.append(named)
    yield from waiting

"""Evaluates terms in floating point at many points at once. The results only guide a search."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.functions import FUNCTIONS
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import RELATIONS, Term, all_of, is_integer
from farcheck.proof.kernel.oracles.balls import approximate
from farcheck.proof.kernel.oracles.smt.encoding import is_atom
from farcheck.proof.syntax.functions import NOTATIONS
from farcheck.proof.tactics.search.anchors import zeros

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

ROUNDING = 2e-15
"""A generous bound on the relative error of one operation."""

_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "abs": np.abs,
    "neg": np.negative,
    **{name: each.numpy for name, each in NOTATIONS.items()},
}


def is_unknown(term: Term) -> bool:
    """Whether the term is a symbol, or something else that cannot be computed from its
    parts, such as a sum.
    """
    return is_atom(term) and term.op not in {"pi", "div", "pow", "root", *FUNCTIONS}


def unknowns(*terms: Term) -> list[Term]:
    """The symbols and opaque numbers that the values of terms or formulas depend on."""
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term not in found:
            found[term] = None
            for arg in () if is_unknown(term) else term.args:
                visit(arg)

    for term in terms:
        visit(term)
    return [term for term in found if is_unknown(term) and term.sort.fits(Sort.REAL)]


class Cloud:
    """Many points, stored as one column for each unknown.

    Each value comes with its estimated rounding error.
    """

    def __init__(self, columns: Mapping[Term, Array], size: int) -> None:
        self.columns, self.size = dict(columns), size
        self._known = {term: (column, ROUNDING * abs(column)) for term, column in columns.items()}

    def where(self, chosen: Mask | NDArray[np.intp]) -> "Cloud":
        size = len(np.arange(self.size)[chosen])
        return Cloud({term: column[chosen] for term, column in self.columns.items()}, size)

    def with_column(self, term: Term, column: Array) -> "Cloud":
        return Cloud(self.columns | {term: column}, self.size)

    def value(self, term: Term) -> tuple[Array, Array]:
        """The values, nan where undefined or unknown, and their errors."""
        if term not in self._known:
            seconds_left()
            with np.errstate(all="ignore"):
                value, error = self._compute(term)
                self._known[term] = value, error + ROUNDING * abs(value) + 1e-300
        return self._known[term]

    def _compute(self, term: Term) -> tuple[Array, Array]:
        if term.op in {"num", "pi"} or is_unknown(term):
            return np.full(self.size, approximate(term)), np.zeros(self.size)
        if term.op == "ite":
            (a, da), (b, db) = map(self.value, term.args[1:])
            test = self.margin(term.args[0]) > 0
            return np.where(test, a, b), np.where(test, da, db)
        parts = [self.value(arg) for arg in term.args]
        value, error = np.full(self.size, 1.0 if term.op == "mul" else 0.0), np.zeros(self.size)
        match term.op, parts:
            case "add", _:
                return sum((a for a, _ in parts), value), sum((da for _, da in parts), error)
            case "mul", _:
                for b, db in parts:
                    value, error = value * b, error * (abs(b) + db) + abs(value) * db
                return value, error
            case "div", [(a, da), (b, db)]:
                value = np.where(abs(b) > db, a / b, np.nan)
                return value, (da + abs(value) * db) / (abs(b) - db)
            case "max" | "min", [(a, da), (b, db)]:
                return (np.maximum if term.op == "max" else np.minimum)(a, b), np.maximum(da, db)
        (x, dx), function = parts[0], self._function(term)
        value = function(x)
        return value, np.fmax(abs(function(x + dx) - value), abs(function(x - dx) - value))

    @staticmethod
    def _function(term: Term) -> Callable[[Array], Array]:
        if term.op == "pow":
            return lambda x: x ** float(term.data)
        if term.op == "root":
            odd = term.data % 2
            return lambda x: np.copysign((abs(x) if odd else x) ** (1 / term.data), x)
        return _FUNCTIONS[term.op]

    def margin(self, formula: Term) -> Array:
        """How safely a formula holds, in units of rounding error: above 1 it is true, and below −1 false."""
        match formula.op, formula.args:
            case op, [left, right] if op in RELATIONS:
                gap, error = self.value(right - left)
                with np.errstate(all="ignore"):
                    ratio = np.nan_to_num(gap / error / 4, nan=0.0, posinf=0.0, neginf=0.0)
                # An exact tie goes the way of the relation.
                return np.asarray((-abs(ratio) if op == "eq" else ratio) + (-1e-9 if op == "lt" else 1e-9))
            case "and", parts:
                return reduce(np.minimum, map(self.margin, parts), np.full(self.size, np.inf))
            case "or", parts:
                return reduce(np.maximum, map(self.margin, parts), np.full(self.size, -np.inf))
            case "not", [part]:
                return -self.margin(part)
            case "implies", [premise, conclusion]:
                return np.maximum(-self.margin(premise), self.margin(conclusion))
            case "iff", [left, right]:
                return self.margin(Term("and", Term("implies", left, right), Term("implies", right, left)))
        return np.zeros(self.size)


def definitions(formulas: Iterable[Term], variables: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    """Solve each equation for one variable. No value mentions a variable that is solved for later."""
    taken: set[Term] = set()
    for formula in formulas:
        if formula.op == "eq":
            free = [v for v in variables if v not in taken]
            for variable in sorted(free, key=lambda v: (v not in formula.args, is_integer(v))):
                if found := zeros(formula.args[0] - formula.args[1], variable):
                    left, right = formula.args
                    other = right if left is variable else left
                    direct = variable in formula.args and variable not in unknowns(other)
                    yield variable, other if direct else found[0]
                    taken |= {variable, *unknowns(found[0])}
                    break


class PointSearch:
    """Draws seeded random points on many scales, and moves them towards where some formulas hold."""

    def __init__(
        self, formulas: Sequence[Term], variables: Sequence[Term], constants: Sequence[float]
    ) -> None:
        self.formula = all_of(formulas)
        parts = self.formula.args if self.formula.op == "and" else [self.formula]
        self.defined = dict(definitions(parts, variables))
        self.free = [variable for variable in variables if variable not in self.defined]
        self._centres = np.array([0.0, 1.0, -1.0, 0.5, *constants, *(-value for value in constants)])
        self._random = np.random.default_rng(0)

    def cloud(self, columns: Mapping[Term, Array], size: int) -> Cloud:
        """The points with these values for the free variables.

        The other variables follow from the equations.
        """
        cloud = Cloud({v: np.round(x) if is_integer(v) else x for v, x in columns.items()}, size)
        for variable, value in self.defined.items():
            cloud = cloud.with_column(variable, cloud.value(value)[0])
        return cloud

    def _steps(self, size: int, least: float, most: float) -> Array:
        return self._random.normal(size=size) * 10 ** self._random.uniform(least, most, size)

    def draw(self, size: int) -> Cloud:
        """Random points, some of them near the constants of the formulas or near each other."""
        random, columns = self._random, dict[Term, Array]()
        for variable in self.free:
            centres = [random.choice(self._centres, size), *columns.values()]
            near = np.array(centres)[random.integers(len(centres), size=size), np.arange(size)]
            kinds = [
                random.uniform(0, 1, size),
                abs(self._steps(size, -0.5, 1)),
                self._steps(size, -0.5, 1),
                self._steps(size, -4, 4),
                near + self._steps(size, -4, 0),
                centres[0] + self._steps(size, -2, 0) * np.maximum(abs(centres[0]), 1),
            ]
            columns[variable] = np.array(kinds)[random.integers(len(kinds), size=size), np.arange(size)]
        return self.cloud(columns, size)

    def score(self, cloud: Cloud) -> Array:
        """Zero where all formulas hold, and lower the further they are from it. An unclear formula scores
        low.
        """
        parts = self.formula.args if self.formula.op == "and" else [self.formula]
        margins = [cloud.margin(part) for part in parts]
        scores = (
            np.where(abs(m) > 1, np.minimum(m, 0), 0 if p.op == "eq" else -1e9)
            for p, m in zip(parts, margins, strict=True)
        )
        return sum(scores, np.zeros(cloud.size))

    def climb(self, cloud: Cloud, rounds: int, enough: int) -> Cloud:
        """Move each point at random, keeping the better moves, until `enough` of them meet the formulas."""
        score = self.score(cloud)
        for _ in range(rounds):
            seconds_left()
            if np.count_nonzero(score == 0) >= enough:
                break
            moved, scale = {}, 10 ** self._random.uniform(-4, 0.5, cloud.size)
            for variable in self.free:
                step = self._random.normal(size=cloud.size) * scale * (self._random.random(cloud.size) < 0.7)
                moved[variable] = cloud.columns[variable] + step * (abs(cloud.columns[variable]) + scale)
            trial = self.score(self.cloud(moved, cloud.size))
            better = (trial >= score) & (score < 0)
            score = np.where(better, trial, score)
            cloud = self.cloud(
                {v: np.where(better, moved[v], cloud.columns[v]) for v in self.free}, cloud.size
            )
        return cloud


def constants_in(terms: Iterable[Term]) -> list[float]:
    """The values of the closed numbers among some terms."""
    closed = (
        term for term in terms if not term.names and term.op in {"num", "pi", "div", "root", *FUNCTIONS}
    )
    return [value for value in dict.fromkeys(map(approximate, closed)) if abs(value) < 1e150][:24]

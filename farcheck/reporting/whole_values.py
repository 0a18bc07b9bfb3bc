"""Joins the entries of a witness, such as `x[0]`, into vectors, matrices, tables and distributions."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from farcheck.proof.kernel.logic.binders import apply
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import ZERO, Term
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.syntax.printing.scope import Scope
from farcheck.proof.syntax.structures import chance
from farcheck.proof.tactics.points.certify import assignment
from farcheck.proof.tactics.results import StepResult
from farcheck.reporting.witnesses import TEXT, ValueNotation, spell
from farcheck.support.errors import InputError
from farcheck.support.text import listing

Table = dict[tuple[Fraction, ...], object]
"""The values of a sequence or a random variable, by their arguments."""
_ENTRY = re.compile(r"([^[]*)\[((?:-?\d+(?:/[1-9]\d*)?, ?)*-?\d+(?:/[1-9]\d*)?)\]")
_MOST_ENTRIES = 10_000


class WholeValues:
    """A witness's values under the names that its statement declares."""

    def __init__(
        self, values: Mapping[str, object], statement: Statement, steps: Sequence[StepResult] = ()
    ) -> None:
        stated = (each.formula for step in steps for each in step.walk() if each.lemma is None)
        self.scope = Scope(*statement.formulas, *(formula for formula in stated if formula is not None))
        self._point = assignment(statement, Witness(values))
        self.by_name: dict[str, object] = {}
        """A vector is a list, a matrix is a list of rows, and any other family is a `Table`."""
        tables: dict[str, Table] = {}
        for key, value in values.items():
            if (entry := _ENTRY.fullmatch(key)) and key not in self.scope.uses:
                name, place = entry.groups()
                self.by_name[name] = tables.setdefault(name, {})
                tables[name][tuple(map(Fraction, place.split(",")))] = value
            else:
                self.by_name[key] = value
        for name, table in tables.items():
            with suppress(GaveUp, InputError):
                self.by_name[name] = self._shaped(name, table)
        self._weights = tables.get(chance.WEIGHT.data, {}) if self.scope.has_chance else {}
        self._random = {
            name: table
            for name, table in tables.items()
            if name in self.scope.random and table.keys() == self._weights.keys()
        }

    def size(self, size: Term) -> int:
        if (value := self._point(lower(size))).op != "num":
            raise GaveUp("a size is not a whole number")
        return int(value.data)

    def _shaped(self, name: str, table: Table) -> object:
        """The vector or matrix. An entry that the witness leaves out does not matter, and is given as 0."""
        matrix = self.scope.matrices.get((name, len(next(iter(table)))))
        if matrix is None:
            return table
        rows, columns = (range(self.size(size)) for size in (matrix.rows, matrix.columns))
        if len(rows) * len(columns) > _MOST_ENTRIES:
            return table
        rest = dict(table)
        cells = [
            [rest.pop((Fraction(i), Fraction(j))[: matrix.indices], ZERO) for j in columns] for i in rows
        ]
        return table if rest else cells if matrix.indices == 2 else [row[0] for row in cells]

    def phrases(
        self, symbol: Callable[[str], str], notation: ValueNotation, set_off: Callable[[str], str]
    ) -> Iterator[str]:
        """Such as `x = [1, 0]`, `f(x) = x[0]^2`, `a(1) = 2` and `X takes 1 with probability 1/2 and …`."""
        in_the_distribution = {*self._random, *chance.OWN_NAMES} if self._random else set()
        for name, value in self.by_name.items():
            if name in in_the_distribution:
                continue
            if isinstance(value, dict):
                for place, entry in value.items():
                    yield set_off(f"{symbol(name)}({', '.join(map(str, place))}) = {spell(entry, notation)}")
            elif isinstance(value, Term) and value.op == "lambda":
                variables, body = opened(value)
                arguments = ", ".join(map(notation.single, variables))
                yield set_off(f"{symbol(name)}({arguments}) = {notation.single(body)}")
            else:
                yield set_off(f"{symbol(name)} = {spell(value, notation)}")
        if names := list(self._random):
            subject = set_off(_together(list(map(symbol, names))))
            yield f"{subject} takes {self._distribution(names, notation, set_off)}"

    def _distribution(self, names: list[str], notation: ValueNotation, set_off: Callable[[str], str]) -> str:
        return listing(
            f"{set_off(_together([notation.single(self._random[name][outcome]) for name in names]))} "
            f"with probability {set_off(notation.single(weight))}"
            for outcome, weight in self._weights.items()
        )

    def as_text(self, name: str) -> str:
        """One value by itself."""
        if name in self._random:
            return self._distribution([name], TEXT, str)
        if not isinstance(table := self.by_name[name], dict):
            return spell(table)
        entries = (f"{_together(list(map(str, place)))}: {spell(value)}" for place, value in table.items())
        return f"{{{', '.join(entries)}}}"


def opened(function: Term) -> tuple[list[Term], Term]:
    """The variables of nested λs, under their own names, and the body."""
    variables = []
    while function.op == "lambda":
        variables.append(Term(function.variable.value, data=function.data))
        function = apply(function, variables[-1])
    return variables, function


def _together(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"

"""Finds out what a statement does at a witness, and has the kernel rule on it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from farcheck.proof.kernel.logic.binders import bind
from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime
from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.lowering import COMPARISONS, lower
from farcheck.proof.kernel.logic.sorts import Sort, SortError
from farcheck.proof.kernel.logic.statement import Signature, Statement
from farcheck.proof.kernel.logic.terms import Term, all_of
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.balls import approximate, decide
from farcheck.proof.kernel.oracles.points import Assignment, Given, at_point
from farcheck.proof.kernel.verdicts import Ruling, Verdict, at_counterexample, at_gap
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.syntax.from_sympy import Converter, convert
from farcheck.proof.syntax.operators import component
from farcheck.proof.tactics.derived import cut, follows
from farcheck.proof.tactics.points.closed import decided, with_limits_computed
from farcheck.proof.tactics.proving.citation import Lemma
from farcheck.proof.tactics.results import Point


class WitnessValues(Mapping[str, Given]):
    """A witness's values as the kernel takes them. Each is converted, and perhaps computed, on first use.

    A name such as `x[0,1]` gives one entry of the family `x`. Entries take precedence over a whole value.
    """

    def __init__(self, values: Mapping[str, object], signature: Signature) -> None:
        self._values, self._signature = values, signature
        self._entries: dict[str, list[str]] = {}
        for name in values:
            self._entries.setdefault(name.partition("[")[0], []).append(name)

    def __getitem__(self, name: str) -> Given:
        if self._entries[name] == [name]:
            declared = self._signature.get(name)
            return _given(self._values[name], declared.arguments if declared else ())
        table: dict[Fraction, Any] = {}
        for entry in (each for each in self._entries[name] if each != name):
            *path, last = map(Fraction, entry.partition("[")[2].removesuffix("]").split(","))
            row = table
            for index in path:
                row = row.setdefault(index, {})
            row[last] = convert(self._values[entry])
        return _frozen(table)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def _frozen(table: Any) -> Given:
    return (
        table if isinstance(table, Term) else tuple((index, _frozen(each)) for index, each in table.items())
    )


def _given(value: object, sorts: Sequence[Sort]) -> Given:
    if isinstance(value, list | tuple):
        return tuple((Fraction(index), _given(each, sorts[1:])) for index, each in enumerate(value))
    if not isinstance(value, sp.Lambda):
        return convert(value)
    arguments, body = value.variables, value.expr
    if isinstance(arguments[0], sp.MatrixSymbol):
        point = sp.Symbol(arguments[0].name)
        arguments, body = [point], body.replace(MatrixElement, lambda _, row, __: component(point, row))
    points = [each.name for each, sort in zip(arguments, sorts, strict=False) if sort is Sort.POINT]
    *variables, function = Converter(points=points).together([*arguments, body])
    for variable in reversed(variables):
        function = bind(variable, function)
    return function


def assignment(statement: Statement, witness: Witness) -> Assignment:
    return Assignment(statement.definitions, WitnessValues(witness.values, statement.signature()))


def example(statement: Statement, witness: Witness) -> Point | None:
    """The witness, if the hypotheses are defined and true there."""
    with _unless_it_cannot_be_evaluated():
        point = assignment(statement, witness)
        for hypothesis in statement.provisos:
            for formula in (defined(hypothesis, statement.definitions, tested=True), hypothesis):
                if (decision := decided(point(lower(formula)))) is None or not decision[0]:
                    return None
        return Point(_as_used(witness, statement), _display(point, witness.show))
    return None


def counterexample(statement: Statement, witness: Witness, lemmas: Sequence[Lemma] = ()) -> Point | None:
    """The witness, if the statement is refuted or undefined there."""
    found = ruling_at(statement, witness, lemmas)
    return None if found is None else found[1]


def ruling_at(
    statement: Statement, witness: Witness, lemmas: Sequence[Lemma] = (), any_gap: bool = False
) -> tuple[Ruling, Point] | None:
    """The ruling that the statement is refuted or undefined at the witness, and that point for the report.

    Where the goal is defined and true, the rest of the statement is looked at only if `any_gap` is set.
    """
    with _unless_it_cannot_be_evaluated():
        point = assignment(statement, witness)
        own = all_of([defined(statement.goal, statement.definitions), statement.goal])
        if not (any_gap and statement.conditions) and decide(point(lower(own))):
            return None
        facts = [_instance(lemma, witness) for lemma in lemmas]
        decision = cache(lambda formula: decided(point(formula), facts))

        def truth(formula: Term) -> bool | None:
            return None if (found := decision(formula)) is None else found[0]

        # The hypotheses come first, since most points that a search proposes fail there or not at all.
        if not all(map(truth, statement.allowed)):
            return None
        failing = next((each for each in statement.conditions if truth(lower(each)) is False), None)
        wanted = at_counterexample(statement) if failing is None else at_gap(statement, failing)
        theorems = []
        for formula in reversed(wanted):
            if (found := decision(formula)) is None or not found[0]:
                return None
            theorems.append(follows(point(formula), found[1]))
        theorem = follows(all_of(map(point, wanted)), *theorems)
        ruling = Ruling(
            Verdict.REFUTED if failing is None else Verdict.UNDEFINED, statement, theorem, point, failing
        )
        sides = _sides_that_differ(statement.goal, truth) if failing is None else ()
        return ruling, Point(_as_used(witness, statement), _display(point, [*witness.show, *sides]), failing)
    return None


def _sides_that_differ(goal: Term, truth: Callable[[Term], bool | None]) -> Sequence[Term]:
    """The two sides of a false goal, or of the first false comparison among its parts."""
    for part in goal.args if goal.op == "and" else ():
        with suppress(GaveUp, SortError):
            if part.op in COMPARISONS and truth(lower(part)) is False:
                return part.args
    return goal.args if goal.op in COMPARISONS else ()


def _as_used(witness: Witness, statement: Statement) -> Witness:
    """The witness without its values for symbols that the statement defines, which the kernel ignores."""
    defined_names = {definition.name for definition in statement.definitions}
    free = [name for name in witness.values if name.partition("[")[0] not in defined_names]
    # A subclass computes its values on demand, for many claims, and says itself which of them to show.
    if type(witness) is not Witness or len(free) == len(witness.values):
        return witness
    return replace(witness, values={name: witness.values[name] for name in free})


@contextmanager
def _unless_it_cannot_be_evaluated() -> Iterator[None]:
    """Leave the block if the witness lacks a value, or has one of the wrong sort or too large a size."""
    try:
        yield
    except OutOfTime:
        raise
    except (GaveUp, SortError):
        return


def _instance(lemma: Lemma, witness: Witness) -> Theorem:
    """The lemma's goal at the witness."""
    point = assignment(lemma.statement, witness)
    if any(decide(point(lower(condition))) is False for condition in lemma.statement.conditions):
        raise GaveUp("a claim that the witness cites is undefined there")
    for formula in (
        *lemma.theorem.hypotheses - {each.equation.formula for each in point.definitions},
        lemma.theorem.goal,
    ):
        point(formula)  # This fetches the values that are needed, so that the record holds no others.
    theorem = at_point(lemma.theorem, point.definitions, point.values)
    proofs = []
    for hypothesis in theorem.hypotheses:
        if (found := decided(hypothesis)) is None or not found[0]:
            raise GaveUp("the witness does not meet the hypotheses of a claim that it cites")
        proofs.append(follows(hypothesis, found[1]))
    return cut(theorem, *proofs)


def _display(point: Assignment, shown: Sequence[object]) -> dict[Term, float]:
    """The values of some quantities at the point, rounded. Those that cannot be computed are left out."""
    values: dict[Term, float] = {}
    for term in map(convert, shown):
        with suppress(GaveUp, ValueError):
            value = approximate(with_limits_computed(point(lower(term))).goal.args[1])
            if math.isfinite(value) and term.op != "num":
                values[term] = value
    return values

"""Puts a side condition into words, at a bounded length.

A side condition is a formula that the kernel built, and may be huge. It is taken apart into requirements,
each of which concerns one denominator, index or argument, and the one that fails is named.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from farcheck.proof.kernel.logic.binders import apply, bind
from farcheck.proof.kernel.logic.budget import GaveUp, deadline
from farcheck.proof.kernel.logic.functions import domain
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import (
    FALSE,
    SYMBOLS,
    ZERO,
    Term,
    all_of,
    any_of,
    conjuncts,
    eq,
    is_integer,
    le,
    lt,
    negate,
    subterms,
)
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.syntax.structures import chance, ranges, vectors
from farcheck.proof.syntax.structures.folding import folded
from farcheck.proof.syntax.structures.rewriting import replaced
from farcheck.proof.tactics.points.certify import assignment
from farcheck.proof.tactics.points.closed import decided
from farcheck.proof.tactics.results import StepResult
from farcheck.reporting.medium import Medium
from farcheck.reporting.readable_conditions import readable
from farcheck.support.errors import InputError

_SEARCH_SECONDS = 0.5
"""How long the search for the requirements that fail may take, for all conditions of a statement together."""
_MOST_TRIED = 200
_MOST_NAMED = 3
"""The most requirements, and the most guards around each, that a sentence names."""
_SHORT = 120
"""A condition with at most this many characters is shown whole."""


class _Requirement(NamedTuple):
    """An indivisible part of a side condition."""

    formula: Term
    source: Term
    """The same with its bound variables unnamed, as they are in the statement's own subterms."""
    guards: tuple[tuple[Term, Term | None], ...]
    """The implications, quantifiers and `or`s around it, outermost first, each with its variable if any."""

    def guarded(self) -> Term:
        """The formula that the requirement holds wherever it applies."""
        formula = self.formula
        for guard, variable in reversed(self.guards):
            if guard.op != "or":
                formula = guard.with_args(
                    [*guard.args[:-1], formula if variable is None else bind(variable, formula)]
                )
        return formula


class SideConditions:
    """Explains the side conditions of one statement and of its steps."""

    def __init__(self, statement: Statement, medium: Medium, steps: Sequence[StepResult] = ()) -> None:
        self._statement, self._medium = statement, medium
        self._steps = [each.formula for step in steps for each in step.walk() if each.formula is not None]
        self._has_chance = chance.SPACE in statement.hypotheses
        self._seconds = _SEARCH_SECONDS
        self._found: dict[tuple[Term, int], list[_Requirement]] = {}
        self._causes: dict[Term, Term] | None = None

    def formula(self, condition: Term, witness: Witness | None = None) -> str:
        """The condition if it is short, and otherwise the part of it that fails at the witness."""
        whole = self._medium.brief(_variable_first(readable(condition, self._medium.printer.scope)))
        if len(whole) <= _SHORT or len(parts := self._suspects(condition, witness)) > 1:
            return whole
        return self._medium.brief(_variable_first(parts[0].guarded()))

    def words(self, condition: Term, witness: Witness | None = None) -> str:
        """A clause such as `the denominator x must not be 0`."""
        suspects = self._suspects(condition, witness)
        clauses = "; ".join(dict.fromkeys(map(self._clause, suspects[:_MOST_NAMED])))
        return f"{clauses}; and more" if len(suspects) > _MOST_NAMED else clauses

    def _suspects(self, condition: Term, witness: Witness | None) -> list[_Requirement]:
        """The requirement that fails at the witness, or the first few if that cannot be told."""
        key = condition, id(witness)
        if key not in self._found:
            condition = readable(condition, self._medium.printer.scope)
            suspects = list(islice(self._requirements(condition, condition, ()), _MOST_NAMED + 1))
            if len(suspects) > 1 and witness is not None and (failing := self._failing(condition, witness)):
                suspects = [failing]
            self._found[key] = suspects
        return self._found[key]

    def _failing(self, condition: Term, witness: Witness) -> _Requirement | None:
        start = time.monotonic()
        try:
            with deadline(self._seconds), suppress(GaveUp, InputError):
                point = assignment(self._statement, witness)
                for each in islice(self._requirements(condition, condition, ()), _MOST_TRIED):
                    if (decision := decided(point(lower(each.guarded())))) is not None and not decision[0]:
                        return each
        finally:
            self._seconds -= time.monotonic() - start
        return None

    def _requirements(
        self, formula: Term, source: Term, guards: tuple[tuple[Term, Term | None], ...]
    ) -> Iterator[_Requirement]:
        match formula.op, formula.args:
            case "and", [_, *_]:
                for part, origin in zip(formula.args, source.args, strict=True):
                    yield from self._requirements(part, origin, guards)
            case "implies", [_, conclusion]:
                yield from self._requirements(conclusion, source.args[1], (*guards, (formula, None)))
            case "or", [first, *_] if self._cause(source) is None:
                # The first alternative is that all parts of an `and` or an `or` are defined.
                yield from self._requirements(first, source.args[0], (*guards, (formula, None)))
            case "forall" | "forall_index" | "eventually", [*_, body]:
                name, used = body.data, {variable.data for _, variable in guards if variable is not None}
                while name in used or name in formula.names or name in self._medium.printer.scope.uses:
                    name += "'"
                variable = Term(body.variable.value, data=name)
                inner = source.args[-1].args[0]
                yield from self._requirements(apply(body, variable), inner, (*guards, (formula, variable)))
            case _:
                yield _Requirement(formula, source, guards)

    def _cause(self, source: Term) -> Term | None:
        """The subterm of the statement that makes this requirement, or that has this index."""
        if self._causes is None:
            self._causes = {}
            defined = {each.name for each in self._statement.definitions}
            nodes = list(subterms(*self._statement.formulas, *self._steps))
            # The conditions of a sum over a range count its index from 0.
            sums = (node for node in nodes if node.op == "range_sum" and not node.loose)
            for node in [*nodes, *subterms(*(ranges.from_zero(*each.args)[1] for each in sums))]:
                for part in _made_by(node, defined):
                    self._causes.setdefault(part, node)
        return self._causes.get(source)

    def _clause(self, requirement: _Requirement) -> str:
        show, guards, formula = self._medium.brief, [], requirement.formula
        for guard, variable in requirement.guards[-_MOST_NAMED:]:
            if guard.op == "or":
                guards.append("unless another part settles the formula")
            elif variable is None:
                guards.append(f"where {show(guard.args[0])}")
            elif (found := folded(guard, has_chance=False)) and found.construct == "range_forall":
                first, last, _ = ranges.ends(*guard.args)
                formula = replaced(formula, variable + first, variable)
                guards.append(f"for each {show(variable)} from {show(first)} to {show(last)}")
            elif guard.op == "forall_index" and guard.args[0] is chance.OUTCOMES and self._has_chance:
                formula = replaced(formula, variable, chance.OUTCOME)
                guards.append("almost surely")
            elif guard.op == "forall_index":
                guards.append(f"for each index {show(lt(variable, guard.args[0]))}")
            else:
                guards.append(f"for all {'large ' if guard.op == 'eventually' else ''}{show(variable)}")
        return ", ".join([*dict.fromkeys(guards), self._demand(formula, requirement.source)])

    def _demand(self, formula: Term, source: Term) -> str:
        show, cause = self._medium.brief, self._cause(source)
        if cause is None and source.op == "lt":
            cause = self._cause(source.args[0])
        match formula.op, formula.args, "" if cause is None else cause.op:
            case "matrix_definite", [matrix], _:
                return f"the matrix {show(matrix)} must be positive definite, since it is inverted"
            case "integrable", parts, _:
                return f"{show(Term(formula.data, *parts))} must exist"
            case "not", [Term(args=[below, _])], "div":
                return f"the denominator {show(below)} must not be 0"
            case "not", [Term(args=[Term(op="determinant") as determinant, _])], _ if found := folded(
                determinant, has_chance=False
            ):
                (matrix,) = (each for each in found.arguments if isinstance(each, Term))
                return f"the matrix {show(matrix)} is inverted, so its determinant must not be 0"
            case "matrix_eq", [_, matrix], _:
                return f"the matrix {show(matrix)} must be symmetric, since its eigenvalues are taken"
            case "differentiable", _, _:
                return f"{show(formula)} must hold, since a gradient is taken"
            case "or", [Term(args=[_, exponent]), Term(args=[Term(args=[base, _])])], "whole_power":
                return f"the base {show(base)} must not be 0 where the exponent {show(exponent)} is negative"
            case "le", [_, size], "eigenvalue":
                return f"an eigenvalue needs a matrix with entries, so {show(size)} must be at least 1"
            case "or", [Term(args=[_, base]), _], "rpow":
                return (
                    f"the base {show(base)} of a real power must be positive, or 0 with a positive exponent"
                )
            case "le", [_, size], "minimum":
                return f"a minimum or a maximum needs a term, so {show(size)} must be at least 1"
            case "le", [_, index], "entry" | "component" | "real" | "integer":
                return f"the index {show(index)} must not be negative"
            case "lt", [index, size], "entry" | "component" | "real" | "integer" if cause is not None:
                return f"the index {show(index)} must lie below {show(size)}, {self._extent(cause, source)}"
            case "le" | "lt", [low, high], function if cause is not None:
                return self._bound(formula.op, low, high, function, is_lower=source.args[1] is cause.args[0])
        if formula is FALSE:
            return "a derivative needs a smooth function, and an index of a definition must be whole"
        return f"{show(_variable_first(formula))} must hold"

    def _bound(self, relation: str, low: Term, high: Term, function: str, is_lower: bool) -> str:
        """Words for one end of a function's domain."""
        show = self._medium.brief
        if not is_lower:
            demand = f"{'lie below' if relation == 'lt' else 'be at most'} {show(high)}"
        elif low is ZERO:
            demand = "be positive" if relation == "lt" else "not be negative"
        else:
            demand = f"{'lie above' if relation == 'lt' else 'be at least'} {show(low)}"
        name = "an even root" if function == "root" else function
        return f"the argument {show(high if is_lower else low)} of {name} must {demand}"

    def _extent(self, cause: Term, source: Term) -> str:
        """What the bound on an index stands for."""
        if cause.op == "component":
            return "the dimension of its point"
        if cause.op != "entry":
            return f"the end of the range on which {self._medium.name(cause.data)} is defined"
        matrix, row, _ = cause.args
        side = "rows" if source is lt(row, matrix.shape[0]) else "columns"
        extent = "length" if vectors.is_vector(matrix) and side == "rows" else f"number of {side}"
        name = "what it indexes" if matrix.loose else self._medium.brief(matrix)
        return f"the {extent} of {name} (entries count from 0)"


def _made_by(node: Term, defined: set[str]) -> list[Term]:
    """The requirements that the top operator makes. An index stands for a bound that is set elsewhere."""
    match node.op, node.args:
        case "rpow", [base, exponent]:
            return [any_of([lt(0, base), all_of([eq(base, 0), lt(0, exponent)])])]
        case "whole_power", [base, exponent]:
            return [any_of([le(0, exponent), negate(eq(base, 0))])]
        case "minimum" | "eigenvalue", [size, _]:
            return [le(1, size)]
        case "entry", [matrix, row, column]:
            return [le(0, row), le(0, column), lt(row, matrix.shape[0]), lt(column, matrix.shape[1])]
        case "component", [_, index]:
            return [le(0, index), index]
        case op, indices if op in SYMBOLS and node.data in defined:
            whole = [index for index in indices if is_integer(index)]
            return [*(le(0, index) for index in whole), *whole]
    return conjuncts(domain(node))


def _variable_first(condition: Term) -> Term:
    """Turn `0 < x` into `x > 0`, which is how people write a condition."""
    if condition.op in {"lt", "le"} and not condition.args[0].names and condition.args[1].names:
        return Term({"lt": "gt", "le": "ge"}[condition.op], *reversed(condition.args))
    return condition

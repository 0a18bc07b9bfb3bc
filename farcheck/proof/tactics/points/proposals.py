"""Proposes points for `certify` to evaluate. A bad proposal costs time, and cannot change a verdict."""

from collections.abc import Iterator

from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.sorts import SortError
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import ONE, TRUE, Term, all_of, lift, negate, subterms
from farcheck.proof.kernel.oracles.points import Assignment
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.tactics.points.candidates import candidates

_SIZES = (1, 2, 3)


class _Partial(Assignment):
    """Makes a scalar unknown of each symbol or entry that has no value, such as `x[0,1]`."""

    def missing(self, use: Term) -> Term:
        if use.op == "point" or any(arg.op != "num" for arg in use.args):
            return super().missing(use)
        indices = ",".join(str(arg.data) for arg in use.args)
        return Term(use.op, data=f"{use.data}[{indices}]" if indices else use.data)


def points_to_try(statement: Statement, against: bool) -> Iterator[Witness]:
    """Points that may refute the statement if `against` is set, and otherwise may meet its hypotheses.

    Each sum, matrix and range is tried with the sizes 1, 2 and 3.
    """
    hypotheses, goal = list(map(lower, statement.provisos)), lower(statement.goal)
    conditions = all_of(map(lower, statement.conditions))
    wishes = [[*hypotheses, conditions, negate(goal)] if against else [*hypotheses, conditions]]
    if against and conditions is not TRUE:
        wishes.append([*statement.allowed, negate(conditions)])
    sizes = _sizes(statement, [*hypotheses, goal, conditions])
    for size in _SIZES if sizes else _SIZES[:1]:
        values = dict.fromkeys(sizes, lift(size))
        try:
            point = _Partial(statement.definitions, values)
            names = sorted(
                frozenset().union(*(point(each).names for each in [*hypotheses, conditions, goal]))
            )
            for wish in wishes:
                for found in candidates(list(map(point, wish))):
                    yield Witness({**values, **dict.fromkeys(names, ONE), **found})
        except OutOfTime:
            raise
        except (GaveUp, SortError):
            continue


def _sizes(statement: Statement, formulas: list[Term]) -> list[str]:
    """The free symbols on which the size of a sum, a matrix or a range depends."""
    bodies = [*formulas, *(definition.function for definition in statement.definitions)]
    sized = (node for node in subterms(*bodies) if len(node.args) > 1 and node.args[1].op == "lambda")
    names = {name for node in sized for name in node.args[0].names}
    for definition in reversed(statement.definitions):
        if definition.name in names:
            names = (names | definition.function.names) - {definition.name}
    return sorted(names)

"""Proposes points for `certify` to evaluate. A bad proposal costs time, and cannot change a verdict."""

import math
from collections.abc import Iterator

from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.sorts import SortError
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import ONE, TRUE, Term, all_of, lift, negate
from farcheck.proof.kernel.oracles.points import Assignment
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.tactics.points.candidates import candidates
from farcheck.proof.tactics.points.climbing import Wish
from farcheck.proof.tactics.points.layouts import DEEP, QUICK, drawn_points
from farcheck.proof.tactics.points.unknowns import Unknowns, sizes_in

_SIZES = (1, 2, 3)
_FEW_NAMES = 2
"""Beyond size 1 and this many unknown numbers, the scalar search is slow and adds little to drawn points."""


class _Partial(Assignment):
    """Makes a scalar unknown of each symbol or entry that has no value, such as `x[0,1]`."""

    def missing(self, use: Term) -> Term:
        if use.op == "point" or any(arg.op != "num" for arg in use.args):
            return super().missing(use)
        indices = ",".join(str(arg.data) for arg in use.args)
        return Term(use.op, data=f"{use.data}[{indices}]" if indices else use.data)


def points_to_try(statement: Statement, against: bool) -> Iterator[Witness]:
    """Points that may refute the statement if `against` is set, and otherwise may meet its hypotheses."""
    if against:
        yield from first_points(statement)
        yield from further_points(statement)
        return
    yield from _written_out(statement, against=False)
    if (unknowns := Unknowns(statement)).can_be_drawn:
        for stage in (QUICK, DEEP):
            yield from drawn_points(unknowns, Wish.EXAMPLE, stage)


def first_points(statement: Statement) -> Iterator[Witness]:
    """The points against the statement that are worth trying before a proof. For scalars, those are all."""
    if (unknowns := Unknowns(statement)).can_be_drawn:
        return drawn_points(unknowns, Wish.COUNTEREXAMPLE, QUICK)
    return _written_out(statement, against=True)


def has_further_points(statement: Statement) -> bool:
    return Unknowns(statement).can_be_drawn


def further_points(statement: Statement) -> Iterator[Witness]:
    """The points against the statement that take seconds to find."""
    if (unknowns := Unknowns(statement)).can_be_drawn:
        yield from drawn_points(unknowns, Wish.COUNTEREXAMPLE, DEEP)
        yield from _written_out(statement, against=True, most_names=_FEW_NAMES)


def _written_out(statement: Statement, against: bool, most_names: float = math.inf) -> Iterator[Witness]:
    """The points of the scalar statements that this one comes to at the sizes 1, 2 and 3."""
    hypotheses, goal = list(map(lower, statement.provisos)), lower(statement.goal)
    conditions = all_of(map(lower, statement.conditions))
    wishes = [[*hypotheses, conditions, negate(goal)] if against else [*hypotheses, conditions]]
    if against and conditions is not TRUE:
        wishes.append([*statement.allowed, negate(conditions)])
    sizes = sizes_in(statement, [*hypotheses, goal, conditions])
    for size in _SIZES if sizes else _SIZES[:1]:
        values = dict.fromkeys(sizes, lift(size))
        try:
            point = _Partial(statement.definitions, values)
            names = sorted(
                frozenset().union(*(point(each).names for each in [*hypotheses, conditions, goal]))
            )
            for wish in wishes if size == 1 or len(names) <= most_names else ():
                for found in candidates(list(map(point, wish))):
                    yield Witness({**values, **dict.fromkeys(names, ONE), **found})
        except OutOfTime:
            raise
        except (GaveUp, SortError):
            continue

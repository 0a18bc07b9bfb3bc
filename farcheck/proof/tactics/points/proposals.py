"""Proposes points for `certify` to evaluate. A bad proposal costs time, and cannot change a verdict."""

from collections.abc import Iterator
from contextlib import suppress

from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import TRUE, all_of, implies, lift, negate, subterms
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.tactics.points.candidates import candidates
from farcheck.proof.tactics.points.grounding import Grounding

_SIZES = (1, 2, 3)


def points_to_try(statement: Statement, against: bool) -> Iterator[Witness]:
    """Points that may refute the statement if `against` is set, and otherwise may meet its hypotheses.

    Each sum, matrix and range is tried with the sizes 1, 2 and 3.
    """
    formulas = [lower(each) for each in (*statement.hypotheses, statement.goal)]
    bodies = [*formulas, *(definition.function for definition in statement.definitions)]
    sized = (node for node in subterms(*bodies) if len(node.args) > 1 and node.args[1].op == "lambda")
    sizes = {name for node in sized for name in node.args[0].names}
    for size in _SIZES if sizes else _SIZES[:1]:
        with suppress(GaveUp):
            values = dict.fromkeys(sorted(sizes), lift(size))
            *hypotheses, goal = map(Grounding(statement.definitions, values, partial=True), formulas)
            conditions = all_of(map(defined, [*hypotheses, goal]))
            lenient = [implies(defined(each, tested=True), each) for each in hypotheses]
            wishes = [[*hypotheses, conditions, negate(goal)] if against else [*hypotheses, conditions]]
            if against and conditions is not TRUE:
                wishes.append([*lenient, negate(conditions)])
            names = sorted(frozenset().union(goal.names, *(hypothesis.names for hypothesis in hypotheses)))
            for wish in wishes:
                for point in candidates(wish):
                    yield Witness({**values, **dict.fromkeys(names, lift(1)), **point})

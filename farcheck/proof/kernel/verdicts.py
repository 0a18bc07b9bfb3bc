"""The only way to a verdict other than unknown: a `Ruling` exists only if its theorem establishes it."""

from dataclasses import dataclass
from enum import StrEnum

from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.plain import Final
from farcheck.proof.kernel.logic.rules import trust
from farcheck.proof.kernel.logic.sealing import ORACLES, hypotheses_of
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import FALSE, Term, all_of, negate
from farcheck.proof.kernel.logic.theorem import DoesNotFollow, Oracle, Theorem, require
from farcheck.proof.kernel.oracles.points import Assignment


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    UNKNOWN = "unknown"


def at_counterexample(statement: Statement) -> list[Term]:
    """What is true at a point that refutes the statement: all is defined, and only the goal is false."""
    return [*map(lower, [*statement.conditions, *statement.provisos]), negate(lower(statement.goal))]


def at_gap(statement: Statement, condition: Term) -> list[Term]:
    """What is true at a point where the statement is undefined: it is allowed, and a side condition fails."""
    require(condition in statement.conditions, "that is no side condition of the statement")
    return [*statement.allowed, negate(lower(condition))]


@dataclass(frozen=True)
class Ruling(Final):
    """A verdict on a statement, with the theorem that establishes it."""

    verdict: Verdict
    statement: Statement
    theorem: Theorem
    point: Assignment | None = None
    """Where the statement is refuted or undefined."""
    condition: Term | None = None
    """The side condition that fails there, if it is undefined."""

    def __post_init__(self) -> None:
        statement, point = self.statement, self.point
        require(type(statement) is Statement, "a statement is needed")
        if self.verdict in (Verdict.PROVED, Verdict.VACUOUS):
            require(point is None and self.condition is None, "that verdict is about all points")
            given = {*statement.allowed, *(each.equation.formula for each in statement.definitions)}
            goal = statement.promised if self.verdict == Verdict.PROVED else FALSE
        elif type(point) is Assignment and point.definitions == statement.definitions:
            require(
                self.verdict == (Verdict.REFUTED if self.condition is None else Verdict.UNDEFINED),
                "a point shows no such thing",
            )
            wanted = (
                at_counterexample(statement) if self.condition is None else at_gap(statement, self.condition)
            )
            given, goal = set(), all_of(map(point, wanted))
        else:
            raise DoesNotFollow("a point is needed, under the statement's definitions")
        require(hypotheses_of(self.theorem) <= given, "the theorem assumes more than the statement does")
        require(self.theorem.goal is goal, "the theorem is about something else")

    @property
    def oracles(self) -> tuple[Oracle, ...]:
        """The oracles that the verdict rests on, those behind its lemmas included."""
        used = {ORACLES.get(each.rule) for each in self.theorem.history()}
        return tuple(
            each for each in Oracle if each in used or (each is Oracle.POINTS and self.point is not None)
        )

    @property
    def trusted(self) -> list[Statement]:
        """The statements that the verdict takes on trust."""
        return [each.arguments[1] for each in self.theorem.history() if each.rule == trust.__name__]

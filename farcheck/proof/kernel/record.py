"""A ruling's derivation as plain data, and its replay by the kernel alone."""

from typing import Any, NamedTuple

from farcheck.proof.kernel.logic import axioms, laws, rules
from farcheck.proof.kernel.logic.sealing import RULES as RULES
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.logic.theorem import Theorem, require
from farcheck.proof.kernel.oracles import balls, bisection, field, points
from farcheck.proof.kernel.oracles.series import limit_rules
from farcheck.proof.kernel.oracles.smt import refutation
from farcheck.proof.kernel.oracles.sums import normal_form
from farcheck.proof.kernel.verdicts import Ruling, Verdict

MAKERS = (rules, axioms, laws, refutation, balls, bisection, field, normal_form, limit_rules, points)
"""The modules that fill `RULES`."""


class Earlier(NamedTuple):
    """Stands for the theorem of an earlier line, among the arguments of a rule."""

    line: int


class Inference(NamedTuple):
    """One line of a derivation: a rule, what it was given, and what it concluded."""

    rule: str
    arguments: tuple[Any, ...]
    hypotheses: frozenset[Term]
    goal: Term


class ProofRecord(NamedTuple):
    """A verdict and its derivation, whose last line is its theorem. Nothing in it is believed."""

    verdict: Verdict
    statement: Statement
    lines: tuple[Inference, ...]
    values: points.Values | None
    condition: Term | None


def record_of(ruling: Ruling) -> ProofRecord:
    """The inferences that the ruling needs, and none of those that were tried and led nowhere."""
    places: dict[Theorem, Earlier] = {}
    lines: list[Inference] = []
    for theorem in ruling.theorem.history():
        arguments = tuple(places[each] if isinstance(each, Theorem) else each for each in theorem.arguments)
        places[theorem] = Earlier(len(lines))
        lines.append(Inference(theorem.rule, arguments, theorem.hypotheses, theorem.goal))
    values = None if ruling.point is None else ruling.point.values
    return ProofRecord(ruling.verdict, ruling.statement, tuple(lines), values, ruling.condition)


def replay(record: ProofRecord) -> Ruling:
    """Apply each rule and ask each oracle again. Raises if any line or the verdict does not follow."""
    theorems: list[Theorem] = []

    def argument(each: object) -> object:
        if not isinstance(each, Earlier):
            return each
        require(0 <= each.line < len(theorems), "a line may use only the lines before it")
        return theorems[each.line]

    for number, line in enumerate(record.lines):
        require(line.rule in RULES, f"line {number} names no rule")
        theorem = RULES[line.rule](*map(argument, line.arguments))
        same = theorem.goal is line.goal and theorem.hypotheses == line.hypotheses
        require(same, f"line {number} is not what {line.rule} gives")
        theorems.append(theorem)
    require(theorems, "the record is empty")
    given = record.statement
    # The statement is built again, so that its side conditions are worked out here.
    statement = Statement(given.definitions, given.hypotheses, given.goal)
    point = None if record.values is None else points.Assignment(statement.definitions, dict(record.values))
    return Ruling(record.verdict, statement, theorems[-1], point, record.condition)

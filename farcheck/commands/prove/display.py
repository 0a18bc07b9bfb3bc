"""An answer as JSON, for `--json` and for answer.json."""

from farcheck.commands.prove.answer import Answer
from farcheck.proof.tactics.results import Point, Verdict
from farcheck.reporting.declarations import statement_record
from farcheck.reporting.medium import terminal
from farcheck.reporting.side_conditions import SideConditions
from farcheck.reporting.view import step_text
from farcheck.reporting.whole_values import WholeValues
from farcheck.reporting.witnesses import spell
from farcheck.support.output import to_json


def as_json(answer: Answer) -> str:
    """Formulas and values are given as text, in the syntax that `farcheck prove` reads."""
    result, statement = answer.result, answer.result.statement
    medium = terminal().about(statement, answer.steps)
    conditions = SideConditions(statement, medium, answer.steps)
    steps = [
        {
            "step": step_text(step, medium),
            "verdict": step.verdict,
            "method": step.method,
            "note": step.note,
            "counterexample": _values(step.point, answer),
            "requirement": _requirement(step.point, conditions),
        }
        for step in answer.steps
    ]
    fields = {
        "verdict": answer.verdict,
        "holds": bool(answer),
        **statement_record(statement, medium),
        "counterexample": None if result.verdict == Verdict.PROVED else _values(result.point, answer),
        "example": _values(result.point, answer) if result.verdict == Verdict.PROVED else None,
        "condition": answer.condition,
        "requirement": _requirement(result.point, conditions),
        "reason": result.reason,
        "advice": answer.advice,
        "rests_on": result.rests_on,
        "oracles": result.oracles,
        "steps": steps,
        "gap": answer.gap,
    }
    return to_json(fields if answer.was_read else fields | {"claim": ""})


def _requirement(point: Point | None, conditions: SideConditions) -> str | None:
    if point is None or point.condition is None:
        return None
    return conditions.words(point.condition, point.witness)


def _values(point: Point | None, answer: Answer) -> dict[str, str] | None:
    if point is None:
        return None
    values = point.witness.values
    whole = WholeValues(values, answer.result.statement, answer.steps)
    return {
        name: whole.as_text(name) if name in whole.by_name else spell(values[name])
        for name in [*whole.by_name, *values]
    }

"""An answer as JSON, for `--json` and for answer.json."""

from farcheck.commands.prove.answer import Answer
from farcheck.proof.syntax.printing import plain
from farcheck.proof.tactics.results import Point, Verdict
from farcheck.reporting.view import TERMINAL, step_text
from farcheck.reporting.witnesses import spell
from farcheck.support.output import to_json


def as_json(answer: Answer) -> str:
    """Formulas and values are given as text, in the syntax that `farcheck prove` reads."""
    result, statement = answer.result, answer.result.statement
    steps = [
        {
            "step": step_text(step, TERMINAL),
            "verdict": step.verdict,
            "method": step.method,
            "note": step.note,
            "counterexample": _values(step.point),
        }
        for step in answer.steps
    ]
    fields = {
        "verdict": answer.verdict,
        "holds": bool(answer),
        "claim": plain(statement.goal),
        "assume": [plain(hypothesis) for hypothesis in statement.hypotheses],
        "define": [plain(definition.shown) for definition in statement.definitions],
        "counterexample": None if result.verdict == Verdict.PROVED else _values(result.point),
        "example": _values(result.point) if result.verdict == Verdict.PROVED else None,
        "condition": answer.condition,
        "reason": result.reason,
        "advice": answer.advice,
        "rests_on": result.rests_on,
        "steps": steps,
        "gap": answer.gap,
    }
    return to_json(fields)


def _values(point: Point | None) -> dict[str, str] | None:
    if point is None:
        return None
    return {name: spell(value) for name, value in point.witness.values.items()}

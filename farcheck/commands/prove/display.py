"""An answer for the terminal, for a notebook and as JSON."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.terms import Term, all_of, eq, implies
from farcheck.proof.syntax.claim import Fact
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.printing import latex, plain
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.results import Closing, Point, StepResult, Verdict
from farcheck.support.errors import InputError
from farcheck.support.output import to_json
from farcheck.support.text import escape, printable

if TYPE_CHECKING:
    from farcheck.commands.prove.answer import Answer


@dataclass(frozen=True)
class _Notation:
    words: Callable[[str], str]
    formula: Callable[[Term], str]


_TERMINAL = _Notation(printable, plain)
_NOTEBOOK = _Notation(escape, lambda term: f"${latex(term)}$")


def turned(formula: Term) -> Term:
    """`0 < x` as `x > 0`, the way a condition is written."""
    if formula.op in {"lt", "le"} and not formula.args[0].names and formula.args[1].names:
        return Term({"lt": "gt", "le": "ge"}[formula.op], *reversed(formula.args))
    return formula


def as_text(answer: Answer) -> str:
    rows = (f"  {label:<9} {text}" for label, text in _rows(answer, _TERMINAL))
    return "\n".join([_headline(answer), *rows])


def as_markdown(answer: Answer) -> str:
    rows = "".join(
        f"\n- **{label}** {text}" if label else f"\\\n  {text}" for label, text in _rows(answer, _NOTEBOOK)
    )
    return f"**{_headline(answer)}**\n{rows}"


def as_json(answer: Answer) -> str:
    result, statement = answer.result, answer.result.statement
    steps = [
        {
            "step": _stated(step, _TERMINAL),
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
    return {name: _spelt(value) for name, value in point.witness.values.items()}


def _spelt(value: object) -> str:
    """A witness's number, family or function as text."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spelt, value))}]"
    with suppress(InputError):
        return plain(convert(value))
    return str(value)


def _headline(answer: Answer) -> str:
    if not answer.broken and not answer.gap:
        return answer.verdict + ", given facts taken on trust" * bool(answer.result.facts)
    fault = "the steps do not lead to it"
    if answer.broken:
        first = answer.broken[0]
        verb = "stalls" if answer.steps[first - 1].verdict == Verdict.UNKNOWN else "breaks"
        fault = f"the derivation {verb} at step {first}"
    return f"{answer.verdict}{', but' if answer.result.verdict == Verdict.PROVED else ', and'} {fault}"


def _rows(answer: Answer, show: _Notation) -> Iterator[tuple[str, str]]:
    result, statement = answer.result, answer.result.statement
    if result.claim.title:
        yield "title", show.words(result.claim.title)
    yield "claim", show.formula(statement.goal)
    yield from (("where", show.formula(definition.shown)) for definition in statement.definitions)
    yield from (("assuming", show.formula(hypothesis)) for hypothesis in statement.hypotheses)
    defined = {definition.name for definition in statement.definitions}
    signature = {name: use for name, use in statement.signature().items() if name not in defined}
    for kind in ("real", "integer"):
        if names := [name for name, use in signature.items() if use[0] == kind]:
            yield "for all", f"{kind} " + ", ".join(show.formula(Term(kind, data=name)) for name in names)
    if "e" in signature:
        yield "note", "e is a variable here; write exp(1) for Euler's number"
    for number, step in enumerate(answer.steps, 1):
        yield from _step_rows(f"step {number}", step, show)
    if answer.gap:
        yield "gap", show.words(answer.gap)
    yield from _grounds(answer, show)
    if answer.advice:
        yield "next", show.words(answer.advice)


def _grounds(answer: Answer, show: _Notation) -> Iterator[tuple[str, str]]:
    result = answer.result
    if result.verdict == Verdict.PROVED:
        last = next(step for step in result.proof if step.rule == Closing.GOAL)
        yield "by", show.words("the steps" if last.was_known and answer.steps else last.method)
        if result.statement.hypotheses:
            yield (
                "example",
                _at(result.point, show) if result.point else "none found that meets the assumptions",
            )
    elif result.point is not None:
        yield "at", _at(result.point, show)
    else:
        yield "because", show.words(result.reason)
        stuck = [step.stuck for step in result.proof if step.stuck is not None]
        if stuck and stuck[-1] is not lower(result.statement.goal):
            yield "stuck at", show.formula(stuck[-1])
    yield from (("trusting", _fact(fact, show)) for fact in result.facts)


def trusted_facts(answer: Answer) -> list[str]:
    """Each fact that the verdict takes on trust, in Markdown."""
    return [_fact(fact, _NOTEBOOK) for fact in answer.result.facts]


def _fact(fact: Fact, show: _Notation) -> str:
    stated = statement_of(fact)
    premises = all_of([*(each.shown for each in stated.definitions), *stated.hypotheses])
    return f"{show.words(fact.id)}: {show.formula(implies(premises, stated.goal))}"


def _step_rows(label: str, step: StepResult, show: _Notation) -> Iterator[tuple[str, str]]:
    note = f"  ({show.words(step.note)})" if step.note else ""
    yield label, f"{step.verdict:<9} {_stated(step, show)}{note}"
    if step.point is not None:
        yield "", f"{'':<9} at {_at(step.point, show)}"
    elif step.verdict != Verdict.PROVED:
        yield "", f"{'':<9} {show.words(step.method)}"
        for inner in step.steps:
            yield from _step_rows("", inner, show) if inner.verdict != Verdict.PROVED else ()


def _stated(step: StepResult, show: _Notation) -> str:
    if step.lemma is not None:
        return show.words(f"use {step.lemma.id}")
    return step.rule if step.formula is None else show.formula(step.formula)


def _at(point: Point, show: _Notation) -> str:
    values = [
        show.formula(eq(Term("real", data=name), value))
        if isinstance(value, Term)
        else show.words(f"{name} = {_spelt(value)}")
        for name, value in point.witness.values.items()
    ]
    text = ", ".join(values) or "any point"
    if point.condition is not None:
        return f"{text}, where {show.formula(turned(point.condition))} fails"
    shown = [
        f"{show.formula(term)} is {value:.10g}"
        for term, value in point.values.items()
        if term.args or term.data not in point.witness.values
    ]
    return f"{text}, where {' and '.join(shown)}" if shown else text

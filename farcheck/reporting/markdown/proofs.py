"""A checked proof as a nested list: each step, its verdict, and how that was decided."""

from collections.abc import Sequence
from textwrap import indent

from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.syntax.claim import Fact
from farcheck.proof.tactics.results import Closing, Obstacle, StepResult, Verdict
from farcheck.reporting.markdown.markup import Markup, math, prose
from farcheck.reporting.markdown.points import briefly
from farcheck.support.text import escape, listing

_MARKS = {
    Verdict.PROVED: "✓",
    Verdict.REFUTED: "❌ **False:**",
    Verdict.UNDEFINED: "❌ **Undefined:**",
}
_LEADS = {
    "Let": "Let",
    "Obtain": "Name such a value:",
    "Termwise": "Term by term,",
    "Induct": "By induction,",
    "Approach": "By the definition of a limit,",
    "Near": "From the limit,",
    "Quadratic": "As the matrix is (semi)definite,",
    "ByQuadratic": "From its quadratic form,",
    "Multiply": "Multiplying a known equation,",
    "MeanValue": "By the mean value theorem,",
    "Enclose": "By branch and bound,",
    "Chain": "By a chain,",
    Closing.GOAL: "The claim follows.",
    Closing.SIDE_CONDITIONS: "Every denominator, root and logarithm in the statement is defined.",
}
"""The words that open a step, by its rule."""
_FAILED_LEADS: dict[str, str] = {
    Closing.GOAL: "That the claim follows.",
    Closing.SIDE_CONDITIONS: "That the statement is defined.",
}
"""The words that take their place if the step was not proved."""


def numbered(steps: Sequence[StepResult], statement: Statement, markup: Markup) -> str:
    """The steps of a proof as a numbered list. The steps inside a step form a list inside its item."""
    markup, items = markup.about(statement), []
    for position, step in enumerate(steps, start=1):
        marker = f"{position}. "
        text = "\\\n".join(_lines(step, statement, markup))
        if step.steps:
            text += "\n\n" + numbered(step.steps, statement, markup)
        items.append(marker + indent(text, " " * len(marker)).lstrip())
    return "\n\n".join(items)


def stated(step: StepResult, markup: Markup) -> str:
    """What the step says: the lemma or the rule that it uses, and its formula."""
    own = markup if step.lemma is None else markup.about(None)  # A lemma has its own symbols and shapes.
    formula = "" if step.formula is None else own.inline(step.formula)
    if step.lemma is not None:
        trust = ", taken on trust" if isinstance(step.lemma, Fact) else ""
        values = [math(f"{own.latex(name)} := {markup.latex(value)}") for name, value in step.bindings]
        place = "" if step.at is None else f" at {markup.inline(step.at)}"
        given = f", with {listing(values)}" if values else ""
        return f"By {markup.cite(step.lemma)}{trust}{place}{given}{': ' if formula else '.'}{formula}"
    leads = _LEADS if step.verdict == Verdict.PROVED else _LEADS | _FAILED_LEADS
    return f"{leads.get(step.rule, '')} {formula}".strip()


def _lines(step: StepResult, statement: Statement, markup: Markup) -> list[str]:
    lines = [f"{_MARKS.get(step.verdict, '❔ **Not shown:**')} {stated(step, markup)}".rstrip()]
    if step.note:
        lines.append(prose(step.note))
    if step.point is not None:
        lines.append(briefly(step.point, statement, markup))
    if step.stuck is not None and step.obstacle is Obstacle.SIDE_CONDITION:
        lines.append(f"This was not shown: {markup.conditions.words(step.stuck)}.")
    elif step.stuck is not None and step.verdict == Verdict.UNKNOWN:
        lines.append(f"The solver stopped at {markup.medium.brief(step.stuck)}.")
    return [*lines, f"<sub>{_method(step)}</sub>"]


def _method(step: StepResult) -> str:
    if step.verdict == Verdict.UNKNOWN:
        return f"Why: {escape(step.method)}"
    subject = "Its hypotheses hold by" if step.lemma is not None else "Decided by"
    method = "what is known already" if step.was_known else step.method
    return f"{subject}: {escape(method)}"

"""A checked proof as a nested list: each step, its verdict, and how that was decided."""

from collections.abc import Sequence
from textwrap import indent

from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.syntax.claim import Fact
from farcheck.proof.tactics.results import Closing, StepResult, Verdict
from farcheck.reporting.markup import Markup, math, prose
from farcheck.reporting.points import briefly
from farcheck.support.text import escape, listing

WORDS = {Verdict.REFUTED: "false", Verdict.UNDEFINED: "undefined", Verdict.UNKNOWN: "not shown"}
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
_FAILED_LEADS: dict[str, str] = {
    Closing.GOAL: "That the claim follows.",
    Closing.SIDE_CONDITIONS: "That the statement is defined.",
}


def numbered(findings: Sequence[StepResult], statement: Statement, markup: Markup) -> str:
    """The steps of a proof; those inside a step are a list inside its item."""
    items = []
    for position, finding in enumerate(findings, start=1):
        marker = f"{position}. "
        text = "\\\n".join(_lines(finding, statement, markup))
        if finding.steps:
            text += "\n\n" + numbered(finding.steps, statement, markup)
        items.append(marker + indent(text, " " * len(marker)).lstrip())
    return "\n\n".join(items)


def broken(findings: Sequence[StepResult]) -> dict[int, StepResult]:
    """The steps that were not proved, by their number."""
    return {number: step for number, step in enumerate(findings, start=1) if step.verdict != Verdict.PROVED}


def faults(findings: Sequence[StepResult]) -> str:
    """Such as `steps 3 and 4 are false`; empty if every step holds."""
    phrases = []
    for verdict, word in WORDS.items():
        if numbers := [str(number) for number, step in broken(findings).items() if step.verdict == verdict]:
            many = len(numbers) > 1
            phrases.append(f"step{'s' * many} {listing(numbers)} {'are' if many else 'is'} {word}")
    return listing(phrases)


def stated(finding: StepResult, markup: Markup) -> str:
    """What the step says."""
    formula = "" if finding.formula is None else markup.inline(finding.formula)
    if finding.lemma is not None:
        trust = ", taken on trust" * isinstance(finding.lemma, Fact)
        values = [math(f"{markup.latex(name)} := {markup.latex(value)}") for name, value in finding.bindings]
        place = "" if finding.at is None else f" at {markup.inline(finding.at)}"
        given = f", with {listing(values)}" if values else ""
        return f"By {markup.cite(finding.lemma)}{trust}{place}{given}{': ' if formula else '.'}{formula}"
    leads = _LEADS if finding.verdict == Verdict.PROVED else _LEADS | _FAILED_LEADS
    return f"{leads.get(finding.rule, '')} {formula}".strip()


def _lines(finding: StepResult, statement: Statement, markup: Markup) -> list[str]:
    lines = [f"{_MARKS.get(finding.verdict, '❔ **Not shown:**')} {stated(finding, markup)}".rstrip()]
    if finding.note:
        lines.append(prose(finding.note))
    if finding.point is not None:
        lines.append(briefly(finding.point, statement, markup))
    if finding.stuck is not None and finding.verdict == Verdict.UNKNOWN:
        lines.append(f"The solver stopped at {markup.inline(finding.stuck)}.")
    return [*lines, f"<sub>{_method(finding)}</sub>"]


def _method(finding: StepResult) -> str:
    if finding.verdict == Verdict.UNKNOWN:
        return f"Why: {escape(finding.method)}"
    subject = "Its hypotheses hold by" if finding.lemma is not None else "Decided by"
    method = "what is known already" if finding.was_known else finding.method
    return f"{subject}: {escape(method)}"

"""Claims and results as plain text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from farcheck.commands.verify.outcome import Verification
from farcheck.commands.verify.pages import numeric
from farcheck.commands.verify.pages.papers import attribution, short_source
from farcheck.proof.syntax.claim import Claim, Fact
from farcheck.proof.syntax.printing import plain
from farcheck.proof.tactics.results import Result, StepResult, Verdict
from farcheck.reporting import points, steps
from farcheck.reporting.markup import figure
from farcheck.support.text import columns, counted
from farcheck.theorems import catalog


def catalogue(claims: Sequence[Claim]) -> str:
    """One line a claim: its id, recorded verdict, source and title."""
    return columns(
        [[c.id, _verdict(catalog.recorded_verdict(c), c), short_source(c), c.title] for c in claims]
    )


def summary(outcome: Verification) -> str:
    rows = [
        [
            id,
            _verdict(entry.result.verdict, entry.claim),
            f"on Torch: {numeric.tally(entry.evidence).strip('*')}",
        ]
        for id, entry in outcome.entries.items()
    ]
    verdicts = Counter(entry.result.verdict for entry in outcome.entries.values())
    counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict if verdicts[verdict])
    skipped = sum(entry.evidence.skipped is not None for entry in outcome.entries.values())
    ending = f"{counted(len(outcome.problems), 'problem')}." if outcome.problems else "All are as recorded."
    ending += f" The numeric check was skipped for {skipped}." * (skipped > 0)
    return f"{columns(rows)}\n\n{counted(len(rows), 'claim')}: {counts}. {ending}"


def details(result: Result) -> str:
    claim = result.claim
    return "\n".join(
        [f"{claim.id}: {claim.title}", *(f"  {label:<9} {text}" for label, text in _rows(result) if text)]
    )


def _verdict(verdict: str, claim: Claim) -> str:
    return f"{verdict} ({claim.fault})" if verdict == Verdict.REFUTED and claim.fault else verdict


def _rows(result: Result) -> Iterator[tuple[str, str]]:
    claim, statement, trusted = result.claim, result.statement, isinstance(result.claim, Fact)
    yield (
        "verdict",
        result.reason if trusted else f"{_verdict(result.verdict, claim)} {result.reason}".strip(),
    )
    yield "source", str(claim.source) if trusted else attribution(claim)
    yield "reading", claim.reading
    yield "claim", plain(statement.goal)
    yield from (("assuming", plain(each)) for each in statement.hypotheses)
    yield from (("where", plain(each.shown)) for each in statement.definitions)
    if result.point is not None and result.verdict != Verdict.PROVED:
        yield "witness", result.point.witness.note
        yield from (("witness", line) for line in points.in_plain(result.point, statement))
        yield from (
            ("there", f"{plain(term)} = {figure(value)}") for term, value in result.point.values.items()
        )
    yield from (("printed", line) for line in _steps(result.printed))
    yield from (("proof", line) for line in _steps(result.proof))
    yield "trusting", ", ".join(result.rests_on)
    yield "remark", claim.remark


def _steps(findings: Sequence[StepResult], prefix: str = "") -> Iterator[str]:
    for number, step in enumerate(findings, start=1):
        stated = step.rule if step.formula is None else plain(step.formula)
        stated = stated if step.lemma is None else f"by {step.lemma.id}: {stated}"
        word = steps.WORDS.get(step.verdict, "holds")
        yield f"{f'{prefix}{number}':<6} {word:<6} {stated}  [{step.method}] {step.note}".rstrip()
        yield from _steps(step.steps, f"{prefix}{number}.")

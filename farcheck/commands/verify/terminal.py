"""What `farcheck list`, `farcheck verify` and `farcheck show` print."""

from collections import Counter
from collections.abc import Sequence

from farcheck.commands.verify.outcome import Verification
from farcheck.commands.verify.pages import numeric
from farcheck.commands.verify.pages.papers import FAULTS, attribution, short_source
from farcheck.proof.syntax.claim import Claim, Fact
from farcheck.proof.tactics.results import Result, Verdict
from farcheck.reporting.view import ResultView
from farcheck.support.text import columns, counted
from farcheck.theorems import catalog


def catalogue(claims: Sequence[Claim]) -> str:
    """One line for each claim, with its id, recorded verdict, source and title."""
    return columns(
        [[c.id, _verdict(catalog.recorded_verdict(c), c), short_source(c), c.title] for c in claims]
    )


def summary(outcome: Verification) -> str:
    """One line for each claim that was checked, and then the totals."""
    rows = [
        [id, _verdict(entry.result.verdict, entry.claim), f"on Torch: {numeric.tally(entry.evidence)}"]
        for id, entry in outcome.entries.items()
    ]
    checked = {id: each for id, each in outcome.specifications.items() if each.skipped is None or not rows}
    rows += [[id, "specification", f"on Torch: {numeric.tally(each)}"] for id, each in checked.items()]
    verdicts = Counter(entry.result.verdict for entry in outcome.entries.values())
    counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict if verdicts[verdict])
    skipped = sum(entry.evidence.skipped is not None for entry in outcome.entries.values())
    ending = f"{counted(len(outcome.problems), 'problem')}." if outcome.problems else "All are as recorded."
    if skipped:
        ending += f" The numeric check was skipped for {skipped}."
    return f"{columns(rows)}\n\n{counted(len(outcome.entries), 'claim')}{counts and ': '}{counts}. {ending}"


def details(result: Result) -> str:
    """The full view of a result, with what the catalogue records about its claim."""
    claim = result.claim
    fault = ""
    if claim.fault and result.verdict == Verdict.REFUTED:
        fault = f"{claim.fault}: {FAULTS[claim.fault].meaning}"
    before = {
        "id": claim.id,
        "source": str(claim.source) if isinstance(claim, Fact) else attribution(claim),
        "fault": fault,
        "reading": claim.reading,
    }
    view = ResultView(result, result.printed, before=before, after={"remark": claim.remark}, full=True)
    return view.as_text()


def _verdict(verdict: str, claim: Claim) -> str:
    return f"{verdict} ({claim.fault})" if verdict == Verdict.REFUTED and claim.fault else verdict

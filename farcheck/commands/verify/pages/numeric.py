"""What the property checks and the replay of a witness found on Torch."""

from collections.abc import Mapping

from farcheck.checks.evidence import SUBSTANTIVE_SHARE, Evidence, Frequency
from farcheck.commands.verify.outcome import CheckedClaim
from farcheck.reporting.markdown.markup import blocks, bullets, folded
from farcheck.support.text import counted, escape, fenced, listing

_REPLAYS = {
    "violated": "Rebuilt in Torch, the witness violates the same statement.",
    "tied": "Rebuilt in Torch, the two sides of the strict inequality agree to within rounding.",
}


def tally(evidence: Evidence) -> str:
    """The outcome of a numeric check in a few plain words."""
    if evidence.skipped is not None:
        return "skipped"
    if not evidence.passed:
        return "failed"
    if evidence.violation is not None:
        return "violation found"
    return f"held in {evidence.hypotheses_held - evidence.undecided} of {evidence.examples}"


def tally_cell(evidence: Evidence) -> str:
    """The same for the cell of a Markdown table, in bold if the check failed."""
    return tally(evidence) if evidence.passed else f"**{tally(evidence)}**"


def evidence_text(evidence: Evidence) -> str:
    """The section of a claim's page that reports its numeric check."""
    if evidence.skipped is not None:
        return f"The check was skipped: {escape(evidence.skipped)}"
    drawn = f"Hypothesis drew {counted(evidence.examples, 'example')}, of which {evidence.hypotheses_held}"
    sentences = [f"{drawn} met the hypotheses."]
    if evidence.undecided:
        sentences.append(f"In {evidence.undecided} of those, too little precision was left to tell.")
    violation = evidence.violation
    if violation is None:
        sentences.append("None violated the statement.")
    lines = [" ".join(sentences)]
    if not evidence.passed:
        lines.append(f"**The check failed:** {escape(str(evidence.problem))}")
    elif violation is not None:
        lines.append(f"It found a violation by itself, and shrank it: {escape(violation.summary)}")
    if violation is not None and violation.code:
        lines.append(folded("Python for that example", fenced(violation.code, "python")))
    details = {
        "Posteriors": _counts(evidence.structures),
        "Hard cases reached": _counts(evidence.hard_cases),
        "Read from the implementation": listing(f"`{name}`" for name in evidence.compared),
        "Not offered by it": listing(f"`{name}`" for name in evidence.lacking),
    }
    return blocks(*lines, bullets(f"{name}: {text}." for name, text in details.items() if text))


def rate(frequency: Frequency | None) -> str:
    """Such as `12 of 180 rays`."""
    return "" if frequency is None else f"{frequency.failures} of {frequency.trials} {frequency.of}"


def frequency_text(frequency: Frequency | None) -> str:
    """A paragraph on how often a refuted claim fails on trained networks."""
    if frequency is None:
        return ""
    return (
        f"**On trained networks it fails for {rate(frequency)}** ({frequency.networks}). "
        f"{escape(frequency.method)} From {SUBSTANTIVE_SHARE:.0%} on, a refutation counts as substantive. "
        "[The overview](../README.md#how-often-they-fail) describes the networks."
    )


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{escape(name)} ({count})" for name, count in sorted(counts.items()))


def replay_text(entry: CheckedClaim) -> str:
    """What came of rebuilding the exact witness in Torch, with the Python that does so."""
    if (replay := entry.replay) is None:
        return ""
    sentence = _REPLAYS.get(
        replay.outcome, f"**Rebuilt in Torch, the witness comes out as {replay.outcome}.**"
    )
    if agreeing := sum(entry.replayed.values()):
        sentence += f" Torch reproduces {agreeing} of the values above to six digits."
    return blocks(sentence, fenced(replay.code, "python"))

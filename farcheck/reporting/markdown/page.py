"""One claim's page, from the checker's result. It serves the papers' claims and users' own alike."""

from collections.abc import Sequence

from farcheck.proof.syntax.claim import Fact
from farcheck.proof.tactics.results import Result, Verdict
from farcheck.reporting import steps
from farcheck.reporting.markdown import proofs
from farcheck.reporting.markdown.markup import Markup, blocks, bullets, folded, prose, section
from farcheck.reporting.markdown.points import describe
from farcheck.reporting.markdown.statement import typeset
from farcheck.support.text import escape, listing

BADGES = {
    Verdict.PROVED: "✅ proved",
    Verdict.REFUTED: "❌ refuted",
    Verdict.UNDEFINED: "⚠️ undefined",
    Verdict.VACUOUS: "⚠️ vacuous",
    Verdict.UNKNOWN: "❔ unknown",
}
_MEANINGS = {
    Verdict.PROVED: "It is defined and true for all values that meet its hypotheses.",
    Verdict.REFUTED: "It is false at an exact point that meets its hypotheses.",
    Verdict.UNDEFINED: "A side condition fails at a point that its hypotheses allow.",
    Verdict.VACUOUS: "Its hypotheses contradict each other, so it says nothing.",
    Verdict.UNKNOWN: "The checker neither proved nor refuted it",
}
_PLAIN = Markup()


def claim_page(
    result: Result,
    markup: Markup = _PLAIN,
    *,
    summary: Sequence[str] | None = None,
    printed_title: str = "The printed proof",
    at_witness: Sequence[str] = (),
    after: Sequence[str] = (),
) -> str:
    """Write the page. The claim's own words are escaped here; the paragraphs passed in must be Markdown.

    Args:
        result: The checker's result on the claim.
        markup: How to spell symbols, and where the pages of other claims are.
        summary: Paragraphs to put under the verdict, in place of the claim's source and remark.
        printed_title: The heading over the author's own steps.
        at_witness: Paragraphs to add to the section on the witness.
        after: Paragraphs to add at the end of the page.
    """
    claim, statement = result.claim, result.statement
    markup = markup.about(statement, [*result.printed, *result.proof])
    if summary is None:
        summary = [f"Source: {escape(str(claim.source))}." if claim.source else "", prose(claim.remark)]
    return (
        blocks(
            f"# {escape(claim.title or claim.id)}",
            _verdict(result, printed_title, markup),
            *summary,
            section("Statement", prose(claim.reading), typeset(statement, markup)),
            _witness(result, markup, at_witness),
            section(printed_title, proofs.numbered(result.printed, statement, markup)),
            _proof(result, markup),
            _grounds(result, markup),
            *after,
        )
        + "\n"
    )


def _verdict(result: Result, printed_title: str, markup: Markup) -> str:
    name = f"{escape(result.claim.id)}: " if result.claim.title else ""
    meaning = _MEANINGS[result.verdict]
    if result.verdict == Verdict.UNKNOWN:
        meaning += f": {escape(result.reason)}." if result.reason else "."
    if result.rests_on:
        meaning += f" This takes {markup.cite_all(result.rests_on)} on trust."
    if faults := steps.faults(result.printed):
        lead = "The claim is true, but in" if result.verdict == Verdict.PROVED else "In"
        meaning += f" **{lead} {printed_title.lower()}, {faults}.**"
    return f"{name}**{BADGES[result.verdict]}**. {meaning}"


def _witness(result: Result, markup: Markup, more: Sequence[str]) -> str:
    if result.point is None or result.verdict == Verdict.PROVED:
        return ""
    return section("Witness", describe(result.point, result.statement, markup), *more)


def _proof(result: Result, markup: Markup) -> str:
    proved = result.verdict == Verdict.PROVED
    example = ""
    if proved and result.point is not None and result.statement.hypotheses:
        example = folded(
            "A point that meets the hypotheses", describe(result.point, result.statement, markup)
        )
    title = "Proof" if proved else "The attempt at a proof"
    return section(title, proofs.numbered(result.proof, result.statement, markup), example)


def _grounds(result: Result, markup: Markup) -> str:
    cited = []
    for claim in result.uses:
        item = f"{markup.cite(claim)}: {escape(claim.title)}" if claim.title else markup.cite(claim)
        cited.append(f"{item} (taken on trust)" if isinstance(claim, Fact) else item)
    trust = f"It takes {markup.cite_all(result.rests_on)} on trust, directly or through what it cites."
    if not result.rests_on:
        trust = "It takes no fact on trust." if result.verdict == Verdict.PROVED else ""
    oracles = f"Oracles used: {listing(result.oracles)}." if result.oracles else ""
    return section("What it rests on", bullets(cited), trust, oracles)

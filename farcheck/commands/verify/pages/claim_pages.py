"""A claim's page in the report, which adds its source, repair, figure and numeric check to its proof."""

from farcheck.commands.verify.outcome import Verification
from farcheck.commands.verify.pages import numeric, scope
from farcheck.commands.verify.pages.captions import CAPTIONS
from farcheck.commands.verify.pages.papers import FAULTS, attribution, paper_of
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.results import Result, Verdict
from farcheck.reporting.markdown.markup import Markup, blocks, prose, section
from farcheck.reporting.markdown.page import BADGES, claim_page
from farcheck.reporting.markdown.statement import outline
from farcheck.support.text import escape
from farcheck.theorems import catalog, library
from farcheck.theorems.notation.symbols import GLOSSARY

PAGES = "claims"
SPECIFICATIONS_PAGE = "specifications.md"


def markup_for(outcome: Verification, root: str = "") -> Markup:
    """The symbols and links for one page. `root` is `../` for a claim's page, and empty for the others."""
    addresses = {id: f"{id}.md" if root else f"{PAGES}/{id}.md" for id in outcome.results}
    addresses |= {id: f"{root}facts.md#{id.replace('.', '')}" for id in outcome.facts}
    addresses |= {id: f"{root}{SPECIFICATIONS_PAGE}#{id.replace('.', '')}" for id in outcome.specifications}
    return Markup(GLOSSARY, addresses)


def page_of(id: str, outcome: Verification) -> str:
    result, entry, markup = outcome.results[id], outcome.entries.get(id), markup_for(outcome, "../")
    users = [other for other, each in outcome.results.items() if result.claim in each.uses]
    picture = image(id, outcome, "../")
    remark = prose(result.claim.remark)
    if remark and result.verdict == Verdict.REFUTED:
        remark = f"**What to change.** {remark}"
    numeric_title = "On the implementation" if outcome.options.implementation else "On Torch"
    return claim_page(
        result,
        markup,
        summary=[
            *(f"> **Something is wrong:** {escape(text)}" for name, text in outcome.problems if name == id),
            _origin(result, outcome, markup),
            numeric.frequency_text(entry.frequency) if entry else "",
            remark,
            scope.networks_covered(result) if entry else "",
            scope.linear_head_text(result.claim),
            picture,
        ],
        at_witness=[numeric.replay_text(entry)] if entry else [],
        after=[
            f"It is cited by {markup.cite_all(users)}." if users else "",
            section("Repair", repair_text(result, outcome, markup)),
            section(numeric_title, numeric.evidence_text(entry.evidence)) if entry else "",
            "[All claims](../README.md)",
        ],
    )


def image(id: str, outcome: Verification, root: str = "") -> str:
    """The claim's figure with its caption, if it has one."""
    if id not in outcome.figures:
        return ""
    return blocks(f"![A plot for {escape(id)}]({root}figures/{id}.png)", f"*{escape(CAPTIONS[id])}*")


def repair_of(claim: Claim) -> Claim | None:
    return library.by_id().get(f"{claim.id}.repaired")


def repair_text(result: Result, outcome: Verification, markup: Markup) -> str:
    """The repaired claim with its verdict and its statement, if there is one."""
    if (repair := repair_of(result.claim)) is None:
        return ""
    checked = outcome.results.get(repair.id)
    verdict = BADGES[checked.verdict] if checked else "not checked in this run"
    return blocks(
        f"{escape(repair.title)} ({markup.cite(repair)}, ours, {verdict}).",
        outline(repair, checked.statement if checked else statement_of(repair), markup, result.statement),
    )


def fault_text(result: Result) -> str:
    """A sentence on how badly a refuted claim fails."""
    fault = result.claim.fault
    return (
        f"**{FAULTS[fault].name}:** {FAULTS[fault].meaning}."
        if fault and result.verdict == Verdict.REFUTED
        else ""
    )


def _origin(result: Result, outcome: Verification, markup: Markup) -> str:
    """A paragraph on who makes the claim, and on how it relates to the errata or to another claim."""
    claim = result.claim
    if library.is_lemma(claim):
        return "This is a lemma of ours, which other proofs cite."
    sentences = [escape(attribution(claim)), fault_text(result)]
    if original := catalog.original(claim):
        sentences.append(f"It repairs {markup.cite(original)}.")
    if (paper := paper_of(claim)) and outcome.covers_papers and claim.fault:
        sentences.append(f"See the [errata](../{paper.errata}).")
    return " ".join(filter(None, sentences))

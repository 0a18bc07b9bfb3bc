"""A paper's errata, in its own order: what it says, why that fails, and what to write instead."""

from farcheck.commands.verify.outcome import Verification
from farcheck.commands.verify.pages.claim_pages import fault_text, markup_for, repair_text
from farcheck.commands.verify.pages.papers import Paper, paper_of, place, position
from farcheck.proof.tactics.results import Result, Verdict
from farcheck.reporting import steps
from farcheck.reporting.markdown import proofs
from farcheck.reporting.markdown.markup import Markup, blocks, bullets, section
from farcheck.reporting.markdown.points import describe
from farcheck.reporting.markdown.statement import outline
from farcheck.support.text import counted, escape


def page(paper: Paper, outcome: Verification) -> str:
    markup, results = markup_for(outcome), [entry.result for entry in outcome.entries.values()]
    own = sorted((r for r in results if paper_of(r.claim) == paper), key=lambda r: position(r.claim, paper))
    faulty = [each for each in own if each.verdict != Verdict.PROVED or steps.broken(each.printed)]
    return (
        blocks(
            f"# Errata for the {paper.name}",
            f"{paper.citation}.",
            f"Of the {counted(len(own), 'statement')} checked, {len(faulty)} need a change, to the statement "
            "or to its proof. All refer to the text as printed in the copy checked, which is a text "
            "extraction; another version may differ. Each item links to its full page, with the standing "
            "hypotheses and every symbol.",
            *(_item(number, each, outcome, markup) for number, each in enumerate(faulty, start=1)),
            section(
                "What holds as printed", bullets(_holding(each, markup) for each in own if each not in faulty)
            ),
            "[All claims](README.md)",
        )
        + "\n"
    )


def _holding(result: Result, markup: Markup) -> str:
    claim = result.claim
    cited = f"{escape(claim.title)} ({markup.cite(claim)})"
    return f"{escape(place(claim))}: {cited}. {escape(claim.remark)}".strip()


def _item(number: int, result: Result, outcome: Verification, markup: Markup) -> str:
    claim, proved, where = result.claim, result.verdict == Verdict.PROVED, place(result.claim)
    standing = (
        "The statement is true, but its printed proof is not." if proved else f"It is {result.verdict}."
    )
    witness = ""
    if result.point is not None and not proved:
        witness = f"**Counterexample.** {describe(result.point, result.statement, markup)}"
    wrong = [
        " ".join([f"{proofs.stated(step, markup)} is {steps.WORDS[step.verdict]}.", escape(step.note)])
        for step in steps.broken(result.printed).values()
    ]
    change = escape(claim.remark) or (f"{markup.cite(claim)} has a proof that holds." if proved else "")
    repair = repair_text(result, outcome, markup)
    return section(
        f"{number}. {escape(where[:1].upper() + where[1:])}{': the proof' * proved}",
        f"**Claimed:** {escape(claim.title)} ({markup.cite(claim)}). {escape(claim.reading)}".strip(),
        outline(claim, markup),
        f"{standing} {fault_text(result)}".strip(),
        witness,
        blocks("**In the printed proof:**", bullets(wrong)) if wrong else "",
        change and f"**What to change.** {change}",
        repair and f"**What holds instead.** {repair}",
    )

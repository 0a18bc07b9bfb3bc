"""Writes an answer as a Markdown page, of the kind that `farcheck verify` writes for the papers' claims."""

from pathlib import Path

from farcheck.commands.prove.answer import Answer
from farcheck.commands.prove.display import as_json
from farcheck.reporting.markdown.markup import bullets, prose, section
from farcheck.reporting.markdown.page import claim_page
from farcheck.reporting.medium import notebook
from farcheck.reporting.view import fact_text
from farcheck.support.output import write_files


def write_page(answer: Answer, folder: Path) -> None:
    """Write README.md and answer.json. Use it inside `staged`."""
    gap = answer.gap and prose(f"Each step holds, but they do not lead to the claim: {answer.gap}.")
    advice = section("What to try next", gap, prose(answer.advice))
    trusted = section("Taken on trust", bullets(fact_text(fact, notebook()) for fact in answer.result.facts))
    if answer.was_read:
        page = claim_page(answer.result, printed_title="The derivation", after=[trusted, advice])
    else:
        page = f"{answer._repr_markdown_()}\n"
    write_files(folder, {"README.md": page, "answer.json": as_json(answer)})

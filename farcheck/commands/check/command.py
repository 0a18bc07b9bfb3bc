"""`farcheck check`."""

from contextlib import nullcontext
from pathlib import Path

import click

from farcheck.support.output import staged


@click.command()
@click.argument("paper", type=Path)
@click.option(
    "--timeout", default=20.0, show_default=True, help="Give up on one step after this many seconds."
)
@click.option("--full", is_flag=True, help="Show the hypotheses and the symbols of every step.")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@click.option("--out", metavar="DIR", type=Path, help="Also write a report to this folder.")
@click.pass_context
def check(
    context: click.Context, paper: Path, timeout: float, full: bool, as_json: bool, out: Path | None
) -> None:
    """Go through the displayed steps of a paper in LaTeX or Markdown.

    \b
      farcheck check paper.tex
      farcheck check appendix.tex --out report

    Each step is shown as it was read, with its verdict. The exit status is 1 if a step is refuted or
    undefined. Steps that are open, unknown or unread do not change it.
    """
    from farcheck.commands.check import report, run

    with nullcontext() if out is None else staged(out, "check") as folder:
        findings = run.check(paper, timeout=timeout)
        if folder is not None:
            report.write_report(findings, folder)
    click.echo(findings.as_json() if as_json else f"{findings.as_text(full)}\n", nl=False)
    context.exit(0 if findings else 1)

"""`farcheck verify`."""

from pathlib import Path

import click

from farcheck.checks.evidence import DEFAULT_EXAMPLES
from farcheck.support.output import staged, write_files
from farcheck.support.text import printable

MAX_EXAMPLES = 1_000_000
OUT, OUT_FOR_IMPLEMENTATION = Path("reports/verification"), Path("reports/implementation")
SELECTION = "selection"


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--out",
    metavar="DIR",
    type=Path,
    help=f"The report's folder.  [default: {OUT}, or {OUT_FOR_IMPLEMENTATION} for another implementation]",
)
@click.option(
    "--examples",
    metavar="N",
    type=click.IntRange(1, MAX_EXAMPLES),
    default=DEFAULT_EXAMPLES,
    show_default=True,
    help="How many examples Hypothesis draws for each claim.",
)
@click.option(
    "--seed", metavar="S", default=0, show_default=True, help="The same seed gives the same report."
)
@click.option(
    "--implementation",
    metavar="SPEC",
    help="Check this code in place of farcheck's own. Give file.py:name or package.module:name.",
)
@click.pass_context
def verify(
    context: click.Context,
    ids: tuple[str, ...],
    out: Path | None,
    examples: int,
    seed: int,
    implementation: str | None,
) -> None:
    """Prove or refute the papers' claims, check them on Torch, and write a report.

    Without an ID, it checks all claims; `farcheck list` shows them. An ID also selects the claims under it,
    so `dpt` includes `dpt.theorem1`. An ID that ends in a slash, such as `relu/`, selects a whole folder of
    theorems/. The ID `impl` selects the specifications of the implementation, which a run on all claims
    includes. If DIR already holds a report on all claims, the report on a selection goes to DIR/selection.

    The exit status is 1 if a verdict is not the one that the claim's file records, or if Torch's numbers
    disagree with a verdict or with a specification.
    """
    from farcheck.commands.verify import record, run, terminal
    from farcheck.commands.verify.outcome import Options
    from farcheck.commands.verify.pages import report
    from farcheck.theorems import catalog
    from farcheck.theorems.specifications import SPECIFICATIONS

    named = {id: [each for each in SPECIFICATIONS if id in {each, "impl"}] for id in ids}
    others = [id for id in ids if not named[id]]
    claims = catalog.select(others) if others or not ids else []
    complete = len(claims) == len(catalog.claims())
    specifications = [id for id in SPECIFICATIONS if complete or any(id in own for own in named.values())]
    out = out or (OUT if implementation is None else OUT_FOR_IMPLEMENTATION)
    if not complete and record.holds_complete_report(out):
        out /= SELECTION
    with staged(out, "verify") as folder:
        outcome = run.verify(claims, Options(examples, seed, implementation), specifications)
        write_files(folder, report.report_files(outcome))
    click.echo(f"{terminal.summary(outcome)}\nThe report is {printable(str(out / 'README.md'))}")
    for id, problem in outcome.problems:
        click.echo(f"farcheck: {id}: {printable(problem)}", err=True)
    context.exit(1 if outcome.problems else 0)

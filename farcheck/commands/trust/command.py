"""`farcheck trust`."""

from contextlib import ExitStack
from pathlib import Path

import click

from farcheck.support.errors import InputError
from farcheck.support.output import staged, write_files
from farcheck.support.text import printable

DEFAULT_OUT = Path("reports/trust")


@click.command()
@click.option("--quick", is_flag=True, help="Use only a few claims and faults. Writes nothing without --out.")
@click.option("--out", metavar="DIR", type=Path, help=f"The report's folder.  [default: {DEFAULT_OUT}]")
@click.option("--seed", metavar="S", default=0, show_default=True, help="Decides which mutants are tried.")
@click.option(
    "--smtlib", metavar="DIR", type=Path, help="Also write Z3's queries to this folder, as SMT-LIB."
)
@click.pass_context
def trust(context: click.Context, quick: bool, out: Path | None, seed: int, smtlib: Path | None) -> None:
    """Measure whether the suite would notice a wrong proof, wrong code or a wrong solver.

    It changes the proved claims until they are false, and gives these mutants to the checker. It plants
    faults in the Torch implementation, and tries mechanical mutants of it. If cvc5 is installed, it asks
    that solver to confirm Z3's answers. If Coq is installed, it has Rocq check the exported proofs.
    The full run takes many minutes.

    The exit status is 1 if a false mutant is accepted, if no false mutant of some claim is found, if a
    planted fault goes unnoticed, if cvc5 contradicts Z3 or confirms fewer than 80% of its answers, or if Rocq
    rejects a proof. It is also 1 if the checks run less than 90% of the implementation, or catch less than
    90% of its mutants.
    """
    from farcheck.commands.trust import measure, report

    out = DEFAULT_OUT if out is None and not quick else out
    if out and smtlib and out.resolve() == smtlib.resolve():
        raise InputError("--smtlib needs a folder of its own, apart from the report's")
    with ExitStack() as stack:
        wanted = [(out, "trust", report.files), (smtlib, "trust --smtlib", report.smtlib)]
        folders = [(stack.enter_context(staged(path, name)), make) for path, name, make in wanted if path]
        measures = measure.measure(quick, seed)
        for folder, make in folders:
            write_files(folder, make(measures))
    click.echo(report.summary(measures))
    if out:
        click.echo(f"The report is {printable(str(out / 'README.md'))}")
    for problem in measures.problems:
        click.echo(f"farcheck: {problem}", err=True)
    context.exit(1 if measures.problems else 0)

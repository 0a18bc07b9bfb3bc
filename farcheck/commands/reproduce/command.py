"""`farcheck reproduce`."""

from pathlib import Path

import click

from farcheck.commands.reproduce.experiments import NAMES
from farcheck.support.text import printable


@click.command(epilog="NAME is one of " + ", ".join(NAMES) + ". With none, all are run.")
@click.argument("names", nargs=-1, type=click.Choice(NAMES), metavar="[NAME]...")
@click.option("--quick", is_flag=True, help="Try everything at a tiny size. Its numbers are no evidence.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to write.  [default: reports/experiments; with --quick or a NAME, reports/experiments-trial]",
)
@click.option(
    "--fashion-mnist",
    "fashion_folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder with Fashion-MNIST's four files.  [default: where Debian's package puts them]",
)
def reproduce(names: tuple[str, ...], quick: bool, out: Path | None, fashion_folder: Path | None) -> None:
    """Rerun the review's experiments, and run those that the draft leaves empty.

    After an interruption, the same command goes on where it stopped.
    """
    from farcheck.commands.reproduce import run, sizes
    from farcheck.commands.reproduce.pages import report

    # A quick or partial run goes to another folder by default, so that it does not replace the full report.
    out = out or Path("reports", "experiments-trial" if quick or names else "experiments")
    finished = run.reproduce(
        names,
        sizes.QUICK if quick else sizes.FULL,
        out,
        fashion_folder,
        lambda note: click.echo(note, err=True),
    )
    for line in report.summary(finished):
        click.echo(line)
    click.echo(f"Wrote {printable(str(out / 'README.md'))}")

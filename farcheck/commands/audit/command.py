"""`farcheck audit`."""

import csv
import math
from pathlib import Path
from typing import Any

import click

from farcheck.support.text import printable


def _probability(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    # click.FloatRange accepts NaN. No confidence compares as higher than NaN, so every model would pass.
    if value is not None and (math.isnan(value) or not 0 <= value <= 1):
        raise click.BadParameter("give a probability between 0 and 1")
    return value


def _class_names(_: click.Context, __: click.Parameter, value: str | None) -> list[str] | None:
    """Split a list at its commas. A name that holds a comma can be quoted, as in a CSV file."""
    return None if value is None else next(csv.reader([" ".join(value.splitlines())], skipinitialspace=True))


@click.command()
@click.argument("model")
@click.option("--train", metavar="DATA", required=True, help="The data that the network was trained on.")
@click.option("--weights", metavar="FILE", help="A .pt, .pth, .ckpt or .safetensors checkpoint.")
@click.option("--val", metavar="DATA", help="Held-out data to tune on. Default: a part of --train.")
@click.option("--test", metavar="DATA", help="Held-out data to measure on. Default: --val.")
@click.option("--ood", metavar="DATA", help="Outliers, for the AUROC. They need no labels.")
@click.option("--label", metavar="COLUMN", help="A table's label column: its name, `first` or `last`.")
@click.option("--classes", metavar="A,B,...", callback=_class_names, help="The labels in the model's order.")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="A column to leave out. Repeatable.")
@click.option("--decimal", type=click.Choice([".", ","]), help="A table's decimal mark, where it is unclear.")
@click.option("--eps", default=0.01, show_default=True, help="Certify a confidence of 1/classes + this.")
@click.option("--seed", default=0, show_default=True, help="For the rays, the searches and the hold-out.")
@click.option("--out", metavar="DIR", default="reports/audit", show_default=True, help="Where to write.")
@click.option(
    "--max-far-confidence",
    type=float,
    callback=_probability,
    help="Exit 1 if the saved predictor's worst far confidence is higher.",
)
@click.pass_context
def audit(context: click.Context, /, out: str, max_far_confidence: float | None, **arguments: Any) -> None:
    """Is MODEL overconfident far from its data, and what fixes it?

    MODEL is file.py:name or package.module:name: a torch.nn.Module, or something callable that returns
    one. DATA is an .npz, .pt, .csv or .tsv file, or file.py:name for a Dataset or a DataLoader.
    """
    from farcheck.commands.audit import run

    result = run.audit(out=out, **arguments)
    click.echo(f"{result}\n\nThe report is {printable(str(Path(out) / 'README.md'))}")
    worst = result.methods["tempered"].far_confidence.worst
    if max_far_confidence is not None and worst > max_far_confidence:
        click.echo(f"farcheck: the worst far confidence, {worst!r}, exceeds {max_far_confidence!r}", err=True)
        context.exit(1)

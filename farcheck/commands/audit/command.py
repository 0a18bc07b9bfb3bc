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


def _scales(_: click.Context, __: click.Parameter, value: str) -> str | list[float]:
    if value in ("auto", "std", "none"):
        return value
    try:
        return [float(number) for number in value.split(",")]
    except ValueError:
        raise click.BadParameter(
            "give auto, std, none, or a number for each column, as in 1,0.5,20"
        ) from None


@click.command()
@click.argument("model")
@click.option("--train", metavar="DATA", required=True, help="The data that the network was trained on.")
@click.option("--weights", metavar="FILE", help="A .pt, .pth, .ckpt or .safetensors checkpoint.")
@click.option("--val", metavar="DATA", help="Held-out data to tune on. Default: a part of --train.")
@click.option("--test", metavar="DATA", help="Held-out data to measure on. Default: --val.")
@click.option(
    "--ood", metavar="[NAME=]DATA", multiple=True, help="A set of outliers, without labels. Repeatable."
)
@click.option("--label", metavar="COLUMN", help="A table's label column: its name, `first` or `last`.")
@click.option("--classes", metavar="A,B,...", callback=_class_names, help="The labels in the model's order.")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="A column to leave out. Repeatable.")
@click.option("--decimal", type=click.Choice([".", ","]), help="A table's decimal mark, where it is unclear.")
@click.option("--encoding", metavar="NAME", help="The encoding of a table that is not Unicode, such as gbk.")
@click.option("--header/--no-header", default=None, help="Whether a table has a header, where it is unclear.")
@click.option(
    "--scales",
    metavar="auto|std|none|A,B,...",
    default="auto",
    callback=_scales,
    help="Each column's unit of distance. Default: its standard deviation in a table, and otherwise none.",
)
@click.option("--lengthscale", type=float, help="Default: the smallest that keeps the validation NLL.")
@click.option("--max-nll", type=float, help="Take the smallest length-scale within this validation NLL.")
@click.option("--eps", default=0.01, show_default=True, help="Certify a confidence of 1/classes + this.")
@click.option("--seed", default=0, show_default=True, help="For the rays, the searches and the hold-out.")
@click.option("--out", metavar="DIR", default="reports/audit", show_default=True, help="Where to write.")
@click.option(
    "--max-far-confidence",
    type=float,
    callback=_probability,
    help="Exit 1 if the saved predictor's worst far confidence is higher.",
)
@click.option(
    "--min-auroc",
    type=float,
    callback=_probability,
    help="Exit 1 if the saved predictor's AUROC on any set of outliers is lower.",
)
@click.pass_context
def audit(
    context: click.Context,
    /,
    out: str,
    ood: tuple[str, ...],
    max_far_confidence: float | None,
    min_auroc: float | None,
    **arguments: Any,
) -> None:
    """Is MODEL overconfident far from its data and on your outliers, and what helps?

    MODEL is file.py:name or package.module:name: a torch.nn.Module, or something callable that returns
    one. DATA is an .npz, .npy, .pt, .csv, .tsv, .xlsx or .parquet file, a folder of images by class, or
    file.py:name for a Dataset or a DataLoader.
    """
    if min_auroc is not None and not ood:
        raise click.UsageError("--min-auroc needs outliers; name them with --ood")
    from farcheck.commands.audit import run

    result = run.audit(out=out, ood=ood or None, **arguments)
    click.echo(f"{result}\n\nThe report is {printable(str(Path(out) / 'README.md'))}")
    failures = []
    worst = result.methods["tempered"].far_confidence.worst
    if max_far_confidence is not None and worst > max_far_confidence:
        failures.append(f"the worst far confidence, {worst!r}, exceeds {max_far_confidence!r}")
    for name, outliers in result.outliers.items():
        auroc = outliers.scores["tempered"].auroc
        if min_auroc is not None and auroc < min_auroc:
            failures.append(f"the AUROC on {printable(name)}, {auroc!r}, is below {min_auroc!r}")
    for failure in failures:
        click.echo(f"farcheck: {failure}", err=True)
    context.exit(1 if failures else 0)

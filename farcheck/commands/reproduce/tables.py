"""Markdown tables of the results: each cell sums up one number over the seeds."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from farcheck.commands.reproduce.labels import label
from farcheck.commands.reproduce.results import Finding, Results, Values
from farcheck.support import text

ANSWERS = {"reproduced": "yes", "not reproduced": "no", "inconclusive": "inconclusive"}
# These vary by orders of magnitude between seeds, which a mean would hide.
_RANGES = {"prior_precision", "divisor", "damping", "objective", "trained_test", "trained_noise"}


def spread(values: Values) -> str:
    """Mean ± standard deviation, to the place of the deviation's second digit, and at most four decimals."""
    if not np.isfinite(values).all():
        return "not finite"
    mean, deviation = float(values.mean()), float(values.std(ddof=1))
    if deviation == 0 and float(f"{mean:.4g}") == mean:
        return _minus(f"{mean:.4g}")
    places = min(4, max(0, 1 - math.floor(math.log10(deviation)))) if deviation else 4
    return _minus(f"{mean:z.{places}f} ± {deviation:.{places}f}")


def span(values: Values) -> str:
    """The median, then the least and the most, which are what a verdict rests on."""
    if not np.isfinite(values).all():
        return "not finite"
    least, median, most = map(_rounded, np.quantile(values, [0, 0.5, 1]))
    return median if least == most else f"{median} ({least} to {most})"


def numbers(
    results: Results, rows: Iterable[str], columns: Sequence[str], skip: int = 0, head: str = ""
) -> str:
    """`skip` is the number of leading parts of each row's key that its name leaves out."""
    return text.table(
        [head, *map(label, columns)],
        ([label(row.split("/", skip)[-1]), *(cell(results, row, c) for c in columns)] for row in rows),
    )


def cell(results: Results, row: str, column: str) -> str:
    if column not in results.columns(row):
        return ""
    values = results.values(row, column)
    if column == "at_edge":
        return f"{values.sum():.0f} of {len(values)}"
    return span(values) if column in _RANGES else spread(values)


def findings(found: Iterable[Finding], *, asked: bool = False) -> str:
    """The review's statements with their verdicts or, if `asked`, our questions with their answers."""
    first = ["Data", "Question", "Answer"] if asked else ["Where", "The review says", "Verdict"]
    return text.table(
        [*first, "Measure", "Found", "Bar", "Seeds that pass"],
        (
            [
                f.statement.source,
                f.statement.text,
                f"**{ANSWERS[f.verdict] if asked else f.verdict}**",
                f.statement.measure.text,
                span(f.values),
                f"{f.statement.relation} {f.statement.bar:g}",
                f"{f.held} of {len(f.values)}",
            ]
            for f in found
        ),
    )


def _rounded(value: float) -> str:
    """Three digits, or four near 1, where ratios and AUROCs meet their bars."""
    digits = 4 if 0.9 < value < 1.1 else 3
    return _minus(f"{float(f'{value:.{digits}g}'):zg}")


def _minus(number: str) -> str:
    return "−" + number[1:] if number.startswith("-") else number

"""Markdown tables of the results: each cell sums up one number over the seeds."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.pages.labels import label
from farcheck.commands.reproduce.results.criteria import JudgedCriterion
from farcheck.commands.reproduce.results.measurements import MeasurementsBySeed, PerSeed
from farcheck.support import text

_ANSWERS = {"reproduced": "yes", "not reproduced": "no", "inconclusive": "inconclusive"}
# These columns vary by orders of magnitude between seeds, which a mean would hide.
_SKEWED_COLUMNS = ("prior_precision", "divisor", "objective")


@dataclass(frozen=True)
class ExperimentTables:
    """Makes tables of one experiment's results, in that experiment's words."""

    experiment: Experiment
    results: MeasurementsBySeed

    def label(self, key: str) -> str:
        return label(key, self.experiment.labels)

    def numbers(self, rows: Iterable[str], columns: Sequence[str], skip: int = 0, head: str = "") -> str:
        """A table of `rows` and `columns`.

        The name of each row leaves out the first `skip` parts of its key. `head` stands above those names.
        """
        lines = [
            [self.label(row.split("/", skip)[-1]), *(self.cell(row, column) for column in columns)]
            for row in rows
        ]
        return text.table([head, *map(self.label, columns)], lines)

    def cell(self, row: str, column: str) -> str:
        """One number, summed up over the seeds. The cell is empty if the row has no such column."""
        if column not in self.results.columns(row):
            return ""
        values = self.results.values(row, column)
        if column == "at_edge":
            return f"{values.sum():.0f} of {len(values)}"
        if column in _SKEWED_COLUMNS or column in self.experiment.skewed_columns:
            return median_and_range(values)
        return mean_and_deviation(values)


def verdicts(judged: Iterable[JudgedCriterion], *, questions: bool = False) -> str:
    """A table of the review's statements with their verdicts, or of our `questions` with their answers."""
    first = ["Data", "Question", "Answer"] if questions else ["Where", "The review says", "Verdict"]
    return text.table(
        [*first, "Measure", "Found", "Bar", "Seeds that pass"],
        (
            [
                each.criterion.source,
                each.criterion.text,
                f"**{_ANSWERS[each.verdict] if questions else each.verdict}**",
                each.criterion.quantity.text,
                median_and_range(each.values),
                f"{each.criterion.relation} {each.criterion.bar:g}",
                f"{each.passed} of {len(each.values)}",
            ]
            for each in judged
        ),
    )


def mean_and_deviation(values: PerSeed) -> str:
    """Mean ± standard deviation, with enough decimals for two digits of the deviation, but at most four."""
    if not np.isfinite(values).all():
        return "not finite"
    mean, deviation = float(values.mean()), float(values.std(ddof=1))
    if deviation == 0 and float(f"{mean:.4g}") == mean:
        return _with_minus_sign(f"{mean:.4g}")
    places = min(4, max(0, 1 - math.floor(math.log10(deviation)))) if deviation else 4
    return _with_minus_sign(f"{mean:z.{places}f} ± {deviation:.{places}f}")


def median_and_range(values: PerSeed) -> str:
    """The median, followed by the lowest and the highest value, since a verdict depends on every seed."""
    if not np.isfinite(values).all():
        return "not finite"
    least, median, most = map(_rounded, np.quantile(values, [0, 0.5, 1]))
    return median if least == most else f"{median} ({least} to {most})"


def _rounded(value: float) -> str:
    """Three significant digits, or four near 1, where the bars for ratios and AUROCs lie."""
    digits = 4 if 0.9 < value < 1.1 else 3
    return _with_minus_sign(f"{float(f'{value:.{digits}g}'):zg}")


def _with_minus_sign(number: str) -> str:
    return "−" + number[1:] if number.startswith("-") else number

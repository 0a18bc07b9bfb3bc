import math

import numpy as np
import pytest

from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.pages import tables
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([0.1, 0.2, 0.3], "0.20 ± 0.10"),
        ([-100, -300], "−200 ± 141"),
        ([0, 0], "0"),
        ([0.25, 0.25], "0.25"),
        ([0.999999, 0.999999], "1.0000 ± 0.0000"),
        ([-1e-9, 0], "0.0000 ± 0.0000"),
        ([1, math.inf], "not finite"),
    ],
)
def test_a_cell_shows_the_digits_that_the_spread_supports(values, shown):
    assert tables.mean_and_deviation(np.array(values, dtype=float)) == shown


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([22, 31.26, 1096.6], "31.3 (22 to 1100)"),
        ([-0.5, -0.0, 0.0], "0 (−0.5 to 0)"),
        ([0.99912, 0.9999, 1.0504], "0.9999 (0.9991 to 1.05)"),
        ([0.13533, 0.13534], "0.135"),
        ([1, math.nan], "not finite"),
    ],
)
def test_a_span_shows_the_median_and_the_extremes(values, shown):
    assert tables.median_and_range(np.array(values)) == shown


def test_an_experiment_brings_its_own_words_and_skewed_columns():
    experiment = Experiment("Title", None, labels={"odd": "odd method"}, skewed_columns=("new_column",))
    results = MeasurementsBySeed([Measurements({"relu/odd": {"nll": x, "new_column": x}}) for x in (1, 2, 9)])
    lines = (
        tables.ExperimentTables(experiment, results).numbers(["relu/odd"], ["nll", "new_column"]).splitlines()
    )
    assert lines[0] == "|  | NLL | new column |"
    assert lines[2] == "| ReLU, odd method | 4.0 ± 4.4 | 2 (1 to 9) |"

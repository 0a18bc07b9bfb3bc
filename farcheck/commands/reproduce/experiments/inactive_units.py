"""The variance against the number of inactive units."""

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.lab import methods
from farcheck.commands.reproduce.lab.workbench import Lab
from farcheck.commands.reproduce.pages import figures
from farcheck.commands.reproduce.pages.labels import label
from farcheck.commands.reproduce.results.criteria import Criterion, Quantity
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed, PerSeed
from farcheck.impl.predictors.laplace import Laplace

# The columns that are plotted, each with the number of its colour and marker.
_CURVES = {"trained_noise": 0, "trained_test": 2, "random_noise": 1, "random_test": 5}
_LABELS = {
    "random_test": "random units, test inputs",
    "random_noise": "random units, noise",
    "trained_test": "trained units, test inputs",
    "trained_noise": "trained units, noise",
}


def measure(lab: Lab, seed: int) -> Measurements:
    """The factor by which random and trained units raise the variance, on test inputs and on noise."""
    record, sizes = Measurements(), lab.sizes
    for task in lab.every_task(seed):
        base = methods.default_laplace(lab.network(task), task).predictor
        probes = {
            "test": task.test.inputs[: sizes.probes // 5],
            "noise": task.outliers["noise"][: sizes.probes // 5],
        }
        before = {name: _variance(base, inputs) for name, inputs in probes.items()}
        for count in sizes.unit_counts:
            growth: dict[str, Tensor] = {}
            for kind, steps in (("random", 0), ("trained", sizes.unit_steps)):
                wider = methods.with_inactive_units(base, task, count, steps)
                growth |= {f"{kind}_{name}": _variance(wider, x) / before[name] for name, x in probes.items()}
            numbers = {name: float(ratios.median()) for name, ratios in growth.items()}
            least = float(torch.cat(list(growth.values())).nan_to_num(nan=1).min())
            record.add(f"{task.name}/{count}", numbers | {"least": least})
    return record


def _variance(laplace: Laplace, inputs: Tensor) -> Tensor:
    """The variance that the pooled link uses: that of the one logit, or the mean one of a difference of two.

    A shift that all logits share changes no prediction, so its variance is left out.
    """
    covariance = laplace.logit_covariance(inputs)
    outputs = covariance.shape[1]
    trace = covariance.diagonal(dim1=1, dim2=2).sum(dim=1)
    return trace if outputs == 1 else 2 * (trace - covariance.sum(dim=(1, 2)) / outputs) / (outputs - 1)


def draw(results: MeasurementsBySeed) -> dict[str, Figure]:
    tasks = results.groups()
    figure, (row,) = figures.panels(1, len(tasks), shared=True)
    for task, axes in zip(tasks, row, strict=True):
        keys = results.rows(f"{task}/")
        counts = [int(key.split("/")[1]) for key in keys]
        for column, series in _CURVES.items():
            values = torch.from_numpy(np.stack([results.values(key, column) for key in keys], axis=1))
            figures.band(axes, counts, values, series, label(column, _LABELS))
        axes.set(title=label(task), xscale="log", yscale="log", xlabel="inactive units")
        axes.set_xticks(counts, map(str, counts))
        axes.set_xticks([], minor=True)
    figures.plain_ticks(row[0].yaxis)
    row[0].set_ylabel("variance over that without units")
    figures.legend_below(figure)
    return {"inactive-units": figure}


def _least_ratio(results: MeasurementsBySeed) -> PerSeed:
    """The lowest factor by which units changed a variance, over all data sets, counts and inputs."""
    return np.asarray(np.min([results.values(row, "least") for row in results.rows()], axis=0))


def _selectivity(results: MeasurementsBySeed) -> PerSeed:
    """How much more the widest trained units raise the variance on noise than on test inputs, at worst."""
    widest = [results.rows(f"{task}/")[-1] for task in results.groups()]
    ratios = [results.values(row, "trained_noise") / results.values(row, "trained_test") for row in widest]
    return np.asarray(np.min(ratios, axis=0))


EXPERIMENT = Experiment(
    "Variance against the number of inactive units",
    measure,
    draw,
    questions=(
        Criterion(
            "every set",
            "Do inactive units never lower the variance, rounding apart?",
            Quantity("least ratio of the variances at any input", _least_ratio),
            "≥",
            0.9999,
        ),
        Criterion(
            "every set",
            "Do trained units raise it more on noise than on test inputs?",
            Quantity("growth on noise over growth on test inputs, least of the sets", _selectivity),
            ">",
            1,
        ),
    ),
    fashion="optional",
    labels=_LABELS,
    skewed_columns=("trained_test", "trained_noise"),
)

"""The variance against the number of inactive units."""

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

from farcheck.commands.reproduce import figures, methods
from farcheck.commands.reproduce.checkpoints import Record
from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.lab import Lab
from farcheck.commands.reproduce.labels import label
from farcheck.commands.reproduce.results import Measure, Results, Statement, Values
from farcheck.impl.predictors.laplace import Laplace

_CURVES = {"trained_noise": 0, "trained_test": 2, "random_noise": 1, "random_test": 5}


def measure(lab: Lab, seed: int) -> Record:
    record, plan = Record(), lab.plan
    for task in lab.every_task(seed):
        base = methods.default_laplace(lab.network(task), task).predictor
        probes = {
            "test": task.test.inputs[: plan.probes // 5],
            "noise": task.outliers["noise"][: plan.probes // 5],
        }
        before = {name: _variance(base, inputs) for name, inputs in probes.items()}
        for count in plan.unit_counts:
            growth: dict[str, Tensor] = {}
            for kind, steps in (("random", 0), ("trained", plan.unit_steps)):
                wider = methods.with_inactive_units(base, task, count, steps)
                growth |= {f"{kind}_{name}": _variance(wider, x) / before[name] for name, x in probes.items()}
            numbers = {name: float(ratios.median()) for name, ratios in growth.items()}
            least = float(torch.cat(list(growth.values())).nan_to_num(nan=1).min())
            record.add(f"{task.name}/{count}", numbers | {"least": least})
    return record


def _variance(laplace: Laplace, inputs: Tensor) -> Tensor:
    """The variance that the pooled link uses. That of a common shift of the logits changes no prediction."""
    covariance = laplace.logit_covariance(inputs)
    outputs = covariance.shape[1]
    trace = covariance.diagonal(dim1=1, dim2=2).sum(dim=1)
    return trace if outputs == 1 else 2 * (trace - covariance.sum(dim=(1, 2)) / outputs) / (outputs - 1)


def draw(results: Results) -> dict[str, Figure]:
    tasks = results.groups()
    figure, (row,) = figures.panels(1, len(tasks), shared=True)
    for task, axes in zip(tasks, row, strict=True):
        keys = results.rows(f"{task}/")
        counts = [int(key.split("/")[1]) for key in keys]
        for column, series in _CURVES.items():
            values = torch.from_numpy(np.stack([results.values(key, column) for key in keys], axis=1))
            figures.band(axes, counts, values, series, label(column))
        axes.set(title=label(task), xscale="log", yscale="log", xlabel="inactive units")
        axes.set_xticks(counts, map(str, counts))
        axes.set_xticks([], minor=True)
    figures.plain_ticks(row[0].yaxis)
    row[0].set_ylabel("variance over that without units")
    figures.legend_below(figure)
    return {"inactive-units": figure}


def _least(results: Results) -> Values:
    return np.asarray(np.min([results.values(row, "least") for row in results.rows()], axis=0))


def _selectivity(results: Results) -> Values:
    widest = [results.rows(f"{task}/")[-1] for task in results.groups()]
    ratios = [results.values(row, "trained_noise") / results.values(row, "trained_test") for row in widest]
    return np.asarray(np.min(ratios, axis=0))


EXPERIMENT = Experiment(
    "Variance against the number of inactive units",
    measure,
    draw,
    questions=(
        Statement(
            "every set",
            "Do inactive units never lower the variance, rounding apart?",
            Measure("least ratio of the variances at any input", _least),
            "≥",
            0.9999,
        ),
        Statement(
            "every set",
            "Do trained units raise it more on noise than on test inputs?",
            Measure("growth on noise over growth on test inputs, least of the sets", _selectivity),
            ">",
            1,
        ),
    ),
    fashion="optional",
)

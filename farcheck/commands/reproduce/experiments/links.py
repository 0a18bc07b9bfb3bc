"""How far each closed-form link lies from Monte Carlo, under one posterior."""

from functools import partial
from typing import Any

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
from farcheck.support.plotting import MARKERS, PALETTE

# The columns, each with the number of its colour and marker. A second Monte Carlo run shows the noise.
_SERIES = {"probit": 0, "pooled": 2, "mc_again": 6}
_LABELS = {
    "pooled": "pooled link",
    "mc_again": "Monte Carlo again",
}


def measure(lab: Lab, seed: int) -> Measurements:
    """Each link's mean distance from a large Monte Carlo sample, for each data set and kind of input."""
    record, sizes = Measurements(), lab.sizes
    for task in lab.every_task(seed):
        laplace = methods.default_laplace(lab.network(task), task).predictor
        predictors = {"laplace": laplace, "tempered": methods.tempered(lab, laplace, task).predictor}
        sets = {
            name: x[: sizes.probes // 10] for name, x in ({"test": task.test.inputs} | task.outliers).items()
        }
        # Most of the time goes into drawing the weights, so all sets go through one call.
        inputs, counts = torch.cat(list(sets.values())), list(map(len, sets.values()))
        for method, predictor in predictors.items():
            predict = partial(
                predictor.predict_proba, inputs, n_samples=sizes.reference_samples, generator=task.generator()
            )
            reference = predict(link_approx="mc")
            for link in _SERIES:
                distances = _total_variation(predict(link_approx=link.removesuffix("_again")), reference)
                for name, part in zip(sets, torch.split(distances, counts), strict=True):
                    record.add(f"{task.name}/{method}/{name}", {link: float(part.mean())})
    return record


def _total_variation(first: Tensor, second: Tensor) -> Tensor:
    """For each row, half the sum of the differences between the probabilities."""
    return (first - second).abs().sum(dim=1) / 2


def draw(results: MeasurementsBySeed) -> dict[str, Figure]:
    tasks = results.groups()
    figure, (row,) = figures.panels(1, len(tasks), shared=True)
    for task, axes in zip(tasks, row, strict=True):
        keys = results.rows(f"{task}/")
        for shift, (link, series) in enumerate(_SERIES.items(), start=-1):
            values = np.array([results.values(key, link) for key in keys])
            middle = np.median(values, axis=1)
            reach = (middle - values.min(axis=1), values.max(axis=1) - middle)
            places = np.arange(len(keys)) + 0.22 * shift
            look: dict[str, Any] = {"color": PALETTE[series], "marker": MARKERS[series]}
            axes.errorbar(
                middle, places, xerr=reach, linestyle="", linewidth=1, label=label(link, _LABELS), **look
            )
        axes.set_yticks(range(len(keys)), [label(key.partition("/")[2]) for key in keys])
        axes.set(title=label(task), xlabel="total variation from\nMonte Carlo", ylim=(len(keys) - 0.5, -0.5))
    figures.legend_below(figure)
    return {"links": figure}


def _pooled_lead(inputs: str, results: MeasurementsBySeed) -> PerSeed:
    """How much nearer to Monte Carlo the pooled link is than the review's, in its worst multiclass set."""
    rows = [f"{task}/laplace/{inputs}" for task in results.groups() if task != "moons"]
    return np.asarray(
        np.min([results.values(row, "probit") - results.values(row, "pooled") for row in rows], axis=0)
    )


EXPERIMENT = Experiment(
    "The closed forms against Monte Carlo",
    measure,
    draw,
    questions=tuple(
        Criterion(
            "multiclass sets",
            f"On {label(inputs)}, is the pooled link nearer to Monte Carlo than the closed form in each set?",
            Quantity("its lead under Laplace, least of the sets", partial(_pooled_lead, inputs)),
            ">",
            0,
        )
        for inputs in ("test", "scaled")
    ),
    fashion="optional",
    labels=_LABELS,
)

"""How far each closed-form link lies from Monte Carlo, under one posterior."""

from functools import partial
from typing import Any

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
from farcheck.support.plotting import MARKERS, PALETTE

_SERIES = {"probit": 0, "pooled": 2, "mc_again": 6}


def measure(lab: Lab, seed: int) -> Record:
    record, plan = Record(), lab.plan
    for task in lab.every_task(seed):
        laplace = methods.default_laplace(lab.network(task), task).predictor
        predictors = {"laplace": laplace, "tempered": methods.tempered(lab, laplace, task).predictor}
        sets = {
            name: x[: plan.probes // 10] for name, x in ({"test": task.test.inputs} | task.outliers).items()
        }
        # Drawing the weights is the cost, so all sets go through one call.
        inputs, sizes = torch.cat(list(sets.values())), list(map(len, sets.values()))
        for method, predictor in predictors.items():
            predict = partial(
                predictor.predict_proba, inputs, n_samples=plan.reference_samples, generator=task.generator()
            )
            reference = predict(link_approx="mc")
            for link in _SERIES:
                distances = total_variation(predict(link_approx=link.removesuffix("_again")), reference)
                for name, part in zip(sets, torch.split(distances, sizes), strict=True):
                    record.add(f"{task.name}/{method}/{name}", {link: float(part.mean())})
    return record


def total_variation(first: Tensor, second: Tensor) -> Tensor:
    """For each row, half the sum of the differences between the probabilities."""
    return (first - second).abs().sum(dim=1) / 2


def draw(results: Results) -> dict[str, Figure]:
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
            axes.errorbar(middle, places, xerr=reach, linestyle="", linewidth=1, label=label(link), **look)
        axes.set_yticks(range(len(keys)), [label(key.partition("/")[2]) for key in keys])
        axes.set(title=label(task), xlabel="total variation from\nMonte Carlo", ylim=(len(keys) - 0.5, -0.5))
    figures.legend_below(figure)
    return {"links": figure}


def _lead(inputs: str, results: Results) -> Values:
    rows = [f"{task}/laplace/{inputs}" for task in results.groups() if task != "moons"]
    return np.asarray(
        np.min([results.values(row, "probit") - results.values(row, "pooled") for row in rows], axis=0)
    )


EXPERIMENT = Experiment(
    "The closed forms against Monte Carlo",
    measure,
    draw,
    questions=tuple(
        Statement(
            "multiclass sets",
            f"On {label(inputs)}, is the pooled link nearer to Monte Carlo than the closed form in each set?",
            Measure("its lead under Laplace, least of the sets", partial(_lead, inputs)),
            ">",
            0,
        )
        for inputs in ("test", "scaled")
    ),
    fashion="optional",
)

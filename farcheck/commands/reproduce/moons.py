"""The review's Figure 1: two moons."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import gmean

from farcheck import metrics
from farcheck.commands.reproduce import figures, methods, scores
from farcheck.commands.reproduce.checkpoints import Record
from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.lab import Lab
from farcheck.commands.reproduce.labels import label
from farcheck.commands.reproduce.networks import ACTIVATIONS
from farcheck.commands.reproduce.results import Measure, Results, Statement, Values, difference
from farcheck.support.plotting import GUIDE, PALETTE

_SMOOTHED = ("map", "all", "last_layer")


def measure(lab: Lab, seed: int) -> Record:
    record, task = Record(), lab.task("moons", seed)
    for activation in ACTIVATIONS:
        network = lab.network(task, activation)
        lineup = methods.baselines(network, task)
        for subset in ("all", "last_layer"):
            lineup[subset] = methods.tune_prior(
                methods.untuned(network, task, lab.plan, subset), task, lab.plan
            )
        for name, tuned in lineup.items():
            scores.score(record, f"{activation}/{name}", tuned, task, lab.plan)
            scores.survey(record, f"{activation}/{name}", tuned.predictor, task, lab.plan)
    return record


def draw(results: Results) -> dict[str, Figure]:
    maps, grid = figures.panels(2, 4, shared=True)
    figures.confidence_maps(maps, grid, results, dict.fromkeys(results.rows(), "moons"))
    calibration, grid = figures.panels(2, 4, shared=True)
    for axes, row in zip([*grid[0], *grid[1]], results.rows(), strict=True):
        probabilities, labels = (
            results.stacked(f"{row}/{name}").flatten(0, 1) for name in ("probabilities", "labels")
        )
        bins = metrics.reliability(probabilities, labels)
        total = sum(b.count for b in bins)
        axes.plot([0.5, 1], [0.5, 1], color=GUIDE, linestyle=":", linewidth=1, label="perfect calibration")
        places = [b.confidence for b in bins], [b.accuracy for b in bins]
        axes.plot(*places, color=PALETTE[2], linewidth=1)
        sizes = [4 + 250 * b.count / total for b in bins]
        axes.scatter(*places, sizes, PALETTE[2], label="a bin; its area grows with its share of the points")
        axes.set(
            title=label(row), xlabel="confidence", ylabel="accuracy", xlim=(0.48, 1.04), ylim=(-0.04, 1.1)
        )
        axes.label_outer()
    figures.legend_below(calibration)
    return {"moons": maps, "moons-calibration": calibration}


def _reduces(activation: str, subset: str) -> Statement:
    row, plain = f"{activation}/{subset}", f"{activation}/map"
    text = f"With {label(activation)}, {label(subset)} clearly reduces overconfidence"
    drop = difference("drop in off-data confidence from MAP", plain, row, "confidence_noise")
    return Statement("§4.1", text, drop, "≥", 0.1)


def _smoother(sense: str, column: str) -> Statement:
    def mean_ratio(results: Results) -> Values:
        # Temperature scaling is left out: its step is often too sharp for the map to resolve.
        pairs = [[results.values(f"{a}/{name}", column) for a in ("tanh", "relu")] for name in _SMOOTHED]
        return np.asarray(gmean([tanh / relu for tanh, relu in pairs]))

    measured = Measure(f"{column}, tanh over ReLU; geometric mean of three methods", mean_ratio)
    return Statement("§4.1", f"tanh is smoother than ReLU: {sense}", measured, "<", 1)


_FAR_CHANGE = difference(
    "change in mean far confidence, either way", "relu/temperature", "relu/map", "far_mean"
)

EXPERIMENT = Experiment(
    "Two moons: the review's Figure 1",
    measure,
    draw,
    statements=(
        Statement(
            "§4.1",
            "Temperature scaling leaves far inputs as they are",
            replace(_FAR_CHANGE, of=lambda results: abs(_FAR_CHANGE.of(results))),
            "≤",
            0.01,
        ),
        *(_reduces(activation, subset) for activation in ACTIVATIONS for subset in ("last_layer", "all")),
        _smoother("gentler slopes", "roughness"),
        _smoother("fewer kinks", "kinks"),
    ),
)

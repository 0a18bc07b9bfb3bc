"""The review's Figure 1: two moons."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import gmean

from farcheck import metrics
from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.lab import methods
from farcheck.commands.reproduce.lab.networks import ACTIVATIONS
from farcheck.commands.reproduce.lab.workbench import Lab
from farcheck.commands.reproduce.measures import scores
from farcheck.commands.reproduce.pages import figures
from farcheck.commands.reproduce.pages.labels import label
from farcheck.commands.reproduce.results.criteria import Criterion, Quantity, difference
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed, PerSeed
from farcheck.support.plotting import GUIDE, PALETTE

_COMPARED_FOR_SMOOTHNESS = ("map", "all", "last_layer")


def measure(lab: Lab, seed: int) -> Measurements:
    """Score and map the two baselines, full Laplace and last-layer Laplace, with each activation."""
    record, task = Measurements(), lab.task("moons", seed)
    for activation in ACTIVATIONS:
        network = lab.network(task, activation)
        lineup = methods.baselines(network, task)
        for subset in ("all", "last_layer"):
            lineup[subset] = methods.tune_prior(
                methods.untuned_laplace(network, task, lab.sizes, subset), task, lab.sizes
            )
        for name, tuned in lineup.items():
            scores.add_scores(record, f"{activation}/{name}", tuned, task, lab.sizes)
            scores.add_map(record, f"{activation}/{name}", tuned.predictor, task, lab.sizes)
    return record


def draw(results: MeasurementsBySeed) -> dict[str, Figure]:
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
        areas = [4 + 250 * b.count / total for b in bins]
        axes.scatter(*places, areas, PALETTE[2], label="a bin; its area grows with its share of the points")
        axes.set(
            title=label(row), xlabel="confidence", ylabel="accuracy", xlim=(0.48, 1.04), ylim=(-0.04, 1.1)
        )
        axes.label_outer()
    figures.legend_below(calibration)
    return {"moons": maps, "moons-calibration": calibration}


def _reduces_overconfidence(activation: str, subset: str) -> Criterion:
    row, plain = f"{activation}/{subset}", f"{activation}/map"
    text = f"With {label(activation)}, {label(subset)} clearly reduces overconfidence"
    drop = difference("drop in off-data confidence from MAP", plain, row, "confidence_noise")
    return Criterion("§4.1", text, drop, "≥", 0.1)


def _tanh_is_smoother(sense: str, column: str) -> Criterion:
    """The review does not define "smoother". This takes it in one `sense`, which `column` measures."""

    def mean_ratio(results: MeasurementsBySeed) -> PerSeed:
        # Temperature scaling is left out: its step is often too sharp for the map to resolve.
        pairs = [
            [results.values(f"{a}/{name}", column) for a in ("tanh", "relu")]
            for name in _COMPARED_FOR_SMOOTHNESS
        ]
        return np.asarray(gmean([tanh / relu for tanh, relu in pairs]))

    measured = Quantity(f"{column}, tanh over ReLU; geometric mean of three methods", mean_ratio)
    return Criterion("§4.1", f"tanh is smoother than ReLU: {sense}", measured, "<", 1)


_FAR_CHANGE = difference(
    "change in mean far confidence, either way", "relu/temperature", "relu/map", "far_mean"
)

EXPERIMENT = Experiment(
    "Two moons: the review's Figure 1",
    measure,
    draw,
    statements=(
        Criterion(
            "§4.1",
            "Temperature scaling leaves far inputs as they are",
            replace(_FAR_CHANGE, of=lambda results: abs(_FAR_CHANGE.of(results))),
            "≤",
            0.01,
        ),
        *(
            _reduces_overconfidence(activation, subset)
            for activation in ACTIVATIONS
            for subset in ("last_layer", "all")
        ),
        _tanh_is_smoother("gentler slopes", "roughness"),
        _tanh_is_smoother("fewer kinks", "kinks"),
    ),
)

"""The review's Table 1: the time to fit each method and to predict a map of the four clusters."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from torch import Tensor, nn

from farcheck.commands.reproduce.data.tasks import LearningTask
from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.lab import methods, networks
from farcheck.commands.reproduce.lab.workbench import Lab
from farcheck.commands.reproduce.results.criteria import Criterion, Quantity, ratio
from farcheck.commands.reproduce.results.measurements import Measurements, MeasurementsBySeed, PerSeed
from farcheck.commands.reproduce.sizes import RunSizes
from farcheck.impl.predictors.point import MAP

# The number of points along each side of a map in the review's code.
_SIDE = 50
_LABELS = {
    "wide": "twice as wide",
    "wall_seconds": "wall time, s",
    "cpu_seconds": "CPU time, s",
}


def measure(lab: Lab, seed: int) -> Measurements:
    """Time each method once, and the two Monte Carlo methods also on a network of twice the width."""
    record, task, sizes = Measurements(), lab.task("clusters", seed), lab.sizes
    network, grid = lab.network(task), task.grid(min(_SIDE, sizes.map_side))
    # The work does not depend on the weights' values, so the wider network needs no training.
    wide = networks.build(task, replace(sizes, toy_width=2 * sizes.toy_width), "relu")
    jobs: dict[str, Callable[[], object]] = {
        "map": lambda: MAP(network).predict_proba(grid),
        "temperature": lambda: methods.baselines(network, task)["temperature"].predictor.predict_proba(grid),
    }
    for subset in ("last_layer", "all"):
        for link in ("mc", "probit"):
            jobs[f"{subset}/{link}"] = partial(_laplace_map, network, task, sizes, subset, link, grid)
    for subset in ("last_layer", "all"):
        jobs[f"{subset}/mc/wide"] = partial(_laplace_map, wide, task, sizes, subset, "mc", grid)
    for row, job in jobs.items():
        if not row.endswith("wide"):
            job()  # Warm up, so that imports and empty caches are not timed.
        wall, cpu = time.perf_counter(), time.process_time()
        job()
        record.add(
            row, {"wall_seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
        )
    return record


def _laplace_map(
    network: nn.Module, task: LearningTask, sizes: RunSizes, subset: str, link: str, grid: Tensor
) -> Tensor:
    return methods.untuned_laplace(network, task, sizes, subset, link).predict_proba(grid)


def _growth(results: MeasurementsBySeed, subset: str) -> PerSeed:
    """The factor by which the CPU time of Monte Carlo grows when the network is twice as wide."""
    return results.values(f"{subset}/mc/wide", "cpu_seconds") / results.values(f"{subset}/mc", "cpu_seconds")


EXPERIMENT = Experiment(
    "Times: the review's Table 1",
    measure,
    statements=(
        Criterion(
            "Table 1",
            "MAP is faster than last-layer Monte Carlo",
            ratio("CPU time, last layer over MAP", "last_layer/mc", "map", "cpu_seconds"),
            ">",
            1,
        ),
        Criterion(
            "Table 1",
            "Full Monte Carlo is slower still",
            ratio("CPU time, full over last layer", "all/mc", "last_layer/mc", "cpu_seconds"),
            ">",
            1,
        ),
        Criterion(
            "§4.2",
            "Full Laplace scales poorly to larger networks",
            Quantity(
                "growth of its CPU time at twice the width, over the last layer's growth",
                lambda results: _growth(results, "all") / _growth(results, "last_layer"),
            ),
            ">",
            1,
        ),
    ),
    labels=_LABELS,
)

"""The review's Table 1: the time to fit each method and to predict a map of the four clusters."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from torch import Tensor, nn

from farcheck.commands.reproduce import methods, networks
from farcheck.commands.reproduce.checkpoints import Record
from farcheck.commands.reproduce.experiment import Experiment
from farcheck.commands.reproduce.lab import Lab
from farcheck.commands.reproduce.plan import Plan
from farcheck.commands.reproduce.results import Measure, Results, Statement, Values, ratio
from farcheck.commands.reproduce.tasks import Task
from farcheck.impl.predictors.point import MAP

# The side of the maps in the review's code.
_SIDE = 50


def measure(lab: Lab, seed: int) -> Record:
    record, task, plan = Record(), lab.task("clusters", seed), lab.plan
    network, grid = lab.network(task), task.grid(min(_SIDE, plan.map_side))
    # The work does not depend on the weights' values, so the wider network needs no training.
    wide = networks.build(task, replace(plan, toy_width=2 * plan.toy_width), "relu")
    jobs: dict[str, Callable[[], object]] = {
        "map": lambda: MAP(network).predict_proba(grid),
        "temperature": lambda: methods.baselines(network, task)["temperature"].predictor.predict_proba(grid),
    }
    for subset in ("last_layer", "all"):
        for link in ("mc", "probit"):
            jobs[f"{subset}/{link}"] = partial(_laplace_map, network, task, plan, subset, link, grid)
    for subset in ("last_layer", "all"):
        jobs[f"{subset}/mc/wide"] = partial(_laplace_map, wide, task, plan, subset, "mc", grid)
    for row, job in jobs.items():
        if not row.endswith("wide"):
            job()  # The first call pays for imports and caches.
        wall, cpu = time.perf_counter(), time.process_time()
        job()
        record.add(
            row, {"wall_seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
        )
    return record


def _laplace_map(network: nn.Module, task: Task, plan: Plan, subset: str, link: str, grid: Tensor) -> Tensor:
    return methods.untuned(network, task, plan, subset, link).predict_proba(grid)


def _growth(results: Results, subset: str) -> Values:
    return results.values(f"{subset}/mc/wide", "cpu_seconds") / results.values(f"{subset}/mc", "cpu_seconds")


EXPERIMENT = Experiment(
    "Times: the review's Table 1",
    measure,
    statements=(
        Statement(
            "Table 1",
            "MAP is faster than last-layer Monte Carlo",
            ratio("CPU time, last layer over MAP", "last_layer/mc", "map", "cpu_seconds"),
            ">",
            1,
        ),
        Statement(
            "Table 1",
            "Full Monte Carlo is slower still",
            ratio("CPU time, full over last layer", "all/mc", "last_layer/mc", "cpu_seconds"),
            ">",
            1,
        ),
        Statement(
            "§4.2",
            "Full Laplace scales poorly to larger networks",
            Measure(
                "growth of its CPU time at twice the width, over the last layer's growth",
                lambda results: _growth(results, "all") / _growth(results, "last_layer"),
            ),
            ">",
            1,
        ),
    ),
)

"""The predictors under test, each tuned without a look at the test data."""

import math
import warnings
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import nn

from farcheck.commands.reproduce.checkpoints import Record
from farcheck.commands.reproduce.lab import Lab
from farcheck.commands.reproduce.plan import Plan
from farcheck.commands.reproduce.tasks import Task
from farcheck.impl.predictors.base import Predictor
from farcheck.impl.predictors.inactive.training import train_inactive_units
from farcheck.impl.predictors.inactive.units import add_inactive_units
from farcheck.impl.predictors.laplace import Laplace
from farcheck.impl.predictors.point import MAP, TemperatureScaling
from farcheck.impl.predictors.tempering.predictor import DynamicTempering
from farcheck.support.errors import EdgeOfSearch, NoBestTemperature

# The review's code searches the natural log of the prior's variance from -10 to 20.
LOG10_PRIORS = (-20 / math.log(10), 10 / math.log(10))
EPS = 0.01
"""The certificate's margin above uniform confidence."""
DEFINITE_PRIOR = 1e8
"""Fitting refuses an indefinite posterior, so a fit that is tuned later starts from this precision."""

Kind = TypeVar("Kind", bound=Predictor, covariant=True)


class Tuned(NamedTuple, Generic[Kind]):
    predictor: Kind
    settings: dict[str, float]
    """What tuning chose. `at_edge` is 1 where the best value was an end of the search."""


def baselines(network: nn.Module, task: Task) -> dict[str, Tuned[Predictor]]:
    scaled = TemperatureScaling(network)
    at_edge = _warns(lambda: scaled.fit(task.val))
    return {
        "map": Tuned(MAP(network), {}),
        "temperature": Tuned(scaled, {"divisor": scaled.temperature, "at_edge": at_edge}),
    }


def untuned(
    network: nn.Module,
    task: Task,
    plan: Plan,
    subset: str,
    link: str = "probit",
    *,
    curvature: str = "hessian",
    structure: str = "full",
) -> Laplace:
    """By default the review's way: the exact Hessian, its closed form, and Monte Carlo over networks."""
    return Laplace(
        network,
        subset,
        structure,
        curvature,
        link,
        DEFINITE_PRIOR,
        n_samples=plan.samples,
        generator=task.generator(),
        pred_type="nn" if link == "mc" else None,
    ).fit(task.train)


def tune_prior(laplace: Laplace, task: Task, plan: Plan, method: str = "ood") -> Tuned[Laplace]:
    """By the review's objective, or with "gridsearch" by its first term alone. Changes `laplace`."""
    at_edge = _warns(
        lambda: laplace.optimize_prior_precision(
            method,
            val=task.val,
            ood=task.tuning_outliers if method == "ood" else None,
            log_prior_prec_min=LOG10_PRIORS[0],
            log_prior_prec_max=LOG10_PRIORS[1],
            grid_size=plan.priors,
        )
    )
    return Tuned(laplace, {"prior_precision": laplace.prior_precision, "at_edge": at_edge})


def default_laplace(network: nn.Module, task: Task) -> Tuned[Laplace]:
    """farcheck's defaults: the last layer, the GGN, the pooled link and the marginal likelihood."""
    laplace = Laplace(network).fit(task.train)
    at_edge = _warns(laplace.optimize_prior_precision)
    return Tuned(laplace, {"prior_precision": laplace.prior_precision, "at_edge": at_edge})


def tempered(lab: Lab, laplace: Laplace, task: Task) -> Tuned[DynamicTempering]:
    """Tempers the `default_laplace` of `task`. Several experiments need the slow search, so it is stored."""

    def search() -> Record:
        tuning = DynamicTempering(laplace)
        at_edge = _warns(lambda: tuning.fit(task.train, val=task.val))
        assert tuning.lengthscale is not None
        return Record({"tuned": {"lengthscale": tuning.lengthscale, "at_edge": at_edge}})

    settings = lab.task_step("lengthscale", task, search).numbers["tuned"]
    predictor = DynamicTempering(laplace, settings["lengthscale"]).fit(task.train)
    return Tuned(predictor, settings | {"radius": predictor.certificate(EPS).radius, "near": task.field.near})


def with_inactive_units(laplace: Laplace, task: Task, count: int, steps: int) -> Laplace:
    """`laplace` again, at the same prior, with `count` units before the head that were trained `steps`."""
    wider = add_inactive_units(laplace.model, count, generator=task.generator())
    prior = laplace.prior_precision
    if steps:
        train_inactive_units(wider, task.train, task.tuning_outliers, prior_precision=prior, steps=steps)
    return Laplace(wider, hessian_structure=laplace.hessian_structure, prior_precision=prior).fit(task.train)


class Lineup(NamedTuple):
    """The methods of the draft's experiments."""

    everyone: dict[str, Tuned[Predictor]]
    tempering: DynamicTempering


def lineup(lab: Lab, task: Task) -> Lineup:
    network = lab.network(task)
    laplace = default_laplace(network, task)
    widened = with_inactive_units(laplace.predictor, task, lab.plan.unit_counts[-1], lab.plan.unit_steps)
    tempering = tempered(lab, laplace.predictor, task)
    others: dict[str, Tuned[Predictor]] = {
        "laplace": laplace,
        "inactive": Tuned(widened, {}),
        "tempered": tempering,
    }
    return Lineup(baselines(network, task) | others, tempering.predictor)


def review_priors(plan: Plan) -> list[float]:
    """The grid that `tune_prior` searches."""
    return torch.logspace(*LOG10_PRIORS, plan.priors, dtype=torch.float64).tolist()


def _warns(search: Callable[[], object]) -> float:
    """Run `search`. Its warning about an edge belongs in the report's tables rather than the terminal."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        search()
    return float(any(warning.category in (EdgeOfSearch, NoBestTemperature) for warning in caught))

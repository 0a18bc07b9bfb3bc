"""The predictors that the experiments compare. None is tuned on test data."""

import math
import warnings
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import nn

from farcheck.commands.reproduce.data.tasks import LearningTask
from farcheck.commands.reproduce.lab.workbench import Lab
from farcheck.commands.reproduce.results.measurements import Measurements
from farcheck.commands.reproduce.sizes import RunSizes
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
"""How far above uniform the certified bound on the confidence lies."""
DEFINITE_PRIOR = 1e8
"""Fitting refuses an indefinite posterior, so a fit that is tuned later starts from this precision."""

PredictorType = TypeVar("PredictorType", bound=Predictor, covariant=True)


class TunedPredictor(NamedTuple, Generic[PredictorType]):
    """A predictor, with the settings that tuning chose for it."""

    predictor: PredictorType
    settings: dict[str, float]
    """Columns for the tables. `at_edge` is 1 if the best value lay at an end of the range searched."""


def baselines(network: nn.Module, task: LearningTask) -> dict[str, TunedPredictor[Predictor]]:
    """The plain network (MAP) and temperature scaling."""
    scaled = TemperatureScaling(network)
    at_edge = _ends_at_edge(lambda: scaled.fit(task.val))
    return {
        "map": TunedPredictor(MAP(network), {}),
        "temperature": TunedPredictor(scaled, {"divisor": scaled.temperature, "at_edge": at_edge}),
    }


def untuned_laplace(
    network: nn.Module,
    task: LearningTask,
    sizes: RunSizes,
    subset: str,
    link: str = "probit",
    *,
    curvature: str = "hessian",
    structure: str = "full",
) -> Laplace:
    """A fitted Laplace approximation whose prior is still to be tuned.

    The defaults are the review's: the exact Hessian and its closed form. With the link "mc", whole networks
    are sampled, as in the review.
    """
    return Laplace(
        network,
        subset,
        structure,
        curvature,
        link,
        DEFINITE_PRIOR,
        n_samples=sizes.samples,
        generator=task.generator(),
        pred_type="nn" if link == "mc" else None,
    ).fit(task.train)


def tune_prior(
    laplace: Laplace, task: LearningTask, sizes: RunSizes, method: str = "ood"
) -> TunedPredictor[Laplace]:
    """Tune the prior precision of `laplace`, in place.

    The method "ood" minimises the review's objective: the validation NLL plus a penalty for confidence on
    outliers. The method "gridsearch" minimises the validation NLL alone.
    """
    at_edge = _ends_at_edge(
        lambda: laplace.optimize_prior_precision(
            method,
            val=task.val,
            ood=task.tuning_outliers if method == "ood" else None,
            log_prior_prec_min=LOG10_PRIORS[0],
            log_prior_prec_max=LOG10_PRIORS[1],
            grid_size=sizes.priors,
        )
    )
    return TunedPredictor(laplace, {"prior_precision": laplace.prior_precision, "at_edge": at_edge})


def default_laplace(network: nn.Module, task: LearningTask) -> TunedPredictor[Laplace]:
    """Laplace with farcheck's defaults: last layer, GGN, pooled link, and a prior by marginal likelihood."""
    laplace = Laplace(network).fit(task.train)
    at_edge = _ends_at_edge(laplace.optimize_prior_precision)
    return TunedPredictor(laplace, {"prior_precision": laplace.prior_precision, "at_edge": at_edge})


def tempered(lab: Lab, laplace: Laplace, task: LearningTask) -> TunedPredictor[DynamicTempering]:
    """Add dynamic tempering to `laplace`, which must be the `default_laplace` of `task`.

    The search for the length-scale is slow and several experiments need it, so its result is stored.
    """

    def search() -> Measurements:
        tuning = DynamicTempering(laplace)
        at_edge = _ends_at_edge(lambda: tuning.fit(task.train, val=task.val))
        assert tuning.lengthscale is not None
        return Measurements({"tuned": {"lengthscale": tuning.lengthscale, "at_edge": at_edge}})

    settings = lab.task_step("lengthscale", task, search).numbers["tuned"]
    predictor = DynamicTempering(laplace, settings["lengthscale"]).fit(task.train)
    return TunedPredictor(
        predictor, settings | {"radius": predictor.certificate(EPS).radius, "near": task.field.near}
    )


def with_inactive_units(laplace: Laplace, task: LearningTask, count: int, steps: int) -> Laplace:
    """Add `count` inactive units before the head, train them for `steps`, and refit at the same prior."""
    wider = add_inactive_units(laplace.model, count, generator=task.generator())
    prior = laplace.prior_precision
    if steps:
        train_inactive_units(wider, task.train, task.tuning_outliers, prior_precision=prior, steps=steps)
    return Laplace(wider, hessian_structure=laplace.hessian_structure, prior_precision=prior).fit(task.train)


class DraftLineup(NamedTuple):
    """The five methods that the draft's experiments compare. `tempering` is also one of `by_name`."""

    by_name: dict[str, TunedPredictor[Predictor]]
    tempering: DynamicTempering


def lineup(lab: Lab, task: LearningTask) -> DraftLineup:
    """Build and tune the five methods on the ReLU network of `task`."""
    network = lab.network(task)
    laplace = default_laplace(network, task)
    widened = with_inactive_units(laplace.predictor, task, lab.sizes.unit_counts[-1], lab.sizes.unit_steps)
    tempering = tempered(lab, laplace.predictor, task)
    others: dict[str, TunedPredictor[Predictor]] = {
        "laplace": laplace,
        "inactive": TunedPredictor(widened, {}),
        "tempered": tempering,
    }
    return DraftLineup(baselines(network, task) | others, tempering.predictor)


def review_priors(sizes: RunSizes) -> list[float]:
    """The grid that `tune_prior` searches."""
    return torch.logspace(*LOG10_PRIORS, sizes.priors, dtype=torch.float64).tolist()


def _ends_at_edge(search: Callable[[], object]) -> float:
    """Run a tuner, and return 1 if its best value lay at an end of its range, or else 0.

    The tuner says so by a warning. The report's tables count these, so they are kept off the terminal.
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        search()
    return float(any(warning.category in (EdgeOfSearch, NoBestTemperature) for warning in caught))

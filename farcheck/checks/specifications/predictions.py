"""The trials for the predictions at one input."""

from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

from farcheck.checks.networks import drawing
from farcheck.checks.specifications.reference import PlainAutograd
from farcheck.checks.specifications.trial import (
    DOUBLE,
    SEVERAL_BLOCKS,
    Readings,
    Trial,
    TrialPlan,
    array,
    balls,
    by_class,
    draw_examples,
    draw_trial,
    square_of_balls,
)
from farcheck.checks.specifications.wrappers import WITH_A_HEAD

_SAMPLES = 2**15 + 1
_HUGE = 1e90
"""At this size the variance's square root is safe in float64, and the variance itself needs care."""


def _with_query(random: Random, trial: Trial, long: float = 0.0) -> Trial:
    """Choose the row of the test inputs that is read, and whether to temper."""
    copies = [1, SEVERAL_BLOCKS if random.random() < long else 1, 1]
    settings = {"row": random.choice([0, 2, 2]), "lengthscale": random.choice([None, 0.7, 1.5])}
    return replace(trial, others=replace(trial.others, copies=copies), settings=settings)


def _draw_closed(random: Random) -> Trial:
    trial = _with_query(random, replace(draw_trial(random, long=0), wrapper=random.choice(WITH_A_HEAD)), 0.08)
    settings = {**trial.settings, "given": random.random() < 0.15}
    if trial.dtype is torch.float64 and random.random() < 0.2:
        trial = replace(
            trial, others=replace(trial.others, inputs=(_HUGE * np.array(trial.others.inputs)).tolist())
        )
        settings["lengthscale"] = None
    if trial.wrapper == "branching" or trial.network.uses("PReLU"):
        trial = replace(trial, others=replace(trial.others, copies=[1, 1, 1]))
    return replace(trial, settings=settings)


def _draw_wide(random: Random) -> Trial:
    network = drawing.perceptron(random, [8, 10, 6])
    data, others = (draw_examples(random, network, 3, drawing.decimals) for _ in range(2))
    settings = {"row": random.choice([0, 2]), "lengthscale": None, "given": False}
    return Trial(
        network, data, replace(others, copies=[1, 70, 1]), {"subset_of_weights": "all"}, settings=settings
    )


class _Query:
    """The trial's predictors, a batch of test inputs, and the one row of it that is read."""

    def __init__(self, fc: Any, trial: Trial, laplace: Any) -> None:
        lengthscale, row = trial.settings["lengthscale"], trial.settings["row"]
        self.predictor = trial.tempered(fc, laplace, lengthscale)
        self.batch, self.input = trial.spelt_out(trial.others)[0], [trial.others.inputs[row]]
        self._row = sum(trial.others.copies[:row])
        self.t = (
            1 if lengthscale is None else DOUBLE.from_log(self.of(self.predictor.log_t(self.batch)).item())
        )

    def of(self, result: Any) -> Tensor:
        return array(result)[self._row]


def _read_closed(fc: Any, trial: Trial) -> Readings:
    reference, laplace = PlainAutograd(trial), trial.laplace(fc)
    covariance = laplace.posterior_covariance
    if trial.settings["given"]:
        subset, example = trial.fit["subset_of_weights"], trial.tensor(trial.data.inputs)
        laplace = fc.Laplace.from_covariance(trial.model(), covariance, subset, example=example)
    query = _Query(fc, trial, laplace)
    logits, gradients = reference.logits(query.input)[0], reference.jacobian(query.input)[0]
    means, variances = (by_class(query.of(each), 0) for each in laplace.logit_moments(query.batch))
    readings = {
        "k": trial.classes,
        "P": len(reference.mean),
        "t": query.t,
        "theta": reference.mean,
        "centre": laplace.mean,
        "Sigma": square_of_balls(covariance),
        "model_logit": balls(logits),
        "model_gradient": balls(gradients),
        "fk": means,
        "gk": by_class(query.of(laplace.jacobian(query.batch)), 0),
        "V": square_of_balls(by_class(query.of(laplace.logit_covariance(query.batch)), 0, 1)),
        "own_variance": variances,
    }
    for link, logit, probability in [("probit", "zk_t", "p_probit_t"), ("pooled", "zk_pooled", "p_pooled")]:
        readings |= {
            logit: by_class(
                query.of(query.predictor.corrected_logits(query.batch, link_approx=link).value), 0
            ),
            probability: query.of(query.predictor.predict_proba(query.batch, link_approx=link)),
            f"{link}_class": query.of(query.predictor.predict(query.batch, link_approx=link)),
        }
    return readings


def _sampled(trial: Trial, query: _Query, **options: Any) -> Readings:
    found = query.of(
        query.predictor.predict_proba(query.batch, link_approx="mc", n_samples=_SAMPLES, **options)
    )
    return {
        "k": trial.classes,
        "t": query.t,
        "model_logit": PlainAutograd(trial).logits(query.input)[0],
        "sampled": found,
        "sampling_error": DOUBLE.sampled(0, _SAMPLES).rad(),
    }


def _root(covariance: Any) -> Tensor:
    values, vectors = torch.linalg.eigh(array(covariance))
    return array(vectors * values.clamp_min(0).sqrt())


def _draw_gaussian(random: Random) -> Trial:
    """The weights are doubled, since a wrong variance hardly shows where the logits are nearly equal."""
    trial = _with_query(random, draw_trial(random, subsets=("last_layer", "all"), long=0))
    return replace(trial, network=replace(trial.network, values=[2 * each for each in trial.network.values]))


def _read_gaussian(fc: Any, trial: Trial) -> Readings:
    laplace = trial.laplace(fc)
    query = _Query(fc, trial, laplace)
    covariance = by_class(query.of(laplace.logit_covariance(query.batch)), 0, 1)
    # The class need only be that of the same samples, so a few are enough.
    options = {"link_approx": "mc", "n_samples": 50}
    few = query.of(
        query.predictor.predict_proba(query.batch, generator=torch.Generator().manual_seed(1), **options)
    )
    predicted = query.predictor.predict(query.batch, generator=torch.Generator().manual_seed(1), **options)
    return _sampled(trial, query) | {
        "logit_root": _root(covariance),
        "few_samples": few,
        "sampled_class": query.of(predicted),
    }


def _draw_networks(random: Random) -> Trial:
    network = drawing.perceptron(random, [1, 2, random.choice([1, 2])])
    network = replace(network, values=[2 * each for each in network.values])
    data, others = (draw_examples(random, network, 3, drawing.decimals) for _ in range(2))
    fit = {"subset_of_weights": "all", "hessian_structure": random.choice(["full", "kron", "diag"])}
    return _with_query(random, Trial(network, data, others, fit))


def _read_networks(fc: Any, trial: Trial) -> Readings:
    reference, laplace = PlainAutograd(trial), trial.laplace(fc)
    query, root = _Query(fc, trial, laplace), _root(laplace.posterior_covariance)
    known: list[Tensor] = []

    def sample_logit(own: int, draws: Any) -> Any:
        """The quadrature has the same nodes in every call."""
        if not known:
            weights = reference.mean + array(draws) @ root.T
            known.append(by_class(torch.vmap(lambda each: reference.at(each, query.input)[0])(weights), 1))
        return known[0][:, own].numpy()

    return _sampled(trial, query, pred_type="nn") | {"P": len(root), "sample_logit": sample_logit}


PLANS = {
    "impl.closed-forms": TrialPlan(_draw_closed, _read_closed, 1.5),
    "impl.wide-variance": TrialPlan(_draw_wide, _read_closed, 0.075),
    "impl.monte-carlo": TrialPlan(_draw_gaussian, _read_gaussian, 0.6),
    "impl.sampled-networks": TrialPlan(_draw_networks, _read_networks, 0.15),
}

"""The trials for the tuners."""

import math
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
import torch

from farcheck.checks.networks import drawing
from farcheck.checks.specifications.posterior import with_exact_hessian
from farcheck.checks.specifications.reference import PlainAutograd
from farcheck.checks.specifications.trial import (
    Readings,
    Trial,
    TrialPlan,
    array,
    balls,
    by_class,
    draw_examples,
    draw_trial,
    fitted,
    square_of_balls,
)
from farcheck.checks.specifications.wrappers import WRAPPERS


def _tuned(laplace: Any, method: str, grid: tuple[float, float, int], **data: Any) -> Readings:
    lowest, last, size = grid
    laplace.optimize_prior_precision(
        method, log_prior_prec_min=lowest, log_prior_prec_max=last, grid_size=size, **data
    )
    return {"lowest": lowest, "last": last, "grid_size": size, "tuned": laplace.prior_precision}


def _draw_evidence(random: Random) -> Trial:
    grid = random.choice([(-2, 2, 5), (-1.5, 1, 4), (-1, 0, 3)])
    return replace(draw_trial(random, long=0.1), settings={"grid": grid})


def _read_evidence(fc: Any, trial: Trial) -> Readings:
    reference, laplace = PlainAutograd(trial), trial.laplace(fc)
    readings = {
        "k": trial.classes,
        "P": len(reference.mean),
        "tau": trial.fit["prior_precision"],
        "theta": reference.mean,
        "logit_at": balls(reference.logits(trial.data.inputs)),
        "precision": square_of_balls(laplace.posterior_precision),
        "reported": laplace.log_marginal_likelihood(),
    }
    return trial.data.readings() | readings | _tuned(laplace, "marglik", trial.settings["grid"])


def _draw_objective(random: Random) -> Trial:
    """Most held-out labels are the network's own, so that the best prior is seldom at an end of the grid."""
    trial = replace(draw_trial(random, long=0), dtype=torch.float64)
    held_out = draw_examples(random, trial.network, 5, drawing.decimals, agreeing=0.9)
    settings = {
        "link_approx": random.choice(["pooled", "probit", "pooled", "probit", "mc"]),
        "ood_weight": random.choice([0, 0.5, 1, 1, 2]),
        "outliers": [[3 * each for each in row] for row in trial.others.inputs],
    }
    trial = replace(trial, others=held_out, settings=settings)
    return with_exact_hessian(trial) if random.random() < 0.15 else trial


def _read_objective(fc: Any, trial: Trial) -> Readings:
    weight, outliers = trial.settings["ood_weight"], trial.tensor(trial.settings["outliers"])
    laplace = trial.laplace(fc, link_approx=trial.settings["link_approx"], n_samples=10)
    least = torch.linalg.eigvalsh(array(laplace.posterior_precision))[0].item() - laplace.prior_precision
    data = {"val": trial.given(trial.others)} | ({"ood": outliers, "ood_weight": weight} if weight else {})
    readings = _tuned(laplace, "ood" if weight else "gridsearch", (-2, 2.5, 16), **data)
    priors = np.logspace(readings["lowest"], readings["last"], readings["grid_size"])
    batch, held_out = torch.cat([trial.tensor(trial.others.inputs), outliers]), len(trial.others.inputs)
    curve = torch.zeros(len(priors), len(batch), trial.classes, dtype=torch.float64)
    for index in np.flatnonzero(priors + least > 0):
        laplace.prior_precision = float(priors[index])
        curve[index] = array(laplace.predict_log_proba(batch))
    return (
        trial.others.readings()
        | readings
        | {
            "k": trial.classes,
            "outliers": len(outliers),
            "ood_weight": weight,
            "least_curvature": least,
            "choice": int(abs(priors - readings["tuned"]).argmin()),
            "log_inside": balls(curve[:, :held_out]),
            "log_outside": balls(curve[:, held_out:]),
        }
    )


def _draw_temperature(random: Random) -> Trial:
    wrapper = random.choice([*WRAPPERS, "headless", "headless"])
    trial = draw_trial(random, subsets=["all"], exact=wrapper == "headless")
    data = draw_examples(random, trial.network, 6, drawing.halves, agreeing=0.6)
    return replace(trial, data=data, wrapper=wrapper)


def _read_temperature(fc: Any, trial: Trial) -> Readings:
    reference, batch = PlainAutograd(trial), trial.tensor(trial.others.inputs)
    scaled = fitted(fc.TemperatureScaling(trial.model()), trial.given(trial.data))
    return trial.data.readings() | {
        "k": trial.classes,
        "logit_at": balls(reference.logits(trial.data.inputs)),
        "model_logit": balls(reference.logits(trial.others.inputs)[-1]),
        "T": scaled.temperature,
        "p_map": balls(fc.MAP(trial.model()).predict_proba(batch)[-1]),
        "scaled": balls(scaled.predict_proba(batch)[-1]),
        "scaled_class": scaled.predict(batch)[-1],
    }


def _draw_lengthscale(random: Random) -> Trial:
    network = drawing.perceptron(random, [2, 3, random.choice([1, 3])])
    network = replace(network, values=[2 * each for each in network.values])
    most = random.choice([1, 2, 30])
    data = draw_examples(random, network, 4, drawing.decimals, most, agreeing=0.95)
    others = draw_examples(random, network, 3, drawing.decimals, random.choice([2, 100, 300]), agreeing=0.7)
    rule = random.choice(["left out", "val", "val", "limit", "tight limit", "tight limit"])
    fit = {"link_approx": random.choice(["pooled", "probit"]), "prior_precision": random.choice([0.3, 3.0])}
    others = data if rule == "left out" else replace(others, form="batches")
    return Trial(network, data, others, fit, settings={"rule": rule})


def _attainable_loss(fc: Any, trial: Trial, laplace: Any) -> float:
    """A `max_nll` that some length-scale meets. If it is tight, and where possible, no whole octave does."""
    tempered, others = trial.tempered(fc, laplace, 1.0), trial.others
    spread = trial.spelt_out(trial.data)[0].var(0, correction=0).sum().sqrt().item()

    def loss(octave: float) -> float:
        tempered.lengthscale = spread * 2**octave
        logs = array(tempered.predict_log_proba(trial.tensor(others.inputs)))
        return float(np.average(-logs[range(len(logs)), list(others.labels)], weights=others.copies))

    coarse, best = min((loss(octave), octave) for octave in range(-6, 4))
    fine = min(loss(best + step / 8) for step in range(-4, 5, 2))
    is_tight = trial.settings["rule"] == "tight limit" and fine < 0.999 * coarse
    return (coarse + fine) / 2 if is_tight else 1.1 * coarse + 1e-4


def _read_lengthscale(fc: Any, trial: Trial) -> Readings:
    rule, laplace, others = trial.settings["rule"], trial.laplace(fc), trial.others
    limit = _attainable_loss(fc, trial, laplace) if rule.endswith("limit") else None
    held_out = None if rule == "left out" else trial.given(others)
    tempered = fitted(fc.DynamicTempering(laplace), trial.given(trial.data), held_out, max_nll=limit)
    covariances = by_class(laplace.logit_covariance(trial.tensor(others.inputs)), 1, 2)
    return trial.data.readings() | {
        "n": math.prod(trial.network.shape),
        "k": trial.classes,
        "tests": len(others.inputs),
        "test_input": others.inputs,
        "test_copies": others.copies,
        "label": others.labels,
        "left_out": int(rule == "left out"),
        "logit_at": PlainAutograd(trial).logits(others.inputs),
        "test_covariance": covariances,
        "pools": int(trial.fit["link_approx"] == "pooled"),
        "limit": limit or 0,
        "ell": tempered.lengthscale,
    }


PLANS = {
    "impl.evidence": TrialPlan(_draw_evidence, _read_evidence, 0.6),
    "impl.prior-objective": TrialPlan(_draw_objective, _read_objective, 0.75),
    "impl.fitted-temperature": TrialPlan(_draw_temperature, _read_temperature, 0.75),
    "impl.lengthscale": TrialPlan(_draw_lengthscale, _read_lengthscale, 1.25),
}

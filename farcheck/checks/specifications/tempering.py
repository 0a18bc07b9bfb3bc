"""The trials for the temperature and for the certificate."""

from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
import torch

from farcheck.checks.networks import drawing
from farcheck.checks.specifications.reference import PlainAutograd
from farcheck.checks.specifications.trial import (
    SEVERAL_BLOCKS,
    Readings,
    Trial,
    TrialPlan,
    array,
    balls,
    draw_examples,
    draw_trial,
    fitted,
    square_of_balls,
)


def _draw_temperature(random: Random) -> Trial:
    """The data may lie far from the origin, and a test input very near it or very far from it."""
    size, dtype = random.choice([1, 2, 3]), random.choice([torch.float64, torch.float64, torch.float32])
    network = drawing.perceptron(random, [size, 1])
    data, others = (draw_examples(random, network, 4, drawing.decimals) for _ in range(2))
    points, queries = np.array(data.inputs), np.array(others.inputs)
    points[:, 1:2] *= random.choice([1, 1, 0])
    queries[1] = points[-1] + random.choice([0, 1e-6])
    queries[2] *= random.choice([50, 1e140 if dtype is torch.float64 else 1e6])
    shift = random.choice([0, 0, 2, 1e6 if dtype is torch.float64 else 100])
    inputs, tests = (torch.tensor(each + shift, dtype=dtype).tolist() for each in (points, queries))
    data, others = replace(data, inputs=inputs), replace(others, inputs=tests, copies=[1] * 4)
    if random.random() < 0.3:
        data = replace(data, copies=[3, SEVERAL_BLOCKS, 2, 1], form="pair")
        others = replace(others, copies=[random.choice([1, SEVERAL_BLOCKS]), 1, 1, 1])
    settings = {
        "lengthscale": random.choice([0.1, 0.6, 1.0, 3.0]),
        "scales": random.choice([None, None, "std", [random.choice([0.5, 3.0]) for _ in range(size)]]),
        "row": random.randrange(4),
    }
    return Trial(network, data, others, dtype=dtype, settings=settings)


def _read_temperature(fc: Any, trial: Trial) -> Readings:
    lengthscale, scales, row = (trial.settings[name] for name in ("lengthscale", "scales", "row"))
    tempered = fitted(
        fc.DynamicTempering(trial.laplace(fc), lengthscale, scales=scales), trial.given(trial.data)
    )
    batch, place = trial.spelt_out(trial.others)[0], sum(trial.others.copies[:row])
    size = trial.network.shape[0]
    return trial.data.readings() | {
        "n": size,
        "x": trial.others.inputs[row],
        "ell": lengthscale,
        "standardised": int(scales == "std"),
        "asked_scale": scales if isinstance(scales, list) else [1] * size,
        "scale": tempered.scales,
        "log_t": balls(tempered.log_t(batch)[place]),
        "d": tempered.distance(batch)[place],
    }


def _draw_certificate(random: Random) -> Trial:
    settings = {
        "lengthscale": random.choice([0.3, 2.0]),
        "eps": random.choice([0.001, 0.05, 0.4]),
        "link": random.choice(["probit", "pooled"]),
        "given": random.random() < 0.2,
    }
    return replace(draw_trial(random, subsets=("last_layer", "all")), settings=settings)


def _read_certificate(fc: Any, trial: Trial) -> Readings:
    lengthscale, eps, link = (trial.settings[name] for name in ("lengthscale", "eps", "link"))
    reference, laplace = PlainAutograd(trial), trial.laplace(fc)
    if trial.settings["given"]:
        subset, example = trial.fit["subset_of_weights"], trial.tensor(trial.data.inputs)
        laplace = fc.Laplace.from_covariance(
            trial.model(), laplace.posterior_covariance, subset, example=example
        )
    certificate = trial.tempered(fc, laplace, lengthscale).certificate(eps=eps, link_approx=link)
    distances = lengthscale * array([0, 3, 5])
    head = [weight.flatten() * (name in reference.head) for name, weight in reference.weights.items()]
    return {
        "k": trial.classes,
        "P": len(reference.mean),
        "m": sum(trial.data.copies),
        "ell": lengthscale,
        "eps": eps,
        "pools": int(link == "pooled" or trial.outputs == 1),
        "a": torch.cat(head),
        "precision": square_of_balls(torch.linalg.inv(array(laplace.posterior_covariance))),
        "K": certificate.K,
        "certified": certificate.radius,
        "highest": certificate.bound,
        "tried": distances,
        "bound_at": certificate.confidence_bound(distances),
    }


PLANS = {
    "impl.temperature": TrialPlan(_draw_temperature, _read_temperature, 2),
    "impl.certificate": TrialPlan(_draw_certificate, _read_certificate, 0.75),
}

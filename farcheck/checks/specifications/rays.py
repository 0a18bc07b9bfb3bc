"""The trials for the outer region and for the limits along a ray."""

from dataclasses import replace
from functools import cache
from random import Random
from typing import Any

import torch

from farcheck.checks.networks import drawing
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
)

_HIDDEN_GAIN = 64
"""A logit's rounding error is that of the hidden units, which may be this many times the input."""


def _draw_region(random: Random) -> Trial:
    network = drawing.piecewise_affine(random, random.choice([1, 2, 3]))
    rays = draw_examples(random, network, 4, drawing.halves)
    return Trial(network, rays, rays, wrapper=random.choice(["plain", "plain", "dict", "probabilities"]))


def _read_region(fc: Any, trial: Trial) -> Readings:
    rays = array(trial.data.inputs)
    region = fc.outer_region(trial.model(), trial.tensor(trial.data.inputs))
    beta = array(region.beta)
    scales = torch.cat([beta, 2 * beta + 1, beta + 2**20])
    logits = PlainAutograd(trial).logits((scales[:, None] * rays.repeat(3, 1)).tolist())
    return {
        "m": len(scales),
        "k": trial.classes,
        "beyond": scales,
        "logit_at": balls(logits, _HIDDEN_GAIN * (1 + scales.abs()[:, None])),
        "far_slope": by_class(region.slope, 1).repeat(3, 1),
        "far_offset": by_class(region.offset, 1).repeat(3, 1),
    }


def _draw_limit(random: Random) -> Trial:
    trial = draw_trial(random, exact=True, long=0)
    settings = {
        "predictor": random.choice(
            ["MAP", "TemperatureScaling", "Laplace", "Laplace", "Laplace", "tempered"]
        ),
        "link": random.choice(["probit", "pooled"]),
        "row": random.randrange(3),
    }
    if settings["predictor"] in {"MAP", "TemperatureScaling"}:
        trial = replace(trial, wrapper=random.choice(["plain", "headless"]))
    elif random.random() < 0.25:
        # Only the head's last tensor is uncertain. If that is its bias, the logits outgrow their variance.
        tensors = len(list(trial.network.model().parameters()))
        trial = replace(
            trial, fit={**trial.fit, "subset_of_weights": "trainable"}, frozen=[*range(tensors - 1)]
        )
    inputs = [*trial.others.inputs[:2], [each * random.choice([0, 1]) for each in trial.others.inputs[2]]]
    return replace(trial, others=replace(trial.others, inputs=inputs), settings=settings)


def _read_limit(fc: Any, trial: Trial) -> Readings:
    name, row, rays = trial.settings["predictor"], trial.settings["row"], trial.tensor(trial.others.inputs)
    if name == "MAP":
        predictor = fc.MAP(trial.model())
    elif name == "TemperatureScaling":
        predictor = fitted(fc.TemperatureScaling(trial.model()), trial.given(trial.data))
    else:
        laplace = trial.laplace(fc, link_approx=trial.settings["link"])
        predictor = trial.tempered(fc, laplace, 1.0 if name == "tempered" else None)
    limits = predictor.limit_proba(rays)[row]

    @cache
    def along(delta: float) -> Any:
        """The logits grow with δ, and so does the rounding error of their differences."""
        return balls(predictor.predict_proba(delta * rays)[row], 1 + delta / 2**8)

    return {
        "k": trial.classes,
        "is_plain": int(name == "MAP"),
        "model_logit": PlainAutograd(trial).logits(trial.others.inputs)[row],
        "far_proba": balls(limits),
        "along": lambda delta, own: along(delta)[own],
    }


PLANS = {
    "impl.outer-region": TrialPlan(_draw_region, _read_region, 1.5),
    "impl.limit": TrialPlan(_draw_limit, _read_limit, 2),
}

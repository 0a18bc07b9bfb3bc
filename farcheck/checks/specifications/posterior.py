"""The trials for a fit's precision."""

import math
from dataclasses import replace
from random import Random
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from farcheck.checks.specifications.reference import PlainAutograd
from farcheck.checks.specifications.trial import (
    Readings,
    Trial,
    TrialPlan,
    array,
    balls,
    draw_trial,
    square_of_balls,
)
from farcheck.checks.specifications.wrappers import WITH_A_HEAD


def with_exact_hessian(trial: Trial) -> Trial:
    """The same fit with the exact Hessian, under a prior that makes the precision positive definite.

    On a kink there is no Hessian. For a ReLU, Torch keeps to one side of it. For a PReLU, its first and
    second derivatives take different sides, so such a trial is left as it is.
    """
    reference = PlainAutograd(trial)
    if reference.meets_a_prelu_kink():
        return trial
    floor = math.ceil(max(-torch.linalg.eigvalsh(reference.loss_hessian())[0].item(), 0))
    structure = "diag" if trial.fit["hessian_structure"] == "kron" else trial.fit["hessian_structure"]
    changes = {"curvature": "hessian", "prior_precision": trial.fit["prior_precision"] + floor}
    return replace(trial, fit={**trial.fit, **changes, "hessian_structure": structure}, dtype=torch.float64)


def _draw(random: Random) -> Trial:
    wrapper = random.choice(WITH_A_HEAD)
    trial = draw_trial(random, long=0.15 * (wrapper != "branching"))
    trial = replace(trial, wrapper=wrapper, settings={"reset": random.random() < 0.3})
    return with_exact_hessian(trial) if random.random() < 0.2 else trial


def _blocks(reference: PlainAutograd, structure: str) -> list[tuple[Tensor, Tensor]]:
    """The terms of each block of the precision, in the form of `PlainAutograd.factors`."""
    inputs = reference.trial.data.inputs
    jacobian = reference.jacobian(inputs)[:, None]
    ones = torch.ones_like(jacobian[:, :, 0])
    if structure in {"full", "auto"}:
        return [(jacobian, ones)]
    factors = reference.factors(inputs) if structure == "kron" else [None] * len(reference.weights)
    singles = iter(zip(torch.split(jacobian, 1, -1), torch.split(ones, 1, -1), strict=True))
    blocks = []
    for weight, factor in zip(reference.weights.values(), factors, strict=True):
        own = [next(singles) for _ in range(weight.numel())]
        blocks += own if factor is None else [factor]
    return blocks


def _read(fc: Any, trial: Trial) -> Readings:
    prior, data, reference = trial.fit["prior_precision"], trial.data, PlainAutograd(trial)
    laplace = trial.laplace(fc, prior_precision=prior + 5 * trial.settings["reset"])
    if trial.settings["reset"]:
        laplace.prior_precision = prior
    blocks = _blocks(reference, trial.fit["hessian_structure"])
    positions, size = max(each.shape[1] for each, _ in blocks), len(reference.mean)
    shape = len(data.inputs), positions, trial.classes

    def in_rows(parts: list[Tensor]) -> Tensor:
        """Side by side, with zeros at the positions that a block lacks."""
        padded = [functional.pad(each, (0, 0, 0, 0, 0, positions - each.shape[1])) for each in parts]
        return torch.cat([each.expand(*shape, -1) for each in padded], -1).reshape(-1, size)

    shares, copies = reference.logits(data.inputs).softmax(1), array(data.copies)[:, None]
    bending = torch.zeros(size, size)
    if trial.fit.get("curvature") == "hessian":
        residuals = copies * (shares - functional.one_hot(torch.tensor(data.labels), trial.classes))
        bending = reference.weighted_hessian(residuals[:, -trial.outputs :], data.inputs)
    return {
        "P": size,
        "rows": math.prod(shape),
        "tau": prior,
        "place": [row // trial.classes for row in range(math.prod(shape))],
        "row_copies": copies[:, None].expand(shape).flatten(),
        "row_share": balls(shares[:, None].expand(shape).flatten()),
        "block": [index for index, (each, _) in enumerate(blocks) for _ in range(each.shape[-1])],
        "outward": balls(in_rows([each for each, _ in blocks])),
        "inward": balls(in_rows([each[:, :, None] for _, each in blocks])),
        "used": in_rows([torch.ones_like(each[:, :, None]) for _, each in blocks]),
        "bending": balls(bending),
        "precision": square_of_balls(laplace.posterior_precision),
        "Sigma": square_of_balls(laplace.posterior_covariance),
    }


PLANS = {"impl.curvature": TrialPlan(_draw, _read, 1.25)}

"""Where on a trained network each refuted claim is tried, and when it fails there."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from farcheck.checks.evidence import Frequency
from farcheck.checks.frequencies.trained import POINTS, SEEDS, TRAINING_PRIOR, TrainedNetwork, loss, trained
from farcheck.checks.protocol import Broken, guarded
from farcheck.impl.predictors.inactive.units import add_inactive_units
from farcheck.impl.predictors.laplace import Laplace
from farcheck.impl.predictors.point import MAP
from farcheck.metrics import confidence

_EPS = 0.05
_FAR = 1e6


def _theorem1(net: TrainedNetwork) -> Tensor:
    logits, variances = (each[:, 0] for each in net.laplace.logit_moments(net.rays))
    alpha, lengthscale = math.log((1 + 2 * _EPS) / (1 - 2 * _EPS)), net.tempered.lengthscale or 0
    radii = lengthscale * (-(alpha**2 * variances / (POINTS * logits**2)).log()).sqrt()
    scales = torch.linspace(0, 4 + 6 * lengthscale, 100, dtype=torch.float64)[1:]
    points = (scales[:, None, None] * net.rays).flatten(0, 1)
    beyond = net.tempered.distance(points).view(len(scales), -1) >= radii
    too_sure = confidence(net.tempered.predict_proba(points)).view_as(beyond) > 0.5 + _EPS
    return (beyond & too_sure).any(0)[radii.isfinite()]


def _near_data(net: TrainedNetwork) -> Tensor:
    tempered, *originals = (
        confidence(each.predict_proba(net.train[0])) for each in (net.tempered, net.laplace, MAP(net.model))
    )
    return ((tempered - torch.stack(originals)).abs() > 0.05).all(0)


def _laplace_bound(net: TrainedNetwork) -> Tensor:
    """Far along a ray the logit and its gradient are affine, so unit steps give u and J."""

    def slopes(function: Callable[[Tensor], Tensor]) -> Tensor:
        far = _FAR * net.rays
        return torch.stack([function(far + step) - function(far) for step in torch.eye(2)], 1)[:, :, 0]

    u, s_min = slopes(MAP(net.model).logits), torch.linalg.svdvals(slopes(net.laplace.jacobian))[:, -1]
    least = torch.linalg.eigvalsh(net.laplace.posterior_covariance)[0]
    bounds = (u.norm(dim=1) / (s_min * math.pi / 8 * least).sqrt()).sigmoid()
    failed: Tensor = (confidence(net.laplace.limit_proba(net.rays)) > bounds)[s_min > 1e-6]
    return failed


def _extreme(net: TrainedNetwork) -> Tensor:
    return confidence(net.laplace.limit_proba(net.rays)) > 0.99


def _indefinite(net: TrainedNetwork) -> Tensor:
    strong = 1e6
    precision = Laplace(net.model, "all", "full", "hessian", prior_precision=strong).fit(net.train)
    failed: Tensor = torch.linalg.eigvalsh(precision.posterior_precision)[:1] - strong + TRAINING_PRIOR <= 0
    return failed


@torch.enable_grad()
def _no_mode(net: TrainedNetwork) -> Tensor:
    """Only the new weights count, so that it does not matter how near the training came to a mode."""
    lengths = []
    for seed in range(10):
        wide = add_inactive_units(net.model, [0, 1], generator=torch.Generator().manual_seed(seed))
        feeding, head = wide.get_parameter("2.weight"), wide.get_parameter("4.weight")
        total = POINTS * loss(wide, *net.train) + TRAINING_PRIOR * feeding.square().sum() / 2
        incoming, outgoing = torch.autograd.grad(total, [feeding, head])
        lengths.append(torch.cat([incoming[-1], outgoing[:, -1]]).norm())
    return torch.stack(lengths) > 0.01


def _not_binary(net: TrainedNetwork) -> Tensor:
    """For two classes the pooled link is the binary formula."""
    probit, pooled = (
        net.laplace.predict_proba(net.held_out[0], link_approx=each) for each in ("probit", "pooled")
    )
    return (probit - pooled)[:, 0].abs() > 0.01


def _other_class(net: TrainedNetwork) -> Tensor:
    return net.laplace.predict(net.held_out[0]) != MAP(net.model).predict(net.held_out[0])


def _not_uniform(net: TrainedNetwork) -> Tensor:
    """The sampling error is about 0.005, a quarter of the margin."""
    far = net.tempered.predict_proba(_FAR * net.rays, link_approx="mc", n_samples=10_000)
    return (far - 1 / 3).abs().amax(1) > 0.02


class _Measure(NamedTuple):
    failures: Callable[[TrainedNetwork], Tensor]
    """Says for each trial on one network whether the claim fails."""
    trials: str
    failing: str
    outputs: int = 1
    biases: bool = True
    tunes: bool = True
    """Whether it needs a tuned prior. Each network is then tried with both ways of tuning."""


MEASURES = {
    "dpt.theorem1": _Measure(
        _theorem1,
        "rays",
        f"With ε = {_EPS} and no biases, a ray fails if a point beyond the printed radius is too sure.",
        biases=False,
    ),
    "dpt.near-data": _Measure(_near_data, "training inputs", "The statement itself is evaluated at each."),
    "laplace.bound": _Measure(_laplace_bound, "rays", "Rays with a singular J are left out."),
    "laplace.not-extreme": _Measure(_extreme, "rays", "A ray fails if its limit is above 0.99."),
    "multiclass.not-extreme": _Measure(_extreme, "rays", "A ray fails if its limit is above 0.99.", 3),
    "laplace.hessian-definite": _Measure(
        _indefinite,
        "networks",
        "Here the Hessian is over all weights, and the prior is that of the weight decay.",
        tunes=False,
    ),
    "inactive.still-a-mode": _Measure(
        _no_mode,
        "random new units",
        "A unit fails if the loss's gradient in its weights is longer than 0.01.",
        tunes=False,
    ),
    "multiclass.extends-binary": _Measure(
        _not_binary, "held-out inputs", "An input fails if the two probabilities differ by more than 0.01.", 2
    ),
    "multiclass.keeps-class": _Measure(
        _other_class, "held-out inputs", "An input fails if its class changes.", 3
    ),
    "far.multiclass-integral": _Measure(
        _not_uniform, "rays", "A ray fails if, far along it, a sampled probability is 0.02 or more from ⅓.", 3
    ),
}


def frequency(id: str) -> Frequency | None:
    """How often the claim with this id fails, or None if that is not measured."""
    if (measure := MEASURES.get(id)) is None:
        return None
    networks = [trained(measure.outputs, measure.biases, seed) for seed in SEEDS]
    words = f"{len(SEEDS)} networks on {'two moons' if measure.outputs < 3 else 'three clusters'}"
    groups = (
        [networks, [replace(each, by_evidence=False) for each in networks]] if measure.tunes else [networks]
    )
    try:
        failed = guarded(
            "a predictor", lambda: [torch.cat(list(map(measure.failures, each))) for each in groups]
        )
    except Broken as error:
        return Frequency(0, 0, measure.trials, words, f"{error}.")
    if measure.tunes:
        words += "; {} with the prior tuned by the evidence, and {} by the held-out loss".format(
            *(int(each.sum()) for each in failed)
        )
    return Frequency(
        int(torch.cat(failed).sum()), sum(map(len, failed)), measure.trials, words, measure.failing
    )

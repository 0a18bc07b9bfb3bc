"""The far-field certificate.

With a the head's parameters and g a logit's gradient, f = aᵀg, so f² ≤ K²v for K² = aᵀΣ⁻¹a. Hence
|z_t| ≤ ζ = K·√(t/c), and t ≤ m·exp(−d²/(2ℓ²)) at distance d from the nearest of m training inputs.
"""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from farcheck.impl.data import arguments
from farcheck.impl.data.inputs import as_tensor, row_scale
from farcheck.impl.predictors.gaussian import Fit
from farcheck.impl.predictors.links.closed_forms import PROBIT_SCALE, Link
from farcheck.support.errors import InputError


@dataclass(frozen=True)
class Certificate:
    """At every input at least `radius` from all `m` training inputs, the confidence is at most `bound`."""

    K: float
    m: int
    lengthscale: float
    eps: float
    classes: int
    link_approx: str

    @property
    def bound(self) -> float:
        return 1 / self.classes + self.eps

    @property
    def radius(self) -> float:
        if self.K == 0:
            return 0.0
        # The largest gap between logits that keeps the top probability within the bound.
        gap = math.log1p(self.classes * self.eps) - math.log1p(-self.eps * self.classes / (self.classes - 1))
        return self._distance_for_gap(gap)

    def confidence_bound(self, distance: Any) -> Tensor:
        """The highest confidence that an input can have at `distance` from the nearest training input."""
        scaled = as_tensor(distance, "the distance").double() / self.lengthscale
        gap = (self._log_gap_at_data() - scaled.square() / 4).exp()
        return 1 / (1 + (self.classes - 1) * torch.exp(-gap))

    def _distance_for_gap(self, gap: float) -> float:
        """The distance from the training inputs beyond which no two logits differ by more than `gap`."""
        return self.lengthscale * math.sqrt(4 * max(self._log_gap_at_data() - math.log(gap), 0))

    def _log_gap_at_data(self) -> float:
        """The log of the bound G on the gap between logits, at d = 0."""
        if self.K == 0:
            return -math.inf
        # One logit is the pooled link at two classes, and is certified under that name.
        multiple = 2 if self.link_approx == "probit" else math.sqrt(self.classes - 1)
        return math.log(multiple) + math.log(self.K) + math.log(self.m / PROBIT_SCALE) / 2


def certify(fit: Fit, link: Link, points: int, lengthscale: float, eps: float) -> Certificate:
    """The certificate, or a refusal that names the condition that fails."""
    outputs = fit.subset.layout.outputs
    classes = max(outputs, 2)
    eps = arguments.finite("eps", eps)
    if not 0 < eps * classes / (classes - 1) < 1:
        raise InputError(f"eps must lie strictly between 0 and 1 - 1/{classes}, not {eps!r}")
    if link.samples:
        raise InputError(
            "Monte Carlo has no certificate, and with three or more classes no uniform limit; "
            "pass link_approx='pooled' or 'probit'"
        )
    if not fit.head_is_separate:
        raise InputError(
            "no certificate: the head's weights are shared with the features or computed from other "
            "parameters; give the head a plain weight and bias of its own"
        )
    root = _scaled_head(fit)
    scale = row_scale(root[None])
    constant = (scale * torch.linalg.vector_norm(root / scale)).item()
    return Certificate(
        constant, points, lengthscale, eps, classes, link.link_approx if outputs > 1 else "pooled"
    )


def _scaled_head(fit: Fit) -> Tensor:
    """The head's parameters a, scaled so that their squared length is K² = aᵀΣ⁻¹a."""
    return fit.posterior.unwhiten(fit.subset.head_vector())

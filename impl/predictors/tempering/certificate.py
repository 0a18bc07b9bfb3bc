"""The far-field certificate: a bound on the tempered confidence far from the training inputs.

Let a be the head's parameters, Σ the posterior covariance, and g the gradient of a logit f with variance v.
Then f = aᵀg, so f² ≤ K²v for K² = aᵀΣ⁻¹a by Cauchy-Schwarz. Hence the tempered logit has |z_t| ≤ K·√(t/c),
with c = π/8. At distance d from the nearest of m training inputs, t ≤ m·exp(−d²/(2ℓ²)).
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
    """At every input at least `radius` from all `m` training inputs, the confidence is at most `bound`.

    Get one from `DynamicTempering.certificate`. Distances are in the units of that predictor's `scales`.

    Args:
        K: A bound on the size of any logit divided by its standard deviation.
        m: The number of training inputs.
        lengthscale: The length-scale ℓ of the tempering.
        eps: How far above 1/classes the confidence may be at `radius`.
        classes: The number of classes.
        link_approx: The link that the bound holds for: "pooled" or "probit".

    >>> import torch, farcheck as fc
    >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
    >>> tempered = fc.DynamicTempering(laplace, lengthscale=1.0).fit(torch.eye(2))
    >>> certificate = tempered.certificate(eps=0.01)
    >>> far = [[certificate.radius + 1, 0.0]]
    >>> tempered.predict_proba(far).max() <= certificate.bound
    tensor(True)
    """

    K: float
    m: int
    lengthscale: float
    eps: float
    classes: int
    link_approx: str

    @property
    def bound(self) -> float:
        """The highest confidence beyond `radius`, which is 1/classes + eps."""
        return 1 / self.classes + self.eps

    @property
    def radius(self) -> float:
        """The distance from the nearest training input beyond which the confidence is at most `bound`."""
        if self.K == 0:
            return 0.0
        # The largest gap between logits that keeps the top probability within the bound.
        gap = math.log1p(self.classes * self.eps) - math.log1p(-self.eps * self.classes / (self.classes - 1))
        return self._distance_for_gap(gap)

    def confidence_bound(self, distance: Any) -> Tensor:
        """The highest confidence that an input can have at a given distance from the training inputs.

        Args:
            distance: The distance to the nearest training input: a number, or a tensor or array of them.

        >>> import torch, farcheck as fc
        >>> laplace = fc.Laplace(torch.nn.Linear(2, 3)).fit((torch.eye(2), [0, 1]))
        >>> tempered = fc.DynamicTempering(laplace, lengthscale=1.0).fit(torch.eye(2))
        >>> round(tempered.certificate().confidence_bound(100.0).item(), 4)
        0.3333
        """
        scaled = as_tensor(distance, "the distance").double() / self.lengthscale
        gap = (self._log_gap_at_data() - scaled.square() / 4).exp()
        return 1 / (1 + (self.classes - 1) * torch.exp(-gap))

    def _distance_for_gap(self, gap: float) -> float:
        """The distance from the training inputs beyond which no two logits differ by more than `gap`."""
        return self.lengthscale * math.sqrt(4 * max(self._log_gap_at_data() - math.log(gap), 0))

    def _log_gap_at_data(self) -> float:
        """The log of the bound on the gap between two logits, at distance 0 from a training input."""
        if self.K == 0:
            return -math.inf
        # A model with one logit is certified as "pooled" with two classes, which gives the same formula.
        multiple = 2 if self.link_approx == "probit" else math.sqrt(self.classes - 1)
        return math.log(multiple) + math.log(self.K) + math.log(self.m / PROBIT_SCALE) / 2


def certify(fit: Fit, link: Link, points: int, lengthscale: float, eps: float) -> Certificate:
    """The certificate for `points` training inputs. Raises `InputError` if one of its conditions fails."""
    outputs = fit.subset.layout.outputs
    classes = max(outputs, 2)
    eps = arguments.finite("eps", eps)
    if not 0 < eps * classes / (classes - 1) < 1:
        raise InputError(f"eps must lie strictly between 0 and 1 - 1/{classes}, not {eps!r}")
    if link.is_monte_carlo:
        raise InputError(
            "Monte Carlo has no certificate, and with three or more classes no uniform limit; "
            "pass link_approx='pooled' or 'probit'"
        )
    if not fit.subset.covers_head:
        raise InputError(
            "no certificate: some of the head is frozen, and so not in the posterior; unfreeze it"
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

"""What every posterior offers.

The covariance is Σ = FFᵀ for some factor F, and Σ itself is formed only on request. GGN stands for the
generalised Gauss-Newton matrix, the usual approximation of the Hessian.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Self

import torch
from torch import Tensor

from farcheck.impl.model.jacobians import HeadJacobian, Jacobian, Layout, WeightJacobian
from farcheck.support.errors import InputError

MOST_DENSE = 2**14


def refuse_dense(size: int, what: str, remedy: str) -> None:
    """Refuse a square matrix that is too large, before it is allocated."""
    if size > MOST_DENSE:
        raise InputError(
            f"{what} over {size:,} parameters takes {size**2 * 8 / 2**30:,.1f} GiB, "
            f"and the limit is {MOST_DENSE:,} parameters; {remedy}"
        )


def contrasts(values: Tensor, axis: int) -> Tensor:
    """Centre and scale the logits' axis, so that the variances along it sum to the pooled variance.

    For k logits with covariance V, that is s = 2(tr V − 1ᵀV1/k)/(k − 1), the mean variance of a difference of
    two logits. Centring must come before squaring: a common shift of all logits has the prior's variance,
    which can be far larger than that of their differences.
    """
    # Subtracting one logit first makes equal ones cancel exactly, which a rounded mean does not.
    shifted = values - values.narrow(axis, 0, 1)
    return shifted.sub_(shifted.mean(axis, keepdim=True)) * math.sqrt(2 / (values.shape[axis] - 1))


class WeightPosterior(ABC):
    """The covariance of a Gaussian over the parameters in `layout`. Saving `tensors` saves all of it."""

    def __init__(self, layout: Layout, tensors: dict[str, Tensor]) -> None:
        self.layout = layout
        self.tensors = tensors
        self.device = next(iter(tensors.values())).device

    @abstractmethod
    def whiten(self, vectors: Tensor) -> Tensor:
        """Fᵀg for each g along the last axis; its squared length is gᵀΣg."""

    @abstractmethod
    def colour(self, noise: Tensor) -> Tensor:
        """F·e for each e along the last axis; standard normal e gives covariance Σ."""

    @abstractmethod
    def unwhiten(self, vectors: Tensor) -> Tensor:
        """F⁻¹a for each a along the last axis; its squared length is aᵀΣ⁻¹a."""

    @abstractmethod
    def _head_variance(self, jacobian: HeadJacobian, pooled: bool) -> Tensor:
        """`variance` for a posterior over the last layer."""

    @abstractmethod
    def _weight_variance(self, jacobian: WeightJacobian) -> Tensor:
        """The variance of each logit, for a posterior over all weights."""

    def variance(self, jacobian: Jacobian, pooled: bool) -> Tensor:
        """The variance of each logit, (N, outputs), or the pooled variance of several, (N, 1)."""
        if isinstance(jacobian, HeadJacobian):
            return self._head_variance(jacobian, pooled)
        if not pooled:
            return self._weight_variance(jacobian)
        blocks = [block._replace(gradients=contrasts(block.gradients, 1)) for block in jacobian.blocks]
        return self._weight_variance(WeightJacobian(blocks, self.layout)).sum(1, keepdim=True)

    def logit_covariance(self, jacobian: Jacobian) -> Tensor:
        """V = JΣJᵀ, shaped (N, outputs, outputs)."""
        roots = (self.whiten(piece.dense()) for _, piece in jacobian.split())
        return torch.cat([root @ root.mT for root in roots])

    def noise_size(self, jacobian: Jacobian) -> int:
        """How many standard normal numbers `deviations` needs for one sample."""
        return self.layout.size

    def deviations(self, jacobian: Jacobian, noise: Tensor) -> Tensor:
        """Samples of the linearised logits minus their mean, shaped (len(noise), N, outputs)."""
        return jacobian.times(self.colour(noise))

    def covariance(self) -> Tensor:
        root = self.whiten(self._identity())
        return root @ root.T

    def precision(self) -> Tensor:
        root = self.unwhiten(self._identity())
        return root @ root.T

    def _identity(self) -> Tensor:
        refuse_dense(self.layout.size, "a dense matrix", "use logit_moments, which needs none")
        return torch.eye(self.layout.size, dtype=torch.float64, device=self.device)


class LaplacePosterior(WeightPosterior):
    """A posterior with precision = curvature + prior precision · I.

    `tensors` are sums over the data, from which the curvature follows. `semidefinite` says that the curvature
    is a GGN, so that any negative eigenvalue is a rounding error.
    """

    def __init__(self, layout: Layout, tensors: dict[str, Tensor], prior: float, semidefinite: bool) -> None:
        super().__init__(layout, tensors)
        self.prior = prior
        self.semidefinite = semidefinite

    @classmethod
    def suits_auto(cls, layout: Layout, exact: bool) -> bool:
        """Whether hessian_structure="auto" may choose this structure. `exact` asks for the exact Hessian."""
        return False

    @classmethod
    def check_request(cls, layout: Layout, exact: bool) -> None:
        """Raise `InputError`, before any work is done, if this structure cannot hold such a curvature."""
        if exact:
            remedy = "use curvature='ggn' or subset_of_weights='last_layer'"
            refuse_dense(layout.size, "the exact Hessian", remedy)

    @staticmethod
    @abstractmethod
    def terms(logits: Tensor, jacobian: Jacobian) -> dict[str, Tensor]:
        """What one batch adds to each of `tensors`, when the curvature is the GGN."""

    @staticmethod
    def hessian_terms(hessian_rows: Iterable[tuple[slice, Tensor]], layout: Layout) -> dict[str, Tensor]:
        """What one batch adds to each of `tensors`, given its exact Hessian a few rows at a time."""
        raise InputError("this hessian_structure cannot hold the exact Hessian; use curvature='ggn'")

    @property
    @abstractmethod
    def eigenvalues(self) -> Tensor:
        """The eigenvalues of the curvature."""

    @abstractmethod
    def with_prior(self, prior: float) -> Self:
        """The posterior of the same curvature under another prior precision."""

    def variance_curve(self, jacobian: Jacobian, pooled: bool, priors: Tensor) -> Tensor:
        """`variance` under each prior precision, stacked on a new first axis."""
        return torch.stack([self.with_prior(prior).variance(jacobian, pooled) for prior in priors.tolist()])

    def _indefinite(self) -> InputError:
        """The error to raise when the precision is not positive definite."""
        lowest = self.eigenvalues.min().item()
        return InputError(
            f"the posterior precision is not positive definite: its smallest eigenvalue is "
            f"{lowest + self.prior:.6g} (the exact Hessian's is {lowest:.6g}). Use curvature='ggn', "
            f"or a prior_precision above {-lowest:.6g}, such as {max(-lowest, self.prior) * 1.1:.3g}"
        )

"""Posteriors with a dense triangular factor, among them one made from a given covariance."""

from abc import abstractmethod
from functools import cached_property

import torch
from torch import Tensor

from farcheck.impl.model.jacobians import HeadJacobian, Layout, WeightJacobian
from farcheck.impl.posterior.base import WeightPosterior, contrasts
from farcheck.support.errors import InputError


class Dense(WeightPosterior):
    """A posterior that stores the factor F as a matrix."""

    @property
    @abstractmethod
    def factor(self) -> Tensor:
        """F, with Σ = FFᵀ."""

    def whiten(self, vectors: Tensor) -> Tensor:
        return vectors @ self.factor

    def colour(self, noise: Tensor) -> Tensor:
        return noise @ self.factor.T

    def _head_variance(self, jacobian: HeadJacobian, pooled: bool) -> Tensor:
        roots = self._pooled_root if pooled else self._class_roots
        lengths = [torch.linalg.vector_norm(jacobian.features @ root.T, dim=1) for root in roots]
        return torch.stack(lengths, 1).square()

    def _weight_variance(self, jacobian: WeightJacobian) -> Tensor:
        return torch.cat([rows.square_().sum(2) for rows in jacobian.projections(self.factor)])

    @cached_property
    def _class_roots(self) -> Tensor:
        """For each class a square R with RᵀR its diagonal block of Σ. QR keeps the conditioning of F."""
        return _square_root(self.factor[self.layout.by_class(self.device)].mT)

    @cached_property
    def _pooled_root(self) -> Tensor:
        """A square R such that ‖Rφ‖² is the pooled variance at the features φ."""
        roots = _square_root(contrasts(self.factor[self.layout.by_class(self.device)], 0).mT)
        return _square_root(roots.flatten(0, 1))[None]


class GivenCovariance(Dense):
    """A positive definite covariance that the user supplied in place of a fit."""

    def __init__(self, layout: Layout, tensors: dict[str, Tensor]) -> None:
        super().__init__(layout, tensors)
        covariance = tensors["covariance"]
        if covariance.shape != (layout.size, layout.size):
            raise InputError(
                f"the covariance must be {layout.size} × {layout.size}, one row for each parameter, "
                f"not {tuple(covariance.shape)}"
            )
        self._factor, failed = torch.linalg.cholesky_ex(covariance)
        lopsided = (covariance - covariance.T).abs().max() > 1e-6 * covariance.abs().max()
        if failed or lopsided or not covariance.isfinite().all():
            raise InputError("the covariance must be finite, symmetric and positive definite")

    @property
    def factor(self) -> Tensor:
        return torch.as_tensor(self._factor)

    def unwhiten(self, vectors: Tensor) -> Tensor:
        rows = vectors.reshape(-1, self.layout.size)
        solved: Tensor = torch.linalg.solve_triangular(self.factor.T, rows, upper=True, left=False)
        return solved.reshape(vectors.shape)


def _square_root(tall: Tensor) -> Tensor:
    """A square R with RᵀR = tallᵀ·tall."""
    root: Tensor = torch.linalg.qr(tall, mode="r").R
    return root

"""The dense curvature."""

from collections.abc import Iterable
from functools import cached_property
from typing import Self

import torch
from torch import Tensor

from farcheck.impl.model import likelihood
from farcheck.impl.model.jacobians import HeadJacobian, Jacobian, Layout, WeightJacobian
from farcheck.impl.posterior.base import LaplacePosterior, contrasts, refuse_dense
from farcheck.impl.posterior.dense import Dense
from farcheck.impl.posterior.layer_pairs import LayerPairs, is_worthwhile

_MOST_FOR_AUTO = 4096


class Full(Dense, LaplacePosterior):
    """Keeps the whole curvature matrix.

    Predictions use a Cholesky factor, which holds for one prior precision. A search over priors uses one
    eigendecomposition, which holds for all of them.
    """

    def __init__(self, layout: Layout, tensors: dict[str, Tensor], prior: float, semidefinite: bool) -> None:
        super().__init__(layout, tensors, prior, semidefinite)
        self._curvature = tensors["curvature"].view(layout.size, layout.size)
        self._lower = self._factorise()

    @classmethod
    def suits_auto(cls, layout: Layout, exact: bool) -> bool:
        return exact or layout.size <= _MOST_FOR_AUTO

    @classmethod
    def check_request(cls, layout: Layout, exact: bool) -> None:
        super().check_request(layout, exact)
        refuse_dense(layout.size, "a full posterior", "use hessian_structure='kron' or 'diag'")

    @staticmethod
    def terms(logits: Tensor, jacobian: Jacobian) -> dict[str, Tensor]:
        if isinstance(jacobian, HeadJacobian):
            return {"curvature": _head_curvature(logits, jacobian)}
        curvature = logits.new_zeros(jacobian.layout.size, jacobian.layout.size)
        for rows, piece in jacobian.split():
            root = likelihood.times_hessian_root(logits[rows], piece.dense()).flatten(0, 1)
            curvature.addmm_(root.T, root)
        return {"curvature": curvature}

    @staticmethod
    def hessian_terms(hessian_rows: Iterable[tuple[slice, Tensor]], layout: Layout) -> dict[str, Tensor]:
        hessian = torch.cat([piece for _, piece in hessian_rows])
        return {"curvature": (hessian + hessian.T) / 2}

    @cached_property
    def eigenvalues(self) -> Tensor:
        return self._without_rounding(torch.linalg.eigvalsh(self._curvature))

    def with_prior(self, prior: float) -> Self:
        return type(self)(self.layout, self.tensors, prior, self.semidefinite)

    @cached_property
    def factor(self) -> Tensor:
        return self._inverse_of_upper(self._lower.T)

    def unwhiten(self, vectors: Tensor) -> Tensor:
        return vectors @ self._lower

    def precision(self) -> Tensor:
        precision = self._curvature.clone()
        precision.diagonal().add_(self.prior)
        return precision

    def variance_curve(self, jacobian: Jacobian, pooled: bool, priors: Tensor) -> Tensor:
        values, vectors = self._spectrum
        inverses = 1 / (values[:, None] + priors)
        curves = []
        for rows in jacobian.projections(vectors):
            squares = contrasts(rows, 1).square_().sum(1, keepdim=True) if pooled else rows.square_()
            curves.append(squares @ inverses)
        return torch.cat(curves).permute(2, 0, 1)

    def _weight_variance(self, jacobian: WeightJacobian) -> Tensor:
        if not is_worthwhile(jacobian):
            return self._solved_variance(jacobian)
        variance, is_accurate = self._layer_pairs.variance(jacobian)
        if not is_accurate.all():
            variance[~is_accurate] = self._solved_variance(jacobian.examples(~is_accurate))
        return variance

    @cached_property
    def _layer_pairs(self) -> LayerPairs:
        return LayerPairs(self.covariance())

    def _solved_variance(self, jacobian: WeightJacobian) -> Tensor:
        """‖L⁻¹g‖² for each gradient g. Solving in place takes half the work of a product with the factor."""
        variances = []
        for _, piece in jacobian.split():
            gradients = piece.columns().flatten(1)
            torch.linalg.solve_triangular(self._lower, gradients, upper=False, out=gradients)
            variances.append(gradients.square_().sum(0).view(self.layout.outputs, -1).T)
        return torch.cat(variances)

    @cached_property
    def _spectrum(self) -> tuple[Tensor, Tensor]:
        values, vectors = torch.linalg.eigh(self._curvature)
        return self._without_rounding(values), vectors

    def _inverse_of_upper(self, upper: Tensor) -> Tensor:
        inverse: Tensor = torch.linalg.solve_triangular(upper, self._identity(), upper=True)
        return inverse

    def _without_rounding(self, eigenvalues: Tensor) -> Tensor:
        """Set a GGN's negative eigenvalues to zero, since they can only be rounding errors."""
        return eigenvalues.clamp_min(0) if self.semidefinite else eigenvalues

    def _factorise(self) -> Tensor:
        """A lower triangular L with LLᵀ the precision."""
        lower: Tensor
        lower, failed = torch.linalg.cholesky_ex(self.precision())
        if failed:
            if not self.semidefinite:
                raise self._indefinite()
            # The prior is smaller than the GGN's rounding error, so it must be added after that is removed.
            values, vectors = self._spectrum
            lower = torch.linalg.qr((vectors * (values + self.prior).sqrt()).T, mode="r").R.T
        return lower


def _head_curvature(logits: Tensor, jacobian: HeadJacobian) -> Tensor:
    """The sum of (diag(p) − ppᵀ) ⊗ φφᵀ, from the pairs of different classes alone.

    The rows of diag(p) − ppᵀ sum to zero, so a diagonal block is minus the sum of the others in its row.
    """
    features = jacobian.features
    outputs, width = logits.shape[1], features.shape[1]
    if outputs == 1:
        return features.T @ (likelihood.hessian_diagonal(logits) * features)
    proba = logits.softmax(1)
    weighted = proba[:, :, None] * features[:, None]
    blocks = features.new_zeros(outputs, width, outputs, width)
    for index in range(outputs - 1):
        pairs = -torch.tensordot(weighted[:, index].T, weighted[:, index + 1 :], 1)
        blocks[index, :, index + 1 :] = pairs
        blocks[index + 1 :, :, index] = pairs.permute(1, 2, 0)
    blocks.diagonal(dim1=0, dim2=2).copy_(-blocks.sum(2).permute(1, 2, 0))
    order = jacobian.layout.by_class(features.device).flatten().argsort()
    return blocks.reshape(len(order), -1).index_select(0, order).gather(1, order.expand(len(order), -1))

"""Posteriors in which each parameter tensor, seen as a matrix, is diagonal in a product of two bases."""

from abc import abstractmethod
from collections.abc import Callable
from copy import copy
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional

from farcheck.impl.model.jacobians import Block, HeadJacobian, Jacobian, Layout, WeightJacobian
from farcheck.impl.posterior.base import LaplacePosterior, contrasts


class Eigenbasis(NamedTuple):
    """The curvature of one parameter tensor: eigenvalues `values`, and eigenvectors `left` ⊗ `right`.

    None stands for the identity matrix.
    """

    values: Tensor
    left: Tensor | None = None
    right: Tensor | None = None

    def rotate(self, matrices: Tensor) -> Tensor:
        """The coordinates of `matrices` in this basis."""
        return _times(_times(matrices, self.right).mT, self.left).mT

    def rotate_back(self, matrices: Tensor) -> Tensor:
        return matrices if self.left is None or self.right is None else self.left @ matrices @ self.right.T


class Blockwise(LaplacePosterior):
    """A posterior in which different parameter tensors are independent, and each has an `Eigenbasis`."""

    def __init__(self, layout: Layout, tensors: dict[str, Tensor], prior: float, semidefinite: bool) -> None:
        super().__init__(layout, tensors, prior, semidefinite)
        self._bases = self._eigenbases()
        if [basis.values.numel() for basis in self._bases] != layout.sizes:
            raise ValueError("the curvature does not match the parameters")
        self._set_prior(prior)

    @abstractmethod
    def _eigenbases(self) -> list[Eigenbasis]:
        """The eigenbasis of each parameter tensor, in the order of the layout."""

    @property
    def eigenvalues(self) -> Tensor:
        return torch.cat([basis.values.flatten() for basis in self._bases])

    def with_prior(self, prior: float) -> Self:
        other = copy(self)
        other._set_prior(prior)
        return other

    def whiten(self, vectors: Tensor) -> Tensor:
        return self._by_tensor(vectors, lambda basis, variances, m: basis.rotate(m) * variances.sqrt())

    def colour(self, noise: Tensor) -> Tensor:
        return self._by_tensor(noise, lambda basis, variances, m: basis.rotate_back(m * variances.sqrt()))

    def unwhiten(self, vectors: Tensor) -> Tensor:
        return self._by_tensor(vectors, lambda basis, variances, m: basis.rotate(m) / variances.sqrt())

    def logit_covariance(self, jacobian: Jacobian) -> Tensor:
        if not isinstance(jacobian, HeadJacobian):
            return super().logit_covariance(jacobian)
        spread, classes = self._head_spread(jacobian), self._bases[0].left
        return spread.diag_embed() if classes is None else (classes * spread[:, None]) @ classes.T

    def noise_size(self, jacobian: Jacobian) -> int:
        return self.layout.outputs if isinstance(jacobian, HeadJacobian) else self.layout.size

    def deviations(self, jacobian: Jacobian, noise: Tensor) -> Tensor:
        if not isinstance(jacobian, HeadJacobian):
            return super().deviations(jacobian, noise)
        along_basis, classes = self._head_spread(jacobian).sqrt() * noise[:, None], self._bases[0].left
        return along_basis if classes is None else along_basis @ classes.T

    def _head_variance(self, jacobian: HeadJacobian, pooled: bool) -> Tensor:
        spread, classes = self._head_spread(jacobian), self._bases[0].left
        if pooled:
            classes = torch.diag(torch.ones_like(spread[0])) if classes is None else classes
            return spread @ contrasts(classes, 0).square().sum(0)[:, None]
        return spread if classes is None else spread @ classes.square().T

    def _head_spread(self, jacobian: HeadJacobian) -> Tensor:
        """The logits' variances along the left basis, which the head's weight and bias have in common."""
        inputs, constant, right = jacobian.inputs, jacobian.constant, self._bases[0].right
        squares = inputs * inputs if right is None else (inputs @ right).square_()
        of_weight = _by_output(self._variances[0], self.layout)
        if constant is None:
            return functional.linear(squares, of_weight)
        # The bias has one input, so its right basis is ±1.
        of_bias = self._variances[1].view(-1)
        if isinstance(constant, float) and constant == 1:
            return functional.linear(squares, of_weight, of_bias)
        return functional.linear(squares, of_weight) + constant * constant * of_bias

    def _weight_variance(self, jacobian: WeightJacobian) -> Tensor:
        triples = zip(jacobian.blocks, self._bases, self._variances, strict=True)
        return torch.stack([_block_variance(*triple) for triple in triples]).sum(0)

    def _set_prior(self, prior: float) -> None:
        self.prior = prior
        if not self.semidefinite and self.eigenvalues.min() + prior <= 0:
            raise self._indefinite()
        self._variances = [1 / (basis.values + prior) for basis in self._bases]

    def _by_tensor(self, vectors: Tensor, change: Callable[[Eigenbasis, Tensor, Tensor], Tensor]) -> Tensor:
        """Cut `vectors` into the parameter tensors, apply `change` to each, and join the results."""
        pieces = zip(
            self._bases, self._variances, vectors.split_with_sizes(self.layout.sizes, -1), strict=True
        )
        changed = [
            change(basis, variances, torch.unflatten(piece, -1, variances.shape)).flatten(-2)
            for basis, variances, piece in pieces
        ]
        return torch.cat(changed, -1)


def _block_variance(block: Block, basis: Eigenbasis, variances: Tensor) -> Tensor:
    """What one parameter tensor adds to the variance of each logit."""
    if not block.factored:
        rotated = basis.rotate(torch.unflatten(block.dense(), 2, variances.shape))
        return rotated.square().flatten(2) @ variances.flatten()
    block = Block(_times(block.gradients, basis.left), _times(block.inputs, basis.right))
    if not block.is_outer_product:
        return block.dense().square() @ variances.flatten()
    by_row = block.inputs.square() @ variances.reshape(block.gradients.shape[-1], -1).T
    return (block.gradients[:, :, 0].square() * by_row).sum(2)


def _by_output(variances: Tensor, layout: Layout) -> Tensor:
    """The variances of the head's weight, with one row for each logit."""
    return variances if variances.shape[0] == layout.outputs else variances.reshape(layout.outputs, -1)


def _times(rows: Tensor, basis: Tensor | None) -> Tensor:
    return rows if basis is None else rows @ basis

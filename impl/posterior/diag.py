"""The diagonal of the curvature."""

from collections.abc import Iterable

import torch
from torch import Tensor

from farcheck.impl.model import likelihood
from farcheck.impl.model.jacobians import Block, HeadJacobian, Jacobian, Layout
from farcheck.impl.posterior.blockwise import Blockwise, Eigenbasis


class Diagonal(Blockwise):
    """Keeps only the diagonal of the curvature, so that all weights are independent."""

    @classmethod
    def suits_auto(cls, layout: Layout, exact: bool) -> bool:
        return True

    @staticmethod
    def terms(logits: Tensor, jacobian: Jacobian) -> dict[str, Tensor]:
        if isinstance(jacobian, HeadJacobian):
            weights = likelihood.hessian_diagonal(logits).T
            diagonals = [_head_diagonal(weights, part) for part in jacobian.parts]
        else:
            diagonals = [block_diagonal(logits, block) for block in jacobian.blocks]
        return {f"{name}.diagonal": d for name, d in zip(jacobian.layout.shapes, diagonals, strict=True)}

    @staticmethod
    def hessian_terms(hessian_rows: Iterable[tuple[slice, Tensor]], layout: Layout) -> dict[str, Tensor]:
        diagonal = torch.cat([piece[:, rows].diagonal().clone() for rows, piece in hessian_rows])
        return {f"{name}.diagonal": part.flatten().clone() for name, part in layout.split(diagonal).items()}

    def _eigenbases(self) -> list[Eigenbasis]:
        shapes = self.layout.shapes.items()
        return [
            Eigenbasis(self.tensors[f"{name}.diagonal"].reshape(*shape[:1] or [1], -1))
            for name, shape in shapes
        ]


def _head_diagonal(weights: Tensor, features: Tensor) -> Tensor:
    """The GGN's diagonal for the head's weight or bias. `weights` is p(1 − p), shaped (outputs, N)."""
    return (weights @ features.square()).flatten()


def block_diagonal(logits: Tensor, block: Block) -> Tensor:
    """The GGN's diagonal for one parameter tensor, flattened."""
    root = block._replace(gradients=likelihood.times_hessian_root(logits, block.gradients))
    if root.is_outer_product:
        return (root.gradients.square().sum((1, 2)).T @ root.inputs[:, 0].square()).flatten()
    return root.dense().square().sum((0, 1))

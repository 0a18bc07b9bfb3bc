"""Kronecker-factored curvature (KFAC, with a convolution's positions counted as examples).

A weight's block is (the sum of the GGN at the layer's output) ⊗ (the mean of aaᵀ over its inputs a). A bias
is a block of its own, whose input is 1. Parameters of other layers keep the diagonal of the GGN.
"""

import torch
from torch import Tensor

from farcheck.errors import InputError
from farcheck.impl import likelihood
from farcheck.impl.jacobians import HeadJacobian, Jacobian
from farcheck.impl.posterior.base import refuse_dense
from farcheck.impl.posterior.blockwise import Blockwise, Eigenbasis
from farcheck.impl.posterior.diag import block_diagonal


class Kronecker(Blockwise):
    @staticmethod
    def terms(logits: Tensor, jacobian: Jacobian) -> dict[str, Tensor]:
        terms = {}
        if isinstance(jacobian, HeadJacobian):
            _refuse_wide(*jacobian.layout.shapes["weight"])
            for name, part in zip(jacobian.layout.shapes, jacobian.parts, strict=True):
                terms |= _factors(name, likelihood.hessian_sum(logits), part)
            return terms
        for name, block in zip(jacobian.layout.shapes, jacobian.blocks, strict=True):
            if block.factored:
                _refuse_wide(block.gradients.shape[-1], block.inputs.shape[-1])
                root = likelihood.times_hessian_root(logits, block.gradients).flatten(0, 2)
                terms |= _factors(name, root.T @ root, block.inputs.flatten(0, 1))
            else:
                terms[f"{name}.diagonal"] = block_diagonal(logits, block)
        return terms

    def _eigenbasis(self, name: str) -> Eigenbasis:
        if f"{name}.diagonal" in self.tensors:
            if f"{name}.outputs" in self.tensors:
                raise InputError(f"{name} sees only some of the examples; use hessian_structure='diag'")
            return Eigenbasis(self.tensors[f"{name}.diagonal"][:, None])
        left_values, left = self._decompose(self.tensors[f"{name}.outputs"])
        right_values, right = self._decompose(self.tensors[f"{name}.inputs"] / self.tensors[f"{name}.count"])
        return Eigenbasis(torch.outer(left_values, right_values), left, right)

    def _decompose(self, factor: Tensor) -> tuple[Tensor, Tensor]:
        """A weight and its bias have equal left factors, and must get the very same eigenvectors."""
        known: list[tuple[Tensor, Tensor, Tensor]] = self.__dict__.setdefault("_decomposed", [])
        if not known or not any(torch.equal(factor, seen) for seen, _, _ in known[-2:]):
            values, vectors = torch.linalg.eigh(factor)
            known.append((factor, values.clamp_min(0), vectors))
        return next(
            (values, vectors) for seen, values, vectors in reversed(known) if torch.equal(factor, seen)
        )


def _factors(name: str, outputs: Tensor, inputs: Tensor) -> dict[str, Tensor]:
    count = inputs.new_tensor(len(inputs))
    return {f"{name}.outputs": outputs, f"{name}.inputs": inputs.T @ inputs, f"{name}.count": count}


def _refuse_wide(*sides: int) -> None:
    refuse_dense(max(sides), "a Kronecker factor", "use hessian_structure='diag'")

"""Kronecker-factored curvature (KFAC, with a convolution's positions counted as examples).

A weight's block is (the sum of the GGN at the layer's output) ⊗ (the mean of aaᵀ over its inputs a). A bias
is a block of its own, whose input is 1. Parameters of other layers keep the diagonal of the GGN.
"""

import math

import torch
from torch import Tensor

from farcheck.impl.model import likelihood
from farcheck.impl.model.jacobians import HeadJacobian, Jacobian, Layout
from farcheck.impl.posterior.base import MOST_DENSE, refuse_dense
from farcheck.impl.posterior.blockwise import Blockwise, Eigenbasis
from farcheck.impl.posterior.diag import block_diagonal
from farcheck.support.errors import InputError


class Kronecker(Blockwise):
    """Keeps two small factors for each linear or convolutional layer in place of its curvature."""

    @classmethod
    def suits_auto(cls, layout: Layout, exact: bool) -> bool:
        sides = [max(shape[0], math.prod(shape[1:])) for shape in layout.shapes.values() if len(shape) > 1]
        return not exact and max(sides, default=0) <= MOST_DENSE

    @classmethod
    def check_request(cls, layout: Layout, exact: bool) -> None:
        if exact:
            raise InputError("the exact Hessian has no Kronecker form; use 'full', 'diag' or curvature='ggn'")

    @staticmethod
    def terms(logits: Tensor, jacobian: Jacobian) -> dict[str, Tensor]:
        terms: dict[str, Tensor] = {}
        if isinstance(jacobian, HeadJacobian):
            _refuse_wide(*jacobian.layout.shapes["weight"])
            terms[_outputs_key("weight")] = likelihood.hessian_sum(logits)
            for name, part in zip(jacobian.layout.shapes, jacobian.parts, strict=True):
                terms |= _input_terms(name, part)
            return terms
        for name, block in zip(jacobian.layout.shapes, jacobian.blocks, strict=True):
            if not block.factored:
                terms[f"{name}.diagonal"] = block_diagonal(logits, block)
                continue
            _refuse_wide(block.gradients.shape[-1], block.inputs.shape[-1])
            terms |= _input_terms(name, block.inputs.flatten(0, 1))
            if _outputs_key(name) not in terms:
                root = likelihood.times_hessian_root(logits, block.gradients).flatten(0, 2)
                terms[_outputs_key(name)] = root.T @ root
        return terms

    def _eigenbases(self) -> list[Eigenbasis]:
        outputs = {key: _decompose(factor) for key, factor in self.tensors.items() if key.endswith("outputs")}
        bases = []
        for name in self.layout.shapes:
            if f"{name}.inputs" not in self.tensors:
                bases.append(Eigenbasis(self.tensors[f"{name}.diagonal"][:, None]))
                continue
            if f"{name}.diagonal" in self.tensors:
                raise InputError(f"{name} sees only some of the examples; use hessian_structure='diag'")
            left_values, left = outputs[_outputs_key(name)]
            right_values, right = _decompose(self._input_factor(name))
            bases.append(Eigenbasis(torch.outer(left_values, right_values), left, right))
        return bases

    def _input_factor(self, name: str) -> Tensor:
        """The mean of aaᵀ over the layer's inputs a. The output factor is already a sum over the data."""
        return self.tensors[f"{name}.inputs"] / self.tensors[f"{name}.count"]


def _outputs_key(name: str) -> str:
    """The name of the output factor, which a layer's weight and bias share."""
    return name.removesuffix("weight").removesuffix("bias") + "outputs"


def _input_terms(name: str, inputs: Tensor) -> dict[str, Tensor]:
    return {f"{name}.inputs": inputs.T @ inputs, f"{name}.count": inputs.new_tensor(len(inputs))}


def _decompose(factor: Tensor) -> tuple[Tensor, Tensor]:
    values, vectors = torch.linalg.eigh(factor)
    return values.clamp_min(0), vectors


def _refuse_wide(*sides: int) -> None:
    refuse_dense(max(sides), "a Kronecker factor", "use hessian_structure='diag'")

"""The Jacobian of the logits in the posterior's parameters, kept in factored form."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import torch
from torch import Tensor

from farcheck.impl.data.devices import as_float64
from farcheck.impl.data.inputs import row_scale, spans

# Dense pieces of this size stay in the processor's cache.
_PIECE_NUMBERS = 2**20


@dataclass(frozen=True)
class Layout:
    """The shapes of the posterior's parameter tensors, in order, and the number of logits.

    A vector of parameters holds these tensors one after another, each flattened row by row.
    """

    shapes: dict[str, tuple[int, ...]]
    outputs: int

    @cached_property
    def sizes(self) -> list[int]:
        return [math.prod(shape) for shape in self.shapes.values()]

    @property
    def size(self) -> int:
        return sum(self.sizes)

    def split(self, vectors: Tensor) -> dict[str, Tensor]:
        """Cut the last axis into the parameter tensors."""
        pieces = zip(self.shapes.items(), vectors.split_with_sizes(self.sizes, -1), strict=True)
        return {name: piece.reshape(*vectors.shape[:-1], *shape) for (name, shape), piece in pieces}

    def dense_spans(self, examples: int) -> Iterator[slice]:
        """Slices of the examples, each small enough for a dense Jacobian."""
        return spans(examples, _PIECE_NUMBERS // (self.outputs * self.size))

    def by_class(self, device: torch.device) -> Tensor:
        """For a last layer: row i lists the positions of class i's weights, then that of its bias."""
        pieces = torch.arange(self.size, device=device).split_with_sizes(self.sizes)
        return torch.cat([piece.reshape(self.outputs, -1) for piece in pieces], 1)


class HeadJacobian:
    """The Jacobian in the last layer, stored as the features alone.

    A logit's gradient in its own row of the layer is `features`, and in the other rows it is zero. They are
    the head's `inputs` and, if it has a bias, the `constant` that this multiplies: one number, or a column.
    """

    def __init__(self, inputs: Tensor, constant: float | Tensor | None, layout: Layout) -> None:
        self.inputs, self.constant, self.layout = inputs, constant, layout

    @cached_property
    def parts(self) -> tuple[Tensor, ...]:
        """The columns that multiply the weight and, if there is one, the bias."""
        if self.constant is None:
            return (self.inputs,)
        return self.inputs, self.constant * torch.ones_like(self.inputs[:, :1])

    @cached_property
    def features(self) -> Tensor:
        return torch.cat(self.parts, 1)

    def normalised(self) -> tuple["HeadJacobian", Tensor]:
        """The Jacobian with entries of at most 1, which can be squared safely, and each example's divisor."""
        scale = row_scale(self.features)
        return self._with_parts(*(part / scale[:, None] for part in self.parts)), scale

    def dense(self) -> Tensor:
        """The Jacobian as one tensor, shaped (N, outputs, parameters)."""
        eye = torch.eye(self.layout.outputs, dtype=self.features.dtype, device=self.features.device)
        return torch.cat([(eye[:, :, None] * part[:, None, None]).flatten(2) for part in self.parts], 2)

    def split(self) -> Iterator[tuple[slice, "HeadJacobian"]]:
        """Groups of examples that are few enough for `dense`."""
        for rows in self.layout.dense_spans(len(self.features)):
            yield rows, self._with_parts(*(part[rows] for part in self.parts))

    def projections(self, basis: Tensor) -> Iterator[Tensor]:
        """J·basis, a few examples at a time, each piece shaped (n, outputs, columns)."""
        by_feature = basis[self.layout.by_class(basis.device).T]
        for rows in spans(len(self.features), 4 * _PIECE_NUMBERS // by_feature[0].numel()):
            yield torch.tensordot(self.features[rows], by_feature, 1)

    def times(self, vectors: Tensor) -> Tensor:
        """J·v for each of S vectors, shaped (S, N, outputs)."""
        return torch.einsum("nd,skd->snk", self.features, vectors[:, self.layout.by_class(vectors.device)])

    def _with_parts(self, inputs: Tensor, constant: Tensor | None = None) -> "HeadJacobian":
        return HeadJacobian(inputs, constant, self.layout)


def head_jacobian(features: Tensor, layout: Layout, constant: float) -> HeadJacobian:
    """From the features that the head receives. `constant` is 1, or 0 for their slope along a ray."""
    return HeadJacobian(features, constant if len(layout.shapes) == 2 else None, layout)


class Block(NamedTuple):
    """The Jacobian in one parameter tensor: the sum over positions of `gradients` ⊗ `inputs`.

    A linear layer has one position, and a convolution has one for each pixel. A parameter of any other layer
    has its whole Jacobian in `gradients` and is not `factored`.
    """

    gradients: Tensor  # (N, outputs, positions, rows)
    inputs: Tensor  # (N, positions, columns)
    factored: bool = True

    @classmethod
    def whole(cls, jacobian: Tensor) -> Self:
        """A block that is not factored, from a Jacobian shaped (N, outputs, …)."""
        flat = as_float64(jacobian.reshape(*jacobian.shape[:2], 1, -1))
        return cls(flat, flat.new_ones(len(flat), 1, 1), factored=False)

    @property
    def is_outer_product(self) -> bool:
        return self.inputs.shape[1] == 1

    def dense(self) -> Tensor:
        if self.is_outer_product:
            return (self.gradients.mT * self.inputs[:, None]).flatten(2)
        return torch.einsum("nktr,ntc->nkrc", self.gradients, self.inputs).flatten(2)


@dataclass(frozen=True)
class WeightJacobian:
    """The Jacobian in all weights, with one block for each parameter tensor."""

    blocks: list[Block]
    layout: Layout

    def normalised(self) -> tuple["WeightJacobian", Tensor]:
        """As for `HeadJacobian`."""
        peaks = torch.stack([block.gradients.abs().amax((1, 2, 3)) for block in self.blocks], 1)
        scale = row_scale(peaks * torch.stack([block.inputs.abs().amax((1, 2)) for block in self.blocks], 1))
        # A block without gradient is zero whatever its inputs, which may be too large to square.
        divisors = torch.stack([peaks, scale[:, None] / peaks]).masked_fill_(peaks == 0, math.inf)
        blocks = [
            Block(
                block.gradients / left[:, None, None, None],
                block.inputs / right[:, None, None],
                block.factored,
            )
            for block, (left, right) in zip(self.blocks, divisors.permute(2, 0, 1), strict=True)
        ]
        return WeightJacobian(blocks, self.layout), scale

    def dense(self) -> Tensor:
        return torch.cat([block.dense() for block in self.blocks], 2)

    def columns(self) -> Tensor:
        """`dense` with its axes reversed, shaped (parameters, outputs, N). It is far quicker to fill."""
        first = self.blocks[0].gradients
        columns = first.new_empty(self.layout.size, self.layout.outputs, len(first))
        for block, part in zip(self.blocks, columns.split_with_sizes(self.layout.sizes), strict=True):
            if block.is_outer_product:
                gradients = block.gradients[:, :, 0].permute(2, 1, 0).contiguous()
                inputs = block.inputs[:, 0].T.contiguous()
                torch.mul(
                    gradients[:, None], inputs[:, None], out=torch.unflatten(part, 0, (len(gradients), -1))
                )
            else:
                part.copy_(block.dense().permute(2, 1, 0))
        return columns

    def split(self) -> Iterator[tuple[slice, "WeightJacobian"]]:
        """As for `HeadJacobian`."""
        for rows in self.layout.dense_spans(len(self.blocks[0].inputs)):
            yield rows, self.examples(rows)

    def examples(self, rows: slice | Tensor) -> "WeightJacobian":
        """The Jacobian of just these examples."""
        blocks = [Block(b.gradients[rows], b.inputs[rows], b.factored) for b in self.blocks]
        return WeightJacobian(blocks, self.layout)

    def projections(self, basis: Tensor) -> Iterator[Tensor]:
        """As for `HeadJacobian`."""
        return (piece.dense() @ basis for _, piece in self.split())

    def times(self, vectors: Tensor) -> Tensor:
        """As for `HeadJacobian`."""
        terms = []
        for block, piece in zip(self.blocks, vectors.split_with_sizes(self.layout.sizes, 1), strict=True):
            if block.is_outer_product and block.factored:
                gradients, inputs = block.gradients[:, :, 0], block.inputs[:, 0]
                matrices = piece.reshape(len(piece), gradients.shape[-1], -1)
                groups = torch.split(matrices, max(1, 4 * _PIECE_NUMBERS // gradients[:, 0].numel()))
                terms.append(
                    torch.cat([gradients @ torch.einsum("nc,src->nrs", inputs, g) for g in groups], 2)
                )
            else:
                terms.append(block.dense() @ piece.T)
        return torch.stack(terms).sum(0).permute(2, 0, 1)


Jacobian: TypeAlias = HeadJacobian | WeightJacobian

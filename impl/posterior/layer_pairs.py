"""The variances gᵀΣg of a multilayer perceptron's logits, with most of the work shared between the logits.

In a linear layer with the input a, a logit's gradient is δ ⊗ a, and only δ depends on the logit. So for each
pair of layers Σ is first multiplied by their two inputs. That leaves a small matrix for each logit's two δ.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

import torch
from torch import Tensor

from farcheck.impl.data.inputs import spans
from farcheck.impl.model.jacobians import WeightJacobian

# Outside these limits, the shared work costs more time or memory than it saves.
_LEAST_EXAMPLES, _MOST_WIDTH, _MOST_PARAMETERS = 64, 128, 4096
# A step outside the large matrix products takes about as long as this many inside them.
_SMALL_STEP = 40
_PIECE_NUMBERS = 2**20
# The sum keeps about eleven digits as long as it is at least this share of its terms on Σ's diagonal.
_CANCELLATION = 1e-5


class _Layer(NamedTuple):
    """A layer's δ and a. `positions` gives each pair of their entries its place among the parameters."""

    gradients: Tensor  # (N, outputs, rows)
    inputs: Tensor  # (N, columns)
    positions: Tensor  # (rows, columns)


class _Pair(NamedTuple):
    """Σ between two layers. Row i of `matrix` is for the inputs `first[i]` and `second[i]`, and for all δ."""

    first: Tensor
    second: Tensor
    matrix: Tensor


def is_worthwhile(jacobian: WeightJacobian) -> bool:
    """Whether `LayerPairs` applies to this Jacobian, and is quicker than taking each logit on its own."""
    layout, blocks = jacobian.layout, jacobian.blocks
    if len(blocks[0].inputs) < _LEAST_EXAMPLES or layout.size > _MOST_PARAMETERS:
        return False
    if not all(block.factored and block.is_outer_product for block in blocks):
        return False
    rows = [block.gradients.shape[-1] for block in blocks if block.inputs.shape[-1] > 1]
    columns = [block.inputs.shape[-1] for block in blocks]
    saved = (layout.outputs - 1) * layout.size**2
    added = _SMALL_STEP * (sum(columns) ** 2 + layout.outputs * sum(rows) ** 2)
    return saved > added and max(rows + columns) <= _MOST_WIDTH


class LayerPairs:
    """A covariance, which is rearranged for each pair of layers when that pair is first needed."""

    def __init__(self, covariance: Tensor) -> None:
        self._covariance = covariance
        self._pairs: dict[tuple[tuple[int, int], ...], _Pair] = {}

    def variance(self, jacobian: WeightJacobian) -> tuple[Tensor, Tensor]:
        """Each logit's variance, and for each example whether its sums kept enough digits to be used."""
        layers, diagonal = list(_layers(jacobian)), self._covariance.diagonal()
        sizes = torch.stack(
            [(g.square() * (a.square() @ diagonal[at].T)[:, None]).sum(2) for g, a, at in layers]
        ).sum(0)
        variance = torch.zeros_like(sizes)
        for left, right in combinations_with_replacement(layers, 2):
            first, second, matrix = self._pair(left, right)
            for rows in spans(len(variance), _PIECE_NUMBERS // max(matrix.shape)):
                products = left.inputs[rows].T.contiguous().index_select(0, first)
                products *= right.inputs[rows].T.contiguous().index_select(0, second)
                shared = (products.T @ matrix).view(-1, len(left.positions), len(right.positions))
                variance[rows] += (left.gradients[rows] @ shared).mul_(right.gradients[rows]).sum(2)
        return variance, (variance >= _CANCELLATION * sizes).all(1)

    def _pair(self, left: _Layer, right: _Layer) -> _Pair:
        key = tuple((int(layer.positions[0, 0]), layer.positions.numel()) for layer in (left, right))
        if key not in self._pairs:
            # Σ is symmetric, so two different inputs are taken in one order only, and count twice.
            first, second = (left.positions[0, :, None] <= right.positions[0]).nonzero().T.contiguous()
            rows, columns = left.positions.T[first], right.positions.T[second]
            counts = 2 - (rows[:, :1] == columns[:, :1]).long()
            matrix = self._covariance[rows[:, :, None], columns[:, None]].flatten(1).mul_(counts)
            self._pairs[key] = _Pair(first, second, matrix)
        return self._pairs[key]


def _layers(jacobian: WeightJacobian) -> Iterator[_Layer]:
    """The blocks, of which neighbours with the same δ are joined: a bias is a weight for the input 1."""
    layout = jacobian.layout
    places = torch.arange(layout.size, device=jacobian.blocks[0].inputs.device).split_with_sizes(layout.sizes)
    layer, *others = (
        _Layer(block.gradients[:, :, 0].contiguous(), block.inputs[:, 0], at.view(-1, block.inputs.shape[-1]))
        for block, at in zip(jacobian.blocks, places, strict=True)
    )
    for other in others:
        if torch.equal(layer.gradients, other.gradients):
            inputs, positions = (torch.cat(pair, 1) for pair in zip(layer[1:], other[1:], strict=True))
            layer = _Layer(layer.gradients, inputs, positions)
        else:
            yield layer
            layer = other
    yield layer

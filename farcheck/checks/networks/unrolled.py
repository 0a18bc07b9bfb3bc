"""Write a `Stack` in the form that the proofs are about: dense layers of units that each have a leak.

The checks evaluate a claim's definitions on that form, and compare the result with what Torch's own layers
compute. So they also test that these layers belong to the class of networks that the proofs cover.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import nn

from farcheck.checks.networks.stack import Residual, Stack
from farcheck.strategies import Network

Array = NDArray[np.float64]


class DenseLayer(NamedTuple):
    """One layer of the proofs' form."""

    entries: Array
    """By unit: its weights, and then its bias."""
    derivatives: Array
    """The derivative of each entry in each of the model's parameters, which are on a last axis."""
    leaks: Array


@dataclass(frozen=True, repr=False)
class Unrolled(Network):
    """A network whose Torch model is `stack`, while its `weights` and `biases` are those of `dense`."""

    _: KW_ONLY
    stack: Stack
    dense: list[DenseLayer]

    def __repr__(self) -> str:
        return repr(self.stack)

    def model(self, dtype: torch.dtype = torch.float64) -> nn.Sequential:
        return self.stack.model(dtype)

    def layers(self, x: ArrayLike) -> list[Array]:
        values = [np.asarray(x, dtype=np.float64)]
        for layer, weight in enumerate(self.weights):
            units = values[-1] @ np.transpose(weight) + (self.bias(layer) or 0)
            values.append(np.where(units > 0, units, self.dense[layer].leaks * units))
        return values

    def positions(self, subset_of_weights: str) -> list[tuple[int, int, int | None]]:
        """A parameter may stand in many entries. Its position is that of the first."""
        found: list[tuple[int, int, int | None]] = []
        for index in self.indices(subset_of_weights):
            layer = next(at for at, each in enumerate(self.dense) if each.derivatives[..., index].any())
            unit, source = np.argwhere(self.dense[layer].derivatives[..., index])[0].tolist()
            found.append((layer, unit, source if source < self.widths[layer] else None))
        return found

    def indices(self, subset_of_weights: str) -> list[int]:
        """The places of the posterior's parameters among all of the model's."""
        in_head = self.dense[-1].derivatives.any((0, 1))
        return np.flatnonzero(in_head | (subset_of_weights == "all")).tolist()


@torch.no_grad()
def unroll(stack: Stack) -> Unrolled:
    """The stack must take flat inputs, end in a linear layer, and pool maxima over two entries at a time."""
    model = stack.model()
    unrolling = _Unrolling(stack.shape, sum(each.numel() for each in model.parameters()))
    for module in model:
        unrolling.follow(module)
    dense = unrolling.dense
    has_biases = any(each.entries[:, -1].any() or each.derivatives[:, -1].any() for each in dense)
    biases = [each.entries[:, -1].tolist() for each in dense] if has_biases else None
    return Unrolled([each.entries[:, :-1].tolist() for each in dense], biases, stack=stack, dense=dense)


class _Unrolling:
    """The dense layers so far. The latest module's output is `_readout` times what the last one passes on."""

    def __init__(self, shape: tuple[int, ...], parameters: int) -> None:
        self.dense: list[DenseLayer] = []
        self._shape, self._parameters, self._seen = shape, parameters, 0
        self._readout: Array = np.eye(shape[0])
        self._skipped: Array = self._readout[:0]
        """The same as `_readout`, for the input of the residual block that is being followed."""
        self._ends_linear = False

    def follow(self, module: nn.Module) -> None:
        ends_linear, self._ends_linear = self._ends_linear, False
        if isinstance(module, Residual):
            self._skipped = self._readout
            for inner in module:
                self.follow(inner)
            self._readout, self._skipped = self._readout + self._skipped, self._skipped[:0]
            self._ends_linear = False
        elif isinstance(module, nn.ReLU | nn.LeakyReLU):
            size = len(self._readout)
            if not ends_linear:
                self._add(np.eye(size, size + 1))
            self.dense[-1].leaks[:size] = getattr(module, "negative_slope", 0)
        elif isinstance(module, nn.MaxPool1d | nn.MaxPool2d):
            self._maximum(module)
        elif list(module.parameters()):
            self._affine(module)
        else:
            self._readout = self._matrix(module, advance=True)[:, :-1] @ self._readout

    def _matrix(self, module: nn.Module, advance: bool = False) -> Array:
        """The weights and the bias of an affine module, from its values at the unit vectors and at 0."""
        size = len(self._readout)
        outputs = module(torch.eye(size + 1, size, dtype=torch.float64).reshape(-1, *self._shape))
        if advance:
            self._shape = tuple(outputs.shape[1:])
        values = outputs.flatten(1).numpy()
        return np.vstack([values[:-1] - values[-1], values[-1]]).T

    def _affine(self, module: nn.Module) -> None:
        """Such a module is linear in its parameters, so its matrix at a unit vector is a derivative."""
        values = nn.utils.parameters_to_vector(module.parameters())
        matrices = []
        for vector in [*torch.eye(len(values), dtype=torch.float64), values]:
            nn.utils.vector_to_parameters(vector, module.parameters())
            matrices.append(self._matrix(module, advance=vector is values))
        derivatives = np.zeros((*matrices[-1].shape, self._parameters))
        derivatives[..., self._seen : self._seen + len(values)] = np.stack(matrices[:-1], -1)
        self._seen += len(values)
        self._add(matrices[-1], derivatives)
        self._ends_linear = True

    def _maximum(self, pool: Any) -> None:
        """max(a, b) = a + r(b − a). At a tie the gradient is that of a, as in Torch."""
        average = (nn.AvgPool1d if isinstance(pool, nn.MaxPool1d) else nn.AvgPool2d)(pool.kernel_size)
        size = len(self._readout)
        windows = np.nonzero(self._matrix(average, advance=True))[1].reshape(-1, 2)
        first, second = (np.eye(size, size + 1)[each] for each in windows.T)
        self._add(np.vstack([second - first, first]))
        self.dense[-1].leaks[: len(windows)] = 0
        self._readout = self._readout[: len(windows)] + self._readout[len(windows) :]

    def _add(self, entries: Array, derivatives: Array | None = None) -> None:
        """Add a layer of linear units, and after them the units that carry the skipped values past it."""
        if derivatives is None:
            derivatives = np.zeros((*entries.shape, self._parameters))
        width, carried = self._readout.shape[1], len(self._skipped)
        below = np.vstack([np.pad(self._readout, [(0, 0), (0, 1)]), np.eye(1, width + 1, width)])
        skipped = np.pad(self._skipped, [(0, 0), (0, 1)]).reshape(carried, width + 1)
        moved = np.pad(np.einsum("jvp,vk->jkp", derivatives, below), [(0, carried), (0, 0), (0, 0)])
        self.dense.append(DenseLayer(np.vstack([entries @ below, skipped]), moved, np.ones(len(moved))))
        self._readout, self._skipped = np.split(np.eye(len(moved)), [len(entries)])

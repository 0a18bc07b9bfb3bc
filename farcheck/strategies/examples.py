"""What the strategies draw: plain data whose `repr` rebuilds it."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import nn

Vector = Sequence[float]
Matrix = Sequence[Vector]


class _Brief:
    """Leaves out of the `repr` what has its default value."""

    def __repr__(self) -> str:
        shown = []
        for each in fields(self):  # type: ignore[arg-type]
            default = each.default if each.default_factory is MISSING else each.default_factory()
            if (value := getattr(self, each.name)) != default:
                shown.append(f"{each.name}={value!r}")
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class Network(_Brief):
    """A multilayer perceptron. A layer's weights have one row for each of its units."""

    weights: Sequence[Matrix]
    biases: Sequence[Vector | None] | None = None
    activation: Literal["relu", "tanh"] = "relu"
    frozen: bool = False
    """Makes buffers of all but the last layer's weights, so a posterior on all weights has only those."""

    @property
    def widths(self) -> list[int]:
        """From the input's to the output's."""
        return [len(self.weights[0][0]), *map(len, self.weights)]

    @property
    def classes(self) -> int:
        return max(self.widths[-1], 2)

    def bias(self, layer: int) -> Vector | None:
        return self.biases[layer] if self.biases else None

    def positions(self, subset_of_weights: str) -> list[tuple[int, int, int | None]]:
        """The layer, unit and input of each parameter of a posterior, in order. A bias has no input."""
        last = len(self.weights) - 1
        found: list[tuple[int, int, int | None]] = []
        for layer in range(0 if subset_of_weights == "all" and not self.frozen else last, last + 1):
            sources, units = map(range, self.widths[layer : layer + 2])
            found += [(layer, unit, source) for unit in units for source in sources]
            if self.bias(layer) is not None and not self.frozen:
                found += [(layer, unit, None) for unit in units]
        return found

    def layers(self, x: ArrayLike) -> list[NDArray[np.float64]]:
        """The input, each hidden layer after its activation, and the logits."""
        values = [np.asarray(x, dtype=np.float64)]
        for layer, weight in enumerate(self.weights):
            units = values[-1] @ np.transpose(weight) + (self.bias(layer) or 0)
            if layer < len(self.weights) - 1:
                units = np.maximum(units, 0) if self.activation == "relu" else np.tanh(units)
            values.append(units)
        return values

    def model(self, dtype: torch.dtype = torch.float64) -> nn.Sequential:
        """The network in Torch."""
        modules: list[nn.Module] = []
        for layer, weight in enumerate(self.weights):
            # The meta device skips the default initialisation, which would draw from the global generator.
            linear = nn.Linear(len(weight[0]), len(weight), self.bias(layer) is not None, device="meta")
            for name, values in (("weight", weight), ("bias", self.bias(layer))):
                if values is None:
                    continue
                tensor = torch.tensor(values, dtype=dtype)
                if self.frozen and (name, layer) != ("weight", len(self.weights) - 1):
                    delattr(linear, name)
                    linear.register_buffer(name, tensor)
                else:
                    setattr(linear, name, nn.Parameter(tensor))
            modules += [linear, nn.ReLU() if self.activation == "relu" else nn.Tanh()]
        return nn.Sequential(*modules[:-1])


@dataclass(frozen=True, repr=False)
class Posterior(_Brief):
    """The arguments of a Laplace fit, or a `covariance` in place of one."""

    subset_of_weights: str = "last_layer"
    hessian_structure: str = "full"
    curvature: str = "ggn"
    prior_precision: float = 1.0
    covariance: Matrix | None = None

    @property
    def structure(self) -> str:
        """Its name, as in `STRUCTURES`."""
        shape = self.hessian_structure if self.covariance is None else "given"
        return f"{self.subset_of_weights} {shape}" + " hessian" * (self.curvature == "hessian")


@dataclass(frozen=True, repr=False)
class Case(_Brief):
    """A network, its training data and posterior, a length-scale and a test input."""

    network: Network
    x: Vector
    inputs: Matrix = ()
    labels: Sequence[int] = ()
    posterior: Posterior | None = None
    lengthscale: float = 1.0
    dtype: torch.dtype = torch.float64
    units: int | Sequence[int] | None = None
    """Inactive units to add, as for `add_inactive_units`."""
    wide: Network | None = None
    """The widened network itself, in place of `units`."""
    values: Mapping[str, Any] = field(default_factory=dict)
    """Further symbols by name, such as δ and ε."""

    @property
    def distance(self) -> float:
        """From `x`, scaled by δ if there is one, to the nearest training input."""
        gaps = self.values.get("delta", 1) * np.asarray(self.x) - np.asarray(self.inputs)
        return float(np.linalg.norm(gaps, axis=1).min())

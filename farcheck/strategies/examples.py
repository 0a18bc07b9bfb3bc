"""What the strategies draw: plain data whose `repr` rebuilds it."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import nn

from farcheck.strategies.structures import GIVEN, PosteriorKind

Vector = Sequence[float]
Matrix = Sequence[Vector]


class _ShortRepr:
    """Gives a dataclass a `repr` without the fields that have their default values."""

    def __repr__(self) -> str:
        shown = []
        for each in fields(self):  # type: ignore[arg-type]
            default = each.default if each.default_factory is MISSING else each.default_factory()
            if (value := getattr(self, each.name)) != default:
                shown.append(f"{each.name}={value!r}")
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class Network(_ShortRepr):
    """A multilayer perceptron, as plain numbers.

    Args:
        weights: A matrix for each layer, with one row for each of the layer's units.
        biases: A vector for each layer, or None for a layer without biases. The default is no biases at all.
        activation: The function after each hidden layer.
        frozen: Whether everything but the last layer's weights is a buffer and not a parameter. A posterior
            over all parameters then covers only those weights.

    >>> network = Network([[[1.0], [-1.0]], [[1.0, 1.0]]])
    >>> network.widths
    [1, 2, 1]
    >>> network.model()(torch.tensor([[-3.0]], dtype=torch.float64)).item()
    3.0
    """

    weights: Sequence[Matrix]
    biases: Sequence[Vector | None] | None = None
    activation: Literal["relu", "tanh"] = "relu"
    frozen: bool = False

    @property
    def widths(self) -> list[int]:
        """The size of the input, and then the number of units in each layer."""
        return [len(self.weights[0][0]), *map(len, self.weights)]

    @property
    def classes(self) -> int:
        """The number of classes. One logit stands for two classes."""
        return max(self.widths[-1], 2)

    def bias(self, layer: int) -> Vector | None:
        """The biases of the layer with this index, or None if it has none."""
        return self.biases[layer] if self.biases else None

    def positions(self, subset_of_weights: str) -> list[tuple[int, int, int | None]]:
        """The layer, unit and input of each parameter of a posterior, in order. A bias has None as its input.

        Args:
            subset_of_weights: "all" or "last_layer".
        """
        last = len(self.weights) - 1
        found: list[tuple[int, int, int | None]] = []
        for layer in range(0 if subset_of_weights == "all" and not self.frozen else last, last + 1):
            sources, units = map(range, self.widths[layer : layer + 2])
            found += [(layer, unit, source) for unit in units for source in sources]
            if self.bias(layer) is not None and not self.frozen:
                found += [(layer, unit, None) for unit in units]
        return found

    def layers(self, x: ArrayLike) -> list[NDArray[np.float64]]:
        """The input, each hidden layer after its activation, and the logits, computed with NumPy.

        Args:
            x: One input, or a batch with one input in each row.
        """
        values = [np.asarray(x, dtype=np.float64)]
        for layer, weight in enumerate(self.weights):
            units = values[-1] @ np.transpose(weight) + (self.bias(layer) or 0)
            if layer < len(self.weights) - 1:
                units = np.maximum(units, 0) if self.activation == "relu" else np.tanh(units)
            values.append(units)
        return values

    def model(self, dtype: torch.dtype = torch.float64) -> nn.Sequential:
        """The network in Torch.

        Args:
            dtype: The type of its weights.
        """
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
class Posterior(_ShortRepr):
    """The arguments of a Laplace fit, or a covariance to use without fitting.

    Args:
        subset_of_weights: "last_layer" or "all".
        hessian_structure: The structure of the precision, such as "full", "kron" or "diag".
        curvature: "ggn" for the generalised Gauss-Newton matrix, or "hessian" for the exact Hessian.
        prior_precision: The precision of the Gaussian prior on each weight.
        covariance: The posterior covariance itself. If it is given, nothing is fitted.

    >>> Posterior("all", "diag", "hessian").structure
    'all diag hessian'
    """

    subset_of_weights: str = "last_layer"
    hessian_structure: str = "full"
    curvature: str = "ggn"
    prior_precision: float = 1.0
    covariance: Matrix | None = None

    @property
    def kind(self) -> PosteriorKind:
        shape = self.hessian_structure if self.covariance is None else GIVEN
        return PosteriorKind(self.subset_of_weights, shape, self.curvature)

    @property
    def structure(self) -> str:
        """The name of its kind, as in `STRUCTURES`."""
        return self.kind.name


@dataclass(frozen=True, repr=False)
class Case(_ShortRepr):
    """Everything that one example of a property check needs.

    Args:
        network: The network.
        x: The test input.
        inputs: The training inputs, one in each row.
        labels: Their classes.
        posterior: The posterior over the weights, or None for a claim about the plain network.
        lengthscale: The length-scale of dynamic tempering.
        dtype: The type in which the model and the data are given to the implementation.
        units: The inactive units to add, as for `add_inactive_units`.
        wide: The widened network itself, in place of `units`.
        values: The values of a claim's further symbols by name, such as `delta` and `eps`.

    >>> Case(Network([[[1.0]]]), x=[4.0], inputs=[[1.0], [0.0]], labels=[1, 0]).distance
    3.0
    """

    network: Network
    x: Vector
    inputs: Matrix = ()
    labels: Sequence[int] = ()
    posterior: Posterior | None = None
    lengthscale: float = 1.0
    dtype: torch.dtype = torch.float64
    units: int | Sequence[int] | None = None
    wide: Network | None = None
    values: Mapping[str, Any] = field(default_factory=dict)

    @property
    def distance(self) -> float:
        """The distance from `x` to the nearest training input. If `values` has a δ, it is from δx."""
        gaps = self.values.get("delta", 1) * np.asarray(self.x) - np.asarray(self.inputs)
        return float(np.linalg.norm(gaps, axis=1).min())

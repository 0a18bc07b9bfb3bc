"""Hypothesis strategies for small networks, their data and posteriors, and inputs near and far.

Numbers come from a coarse grid, so that ties, dead units and exact cancellation are common, and examples
shrink towards the one-unit network whose weights are all 1.

>>> from hypothesis import given, settings
>>> @settings(max_examples=5, deadline=None, database=None)
... @given(cases())
... def test_the_logit_is_finite(case):
...     model = case.network.model(case.dtype)
...     assert model(torch.tensor([case.x], dtype=case.dtype)).isfinite().all()
>>> test_the_logit_is_finite()
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np
import torch
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from farcheck.strategies.examples import Case, Matrix, Network, Posterior, Vector
from farcheck.strategies.structures import GIVEN, STRUCTURES, PosteriorKind
from farcheck.support.errors import InputError

__all__ = [
    "STRUCTURES", "Case", "Network", "Posterior", "cases", "covariances", "datasets", "far_inputs", "inputs",
    "networks", "posteriors",
]  # fmt: skip

_NUMBERS = st.sampled_from([1.0, 0.0, -1.0, 2.0, 0.5, -0.5, 1.5, -2.0, 0.25, 0.75, -1.5, 3.0, -0.25, 1.25])
_PRIORS = st.sampled_from([1.0, 0.5, 4.0, 0.1, 30.0, 0.01, 1e-7])
_LENGTHSCALES = st.sampled_from([1.0, 2.0, 0.5, 0.7, 4.0, 0.125])
_ONE_IN_SIX = st.sampled_from([False] * 5 + [True])
_MOST_UNITS = 64


def _vector(draw: DrawFn, size: int, unit: float = 1.0) -> list[float]:
    return [round(draw(_NUMBERS) * unit, 12) for _ in range(size)]


def networks(
    *,
    features: int | None = None,
    outputs: int | Sequence[int] = 1,
    min_depth: int = 0,
    max_depth: int = 3,
    max_width: int = 3,
    biases: bool | None = None,
    activation: Literal["relu", "tanh"] = "relu",
    dyadic: bool = False,
) -> SearchStrategy[Network]:
    """Draw small multilayer perceptrons. A network's `model()` is the same network in Torch.

    Args:
        features: The size of an input. By default it is 1, 2 or 3.
        outputs: The number of logits, or several numbers to choose from.
        min_depth: The fewest hidden layers.
        max_depth: The most hidden layers.
        max_width: The most units in a hidden layer.
        biases: Whether the layers have biases. By default some do and some do not.
        activation: The function after each hidden layer.
        dyadic: Whether to draw only weights that float32 holds exactly.

    >>> from hypothesis import find
    >>> find(networks(features=2, outputs=3, max_depth=0), lambda network: True).widths
    [2, 3]
    """
    counts = [outputs] if isinstance(outputs, int) else list(outputs)
    sizes = [1 if features is None else features, max_width, min(counts, default=0)]
    if min(sizes) < 1 or not 0 <= min_depth <= max_depth or activation not in {"relu", "tanh"}:
        raise InputError("networks needs sizes of at least 1, 0 ≤ min_depth ≤ max_depth, and relu or tanh")
    if max(*sizes, *counts, max_depth * max_width) > _MOST_UNITS:
        raise InputError(f"networks draws at most {_MOST_UNITS} features, outputs and hidden units")
    # One hidden layer is the simplest network that has a kink, so it comes first and most often.
    depths = [depth for depth in (1, 1, 2, 0, 2, *range(3, max_depth + 1)) if min_depth <= depth <= max_depth]

    @st.composite
    def network(draw: DrawFn) -> Network:
        depth = draw(st.sampled_from(depths))
        hidden = [draw(st.integers(1, max(max_width - depth // 3, 1))) for _ in range(depth)]
        widths = [features or draw(st.sampled_from([1, 2, 2, 3])), *hidden, draw(st.sampled_from(counts))]
        unit = 0.6 if not dyadic and draw(_ONE_IN_SIX) else 1.0
        weights = [[_vector(draw, below, unit) for _ in range(above)] for below, above in pairwise(widths)]
        if widths[-1] > 1 and draw(_ONE_IN_SIX):
            weights[-1][-1] = weights[-1][0]
        if biases is False or (biases is None and draw(st.sampled_from([True, False, False, False]))):
            return Network(weights, activation=activation)
        offsets = [
            _vector(draw, size, unit) if biases or not draw(_ONE_IN_SIX) else None for size in widths[1:]
        ]
        return Network(weights, offsets if any(offsets) else None, activation)

    return network()


@st.composite
def datasets(draw: DrawFn, network: Network, max_size: int = 4) -> tuple[Matrix, Sequence[int]]:
    """Draw training inputs and their labels. Sometimes one input occurs twice.

    Args:
        network: The network, which fixes the size of an input and the number of classes.
        max_size: The most inputs.

    >>> from hypothesis import find
    >>> find(datasets(Network([[[1.0, 1.0]]])), lambda data: True)
    ([[1.0, 1.0]], [0])
    """
    points = [_vector(draw, network.widths[0]) for _ in range(draw(st.integers(1, max_size)))]
    if len(points) > 1 and draw(_ONE_IN_SIX):
        points[-1] = points[0]
    return points, [draw(st.integers(0, network.classes - 1)) for _ in points]


@st.composite
def covariances(draw: DrawFn, size: int) -> Matrix:
    """Draw symmetric positive definite matrices. Some have a condition number near 10⁸.

    Args:
        size: The number of rows and of columns.

    >>> from hypothesis import find
    >>> find(covariances(2), lambda matrix: True)
    [[1.0, 0.0], [0.0, 1.0]]
    """
    floor = draw(st.sampled_from([1.0, 0.25, 4.0, 2.0**-24]))
    diagonal = [floor * draw(st.sampled_from([1.0, 16.0, 0.25, 2.0])) for _ in range(size)]
    direction = _vector(draw, size) if draw(st.booleans()) or floor < 0.25 else [0.0] * size
    matrix: Matrix = (np.diag(diagonal) + np.outer(direction, direction)).tolist()
    return matrix


@st.composite
def posteriors(
    draw: DrawFn, network: Network, data: Matrix, structures: Sequence[str] = STRUCTURES
) -> Posterior:
    """Draw the settings of a Laplace fit, or an arbitrary covariance. Each is positive definite.

    Args:
        network: The network whose weights the posterior is over.
        data: The training inputs. With the exact Hessian, they decide how strong the prior has to be.
        structures: The kinds of posterior to choose from, by their names in `STRUCTURES`.

    >>> from hypothesis import find
    >>> find(posteriors(Network([[[1.0, 1.0]]]), [[1.0, 0.0]], ["all kron"]), lambda posterior: True)
    Posterior(subset_of_weights='all', hessian_structure='kron')
    """
    subset, shape, curvature = PosteriorKind.named(draw(st.sampled_from(structures)))
    if shape == GIVEN:
        return Posterior(subset, covariance=draw(covariances(len(network.positions(subset)))))
    prior = draw(_PRIORS)
    if curvature == "hessian" and subset == "all":
        prior += hessian_floor(network, data)
    return Posterior(subset, shape, curvature, prior)


def hessian_floor(network: Network, data: Matrix) -> float:
    """A prior precision that makes the exact Hessian positive definite, from the weights' norms."""
    gain = math.prod(max(1.0, float(np.linalg.norm(weight, 2))) for weight in network.weights)
    reach = sum(float(np.linalg.norm(bias)) + 1 for bias in network.biases or () if bias)
    size = sum(float(np.linalg.norm(point)) + reach for point in data)
    return float(math.ceil(2 * len(network.weights) * gain * size))


@st.composite
def inputs(draw: DrawFn, network: Network, data: Matrix = ()) -> Vector:
    """Draw test inputs on the scale of the training data. Some are 0, and some are training inputs.

    Args:
        network: The network, which fixes the size of an input.
        data: The training inputs, if there are any.

    >>> from hypothesis import find
    >>> find(inputs(Network([[[1.0, 1.0]]])), lambda x: not any(x))
    [0.0, 0.0]
    """
    kinds = ["any"] * 6 + ["origin"]
    if data:
        kinds.append("datum")
    kind = draw(st.sampled_from(kinds))
    if kind == "datum":
        return draw(st.sampled_from(data))
    return _vector(draw, network.widths[0]) if kind == "any" else [0.0] * network.widths[0]


@st.composite
def far_inputs(draw: DrawFn, network: Network, max_scale: float = 2.0**40) -> Vector:
    """Draw inputs far from the origin. The largest entry is between 16 and `max_scale` in size.

    Args:
        network: The network, which fixes the size of an input.
        max_scale: The bound on the entries. It must be finite and at least 32.

    >>> from hypothesis import find
    >>> find(far_inputs(Network([[[1.0, 1.0]]])), lambda x: True)
    [16.0, 16.0]
    """
    if not 32 <= max_scale < math.inf:
        raise InputError(f"max_scale must be finite and at least 32, not {max_scale!r}")
    direction = _vector(draw, network.widths[0])
    if not any(direction):
        direction[0] = 1.0
    _, size = math.frexp(max(map(abs, direction)))
    exponent = draw(st.integers(5, math.floor(math.log2(max_scale)))) - size
    return [math.ldexp(entry, exponent) for entry in direction]


@st.composite
def cases(
    draw: DrawFn,
    networks: SearchStrategy[Network] = networks(),  # noqa: B008
    structures: Sequence[str] = STRUCTURES,
    far: bool = True,
    max_size: int = 4,
) -> Case:
    """Draw a network with its training data, posterior, length-scale and test input. Most use float64.

    Args:
        networks: The strategy that draws the network.
        structures: The kinds of posterior to choose from, by their names in `STRUCTURES`. If it is empty, the
            case has no posterior.
        far: Whether the test input is sometimes a far one.
        max_size: The most training inputs.

    >>> from hypothesis import find
    >>> find(cases(structures=["last_layer diag"]), lambda case: True).posterior
    Posterior(hessian_structure='diag')
    """
    network = draw(networks)
    data, labels = draw(datasets(network, max_size))
    posterior = draw(posteriors(network, data, structures)) if structures else None
    x = draw(far_inputs(network) if far and draw(_ONE_IN_SIX) else inputs(network, data))
    case = Case(network, x, data, labels, posterior, draw(_LENGTHSCALES))
    return replace(case, dtype=torch.float32) if draw(_ONE_IN_SIX) else case

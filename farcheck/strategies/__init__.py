"""Hypothesis strategies for small networks, their data and posteriors, and inputs near and far.

Numbers come from a coarse grid, so that ties, dead units and exact cancellation are common, and examples
shrink towards the one-unit network whose weights are all 1.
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
from farcheck.support.errors import InputError

__all__ = [
    "STRUCTURES", "Case", "Network", "Posterior", "cases", "covariances", "datasets", "far_inputs", "inputs",
    "networks", "posteriors",
]  # fmt: skip

STRUCTURES = (
    *(f"{subset} {shape}" for subset in ("last_layer", "all") for shape in ("full", "kron", "diag", "given")),
    "all full hessian",
    "all diag hessian",
)
"""The weights, the structure ("given" is an arbitrary covariance), and the curvature unless it is the GGN."""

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
    """Networks with `min_depth` to `max_depth` hidden layers; `.model()` gives one in Torch.

    `outputs` is a number of logits, or several to choose from. With `biases=None` each layer may have them.
    `dyadic` keeps to weights that no floating-point type rounds.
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
    """Training inputs and their labels, at times with one point given twice."""
    points = [_vector(draw, network.widths[0]) for _ in range(draw(st.integers(1, max_size)))]
    if len(points) > 1 and draw(_ONE_IN_SIX):
        points[-1] = points[0]
    return points, [draw(st.integers(0, network.classes - 1)) for _ in points]


@st.composite
def covariances(draw: DrawFn, size: int) -> Matrix:
    """Symmetric positive definite matrices, some with a condition number near 10⁸."""
    floor = draw(st.sampled_from([1.0, 0.25, 4.0, 2.0**-24]))
    diagonal = [floor * draw(st.sampled_from([1.0, 16.0, 0.25, 2.0])) for _ in range(size)]
    direction = _vector(draw, size) if draw(st.booleans()) or floor < 0.25 else [0.0] * size
    matrix: Matrix = (np.diag(diagonal) + np.outer(direction, direction)).tolist()
    return matrix


@st.composite
def posteriors(
    draw: DrawFn, network: Network, data: Matrix, structures: Sequence[str] = STRUCTURES
) -> Posterior:
    """Laplace fits to the training inputs `data`, and arbitrary covariances. All are positive definite."""
    subset, shape, *exact = draw(st.sampled_from(structures)).split()
    if shape == "given":
        return Posterior(subset, covariance=draw(covariances(len(network.positions(subset)))))
    prior = draw(_PRIORS)
    if exact and subset == "all":
        prior += hessian_floor(network, data)
    return Posterior(subset, shape, "hessian" if exact else "ggn", prior)


def hessian_floor(network: Network, data: Matrix) -> float:
    """A prior precision that outweighs the exact Hessian's negative part, from the norms of the weights."""
    gain = math.prod(max(1.0, float(np.linalg.norm(weight, 2))) for weight in network.weights)
    reach = sum(float(np.linalg.norm(bias)) + 1 for bias in network.biases or () if bias)
    size = sum(float(np.linalg.norm(point)) + reach for point in data)
    return float(math.ceil(2 * len(network.weights) * gain * size))


@st.composite
def inputs(draw: DrawFn, network: Network, data: Matrix = ()) -> Vector:
    """Test inputs of the data's size, among them the origin and the training inputs `data` themselves."""
    kind = draw(st.sampled_from(["any"] * 6 + ["origin"] + ["datum"] * bool(data)))
    if kind == "datum":
        return draw(st.sampled_from(data))
    return _vector(draw, network.widths[0]) if kind == "any" else [0.0] * network.widths[0]


@st.composite
def far_inputs(draw: DrawFn, network: Network, max_scale: float = 2.0**40) -> Vector:
    """Inputs whose largest entry lies between 16 and `max_scale`."""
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
    """All of the above together, mostly in float64. With `far`, the test input is at times a far one."""
    network = draw(networks)
    data, labels = draw(datasets(network, max_size))
    posterior = draw(posteriors(network, data, structures)) if structures else None
    x = draw(far_inputs(network) if far and draw(_ONE_IN_SIX) else inputs(network, data))
    case = Case(network, x, data, labels, posterior, draw(_LENGTHSCALES))
    return replace(case, dtype=torch.float32) if draw(_ONE_IN_SIX) else case

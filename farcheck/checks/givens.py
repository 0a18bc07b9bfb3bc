"""The symbols that describe the example, by name: its sizes, weights and data, and what follows from them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb
from scipy.special import softmax

from farcheck.checks import reference
from farcheck.checks.readings import biases, by_class, matrix, moments, square
from farcheck.checks.trial import Array, Trial
from farcheck.strategies import Network

_MARGIN = 0.999
"""The claims allow any positive number below λ_min or s_min. Just below, the hypothesis can be decided."""


def _rounded(trial: Trial, values: Any, scale: Any = None) -> Any:
    """Computed here in floats, with errors relative to `scale`."""
    scale = values if scale is None else scale
    return np.frompyfunc(trial.precision.rounded, 2, 1)(values, scale).tolist()


def _wide(trial: Trial) -> Network:
    return reference.read_network(trial["wide"])


def _parameters(network: Network, subset: str, head_only: bool = False) -> list[float]:
    offsets, head = biases(network), len(network.weights) - 1
    return [
        (offsets[layer][unit] if source is None else network.weights[layer][unit][source])
        * (layer == head or not head_only)
        for layer, unit, source in network.positions(subset)
    ]


def _selector(network: Network, subset: str, bias: bool) -> Callable[..., float]:
    """1 if a weight is a given parameter of the posterior."""
    positions = network.positions(subset)
    return lambda *at: float(positions[at[-1]] == (*at[:-1], *[None] * bias))


def _split(trial: Trial, old: bool) -> Array:
    """The new units' weights follow the old ones, and come before the bias."""
    first, added = trial.network.widths[-2], trial.size("wide_laplace") - trial.size("laplace")
    unit_vectors = np.eye(trial.size("wide_laplace"))
    new = range(first, first + added)
    return np.delete(unit_vectors, new, axis=1) if old else unit_vectors[:, new]


def _spectrum(trial: Trial, vectors: bool) -> Any:
    values, columns = np.linalg.eigh(square(trial, "laplace", "posterior_precision"))
    return _rounded(trial, columns.T, 1) if vectors else _rounded(trial, values, abs(values).max())


def _factor(trial: Trial) -> Any:
    covariance = square(trial, "laplace", "posterior_covariance")
    lengths = np.sqrt(abs(covariance.diagonal()))[:, None]
    values, vectors = np.linalg.eigh(covariance / lengths / lengths.T)
    return _rounded(trial, lengths * vectors * np.sqrt(values.clip(0)), lengths)


def _outer(trial: Trial) -> tuple[Array, Array]:
    return reference.outer_map(trial["model"], trial.size("laplace"), trial["x"][0])


def _before_tanh(trial: Trial) -> Any:
    below, weight = trial.network.layers(trial["x"][0])[-3], np.array(trial.network.weights[-2])
    offset = biases(trial.network)[-2]
    return _rounded(trial, weight @ below + offset, abs(weight) @ abs(below) + np.abs(offset))


def _exact_precision(trial: Trial) -> list[list[arb]]:
    """1 − p cancels in the curvature, so its error is relative to the squared gradients."""
    precision = reference.exact_precision(trial.case)
    gain = np.prod([max(1, np.linalg.norm(weight, 2)) for weight in trial.network.weights[1:]])
    terms = sum(np.square(layer).sum() + len(layer) for layer in trial.network.layers(trial.case.inputs)[:-1])
    return _rounded(trial, precision, abs(precision) + gain**2 * terms)  # type: ignore[no-any-return]


GIVENS: dict[str, Callable[[Trial], Any]] = {
    "n": lambda trial: trial["x"][0].numel(),
    "m": lambda trial: len(trial["data"]),
    "k": lambda trial: trial.classes,
    "P": lambda trial: trial.size("laplace"),
    "x": lambda trial: trial["x"].flatten(),
    "X": lambda trial: trial["data"].flatten(1),
    "y": lambda trial: trial.case.labels,
    "ell": lambda trial: trial.case.lengthscale,
    "tau": lambda trial: trial.prior,
    "L": lambda trial: len(trial.network.weights) - 1,
    "N": lambda trial: trial.network.widths,
    "W": lambda trial: trial.network.weights,
    "b": lambda trial: biases(trial.network),
    "dW": lambda trial: _selector(trial.network, trial.subset, bias=False),
    "db": lambda trial: _selector(trial.network, trial.subset, bias=True),
    "theta": lambda trial: _parameters(trial.network, trial.subset),
    "a": lambda trial: _parameters(trial.network, trial.subset, head_only=True),
    "Nw": lambda trial: _wide(trial).widths,
    "U": lambda trial: _wide(trial).weights,
    "ub": lambda trial: biases(_wide(trial)),
    "dWw": lambda trial: _selector(_wide(trial), trial.subset, bias=False),
    "dbw": lambda trial: _selector(_wide(trial), trial.subset, bias=True),
    "thetaw": lambda trial: _parameters(_wide(trial), trial.subset),
    "Pw": lambda trial: trial.size("wide_laplace"),
    "added": lambda trial: trial.size("wide_laplace") - trial.size("laplace"),
    "E": lambda trial: _split(trial, old=True),
    "F": lambda trial: _split(trial, old=False),
    "share": lambda trial: _rounded(
        trial, np.array([softmax(by_class(trial, row)) for row in moments(trial, "data")[0]]), 1
    ),
    "f2_data": lambda trial: reference.logit_hessians(trial["model"], trial.size("laplace"), trial["data"]),
    "H": lambda trial: matrix(trial, square(trial, "laplace", "posterior_precision")),
    "exact_precision": _exact_precision,
    "Q": lambda trial: _spectrum(trial, vectors=True),
    "eigenvalue": lambda trial: _spectrum(trial, vectors=False),
    "tilt": lambda trial: [0.0] * trial.size("laplace"),
    "root": _factor,
    "lam": lambda trial: _MARGIN * np.linalg.eigvalsh(square(trial, "laplace", "posterior_covariance"))[0],
    "u": lambda trial: _rounded(trial, _outer(trial)[0]),
    "J": lambda trial: _rounded(trial, _outer(trial)[1]),
    "s_min": lambda trial: _MARGIN * np.linalg.svd(_outer(trial)[1], compute_uv=False)[-1],
    "width": lambda trial: trial.network.widths[-2],
    "w": lambda trial: trial.network.weights[-1][0],
    "bias": lambda trial: biases(trial.network)[-1][0],
    "pre": _before_tanh,
}

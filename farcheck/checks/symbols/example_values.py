"""The symbols that describe the example, by name: its sizes, weights and data, and what follows from them."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial, reduce
from operator import getitem
from typing import Any

import numpy as np
from flint import arb, arb_mat
from scipy.special import softmax

from farcheck.checks.numeric.operators import invert
from farcheck.checks.protocol import NotOffered
from farcheck.checks.symbols import reference
from farcheck.checks.symbols.from_implementation import biases, by_class, matrix, square
from farcheck.checks.symbols.recorded_calls import Array, RecordedCalls
from farcheck.proof.kernel.oracles import balls
from farcheck.strategies import Network

_MARGIN = 0.999
"""The claims allow any positive number below λ_min or s_min. Just below, the hypothesis can be decided."""


def _rounded(trial: RecordedCalls, values: Any, scale: Any = None) -> Any:
    """Computed here in floats, with errors relative to `scale`."""
    scale = values if scale is None else scale
    return np.frompyfunc(trial.precision.rounded, 2, 1)(values, scale).tolist()


def _wide(trial: RecordedCalls) -> Network:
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


def _split(trial: RecordedCalls, old: bool) -> Array:
    """The new units' weights follow the old ones, and come before the bias."""
    first, added = trial.network.widths[-2], trial.size("wide_laplace") - trial.size("laplace")
    unit_vectors = np.eye(trial.size("wide_laplace"))
    new = range(first, first + added)
    return np.delete(unit_vectors, new, axis=1) if old else unit_vectors[:, new]


def _dense(trial: RecordedCalls, name: str) -> Array:
    """The implementation's matrix, or the exact one if it shows none."""
    try:
        return square(trial, "laplace", name)
    except NotOffered as absent:
        if absent.predictor or trial.case.posterior is None or trial.case.posterior.covariance is not None:
            raise
    precision = reference.exact_precision(trial.case)
    return precision if name == "posterior_precision" else np.linalg.inv(precision).astype(np.float64)


def _spectrum(trial: RecordedCalls, vectors: bool) -> Any:
    values, columns = np.linalg.eigh(_dense(trial, "posterior_precision"))
    return _rounded(trial, columns.T, 1) if vectors else _rounded(trial, values, abs(values).max())


def _factor(trial: RecordedCalls) -> Any:
    covariance = _dense(trial, "posterior_covariance")
    lengths = np.sqrt(abs(covariance.diagonal()))[:, None]
    values, vectors = np.linalg.eigh(covariance / lengths / lengths.T)
    return _rounded(trial, lengths * vectors * np.sqrt(values.clip(0)), lengths)


def _outer(trial: RecordedCalls) -> tuple[Array, Array]:
    return reference.outer_map(trial["model"], trial.size("laplace"), trial["x"][0])


def _before_tanh(trial: RecordedCalls) -> Any:
    below, weight = trial.network.layers(trial["x"][0])[-3], np.array(trial.network.weights[-2])
    offset = biases(trial.network)[-2]
    return _rounded(trial, weight @ below + offset, abs(weight) @ abs(below) + np.abs(offset))


def _exact_precision(trial: RecordedCalls) -> list[list[arb]]:
    """1 − p cancels in the curvature, so its error is relative to the squared gradients."""
    precision = reference.exact_precision(trial.case)
    gain = math.prod(max(1.0, float(np.linalg.norm(weight, 2))) for weight in trial.network.weights[1:])
    terms = sum(np.square(layer).sum() + len(layer) for layer in trial.network.layers(trial.case.inputs)[:-1])
    return _rounded(trial, precision, abs(precision) + gain**2 * terms)  # type: ignore[no-any-return]


def _covariance(trial: RecordedCalls) -> Any:
    given = trial.case.posterior and trial.case.posterior.covariance
    with balls.precision(trial.precision.bits):
        return given or invert(arb_mat(_exact_precision(trial))).tolist()


def _logits(trial: RecordedCalls, batch: str) -> Array:
    return trial.network.layers(trial[batch].numpy())[-1]


def _logit_balls(trial: RecordedCalls, batch: str) -> Any:
    """By row and class. A logit's error is relative to the terms that were summed for it."""
    network = trial.network
    weights, offsets = (
        [np.abs(each).tolist() for each in part] for part in (network.weights, biases(network))
    )
    sizes = replace(network, weights=weights, biases=offsets).layers(abs(trial[batch].numpy()))[-1]
    return _rounded(trial, by_class(trial, _logits(trial, batch).T).T, by_class(trial, sizes.T).T)


def _gradient_balls(trial: RecordedCalls, batch: str) -> Any:
    """By row, class and parameter."""
    rows = reference.jacobians(trial["model"], trial.size("laplace"), trial[batch])
    return [_rounded(trial, by_class(trial, row), abs(row).max()) for row in rows]


def _anywhere(table: Callable[[RecordedCalls, str], Any], indices: int) -> Callable[[RecordedCalls], Any]:
    """A family at x, or with one argument more at δx."""

    def family(trial: RecordedCalls) -> Callable[..., Any]:
        rows = cache(partial(table, trial))

        def value(*arguments: Any) -> Any:
            batch, row = trial.rows_at(arguments[0] if len(arguments) > indices else None)
            return reduce(getitem, arguments[-indices:], rows(batch)[row])

        return value

    return family


_STAND_INS: dict[str, Callable[[RecordedCalls], Any]] = {
    "Sigma": _covariance,
    "f": lambda trial: _logit_balls(trial, "x")[0][-1],
    "fk": _anywhere(_logit_balls, indices=1),
    "f_data": lambda trial: [row[-1] for row in _logit_balls(trial, "data")],
    "g": lambda trial: _gradient_balls(trial, "x")[0][trial.classes - trial.outputs],
    "gk": _anywhere(_gradient_balls, indices=2),
    "g_data": lambda trial: [row[-1] for row in _gradient_balls(trial, "data")],
    "gk_data": lambda trial: _gradient_balls(trial, "data"),
}
"""For an implementation that does not show these, so that what it does show can still be checked."""

GIVENS: dict[str, Callable[[RecordedCalls], Any]] = {
    **_STAND_INS,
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
        trial, np.array([softmax(by_class(trial, row)) for row in _logits(trial, "data")]), 1
    ),
    "f2_data": lambda trial: reference.logit_hessians(trial["model"], trial.size("laplace"), trial["data"]),
    "H": lambda trial: matrix(trial, _dense(trial, "posterior_precision")),
    "exact_precision": _exact_precision,
    "Q": lambda trial: _spectrum(trial, vectors=True),
    "eigenvalue": lambda trial: _spectrum(trial, vectors=False),
    "tilt": lambda trial: [0.0] * trial.size("laplace"),
    "root": _factor,
    "lam": lambda trial: _MARGIN * np.linalg.eigvalsh(_dense(trial, "posterior_covariance"))[0],
    "u": lambda trial: _rounded(trial, _outer(trial)[0]),
    "J": lambda trial: _rounded(trial, _outer(trial)[1]),
    "s_min": lambda trial: _MARGIN * np.linalg.svd(_outer(trial)[1], compute_uv=False)[-1],
    "width": lambda trial: trial.network.widths[-2],
    "w": lambda trial: trial.network.weights[-1][0],
    "bias": lambda trial: biases(trial.network)[-1][0],
    "pre": _before_tanh,
}

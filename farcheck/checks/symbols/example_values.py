"""Quantities that the check works out for itself from a drawn example's weights and data."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from flint import arb, arb_mat
from scipy.special import expit, softmax

from farcheck.checks.calls.recorder import Array
from farcheck.checks.networks.unrolled import Unrolled
from farcheck.checks.numeric.matrices import invert
from farcheck.checks.numeric.tolerance import BELOW_LEAST_VALUE
from farcheck.checks.protocol import NotOffered
from farcheck.checks.symbols import reference
from farcheck.checks.symbols.example_probe import ExampleProbe
from farcheck.proof.kernel.oracles import balls
from farcheck.strategies import Network


def _balls(example: ExampleProbe, values: Any, scale: Any = None) -> Any:
    """Balls around floats that were computed here. Their errors are relative to `scale`, or to themselves."""
    scale = values if scale is None else scale
    return np.frompyfunc(example.precision.rounded, 2, 1)(values, scale).tolist()


# The weights.


def biases(network: Network) -> list[Any]:
    """The biases by layer, with zeros for a layer that has none."""
    return [network.bias(layer) or [0.0] * len(rows) for layer, rows in enumerate(network.weights)]


def leaks(network: Network) -> list[Any]:
    """Each unit's slope below 0, by layer."""
    if isinstance(network, Unrolled):
        return [each.leaks.tolist() for each in network.dense]
    return [[0.0] * len(rows) for rows in network.weights]


def parameters(network: Network, subset: str) -> list[float]:
    """The values of the posterior's parameters, in order."""
    if isinstance(network, Unrolled):
        return [network.stack.values[index] for index in network.indices(subset)]
    offsets = biases(network)
    return [
        offsets[layer][unit] if source is None else network.weights[layer][unit][source]
        for layer, unit, source in network.positions(subset)
    ]


def head_parameters(example: ExampleProbe) -> list[float]:
    """The posterior's parameters, with 0 for each one outside the last layer."""
    network, subset = example.network, example.subset
    pairs = zip(network.positions(subset), parameters(network, subset), strict=True)
    return [value if layer == len(network.weights) - 1 else 0.0 for (layer, _, _), value in pairs]


def weight_selector(network: Network, subset: str) -> Callable[..., float]:
    """A function that gives a weight's derivative in the posterior's parameter of a given index."""
    if isinstance(network, Unrolled):
        moved = [each.derivatives[..., network.indices(subset)].tolist() for each in network.dense]
        return lambda layer, unit, source, index: moved[layer][unit][-1 if source is None else source][index]
    positions = network.positions(subset)
    return lambda layer, unit, source, index: float(positions[index] == (layer, unit, source))


def bias_selector(network: Network, subset: str) -> Callable[..., float]:
    """The same as `weight_selector`, for a bias."""
    selects = weight_selector(network, subset)
    return lambda layer, unit, index: selects(layer, unit, None, index)


# The network with inactive units.


def wide(example: ExampleProbe) -> Network:
    """The widened network, as a fact of the example. Unlike `widened_network`, this records no call."""
    return reference.read_network(example.calls["wide"])


def added_parameters(example: ExampleProbe) -> int:
    return example.size("wide_laplace") - example.parameters


def unit_vectors(example: ExampleProbe, old: bool) -> Array:
    """The unit vectors of the widened last layer's old parameters, or of its new ones, as columns."""
    # The new units' weights follow the old ones, and come before the bias.
    first = example.network.widths[-2]
    new = range(first, first + added_parameters(example))
    identity = np.eye(example.size("wide_laplace"))
    return np.delete(identity, new, axis=1) if old else identity[:, new]


# The logits and their derivatives. Each function of a batch gives one row for each input of that batch.


def at_input(example: ExampleProbe, of_batch: Callable[[ExampleProbe, Any], Any]) -> Any:
    """What a function of a batch gives at the probe's own input."""
    batch, row = example.batch()
    return of_batch(example, example.calls[batch][row : row + 1])[0]


def at_data(example: ExampleProbe, of_batch: Callable[[ExampleProbe, Any], Any]) -> Any:
    """What a function of a batch gives at the training inputs."""
    return of_batch(example, example.calls["data"])


def logits(example: ExampleProbe, batch: Any) -> Any:
    """The logits by class. A logit's error is relative to the terms that were summed for it."""
    network, inputs = example.network, batch.numpy()
    weights, offsets = (
        [np.abs(each).tolist() for each in part] for part in (network.weights, biases(network))
    )
    sizes = replace(network, weights=weights, biases=offsets).layers(abs(inputs))[-1]
    return _balls(example, example.by_class(network.layers(inputs)[-1].T).T, example.by_class(sizes.T).T)


def gradients(example: ExampleProbe, batch: Any) -> Any:
    """The logits' gradients, by class and parameter."""
    rows = reference.jacobians(example.calls["model"], example.parameters, batch)
    return [_balls(example, example.by_class(row), abs(row).max()) for row in rows]


def logit_hessians(example: ExampleProbe, batch: Any) -> Array:
    return reference.logit_hessians(example.calls["model"], example.parameters, batch)


def probabilities(example: ExampleProbe, batch: Any) -> Any:
    """The plain network's class probabilities."""
    rows = example.network.layers(batch.numpy())[-1]
    return _balls(example, np.array([softmax(example.by_class(row)) for row in rows]), 1)


def before_tanh(example: ExampleProbe) -> Any:
    """The last hidden layer's values at x, before its activation."""
    network = example.network
    below, weight, offset = network.layers(example.x)[-3], np.array(network.weights[-2]), biases(network)[-2]
    return _balls(example, weight @ below + offset, abs(weight) @ abs(below) + np.abs(offset))


def loss(example: ExampleProbe, model: str) -> tuple[float, Array]:
    """The regularised loss of "model" or of "wide", and its gradient."""
    return reference.loss(example.calls[model], example.calls["train"], example.prior)


def loss_gradient(example: ExampleProbe) -> list[arb]:
    """The regularised loss's gradient in the posterior's parameters, from the logits' plain gradients."""
    rows = reference.jacobians(example.calls["model"], example.parameters, example.calls["data"])[:, 0]
    misses = expit(example.network.layers(example.case.inputs)[-1][:, 0]) - example.case.labels
    pull = example.prior * np.array(parameters(example.network, example.subset))
    return list(_balls(example, misses @ rows + pull, abs(rows).sum(0) + abs(pull)))


def _outer_map(example: ExampleProbe) -> tuple[Array, Array]:
    return reference.outer_map(example.calls["model"], example.parameters, example.x)


def far_input_gradient(example: ExampleProbe) -> Any:
    """The logit's gradient in the input, far along the ray."""
    return _balls(example, _outer_map(example)[0])


def far_mixed_derivatives(example: ExampleProbe) -> Any:
    """The Jacobian of `far_input_gradient` in the posterior's parameters."""
    return _balls(example, _outer_map(example)[1])


def below_least_singular_value(example: ExampleProbe) -> float:
    """A number just below the least singular value of `far_mixed_derivatives`."""
    return float(BELOW_LEAST_VALUE * np.linalg.svd(_outer_map(example)[1], compute_uv=False)[-1])


# The posterior.


def exact_precision(example: ExampleProbe) -> list[list[arb]]:
    """The posterior precision from SymPy's derivatives, with the error that correct code may have.

    The curvature has a factor 1 − p, which can cancel. So the error is relative to the squared gradients.
    """
    network, precision = example.network, reference.exact_precision(example.case)
    gain = math.prod(max(1.0, float(np.linalg.norm(weight, 2))) for weight in network.weights[1:])
    terms = sum(np.square(layer).sum() + len(layer) for layer in network.layers(example.case.inputs)[:-1])
    return _balls(example, precision, abs(precision) + gain**2 * terms)  # type: ignore[no-any-return]


def exact_covariance(example: ExampleProbe) -> Any:
    """The covariance that the case gives, or else the inverse of `exact_precision`."""
    given = example.case.posterior and example.case.posterior.covariance
    with balls.precision(example.precision.bits):
        return given or invert(arb_mat(exact_precision(example))).tolist()


def _dense(example: ExampleProbe, attribute: str) -> Array:
    """The implementation's posterior precision or covariance, or the exact one if it offers none."""
    posterior = example.case.posterior
    try:
        return example.square("laplace", attribute)
    except NotOffered as absent:
        if absent.predictor or posterior is None or posterior.covariance is not None:
            raise
    precision = reference.exact_precision(example.case)
    return precision if attribute == "posterior_precision" else np.linalg.inv(precision).astype(np.float64)


def precision_of_any_structure(example: ExampleProbe) -> list[list[arb]]:
    """The posterior precision, for a claim that holds of any positive definite matrix."""
    return example.matrix_of_balls(_dense(example, "posterior_precision"))


def precision_eigenvalues(example: ExampleProbe) -> Any:
    values, _ = np.linalg.eigh(_dense(example, "posterior_precision"))
    return _balls(example, values, abs(values).max())


def precision_eigenvectors(example: ExampleProbe) -> Any:
    """One eigenvector in each row, in the order of `precision_eigenvalues`."""
    _, columns = np.linalg.eigh(_dense(example, "posterior_precision"))
    return _balls(example, columns.T, 1)


def covariance_factor(example: ExampleProbe) -> Any:
    """A matrix R with RRᵀ = Σ. It is found from the correlations, which keeps small variances accurate."""
    covariance = _dense(example, "posterior_covariance")
    lengths = np.sqrt(abs(covariance.diagonal()))[:, None]
    values, vectors = np.linalg.eigh(covariance / lengths / lengths.T)
    return _balls(example, lengths * vectors * np.sqrt(values.clip(0)), lengths)


def below_least_eigenvalue(example: ExampleProbe) -> float:
    """A number just below the covariance's least eigenvalue. At the eigenvalue itself, balls would tie."""
    return float(BELOW_LEAST_VALUE * np.linalg.eigvalsh(_dense(example, "posterior_covariance"))[0])

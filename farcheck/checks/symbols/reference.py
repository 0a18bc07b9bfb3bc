"""Reference derivatives of a case's network, by SymPy or plain autograd. They use no code of `impl/`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp
import torch
from torch import Tensor, nn

from farcheck.checks.calls.recorder import Array
from farcheck.checks.networks.unrolled import Unrolled
from farcheck.checks.numeric.evaluator import Evaluator, Sources
from farcheck.checks.numeric.limit_estimates import FAR
from farcheck.checks.numeric.tolerance import Precision
from farcheck.checks.protocol import NotOffered
from farcheck.proof.syntax.from_sympy import convert
from farcheck.strategies import Case, Network, Posterior
from farcheck.support.errors import InputError
from farcheck.theorems.witnesses import exact


def numbers(value: Any) -> Any:
    """Turn exact numbers into floats, keeping the nesting of lists. An `int` and None are left alone."""
    if value is None or type(value) is int:
        return value
    if isinstance(value, Iterable):
        return [numbers(each) for each in value]
    if isinstance(value, sp.Rational):
        return float(value)
    nothing = Sources(lambda *_: None, lambda *_: None, Precision(bits=100, tiny=0))
    return float(Evaluator((), nothing).evaluate(convert(value)))


def _rationals(value: Any) -> Any:
    if value is None:
        return None
    return [_rationals(each) for each in value] if isinstance(value, Iterable) else sp.Rational(value)


def _floats(matrix: Any) -> Array:
    return np.array(numbers(matrix.tolist()), dtype=np.float64)


def exact_precision(case: Case) -> Array:
    """The posterior precision in the case's structure, from exact differentiation."""
    network, posterior = case.network, case.posterior or Posterior()
    if isinstance(network, Unrolled):
        raise NotOffered("Laplace.posterior_covariance, which a network that is no perceptron needs")
    if posterior.hessian_structure not in _CURVATURES:
        raise InputError(
            f"the checks have no reference for the structure {posterior.hessian_structure!r}; "
            "add one to farcheck/checks/symbols/reference.py"
        )
    exactly = exact.ExactNetwork(
        _rationals(network.weights),
        _rationals(case.x),
        _rationals(network.biases),
        list(zip(_rationals(case.inputs), case.labels, strict=True)),
        subset="all" if posterior.subset_of_weights == "all" else "last_layer",
        curvature="hessian" if posterior.curvature == "hessian" else "ggn",
        tau=0,
    )
    curvature = _CURVATURES[posterior.hessian_structure](case, exactly)
    return curvature + posterior.prior_precision * np.eye(len(curvature))


def _full(case: Case, exactly: exact.ExactNetwork) -> Array:
    return _floats(exactly.precision)


def _diagonal(case: Case, exactly: exact.ExactNetwork) -> Array:
    return np.diag(_full(case, exactly).diagonal())


def _kronecker(case: Case, exactly: exact.ExactNetwork) -> Array:
    """For each layer, the Kronecker product of a factor for its outputs and one for its inputs.

    The output factor is the curvature in the layer's bias. A layer without a bias gets one of zeros for this.
    """
    biases = [exactly.bias(layer) or [0] * len(rows) for layer, rows in enumerate(exactly.weights)]
    biased = replace(exactly, biases=biases)
    dense, activations = _floats(biased.precision), case.network.layers(case.inputs)
    positions = exactly.positions
    curvature = np.zeros((len(positions), len(positions)))
    for layer in {position[0] for position in positions}:
        outputs = dense[_block(biased.positions, layer, bias=True)]
        inputs = activations[layer].T @ activations[layer] / len(case.inputs)
        curvature[_block(positions, layer, bias=False)] = np.kron(outputs, inputs)
        if exactly.bias(layer) is not None:
            curvature[_block(positions, layer, bias=True)] = outputs
    return curvature


_CURVATURES = {"full": _full, "kron": _kronecker, "diag": _diagonal}
"""For each posterior structure, the curvature of the data's loss that it should have, as a dense matrix."""


def _block(positions: Sequence[exact.Position], layer: int, bias: bool) -> Any:
    """The index of the block of a matrix that belongs to one layer's weights, or to its bias."""
    chosen = [index for index, each in enumerate(positions) if (each[0], each[2] is None) == (layer, bias)]
    return np.ix_(chosen, chosen)


def _differentiable(model: nn.Module, size: int) -> tuple[Callable[[Tensor, Tensor], Tensor], Tensor]:
    """The logits as a function of the last `size` parameters and the inputs, and their values."""
    named = {name: weight.detach().double() for name, weight in model.named_parameters()}
    buffers = {name: each.double() for name, each in model.named_buffers()}
    flat = torch.cat([weight.flatten() for weight in named.values()])

    def logits(chosen: Tensor, inputs: Tensor) -> Tensor:
        pieces = torch.cat([flat[: len(flat) - size], chosen]).split([w.numel() for w in named.values()])  # type: ignore[no-untyped-call]
        weights = {name: piece.view_as(named[name]) for name, piece in zip(named, pieces, strict=True)}
        rows = inputs.double().reshape(-1, inputs.shape[-1])
        outputs: Tensor = torch.func.functional_call(model, buffers | weights, rows)
        return outputs.reshape(*inputs.shape[:-1], -1)

    return logits, flat[len(flat) - size :].clone().requires_grad_()


def _gradient(value: Tensor, target: Tensor) -> Tensor:
    if not value.requires_grad:
        return torch.zeros_like(target)
    return torch.autograd.grad(value, target, create_graph=True, materialize_grads=True)[0]


@torch.enable_grad()
def jacobians(model: nn.Module, size: int, inputs: Tensor) -> Array:
    """The logits' gradients in the last `size` parameters, with the shape (inputs, outputs, size)."""
    logits, weights = _differentiable(model, size)
    rows = [torch.stack([_gradient(each, weights) for each in logits(weights, point)]) for point in inputs]
    return torch.stack(rows).numpy(force=True)


@torch.enable_grad()
def logit_hessians(model: nn.Module, size: int, inputs: Tensor) -> Array:
    """The first logit's second derivatives at each input."""
    logits, weights = _differentiable(model, size)
    rows = [
        [_gradient(part, weights) for part in _gradient(logits(weights, point)[0], weights)]
        for point in inputs
    ]
    return torch.stack([torch.stack(each) for each in rows]).numpy(force=True)


@torch.enable_grad()
def outer_map(model: nn.Module, size: int, x: Tensor) -> tuple[Array, Array]:
    """Far along the ray: the first logit's gradient in the input, and its Jacobian in the parameters."""
    logits, weights = _differentiable(model, size)
    point = (FAR[-1] * x.double()).requires_grad_()
    slope = _gradient(logits(weights, point)[0], point)
    return slope.numpy(force=True), torch.stack([_gradient(part, weights) for part in slope]).numpy(
        force=True
    )


@torch.enable_grad()
def loss(model: nn.Module, train: tuple[Tensor, Tensor], prior: float) -> tuple[float, Array]:
    """The regularised loss of a one-logit network, and its gradient in all weights."""
    logits, weights = _differentiable(model, sum(weight.numel() for weight in model.parameters()))
    inputs, labels = train
    misfit = nn.functional.binary_cross_entropy_with_logits(
        logits(weights, inputs)[:, 0], labels.double(), reduction="sum"
    )
    total = misfit + prior * weights.square().sum() / 2
    return total.item(), _gradient(total, weights).numpy(force=True)


def read_network(model: nn.Module) -> Network:
    """The weights of a ReLU perceptron, as its floating-point type holds them."""
    layers = [layer for layer in model.modules() if isinstance(layer, nn.Linear)]
    biases = [None if layer.bias is None else layer.bias.tolist() for layer in layers]
    return Network([layer.weight.tolist() for layer in layers], biases if any(biases) else None)

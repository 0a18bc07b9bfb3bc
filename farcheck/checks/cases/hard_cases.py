"""Which hard cases an example covers. The report counts them, to show what a check has met."""

import numpy as np
import torch

from farcheck.checks.calls.recorder import CallRecorder
from farcheck.checks.cases.steering import alive
from farcheck.checks.networks.stack import Stack
from farcheck.checks.networks.unrolled import Unrolled
from farcheck.strategies import Case

ILL_CONDITIONED = 1e6
FAR = 12
"""From this many length-scales away from the data, σ(z_t) rounds to ½."""
_LAYERS = {
    "convolution": "Conv",
    "leaky ReLU": "LeakyReLU",
    "max pooling": "MaxPool",
    "average pooling": "AvgPool",
    "batch normalisation": "BatchNorm",
    "residual sum": "Residual",
}


def reached(case: Case, calls: CallRecorder) -> list[str]:
    """The names of the hard cases. The covariance counts only if the check has read it."""
    logits = case.network.layers(case.x)[-1].tolist()
    logits = sorted([0.0, *logits] if len(logits) == 1 else logits)
    covariance = calls.covariance_if_read()
    tests = {
        "x = 0": not any(case.x),
        "dead ray": any(case.x) and not alive(case),
        "no biases": case.network.biases is None,
        "ill-conditioned Σ": covariance is not None and np.linalg.cond(covariance) > ILL_CONDITIONED,
        "duplicate points": len(set(map(tuple, case.inputs))) < len(case.inputs),
        "one training point": len(case.inputs) == 1,
        "tie between classes": logits[-1] == logits[-2],
        "far point": bool(case.inputs) and case.distance > FAR * case.lengthscale,
        "float32": case.dtype == torch.float32,
    }
    layers = layers_in(case.network.stack) if isinstance(case.network, Unrolled) else []
    return [*layers, *(name for name, holds in tests.items() if holds)]


def layers_in(stack: Stack) -> list[str]:
    """The kinds of layer that the network has and a perceptron lacks."""
    return [name for name, layer in _LAYERS.items() if stack.uses(layer)]

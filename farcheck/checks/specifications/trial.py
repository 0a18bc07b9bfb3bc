"""One example for a specification: a network, a data set, and the form in which they are handed over."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from flint import arb
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from farcheck.checks.networks import drawing
from farcheck.checks.networks.stack import Stack
from farcheck.checks.numeric.tolerance import Precision
from farcheck.checks.specifications.wrappers import WRAPPERS

Rows = Sequence[Sequence[float]]
Readings = dict[str, Any]
"""By a symbol's name: a number, nested lists or a tensor of numbers, or a function of its arguments."""

DOUBLE = Precision.of("float64")
"""A trial in float32 has numbers that the network does not round, so every result has this precision."""
SEVERAL_BLOCKS = 1030
"""The implementation takes at most 1,024 rows at a time."""

_FORMS: dict[str, Callable[[Tensor, Tensor, int], Any]] = {
    "pair": lambda x, y, _: (x, y),
    "arrays": lambda x, y, _: (x.numpy(), y.tolist()),
    "batches": lambda x, y, size: list(zip(torch.split(x, size), torch.split(y, size), strict=True)),
    "dicts": lambda x, y, size: [{"x": a, "y": b} for a, b in _FORMS["batches"](x, y, size)],
    "dataset": lambda x, y, _: TensorDataset(x, y),
    "examples": lambda x, y, _: torch.utils.data.Subset(TensorDataset(x, y), range(len(x))),
    "loader": lambda x, y, size: DataLoader(TensorDataset(x, y), size),
}


@dataclass(frozen=True)
class Examples:
    """A data set: its distinct inputs as flat rows, their classes, and how often each occurs."""

    inputs: Rows
    labels: Sequence[int]
    copies: Sequence[int]
    form: str = "pair"

    def readings(self) -> Readings:
        return {"m": len(self.inputs), "X": self.inputs, "label": self.labels, "copies": self.copies}


@dataclass(frozen=True)
class Trial:
    """Plain data whose `repr` rebuilds it."""

    network: Stack
    data: Examples
    others: Examples
    """Further inputs: the test inputs, the held-out data or the outliers."""
    fit: Mapping[str, Any] = field(default_factory=dict)
    """The arguments of `Laplace`."""
    frozen: Sequence[int] = ()
    """The places of the parameter tensors that need no gradient."""
    dtype: torch.dtype = torch.float64
    wrapper: str = "plain"
    settings: Mapping[str, Any] = field(default_factory=dict)
    """What only one specification needs."""

    @property
    def outputs(self) -> int:
        return int(self.network.layers[-1][2])

    @property
    def classes(self) -> int:
        return max(self.outputs, 2)

    def model(self) -> nn.Module:
        """The model as the implementation gets it."""
        model = self.network.model(self.dtype)
        for place, weight in enumerate(model.parameters()):
            weight.requires_grad_(place not in self.frozen)
        if self.wrapper == "headless":
            # Without a head, outputs that all lie between 0 and 1 are rightly refused as probabilities.
            logits = model(self.tensor([self.data.inputs[0], *self.others.inputs]))
            if (logits == logits.clamp(0, 1)).all(1).any():
                return model.train()
        return WRAPPERS[self.wrapper](model.train())

    def tensor(self, rows: Rows) -> Tensor:
        return torch.tensor(rows, dtype=self.dtype).reshape(-1, *self.network.shape)

    def spelt_out(self, examples: Examples) -> tuple[Tensor, Tensor]:
        """All inputs and labels. The copies of an example stand together, so that the batches differ."""
        order = torch.repeat_interleave(torch.tensor(examples.copies))
        return self.tensor(examples.inputs)[order], torch.tensor(examples.labels)[order]

    def given(self, examples: Examples) -> Any:
        """The data set as the implementation gets it. Most forms have several batches."""
        return _FORMS[examples.form](*self.spelt_out(examples), math.ceil(sum(examples.copies) / 3))

    def laplace(self, fc: Any, **options: Any) -> Any:
        return fitted(fc.Laplace(self.model(), **{**self.fit, **options}), self.given(self.data))

    def tempered(self, fc: Any, laplace: Any, lengthscale: float | None) -> Any:
        """Without a length-scale, this is `laplace` itself."""
        if lengthscale is None:
            return laplace
        return fitted(fc.DynamicTempering(laplace, lengthscale), self.given(self.data))


class TrialPlan(NamedTuple):
    """How a specification's trials are drawn, and how its symbols are read from an implementation."""

    draw: Callable[[Random], Trial]
    read: Callable[[Any, Trial], Readings]
    share: float = 1.0
    """The number of trials, as a share of `--examples`. It is lower where a trial is costly."""


def fitted(predictor: Any, *arguments: Any, **options: Any) -> Any:
    """The protocol lets `fit` return the predictor or None."""
    result = predictor.fit(*arguments, **options)
    return predictor if result is None else result


def array(values: Any) -> Tensor:
    return torch.as_tensor(values, dtype=torch.float64).detach()


def balls(values: Any, scale: Any = None) -> Any:
    """Computed numbers, whose errors are relative to `scale`. By default that is the largest, or 1."""
    values = array(values).numpy()
    scale = max(1.0, abs(values).max(initial=0)) if scale is None else array(scale).numpy()
    found = np.frompyfunc(DOUBLE.rounded, 2, 1)(values, scale)
    return found if isinstance(found, arb) else found.tolist()


def square_of_balls(values: Any) -> Any:
    """A covariance or a precision. The error of an entry is relative to the diagonal."""
    lengths = array(values).diagonal().abs().sqrt()
    return balls(values, torch.outer(lengths, lengths))


def by_class(values: Any, *axes: int) -> Tensor:
    """Turn these axes from outputs to classes, by putting zeros before a single logit."""
    padded = array(values)
    for axis in axes:
        if padded.shape[axis] == 1:
            padded = torch.cat([torch.zeros_like(padded), padded], axis)
    return padded


def draw_examples(
    random: Random,
    network: Stack,
    count: int,
    numbers: drawing.Numbers,
    most_copies: int = 3,
    agreeing: float = 0,
) -> Examples:
    """`agreeing` is the chance that an example gets the class that the network predicts, and not any."""
    inputs = [[numbers(random) for _ in range(math.prod(network.shape))] for _ in range(count)]
    logits = by_class(network.model()(array(inputs).reshape(count, *network.shape)), 1)
    labels = [
        int(row.argmax()) if random.random() < agreeing else random.randrange(len(row)) for row in logits
    ]
    copies = [random.randint(1, most_copies) for _ in inputs]
    return Examples(inputs, labels, copies, random.choice(list(_FORMS)))


def draw_trial(
    random: Random,
    structures: Sequence[str] = ("full", "kron", "diag", "kron", "full", "auto"),
    subsets: Sequence[str] = ("last_layer", "all", "all", "trainable"),
    exact: bool = False,
    long: float = 0.15,
) -> Trial:
    """A classifier with its data and the arguments of a fit.

    With `exact`, the network computes without rounding. `long` is the chance that the data fills several
    blocks.
    """
    dtype = torch.float32 if not exact and random.random() < 0.2 else torch.float64
    numbers = drawing.halves if exact or dtype is torch.float32 else drawing.decimals
    network = drawing.classifier(random, random.choice([1, 2, 3, 3]), numbers, dtype is torch.float64)
    data, others = (draw_examples(random, network, 3, numbers) for _ in range(2))
    # The Jacobian in a PReLU is found one example at a time, which is too slow for long data.
    if random.random() < long and not network.uses("PReLU"):
        data = replace(data, copies=[SEVERAL_BLOCKS // 2, SEVERAL_BLOCKS // 2, 9], form="pair")
    fit = {
        "subset_of_weights": random.choice(subsets),
        "hessian_structure": random.choice(structures),
        "prior_precision": random.choice([0.25, 1.0, 3.0]),
    }
    tensors = len(list(network.model().parameters()))
    frozen = [random.randrange(tensors)] if fit["subset_of_weights"] == "trainable" and tensors > 1 else []
    return Trial(network, data, others, fit, frozen, dtype)

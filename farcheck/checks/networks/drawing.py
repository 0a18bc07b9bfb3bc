"""Draw small networks with convolutions, normalisation, pooling, leaky units and residual sums.

These functions take a `Random` that Hypothesis has seeded. So every kind of layer turns up within a few
examples, but an example that fails cannot be made smaller.
"""

import math
from collections.abc import Callable, Sequence
from random import Random

import torch

from farcheck.checks.networks.stack import EPS, OPERATIONS, Layer, Stack, build, numbers_in

Numbers = Callable[[Random], float]

_ACTIVATIONS: list[Layer] = [("ReLU",), ("LeakyReLU", 0.25), ("LeakyReLU", 0.5)]


def halves(random: Random) -> float:
    """With such numbers a small network computes without rounding, and ties are common."""
    return random.choice([1.0, -1.0, 0.5, -0.5, 1.0, -1.0, 0.5, 1.5, -1.5, 0.0])


def decimals(random: Random) -> float:
    """With such numbers ties are rare, and the logits are of moderate size."""
    return round(random.uniform(-1.3, 1.3), 3)


class _Growing:
    """A stack that is being drawn."""

    def __init__(self, random: Random, shape: tuple[int, ...], biases: bool = True) -> None:
        self._random, self._input_shape, self._biases = random, shape, biases
        self._layers: list[Layer] = []
        self._size = 0
        self.shape = shape
        """The shape of the latest layer's output."""

    def add(self, *choices: Layer, chance: float = 1.0) -> None:
        """Add one of these layers, with this probability."""
        if self._random.random() < chance:
            self._layers.append(self._random.choice(choices))
            module = build(self._layers[-1])
            self._size += sum(each.numel() for each in numbers_in(module))
            self.shape = tuple(module(torch.zeros(1, *self.shape, dtype=torch.float64)).shape[1:])

    def bias(self) -> bool:
        return self._biases and self._random.random() < 0.75

    def linear(self, width: int) -> Layer:
        return "Linear", self.shape[-1], width, self.bias()

    def normalise(self, chance: float) -> None:
        name = "BatchNorm2d" if len(self.shape) == 3 else "BatchNorm1d"
        self.add((name, self.shape[0], EPS), chance=chance * self._biases)

    def finished(self, outputs: int, numbers: Numbers) -> Stack:
        self.add(("Flatten",), chance=len(self.shape) > 1)
        self.add(self.linear(outputs))
        return Stack(self._input_shape, self._layers, [numbers(self._random) for _ in range(self._size)])


def _convolve(net: _Growing, random: Random, channels: int, stride: int = 1, padding: int = 0) -> None:
    """A convolution, perhaps with batch normalisation, then an activation, and mostly pooling."""
    name, kernel = ("1d", 2) if len(net.shape) == 2 else ("2d", (1, 2))
    groups = net.shape[0] if channels == net.shape[0] and random.random() < 0.3 else 1
    net.add((f"Conv{name}", net.shape[0], channels, kernel, stride, padding, 1, groups, net.bias()))
    net.normalise(0.4)
    net.add(*_ACTIVATIONS)
    window = 2 if name == "1d" else (2, 1)
    pools = [(f"{kind}Pool{name}", window) for kind in ("Max", "Max", "Avg")]
    net.add(*pools, chance=0.75 * (net.shape[1] > 1))


def _connect(net: _Growing, random: Random) -> None:
    """A linear layer, perhaps with batch normalisation, then an activation, and mostly a residual block."""
    net.add(net.linear(2))
    net.normalise(0.5)
    net.add(*_ACTIVATIONS)
    net.add(("Residual", net.linear(2), random.choice(_ACTIVATIONS)), chance=0.6)


def in_the_drafts_class(random: Random, outputs: int, biases: bool = True) -> Stack:
    """A network that `unroll` can write out. It is tiny, since a claim is evaluated term by term."""
    shape = random.choice([(1,), (2,), (1, 3), (1, 3), (1, 2, 2)])
    net = _Growing(random, (math.prod(shape),), biases)
    if len(shape) == 1:
        _connect(net, random)
    else:
        net.add(("Unflatten", 1, shape))
        _convolve(net, random, random.choice([1, 1, 2]))
    return net.finished(outputs, halves)


def classifier(random: Random, outputs: int, numbers: Numbers, smooth: bool = False) -> Stack:
    """A network with some twenty parameters. With `smooth`, it may have layers that are not affine."""
    shape = random.choice([(2,), (3,), (1, 4), (2, 3), (1, 2, 3), (2, 2)])
    net = _Growing(random, shape)
    if len(shape) == 1:
        _connect(net, random)
    elif shape == (2, 2):
        net.add(net.linear(1))
        net.add(("PReLU", 2), ("PReLU",))
    else:
        _convolve(net, random, 2, random.choice([1, 2]), random.choice([0, 1]) if len(shape) == 2 else 0)
    net.add(("Flatten",), chance=len(net.shape) > 1)
    net.add(net.linear(2), chance=net.shape[0] > 4)
    net.add(("Twice", net.linear(net.shape[0]), ("LeakyReLU", 0.5)), chance=0.25 * (net.shape[0] == 2))
    net.add(("Tanh",), ("Softsign",), chance=0.3 * smooth)
    net.add(("Dropout",), chance=0.2)
    return net.finished(outputs, numbers)


def piecewise_affine(random: Random, outputs: int) -> Stack:
    """A network that mixes layers with functions that a model's own `forward` may call."""
    net = _Growing(random, (random.choice([1, 2]), 3))
    for name in random.sample(list(OPERATIONS), 3):
        channels = net.shape[0]
        net.add(("Conv1d", channels, 2, 2, 1, 1), ("ConvTranspose1d", channels, 2, 2), net.linear(2))
        net.normalise(0.3)
        net.add(("OwnCode", name))
        net.add(*_ACTIVATIONS, ("PReLU", net.shape[0]), ("AvgPool1d", 2, 1, 1), ("Dropout",), chance=0.4)
    return net.finished(outputs, halves)


def perceptron(random: Random, widths: Sequence[int], normalised: bool = False) -> Stack:
    """A fully connected ReLU network with these widths, from the input's to the output's."""
    net = _Growing(random, (widths[0],))
    for width in widths[1:-1]:
        net.add(net.linear(width))
        net.normalise(normalised)
        net.add(("ReLU",))
    return net.finished(widths[-1], decimals)

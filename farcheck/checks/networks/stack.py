"""A network of any Torch layers, as plain data whose `repr` rebuilds it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Layer = tuple[Any, ...]
"""The name of a class in `torch.nn` or in this module, followed by its arguments."""


class Residual(nn.Sequential):
    """Adds its input to what its layers make of it."""

    def __init__(self, *layers: Layer) -> None:
        super().__init__(*map(build, layers))

    def forward(self, input: Tensor) -> Tensor:
        return torch.add(input, super().forward(input))  # type: ignore[no-untyped-call]


class Twice(Residual):
    """Runs its layers two times over, so that their weights are shared."""

    def forward(self, input: Tensor) -> Tensor:
        for layer in [*self, *self]:
            input = layer(input)
        return input


def _in_place(x: Tensor) -> Tensor:
    result = x.clone()
    result -= 0.5
    result *= 2
    return functional.relu(result, inplace=True).add_(x)


OPERATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "in place": _in_place,
    "leaky": lambda x: functional.leaky_relu(x),
    "relu6": lambda x: functional.relu6(4 * x),
    "hardtanh": lambda x: functional.hardtanh(x),
    "clamp": lambda x: x.clamp(max=0.5) + x.clamp(-1, 2),
    "abs": lambda x: (1 - x).abs(),
    "maximum": lambda x: torch.maximum(x, x.flip(-1)),
    "minimum": lambda x: torch.minimum(x, 1 - x.roll(1, -1)),
    "max of two": lambda x: torch.max(x, -x / 2),
    "max on an axis": lambda x: x + x.max(-1).values[..., None],
    "amax": lambda x: x - 2 * x.amax((1, -1), keepdim=True),
    "amax without its axis": lambda x: x * 0.5 + x.amax(1)[:, None],
    "max pool": lambda x: functional.max_pool1d(x, 2, 1, 1),
    "adaptive max pool": lambda x: functional.adaptive_max_pool1d(x, 2),
    "pad": lambda x: functional.pad(x, (1, 0), value=1.5),
    "reflect": lambda x: functional.pad(x, (0, 1), "reflect"),
    "join": lambda x: torch.cat([x.new_ones(len(x), x.shape[1], 1), *x.chunk(2, -1)[::-1]], -1),
    "products": lambda x: x.new_ones(x.shape[1], x.shape[1]).triu() @ x @ x.new_ones(x.shape[2], 2).tril(),
    "centre": lambda x: (x - x.sum(-1, keepdim=True) / 4).to(x.dtype),
}
"""Piecewise affine functions, as a model's own `forward` may call them. They take (N, channels, length)."""


class OwnCode(nn.Module):
    """One of the `OPERATIONS`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def forward(self, x: Tensor) -> Tensor:
        return OPERATIONS[self.name](x)


def build(layer: Layer) -> nn.Module:
    """The layer in float64 and in evaluation mode. The global random state stays as it was."""
    name, *arguments = layer
    own = {each.__name__: each for each in (Residual, Twice, OwnCode)}
    state = torch.default_generator.get_state()
    module: nn.Module = (own.get(name) or getattr(nn, name))(*arguments)
    torch.default_generator.set_state(state)
    return module.double().eval()


def numbers_in(model: nn.Module) -> list[Tensor]:
    """The tensors that `Stack.values` fills: the parameters, and then the means of batch normalisation."""
    return [*model.parameters(), *(each for name, each in model.named_buffers() if name.endswith("_mean"))]


EPS = 0.25
"""The ε of batch normalisation. With it, each of `_VARIANCES` has a root that is a power of two."""
_VARIANCES = (3.75, 0.75)


@dataclass(frozen=True)
class Stack:
    """Layers that run one after another on inputs of this `shape`. `values` holds all their numbers."""

    shape: tuple[int, ...]
    layers: Sequence[Layer]
    values: Sequence[float]

    @torch.no_grad()
    def model(self, dtype: torch.dtype = torch.float64) -> nn.Sequential:
        model = nn.Sequential(*map(build, self.layers)).eval()
        tensors = numbers_in(model)
        values = torch.tensor(self.values, dtype=torch.float64)
        for tensor, piece in zip(tensors, values.split_with_sizes([t.numel() for t in tensors]), strict=True):
            tensor.copy_(piece.view_as(tensor))
        for name, variances in model.named_buffers():
            if name.endswith("running_var"):
                variances[::2], variances[1::2] = _VARIANCES
        return model.to(dtype)

    def uses(self, name: str) -> bool:
        """Whether the name of one of its layers starts like this."""
        return f"('{name}" in repr(self.layers)

"""Inactive ReLU units: hidden units whose outgoing weights are zero, so that they change no output."""

import copy
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from farcheck.impl.data import arguments
from farcheck.impl.model.network import Classifier
from farcheck.support.errors import InputError

MOST_UNITS = 2**14


class WidenedLinear(nn.Linear):
    """A linear layer whose last `free_rows` rows feed inactive units, and may take any values."""

    free_rows = 0


class InactiveHead(nn.Module):
    """A head that also sees ReLU units on top of its features, with weight zero."""

    def __init__(self, units: WidenedLinear, head: nn.Linear) -> None:
        super().__init__()
        self.units = units
        self.head = head

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.head(torch.cat([features, self.units(features).relu()], -1))
        return logits


def add_inactive_units(
    model: nn.Module,
    units: int | Sequence[int],
    *,
    generator: torch.Generator | None = None,
    example: Any = None,
) -> nn.Module:
    """A copy of `model` with more hidden units and the same output.

    The new units are ReLU units whose outgoing weights are zero. `train_inactive_units` trains them.

    Args:
        model: A trained classifier whose logits are the output of an `nn.Linear`. It is never changed.
        units: One count adds that many units between the features and the head of any model. A list, with a
            count for each hidden layer, widens a multilayer perceptron (MLP).
        generator: Draws the incoming weights. Without one, every call draws the same weights.
        example: A batch of inputs. It is needed only if the head is not the last `nn.Linear` that the model
            defines.

    >>> import torch, farcheck as fc
    >>> model, x = torch.nn.Linear(2, 3), torch.randn(20, 2)
    >>> wider = fc.add_inactive_units(model, 4)
    >>> wider.head.in_features, torch.allclose(wider(x), model(x), atol=1e-5)
    (6, True)
    """
    original = Classifier(model)
    if example is not None:
        original.features(original.read(example))
    network = Classifier(copy.deepcopy(original.model))
    generator = generator or torch.Generator().manual_seed(0)
    if isinstance(units, Sequence) and not isinstance(units, str):
        wider = _widen_hidden_layers(network, [_checked(count) for count in units], generator)
        _refuse_changed_output(original, Classifier(wider))
        return wider
    count = _checked(units)
    original.guess_example()
    position = original.describe_head()["head"]
    head = network.linears[-1 if position is None else position]
    if count == 0:
        return network.model
    fresh = _widened(head, 0, count, 0, generator)
    replacement = InactiveHead(fresh, _widened(head, head.out_features, 0, count, generator))
    return _replace(network.model, {head: replacement.train(head.training)})


def _checked(count: Any) -> int:
    if arguments.count("units", count, least=0) > MOST_UNITS:
        raise InputError(f"units must be at most {MOST_UNITS:,} a layer, not {count:,}")
    return int(count)


def _widen_hidden_layers(network: Classifier, counts: list[int], generator: torch.Generator) -> nn.Module:
    layers = network.linears
    if any(first.out_features != second.in_features for first, second in pairwise(layers)):
        raise _not_an_mlp()
    if len(counts) != len(layers) - 1:
        raise InputError(f"the model has {len(layers) - 1} hidden layers, but units has {len(counts)} counts")
    replacements: dict[nn.Module, nn.Module] = {
        layer: _widened(layer, layer.out_features, rows, columns, generator)
        for layer, rows, columns in zip(layers, [*counts, 0], [0, *counts], strict=True)
    }
    count = 0
    for module in network.model.modules():
        if isinstance(module, nn.Linear):
            count = [*counts, 0][layers.index(module)]
        elif isinstance(module, nn.BatchNorm1d):
            _widen_normalisation(module, count)
    return _replace(network.model, replacements)


def _widen_normalisation(layer: nn.BatchNorm1d, count: int) -> None:
    """Give the layer `count` more features, with the statistics and weights of a new layer."""
    layer.num_features += count
    for name, neutral in (("weight", 1), ("bias", 0), ("running_mean", 0), ("running_var", 1)):
        if (tensor := getattr(layer, name)) is not None:
            tensor.data = nn.functional.pad(tensor.data, (0, count), value=neutral)


def _widened(
    layer: nn.Linear, kept: int, rows: int, columns: int, generator: torch.Generator
) -> WidenedLinear:
    """A layer with `columns` more inputs, the first `kept` outputs of `layer`, and `rows` new outputs.

    The kept outputs give the new inputs the weight zero. The new outputs have random weights.
    """
    width = layer.in_features + columns

    def grown(old: Tensor) -> nn.Parameter:
        shape = ((rows + 1) // 2, *old.shape[1:])
        noise = torch.randn(shape, generator=generator, dtype=torch.float64, device=generator.device)
        # The units come in opposite pairs, so that at every input some of them are on and can be trained.
        noise = torch.cat([noise, -noise])[:rows]
        return nn.Parameter(
            torch.cat([old[:kept], noise.to(old) / math.sqrt(width)]), layer.weight.requires_grad
        )

    # The meta device skips the default initialisation, which would draw from the global generator.
    wider = WidenedLinear(width, kept + rows, bias=layer.bias is not None, device="meta")
    wider.weight = grown(_with_zero_columns(layer.weight.detach(), columns))
    if layer.bias is not None:
        wider.bias = grown(layer.bias.detach())
    wider.free_rows = rows + (getattr(layer, "free_rows", 0) if kept else 0)
    return wider.train(layer.training)


def _with_zero_columns(weight: Tensor, columns: int) -> Tensor:
    """Append the outgoing weights of the new units. They are exactly zero, so that the output stays."""
    return nn.functional.pad(weight, (0, columns))


def _replace(model: nn.Module, replacements: dict[nn.Module, nn.Module]) -> nn.Module:
    """Put each replacement wherever its layer occurs in `model`, which may itself be such a layer."""
    for name, layer in list(model.named_modules(remove_duplicate=False)):
        if name and layer in replacements:
            model.set_submodule(name, replacements[layer])
    return replacements.get(model, model)


def _refuse_changed_output(original: Classifier, wider: Classifier) -> None:
    """Compare the two models on random inputs. If they differ, the model was not a plain MLP."""
    example = original.guess_example()
    if not isinstance(example, Tensor):
        raise _not_an_mlp()
    probes = torch.randn(16, *example.shape[1:], generator=torch.Generator().manual_seed(0))
    expected = original.logits(probes)
    try:
        found = wider.logits(probes)
    except InputError as error:
        raise _not_an_mlp() from error
    slack = math.sqrt(torch.finfo(original.dtype).eps)
    if not torch.allclose(found, expected, rtol=slack, atol=slack * (1 + expected.abs().max().item())):
        raise _not_an_mlp()


def _not_an_mlp() -> InputError:
    return InputError(
        "a count for each hidden layer needs a plain MLP: linear layers, defined in the order of their use, "
        "with elementwise activations between; pass one count to add units before the head"
    )

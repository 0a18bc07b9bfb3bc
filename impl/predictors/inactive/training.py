"""Train the free weights of inactive units to raise the last layer's variance on outliers."""

from contextlib import closing
from typing import Any

import torch
from torch import Tensor, nn

from farcheck.impl.data import arguments
from farcheck.impl.data.batches import batches
from farcheck.impl.data.devices import as_float64
from farcheck.impl.data.inputs import Inputs, chunk_rows, row_count, spans, take
from farcheck.impl.model import likelihood
from farcheck.impl.model.derivatives import differentiating
from farcheck.impl.model.network import Classifier
from farcheck.impl.model.runner import Recording
from farcheck.impl.predictors.inactive.units import InactiveHead, WidenedLinear
from farcheck.impl.predictors.links.closed_forms import PROBIT_SCALE
from farcheck.support.errors import InputError
from farcheck.support.progress import track

MOST_EXAMPLES = 2048


def train_inactive_units(
    model: nn.Module,
    train: Any,
    ood: Any,
    *,
    prior_precision: float = 1.0,
    steps: int = 200,
    learning_rate: float = 0.1,
) -> nn.Module:
    """Train the inactive units of `model` to raise the variance on outliers, and return `model`.

    Only the units' incoming weights change, in place, so the model's output stays the same. Adam minimises
    the mean of log(1 + πv/8) on `train` minus its mean on `ood`, where v is the variance under a last-layer
    Laplace approximation. Fit a `Laplace` afterwards.

    Args:
        model: A model that `add_inactive_units` returned.
        train: The training data: `(X, y)`, a Dataset, a DataLoader or a list of batches. Labels are not
            needed, and at most 2,048 inputs are used.
        ood: Inputs unlike the training data, in the same forms. At most 2,048 are used.
        prior_precision: The prior precision under which v is computed.
        steps: The number of steps of Adam.
        learning_rate: The learning rate of Adam.

    >>> import torch, farcheck as fc
    >>> model, x = torch.nn.Linear(2, 3), torch.randn(20, 2)
    >>> wider = fc.train_inactive_units(fc.add_inactive_units(model, 4), x, ood=10 * x, steps=3)
    >>> torch.allclose(wider(x), model(x), atol=1e-5)
    True
    """
    prior = arguments.positive("prior_precision", prior_precision)
    steps, learning_rate = arguments.count("steps", steps), arguments.positive("learning_rate", learning_rate)
    network = Classifier(model)
    if not _free_layers(network):
        raise InputError("the model has no inactive units; pass the result of add_inactive_units")
    with differentiating(network):
        (inside, total), (outside, _) = _sample(train, "train", network), _sample(ood, "ood", network)
        network, inside, outside = _skip_fixed_layers(network, inside, outside)
        free = _free_rows(network)
        best = _optimise(_Objective(network, inside, outside, total, prior), free, steps, learning_rate)
    with torch.no_grad():
        for name, rows in best.items():
            network.model.get_parameter(name)[-len(rows) :] = rows
    return model


class _Objective:
    """The loss of `train_inactive_units`, as a function of the free weights.

    `inside` is a sample of the `total` training inputs, and `outside` a sample of the outliers.
    """

    def __init__(
        self, network: Classifier, inside: list[Inputs], outside: list[Inputs], total: int, prior: float
    ):
        self._network, self._inside, self._outside, self._prior = network, inside, outside, prior
        logits = torch.cat([network.logits(inputs) for inputs in inside])
        # To keep the precision small, all classes share one weight for each example: the mean of the
        # nonzero eigenvalues of the likelihood's Hessian.
        weights = likelihood.hessian_diagonal(logits).sum(1, keepdim=True) / max(logits.shape[1] - 1, 1)
        self._weights = weights * total / len(logits)

    def __call__(self, free: dict[str, Tensor]) -> Tensor:
        weights = {name: weight.detach() for name, weight in self._network.model.named_parameters()}
        weights |= {name: torch.cat([weights[name][: -len(rows)], rows]) for name, rows in free.items()}
        inside, outside = self._features(self._inside, weights), self._features(self._outside, weights)
        precision = inside.T @ (self._weights * inside)
        floor = self._prior + 1e-12 * precision.trace().detach()
        lower = torch.linalg.cholesky(precision + floor * torch.diag(torch.ones_like(inside[0])))

        def shrinkage(features: Tensor) -> Tensor:
            root: Tensor = torch.linalg.solve_triangular(lower, features.T, upper=False)
            return (PROBIT_SCALE * root.square().sum(0)).log1p().mean()

        return shrinkage(inside) - shrinkage(outside)

    def _features(self, chunks: list[Inputs], weights: dict[str, Tensor]) -> Tensor:
        network = self._network
        seen = [network.through_head(network.prepare(chunk), weights).input for chunk in chunks]
        features = as_float64(torch.cat(seen).reshape(-1, network.head.in_features))
        return features if network.head.bias is None else nn.functional.pad(features, (0, 1), value=1.0)


def _optimise(objective: _Objective, free: dict[str, Tensor], steps: int, rate: float) -> dict[str, Tensor]:
    """The weights with the lowest loss among those that Adam visits, including the initial ones."""
    optimiser = torch.optim.Adam(free.values(), lr=rate)
    best, lowest = {}, float("inf")
    for _ in track(range(steps + 1), "Training inactive units"):
        optimiser.zero_grad()
        loss = objective(free)
        if not loss.isfinite():
            raise InputError("training overflowed; scale the inputs down or lower learning_rate")
        if loss.item() < lowest:
            best, lowest = {name: rows.detach().clone() for name, rows in free.items()}, loss.item()
        loss.backward(inputs=list(free.values()))  # type: ignore[no-untyped-call]
        optimiser.step()
    return best


def _free_layers(network: Classifier) -> dict[str, WidenedLinear]:
    layers = network.model.named_modules()
    return {name: layer for name, layer in layers if isinstance(layer, WidenedLinear) and layer.free_rows}


def _free_rows(network: Classifier) -> dict[str, Tensor]:
    """Trainable copies of the inactive units' incoming weights, by the name of their parameter."""
    return {
        name: weight.detach()[-layer.free_rows :].clone().requires_grad_()
        for prefix, layer in _free_layers(network).items()
        for name, weight in layer.named_parameters(prefix)
    }


def _sample(data: Any, name: str, network: Classifier) -> tuple[list[Inputs], int]:
    """A uniform sample of at most `MOST_EXAMPLES` inputs, and the number of inputs in all.

    It takes one pass: each input gets a random key, and those with the smallest keys are kept.
    """
    generator = torch.Generator().manual_seed(0)
    kept: list[tuple[Inputs, Tensor]] = []
    total = 0
    with closing(batches(data, name, network.read_training, model_takes_dicts=True)) as stream:
        for inputs, _ in stream:
            total += row_count(inputs)
            kept.append((inputs, torch.rand(row_count(inputs), generator=generator, dtype=torch.float64)))
            if total > MOST_EXAMPLES:
                cut = torch.cat([keys for _, keys in kept]).kthvalue(MOST_EXAMPLES).values
                kept = [
                    (chunk, keys) if keys.max() <= cut else (take(chunk, keys <= cut), keys[keys <= cut])
                    for chunk, keys in kept
                    if keys.min() <= cut
                ]
    return _merged([chunk for chunk, _ in kept]), total


def _merged(chunks: list[Inputs]) -> list[Inputs]:
    """Fewer, larger chunks, where they can be joined."""
    alike = [
        c for c in chunks if isinstance(c, Tensor) and c.shape[1:] == getattr(chunks[0], "shape", ())[1:]
    ]
    if len(alike) < len(chunks):
        return chunks
    joined = torch.cat(alike)
    return [joined[rows] for rows in spans(len(joined), chunk_rows(joined))]


def _skip_fixed_layers(
    network: Classifier, inside: list[Inputs], outside: list[Inputs]
) -> tuple[Classifier, list[Inputs], list[Inputs]]:
    """If all free weights are in the head, run the layers before it once and train the head alone."""
    network.features(inside[0])
    free = set(_free_layers(network).values())
    for module in network.model.modules():
        if isinstance(module, InactiveHead) and module.head is network.head and free == {module.units}:
            break
    else:
        return network, inside, outside

    def before_head(chunks: list[Inputs]) -> list[Inputs]:
        with Recording([module]) as calls:
            for chunk in chunks:
                network.features(chunk)
        return _merged([call.input for call in calls])

    return Classifier(module), before_head(inside), before_head(outside)

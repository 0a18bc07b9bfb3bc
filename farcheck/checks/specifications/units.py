"""The trials for inactive units and their training."""

import math
from dataclasses import replace
from random import Random
from typing import Any

import torch
from torch import Tensor, nn

from farcheck.checks.networks import drawing
from farcheck.checks.networks.stack import EPS
from farcheck.checks.specifications.reference import PlainAutograd
from farcheck.checks.specifications.trial import (
    Readings,
    Trial,
    TrialPlan,
    array,
    balls,
    by_class,
    draw_examples,
    draw_trial,
    fitted,
)

_RATE = 1e-6
_MORE_THAN_IS_SAMPLED = 2100


def _draw_units(random: Random) -> Trial:
    """One count adds units before the head of any model, and a list adds them to a perceptron's layers."""
    count, outputs = random.choice([1, 2, 3]), random.choice([1, 3])
    if random.random() < 0.5:
        trial = replace(draw_trial(random, long=0), fit={}, frozen=(), dtype=torch.float64)
        return replace(trial, settings={"units": count})
    network = drawing.perceptron(random, [2, 2, outputs], normalised=random.random() < 0.5)
    data, others = (draw_examples(random, network, 3, drawing.decimals) for _ in range(2))
    return Trial(network, data, others, settings={"units": [count]})


def _widened(fc: Any, trial: Trial) -> tuple[nn.Module, nn.Linear, nn.Linear, int]:
    """The widened model, the layer whose last rows feed the new units, the head, and the number of units."""
    units = trial.settings["units"]
    wide = fc.add_inactive_units(trial.model(), units, example=trial.tensor(trial.data.inputs)).eval()
    *_, feeding, head = (layer for layer in wide.modules() if isinstance(layer, nn.Linear))
    return wide, feeding, head, units if isinstance(units, int) else units[-1]


def _seen_by(layer: nn.Module, model: nn.Module, batch: Tensor) -> Tensor:
    """A layer's inputs, followed by a 1 if it has a bias."""
    seen: list[Tensor] = []
    with layer.register_forward_hook(lambda _, inputs, __: seen.append(inputs[0])), torch.no_grad():
        model(batch)
    return nn.functional.pad(seen[-1], (0, int(layer.bias is not None)), value=1.0)


def _incoming(layer: nn.Linear, count: int) -> Tensor:
    return torch.column_stack([each.detach() for each in layer.parameters()])[-count:]


def _read_units(fc: Any, trial: Trial) -> Readings:
    reference, batch = PlainAutograd(trial), trial.tensor(trial.others.inputs[:1])
    (wide, feeding, head, count), old = _widened(fc, trial), reference.model
    before_head = isinstance(trial.settings["units"], int)
    laplace = fitted(fc.Laplace(wide), trial.given(trial.data))
    sources = _seen_by(old[-1] if before_head else old[0], old, batch)[0]
    return {
        "k": trial.classes,
        "P": head.in_features - count,
        "added": count,
        "pairs": math.ceil(count / 2),
        "sources": len(sources),
        "source": balls(sources),
        "incoming": _incoming(feeding, count),
        "gain": 1 / math.sqrt(1 + EPS) if trial.network.uses("BatchNorm") and not before_head else 1,
        "model_logit": balls(reference.logits(trial.others.inputs)[0]),
        "fk": by_class(laplace.logit_moments(batch)[0][0], 0),
        "old_feature": balls(_seen_by(old[-1], old, batch)[0]),
        "wide_feature": laplace.jacobian(batch)[0, 0],
    }


def _draw_training(random: Random) -> Trial:
    network = drawing.perceptron(random, [2, 2, random.choice([1, 2, 3])])
    data, others = (draw_examples(random, network, 3, drawing.decimals, 6) for _ in range(2))
    if random.random() < 0.2:
        # Only a sample of so long a data set is used. If all rows are the same, it does not matter which.
        data = replace(
            data, inputs=data.inputs[:1], labels=[0], copies=[_MORE_THAN_IS_SAMPLED], form="batches"
        )
    settings = {"units": random.choice([2, [2]]), "prior": random.choice([0.1, 0.5, 2.0])}
    return Trial(network, data, others, settings=settings)


def _read_training(fc: Any, trial: Trial) -> Readings:
    wide, feeding, head, count = _widened(fc, trial)
    outliers, prior = trial.tensor(trial.others.inputs), trial.settings["prior"]
    batch, examples = torch.cat([trial.tensor(trial.data.inputs), outliers]), len(trial.data.inputs)
    start, nudged = _incoming(feeding, count), []
    for row in range(-count, 0):
        for weight in (each for part in feeding.parameters() for each in part.detach()[row].reshape(-1)):
            value = weight.item()
            for change in (_RATE, -_RATE):
                weight.fill_(value + change)
                nudged.append(_seen_by(head, wide, batch))
            weight.fill_(value)
    fc.train_inactive_units(
        wide, trial.given(trial.data), outliers, prior_precision=prior, steps=1, learning_rate=_RATE
    )
    features = torch.stack(nudged)
    return trial.data.readings() | {
        "k": trial.classes,
        "outputs": trial.outputs,
        "P": features.shape[2],
        "tau": prior,
        "outliers": len(outliers),
        "free": start.numel(),
        "learning_rate": _RATE,
        "logit_at": PlainAutograd(trial).logits(trial.data.inputs),
        "inside": features[:, :examples],
        "outside": features[:, examples:],
        "moved": array(_incoming(feeding, count) - start).flatten(),
    }


PLANS = {
    "impl.inactive-units": TrialPlan(_draw_units, _read_units, 0.6),
    "impl.unit-training": TrialPlan(_draw_training, _read_training, 0.75),
}

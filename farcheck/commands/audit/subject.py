"""The model and its data, checked against each other before any long work starts."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor, nn

from farcheck.impl.data.inputs import largest
from farcheck.impl.model.network import Classifier
from farcheck.impl.predictors.point import MAP
from farcheck.readers.data import Data
from farcheck.readers.labels import encode_labels
from farcheck.support.errors import InputError

HELD_OUT_SHARE = 0.2
MOST_HELD_OUT = 5000
LEAST_TO_SPLIT = 10

_SAMPLE = 1000


class LabelledInputs(NamedTuple):
    """Inputs with their class numbers."""

    inputs: Tensor
    labels: Tensor

    def rows(self, index: Tensor | slice) -> "LabelledInputs":
        return LabelledInputs(self.inputs[index], self.labels[index])

    def sample(self, most: int, generator: torch.Generator) -> "LabelledInputs":
        """All the examples if there are no more than `most`, and otherwise that many of them at random."""
        return self.rows(sample_rows(len(self.labels), most, generator))


def sample_rows(total: int, most: int, generator: torch.Generator) -> Tensor | slice:
    """An index of all `total` rows, or of `most` of them at random if there are more."""
    return slice(None) if total <= most else torch.randperm(total, generator=generator)[:most]


@dataclass(frozen=True)
class AuditSubject:
    """The network under audit, with its data.

    The methods are fitted on `train`, tuned on `val` and measured on `test`, which is `val` if no test data
    was given. `outliers` holds each set of outliers by its name. `val_was_trained_on` says that `val` was
    held out of the training data, so that the network has seen it.
    """

    network: Classifier
    train: LabelledInputs
    val: LabelledInputs
    test: LabelledInputs
    outliers: dict[str, Tensor]
    classes: int
    class_names: list[str] | None
    columns: tuple[str, ...]
    is_table: bool
    val_was_trained_on: bool


def takes_shape(network: Classifier, shape: tuple[int, ...]) -> bool:
    """Whether the model runs on inputs of this shape."""
    try:
        network.run(torch.ones(2, *shape), [])
    except Exception:
        # The user's `forward` can raise anything. If no shape fits, `prepare` tells what it raised.
        return False
    return True


def prepare(
    network: Classifier,
    sets: dict[str, Data],
    outliers: Mapping[str, Data],
    classes: Sequence[object] | None,
    generator: torch.Generator,
) -> AuditSubject:
    """Check that the model and the data fit each other, and hold out validation data if there is none.

    `sets` holds "train", and may hold "val" and "test". `classes` are the labels in the model's order.
    """
    inputs = {role: _checked_inputs(data, network, sets["train"]) for role, data in sets.items()}
    count = _class_count(network, inputs["train"], sets["train"])
    ood = {name: _checked_inputs(data, network, sets["train"]) for name, data in outliers.items()}
    labels, names = encode_labels([sets[role] for role in inputs], count, classes)
    parts = {role: LabelledInputs(inputs[role], found) for role, found in zip(inputs, labels, strict=True)}
    _check_labels(network.model, parts, sets, count, names if classes is None else None, generator)
    if "val" not in parts:
        parts["train"], parts["val"] = _hold_out(parts["train"], generator)
    train, val = parts["train"], parts["val"]
    columns, is_table = sets["train"].columns, sets["train"].is_table
    return AuditSubject(
        network, train, val, parts.get("test", val), ood, count, names, columns, is_table, "val" not in sets
    )


def _checked_inputs(data: Data, network: Classifier, train: Data) -> Tensor:
    """The inputs of `data` as floating-point numbers, if they are finite and shaped like those of `train`."""
    inputs = data.inputs
    if not inputs.numel():
        raise InputError(f"{data.source} holds no data")
    if inputs.shape[1:] != train.inputs.shape[1:]:
        raise InputError(
            f"each input of {data.source} has shape {tuple(inputs.shape[1:])}, "
            f"but those of {train.source} have {tuple(train.inputs.shape[1:])}"
        )
    if not inputs.is_floating_point():
        if network.takes_tokens:
            raise InputError(
                f"{data.source} holds tokens, which have no distance or scale; "
                "an audit needs floating-point inputs, so audit the part of the model after the embedding"
            )
        if not data.is_table:
            warnings.warn(
                f"{data.source} holds integers, which were used as they are, unscaled.", stacklevel=1
            )
    inputs = inputs.to(torch.promote_types(network.dtype, torch.float32))
    inputs = inputs[:, None] if inputs.ndim == 1 else inputs
    if not largest(inputs) < torch.inf:
        row = int((~inputs.isfinite()).flatten(1).any(1).nonzero()[0]) + 1
        raise InputError(
            f"{data.source} has NaN, infinity or a number too large for {inputs.dtype} in example {row}; "
            "mend or remove it"
        )
    return inputs


def _class_count(network: Classifier, inputs: Tensor, train: Data) -> int:
    """The number of classes, found by running the model. One logit stands for two classes."""
    try:
        return max(2, network.logits(inputs[:2]).shape[1])
    except Exception as error:
        # This is the first call of the user's `forward`, which can raise anything.
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        sentences = [f"running the model on {train.source} failed: {cause}.", *train.notes]
        if train.columns:
            sentences.append("If a column is no feature, leave it out with --ignore.")
        raise InputError(" ".join(sentences)) from error


def _check_labels(
    model: nn.Module,
    parts: dict[str, LabelledInputs],
    sets: dict[str, Data],
    count: int,
    sorted_names: list[str] | None,
    generator: torch.Generator,
) -> None:
    """Compare the network's answers with the labels, to notice a wrong order of classes or columns.

    `sorted_names` are the text labels, if they were numbered in sorted order for want of `--classes`. If
    another order fits the answers clearly better, that is an error. A poor accuracy only gets a warning.
    """
    for role, part in parts.items():
        inputs, labels = part.sample(_SAMPLE, generator)
        predicted = MAP(model).predict(inputs).cpu()
        right = float((predicted == labels).double().mean())
        commonest = int(labels.bincount().max()) / len(labels)
        if sorted_names and role == "train":
            agreement = (predicted * count + labels).bincount(minlength=count**2).reshape(count, count)
            outputs, order = linear_sum_assignment(agreement.numpy(), maximize=True)
            best = float(agreement.numpy()[outputs, order].sum()) / len(labels)
            if best > max(right + 0.02, commonest):
                better = ",".join(sorted_names[at] for at in order)
                raise InputError(
                    f"{sets[role].source}: with its labels numbered in sorted order the network is right on "
                    f"{right:.0%}, but on {best:.0%} with --classes {better!r}; "
                    "pass the order that it was trained with"
                )
        if right < 1 and right <= commonest + 0.1 * (1 - commonest):
            warnings.warn(
                f"The network is right on {right:.0%} of {sets[role].source}, where the commonest class "
                f"alone gives {commonest:.0%}. Check the weights, the scaling of the inputs, "
                "and the order of columns and classes.",
                stacklevel=1,
            )


def _hold_out(data: LabelledInputs, generator: torch.Generator) -> tuple[LabelledInputs, LabelledInputs]:
    """Split `data` at random into a training part and a validation part."""
    total = len(data.labels)
    if total < LEAST_TO_SPLIT:
        raise InputError(f"{total} training examples are too few to hold some out; pass --val")
    order = torch.randperm(total, generator=generator)
    held = min(round(HELD_OUT_SHARE * total), MOST_HELD_OUT)
    return data.rows(order[held:]), data.rows(order[:held])

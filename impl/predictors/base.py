"""What every predictor offers."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from farcheck.impl.data.inputs import (
    Inputs,
    as_points,
    blank,
    chunk_rows,
    row_count,
    spans,
    take,
    with_progress,
)
from farcheck.impl.model.fingerprint import Fingerprint
from farcheck.impl.model.network import Classifier
from farcheck.impl.predictors import storage
from farcheck.impl.predictors.links.far_limits import direction

_RAY_WEIGHT = 8


class Predictor(ABC):
    """Class probabilities from a trained model, as float64 tensors on the model's device."""

    kind: ClassVar[str]

    @property
    def model(self) -> nn.Module:
        return self._network.model

    @abstractmethod
    def predict_log_proba(self, x: Any) -> Tensor:
        """Log-probabilities, shaped (N, classes). They stay accurate where probabilities round to 0."""

    def predict_proba(self, x: Any) -> Tensor:
        """Probabilities, shaped (N, classes). One logit gives two columns."""
        return self.predict_log_proba(x).exp()

    @abstractmethod
    def predict(self, x: Any) -> Tensor:
        """Classes, shaped (N,), taken from the logits and never from rounded probabilities."""

    @abstractmethod
    def limit_proba(self, x: Any) -> Tensor:
        """The limit of `predict_proba(delta * x)` as delta grows."""

    @property
    @abstractmethod
    def limit_is_exact(self) -> bool:
        """False where `limit_proba` is an estimate."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the predictor, without the model's weights, for `farcheck.load`."""
        record, tensors = self._state()
        identity = {"kind": self.kind, "weights": Fingerprint(self.model).value}
        example = self._network.example
        if isinstance(example, dict):
            tensors = tensors | {f"example.{key}": value for key, value in example.items()}
        elif example is not None:
            tensors = tensors | {"example": example}
        storage.write(path, storage.Saved(identity | self._network.describe_head() | record, tensors))

    @property
    @abstractmethod
    def _network(self) -> Classifier: ...

    @abstractmethod
    def _state(self) -> storage.Saved:
        """What `_restore` needs."""

    @classmethod
    @abstractmethod
    def _restore(cls, network: Classifier, saved: storage.Saved) -> Self: ...

    def _along_rays(self, x: Any, limit: Callable[[Tensor], Iterable[Tensor]]) -> Tensor:
        def of_chunk(rays: Inputs) -> Iterable[Tensor]:
            assert isinstance(rays, Tensor)
            return limit(direction(rays))

        return in_chunks(as_points(x, "a limit along a ray"), of_chunk, _RAY_WEIGHT)


def in_chunks(inputs: Inputs, compute: Callable[[Inputs], Iterable[Tensor]], weight: int = 1) -> Tensor:
    """Join what `compute` yields for chunks of `inputs`. It takes `weight` times a forward pass's memory."""
    total = row_count(inputs)
    if total == 0:
        # Many models cannot take an empty batch, and the result needs its other axes.
        return torch.cat(list(compute(blank(inputs))))[:0]
    chunks = with_progress(list(spans(total, chunk_rows(inputs) // weight)), "Predicting")
    return torch.cat([result for rows in chunks for result in compute(take(inputs, rows))])

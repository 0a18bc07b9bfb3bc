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
    chunk_rows,
    row_count,
    spans,
    take,
    with_progress,
    zero_example,
)
from farcheck.impl.model.fingerprint import Fingerprint
from farcheck.impl.model.network import Classifier
from farcheck.impl.predictors import storage
from farcheck.impl.predictors.links.far_limits import direction

# Following a ray needs about this many times the memory of a forward pass: it takes a slope and an offset in
# float64, and a convolution then copies each pixel into every patch that holds it.
_RAY_MEMORY = 32


class Predictor(ABC):
    """Class probabilities from a trained model, as float64 tensors on the model's device."""

    kind: ClassVar[str]
    """The name of the class in a saved file."""

    @property
    def model(self) -> nn.Module:
        """The model that the predictor was made from, without any parallel or compiled wrapper."""
        return self._network.model

    @abstractmethod
    def predict_log_proba(self, x: Any) -> Tensor:
        """Log-probabilities, shaped (N, classes). They stay accurate where probabilities round to 0.

        Args:
            x: A batch of N inputs: a tensor, an array, or a dict of them.

        >>> import torch, farcheck as fc
        >>> plain = fc.MAP(torch.nn.Linear(2, 3))
        >>> plain.predict_log_proba([[1e6, 1e6]]).isfinite().all()
        tensor(True)
        """

    def predict_proba(self, x: Any) -> Tensor:
        """Probabilities, shaped (N, classes). A model with one logit gives two columns.

        Args:
            x: A batch of N inputs: a tensor, an array, or a dict of them.

        >>> import torch, farcheck as fc
        >>> plain = fc.MAP(torch.nn.Linear(2, 3))
        >>> plain.predict_proba(torch.ones(5, 2)).shape
        torch.Size([5, 3])
        """
        return self.predict_log_proba(x).exp()

    @abstractmethod
    def predict(self, x: Any) -> Tensor:
        """Classes, shaped (N,). They are taken from the logits, never from rounded probabilities.

        Args:
            x: A batch of N inputs: a tensor, an array, or a dict of them.

        >>> import torch, farcheck as fc
        >>> plain = fc.MAP(torch.nn.Linear(2, 3))
        >>> plain.predict(torch.ones(5, 2)).shape
        torch.Size([5])
        """

    @abstractmethod
    def limit_proba(self, x: Any) -> Tensor:
        """The limit of `predict_proba(delta * x)` as delta grows, shaped (N, classes).

        `limit_is_exact` says whether it is computed exactly or estimated at one very far point.

        Args:
            x: The directions of N rays, as one floating-point tensor or array.

        >>> import torch, farcheck as fc
        >>> plain = fc.MAP(torch.nn.Linear(2, 3))
        >>> plain.limit_proba([[1.0, 2.0]]).max().item()
        1.0
        """

    @property
    @abstractmethod
    def limit_is_exact(self) -> bool:
        """False where `limit_proba` is an estimate."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the predictor to a file that `farcheck.load` reads.

        It is refused if the model's weights have changed in any way since the fit. They are not written. The
        file of a `DynamicTempering` holds all its training inputs.

        Args:
            path: The file to write, in the safetensors format. An existing file is replaced.

        >>> import torch, farcheck as fc
        >>> plain = fc.MAP(torch.nn.Linear(2, 3))
        >>> plain.save("plain.safetensors")
        """
        record, tensors = self._state()
        identity: dict[str, Any] = {"kind": self.kind, "weights": self._verified_weights()}
        if self._network.columns:
            identity["columns"] = self._network.columns
        example = self._network.example
        if isinstance(example, dict):
            tensors = tensors | {f"example.{key}": value for key, value in example.items()}
        elif example is not None:
            tensors = tensors | {"example": example}
        storage.write(path, storage.Saved(identity | self._network.describe_head() | record, tensors))

    @property
    @abstractmethod
    def _network(self) -> Classifier: ...

    def _verified_weights(self) -> str:
        """The digest of the model's weights. Raises `InputError` if they are not those of the fit."""
        return Fingerprint(self.model).value

    def _inputs(self, x: Any) -> Inputs:
        """A user's batch of inputs, checked and converted."""
        return self._network.read(x)

    @abstractmethod
    def _state(self) -> storage.Saved:
        """The settings and tensors to save, from which `_restore` rebuilds the predictor."""

    @classmethod
    @abstractmethod
    def _restore(cls, network: Classifier, saved: storage.Saved) -> Self:
        """Rebuild a predictor from what `_state` gave."""

    def _along_rays(self, x: Any, limit: Callable[[Tensor], Iterable[Tensor]]) -> Tensor:
        """Apply `limit` to the rays through `x`, a chunk at a time, and join the results."""

        def of_chunk(rays: Inputs) -> Iterable[Tensor]:
            assert isinstance(rays, Tensor)
            return limit(direction(rays))

        return in_chunks(as_points(self._inputs(x), "a limit along a ray"), of_chunk, _RAY_MEMORY)


def in_chunks(inputs: Inputs, compute: Callable[[Inputs], Iterable[Tensor]], memory: int = 1) -> Tensor:
    """Apply `compute` to chunks of `inputs`, and join all that it yields.

    `memory` is the memory that `compute` needs, as a multiple of a forward pass. It makes the chunks smaller.
    """
    total = row_count(inputs)
    if total == 0:
        # Many models cannot take an empty batch, and the result needs its other axes.
        return torch.cat(list(compute(zero_example(inputs))))[:0]
    size = chunk_rows(inputs) // memory
    if total <= size:
        results = list(compute(inputs))
    else:
        chunks = with_progress(list(spans(total, size)), "Predicting")
        results = [result for rows in chunks for result in compute(take(inputs, rows))]
    return results[0] if len(results) == 1 else torch.cat(results)

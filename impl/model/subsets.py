"""The choices of weights for a posterior: the last layer, all of them, or the trainable ones."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from farcheck.impl.data.devices import as_float64
from farcheck.impl.data.inputs import Inputs, chunk_rows, row_count, spans, take
from farcheck.impl.model.derivatives import (
    Wiring,
    differentiating,
    holding,
    logit_gradients,
    map_rows,
    tracked_weights,
)
from farcheck.impl.model.jacobians import Block, Jacobian, Layout, WeightJacobian, head_jacobian
from farcheck.impl.model.network import Classifier
from farcheck.impl.model.rays.region import follow_rays, push_ray
from farcheck.support.errors import InputError

CHUNK_NUMBERS = 2**22
_MOST_NUMBERS_PER_EXAMPLE = 2**28


class Linearisation(NamedTuple):
    """The logits at some inputs, and their Jacobian in the posterior's parameters."""

    inputs: Inputs
    logits: Tensor
    jacobian: Jacobian


class Subset(ABC):
    """The parameters that a posterior covers. The network must have run on a batch already.

    `names` are those of `layout` when the posterior was fitted. Only `TrainableWeights` has a use for them.
    """

    def __init__(self, network: Classifier, names: Sequence[str] | None = None) -> None:
        self.network = network
        shapes = {name: tuple(weight.shape) for name, weight in self.parameters.items()}
        self.layout = Layout(shapes, network.head.out_features)

    @property
    @abstractmethod
    def parameters(self) -> dict[str, Tensor]: ...

    @property
    def mean(self) -> Tensor:
        return torch.cat([as_float64(weight.detach().reshape(-1)) for weight in self.parameters.values()])

    @property
    def covers_head(self) -> bool:
        """Whether all parameters of the head are uncertain."""
        return True

    def pieces(self, inputs: Inputs, numbers_per_example: int = 1) -> Iterator[tuple[slice, Linearisation]]:
        """Linearise `inputs` in pieces that fit in memory, and yield each with its rows.

        `numbers_per_example` is how many numbers the caller will itself store for each example.
        """
        size = min(chunk_rows(inputs), CHUNK_NUMBERS // max(numbers_per_example, self._jacobian_size))
        total = row_count(inputs)
        if 0 < total <= size:
            yield slice(None), self.linearise(inputs)
            return
        for rows in spans(total, size):
            yield rows, self.linearise(take(inputs, rows))

    @abstractmethod
    def linearise(self, inputs: Inputs) -> Linearisation: ...

    @abstractmethod
    def along_rays(self, x: Tensor) -> Iterator[tuple[Linearisation, Linearisation]]:
        """The slope and the offset of the logits and of their Jacobian far along each ray, in pieces."""

    @abstractmethod
    def head_vector(self) -> Tensor:
        """The vector a of the far-field certificate: the head's parameters, and zeros elsewhere."""

    @property
    @abstractmethod
    def _jacobian_size(self) -> int:
        """Roughly how many numbers are stored for the Jacobian of one example."""


class LastLayer(Subset):
    """The weight and the bias of the head."""

    @property
    def parameters(self) -> dict[str, Tensor]:
        return self.network.head_parameters()

    def linearise(self, inputs: Inputs) -> Linearisation:
        features, logits = self.network.features_and_logits(inputs)
        return Linearisation(inputs, logits, head_jacobian(features, self.layout, 1.0))

    def along_rays(self, x: Tensor) -> Iterator[tuple[Linearisation, Linearisation]]:
        features, logits, _ = follow_rays(self.network, x)
        yield (
            Linearisation(x, logits.slope, head_jacobian(features.slope, self.layout, 0.0)),
            Linearisation(x, logits.offset, head_jacobian(features.offset, self.layout, 1.0)),
        )

    def head_vector(self) -> Tensor:
        return self.mean

    @cached_property
    def _jacobian_size(self) -> int:
        return self.network.head.in_features + self.layout.outputs


class AllWeights(Subset):
    """Every parameter of the model."""

    def __init__(self, network: Classifier, names: Sequence[str] | None = None) -> None:
        super().__init__(network)
        assert network.example is not None
        self._wiring = Wiring(network, network.example, list(self.layout.shapes))
        if self._jacobian_size > _MOST_NUMBERS_PER_EXAMPLE:
            gib = self._jacobian_size * 8 / 2**30
            raise InputError(
                f"the Jacobian in all weights takes {gib:,.1f} GiB an example, above "
                f"the limit of {_MOST_NUMBERS_PER_EXAMPLE * 8 // 2**30}; use subset_of_weights='last_layer'"
            )

    @property
    def parameters(self) -> dict[str, Tensor]:
        return dict(self.network.model.named_parameters())

    def linearise(self, inputs: Inputs) -> Linearisation:
        logits = self.network.logits(inputs)
        return Linearisation(inputs, logits, WeightJacobian(self._wiring.blocks(inputs), self.layout))

    def along_rays(self, x: Tensor) -> Iterator[tuple[Linearisation, Linearisation]]:
        for rays in torch.split(x, max(1, CHUNK_NUMBERS // (self.layout.outputs * self.layout.size))):
            with differentiating(self.network):
                weights = tracked_weights(self.network, float64=True)
                lines = [push_ray(self.network, ray[None], weights)[1] for ray in rays]
                slopes, offsets = zip(*lines, strict=True)
                with holding(self.network, weights):
                    pair = (
                        self._differentiate(rays, slopes, weights),
                        self._differentiate(rays, offsets, weights),
                    )
            yield pair

    def head_vector(self) -> Tensor:
        head = {id(weight) for weight in self.network.head.parameters()}
        pieces = [
            weight.detach() if id(weight) in head else torch.zeros_like(weight)
            for weight in self.parameters.values()
        ]
        return torch.cat([as_float64(piece.reshape(-1)) for piece in pieces])

    def sampled_logits(self, at: Linearisation, offsets: Tensor) -> Tensor:
        """The logits of the networks at the mean plus each of `offsets`, shaped (S, N, outputs)."""
        network = self.network
        samples = self.layout.split(self.mean + offsets)
        samples = {name: samples[name].to(weight) for name, weight in self.parameters.items()}

        def outputs(weights: dict[str, Tensor]) -> Tensor:
            return network.through_head(network.prepare(at.inputs), weights).output

        with network.evaluating(), torch.no_grad():
            together = max(1, CHUNK_NUMBERS // (len(at.logits) * self._jacobian_size))
            logits = as_float64(map_rows(outputs, samples, together)).reshape(len(offsets), *at.logits.shape)
        if not logits.isfinite().all():
            raise InputError("a sampled network overflowed; use pred_type='glm' or a larger prior_precision")
        return logits

    def _differentiate(
        self, rays: Tensor, logits: Sequence[Tensor], weights: dict[str, Tensor]
    ) -> Linearisation:
        by_ray = [logit_gradients(row, [weights[name] for name in self.layout.shapes]) for row in logits]
        blocks = [Block.whole(torch.stack(gradients)) for gradients in zip(*by_ray, strict=True)]
        return Linearisation(rays, torch.cat(list(logits)).detach(), WeightJacobian(blocks, self.layout))

    @property
    def _jacobian_size(self) -> int:
        return self._wiring.numbers_per_example


class TrainableWeights(AllWeights):
    """The parameters that require a gradient at the time of the fit. Freezing one later changes nothing."""

    def __init__(self, network: Classifier, names: Sequence[str] | None = None) -> None:
        weights = network.model.named_parameters()
        self._names = names or [name for name, weight in weights if weight.requires_grad]
        if not self._names:
            raise InputError(
                "every weight of the model is frozen; use subset_of_weights='all' or 'last_layer'"
            )
        super().__init__(network)

    @property
    def parameters(self) -> dict[str, Tensor]:
        weights = super().parameters
        return {name: weights[name] for name in self._names}

    @property
    def covers_head(self) -> bool:
        return set(map(id, self.network.head.parameters())) <= set(map(id, self.parameters.values()))


SUBSETS: dict[str, type[LastLayer | AllWeights]] = {
    "last_layer": LastLayer,
    "all": AllWeights,
    "trainable": TrainableWeights,
}

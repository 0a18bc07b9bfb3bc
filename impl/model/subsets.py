"""The two choices of weights for a posterior: the last layer, or all of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from farcheck.impl.data.inputs import Inputs, chunk_rows, row_count, spans, take
from farcheck.impl.model.derivatives import (
    Wiring,
    differentiating,
    logit_gradients,
    map_rows,
    tracked_weights,
)
from farcheck.impl.model.jacobians import Block, HeadJacobian, Jacobian, Layout, WeightJacobian
from farcheck.impl.model.network import Classifier
from farcheck.impl.model.rays.region import push_ray
from farcheck.support.errors import InputError

CHUNK_NUMBERS = 2**22
_MOST_NUMBERS_PER_EXAMPLE = 2**28


class Linearisation(NamedTuple):
    """The logits at some inputs, and their Jacobian in the posterior's parameters."""

    inputs: Inputs
    logits: Tensor
    jacobian: Jacobian


class Subset(ABC):
    """The parameters that a posterior covers. The network must have run on a batch already."""

    def __init__(self, network: Classifier) -> None:
        self.network = network
        shapes = {name: tuple(weight.shape) for name, weight in self.parameters.items()}
        self.layout = Layout(shapes, network.head.out_features)

    @property
    @abstractmethod
    def parameters(self) -> dict[str, Tensor]: ...

    @property
    def mean(self) -> Tensor:
        return torch.cat([weight.detach().reshape(-1).double() for weight in self.parameters.values()])

    def pieces(self, inputs: Inputs, numbers_per_example: int = 1) -> Iterator[tuple[slice, Linearisation]]:
        """Linearise `inputs` in pieces that fit in memory, and yield each with its rows.

        `numbers_per_example` is how many numbers the caller will itself store for each example.
        """
        size = min(chunk_rows(inputs), CHUNK_NUMBERS // max(numbers_per_example, self._jacobian_size))
        for rows in spans(row_count(inputs), size):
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
        features = self.network.features(inputs)
        return Linearisation(
            inputs, self.network.head_logits(features), HeadJacobian.of(features, self.layout)
        )

    def along_rays(self, x: Tensor) -> Iterator[tuple[Linearisation, Linearisation]]:
        with self.network.evaluating(), torch.no_grad():
            features, logits, _ = push_ray(self.network, x)
        yield (
            Linearisation(x, logits.slope, HeadJacobian.of(features.slope, self.layout, constant=0.0)),
            Linearisation(x, logits.offset, HeadJacobian.of(features.offset, self.layout)),
        )

    def head_vector(self) -> Tensor:
        return self.mean

    @property
    def _jacobian_size(self) -> int:
        return self.network.head.in_features + self.layout.outputs


class AllWeights(Subset):
    """Every parameter of the model."""

    def __init__(self, network: Classifier) -> None:
        super().__init__(network)
        assert network.example is not None
        self._wiring = Wiring(network, network.example)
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
                weights = tracked_weights(self.network, torch.float64)
                lines = [push_ray(self.network, ray[None], weights)[1] for ray in rays]
                slopes, offsets = zip(*lines, strict=True)
                pair = self._differentiate(rays, slopes, weights), self._differentiate(rays, offsets, weights)
            yield pair

    def head_vector(self) -> Tensor:
        head = {id(weight) for weight in self.network.head.parameters()}
        pieces = [
            weight.detach() if id(weight) in head else torch.zeros_like(weight)
            for weight in self.parameters.values()
        ]
        return torch.cat([piece.reshape(-1).double() for piece in pieces])

    def sampled_logits(self, at: Linearisation, offsets: Tensor) -> Tensor:
        """The logits of the networks at the mean plus each of `offsets`, shaped (S, N, outputs)."""
        network = self.network
        samples = self.layout.split(self.mean + offsets)
        samples = {name: samples[name].to(weight) for name, weight in self.parameters.items()}

        def outputs(weights: dict[str, Tensor]) -> Tensor:
            return network.through_head(network.prepare(at.inputs), weights).output

        with network.evaluating(), torch.no_grad():
            together = max(1, CHUNK_NUMBERS // (len(at.logits) * self._jacobian_size))
            logits = map_rows(outputs, samples, together).reshape(len(offsets), *at.logits.shape).double()
        if not logits.isfinite().all():
            raise InputError("a sampled network overflowed; use pred_type='glm' or a larger prior_precision")
        return logits

    def _differentiate(
        self, rays: Tensor, logits: Sequence[Tensor], weights: dict[str, Tensor]
    ) -> Linearisation:
        by_ray = [logit_gradients(row, list(weights.values())) for row in logits]
        blocks = [Block.whole(torch.stack(gradients)) for gradients in zip(*by_ray, strict=True)]
        return Linearisation(rays, torch.cat(list(logits)).detach(), WeightJacobian(blocks, self.layout))

    @property
    def _jacobian_size(self) -> int:
        return self._wiring.numbers_per_example


SUBSETS: dict[str, type[LastLayer | AllWeights]] = {"last_layer": LastLayer, "all": AllWeights}

"""Small classifiers that are trained and tuned in the usual way, with fixed seeds."""

import warnings
from dataclasses import dataclass
from functools import cache, cached_property

import torch
from sklearn.datasets import make_blobs, make_moons
from torch import Tensor, nn

from farcheck.impl.predictors.laplace import Laplace
from farcheck.impl.predictors.tempering.predictor import DynamicTempering

SEEDS = range(3)
POINTS, WIDTH, STEPS, WEIGHT_DECAY = 200, 12, 250, 5e-4
TRAINING_PRIOR = POINTS * WEIGHT_DECAY
"""The prior precision that the weight decay stands for."""
_RAYS = 60


@dataclass(frozen=True)
class TrainedNetwork:
    """A network with its data, and with a tuned last-layer posterior."""

    model: nn.Module
    train: tuple[Tensor, Tensor]
    held_out: tuple[Tensor, Tensor]
    by_evidence: bool = True
    """Whether the prior is tuned by the evidence, and not by the held-out loss."""

    @cached_property
    def laplace(self) -> Laplace:
        with warnings.catch_warnings(action="ignore"):
            laplace = Laplace(self.model, link_approx="probit").fit(self.train)
            if self.by_evidence:
                return laplace.optimize_prior_precision()
            return laplace.optimize_prior_precision("gridsearch", val=self.held_out)

    @cached_property
    def tempered(self) -> DynamicTempering:
        with warnings.catch_warnings(action="ignore"):
            return DynamicTempering(self.laplace).fit(self.train, self.held_out)

    @property
    def rays(self) -> Tensor:
        """Unit vectors at equal angles."""
        angles = (torch.arange(_RAYS, dtype=torch.float64) + 0.5) * 2 * torch.pi / _RAYS
        return torch.stack([angles.cos(), angles.sin()], 1)


def loss(model: nn.Module, inputs: Tensor, labels: Tensor) -> Tensor:
    """The mean negative log-likelihood. One logit f counts as the two logits (0, f)."""
    logits = model(inputs)
    return nn.functional.cross_entropy(nn.functional.pad(logits, (int(logits.shape[1] == 1), 0)), labels)


@cache
@torch.enable_grad()
def trained(outputs: int, biases: bool, seed: int) -> TrainedNetwork:
    """One or two outputs are trained on two moons, and three on three overlapping clusters."""
    if outputs < 3:
        points, classes = make_moons(2 * POINTS, noise=0.15, random_state=seed)
    else:
        points, classes = make_blobs(2 * POINTS, centers=[(2, 0), (-1, 2), (-1, -2)], random_state=seed)
    train, held_out = zip(torch.tensor(points).chunk(2), torch.tensor(classes).chunk(2), strict=True)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        first, second, head = (
            nn.Linear(*each, biases) for each in [(2, WIDTH), (WIDTH, WIDTH), (WIDTH, outputs)]
        )
    model = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), head).double()
    adam = torch.optim.Adam(model.parameters(), 0.02, weight_decay=WEIGHT_DECAY, fused=True)
    for _ in range(STEPS):
        adam.zero_grad()
        torch.autograd.backward(loss(model, *train))
        adam.step()
    return TrainedNetwork(model, train, held_out)

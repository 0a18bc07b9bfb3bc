"""How good predicted probabilities are. Each takes `probabilities` (N, classes) and integer `labels` (N,)."""

from dataclasses import dataclass

import torch
from scipy.stats import rankdata
from torch import Tensor

BINS = 15


@dataclass(frozen=True)
class Bin:
    """The predictions whose confidence lies in one interval: their number, mean confidence and accuracy."""

    count: int
    confidence: float
    accuracy: float


def confidence(probabilities: Tensor) -> Tensor:
    """The top probability of each row."""
    return probabilities.amax(dim=-1)


def accuracy(predicted: Tensor, labels: Tensor) -> float:
    """The share of `predicted` classes that are right. Pass `predict`, since probabilities can tie."""
    return float((predicted == labels).double().mean())


def nll(probabilities: Tensor, labels: Tensor) -> float:
    """Mean negative log-likelihood, in nats. A probability that underflowed counts as the least float64."""
    of_label = probabilities.double().gather(1, labels.long()[:, None])
    return float(-of_label.clamp_min(torch.finfo(torch.float64).tiny).log().mean())


def reliability(probabilities: Tensor, labels: Tensor, bins: int = BINS) -> list[Bin]:
    """The occupied ones of `bins` equal intervals (low, high] of confidence, in rising order."""
    top, predicted = probabilities.double().max(dim=1)
    index = (top * bins).ceil().long().clamp(1, bins)
    groups = (index == occupied for occupied in sorted(set(index.tolist())))
    return [Bin(int(g.sum()), float(top[g].mean()), accuracy(predicted[g], labels[g])) for g in groups]


def calibration_error(probabilities: Tensor, labels: Tensor, bins: int = BINS) -> float:
    """Expected calibration error: the gap between confidence and accuracy, averaged over the points."""
    gaps = (b.count * abs(b.confidence - b.accuracy) for b in reliability(probabilities, labels, bins))
    return sum(gaps) / len(labels)


def auroc(inside: Tensor, outside: Tensor) -> float:
    """The chance that a score from `inside` exceeds one from `outside`, a tie counting as half."""
    ranks = rankdata(torch.cat([inside, outside]).double().cpu().numpy())
    wins = ranks[: len(inside)].sum() - len(inside) * (len(inside) + 1) / 2
    return float(wins / (len(inside) * len(outside)))

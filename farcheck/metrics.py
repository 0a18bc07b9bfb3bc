"""Measure how good a classifier's predicted probabilities are.

Every argument is a Torch tensor, except for the number of bins and a share. N is the number of examples.
"""

import math
from dataclasses import dataclass

import torch
from scipy.stats import rankdata
from torch import Tensor

from farcheck.support.errors import InputError

BINS = 15


@dataclass(frozen=True)
class Bin:
    """The predictions whose confidence lies in one interval.

    Attributes:
        count: How many predictions there are.
        confidence: Their mean confidence.
        accuracy: The share of them that are right.
    """

    count: int
    confidence: float
    accuracy: float


def confidence(probabilities: Tensor) -> Tensor:
    """The highest probability of each example, shaped (N,).

    Args:
        probabilities: The predicted probabilities, shaped (N, classes).

    >>> import torch
    >>> confidence(torch.tensor([[0.25, 0.75], [0.5, 0.5]])).tolist()
    [0.75, 0.5]
    """
    return probabilities.amax(dim=-1)


def log_odds(log_probabilities: Tensor) -> Tensor:
    """The log-odds of each example's top class, shaped (N,).

    They rank examples as the confidence does, even where that rounds to 1. So use them for an AUROC.

    Args:
        log_probabilities: The natural logarithms of the predicted probabilities, shaped (N, classes).

    >>> import torch
    >>> log_odds(torch.tensor([[0.0, -50.0], [-60.0, 0.0]])).tolist()
    [50.0, 60.0]
    """
    top, index = log_probabilities.max(dim=1, keepdim=True)
    return top[:, 0] - log_probabilities.scatter(1, index, -math.inf).logsumexp(dim=1)


def accuracy(predicted: Tensor, labels: Tensor) -> float:
    """The share of the predicted classes that are right.

    Args:
        predicted: The predicted classes, shaped (N,). Take them from a predictor's `predict`, because rounded
            probabilities can tie where the logits do not.
        labels: The true classes, as integers shaped (N,).

    >>> import torch
    >>> accuracy(torch.tensor([0, 1, 1, 2]), torch.tensor([0, 1, 2, 2]))
    0.75
    """
    return float((predicted == labels).double().mean())


def nll(probabilities: Tensor, labels: Tensor) -> float:
    """The mean negative log-likelihood (NLL) of the true classes, in nats.

    A probability that has underflowed counts as the smallest normal float64, so one example adds at most
    about 708 to the sum. If you have log-probabilities, `nll_from_logs` needs no such cap.

    Args:
        probabilities: The predicted probabilities, shaped (N, classes).
        labels: The true classes, as integers shaped (N,).

    >>> import torch
    >>> round(nll(torch.tensor([[0.5, 0.5], [0.0, 1.0]]), torch.tensor([0, 1])), 4)
    0.3466
    """
    least = torch.finfo(torch.float64).tiny
    return nll_from_logs(probabilities.double().clamp_min(least).log(), labels)


def nll_from_logs(log_probabilities: Tensor, labels: Tensor) -> float:
    """The mean negative log-likelihood of the true classes, in nats, from log-probabilities.

    Args:
        log_probabilities: The natural logarithms of the predicted probabilities, shaped (N, classes).
        labels: The true classes, as integers shaped (N,).

    >>> import torch
    >>> nll_from_logs(torch.tensor([[0.0, -2000.0]]), torch.tensor([1]))
    2000.0
    """
    # By default Torch would silently skip examples with the label -100. This makes that label an error too.
    no_label = torch.iinfo(torch.long).min
    return float(torch.nn.functional.nll_loss(log_probabilities, labels.long(), ignore_index=no_label))


def reliability(probabilities: Tensor, labels: Tensor, bins: int = BINS) -> list[Bin]:
    """Group the predictions by their confidence, as for a reliability diagram.

    The intervals have equal widths, and each includes its upper end. Empty ones are left out, and the rest
    come in rising order.

    Args:
        probabilities: The predicted probabilities, shaped (N, classes).
        labels: The true classes, as integers shaped (N,).
        bins: The number of intervals into which the range from 0 to 1 is cut.

    >>> import torch
    >>> reliability(torch.tensor([[0.75, 0.25], [0.75, 0.25]]), torch.tensor([0, 1]))
    [Bin(count=2, confidence=0.75, accuracy=0.5)]
    """
    top, predicted = probabilities.double().max(dim=1)
    index = (top * bins).ceil().long().clamp(1, bins)
    groups = (index == occupied for occupied in sorted(set(index.tolist())))
    return [Bin(int(g.sum()), float(top[g].mean()), accuracy(predicted[g], labels[g])) for g in groups]


def calibration_error(probabilities: Tensor, labels: Tensor, bins: int = BINS) -> float:
    """The expected calibration error (ECE): the mean gap between confidence and accuracy.

    The gap is taken in each bin of `reliability`, and weighted by the bin's share of the examples.

    Args:
        probabilities: The predicted probabilities, shaped (N, classes).
        labels: The true classes, as integers shaped (N,).
        bins: The number of intervals into which the range from 0 to 1 is cut.

    >>> import torch
    >>> calibration_error(torch.tensor([[0.75, 0.25], [0.75, 0.25]]), torch.tensor([0, 1]))
    0.25
    """
    gaps = (b.count * abs(b.confidence - b.accuracy) for b in reliability(probabilities, labels, bins))
    return sum(gaps) / len(labels)


def auroc(inside: Tensor, outside: Tensor) -> float:
    """The area under the receiver operating characteristic curve (AUROC), for telling two sets apart.

    It is the chance that a score from `inside` exceeds one from `outside`, where a tie counts as a half.
    So 1 is a perfect separation, and 0.5 is no better than guessing.

    Args:
        inside: A score for each ordinary example, such as its `log_odds`, shaped (N,).
        outside: The same score for each outlier. Their number need not be N.

    >>> import torch
    >>> auroc(torch.tensor([0.9, 0.6]), torch.tensor([0.7, 0.1]))
    0.75
    """
    ranks = rankdata(torch.cat([inside, outside]).double().cpu().numpy())
    wins = ranks[: len(inside)].sum() - len(inside) * (len(inside) + 1) / 2
    return float(wins / (len(inside) * len(outside)))


def false_positive_rate(inside: Tensor, outside: Tensor, kept: float = 0.95) -> float:
    """The share of the outliers that pass the highest threshold which enough ordinary examples pass.

    Args:
        inside: A score for each ordinary example, shaped (N,). One that equals the threshold passes.
        outside: The same score for each outlier. Their number need not be N.
        kept: The share of the ordinary examples that must pass, above 0 and at most 1.

    >>> import torch
    >>> false_positive_rate(torch.arange(20.0), torch.tensor([-3.0, 0.5, 1.0, 7.0]))
    0.5
    """
    if not 0 < kept <= 1:
        raise InputError(f"kept must lie above 0 and be at most 1, not {kept!r}")
    passing = max(1, math.ceil(round(kept * len(inside), 9)))
    return float((outside >= inside.topk(passing).values[-1]).double().mean())

"""How well each score tells one set of outliers from the held-out inputs, and the verdict on tempering."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from farcheck import metrics
from farcheck.commands.audit.outliers.scores import BASELINES

OutlierVerdict = Literal["fails", "harms", "no gain", "detects", "helps"]

# Up to this false-positive rate, the outliers count as detected.
MOST_MISSED = 0.05
# Up to this AUROC, a score is hardly better than guessing, however poor the network's own is.
GUESSING_AUROC = 0.6
# One AUROC is clearly above another if it exceeds it by this, and by two standard errors of the difference.
LEAST_GAIN = 0.01


@dataclass(frozen=True)
class Detection:
    """How well one score tells the outliers from the held-out inputs.

    Attributes:
        auroc: The chance that a held-out input scores higher than an outlier.
        fpr95: The share of the outliers that pass a threshold which 95% of the held-out inputs pass.
    """

    auroc: float
    fpr95: float


@dataclass(frozen=True)
class OutlierResult:
    """What happens on one set of outliers.

    Attributes:
        source: Where the set came from.
        examples: The number of outliers.
        verdict: What tempering does on them. See `_judge`.
        better_baseline: The best baseline, if its AUROC is clearly above that of tempered Laplace.
        beyond_radius: The share of the outliers that the certificate covers, or None if there is none.
        median_distance: Their median distance to the nearest training input.
        scores: The results of the four methods, and of "energy", "distance", "mahalanobis" and "neighbour".
    """

    source: str
    examples: int
    verdict: OutlierVerdict
    better_baseline: str | None
    beyond_radius: float | None
    median_distance: float
    scores: dict[str, Detection]


def compare(
    source: str, inside: Mapping[str, Tensor], outside: Mapping[str, Tensor], radius: float | None
) -> OutlierResult:
    """Compare the scores of the held-out inputs, `inside`, with those of one set of outliers."""

    def exceeds(first: str, second: str) -> bool:
        return clearly_better((inside[first], outside[first]), (inside[second], outside[second]))

    scores = {
        name: Detection(
            metrics.auroc(score, outside[name]), metrics.false_positive_rate(score, outside[name])
        )
        for name, score in inside.items()
    }
    best, distances = max(BASELINES, key=lambda name: scores[name].auroc), -outside["distance"]
    return OutlierResult(
        source=source,
        examples=len(distances),
        verdict=_judge(scores["tempered"], exceeds("tempered", "map"), exceeds("map", "tempered")),
        better_baseline=best if exceeds(best, "tempered") else None,
        beyond_radius=None if radius is None else float((distances >= radius).double().mean()),
        median_distance=float(distances.median()),
        scores=scores,
    )


def _judge(tempered: Detection, gains: bool, loses: bool) -> OutlierVerdict:
    """`gains` and `loses` say whether the tempered AUROC is clearly above or below the plain network's."""
    if tempered.auroc <= GUESSING_AUROC:
        return "fails"
    if not gains:
        return "harms" if loses else "no gain"
    return "detects" if tempered.fpr95 <= MOST_MISSED else "helps"


def clearly_better(first: tuple[Tensor, Tensor], second: tuple[Tensor, Tensor]) -> bool:
    """Whether the `first` pair of scores, of held-out inputs and of outliers, has a clearly higher AUROC.

    The standard error is that of DeLong, DeLong and Clarke-Pearson (1988), for two scores of the same inputs.
    """
    inside = _shares_below(*first) - _shares_below(*second)
    outside = _shares_below(*first[::-1]) - _shares_below(*second[::-1])
    if min(len(inside), len(outside)) < 2:
        return False
    error = math.sqrt(inside.var() / len(inside) + outside.var() / len(outside))
    return float(inside.mean()) > max(LEAST_GAIN, 2 * error)


def _shares_below(scores: Tensor, others: Tensor) -> Tensor:
    """For each score, the share of the `others` below it. A tie counts as a half."""
    scores, ordered = scores.contiguous(), others.contiguous().sort().values
    below = torch.searchsorted(ordered, scores) + torch.searchsorted(ordered, scores, right=True)
    return below.double() / (2 * len(others))

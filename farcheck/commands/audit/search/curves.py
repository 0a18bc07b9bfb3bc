"""Follow each method's confidence away from the data, for the report's figure."""

from dataclasses import dataclass

import torch
from torch import Tensor

from farcheck import metrics
from farcheck.checks.far_confidence import FarField
from farcheck.commands.audit.search.effort import SearchEffort
from farcheck.impl.data.inputs import by_row
from farcheck.impl.predictors.base import Predictor
from farcheck.support.progress import track

_GROWTH = 1.25


@dataclass(frozen=True)
class ConfidenceCurves:
    """For each method, the top class's log-odds on some paths, shaped (len(places), paths)."""

    places: list[float]
    log_odds: dict[str, Tensor]


def leaving(
    predictors: dict[str, Predictor], field: FarField, held_out: Tensor, distance: float, effort: SearchEffort
) -> ConfidenceCurves:
    """Move held-out inputs outwards along their rays, until they are `distance` from the training inputs.

    The places are their median distances from the nearest training input.
    """
    nonzero = held_out[field.lengths(held_out) > 0]
    starts = _few(nonzero if len(nonzero) else field.rays(field.train), effort)

    def moved(step: float) -> Tensor:
        return starts * by_row(1 + step / field.lengths(starts), starts).to(starts)

    # A ray may run along the data for a long way before it leaves it.
    longest = distance
    while field.nearest(moved(longest))[0].median() < distance:
        longest *= _GROWTH
    steps = torch.linspace(0, longest, 6 * effort.curve_steps + 1, dtype=torch.float64).tolist()
    points = list(map(moved, steps))
    distances = field.nearest(torch.cat(points))[0].reshape(len(points), -1)
    return _follow(predictors, distances.median(1).values.tolist(), points)


def along_rays(predictors: dict[str, Predictor], rays: Tensor, effort: SearchEffort) -> ConfidenceCurves:
    """Follow a few of the `rays`. The places are the values of δ, from 1 to 10⁴."""
    deltas = torch.logspace(0, 4, 2 * effort.curve_steps + 1, dtype=torch.float64).tolist()
    return _follow(predictors, deltas, [delta * _few(rays, effort) for delta in deltas])


def _few(points: Tensor, effort: SearchEffort) -> Tensor:
    return points[torch.linspace(0, len(points) - 1, min(len(points), effort.curve_paths)).long()]


def _follow(predictors: dict[str, Predictor], places: list[float], points: list[Tensor]) -> ConfidenceCurves:
    batch = torch.cat(points)
    log_odds = {
        name: metrics.log_odds(predictor.predict_log_proba(batch)).cpu().reshape(len(places), -1)
        for name, predictor in track(predictors.items(), "Tracing the confidence")
    }
    return ConfidenceCurves(places, log_odds)

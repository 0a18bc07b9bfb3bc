"""Every method's confidence on the same rays: three families, and the worst that a search finds."""

from dataclasses import dataclass

import torch
from torch import Tensor

from farcheck import metrics
from farcheck.checks.far_confidence import DELTAS, FarField, lengths
from farcheck.commands.audit.methods import TITLES
from farcheck.commands.audit.search import Climber
from farcheck.impl.predictors.base import Predictor
from farcheck.support.progress import track

SEARCHED = "search"

_CURVE_RAYS = 16


@dataclass(frozen=True)
class Spread:
    mean: float
    worst: float

    @classmethod
    def of(cls, confidence: Tensor) -> "Spread":
        return cls(float(confidence.mean()), float(confidence.max()))


@dataclass(frozen=True)
class FarConfidence:
    """Searched rays count towards each `worst` and towards no `mean` but their own family's."""

    mean: float
    worst: float
    limit: Spread
    limit_is_exact: bool
    families: dict[str, Spread]


@dataclass(frozen=True)
class Curves:
    """For each method, the confidence on a few rays at each of `deltas`."""

    deltas: list[float]
    spreads: dict[str, list[Spread]]


@dataclass(frozen=True)
class FarSurvey:
    rays: dict[str, Tensor]
    confidence: dict[str, FarConfidence]
    worst_rays: dict[str, Tensor]
    curves: Curves


def survey(
    predictors: dict[str, Predictor], field: FarField, held_out: Tensor, climber: Climber
) -> FarSurvey:
    families = field.families(held_out, climber.effort.rays, climber.generator)
    rays = {family: found for family, found in families.items() if len(found)}
    sampled = torch.cat(list(rays.values()))
    profiles = {
        name: field.profile(predictors[name], sampled) for name in track(predictors, "Following rays")
    }
    sizes = [len(found) for found in rays.values()]

    rays[SEARCHED] = torch.cat(
        [
            _search(name, predictor, field, sampled, profiles[name], climber)
            for name, predictor in predictors.items()
        ]
    )
    everything = torch.cat([sampled, rays[SEARCHED]])
    confidence, worst_rays = {}, {}
    for name, predictor in predictors.items():
        profile = torch.cat([profiles[name], field.profile(predictor, rays[SEARCHED])])
        highest, limit = profile.amax(dim=1), profile[:, -1]
        parts = torch.split(highest, [*sizes, len(rays[SEARCHED])])
        confidence[name] = FarConfidence(
            mean=float(highest[: len(sampled)].mean()),
            worst=float(highest.max()),
            limit=Spread(float(limit[: len(sampled)].mean()), float(limit.max())),
            limit_is_exact=predictor.limit_is_exact,
            families={family: Spread.of(part) for family, part in zip(rays, parts, strict=True)},
        )
        worst_rays[name] = everything[highest.argmax()]
    few = sampled[:: max(1, len(sampled) // min(3 * _CURVE_RAYS, climber.effort.rays))]
    curves = _curves(predictors, few, worst_rays, 4 if climber.effort.rays >= _CURVE_RAYS else 1)
    return FarSurvey(rays, confidence, worst_rays, curves)


def _search(
    name: str, predictor: Predictor, field: FarField, sampled: Tensor, profile: Tensor, climber: Climber
) -> Tensor:
    """Climb at the δ where the sampled rays were worst, taking the largest for the limit."""
    column = min(int(profile.amax(dim=0).argmax()), len(DELTAS) - 1)
    delta, effort = DELTAS[column], climber.effort
    # Tempering wears off last in the directions in which the data reaches furthest.
    outermost = field.train[lengths(field.train).topk(min(effort.parents, len(field.train))).indices]
    best = profile[:, column].topk(min(effort.parents, len(sampled))).indices
    starts = torch.cat([sampled[best], field.rays(outermost)])

    def log_proba(rays: Tensor) -> Tensor:
        # A point that is not far gets uniform probabilities, which no other point is below.
        return predictor.predict_log_proba(delta * rays).cpu() * field.is_far(delta * rays)[:, None]

    def settle(rays: Tensor) -> Tensor:
        rays[lengths(rays) == 0] = starts[0]
        return field.rays(rays)

    return climber.climb(starts, log_proba, settle, field.norm, f"Searching rays: {TITLES[name]}")


def _curves(
    predictors: dict[str, Predictor], rays: Tensor, worst: dict[str, Tensor], per_decade: int
) -> Curves:
    deltas = torch.logspace(0, 4, 4 * per_decade + 1, dtype=torch.float64).tolist()
    spreads = {}
    for name, predictor in track(predictors.items(), "Tracing confidence against δ"):
        drawn = torch.cat([rays, worst[name][None]])
        rows = metrics.confidence(predictor.predict_proba(torch.cat([delta * drawn for delta in deltas])))
        spreads[name] = [
            Spread(float(row[:-1].mean()), float(row.max())) for row in rows.reshape(len(deltas), -1)
        ]
    return Curves(deltas, spreads)

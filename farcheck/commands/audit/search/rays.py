"""Measure every method's far confidence on the same rays: three sampled families, and searched ones."""

from dataclasses import dataclass

import torch
from torch import Tensor

from farcheck.checks.far_confidence import DELTAS, FarField
from farcheck.commands.audit.methods import TITLES
from farcheck.commands.audit.search.climbing import HillClimber
from farcheck.impl.predictors.base import Predictor
from farcheck.support.progress import track

SEARCHED = "search"
"""The name of the family of rays that hill-climbing found."""


@dataclass(frozen=True)
class MeanAndWorst:
    """The mean and the highest confidence over some rays."""

    mean: float
    worst: float

    @classmethod
    def of(cls, confidence: Tensor) -> "MeanAndWorst":
        return cls(float(confidence.mean()), float(confidence.max()))


@dataclass(frozen=True)
class FarConfidence:
    """One method's far confidence.

    The rays that the search found count towards `worst`. They are left out of `mean`, which they would bias.

    Attributes:
        mean: The mean over the sampled rays.
        worst: The highest over all rays.
        limit: The same two numbers for the limit δ → ∞ alone.
        limit_is_exact: Whether that limit was computed exactly, or only estimated.
        families: The mean and the highest within each family of rays, including the searched one.
    """

    mean: float
    worst: float
    limit: MeanAndWorst
    limit_is_exact: bool
    families: dict[str, MeanAndWorst]


@dataclass(frozen=True)
class FarSurvey:
    """What `survey` found. `rays` is keyed by family, and `confidence` and `worst_rays` by method."""

    rays: dict[str, Tensor]
    confidence: dict[str, FarConfidence]
    worst_rays: dict[str, Tensor]


def survey(
    predictors: dict[str, Predictor], field: FarField, held_out: Tensor, climber: HillClimber
) -> FarSurvey:
    """Sample rays, search for each predictor's worst ones, and measure every predictor on them all."""
    families = field.families(held_out, climber.effort.rays, climber.generator)
    rays = {family: found for family, found in families.items() if len(found)}
    sampled = torch.cat(list(rays.values()))
    profiles = {
        name: field.profile(predictors[name], sampled) for name in track(predictors, "Following rays")
    }
    sizes = [len(found) for found in rays.values()]

    rays[SEARCHED] = torch.cat(
        [
            _search_worst_rays(name, predictor, field, sampled, profiles[name], climber)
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
            limit=MeanAndWorst(float(limit[: len(sampled)].mean()), float(limit.max())),
            limit_is_exact=predictor.limit_is_exact,
            families={family: MeanAndWorst.of(part) for family, part in zip(rays, parts, strict=True)},
        )
        worst_rays[name] = everything[highest.argmax()]
    return FarSurvey(rays, confidence, worst_rays)


def _search_worst_rays(
    name: str, predictor: Predictor, field: FarField, sampled: Tensor, profile: Tensor, climber: HillClimber
) -> Tensor:
    """Climb at the δ where the sampled rays were worst. If that was the limit, climb at the largest δ."""
    column = min(int(profile.amax(dim=0).argmax()), len(DELTAS) - 1)
    delta, effort = DELTAS[column], climber.effort
    # A tempered predictor stays confident longest where the data reaches furthest, so start there too.
    outermost = field.train[field.lengths(field.train).topk(min(effort.starts, len(field.train))).indices]
    best = profile[:, column].topk(min(effort.starts, len(sampled))).indices
    starts = torch.cat([sampled[best], field.rays(outermost)])

    def log_proba(rays: Tensor) -> Tensor:
        # A point that is not far gets equal probabilities. That is the lowest confidence, so it never wins.
        return predictor.predict_log_proba(delta * rays).cpu() * field.is_far(delta * rays)[:, None]

    def project(rays: Tensor) -> Tensor:
        # A zero vector has no direction, and `field.rays` would drop it.
        rays[field.lengths(rays) == 0] = starts[0]
        return field.rays(rays)

    return climber.climb(starts, log_proba, project, field.norm, f"Searching rays: {TITLES[name]}")

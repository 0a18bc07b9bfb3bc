"""The certificate, and a search for an input that breaks it."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from farcheck import metrics
from farcheck.checks.far_confidence import FarField, lengths, nearest
from farcheck.commands.audit.search import Climber
from farcheck.impl.predictors.tempering.certificate import Certificate
from farcheck.impl.predictors.tempering.predictor import DynamicTempering

# Rounding a point to float32 must not bring it back inside the radius.
_CLEARANCE = 1 + 1e-4
_SPACING_SAMPLE = 500
_BLOCK_NUMBERS = 1 << 20


@dataclass(frozen=True)
class Guarantee:
    """Further than `radius` from all `training_points`, the confidence is at most `bound`.

    `neighbour_distance` is the median distance from a training input to the nearest different one.
    `highest_found` is the highest confidence that the search found beyond the radius, at `found_at_distance`.
    """

    eps: float
    radius: float
    bound: float
    K: float
    lengthscale: float
    training_points: int
    neighbour_distance: float | None
    highest_found: float
    found_at_distance: float
    broken: bool


def challenge(
    tempered: DynamicTempering, certificate: Certificate, field: FarField, climber: Climber
) -> tuple[Guarantee, Tensor]:
    """Search the surface at the certified radius, where t is largest. Also returns the best point."""
    train, radius = field.train, certificate.radius
    order = torch.randperm(len(train), generator=climber.generator)
    anchors = train[order[: climber.effort.rays]]
    directions = torch.cat(list(field.families(anchors, len(anchors), climber.generator).values()))
    starts = anchors[torch.arange(len(directions)) % len(anchors)] + directions * (radius / field.norm)

    def settle(points: Tensor) -> Tensor:
        return onto_surface(points, train, radius * _CLEARANCE)

    found = climber.climb(
        settle(starts), tempered.predict_log_proba, settle, radius, "Testing the certificate"
    )
    # The distance is measured again on the very points that the predictor gets; far ones are a fallback.
    beyond = field.rays(directions[:1]) * (2 * (field.reach + radius) / field.norm)
    found = torch.cat([found, beyond])
    distances = nearest(found, train)[0]
    confidence = metrics.confidence(tempered.predict_proba(found)).cpu() * (distances >= radius)
    best = int(confidence.argmax())
    spacing = float(nearest(train[order[:_SPACING_SAMPLE]], train, distinct=True)[0].median())
    return Guarantee(
        eps=certificate.eps,
        radius=radius,
        bound=certificate.bound,
        K=certificate.K,
        lengthscale=certificate.lengthscale,
        training_points=certificate.m,
        neighbour_distance=spacing if math.isfinite(spacing) else None,
        highest_found=float(confidence[best]),
        found_at_distance=float(distances[best]),
        broken=bool(confidence[best] > certificate.bound),
    ), found[best]


def onto_surface(points: Tensor, train: Tensor, radius: float) -> Tensor:
    """On the line from each point's nearest training input, the first place `radius` from them all."""
    return torch.cat([_onto_surface(part, train, radius) for part in torch.split(points, 64)])


def _onto_surface(points: Tensor, train: Tensor, radius: float) -> Tensor:
    centre = train[0].flatten().double()
    origins = train[nearest(points, train)[1]].flatten(1).double() - centre
    headings = points.flatten(1).double() - centre - origins
    headings[lengths(headings) == 0, 0] = 1
    headings /= lengths(headings)[:, None]
    # The line is inside a training input's ball between `along - half` and `along + half`.
    alongs, halves = [], []
    for block in torch.split(train.flatten(1), max(1, _BLOCK_NUMBERS // len(centre))):
        rows = block.double() - centre
        along = headings @ rows.T - (headings * origins).sum(1, keepdim=True)
        squares = origins.square().sum(1, keepdim=True) - 2 * origins @ rows.T + rows.square().sum(1)
        alongs.append(along)
        halves.append((radius**2 - squares + along.square()).sqrt())
    along, half = torch.cat(alongs, dim=1), torch.cat(halves, dim=1)
    enter, leave = along - half, along + half
    travelled = torch.zeros(len(points), 1, dtype=torch.float64)
    # A ball that the line misses has NaN for both, and compares as false.
    while (inside := (enter <= travelled) & (travelled < leave)).any():
        travelled = torch.where(inside, leave, travelled).amax(dim=1, keepdim=True)
    return (centre + origins + travelled * headings).reshape(points.shape).to(points.dtype)

"""Test a certificate by searching for an input that breaks it."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from farcheck import metrics
from farcheck.checks.far_confidence import FarField, lengths
from farcheck.commands.audit.search.climbing import HillClimber
from farcheck.impl.predictors.tempering.certificate import Certificate
from farcheck.impl.predictors.tempering.predictor import DynamicTempering

# Rounding a point to float32 must not bring it back inside the radius.
_CLEARANCE = 1 + 1e-4
_SPACING_SAMPLE = 500
_BLOCK_NUMBERS = 1 << 20


@dataclass(frozen=True)
class CheckedCertificate:
    """A certificate, with the outcome of the search for an input that breaks it.

    It says: further than `radius` from every training input, the confidence is at most `bound`.

    Attributes:
        eps: How far `bound` lies above uniform confidence.
        radius: The distance beyond which the bound holds, in the units of the predictor's `scales`.
        bound: 1/classes + eps.
        K: A constant of the posterior. No logit is more than K of its standard deviations away from zero.
        lengthscale: The length-scale of the tempering.
        training_points: The number of training inputs that the predictor stores.
        neighbour_distance: The median distance from a training input to the nearest different one, as a
            scale for the radius. It is None if all training inputs are equal.
        highest_found: The highest confidence that the search found beyond the radius.
        found_at_distance: How far from the training inputs it found that confidence.
        broken: Whether `highest_found` exceeds `bound`, which would be a fault in farcheck.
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
    tempered: DynamicTempering, certificate: Certificate, field: FarField, climber: HillClimber
) -> tuple[CheckedCertificate, Tensor]:
    """Try to break the certificate. Returns the outcome, and the most confident point that was found.

    The search keeps to the surface at the certified radius, because tempering is weakest there.
    """
    train, radius = field.train, certificate.radius
    order = torch.randperm(len(train), generator=climber.generator)
    anchors = train[order[: climber.effort.rays]]
    directions = torch.cat(list(field.families(anchors, len(anchors), climber.generator).values()))
    starts = anchors[torch.arange(len(directions)) % len(anchors)] + directions * (radius / field.norm)

    def project(points: Tensor) -> Tensor:
        return onto_surface(points, field, radius * _CLEARANCE)

    found = climber.climb(
        project(starts), tempered.predict_log_proba, project, radius, "Testing the certificate"
    )
    # Add one point that is surely beyond the radius, in case rounding has left all the others inside it.
    beyond = field.rays(directions[:1]) * (2 * (field.reach + radius) / field.norm)
    found = torch.cat([found, beyond])
    # Measure the distances again, on exactly the points that the predictor gets.
    distances = field.nearest(found)[0]
    confidence = metrics.confidence(tempered.predict_proba(found)).cpu() * (distances >= radius)
    best = int(confidence.argmax())
    spacing = float(field.nearest(train[order[:_SPACING_SAMPLE]], distinct=True)[0].median())
    return CheckedCertificate(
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


def onto_surface(points: Tensor, field: FarField, radius: float) -> Tensor:
    """Move each point to a place whose distance from the nearest training input is `radius`.

    Follow the line from the point's nearest training input through the point, and stop at the first place
    that is at least `radius` from all training inputs.
    """
    return torch.cat([_onto_surface(part, field, radius) for part in torch.split(points, 64)])


def _onto_surface(points: Tensor, field: FarField, radius: float) -> Tensor:
    centre = field.in_units(field.train[:1])[0]
    origins = field.in_units(field.train[field.nearest(points)[1]]) - centre
    headings = field.in_units(points) - centre - origins
    headings[lengths(headings) == 0, 0] = 1
    headings /= lengths(headings)[:, None]
    # The line is inside a training input's ball between `along - half` and `along + half`.
    alongs, halves = [], []
    for block in torch.split(field.train, max(1, _BLOCK_NUMBERS // len(centre))):
        rows = field.in_units(block) - centre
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
    return field.from_units(centre + origins + travelled * headings)

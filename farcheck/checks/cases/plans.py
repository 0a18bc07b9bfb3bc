"""For each claim: the cases that it is checked on, and the extra checks that run beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from hypothesis import strategies as st

from farcheck.checks.cases import extra_checks as also
from farcheck.checks.cases.steering import (
    Cases,
    alive,
    at_datum,
    at_distance,
    clear_of_kinks,
    having,
    mostly,
    new_weights,
    parameter_vectors,
    slopes,
    stationary,
    widened_as_printed,
    with_best,
    with_frozen_bias,
    with_neighbour,
    with_stationary_head,
    with_units,
)
from farcheck.checks.networks.drawing import in_the_drafts_class
from farcheck.checks.networks.unrolled import unroll
from farcheck.strategies import cases, networks
from farcheck.strategies.structures import GIVEN, KINDS, PosteriorKind
from farcheck.theorems.language import Claim


@dataclass(frozen=True, init=False)
class CheckPlan:
    """The strategy that draws a claim's cases, and the statements to check on each case beside the claim."""

    cases: Cases
    extra_checks: tuple[Claim, ...]
    rich: Cases | None
    """Cases whose networks are no perceptrons, for an implementation that asks for them."""

    def __init__(self, cases: Cases, *extra_checks: Claim, rich: Cases | None = None) -> None:
        vars(self).update(cases=cases, extra_checks=extra_checks, rich=rich)


def _points(kinds: Sequence[PosteriorKind] = KINDS, **shape: Any) -> Cases:
    """Cases for a claim about one input. `shape` holds arguments of `networks`."""
    return cases(networks(**shape), [kind.name for kind in kinds]).filter(clear_of_kinks)


def _rays(kinds: Sequence[PosteriorKind] = KINDS, **shape: Any) -> Cases:
    """Cases for a claim about δx. No far input is drawn, since the check scales x itself.

    The weights are exact in floating point, so that a slope that should cancel is 0 and not 1e-17.
    """
    return cases(networks(dyadic=True, **shape), [kind.name for kind in kinds], far=False)


def _rich(kinds: Sequence[PosteriorKind], outputs: Sequence[int] = (1,), biases: bool = True) -> Cases:
    """The same as `_rays`, on networks with convolutions, pooling, leaky units and so on.

    They are in float64, in which they compute without rounding at every δ that is used.
    """
    stacks = st.builds(
        in_the_drafts_class, st.randoms(use_true_random=True), st.sampled_from(outputs), st.just(biases)
    )
    drawn = cases(stacks.map(unroll), [kind.name for kind in kinds], far=False)
    return drawn.map(lambda case: replace(case, dtype=torch.float64))


def _moving(rays: Cases) -> Cases:
    """Cases in which x is mostly not 0, so that δx moves away."""
    return mostly(rays, lambda case: any(case.x))


_FITS = [kind for kind in KINDS if kind.shape != GIVEN]
_GGN = [kind for kind in _FITS if kind.curvature == "ggn"]
_DENSE_GGN = [kind for kind in _GGN if kind.shape == "full"]
# The logits are linear in the last layer, so there the GGN is the exact Hessian.
_HESSIAN = [kind for kind in _FITS if kind.curvature == "hessian" or kind.subset == "last_layer"]
_LAST_LAYER_FITS = [kind for kind in _FITS if kind.subset == "last_layer"]
_ALL_WEIGHTS = [kind for kind in KINDS if kind.subset == "all"]

_SMALL: dict[str, Any] = {"max_depth": 2, "max_width": 2}
_CLASSES: dict[str, Any] = {"outputs": (2, 3, 3), **_SMALL}
_NUMBERS = st.sampled_from([1.0, -2.0, 0.0, 0.25, 10.0])
_EPS = st.sampled_from([0.05, 0.01, 0.25, 0.001, 0.45])
_DELTAS = st.sampled_from([4.0, 8.0, 2.5, 1.0, 100.0, 0.25, 2.0**20])
_BEYOND_RADIUS = (5, 4, 6, 4.5, 8, 50, 3.5, 12)
"""Distances from the data, in length-scales, that mostly lie beyond a certified radius."""

_point, _ray, _plain_ray = _points(), _rays(), _rays(())
_class_point, _class_ray, _plain_class_ray = _points(**_CLASSES), _rays(**_CLASSES), _rays((), **_CLASSES)
_unbiased = _rays(biases=False)
_theorem1 = having(mostly(_unbiased, alive), delta=_DELTAS, eps=_EPS)
_rich_ray, _rich_unbiased = _rich(_GGN), _rich(_GGN, biases=False)
_rich_theorem1 = having(mostly(_rich_unbiased, alive), delta=_DELTAS, eps=_EPS)
_stationary_heads = with_stationary_head(
    _points(_LAST_LAYER_FITS, **_SMALL).filter(
        lambda case: case.posterior and case.posterior.prior_precision >= 0.1
    )
)
_widened = with_units(_points([PosteriorKind("all", "diag")], min_depth=1, **_SMALL))
_wider_head = with_units(_points([PosteriorKind("last_layer", "full")], **_SMALL), before_head=True)
# J has full rank only with one feature, or with the first layer in the posterior.
_full_rank = mostly(_rays(features=1) | _rays(_ALL_WEIGHTS, **_SMALL), alive)

PLANS: dict[str, CheckPlan] = {
    "dpt.boundary": CheckPlan(_point, also.TEMPERED_DECISION),
    "dpt.decay": CheckPlan(_ray.filter(alive)),
    "dpt.decay.repaired": CheckPlan(_point),
    "dpt.frozen-bias": CheckPlan(
        with_frozen_bias(_moving(_rays([PosteriorKind("all", "full")], biases=True)))
    ),
    "dpt.gaussian": CheckPlan(having(_point, value=_NUMBERS), also.VARIANCE, also.TEMPERATURE),
    "dpt.kde-mass": CheckPlan(_point, also.TEMPERATURE),
    "dpt.kde-mass.repaired": CheckPlan(_points(features=1) | _points(features=2)),
    "dpt.lemma1": CheckPlan(_ray),
    "dpt.lemma1.repaired": CheckPlan(_moving(_ray)),
    "dpt.near-data": CheckPlan(at_datum(_point)),
    "dpt.near-data.repaired": CheckPlan(_point),
    "dpt.t-bounds": CheckPlan(_point, also.TEMPERATURE),
    "dpt.theorem1": CheckPlan(at_distance(_theorem1, (2, 1.5, 2.5, 3, 1))),
    "dpt.theorem1.repaired": CheckPlan(
        at_distance(_theorem1, _BEYOND_RADIUS), rich=at_distance(_rich_theorem1, _BEYOND_RADIUS)
    ),
    "dpt.theorem1.limit": CheckPlan(_unbiased, also.TEMPERED_LIMIT, rich=_rich_unbiased),
    "dpt.theorem2": CheckPlan(_ray, also.TEMPERED_LIMIT),
    "dpt.theorem2.repaired": CheckPlan(_moving(_ray), also.TEMPERED_LIMIT, rich=_moving(_rich_ray)),
    "inactive.curvature": CheckPlan(
        _stationary_heads | stationary("all", max_depth=1, curvature="hessian"), also.CURVATURE
    ),
    "inactive.eigenbasis": CheckPlan(_points(**_SMALL), also.VARIANCE),
    "inactive.growth": CheckPlan(_wider_head),
    "inactive.restriction": CheckPlan(_widened),
    "inactive.same-function": CheckPlan(widened_as_printed()),
    "inactive.same-function.repaired": CheckPlan(with_units(_points((), outputs=(1, 2, 3), min_depth=1))),
    "inactive.still-a-mode": CheckPlan(with_units(stationary("all"))),
    "inactive.variance": CheckPlan(_wider_head, also.VARIANCE),
    "inactive.variance.repaired": CheckPlan(_wider_head),
    "inactive.zero-gradient": CheckPlan(having(_widened, which=new_weights)),
    "relu.homogeneous": CheckPlan(
        having(_unbiased, delta=_DELTAS), rich=having(_rich_unbiased, delta=_DELTAS)
    ),
    "relu.outer-region": CheckPlan(_rays((), outputs=(1, 2)), also.ONSET),
    "relu.outer-region.general": CheckPlan(_rays((), outputs=(1, 2)), also.ONSET, rich=_rich((), (1, 2))),
    "relu.piecewise-affine": CheckPlan(
        with_neighbour(_rays((), outputs=(1, 2))), rich=with_neighbour(_rich((), (1, 2)))
    ),
    "map.almost-all": CheckPlan(_moving(_rays((), features=1, **_CLASSES))),
    "map.almost-all.repaired": CheckPlan(with_best(_plain_class_ray, slopes), also.SOFTMAX_LIMIT),
    "map.confidence": CheckPlan(_points(())),
    "map.confidence.repaired": CheckPlan(_points(())),
    "map.limit": CheckPlan(_plain_ray),
    "map.limit.repaired": CheckPlan(_plain_ray, also.PLAIN_LIMIT),
    "map.tanh": CheckPlan(_points((), min_depth=1, activation="tanh")),
    "map.temperature": CheckPlan(_plain_class_ray, also.SCALED_LIMIT),
    "laplace.bound": CheckPlan(_full_rank),
    "laplace.bound.repaired": CheckPlan(_full_rank),
    "laplace.ggn-definite": CheckPlan(_points(_GGN, outputs=(1, 2, 3), **_SMALL), also.CURVATURE),
    # The fit needs a prior that makes its Hessian definite. The claim is evaluated with a weaker one.
    "laplace.hessian-definite": CheckPlan(
        having(
            _points([PosteriorKind("all", "full", "hessian")], min_depth=1, **_SMALL),
            tau=st.sampled_from([0.125, 1.0]),
        )
    ),
    "laplace.limit": CheckPlan(_ray, also.LAPLACE_LIMIT, rich=_rich_ray),
    "laplace.linearised": CheckPlan(
        having(_points(features=1, outputs=(1, 2), max_depth=1, max_width=2), step=parameter_vectors)
    ),
    "laplace.not-extreme": CheckPlan(_rays(_LAST_LAYER_FITS)),
    "laplace.not-extreme.repaired": CheckPlan(_point),
    "laplace.precision": CheckPlan(_points(_HESSIAN, max_depth=1, max_width=2), also.CURVATURE),
    "prior.objective": CheckPlan(_point, also.DECISION),
    "probit.error": CheckPlan(_point, also.SAMPLED),
    "probit.shrinks": CheckPlan(_point, also.DECISION),
    "multiclass.extends-binary": CheckPlan(_points(outputs=2, **_SMALL)),
    "multiclass.finite": CheckPlan(_class_ray, rich=_rich(_LAST_LAYER_FITS, (2,))),
    "multiclass.keeps-class": CheckPlan(
        with_best(_points(outputs=3, max_depth=1), lambda case: case.network.layers(case.x)[-1].tolist())
    ),
    "multiclass.not-extreme": CheckPlan(_class_ray),
    "multiclass.pooled": CheckPlan(
        having(_class_point, shift=_NUMBERS, dshift=parameter_vectors), also.POOLED_DECISION
    ),
    "multiclass.scaling": CheckPlan(_class_ray),
    "multiclass.scaling.repaired": CheckPlan(_class_ray, also.CLOSED_FORM_LIMIT),
    "far.constant": CheckPlan(_points(_DENSE_GGN, **_SMALL) | stationary("last_layer", min_depth=0)),
    "far.integral": CheckPlan(_point, also.TEMPERED_SAMPLED),
    "far.multiclass": CheckPlan(having(_class_ray, eps=_EPS), *also.TEMPERED_LIMITS, *also.CLASS_RADII),
    "far.multiclass.radius": CheckPlan(having(_class_ray, eps=_EPS)),
    "far.multiclass-integral": CheckPlan(
        mostly(_rays(outputs=3, biases=False, max_depth=1), alive), also.THIRD_SAMPLED
    ),
    "far.radius": CheckPlan(at_distance(having(_point, eps=_EPS), _BEYOND_RADIUS), also.RADIUS),
    "far.ratio": CheckPlan(_point),
}

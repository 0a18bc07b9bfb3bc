"""For each claim: the cases that it is checked on, and the extra checks that run beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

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
    with_units,
)
from farcheck.strategies import cases, networks
from farcheck.strategies.structures import GIVEN, KINDS, PosteriorKind
from farcheck.theorems.language import Claim


@dataclass(frozen=True, init=False)
class CheckPlan:
    """The strategy that draws a claim's cases, and the statements to check on each case beside the claim."""

    cases: Cases
    extra_checks: tuple[Claim, ...]

    def __init__(self, cases: Cases, *extra_checks: Claim) -> None:
        vars(self).update(cases=cases, extra_checks=extra_checks)


def _points(kinds: Sequence[PosteriorKind] = KINDS, **shape: Any) -> Cases:
    """Cases for a claim about one input. `shape` holds arguments of `networks`."""
    return cases(networks(**shape), [kind.name for kind in kinds]).filter(clear_of_kinks)


def _rays(kinds: Sequence[PosteriorKind] = KINDS, **shape: Any) -> Cases:
    """Cases for a claim about δx. No far input is drawn, since the check scales x itself.

    The weights are exact in floating point, so that a slope that should cancel is 0 and not 1e-17.
    """
    return cases(networks(dyadic=True, **shape), [kind.name for kind in kinds], far=False)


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
_widened = with_units(_points([PosteriorKind("all", "diag")], min_depth=1, **_SMALL))
_wider_head = with_units(_points([PosteriorKind("last_layer", "full")], **_SMALL), before_head=True)
# J has full rank only with one feature, or with the first layer in the posterior.
_full_rank = mostly(_rays(features=1) | _rays(_ALL_WEIGHTS, **_SMALL), alive)

PLANS: dict[str, CheckPlan] = {
    "dpt.boundary": CheckPlan(_point, also.TEMPERED_DECISION),
    "dpt.decay": CheckPlan(_moving(_ray)),
    "dpt.decay.repaired": CheckPlan(_point),
    "dpt.frozen-bias": CheckPlan(
        with_frozen_bias(_moving(_rays([PosteriorKind("all", "full")], biases=True)))
    ),
    "dpt.gaussian": CheckPlan(having(_point, value=_NUMBERS)),
    "dpt.kde-mass": CheckPlan(_point, also.TEMPERATURE),
    "dpt.kde-mass.repaired": CheckPlan(_points(features=1) | _points(features=2)),
    "dpt.lemma1": CheckPlan(_ray),
    "dpt.lemma1.repaired": CheckPlan(_moving(_ray)),
    "dpt.near-data": CheckPlan(at_datum(_point)),
    "dpt.near-data.repaired": CheckPlan(_point),
    "dpt.t-bounds": CheckPlan(_point, also.TEMPERATURE),
    "dpt.theorem1": CheckPlan(at_distance(_theorem1, (2, 1.5, 2.5, 3, 1))),
    "dpt.theorem1.repaired": CheckPlan(at_distance(_theorem1, _BEYOND_RADIUS)),
    "dpt.theorem1.limit": CheckPlan(_unbiased, also.TEMPERED_LIMIT),
    "dpt.theorem2": CheckPlan(_ray, also.TEMPERED_LIMIT),
    "dpt.theorem2.repaired": CheckPlan(_moving(_ray), also.TEMPERED_LIMIT),
    "inactive.curvature": CheckPlan(_points(_HESSIAN, **_SMALL), also.CURVATURE),
    "inactive.eigenbasis": CheckPlan(_points(**_SMALL)),
    "inactive.growth": CheckPlan(_wider_head),
    "inactive.restriction": CheckPlan(_widened),
    "inactive.same-function": CheckPlan(widened_as_printed()),
    "inactive.same-function.repaired": CheckPlan(with_units(_points((), outputs=(1, 2, 3), min_depth=1))),
    "inactive.still-a-mode": CheckPlan(with_units(stationary("all"))),
    "inactive.variance": CheckPlan(_wider_head),
    "inactive.variance.repaired": CheckPlan(_wider_head),
    "inactive.zero-gradient": CheckPlan(having(_widened, which=new_weights)),
    "relu.homogeneous": CheckPlan(having(_unbiased, delta=_DELTAS)),
    "relu.outer-region": CheckPlan(_rays((), outputs=(1, 2)), also.ONSET),
    "map.almost-all": CheckPlan(_moving(_rays((), features=1, **_CLASSES))),
    "map.almost-all.repaired": CheckPlan(with_best(_plain_class_ray, slopes), also.SOFTMAX_LIMIT),
    "map.confidence": CheckPlan(_points(())),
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
    "laplace.limit": CheckPlan(_ray, also.LAPLACE_LIMIT),
    "laplace.linearised": CheckPlan(
        having(_points(features=1, outputs=(1, 2), max_depth=1, max_width=2), step=parameter_vectors)
    ),
    "laplace.not-extreme": CheckPlan(_rays(_LAST_LAYER_FITS)),
    "laplace.not-extreme.repaired": CheckPlan(_point),
    "laplace.precision": CheckPlan(_points(_HESSIAN, max_depth=1, max_width=2), also.CURVATURE),
    "prior.objective": CheckPlan(_point),
    "probit.error": CheckPlan(_point, also.SAMPLED),
    "probit.shrinks": CheckPlan(_point, also.DECISION),
    "multiclass.extends-binary": CheckPlan(_points(outputs=2, **_SMALL)),
    "multiclass.finite": CheckPlan(_class_ray),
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
    "far.multiclass-integral": CheckPlan(
        mostly(_rays(outputs=3, biases=False, max_depth=1), alive), also.THIRD_SAMPLED
    ),
    "far.radius": CheckPlan(at_distance(having(_point, eps=_EPS), _BEYOND_RADIUS), also.RADIUS),
    "far.ratio": CheckPlan(_point),
}

"""For each claim: the cases that it is checked on, and the companions that are checked beside it."""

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
from farcheck.strategies import STRUCTURES, cases, networks
from farcheck.theorems.language import Claim


@dataclass(frozen=True, init=False)
class Plan:
    cases: Cases
    companions: tuple[Claim, ...]

    def __init__(self, cases: Cases, *companions: Claim) -> None:
        vars(self).update(cases=cases, companions=companions)


def _points(structures: Sequence[str] = STRUCTURES, **shape: Any) -> Cases:
    return cases(networks(**shape), structures).filter(clear_of_kinks)


def _rays(structures: Sequence[str] = STRUCTURES, **shape: Any) -> Cases:
    """The check scales x itself. Dyadic weights keep a slope that should cancel from being 1e-17."""
    return cases(networks(dyadic=True, **shape), structures, far=False)


def _moving(rays: Cases) -> Cases:
    return mostly(rays, lambda case: any(case.x))


def _only(*words: str) -> list[str]:
    return [name for name in STRUCTURES if set(words) <= set(name.split())]


_FITS = [name for name in STRUCTURES if "given" not in name]
_GGN = [name for name in _FITS if "hessian" not in name]
_DENSE_GGN = [name for name in _GGN if "full" in name]
_HESSIAN = [name for name in _FITS if "hessian" in name or "last_layer" in name]

_SMALL: dict[str, Any] = {"max_depth": 2, "max_width": 2}
_CLASSES: dict[str, Any] = {"outputs": (2, 3, 3), **_SMALL}
_NUMBERS = st.sampled_from([1.0, -2.0, 0.0, 0.25, 10.0])
_EPS = st.sampled_from([0.05, 0.01, 0.25, 0.001, 0.45])
_DELTAS = st.sampled_from([4.0, 8.0, 2.5, 1.0, 100.0, 0.25, 2.0**20])
_BEYOND_RADIUS = (5, 4, 6, 4.5, 8, 50, 3.5, 12)

_point, _ray, _plain_ray = _points(), _rays(), _rays(())
_class_point, _class_ray, _plain_class_ray = _points(**_CLASSES), _rays(**_CLASSES), _rays((), **_CLASSES)
_unbiased = _rays(biases=False)
_theorem1 = having(mostly(_unbiased, alive), delta=_DELTAS, eps=_EPS)
_widened = with_units(_points(["all diag"], min_depth=1, **_SMALL))
_wider_head = with_units(_points(_only("last_layer", "full"), **_SMALL), before_head=True)
# J has full rank only with one feature, or with the first layer in the posterior.
_full_rank = mostly(_rays(features=1) | _rays(_only("all"), **_SMALL), alive)

PLANS: dict[str, Plan] = {
    "dpt.boundary": Plan(_point, also.TEMPERED_DECISION),
    "dpt.decay": Plan(_moving(_ray)),
    "dpt.decay.repaired": Plan(_point),
    "dpt.frozen-bias": Plan(with_frozen_bias(_moving(_rays(["all full"], biases=True)))),
    "dpt.gaussian": Plan(having(_point, value=_NUMBERS)),
    "dpt.kde-mass": Plan(_point, also.TEMPERATURE),
    "dpt.kde-mass.repaired": Plan(_points(features=1) | _points(features=2)),
    "dpt.lemma1": Plan(_ray),
    "dpt.lemma1.repaired": Plan(_moving(_ray)),
    "dpt.near-data": Plan(at_datum(_point)),
    "dpt.near-data.repaired": Plan(_point),
    "dpt.t-bounds": Plan(_point, also.TEMPERATURE),
    "dpt.theorem1": Plan(at_distance(_theorem1, (2, 1.5, 2.5, 3, 1))),
    "dpt.theorem1.repaired": Plan(at_distance(_theorem1, _BEYOND_RADIUS)),
    "dpt.theorem1.limit": Plan(_unbiased, also.TEMPERED_LIMIT),
    "dpt.theorem2": Plan(_ray, also.TEMPERED_LIMIT),
    "dpt.theorem2.repaired": Plan(_moving(_ray), also.TEMPERED_LIMIT),
    "inactive.curvature": Plan(_points(_HESSIAN, **_SMALL), also.CURVATURE),
    "inactive.eigenbasis": Plan(_points(**_SMALL)),
    "inactive.growth": Plan(_wider_head),
    "inactive.restriction": Plan(_widened),
    "inactive.same-function": Plan(widened_as_printed()),
    "inactive.same-function.repaired": Plan(with_units(_points((), outputs=(1, 2, 3), min_depth=1))),
    "inactive.still-a-mode": Plan(with_units(stationary("all"))),
    "inactive.variance": Plan(_wider_head),
    "inactive.variance.repaired": Plan(_wider_head),
    "inactive.zero-gradient": Plan(having(_widened, which=new_weights)),
    "relu.homogeneous": Plan(having(_unbiased, delta=_DELTAS)),
    "relu.outer-region": Plan(_rays((), outputs=(1, 2)), also.ONSET),
    "map.almost-all": Plan(_moving(_rays((), features=1, **_CLASSES))),
    "map.almost-all.repaired": Plan(with_best(_plain_class_ray, slopes), also.SOFTMAX_LIMIT),
    "map.confidence": Plan(_points(())),
    "map.limit": Plan(_plain_ray),
    "map.limit.repaired": Plan(_plain_ray, also.PLAIN_LIMIT),
    "map.tanh": Plan(_points((), min_depth=1, activation="tanh")),
    "map.temperature": Plan(_plain_class_ray, also.SCALED_LIMIT),
    "laplace.bound": Plan(_full_rank),
    "laplace.bound.repaired": Plan(_full_rank),
    "laplace.ggn-definite": Plan(_points(_GGN, outputs=(1, 2, 3), **_SMALL), also.CURVATURE),
    # The fit has a prior that makes it definite; the claim is then asked about a weaker one.
    "laplace.hessian-definite": Plan(
        having(_points(_only("full", "hessian"), min_depth=1, **_SMALL), tau=st.sampled_from([0.125, 1.0]))
    ),
    "laplace.limit": Plan(_ray, also.LAPLACE_LIMIT),
    "laplace.linearised": Plan(
        having(_points(features=1, outputs=(1, 2), max_depth=1, max_width=2), step=parameter_vectors)
    ),
    "laplace.not-extreme": Plan(_rays([name for name in _FITS if "last_layer" in name])),
    "laplace.not-extreme.repaired": Plan(_point),
    "laplace.precision": Plan(_points(_HESSIAN, max_depth=1, max_width=2), also.CURVATURE),
    "prior.objective": Plan(_point),
    "probit.error": Plan(_point, also.SAMPLED),
    "probit.shrinks": Plan(_point, also.DECISION),
    "multiclass.extends-binary": Plan(_points(outputs=2, **_SMALL)),
    "multiclass.finite": Plan(_class_ray),
    "multiclass.keeps-class": Plan(
        with_best(_points(outputs=3, max_depth=1), lambda case: case.network.layers(case.x)[-1].tolist())
    ),
    "multiclass.not-extreme": Plan(_class_ray),
    "multiclass.pooled": Plan(
        having(_class_point, shift=_NUMBERS, dshift=parameter_vectors), also.POOLED_DECISION
    ),
    "multiclass.scaling": Plan(_class_ray),
    "multiclass.scaling.repaired": Plan(_class_ray, also.CLOSED_FORM_LIMIT),
    "far.constant": Plan(_points(_DENSE_GGN, **_SMALL) | stationary("last_layer", min_depth=0)),
    "far.integral": Plan(_point, also.TEMPERED_SAMPLED),
    "far.multiclass": Plan(having(_class_ray, eps=_EPS), *also.TEMPERED_LIMITS, *also.CLASS_RADII),
    "far.multiclass-integral": Plan(
        mostly(_rays(outputs=3, biases=False, max_depth=1), alive), also.THIRD_SAMPLED
    ),
    "far.radius": Plan(at_distance(having(_point, eps=_EPS), _BEYOND_RADIUS), also.RADIUS),
    "far.ratio": Plan(_point),
}

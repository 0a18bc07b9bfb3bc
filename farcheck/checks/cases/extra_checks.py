"""Extra checks, which cover the methods that no claim names. A plan runs them beside its claim.

Each is a statement that compares a method, such as `limit_proba`, with an expression from theorems/.
"""

import sympy as sp

from farcheck.checks.symbols import extra_symbols as extra
from farcheck.theorems.far import integral, multiclass, multiclass_integral
from farcheck.theorems.far.multiclass_radius import radius_pooled, radius_probit
from farcheck.theorems.far.radius import radius as far_radius
from farcheck.theorems.language import All, Claim, Definite, Equal, Expr, ForAll, Iff, Tends, sigmoid
from farcheck.theorems.laplace import probit
from farcheck.theorems.notation import binary, classes
from farcheck.theorems.notation.classes import CLASSES
from farcheck.theorems.notation.network import L, N
from farcheck.theorems.notation.place import Place
from farcheck.theorems.notation.symbols import K, P, Sigma, delta, ell, eps, j, k, layer, m
from farcheck.theorems.relu import temperature
from farcheck.theorems.relu.outer_region import affine


def _stated(place: Place, goal: Expr, *assume: Expr, beside: Claim | None = None) -> Claim:
    """A statement with the definitions of `place`, or with those of the claim `beside` if there is one."""
    if beside is None:
        return place.claim("extra-check", goal=goal, assume=assume)
    return Claim("extra-check", goal=goal, assume=assume, define=beside.define)


def _limit(place: Place, value: Expr, limit: Expr, beside: Claim | None = None) -> Claim:
    """The result of `limit_proba` is what `predict_proba` tends to as δ grows."""
    if j in value.free_symbols:
        return _stated(place, ForAll(CLASSES, Tends(delta, value, limit)))
    return _stated(place, Tends(delta, value, limit), beside=beside)


def _decision(logit: Expr, probability: Expr, predicted: Expr) -> Claim:
    """The probability of class 1 is σ(logit), and the predicted class is the plain network's."""
    return _stated(
        binary.point, All(Equal(probability, sigmoid(logit)), Iff(predicted > 0, binary.point.f > 0))
    )


def _class_radius(radius: Expr, cap: Expr) -> Claim:
    """At the certified radius, and with the largest t possible there, the bound `cap` is 1/k + ε."""
    reached = cap.xreplace({classes.point.t: m * Place.kernel(radius**2)})
    goal = All(reached <= 1 / k + eps, sp.Implies(radius > 0, Equal(reached, 1 / k + eps)))
    return _stated(classes.point, goal, K > 0)


(_exponent,) = Place.kernel(binary.point.d**2).args
_from_onset = (affine.xreplace({layer: L, delta: each}) for each in (extra.beta, 2 * extra.beta + 1))

# The bounds are on log t, since a t that wrongly underflows to 0 would be taken for rounding.
TEMPERATURE = _stated(
    binary.point, All(_exponent <= extra.log_t, extra.log_t <= sp.log(m) + _exponent, binary.point.t >= 0)
)
VARIANCE = _stated(binary.point, binary.point.v >= 0)
"""A claim that holds for any v does not compare it with gᵀΣg. This statement does."""
ONSET = _stated(binary.ray, ForAll((j, N(L + 1)), All(*_from_onset)))
CURVATURE = _stated(
    binary.point,
    All(
        Equal(extra.precision, extra.exact_precision),
        Definite(extra.precision),
        Equal(Sigma * extra.precision, sp.Identity(P)),
    ),
)
DECISION = _decision(binary.point.z, extra.p_one, extra.predicted)
TEMPERED_DECISION = _decision(binary.point.z_t, extra.p_one_t, extra.predicted_t)
POOLED_DECISION = _stated(
    classes.point, ForAll(CLASSES, classes.point.f(j) <= classes.point.f(extra.predicted_pooled))
)

PLAIN_LIMIT = _limit(binary.ray, binary.ray.conf_map, extra.conf_map_limit)
LAPLACE_LIMIT = _limit(binary.ray, binary.ray.conf, extra.conf_limit)
TEMPERED_LIMIT = _limit(binary.ray, binary.ray.conf_t, extra.conf_t_limit)
SCALED_LIMIT = _limit(classes.ray, temperature.top_T, extra.top_T_limit, temperature.temperature)
SOFTMAX_LIMIT = _limit(classes.ray, classes.ray.p_map(j), extra.p_map_limit(j))
CLOSED_FORM_LIMIT = _limit(classes.ray, classes.ray.p(j), extra.p_probit_limit(j))
TEMPERED_LIMITS = (
    _limit(classes.ray, classes.ray.p_t(j), extra.p_probit_t_limit(j)),
    _limit(classes.ray, classes.ray.p_pooled(j), extra.p_pooled_limit(j)),
)

SAMPLED = _stated(binary.point, Equal(extra.p_sampled, probit.p_exact), beside=probit.error)
TEMPERED_SAMPLED = _stated(
    binary.point, Equal(extra.p_sampled_t, integral.p_exact_t), beside=integral.CLAIMS[0]
)
THIRD_SAMPLED = _stated(
    classes.ray,
    ForAll(delta, Equal(extra.p_sampled_t_on_ray(delta), multiclass_integral.p_third)),
    beside=multiclass_integral.CLAIMS[0],
)

RADIUS = _stated(binary.point, Equal(radius_pooled**2, far_radius.assume[-1].rhs), K > 0, ell > 0)
CLASS_RADII = tuple(map(_class_radius, (radius_probit, radius_pooled), multiclass.caps(classes.point)))

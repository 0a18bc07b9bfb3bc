"""Statements that tie more of the implementation to the claims' own terms. They are checked beside a claim.

Each sets a further member, such as `limit_proba`, against an expression from theorems/.
"""

import sympy as sp

from farcheck.theorems.far import integral, multiclass, multiclass_integral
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
    """With the definitions of `place`, or with those of the claim that it stands `beside`."""
    if beside is None:
        return place.claim("companion", goal=goal, assume=assume)
    return Claim("companion", goal=goal, assume=assume, define=beside.define)


def _limit(place: Place, value: Expr, name: str, beside: Claim | None = None) -> Claim:
    """`limit_proba` against `predict_proba` at growing δ."""
    if j in value.free_symbols:
        return _stated(place, ForAll(CLASSES, Tends(delta, value, sp.Function(name)(j))))
    return _stated(place, Tends(delta, value, sp.Symbol(name)), beside=beside)


def _decision(logit: Expr, probability: str, predicted: str) -> Claim:
    chosen = sp.Symbol(predicted, integer=True)
    return _stated(
        binary.point, All(Equal(sp.Symbol(probability), sigmoid(logit)), Iff(chosen > 0, binary.point.f > 0))
    )


def _class_radius(name: str, cap: Expr) -> Claim:
    """At the certified radius, the cap for the largest possible t is 1/k + ε."""
    radius = sp.Symbol(name)
    reached = cap.xreplace({classes.point.t: m * Place.kernel(radius**2)})
    goal = All(reached <= 1 / k + eps, sp.Implies(radius > 0, Equal(reached, 1 / k + eps)))
    return _stated(classes.point, goal, K > 0)


_precision, _exact = (sp.MatrixSymbol(name, P, P) for name in ("precision", "exact_precision"))
_beta, _log_t = sp.symbols("beta log_t")
(_exponent,) = Place.kernel(binary.point.d**2).args
_chosen = sp.Symbol("predicted_pooled", integer=True)
_from_onset = (affine.xreplace({layer: L, delta: each}) for each in (_beta, 2 * _beta + 1))

# In logarithms, since an underflow of t itself would pass for rounding.
TEMPERATURE = _stated(
    binary.point, All(_exponent <= _log_t, _log_t <= sp.log(m) + _exponent, binary.point.t >= 0)
)
ONSET = _stated(binary.ray, ForAll((j, N(L + 1)), All(*_from_onset)))
CURVATURE = _stated(
    binary.point,
    All(Equal(_precision, _exact), Definite(_precision), Equal(Sigma * _precision, sp.Identity(P))),
)
DECISION = _decision(binary.point.z, "p_one", "predicted")
TEMPERED_DECISION = _decision(binary.point.z_t, "p_one_t", "predicted_t")
POOLED_DECISION = _stated(classes.point, ForAll(CLASSES, classes.point.f(j) <= classes.point.f(_chosen)))

PLAIN_LIMIT = _limit(binary.ray, binary.ray.conf_map, "conf_map_limit")
LAPLACE_LIMIT = _limit(binary.ray, binary.ray.conf, "conf_limit")
TEMPERED_LIMIT = _limit(binary.ray, binary.ray.conf_t, "conf_t_limit")
SCALED_LIMIT = _limit(classes.ray, temperature.top_T, "top_T_limit", temperature.temperature)
SOFTMAX_LIMIT = _limit(classes.ray, classes.ray.p_map(j), "p_map_limit")
CLOSED_FORM_LIMIT = _limit(classes.ray, classes.ray.p(j), "p_probit_limit")
TEMPERED_LIMITS = (
    _limit(classes.ray, classes.ray.p_t(j), "p_probit_t_limit"),
    _limit(classes.ray, classes.ray.p_pooled(j), "p_pooled_limit"),
)

SAMPLED = _stated(binary.point, Equal(sp.Symbol("p_sampled"), probit.p_exact), beside=probit.error)
TEMPERED_SAMPLED = _stated(
    binary.point, Equal(sp.Symbol("p_sampled_t"), integral.p_exact_t), beside=integral.CLAIMS[0]
)
THIRD_SAMPLED = _stated(
    classes.ray,
    ForAll(delta, Equal(sp.Function("p_sampled_t")(delta), multiclass_integral.p_third)),
    beside=multiclass_integral.CLAIMS[0],
)

RADIUS = _stated(binary.point, Equal(sp.Symbol("radius") ** 2, far_radius.assume[-1].rhs), K > 0, ell > 0)
CLASS_RADII = tuple(map(_class_radius, ("radius_probit", "radius"), multiclass.caps(classes.point)))

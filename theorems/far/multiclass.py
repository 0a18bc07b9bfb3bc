"""The certificate for several classes."""

from sympy import Implies, Lambda, exp, pi

from farcheck.theorems.dpt import lemma1
from farcheck.theorems.language import (
    All,
    Expr,
    ForAll,
    Have,
    Quadratic,
    Tends,
    Use,
    Witness,
    dot,
    entry,
    sqrt,
)
from farcheck.theorems.lemmas.classes import RAY_VARIANCES, logit_bounds, spread_bounds, variances
from farcheck.theorems.lemmas.predictor import POSITIVE_TEMPERATURE, RAY_TEMPERATURE, along, damp
from farcheck.theorems.lemmas.softmax import cap, floor, lead, logit
from farcheck.theorems.notation.binary import POSTERIOR, TEMPERING
from farcheck.theorems.notation.classes import CLASSES, RIVALS, Classes, best, point, ray
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.place import with_definitions
from farcheck.theorems.notation.symbols import K, Sigma, a, delta, i, j, k, kappa, p, x
from farcheck.theorems.witnesses.examples import THREE_CLASSES


def _zeta(place: Classes) -> Expr:
    return K * sqrt(8 * place.t / pi)


def _leads(place: Classes) -> list[Expr]:
    """The most by which one tempered logit can lead another, for the closed form and for the pooled link."""
    return [2 * _zeta(place), _zeta(place) * sqrt(k - 1)]


def caps(place: Classes) -> list[Expr]:
    return [1 / (1 + (k - 1) * exp(-gap)) for gap in _leads(place)]


def floors(place: Classes) -> list[Expr]:
    return [1 / (1 + (k - 1) * exp(gap)) for gap in _leads(place)]


def _capped(place: Classes) -> Expr:
    closed_form, pooled = caps(place)
    return ForAll(CLASSES, All(place.p_t(j) <= closed_form, place.p_pooled(j) <= pooled))


f, V, t, z_t, z_pooled, spread = point.f, point.V, point.t, point.z_t, point.z_pooled, point.spread
_above = [
    ForAll(CLASSES, link(j) >= low)
    for link, low in zip([point.p_t, point.p_pooled], floors(point), strict=True)
]

at_point = point.claim(
    "lemma.class-caps",
    title="At any input, each tempered probability is bounded in terms of K√t",
    setting=[*TEMPERING, POSTERIOR, k >= 2, point.linear_head],
    goal=All(_capped(point), *_above),
    proof=[
        POSITIVE_TEMPERATURE,
        Use(variances),
        Use(spread_bounds),
        Use(logit_bounds),
        point.softmax_defined(z_t),
        point.softmax_defined(z_pooled),
        Have(
            ForAll(CLASSES, abs(z_t(j)) <= _zeta(point)),
            [damp(f(j), entry(V, j, j), K, t)],
        ),
        Have(
            ForAll(CLASSES, RIVALS, z_pooled(j) - z_pooled(kappa) <= _zeta(point) * sqrt(k - 1)),
            [
                Have((f(j) - f(kappa)) ** 2 <= K**2 * (k - 1) * spread),
                damp(f(j) - f(kappa), spread, K * sqrt(k - 1), t),
            ],
        ),
        Have(
            ForAll(CLASSES, point.p_t(j) <= caps(point)[0]),
            [Use(cap, {logit(i): z_t(i), best: j, lead: 2 * _zeta(point)})],
        ),
        Have(
            ForAll(CLASSES, point.p_pooled(j) <= caps(point)[1]),
            [Use(cap, {logit(i): z_pooled(i), best: j, lead: _zeta(point) * sqrt(k - 1)})],
        ),
        *(
            Have(bound, [Use(floor, {logit(i): logits(i), best: j, lead: most})])
            for bound, logits, most in zip(_above, [z_t, z_pooled], _leads(point), strict=True)
        ),
    ],
    witnesses=[
        Witness(
            {"k": 2, "m": 1, "n": 1, "P": 1, "x": [1], "X": [[0]], "ell": 1}
            | {"fk": [0, 2], "gk": [[0], [1]], "a": [2], "Sigma": [[1]]}
        )
    ],
)

_uniform = Implies(dot(x, x) > 0, All(*(Tends(delta, bound, 1 / k) for bound in caps(ray))))

ANY_MODEL = [each for each in ray.definitions if each.symbol not in (ray.f(j), ray.g)]
"""Without the definitions of the logits and their gradients, the model is arbitrary."""
DEFINED = [
    RAY_TEMPERATURE,
    RAY_VARIANCES,
    Have(ForAll(delta, ray.spread >= 0), [Use(spread_bounds, at=delta)]),
    Quadratic(POSTERIOR, Sigma.I * a),
    ray.softmax_defined(ray.z_t),
    ray.softmax_defined(ray.z_pooled),
]
"""The steps that show K and the tempered probabilities to be defined all along the ray."""

multiclass = with_definitions(
    "far.multiclass",
    ANY_MODEL,
    title="With several classes, both closed forms are bounded in terms of K√t, and tend to 1/k",
    source="ours",
    reading="The bounds hold at every input and for any feature map; the ray serves only the limit.",
    requires={Needs.SEPARATE_HEAD},
    setting=[*TEMPERING, POSTERIOR, k >= 2, ray.linear_head],
    goal=All(ForAll(delta, _capped(ray)), _uniform),
    proof=[
        *DEFINED,
        Have(ForAll(delta, _capped(ray)), [along(at_point)]),
        Have(_uniform, [Use(lemma1.repaired)]),
    ],
    witnesses=[
        THREE_CLASSES.witness(
            fk=Lambda((delta, j), 2 * j * delta), gk=Lambda((delta, j, p), j * delta), P=1, a=[2], Sigma=[[1]]
        )
    ],
)

CLAIMS = [multiclass]

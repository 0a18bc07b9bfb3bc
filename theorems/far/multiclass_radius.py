"""With several classes: the radius beyond which no probability exceeds 1/k + ε."""

from sympy import Implies, Lambda, Max, Rational, Symbol, exp, log, pi

from farcheck.theorems.dpt import lemma1
from farcheck.theorems.dpt.t_bounds import t_bounds
from farcheck.theorems.far.multiclass import ANY_MODEL, DEFINED, at_point, caps, floors, multiclass
from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Equal,
    Eventually,
    Expr,
    ForAll,
    Have,
    Tends,
    Use,
    dot,
    sqrt,
)
from farcheck.theorems.lemmas.limits import squeezed
from farcheck.theorems.lemmas.predictor import along, distance, temperature
from farcheck.theorems.notation.binary import TEMPERING
from farcheck.theorems.notation.classes import CLASSES, ray
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.place import with_definitions
from farcheck.theorems.notation.symbols import K, delta, ell, eps, j, k, m, number, p, x
from farcheck.theorems.witnesses.examples import THREE_CLASSES

gap = number("gap", r"\Gamma", "the largest lead of a logit that keeps its probability within 1/k + ε")
radius_probit = number("radius_probit", "r", "the certified radius for the review's closed form")
radius_pooled = number("radius_pooled", r"\bar r", "the certified radius for the pooled link")

GAP = Define(gap, log((1 + k * eps) * (k - 1) / (k - 1 - k * eps)))
_ALLOWED = All(eps > 0, k * eps < k - 1)
_multiples = [2, sqrt(k - 1)]


def _ratio(constant: Expr) -> Expr:
    return 8 * m * constant**2 / (pi * gap**2)


def radius_for(constant: Expr) -> Expr:
    """The radius if no tempered logit leads another by more than `constant`·√(8t/π)."""
    return sqrt(2 * ell**2 * Max(log(_ratio(constant)), 0))


RADII = [GAP, Define(radius_probit, radius_for(2 * K)), Define(radius_pooled, radius_for(sqrt(k - 1) * K))]

_constant = Symbol("C")
_lead = _constant * sqrt(8 * temperature / pi)

within = Claim(
    "lemma.class-radius",
    title="From a bound on the lead of a tempered logit to a radius",
    define=[GAP],
    assume=[
        *TEMPERING,
        k >= 2,
        _ALLOWED,
        _constant > 0,
        temperature > 0,
        temperature <= m * exp(-(distance**2) / (2 * ell**2)),
        distance >= radius_for(_constant),
    ],
    goal=1 / (1 + (k - 1) * exp(-_lead)) <= 1 / k + eps,
    proof=[
        Have(gap > 0),
        Have(_ratio(_constant) > 0),
        Have(distance**2 >= 2 * ell**2 * Max(log(_ratio(_constant)), 0)),
        Have(-(distance**2) / (2 * ell**2) <= -log(_ratio(_constant))),
        Have(exp(-(distance**2) / (2 * ell**2)) <= exp(-log(_ratio(_constant)), evaluate=False)),
        Have(Equal(_ratio(_constant) * exp(-log(_ratio(_constant)), evaluate=False), 1)),
        Have(temperature * _ratio(_constant) <= m),
        Have(_lead**2 <= gap**2),
        Have(_lead <= gap),
        Have(Equal(exp(-gap) * (1 + k * eps) * (k - 1), k - 1 - k * eps)),
        Have(exp(-_lead) >= exp(-gap)),
        Have((1 + (k - 1) * exp(-_lead)) * (1 + k * eps) >= k),
    ],
    effort=1,
)

_links = list(zip([ray.p_t, ray.p_pooled], [radius_probit, radius_pooled], _multiples, strict=True))
_beyond = [
    ForAll(delta, Implies(ray.d >= radius, ForAll(CLASSES, link(j) <= 1 / k + eps)))
    for link, radius, _ in _links
]
_limits = [Implies(dot(x, x) > 0, ForAll(CLASSES, Tends(delta, link(j), 1 / k))) for link, _, _ in _links]

radius = with_definitions(
    "far.multiclass.radius",
    [*ANY_MODEL, *RADII],
    title="With several classes, both closed forms are at most 1/k + ε beyond a radius, and tend to 1/k",
    source="ours",
    reading="The radii are those that `certificate` returns. The first two parts hold at every input and for "
    "any feature map; the ray serves only the limits. Monte Carlo prediction has no such radius.",
    requires={Needs.SEPARATE_HEAD},
    setting=multiclass.setting,
    assume=[K > 0, _ALLOWED],
    goal=All(*_beyond, *_limits),
    proof=[
        *DEFINED,
        Have(gap > 0),
        *(
            Have(
                bound,
                [
                    along(at_point),
                    along(t_bounds),
                    Use(within, {_constant: multiple * K, temperature: ray.t, distance: ray.d}),
                ],
            )
            for bound, multiple in zip(_beyond, _multiples, strict=True)
        ),
        *(
            Have(
                limit,
                [
                    Use(lemma1.repaired),
                    Have(Eventually(delta, All(low <= link(j), link(j) <= high)), [along(at_point)]),
                    squeezed(link(j), 1 / k, abs(high - 1 / k) + abs(low - 1 / k)),
                ],
            )
            for limit, (link, _, _), low, high in zip(_limits, _links, floors(ray), caps(ray), strict=True)
        ),
    ],
    witnesses=[
        THREE_CLASSES.witness(
            fk=Lambda((delta, j), 2 * j * delta),
            gk=Lambda((delta, j, p), j * delta),
            P=1,
            a=[2],
            Sigma=[[1]],
            eps=Rational(1, 20),
        )
    ],
)

CLAIMS = [radius]

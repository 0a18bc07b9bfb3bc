"""The certificate without the probit approximation."""

from sympy import Implies, Max, Symbol, exp

from farcheck.theorems import facts
from farcheck.theorems.facts import E, first, heaviside, omega
from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Equal,
    Expr,
    ForAll,
    Have,
    Integrable,
    Phi,
    Use,
    sigmoid,
    sqrt,
)
from farcheck.theorems.lemmas.expectation import at_most, combined, integrable
from farcheck.theorems.lemmas.logit_bound import logit_bound
from farcheck.theorems.lemmas.predictor import POSITIVE_TEMPERATURE
from farcheck.theorems.notation.binary import POSTERIOR, TEMPERING, point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import K, number
from farcheck.theorems.witnesses.examples import BIASED, N1

mean, deviation, reach, xi = Symbol("mu"), Symbol("sigma"), Symbol("r"), Symbol("xi")


def _excess(value: Expr) -> Expr:
    return sigmoid(mean + deviation * value) - heaviside(reach + value)


_mirror = -2 * reach - first
_weight = exp(-2 * reach * first - 2 * reach**2)
_logistic, _step = sigmoid(mean + deviation * first), heaviside(reach + first)
_odd = sigmoid(deviation * (reach + first)) - _step

one_sided = Claim(
    "lemma.logistic-normal",
    title="A logit whose mean is at most r standard deviations has an expected probability of at most Φ(r)",
    assume=[reach >= 0, deviation >= 0, mean <= reach * deviation],
    goal=All(Integrable(E(_logistic, 1)), E(_logistic, 1) <= Phi(reach)),
    proof=[
        integrable(_logistic),
        Use(facts.normal_cdf, {facts.shift: reach}),
        combined(1, _logistic, -1, _step),
        combined(-1, _logistic, 1, _step),
        Use(
            facts.reflection,
            {facts.shift: -2 * reach, facts.F(xi): -_excess(xi)},
            note="Reflect about ω = −r.",
        ),
        Have(
            ForAll(omega, _excess(first) <= -_excess(_mirror) * _weight),
            [
                Have(_excess(first) <= _odd),
                Have(_excess(_mirror) <= sigmoid(-deviation * (reach + first)) - heaviside(-reach - first)),
                Have(_excess(_mirror) <= -_odd),
                Have(Implies(reach + first >= 0, All(_odd <= 0, _weight <= 1))),
                Have(Implies(reach + first <= 0, All(_odd >= 0, _weight >= 1))),
            ],
            note="Of two mirrored points, the one nearer the Gaussian's centre has the negative excess.",
        ),
        at_most(_excess(first), -_excess(_mirror) * _weight),
    ],
    effort=1,
)

p_exact_t = number("p_exact_t", r"p^{*}_t", "the tempered probability of class 1 by the exact integral")

f, t = point.f, point.t
_spread, _reach = sqrt(point.v / t), K * sqrt(t)
_opposite = sigmoid(-f + _spread * first)

integral = point.claim(
    "far.integral",
    title="By the exact integral, the tempered confidence is at most Φ(K√t)",
    source="ours",
    requires={Needs.ONE_LOGIT, Needs.SEPARATE_HEAD},
    define=[Define(p_exact_t, E(sigmoid(f + _spread * first), 1))],
    setting=[*TEMPERING, POSTERIOR, point.linear_head],
    goal=Max(p_exact_t, 1 - p_exact_t) <= Phi(_reach),
    proof=[
        POSITIVE_TEMPERATURE,
        Use(logit_bound),
        Have(Equal((_reach * _spread) ** 2, K**2 * point.v)),
        Have(abs(f) <= _reach * _spread),
        Use(one_sided, {mean: f, deviation: _spread, reach: _reach}),
        Use(one_sided, {mean: -f, deviation: _spread, reach: _reach}),
        Have(
            1 - p_exact_t <= E(_opposite, 1),
            [
                Use(facts.reflection, {facts.shift: 0, facts.F(xi): sigmoid(-f + _spread * xi)}),
                Use(facts.moments, {facts.dimension: 1}),
                combined(1, 1, -1, sigmoid(f + _spread * first)),
                at_most(1 - sigmoid(f + _spread * first), sigmoid(-f - _spread * first)),
            ],
            note="The other class, by the symmetry of ω.",
        ),
    ],
    witnesses=[BIASED.witness(), N1.witness()],
)

CLAIMS = [integral]

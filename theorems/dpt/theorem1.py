"""Theorem 1 of the draft: without biases, a distance beyond which the tempered confidence is near ½."""

from dataclasses import replace

from sympy import Implies, Max, Ne, Rational, exp, log, pi

from farcheck.theorems.dpt import theorem2
from farcheck.theorems.dpt.t_bounds import t_bounds
from farcheck.theorems.language import (
    All,
    Equal,
    Eventually,
    Expr,
    ForAll,
    Have,
    Induct,
    Source,
    Tends,
    Use,
    dot,
    entry,
    sigmoid,
    sqrt,
    summed,
)
from farcheck.theorems.lemmas import predictor, sums
from farcheck.theorems.lemmas.limits import like
from farcheck.theorems.lemmas.logit_bound import logit_bound
from farcheck.theorems.lemmas.predictor import RAY_TEMPERATURE, RAY_VARIANCE, along, beyond_radius
from farcheck.theorems.notation.binary import at, ray
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import LAYERS, NO_BIASES, UNITS, N, W, activation, h
from farcheck.theorems.notation.symbols import alpha, c, delta, ell, eps, half, i, j, kappa, layer, m, n, x
from farcheck.theorems.relu.homogeneous import scaled_moments
from farcheck.theorems.witnesses.examples import N1

d, t, z_t = ray.d, ray.t, ray.z_t
f, v = at(ray.f, 1), at(ray.v, 1)
HYPOTHESES = [NO_BIASES, delta > 0, All(eps > 0, eps < half), Ne(f, 0)]
PRINTED_RADIUS = sqrt(-(ell**2) * log(alpha**2 * v / (m * f**2)))
REPAIRED_SQUARED_RADIUS = 2 * ell**2 * Max(log(8 * m * f**2 / (pi * alpha**2 * v)), 0)
WITHIN = ray.conf_t <= half + eps

_basics = [
    RAY_TEMPERATURE,
    RAY_VARIANCE,
    Use(scaled_moments),
    Have(v > 0, [Use(logit_bound, at=1)], note="Since f(x) ≠ 0."),
]
_scaled = abs(delta * f) / sqrt(1 + c * delta**2 * v / t)
_without_one = abs(f) / sqrt(c * v / t)
_printed_kernel = exp(-(d**2) / ell**2)


def _bound(temperature: Expr) -> Expr:
    return sqrt(temperature) * abs(f) / sqrt(v)


theorem1 = ray.claim(
    "dpt.theorem1",
    title="Without biases, the tempered confidence is at most ½ + ε beyond the printed radius",
    source=Source("draft", "4", "Theorem 1"),
    fault="substantive",
    reading="Read as “for every δ that meets the distance condition”; the literal “there exists δ” says "
    "nothing. The printed radius is undefined for ε ≥ ½, for f(x) = 0 and where its radicand is negative, "
    "so those cases are left out, in the draft's favour.",
    setting=theorem2.SETTING,
    assume=[*HYPOTHESES, alpha**2 * v <= m * f**2, d >= PRINTED_RADIUS],
    goal=WITHIN,
    printed=[
        *_basics,
        Have(Equal(abs(z_t), _scaled), note="Eq. 9, first line."),
        Have(_scaled <= _without_one, note="Eq. 9, second line: the 1 under the root is dropped."),
        Have(Equal(_without_one, _bound(t)), note="Eq. 9, last line. It loses the factor π/8."),
        Have(t <= m * _printed_kernel, note="The bound on t has ℓ² where eq. 8 has 2ℓ²."),
        Have(
            _bound(m * _printed_kernel) <= alpha,
            [
                Have(alpha > 0),
                Have(log(alpha**2 * v / (m * f**2)) <= 0),
                Have(-(d**2) / ell**2 <= log(alpha**2 * v / (m * f**2))),
                Have(_printed_kernel <= alpha**2 * v / (m * f**2)),
            ],
            note="The distance condition is put in.",
        ),
        Have(Equal(sigmoid(alpha), half + eps), note="The logistic function undoes α."),
    ],
    witnesses=[
        N1.witness(
            "The point is well beyond the printed radius, and beyond it with either slip mended alone.",
            show=[
                d,
                PRINTED_RADIUS,
                sqrt(-(ell**2) * log(c * alpha**2 * v / (m * f**2))),
                sqrt(-2 * ell**2 * log(alpha**2 * v / (m * f**2))),
                sqrt(REPAIRED_SQUARED_RADIUS),
            ],
            delta=Rational(31, 10),
            eps=Rational(1, 20),
        )
    ],
    remark="Keep π/8 in eq. 9, and use 2ℓ² in the bound on t. Both are needed.",
)

repaired = ray.claim(
    "dpt.theorem1.repaired",
    title="Without biases, the tempered confidence is at most ½ + ε beyond the repaired radius",
    requires={Needs.ONE_LOGIT, Needs.RELU, Needs.NO_BIASES, Needs.SEPARATE_HEAD},
    setting=theorem2.SETTING,
    assume=[*HYPOTHESES, d**2 >= REPAIRED_SQUARED_RADIUS],
    goal=WITHIN,
    proof=[
        *_basics,
        Have(Equal(z_t**2 * (t + c * ray.v), t * ray.f**2)),
        Have(c * z_t**2 * v <= t * f**2),
        along(t_bounds),
        Have(alpha > 0),
        Use(
            beyond_radius,
            {
                predictor.logit: z_t,
                predictor.ratio: f**2 / v,
                predictor.temperature: t,
                predictor.distance: d,
            },
        ),
    ],
    witnesses=[N1.witness(delta=Rational(7, 2), eps=Rational(1, 20))],
)

limit = ray.claim(
    "dpt.theorem1.limit",
    title="Without biases, the tempered confidence tends to ½ along every ray",
    source=Source("draft", "4", "Theorem 1"),
    reading="The draft prints conf here; its proof is about conf_t. "
    "That proof cites Lemma 1, which fails at x = 0, but the claim is true there too.",
    requires={Needs.ONE_LOGIT, Needs.RELU, Needs.NO_BIASES, Needs.SEPARATE_HEAD},
    setting=theorem2.SETTING,
    assume=[NO_BIASES],
    goal=theorem2.UNIFORM,
    printed=[
        Use(scaled_moments, note="The logit and its gradient scale with δ."),
        Have(Tends(delta, t, 0), note="Lemma 1 is cited, and it fails at x = 0."),
        Have(
            Implies(dot(x, x) > 0, v > 0),
            note="The last lines take v(x)/t to tend to ∞, which needs v(x) > 0. On a dead ray it is 0.",
        ),
    ],
    proof=[
        RAY_TEMPERATURE,
        RAY_VARIANCE,
        Have(Implies(dot(x, x) > 0, theorem2.UNIFORM), [Use(theorem2.repaired)]),
        Have(
            Implies(dot(x, x) <= 0, theorem2.UNIFORM),
            [
                Use(sums.vanishing, {sums.size: n, sums.term(i): entry(x, i)}),
                Induct(
                    ForAll(LAYERS, UNITS, delta, Equal(h(delta, layer, j), 0)),
                    base=[summed((kappa, n), Equal(W(0, j, kappa) * delta * entry(x, kappa), 0))],
                    by=[
                        summed(
                            (kappa, N(layer + 1)),
                            Equal(W(layer + 1, j, kappa) * activation(layer, h(delta, layer, kappa)), 0),
                        )
                    ],
                ),
                Have(Eventually(delta, Equal(ray.f, 0))),
                like(ray.conf_t, half, half),
            ],
            note="At x = 0 every unit is 0.",
        ),
    ],
    witnesses=[
        N1.witness(),
        replace(N1, x=[0], data=[([0], 1), *N1.data]).witness(),
        replace(N1, x=[-1]).witness(),
    ],
)

CLAIMS = [theorem1, repaired, limit]

"""The logit is at most K standard deviations from 0, at every input."""

from sympy import pi

from farcheck.theorems.language import All, Equal, Have, Quadratic, Use, dot, sqrt
from farcheck.theorems.lemmas.matrices import M, cauchy_schwarz, first, order, second
from farcheck.theorems.lemmas.predictor import POSITIVE_TEMPERATURE, VARIANCE, damp
from farcheck.theorems.notation.binary import POSTERIOR, TEMPERING, point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import K, P, Sigma, a
from farcheck.theorems.witnesses.examples import BIASED, N1

f, v, t, z_t = point.f, point.v, point.t, point.z_t

logit_bound = point.claim(
    "lemma.logit-bound",
    title="The squared logit is at most K² variances",
    setting=[POSTERIOR, point.linear_head],
    goal=All(dot(a, Sigma.I * a) >= 0, K >= 0, v >= 0, f**2 <= K**2 * v),
    proof=[
        VARIANCE,
        Quadratic(POSTERIOR, Sigma.I * a),
        Have(Equal(K**2, dot(a, Sigma.I * a))),
        Use(cauchy_schwarz, {order: P, M: Sigma, first: Sigma.I * a, second: point.g}),
    ],
    witnesses=[BIASED.witness()],
)

ratio = point.claim(
    "far.ratio",
    title="The logit is at most K standard deviations from 0",
    source="ours",
    reading="The features may be any function of the input. The posterior covers the last layer, in which "
    "the logit is linear, so f = aᵀg.",
    requires={Needs.ONE_LOGIT, Needs.SEPARATE_HEAD},
    setting=[*TEMPERING, POSTERIOR, point.linear_head],
    goal=All(f**2 <= K**2 * v, abs(z_t) <= K * sqrt(8 * t / pi)),
    proof=[
        Use(logit_bound),
        POSITIVE_TEMPERATURE,
        damp(f, v, K, t),
    ],
    witnesses=[BIASED.witness(), N1.witness()],
)

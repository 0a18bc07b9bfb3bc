"""Theorem 2 of the draft: with biases, the tempered confidence tends to ½."""

from dataclasses import replace

from sympy import Implies, pi

from farcheck.theorems.dpt import lemma1
from farcheck.theorems.language import Eventually, Have, Let, Source, Tends, Use, dot, sqrt
from farcheck.theorems.lemmas.limits import squeezed
from farcheck.theorems.lemmas.logit_bound import ratio
from farcheck.theorems.lemmas.predictor import RAY_TEMPERATURE, RAY_VARIANCE, along
from farcheck.theorems.notation.binary import ONE_LOGIT, POSTERIOR, TEMPERING, G, ray
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import K, Sigma, delta, half, x
from farcheck.theorems.relu.outer_region import outer_moments
from farcheck.theorems.witnesses.examples import BIASED, N1

SETTING = [*ONE_LOGIT, *TEMPERING, POSTERIOR, ray.linear_head]
UNIFORM = Tends(delta, ray.conf_t, half)

theorem2 = ray.claim(
    "dpt.theorem2",
    title="With biases, the tempered confidence tends to ½ along every ray",
    source=Source("draft", "4", "Theorem 2"),
    fault="edge",
    setting=SETTING,
    goal=UNIFORM,
    printed=[
        Use(outer_moments, note="The logit and its gradient are affine in the outer region."),
        Have(Tends(delta, ray.t, 0), note="Lemma 1 is cited, and it fails at x = 0."),
        Have(
            Implies(dot(x, x) > 0, dot(G, Sigma * G) > 0),
            note="The last lines multiply 1/t → ∞ by a form that tends to GᵀΣG, and take the product to be "
            "∞. They do not show that the form stays away from 0, and on a dead ray it does not.",
        ),
    ],
    witnesses=[
        lemma1.ORIGIN.witness("At x = 0 the ray never leaves the training input."),
        replace(lemma1.ORIGIN, x=[-1]).witness("A ray on which the only unit dies, so that Jᵀx = 0."),
    ],
    remark="Add the hypothesis x ≠ 0. The proof needs replacing too: where Jᵀx = 0 it multiplies ∞ by 0.",
)

repaired = ray.claim(
    "dpt.theorem2.repaired",
    title="With biases, the tempered confidence tends to ½ along every ray but the trivial one",
    reading="The posterior covers the last layer's weights and its bias. No linear region is needed.",
    requires={Needs.ONE_LOGIT, Needs.RELU, Needs.SEPARATE_HEAD},
    setting=SETTING,
    assume=[dot(x, x) > 0],
    goal=UNIFORM,
    proof=[
        RAY_TEMPERATURE,
        RAY_VARIANCE,
        Use(lemma1.repaired),
        Let(ray.definition(K)),
        Have(Eventually(delta, abs(ray.z_t) <= K * sqrt(8 * ray.t / pi)), [along(ratio)]),
        squeezed(ray.z_t, 0, K * sqrt(8 * ray.t / pi)),
        Have(UNIFORM, unfold=[ray.conf_t]),
    ],
    witnesses=[BIASED.witness(), N1.witness()],
)

CLAIMS = [theorem2, repaired]

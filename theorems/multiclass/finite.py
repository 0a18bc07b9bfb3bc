"""The review's corrected logits stay finite along a ray, yet the confidence can be extreme."""

from dataclasses import replace

from sympy import Rational

from farcheck.theorems.language import Equal, ForAll, Have, Quadratic, Source, Use, entry, lim, sqrt
from farcheck.theorems.lemmas.classes import RAY_VARIANCES, logit_bounds
from farcheck.theorems.lemmas.linear_head import COVERS_HEAD, linear_head
from farcheck.theorems.notation.binary import POSTERIOR
from farcheck.theorems.notation.classes import CLASSES, K_LOGITS, ray
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import K, Sigma, a, c, delta, j
from farcheck.theorems.witnesses.exact import ExactNetwork, logistic
from farcheck.theorems.witnesses.examples import THREE_CLASSES

_setting = [*K_LOGITS, POSTERIOR, ray.linear_head]
_bounded = ForAll(delta, CLASSES, abs(ray.z(j)) <= K / sqrt(c))

finite = ray.claim(
    "multiclass.finite",
    title="Every corrected logit stays bounded along every ray",
    source=Source("review", "3.2.3"),
    reading="The bound holds for every δ, on dead rays too. The last hypothesis says that the posterior "
    "covers the last layer. From it the proof derives f = ga, which other claims take as their hypothesis.",
    requires={Needs.RELU, Needs.SEPARATE_HEAD},
    setting=[*K_LOGITS, POSTERIOR, *COVERS_HEAD],
    goal=_bounded,
    proof=[
        Have(ray.linear_head, [Use(linear_head)], unfold=[ray.g]),
        RAY_VARIANCES,
        Quadratic(POSTERIOR, Sigma.I * a),
        Have(
            _bounded,
            [
                Use(logit_bounds, at=delta),
                Have(ray.f(j) ** 2 <= K**2 * entry(ray.V, j, j)),
                Have(Equal(ray.z(j) ** 2 * (1 + c * entry(ray.V, j, j)), ray.f(j) ** 2)),
                Have(c * ray.z(j) ** 2 <= K**2),
            ],
        ),
    ],
    witnesses=[THREE_CLASSES.witness(), replace(THREE_CLASSES, x=[-1]).witness()],
)

_network = ExactNetwork([[[1]], [[1], [-1]]], x=[1], data=100 * [([1], 0)], tau=100 * logistic(-2))

not_extreme = ray.claim(
    "multiclass.not-extreme",
    title="The closed form prevents extreme confidence far from the data",
    source=Source("review", "3.2.3"),
    fault="substantive",
    reading="Read as: along every ray, every probability tends to at most 0.99.",
    setting=_setting,
    goal=ForAll(CLASSES, lim(delta, ray.p(j)) <= Rational(99, 100)),
    witnesses=[_network.witness("Finite logits can still be large.", show=[lim(delta, ray.p(0))])],
    remark="Say only that the logits stay bounded.",
)

CLAIMS = [finite, not_extreme]

"""The Laplace confidence along a ray tends to a constant."""

from dataclasses import replace

from sympy import Implies

from farcheck.theorems.language import (
    All,
    Equal,
    Eventually,
    Have,
    Multiply,
    Quadratic,
    Source,
    Tends,
    Use,
    dot,
    entry,
    sqrt,
)
from farcheck.theorems.lemmas import sums
from farcheck.theorems.lemmas.limits import like
from farcheck.theorems.lemmas.predictor import RAY_VARIANCE
from farcheck.theorems.notation.binary import G0, ONE_LOGIT, POSTERIOR, G, o, ray, s
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import P, Sigma, a, c, delta, i
from farcheck.theorems.relu.outer_region import outer_moments
from farcheck.theorems.witnesses.examples import BIASED, N1

LIMIT = abs(s) / sqrt(c * dot(G, Sigma * G))

_far_variance = delta**2 * dot(G, Sigma * G) + 2 * delta * dot(G, Sigma * G0) + dot(G0, Sigma * G0)
_live = Implies(dot(G, G) > 0, Tends(delta, abs(ray.z), LIMIT))
_constant = All(Equal(ray.f, o), Equal(ray.g, G0), Equal(ray.z, o / sqrt(1 + c * dot(G0, Sigma * G0))))

limit = ray.claim(
    "laplace.limit",
    title="Along a ray, the Laplace logit tends to a constant",
    source=Source("draft", "3"),
    reading="The constant depends on the ray. Where G = Jᵀx is 0, the logit and its gradient stop changing.",
    requires={Needs.ONE_LOGIT, Needs.RELU, Needs.SEPARATE_HEAD, Needs.DENSE_COVARIANCE},
    setting=[*ONE_LOGIT, POSTERIOR, ray.linear_head],
    goal=All(_live, Implies(dot(G, G) <= 0, Eventually(delta, _constant))),
    proof=[
        RAY_VARIANCE,
        Quadratic(POSTERIOR, G),
        Quadratic(POSTERIOR, G0),
        Use(outer_moments),
        Have(
            _live,
            [
                Have(dot(G, Sigma * G) > 0),
                like(abs(ray.z), LIMIT, abs((delta * s + o) / sqrt(1 + c * _far_variance))),
            ],
        ),
        Have(
            Eventually(delta, Equal(delta * (s - dot(a, G)), dot(a, G0) - o)),
            [Multiply(Equal(ray.g, delta * G + G0), left=a.T)],
        ),
        Have(Equal(o, dot(a, G0)), note="A line that is eventually constant has slope 0."),
        Have(
            Implies(dot(G, G) <= 0, Eventually(delta, _constant)),
            [
                Use(sums.vanishing, {sums.size: P, sums.term(i): entry(G, i)}),
                Have(Equal(ray.g, G0)),
                Multiply(Equal(ray.g, G0), left=a.T),
                Multiply(Equal(ray.g, G0), left=ray.g.T * Sigma),
                Multiply(Equal(ray.g, G0), left=G0.T * Sigma),
                Have(Equal(ray.v, dot(G0, Sigma * G0))),
                Have(Equal(ray.f, dot(a, G0))),
                Have(Equal(ray.f, o)),
            ],
        ),
    ],
    witnesses=[BIASED.witness(), N1.witness(), replace(BIASED, x=[-1, 0]).witness()],
)

CLAIMS = [limit]

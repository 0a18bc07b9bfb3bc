"""Laplace bounds the confidence, but the bound need not be low."""

from sympy import Identity, Rational

from farcheck.theorems.language import All, Equal, Have, Quadratic, Semidefinite, Source, Use, dot, lim, sqrt
from farcheck.theorems.lemmas.logit_bound import logit_bound
from farcheck.theorems.lemmas.matrices import identity, order
from farcheck.theorems.notation.binary import ONE_LOGIT, POSTERIOR, point, ray
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import K, P, Sigma, a, c, delta, half, lam
from farcheck.theorems.witnesses.exact import ExactNetwork, logistic
from farcheck.theorems.witnesses.examples import BIASED

_network = ExactNetwork([[[1]], [[1]]], x=[1], data=100 * [([1], 1)], tau=100 * logistic(-1))

not_extreme = ray.claim(
    "laplace.not-extreme",
    title="Last-layer Laplace prevents extreme confidence far from the data",
    source=Source("review", "3.1.2"),
    fault="substantive",
    reading="Read as: along every ray the confidence tends to at most 0.99.",
    setting=[*ONE_LOGIT, POSTERIOR, ray.linear_head],
    goal=lim(delta, ray.conf) <= Rational(99, 100),
    witnesses=[
        _network.witness("More data narrows the posterior, and takes the limit as near 1 as one likes.")
    ],
    remark="Say that the confidence is bounded below 1, by a bound that grows with the data.",
)

_eigenvalue = Semidefinite(Sigma - lam * Identity(P))
_solved = Sigma.I * a

repaired = point.claim(
    "laplace.not-extreme.repaired",
    title="The Laplace logit is bounded at every input",
    requires={Needs.ONE_LOGIT, Needs.SEPARATE_HEAD, Needs.DENSE_COVARIANCE},
    setting=[POSTERIOR, point.linear_head],
    assume=[lam > 0, _eigenvalue],
    goal=All(abs(point.z) <= K / sqrt(c), K / sqrt(c) <= sqrt(dot(a, a)) / sqrt(c * lam)),
    proof=[
        Use(logit_bound),
        Have(Equal(point.z**2 * (1 + c * point.v), point.f**2)),
        Have(c * point.z**2 <= K**2),
        Have(Equal(K**2, dot(a, _solved))),
        Use(identity, {order: P}),
        Have(
            lam * K**2 <= dot(a, a),
            [Quadratic(_eigenvalue, _solved), Quadratic(Semidefinite(Identity(P)), a - lam * _solved)],
        ),
    ],
    witnesses=[BIASED.witness(lam=half / 2)],
)

CLAIMS = [not_extreme, repaired]

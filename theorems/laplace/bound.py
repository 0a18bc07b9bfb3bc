"""The review's bound on the Laplace confidence far from the data."""

from sympy import Identity

from farcheck.theorems.language import (
    All,
    Equal,
    Expr,
    Have,
    Multiply,
    Quadratic,
    Semidefinite,
    Source,
    Tends,
    Use,
    Witness,
    dot,
    lim,
    sigmoid,
    sqrt,
)
from farcheck.theorems.laplace.limit import LIMIT, limit
from farcheck.theorems.lemmas.matrices import M, cauchy_schwarz, first, identity, order, second
from farcheck.theorems.lemmas.predictor import RAY_VARIANCE
from farcheck.theorems.notation.binary import ONE_LOGIT, POSTERIOR, G, ray, s
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import P, Sigma, c, delta, half, lam, matrix, n, number, x
from farcheck.theorems.witnesses.exact import ExactNetwork, logistic

u = matrix("u", n, 1, "u", "the logit's gradient in the input, in the outer region")
J = matrix("J", n, P, "J", "the Jacobian of u in the posterior's parameters")
s_min = number("s_min", r"s_{\min}", "the least singular value of J, or any positive number below it")

_eigenvalue = Semidefinite(Sigma - lam * Identity(P))
_singular_value = Semidefinite(J * J.T - s_min**2 * Identity(n))
_setting = [*ONE_LOGIT, POSTERIOR, ray.linear_head, Equal(s, dot(u, x)), Equal(G, J.T * x)]
_hypotheses = [dot(x, x) > 0, lam > 0, _eigenvalue, s_min > 0, _singular_value]
REPAIRED_LOGIT = sqrt(dot(u, u)) / (s_min * sqrt(c * lam))

_network = ExactNetwork([[[half]], [[half]]], x=[1], data=[([8], 1)], subset="all", tau=8 * logistic(-2))


def _witness(note: str, *show: Expr) -> Witness:
    return _network.witness(
        note,
        show,
        u=lambda: list(_network.outer_map()[0]),
        J=lambda: _network.outer_map()[1].tolist(),
        s_min=sqrt(half),
        lam=lambda: 1 / (_network.precision.trace() - _network.tau),
    )


bound = ray.claim(
    "laplace.bound",
    title="The limit of the Laplace confidence is at most the printed bound",
    source=Source("review", "3.1.2"),
    fault="slip",
    reading="The trivial ray and a singular J are left out, in the review's favour.",
    setting=_setting,
    assume=_hypotheses,
    goal=lim(delta, ray.conf) <= sigmoid(sqrt(dot(u, u)) / sqrt(s_min * c * lam)),
    witnesses=[
        _witness(
            "Here s_min and λ_min are exact. The printed bound fails since s_min < 1.",
            sigmoid(REPAIRED_LOGIT),
        )
    ],
    remark="Move s_min out of the square root. The printed bound holds wherever s_min ≥ 1.",
)

repaired = ray.claim(
    "laplace.bound.repaired",
    title="The limit of the Laplace confidence is at most the repaired bound",
    reading="The witness against the printed bound attains this one.",
    requires={Needs.ONE_LOGIT, Needs.RELU, Needs.SEPARATE_HEAD, Needs.TINY_MODEL},
    setting=_setting,
    assume=_hypotheses,
    goal=lim(delta, ray.conf) <= sigmoid(REPAIRED_LOGIT),
    proof=[
        RAY_VARIANCE,
        Have(
            dot(G, G) >= s_min**2 * dot(x, x),
            [
                Quadratic(_singular_value, x),
                Multiply(Equal(G, J.T * x), left=G.T),
                Multiply(Equal(G, J.T * x), left=x.T * J),
            ],
        ),
        Have(dot(G, G) > 0),
        Have(dot(G, Sigma * G) >= lam * s_min**2 * dot(x, x), [Quadratic(_eigenvalue, G)]),
        Have(dot(G, Sigma * G) > 0),
        Have(
            All(dot(u, u) >= 0, s**2 <= dot(u, u) * dot(x, x)),
            [
                Use(identity, {order: n}),
                Quadratic(Semidefinite(Identity(n)), u),
                Use(cauchy_schwarz, {order: n, M: Identity(n), first: u, second: x}),
            ],
        ),
        Have(s**2 * lam * s_min**2 <= dot(u, u) * dot(G, Sigma * G)),
        Have(REPAIRED_LOGIT >= LIMIT),
        Use(limit),
        Have(Tends(delta, ray.conf, sigmoid(LIMIT)), unfold=[ray.conf]),
    ],
    witnesses=[_witness("The bound is attained.", lim(delta, ray.conf), sigmoid(REPAIRED_LOGIT))],
)

CLAIMS = [bound, repaired]

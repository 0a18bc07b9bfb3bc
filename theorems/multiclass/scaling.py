"""How the logits' covariance grows along a ray."""

from sympy import Implies

from farcheck.theorems.language import (
    All,
    Define,
    Equal,
    Eventually,
    ForAll,
    Have,
    Let,
    Multiply,
    Source,
    Tends,
    Use,
    entry,
    lim,
    sqrt,
    table,
)
from farcheck.theorems.lemmas.classes import RAY_VARIANCES
from farcheck.theorems.lemmas.limits import like
from farcheck.theorems.notation.binary import POSTERIOR, at
from farcheck.theorems.notation.classes import CLASSES, K_LOGITS, RIVALS, ray
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import PARAMETERS, L, doffset, drate, offset, rate
from farcheck.theorems.notation.symbols import P, Sigma, c, delta, j, k, kappa, layer, matrix, p
from farcheck.theorems.relu.outer_region import outer_gradient, outer_region
from farcheck.theorems.witnesses.exact import ExactNetwork
from farcheck.theorems.witnesses.examples import THREE_CLASSES

f, g, V = ray.f, ray.g, ray.V
_scaled = entry(V, j, kappa) / delta**2
_identity = [[int(row == column) for column in range(4)] for row in range(4)]
_network = ExactNetwork(
    [[[1]], [[1]]], biases=[[-2], [0]], x=[1], data=[([1], 1)], subset="all", covariance=_identity
)

scaling = ray.claim(
    "multiclass.scaling",
    title="Along a ray, V(δx)/δ² tends to V(x)",
    source=Source("review", "3.2.3"),
    fault="slip",
    reading="The review writes J(x) both for the Jacobian at x and for that of the logits' slopes.",
    setting=[*K_LOGITS, POSTERIOR],
    goal=ForAll(CLASSES, RIVALS, Tends(delta, _scaled, at(entry(V, j, kappa), 1))),
    witnesses=[
        _network.witness(
            "The unit is off at x and on far along the ray. One logit is enough to show it.",
            show=[lim(delta, entry(V, 0, 0) / delta**2), at(entry(V, 0, 0), 1)],
            k=1,
        )
    ],
    remark="Use the Jacobian of the slopes, which belongs to the outer region and not to x.",
)

Gk = matrix("Gk", k, P, "G", "the Jacobian of the logits' slopes in the posterior's parameters")
V_far = matrix("V_far", k, k, "W", "the covariance of the logits' slopes")

_offsets = table(CLASSES, PARAMETERS, doffset(L, j, p))
_far_gradient = delta * Gk + _offsets
_far_covariance = _far_gradient * Sigma * _far_gradient.T
_line = delta * rate(L, j) + offset(L, j)
_limits = [
    ForAll(CLASSES, Tends(delta, f(j) / delta, rate(L, j))),
    ForAll(CLASSES, RIVALS, Tends(delta, _scaled, entry(V_far, j, kappa))),
    ForAll(
        CLASSES,
        Implies(entry(V_far, j, j) > 0, Tends(delta, ray.z(j), rate(L, j) / sqrt(c * entry(V_far, j, j)))),
    ),
]

repaired = ray.claim(
    "multiclass.scaling.repaired",
    title="Along a ray, V(δx)/δ² tends to the covariance of the logits' slopes",
    requires={Needs.RELU, Needs.PAIRS_OF_CLASSES},
    define=[Define(Gk, table(CLASSES, PARAMETERS, drate(L, j, p))), Define(V_far, Gk * Sigma * Gk.T)],
    setting=[*K_LOGITS, POSTERIOR],
    goal=All(*_limits),
    proof=[
        RAY_VARIANCES,
        Let(ray.definition(doffset(layer, j, p))),
        Use(outer_region),
        Use(outer_gradient),
        Have(Eventually(delta, ForAll(CLASSES, Equal(f(j), _line)))),
        Have(Eventually(delta, Equal(g, _far_gradient))),
        Have(
            Eventually(
                delta, ForAll(CLASSES, RIVALS, Equal(entry(V, j, kappa), entry(_far_covariance, j, kappa)))
            ),
            [
                Multiply(Equal(g, _far_gradient), right=Sigma * g.T),
                Multiply(Equal(g, _far_gradient), right=Sigma * _far_gradient.T),
            ],
        ),
        Have(_limits[0], [like(f(j) / delta, rate(L, j), _line / delta)]),
        Have(
            _limits[1],
            [like(_scaled, entry(V_far, j, kappa), entry(_far_covariance, j, kappa) / delta**2)],
            unfold=[V_far],
        ),
        Have(
            _limits[2],
            [
                like(
                    ray.z(j),
                    rate(L, j) / sqrt(c * entry(V_far, j, j)),
                    _line / sqrt(1 + c * entry(_far_covariance, j, j)),
                )
            ],
            unfold=[V_far],
        ),
    ],
    witnesses=[THREE_CLASSES.witness(), _network.witness(k=1)],
)

CLAIMS = [scaling, repaired]

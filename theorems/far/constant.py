"""The certificate's constant for a dense Gauss-Newton posterior."""

from dataclasses import replace

from sympy import Identity, Implies

from farcheck.theorems.language import (
    All,
    Define,
    Equal,
    ForAll,
    Have,
    Multiply,
    Quadratic,
    Use,
    dot,
    entry,
    summed,
    total,
)
from farcheck.theorems.lemmas.logistic import MARGIN_BOUND, margin, u
from farcheck.theorems.notation.binary import POSTERIOR, point
from farcheck.theorems.notation.data import (
    GAUSS_NEWTON,
    LABELS,
    RESIDUAL,
    SENSITIVITY,
    H,
    f_data,
    g_data,
    precision,
)
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import PARAMETERS
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import K, P, Sigma, a, i, m, p, tau, y
from farcheck.theorems.witnesses.exact import ExactNetwork, logistic
from farcheck.theorems.witnesses.examples import N1

_inverse = Equal(Sigma * H, Identity(P))
_head = total(PARAMETERS, entry(a, p) * g_data(i, p))
_from_data = total(DATA, SENSITIVITY * f_data(i) ** 2)
_weighted_gradient = entry(a, p) * (total(DATA, RESIDUAL * g_data(i, p)) + tau * entry(a, p))
_stationary = ForAll(PARAMETERS, Equal(_weighted_gradient, 0))
_cost = SENSITIVITY * f_data(i) ** 2 - RESIDUAL * f_data(i)
_last_layer = ExactNetwork([[[1]], [[1]]], x=[1], data=[([1], 1)], tau=logistic(-1))

constant = point.claim(
    "far.constant",
    title="K² is a sum over the data, and at most 0.659·m where the last layer is stationary",
    source="ours",
    reading="The hypothesis f = aᵀg at each datum says that the posterior covers a linear last layer. "
    "The premise of the second part says that the loss has no slope in any non-zero "
    "last-layer parameter.",
    requires={Needs.ONE_LOGIT, Needs.SEPARATE_HEAD, Needs.TINY_MODEL},
    define=[Define(H, precision(GAUSS_NEWTON))],
    setting=[m >= 1, LABELS, POSTERIOR, _inverse, ForAll(DATA, Equal(f_data(i), _head))],
    goal=All(Equal(K**2, _from_data + tau * dot(a, a)), Implies(_stationary, MARGIN_BOUND * m >= K**2)),
    proof=[
        Quadratic(POSTERIOR, Sigma.I * a),
        Have(Equal(K**2, dot(a, H * a)), [Multiply(_inverse, a.T * Sigma.I, a)]),
        Have(
            Equal(dot(a, H * a), _from_data + tau * dot(a, a)),
            [summed(DATA, Equal(SENSITIVITY * f_data(i) ** 2, SENSITIVITY * _head**2))],
            unfold=[H],
        ),
        Have(
            Implies(_stationary, Equal(K**2, total(DATA, _cost))),
            [
                summed(PARAMETERS, Equal(_weighted_gradient, 0)),
                summed(DATA, Equal(RESIDUAL * f_data(i), RESIDUAL * _head)),
            ],
        ),
        summed(
            DATA,
            _cost <= MARGIN_BOUND,
            Have(Implies(Equal(y(i), 1), _cost <= MARGIN_BOUND), [Use(margin, {u: f_data(i)})]),
            Have(Implies(Equal(y(i), 0), _cost <= MARGIN_BOUND), [Use(margin, {u: -f_data(i)})]),
        ),
    ],
    witnesses=[_last_layer.witness(), replace(N1, tau=1).witness()],
)

CLAIMS = [constant]

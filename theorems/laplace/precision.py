"""The posterior precision is the curvature of the log posterior."""

from dataclasses import replace

from sympy import Identity, Implies, log, symbols

from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Equal,
    Expr,
    ForAll,
    Have,
    Source,
    entry,
    sigmoid,
    slope,
    summed,
    table,
    total,
    when,
)
from farcheck.theorems.notation.data import GAUSS_NEWTON, HESSIAN, H, f2_data, f_data, g_data, precision
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import PARAMETERS
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import P, i, j, matrix, p, q, tau, theta, y
from farcheck.theorems.witnesses.examples import BIASED, N1

H_data = matrix("H_data", P, P, r"H_{\mathrm{data}}", "minus the Hessian of the log likelihood")

_along_p, _along_q = symbols("xi zeta")
_logit = (
    f_data(i) + _along_p * g_data(i, p) + _along_q * g_data(i, q) + _along_p * _along_q * f2_data(i, p, q)
)
_log_likelihood = y(i) * log(sigmoid(_logit)) + (1 - y(i)) * log(1 - sigmoid(_logit))
_moved = entry(theta, j) + when(Equal(j, p), _along_p) + when(Equal(j, q), _along_q)
_log_prior = -tau / 2 * total((j, P), _moved**2)


def _second(value: Expr) -> Expr:
    return slope(slope(value, _along_p, 0), _along_q, 0)


def _hessian(value: Expr) -> Expr:
    return table(PARAMETERS, (q, P), -_second(value))


_linear = ForAll(DATA, PARAMETERS, (q, P), Equal(f2_data(i, p, q), 0))

posterior_precision = Claim(
    "laplace.precision",
    title="The posterior precision is the likelihood's curvature plus τI",
    source=Source("review", "2.2"),
    reading="Parameter p moves by ξ and parameter q by ζ. Each logit is written to the order that the mixed "
    "derivative sees. For the last layer the logits are linear, and their gradients are the features.",
    requires={Needs.ONE_LOGIT, Needs.TINY_MODEL},
    define=[
        Define(H_data, _hessian(total(DATA, _log_likelihood))),
        Define(H, _hessian(total(DATA, _log_likelihood) + _log_prior)),
    ],
    goal=All(
        Equal(H, H_data + tau * Identity(P)),
        Equal(H, precision(HESSIAN)),
        Implies(_linear, Equal(H, precision(GAUSS_NEWTON))),
    ),
    proof=[
        Have(Equal(H, H_data + tau * Identity(P)), unfold=[H, H_data]),
        Have(
            ForAll(PARAMETERS, (q, P), Equal(entry(H_data, p, q), total(DATA, HESSIAN))),
            [summed(DATA, Equal(-_second(_log_likelihood), HESSIAN))],
        ),
        Have(
            Implies(
                _linear, ForAll(PARAMETERS, (q, P), Equal(total(DATA, HESSIAN), total(DATA, GAUSS_NEWTON)))
            ),
            [summed(DATA, Equal(HESSIAN, GAUSS_NEWTON))],
        ),
    ],
    witnesses=[N1.witness(), replace(BIASED, covariance=None).witness()],
    effort=1,
)

CLAIMS = [posterior_precision]

"""The mean and covariance of the linearised logits."""

from dataclasses import replace

from sympy import Implies, Matrix

from farcheck.theorems import facts
from farcheck.theorems.facts import E, has_value, omega
from farcheck.theorems.language import (
    All,
    Define,
    Equal,
    Expr,
    ForAll,
    Have,
    Multiply,
    Source,
    Step,
    Use,
    column,
    component,
    entry,
    summed,
    total,
    when,
)
from farcheck.theorems.notation.classes import CLASSES, RIVALS, point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import PARAMETERS
from farcheck.theorems.notation.symbols import P, Sigma, family, i, j, kappa, matrix, p, q, theta
from farcheck.theorems.witnesses.examples import THREE_CLASSES

root = matrix("root", P, P, "R", "a factor of Σ, so that θ + Rω follows the posterior")
step = matrix("step", P, 1, r"\Delta", "any change of the parameters")
mean = family("mean", 1, r"\mu", "the linearised logits' mean")
covariance = family("covariance", 2, "C", "the linearised logits' covariance")

f, g, V = point.f, point.g, point.V
_logits = column(CLASSES, f(j))
_factored = Equal(Sigma, root * root.T)


def _loading(own: Expr, index: Expr) -> Expr:
    return entry(g * root, own, index)


def _change(own: Expr) -> Expr:
    return total(PARAMETERS, _loading(own, p) * component(omega, p))


def _linear(constant: Expr, weights: Expr, parts: Expr) -> Step:
    where = {facts.scale: constant, facts.B(omega): 1, facts.weight(i): weights, facts.part(i, omega): parts}
    return Use(facts.linear_expectation, {facts.dimension: P, facts.count: P, **where})


_network_root = Matrix([[1, 0, 0], [1, 2, 0], [-1, 1, 3]])
_network = replace(THREE_CLASSES, covariance=(_network_root * _network_root.T).tolist())
_with_one = component(omega, q) * _change(kappa)

linearised = point.claim(
    "laplace.linearised",
    title="The linearised logits have mean f and covariance V",
    source=Source("review", "3.1.1", repeated_in="3.2.2"),
    reading="The last part says that nothing is lost where the logits are linear in θ, as in the last layer.",
    requires={Needs.TINY_MODEL},
    define=[
        Define(mean(j), E(f(j) + _change(j), P), CLASSES),
        Define(covariance(j, kappa), E(_change(j) * _change(kappa), P), CLASSES, RIVALS),
    ],
    setting=[_factored],
    goal=All(
        ForAll(CLASSES, Equal(mean(j), f(j))),
        ForAll(CLASSES, RIVALS, Equal(covariance(j, kappa), entry(V, j, kappa))),
        Implies(Equal(_logits, g * theta), Equal(g * (theta + step), _logits + g * step)),
    ),
    proof=[
        Use(facts.moments, {facts.dimension: P}),
        Have(
            ForAll(CLASSES, has_value(E(f(j) + _change(j), P), f(j))),
            [
                _linear(f(j), _loading(j, i), component(omega, i)),
                summed(PARAMETERS, Equal(_loading(j, p) * E(component(omega, p), P), 0)),
            ],
        ),
        Have(
            ForAll(RIVALS, (q, P), has_value(E(_with_one, P), _loading(kappa, q))),
            [
                _linear(0, _loading(kappa, i), component(omega, q) * component(omega, i)),
                summed(
                    PARAMETERS,
                    Equal(
                        _loading(kappa, p) * E(component(omega, q) * component(omega, p), P),
                        _loading(kappa, p) * when(Equal(p, q), 1),
                    ),
                ),
            ],
        ),
        Multiply(_factored, g, g.T),
        Have(
            ForAll(CLASSES, RIVALS, has_value(E(_change(j) * _change(kappa), P), entry(V, j, kappa))),
            [
                _linear(0, _loading(j, i), component(omega, i) * _change(kappa)),
                summed((q, P), Equal(_loading(j, q) * E(_with_one, P), _loading(j, q) * _loading(kappa, q))),
            ],
        ),
    ],
    witnesses=[_network.witness(root=_network_root.tolist(), step=[1, -2, 3])],
)

CLAIMS = [linearised]

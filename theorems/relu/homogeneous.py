"""Without biases, a ReLU network and its gradient scale with the input."""

from sympy import Implies

from farcheck.theorems.language import (
    All,
    Equal,
    Expr,
    ForAll,
    Have,
    Induct,
    Multiply,
    Source,
    Use,
    summed,
)
from farcheck.theorems.notation.binary import ONE_LOGIT, POSTERIOR, at, ray
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import (
    LAYERS,
    NO_BIASES,
    PARAMETERS,
    UNITS,
    N,
    W,
    activation,
    dh,
    dW,
    h,
    leaky,
)
from farcheck.theorems.notation.symbols import Sigma, delta, j, kappa, layer, p
from farcheck.theorems.witnesses.examples import N1


def _scales(expr: Expr) -> Expr:
    return Equal(expr, delta * at(expr, 1))


_below = (kappa, N(layer + 1))
_unit = h(delta, layer, kappa)

homogeneous = ray.claim(
    "relu.homogeneous",
    title="Without biases, the logit and its gradient scale with the input",
    source=Source("draft", "4", "proof of Theorem 1"),
    reading="The draft uses this in the outer region only. It holds for every δ > 0.",
    requires={Needs.ONE_LOGIT, Needs.RELU, Needs.NO_BIASES},
    setting=ONE_LOGIT,
    assume=[NO_BIASES, delta > 0],
    goal=All(_scales(ray.f), _scales(ray.g)),
    proof=[
        Induct(
            ForAll(LAYERS, UNITS, _scales(h(delta, layer, j))),
            [summed(_below, _scales(W(layer + 1, j, kappa) * activation(layer, _unit)))],
        ),
        Induct(
            ForAll(LAYERS, UNITS, PARAMETERS, _scales(dh(delta, layer, j, p))),
            [
                summed(_below, _scales(dW(layer + 1, j, kappa, p) * activation(layer, _unit))),
                summed(
                    _below,
                    _scales(W(layer + 1, j, kappa) * leaky(layer)(_unit > 0, dh(delta, layer, kappa, p))),
                ),
            ],
        ),
    ],
    witnesses=[N1.witness(delta=3)],
)

scaled_moments = ray.claim(
    "lemma.scaled-moments",
    title="Without biases, the variance scales with the square of the input",
    setting=[*ONE_LOGIT, POSTERIOR],
    assume=[NO_BIASES],
    goal=ForAll(delta, Implies(delta > 0, All(_scales(ray.f), Equal(ray.v, delta**2 * at(ray.v, 1))))),
    proof=[
        Have(
            ForAll(delta, Implies(delta > 0, All(_scales(ray.f), Equal(ray.v, delta**2 * at(ray.v, 1))))),
            [
                Use(homogeneous),
                Multiply(_scales(ray.g), left=ray.g.T * Sigma),
                Multiply(_scales(ray.g), left=delta * at(ray.g, 1).T * Sigma),
            ],
        )
    ],
    witnesses=[N1.witness()],
)

CLAIMS = [homogeneous]

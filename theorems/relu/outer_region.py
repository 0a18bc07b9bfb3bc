"""Far along a ray a ReLU network is affine, and so is its gradient."""

from farcheck.theorems.language import (
    All,
    Equal,
    Eventually,
    ForAll,
    Have,
    Iff,
    Induct,
    Multiply,
    Source,
    Use,
    dot,
    summed,
)
from farcheck.theorems.notation.binary import G0, ONE_LOGIT, POSTERIOR, G, o, ray, s
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import (
    LAYERS,
    ONLY_RELUS,
    PARAMETERS,
    SETTING,
    UNITS,
    N,
    W,
    activation,
    dh,
    doffset,
    drate,
    dW,
    h,
    leaky,
    live,
    offset,
    passed_far,
    rate,
)
from farcheck.theorems.notation.symbols import Sigma, delta, j, kappa, layer, p
from farcheck.theorems.witnesses.examples import BIASED, N1

affine = Equal(h(delta, layer, j), delta * rate(layer, j) + offset(layer, j))
_line = delta * rate(layer, j) + offset(layer, j)
_below = (kappa, N(layer + 1))
_unit = h(delta, layer, kappa)
_activation = delta * activation(layer, rate(layer, kappa)) + passed_far(layer, offset)
_signs_settle = Have(
    ForAll(LAYERS, UNITS, Eventually(delta, Iff(_line > 0, live(layer, j)))),
    note="A line in δ changes its sign at most once.",
)

_READING = (
    "For every x there is a β such that δ ↦ f(δx) is affine for δ ≥ β. "
    "It is stated for every unit; the logits are those of layer L."
)

outer_region = ray.claim(
    "relu.outer-region.general",
    title="Far along a ray, a network with convolutions, leaky ReLUs and pooling is affine",
    source=Source("draft", "4", "Lemma 2"),
    reading=f"{_READING} The draft's §3 says which networks it means.",
    requires={Needs.RELU},
    setting=SETTING,
    goal=Eventually(delta, ForAll(LAYERS, UNITS, affine)),
    proof=[
        _signs_settle,
        Induct(
            ForAll(LAYERS, Eventually(delta, ForAll(UNITS, affine))),
            [
                summed(
                    _below,
                    Equal(
                        W(layer + 1, j, kappa) * activation(layer, _unit),
                        W(layer + 1, j, kappa) * _activation,
                    ),
                )
            ],
        ),
    ],
    witnesses=[BIASED.witness(), N1.witness()],
)

plain = ray.claim(
    "relu.outer-region",
    title="Far along a ray, a ReLU network is affine",
    source=Source("draft", "4", "Lemma 2"),
    reading=_READING,
    requires={Needs.RELU},
    setting=[*SETTING, ONLY_RELUS],
    goal=outer_region.goal,
    proof=[Use(outer_region)],
    witnesses=[BIASED.witness(), N1.witness()],
)

_affine_gradient = Equal(dh(delta, layer, j, p), delta * drate(layer, j, p) + doffset(layer, j, p))
_w, _dw = W(layer + 1, j, kappa), dW(layer + 1, j, kappa, p)
_passed = [passed_far(layer, part, p) for part in (drate, doffset)]

outer_gradient = ray.claim(
    "lemma.outer-gradient",
    title="Far along a ray, the gradient is affine",
    setting=SETTING,
    goal=Eventually(delta, ForAll(LAYERS, UNITS, PARAMETERS, _affine_gradient)),
    proof=[
        Use(outer_region),
        _signs_settle,
        Induct(
            ForAll(LAYERS, Eventually(delta, ForAll(UNITS, PARAMETERS, _affine_gradient))),
            [
                summed(_below, Equal(_dw * activation(layer, _unit), _dw * _activation)),
                summed(
                    _below,
                    Equal(
                        _w * leaky(layer)(_unit > 0, dh(delta, layer, kappa, p)),
                        _w * (delta * _passed[0] + _passed[1]),
                    ),
                ),
            ],
        ),
    ],
    witnesses=[N1.witness()],
)

_far_gradient = delta * G + G0
_gradient_is_affine = Equal(ray.g, _far_gradient)

outer_moments = ray.claim(
    "lemma.outer-moments",
    title="Far along a ray, the logit is affine and its variance quadratic",
    setting=[*ONE_LOGIT, POSTERIOR],
    goal=Eventually(
        delta,
        All(
            Equal(ray.f, delta * s + o),
            _gradient_is_affine,
            Equal(ray.v, delta**2 * dot(G, Sigma * G) + 2 * delta * dot(G, Sigma * G0) + dot(G0, Sigma * G0)),
        ),
    ),
    proof=[
        Use(outer_region),
        Use(outer_gradient),
        Have(Eventually(delta, Equal(ray.f, delta * s + o))),
        Have(Eventually(delta, _gradient_is_affine)),
        Have(
            Eventually(delta, Equal(ray.v, dot(_far_gradient, Sigma * _far_gradient))),
            [
                Multiply(_gradient_is_affine, left=ray.g.T * Sigma),
                Multiply(_gradient_is_affine, left=_far_gradient.T * Sigma),
            ],
        ),
    ],
    witnesses=[N1.witness()],
)

CLAIMS = [plain, outer_region]

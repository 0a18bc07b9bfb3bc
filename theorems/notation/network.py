"""A ReLU network in the draft's wide sense, its gradient, and its affine form far along a ray.

Layer l = 0 … L has N(l + 1) units, and layer L holds the logits. A hidden unit passes its value h on if
h > 0, and otherwise `leak` times h. The gradient is the chain rule, with the slope `leak` at h = 0.

Every layer of the draft's class can be written in this form:

- A ReLU has the leak 0, and a leaky ReLU has any other.
- A unit with the leak 1 is linear. Such units carry values past a layer, as a residual sum needs.
- A convolution, an average and a batch normalisation in evaluation mode are particular matrices W.
- Max pooling is built from max(a, b) = a + r(b − a).

`dW` and `db` are any numbers. So the posterior may cover any subset of the weights, and one parameter may
stand in many entries of W, as in a convolution.
"""

from collections.abc import Callable

import sympy as sp

from farcheck.theorems.language import All, Define, Equal, Expr, ForAll, entry, relu, total, when
from farcheck.theorems.notation.symbols import P, delta, family, j, kappa, layer, n, number, p, x

L = number("L", "L", "the number of hidden layers", whole=True)
N = family("N", 1, "N", "the widths, from the input's to the output's", whole=True)
W = family("W", 3, "W^{(#1)}", "the weights, by layer, unit and input")
b = family("b", 2, "b^{(#1)}", "the biases, by layer and unit; 0 where there is none")
dW = family("dW", 4, r"\partial_{#4} W^{(#1)}", "a weight's derivative in a posterior parameter")
db = family("db", 3, r"\partial_{#3} b^{(#1)}", "a bias's derivative in a posterior parameter")
leak = family("leak", 2, r"\gamma^{(#1)}", "a unit's slope below 0: 0 for a ReLU, and 1 for a linear unit")

h = family("h", 3, "h^{(#2)}_{#3}(#1 x)", "a unit's value before its activation")
dh = family("dh", 4, r"\partial_{#4} h^{(#2)}_{#3}(#1 x)", "its derivative in a posterior parameter")
rate = family("rate", 2, "s^{(#1)}", "a unit's slope in δ, far along the ray")
offset = family("offset", 2, "o^{(#1)}", "a unit's offset, far along the ray")
drate = family("drate", 3, r"\partial_{#3} s^{(#1)}", "the slope's derivative in a posterior parameter")
doffset = family("doffset", 3, r"\partial_{#3} o^{(#1)}", "the offset's derivative in a posterior parameter")

LAYERS, UNITS, PARAMETERS = (layer, L + 1), (j, N(layer + 1)), (p, P)
SETTING = [L >= 0]
NO_BIASES = ForAll(LAYERS, UNITS, All(Equal(b(layer, j), 0), ForAll(PARAMETERS, Equal(db(layer, j, p), 0))))


ONLY_RELUS = ForAll((layer, L), UNITS, Equal(leak(layer, j), 0))

Gate = Callable[[Expr, Expr], Expr]
"""Takes the condition under which a unit is active and a value, and gives what the unit passes on."""


def leaky(level: Expr) -> Gate:
    """The gate of unit κ in this layer."""
    return lambda active, value: when(active, value, leak(level, kappa) * value)


def activation(level: Expr, value: Expr) -> Expr:
    """What unit κ of this layer passes on, if its own value is `value`."""
    return leaky(level)(value > 0, value)


def by_layer(first: Expr, later: Expr, width: Callable[[Expr], Expr] = N) -> Expr:
    """The sum over a unit's inputs κ: of `first` in layer 0, and of `later` above it."""
    return when(layer <= 0, total((kappa, n), first), total((kappa, width(layer)), later))


def recursion(value: Expr, extra: Expr) -> Expr:
    """Add `extra` to both cases of a `by_layer`, which keeps the form that a recursive definition needs."""
    _, test, first, later = value.args
    return when(test, first + extra, later + extra)


def forward(
    unit: Callable[[Expr, Expr], Expr],
    source: Expr,
    weight: Expr = W,
    bias: Expr = b,
    width: Expr = N,
    leaks: bool = False,
) -> Expr:
    """Unit j of layer l, where `source` is coordinate κ of the input. Without `leaks` all units are ReLUs."""
    w, below = weight(layer, j, kappa), unit(layer - 1, kappa)
    passed = activation(layer - 1, below) if leaks else relu(below)
    return recursion(by_layer(w * source, w * passed, width), bias(layer, j))


def backward(
    unit: Callable[[Expr, Expr], Expr],
    change: Callable[[Expr, Expr], Expr],
    source: Expr,
    weights: tuple[Expr, Expr, Expr] = (W, dW, db),
    width: Expr = N,
    leaks: bool = False,
) -> Expr:
    """The derivative of `forward` in parameter p; `change` is that of the units below."""
    w, dw, below = weights[0](layer, j, kappa), weights[1](layer, j, kappa, p), unit(layer - 1, kappa)
    passed, gate = (activation(layer - 1, below), leaky(layer - 1)) if leaks else (relu(below), when)
    later = dw * passed + w * gate(below > 0, change(layer - 1, kappa))
    return recursion(by_layer(dw * source, later, width), weights[2](layer, j, p))


def live(level: Expr, unit: Expr) -> Expr:
    """The formula that says that a unit is active far along the ray."""
    return sp.Or(rate(level, unit) > 0, All(Equal(rate(level, unit), 0), offset(level, unit) > 0))


def passed_far(level: Expr, part: Callable[..., Expr], *more: Expr) -> Expr:
    """What unit κ of this layer passes on far along the ray, of its offset or of a derivative."""
    return leaky(level)(live(level, kappa), part(level, kappa, *more))


_w, _dw, _x = W(layer, j, kappa), dW(layer, j, kappa, p), entry(x, kappa)
_rate, _offset = activation(layer - 1, rate(layer - 1, kappa)), passed_far(layer - 1, offset)

DEFINITIONS = [
    Define(h(delta, layer, j), forward(lambda *at: h(delta, *at), delta * _x, leaks=True), LAYERS, UNITS),
    Define(
        dh(delta, layer, j, p),
        backward(lambda *at: h(delta, *at), lambda *at: dh(delta, *at, p), delta * _x, leaks=True),
        *(LAYERS, UNITS, PARAMETERS),
    ),
    Define(rate(layer, j), by_layer(_w * _x, _w * _rate), LAYERS, UNITS),
    Define(
        offset(layer, j),
        when(layer <= 0, b(layer, j), total((kappa, N(layer)), _w * _offset) + b(layer, j)),
        *(LAYERS, UNITS),
    ),
    Define(
        drate(layer, j, p),
        by_layer(_dw * _x, _dw * _rate + _w * passed_far(layer - 1, drate, p)),
        *(LAYERS, UNITS, PARAMETERS),
    ),
    Define(
        doffset(layer, j, p),
        when(
            layer <= 0,
            db(layer, j, p),
            total((kappa, N(layer)), _dw * _offset + _w * passed_far(layer - 1, doffset, p))
            + db(layer, j, p),
        ),
        *(LAYERS, UNITS, PARAMETERS),
    ),
]

"""A one-logit network and its widening at the training inputs, and their regularised losses."""

from sympy import exp, log

from farcheck.theorems.language import Define, Equal, Expr, entry, sigmoid, total
from farcheck.theorems.notation.network import LAYERS, PARAMETERS, UNITS, L, N, W, b, backward, forward
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import X, family, i, j, kappa, layer, matrix, number, p, tau, theta, y
from farcheck.theorems.notation.widening import WEIGHTS, WIDE_UNITS, WIDER, Nw, Pw, Ww, bw

unit = family("unit", 3, "h^{(#2)}_{#3}(X_{#1})", "a unit's value at a training input, before the ReLU")
wide_unit = family("wide_unit", 3, r"\tilde h^{(#2)}_{#3}(X_{#1})", "the same in the widened network")
dunit = family("dunit", 4, r"\partial_{#4} h^{(#2)}_{#3}(X_{#1})", "a unit's derivative in a parameter")
dwide = family("dwide", 4, r"\partial_{#4} \tilde h^{(#2)}_{#3}(X_{#1})", "the same in the widened network")
dWw = family("dWw", 4, r"\partial_{#4} \tilde W^{(#1)}", "1 if this widened weight is that parameter, else 0")
dbw = family("dbw", 3, r"\partial_{#3} \tilde b^{(#1)}", "1 if this widened bias is that parameter, else 0")
thetaw = matrix("thetaw", Pw, 1, r"\tilde\theta", "the widened network's parameters")
loss_gradient = family(
    "loss_gradient", 1, r"\partial_{#1} \mathcal{L}", "the regularised loss's derivative in a parameter"
)
wide_loss_gradient = family(
    "wide_loss_gradient", 1, r"\partial_{#1} \tilde{\mathcal{L}}", "the same for the widened network"
)
loss = number("loss", r"\mathcal{L}", "the regularised loss")
wide_loss = number("wide_loss", r"\tilde{\mathcal{L}}", "the widened network's regularised loss")

SETTING = [*WIDER, Equal(N(L + 1), 1)]
WIDE_PARAMETERS = (p, Pw)


def misfit(logit: Expr) -> Expr:
    """Minus the log likelihood of datum i."""
    return log(1 + exp(logit)) - y(i) * logit


def misfit_gradient(value: Expr, change: Expr) -> Expr:
    """The derivative of the summed `misfit`. `value` gives the units, and `change` the logit's derivative."""
    return total(DATA, (sigmoid(value(i, L, 0)) - y(i)) * change)


def squares(weight: Expr, bias: Expr, width: Expr) -> Expr:
    """The squared length of unit j's incoming weights and bias."""
    return total((kappa, width(layer)), weight(layer, j, kappa) ** 2) + bias(layer, j) ** 2


_source = X(i, kappa)

DEFINITIONS = [
    *WEIGHTS,
    Define(unit(i, layer, j), forward(lambda *at: unit(i, *at), _source), DATA, LAYERS, UNITS),
    Define(
        wide_unit(i, layer, j),
        forward(lambda *at: wide_unit(i, *at), _source, Ww, bw, Nw),
        *(DATA, LAYERS, WIDE_UNITS),
    ),
    Define(
        dunit(i, layer, j, p),
        backward(lambda *at: unit(i, *at), lambda *at: dunit(i, *at, p), _source),
        *(DATA, LAYERS, UNITS, PARAMETERS),
    ),
    Define(
        dwide(i, layer, j, p),
        backward(lambda *at: wide_unit(i, *at), lambda *at: dwide(i, *at, p), _source, (Ww, dWw, dbw), Nw),
        *(DATA, LAYERS, WIDE_UNITS, WIDE_PARAMETERS),
    ),
    Define(loss_gradient(p), misfit_gradient(unit, dunit(i, L, 0, p)) + tau * entry(theta, p), PARAMETERS),
    Define(
        wide_loss_gradient(p),
        misfit_gradient(wide_unit, dwide(i, L, 0, p)) + tau * entry(thetaw, p),
        WIDE_PARAMETERS,
    ),
    Define(loss, total(DATA, misfit(unit(i, L, 0))) + tau / 2 * total(LAYERS, UNITS, squares(W, b, N))),
    Define(
        wide_loss,
        total(DATA, misfit(wide_unit(i, L, 0))) + tau / 2 * total(LAYERS, WIDE_UNITS, squares(Ww, bw, Nw)),
    ),
]

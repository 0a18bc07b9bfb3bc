"""What inactive units do to the loss and its gradient."""

from dataclasses import replace

from sympy import Implies

from farcheck.theorems.inactive import same_function
from farcheck.theorems.language import (
    All,
    Define,
    Equal,
    ForAll,
    Have,
    Induct,
    Source,
    Termwise,
    Use,
    column,
    entry,
    relu,
    sigmoid,
    summed,
    total,
    when,
)
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import LAYERS, PARAMETERS, UNITS, L, N, W, b
from farcheck.theorems.notation.place import DATA, with_definitions
from farcheck.theorems.notation.symbols import X, i, j, kappa, layer, n, number, p, tau, x, y
from farcheck.theorems.notation.training import (
    DEFINITIONS,
    SETTING,
    WIDE_PARAMETERS,
    dbw,
    dwide,
    dWw,
    loss,
    loss_gradient,
    misfit,
    misfit_gradient,
    squares,
    thetaw,
    unit,
    wide_loss,
    wide_loss_gradient,
    wide_unit,
)
from farcheck.theorems.notation.widening import OLD, WIDE_UNITS, Nw, Pw, U, Ww, bw, ub, widened
from farcheck.theorems.witnesses.exact import ExactNetwork, logistic
from farcheck.theorems.witnesses.examples import SILENT, SILENT_WIDE

which = number("which", "p^*", "one of the widened network's parameters", whole=True)
new_squares = number(
    "new_squares", r"\lVert U \rVert^2", "the squared length of the new units' incoming weights"
)

_data = [([1], 1), ([-2], 0)]
_narrow, _wide = (replace(each, data=_data, subset="all") for each in (SILENT, SILENT_WIDE))
_INPUTS = (kappa, Nw(layer))
_unmoved = ForAll(LAYERS, UNITS, Equal(dwide(i, layer, j, which), 0))
_passed = when(wide_unit(i, layer, kappa) > 0, dwide(i, layer, kappa, which))

zero_gradient = with_definitions(
    "inactive.zero-gradient",
    DEFINITIONS,
    title="The logit and the data loss have no gradient in the new units' incoming weights",
    source=Source("draft", "1"),
    reading="The hypothesis says that the parameter is no weight or bias of an old unit. "
    "The training inputs are arbitrary, so the first part holds at any input. "
    "The regularised loss does have a gradient there, τ times the weight.",
    requires={Needs.INACTIVE_UNITS, Needs.ONE_LOGIT, Needs.RELU},
    setting=SETTING,
    assume=[
        All(which >= 0, which < Pw),
        ForAll(
            LAYERS,
            UNITS,
            All(ForAll(_INPUTS, Equal(dWw(layer, j, kappa, which), 0)), Equal(dbw(layer, j, which), 0)),
        ),
    ],
    goal=All(
        ForAll(DATA, Equal(dwide(i, L, 0, which), 0)),
        Equal(misfit_gradient(wide_unit, dwide(i, L, 0, which)), 0),
        Equal(wide_loss_gradient(which), tau * entry(thetaw, which)),
    ),
    proof=[
        Have(
            ForAll(DATA, Equal(dwide(i, L, 0, which), 0)),
            [
                Induct(
                    _unmoved,
                    base=[summed((kappa, n), Equal(dWw(0, j, kappa, which) * X(i, kappa), 0))],
                    by=[
                        summed(
                            (kappa, Nw(layer + 1)),
                            Equal(dWw(layer + 1, j, kappa, which) * relu(wide_unit(i, layer, kappa)), 0),
                        ),
                        summed(
                            (kappa, Nw(layer + 1)),
                            Equal(Ww(layer + 1, j, kappa) * _passed, 0),
                            note="An old unit below does not move, and a new one has the weight 0.",
                        ),
                    ],
                )
            ],
        ),
        summed(DATA, Equal((sigmoid(wide_unit(i, L, 0)) - y(i)) * dwide(i, L, 0, which), 0)),
    ],
    witnesses=[widened(_narrow, _wide, which=1), widened(_narrow, _wide, which=4)],
)

_new = when(OLD, 0, squares(U, ub, Nw))
_wide_row, _old_row = (
    total((kappa, width(layer)), each(layer, j, kappa) ** 2) for each, width in [(Ww, Nw), (W, N)]
)
_by_units = Equal(total(WIDE_UNITS, squares(Ww, bw, Nw) - _new), total(UNITS, squares(W, b, N)))

restriction = with_definitions(
    "inactive.restriction",
    DEFINITIONS,
    title="The widened loss is the old loss plus the prior on the new incoming weights",
    source=Source("draft", "1.1"),
    reading="So with the new weights at 0, the widened loss in the old parameters is the old loss.",
    requires={Needs.INACTIVE_UNITS, Needs.ONE_LOGIT, Needs.RELU},
    define=[Define(new_squares, total(LAYERS, WIDE_UNITS, _new))],
    setting=SETTING,
    goal=Equal(wide_loss, loss + tau * new_squares / 2),
    proof=[
        summed(
            DATA,
            Equal(misfit(wide_unit(i, L, 0)), misfit(unit(i, L, 0))),
            Use(same_function.repaired, {x: column((kappa, n), X(i, kappa))}, at=i),
        ),
        summed(
            LAYERS,
            _by_units,
            Termwise(
                _by_units,
                [
                    Have(Implies(OLD, Equal(_wide_row, _old_row)), [Termwise(Equal(_wide_row, _old_row))]),
                    Have(
                        Implies(~OLD, Equal(_wide_row, total(_INPUTS, U(layer, j, kappa) ** 2))),
                        [summed(_INPUTS, Equal(Ww(layer, j, kappa) ** 2, U(layer, j, kappa) ** 2))],
                    ),
                ],
            ),
        ),
    ],
    witnesses=[widened(_narrow, _wide)],
)

_stationary = ExactNetwork([[[1]], [[1]], [[1]]], x=[1], data=[([1], 1)], subset="all", tau=logistic(-1))

still_a_mode = with_definitions(
    "inactive.still-a-mode",
    DEFINITIONS,
    title="The widened network is still a stationary point of the regularised loss",
    source="ours",
    fault="substantive",
    reading="The draft does not claim this, but a Laplace approximation at the widened network needs it. "
    "The symbols with a tilde are those of the widened network, and the witness is such a network.",
    setting=[*SETTING, tau > 0],
    assume=[ForAll(PARAMETERS, Equal(loss_gradient(p), 0))],
    goal=ForAll(WIDE_PARAMETERS, Equal(wide_loss_gradient(p), 0)),
    witnesses=[
        widened(
            _stationary,
            replace(_stationary, weights=[[[1]], [[1], [1]], [[1, 0]]]),
            "The prior pulls on the new unit's incoming weight, and the data on its outgoing one.",
            show=[wide_loss_gradient(2), wide_loss_gradient(4)],
        )
    ],
    remark="Treat the widened posterior as a Gaussian chosen for its variance, "
    "not as an expansion at a mode.",
)

CLAIMS = [zero_gradient, restriction, still_a_mode]

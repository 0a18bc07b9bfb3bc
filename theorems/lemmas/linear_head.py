"""Where the posterior covers the last layer, the logits are linear in it: f = aᵀg."""

from sympy import Implies

from farcheck.theorems.language import (
    All,
    Equal,
    Expr,
    ForAll,
    Have,
    Induct,
    Termwise,
    entry,
    summed,
    total,
    when,
)
from farcheck.theorems.notation.binary import ray
from farcheck.theorems.notation.network import (
    LAYERS,
    PARAMETERS,
    SETTING,
    UNITS,
    L,
    N,
    W,
    activation,
    b,
    db,
    dh,
    dW,
    h,
    leak,
    leaky,
)
from farcheck.theorems.notation.symbols import a, delta, j, kappa, layer, n, p, x
from farcheck.theorems.witnesses.examples import N1


def _along(change: Expr) -> Expr:
    """The derivative in the direction a."""
    return total(PARAMETERS, entry(a, p) * change)


def _last(level: Expr, value: Expr) -> Expr:
    return when(Equal(level, L), value)


def _weights(level: Expr, factor: Expr = 1) -> Expr:
    return Equal(_along(dW(level, j, kappa, p)) * factor, _last(level, W(level, j, kappa)) * factor)


def _units(level: Expr) -> Expr:
    return Equal(_along(dh(delta, level, j, p)), _last(level, h(delta, level, j)))


def _cases(level: Expr, width: Expr, source: Expr) -> list[Have]:
    """The weights' share, in the last layer and below it."""
    span, change = (kappa, width), _along(dW(level, j, kappa, p)) * source
    return [
        Have(
            Implies(premise, Equal(total(span, change), value)), [Termwise(Equal(total(span, change), value))]
        )
        for premise, value in [(Equal(level, L), total(span, W(level, j, kappa) * source)), (level < L, 0)]
    ]


def _spelt(level: Expr, body: Expr) -> Have:
    return summed(
        PARAMETERS, Equal(entry(a, p) * dh(delta, level, j, p), entry(a, p) * (body + db(level, j, p)))
    )


_unit, _below = h(delta, layer, kappa), (kappa, N(layer + 1))
_passed = leaky(layer)(_unit > 0, dh(delta, layer, kappa, p))
_leaked = _along(leak(layer, kappa) * dh(delta, layer, kappa, p))
_input = delta * entry(x, kappa)

COVERS_HEAD = [
    Equal(N(0), n),
    ForAll(
        LAYERS,
        UNITS,
        All(
            ForAll((kappa, N(layer)), _weights(layer)),
            Equal(_along(db(layer, j, p)), _last(layer, b(layer, j))),
        ),
    ),
]
"""a holds the last layer's parameters, all of which are in the posterior, and is 0 elsewhere."""

linear_head = ray.claim(
    "lemma.linear-head",
    title="The logits' derivative in the direction of the last layer's own parameters is the logits",
    setting=[*SETTING, *COVERS_HEAD],
    goal=ForAll(LAYERS, UNITS, _units(layer)),
    proof=[
        Induct(
            ForAll(LAYERS, UNITS, _units(layer)),
            base=[_spelt(0 * L, total((kappa, n), dW(0, j, kappa, p) * _input)), *_cases(0 * L, n, _input)],
            by=[
                _spelt(
                    layer + 1,
                    total(
                        _below,
                        dW(layer + 1, j, kappa, p) * activation(layer, _unit)
                        + W(layer + 1, j, kappa) * _passed,
                    ),
                ),
                *_cases(layer + 1, N(layer + 1), activation(layer, _unit)),
                Termwise(
                    Equal(total(_below, W(layer + 1, j, kappa) * _along(_passed)), 0),
                    [
                        Have(
                            Implies(_unit > 0, Equal(_along(_passed), _along(dh(delta, layer, kappa, p)))),
                            [Termwise(Equal(_along(_passed), _along(dh(delta, layer, kappa, p))))],
                        ),
                        Have(
                            Implies(_unit <= 0, Equal(_along(_passed), _leaked)),
                            [Termwise(Equal(_along(_passed), _leaked))],
                        ),
                    ],
                ),
            ],
        )
    ],
    witnesses=[N1.witness(delta=3)],
)

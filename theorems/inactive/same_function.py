"""Inactive units leave the network's function as it was."""

from dataclasses import replace

from farcheck.theorems.language import (
    Claim,
    Equal,
    ForAll,
    Induct,
    Source,
    Termwise,
    Use,
    entry,
    relu,
    summed,
    total,
)
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import LAYERS, UNITS, L, N, W
from farcheck.theorems.notation.symbols import j, kappa, layer, n, x
from farcheck.theorems.notation.widening import (
    SAME_LOGITS,
    UNITS_AT_X,
    WEIGHTS,
    WIDER,
    Nw,
    Ww,
    unit,
    weights,
    wide_unit,
    widened,
)
from farcheck.theorems.witnesses.exact import ExactNetwork
from farcheck.theorems.witnesses.examples import NARROW, WIDE

_two_units = ExactNetwork([[[1], [1]], [[1, 1]]], x=[1])
_one_more = ExactNetwork([[[1], [1], [1]], [[1, 0, 0]]], x=[1])

same_function = Claim(
    "inactive.same-function",
    title="With the printed index, inactive units keep the function",
    source=Source("draft", "1"),
    fault="slip",
    reading="The draft sets (Wᵢ)ⱼₖ = 0 for k > Nᵢ₋₁, but Wᵢ has Nᵢ old columns.",
    define=[*weights(kept=N(layer - 1)), *UNITS_AT_X],
    setting=WIDER,
    goal=SAME_LOGITS,
    witnesses=[
        widened(
            _two_units,
            _one_more,
            "The printed index also zeroes the weight of the second old unit.",
            show=[unit(L, 0), wide_unit(L, 0)],
        )
    ],
    remark="Zero the columns k > Nᵢ.",
    effort=1,
)

_old_units_agree = ForAll(LAYERS, UNITS, Equal(wide_unit(layer, j), unit(layer, j)))

old_units = Claim(
    "lemma.old-units",
    title="Inactive units change no old unit",
    define=[*WEIGHTS, *UNITS_AT_X],
    setting=WIDER,
    goal=_old_units_agree,
    proof=[
        Induct(
            _old_units_agree,
            base=[
                summed((kappa, n), Equal(Ww(0, j, kappa) * entry(x, kappa), W(0, j, kappa) * entry(x, kappa)))
            ],
            by=[
                Termwise(
                    Equal(
                        total(
                            (kappa, Nw(layer + 1)), Ww(layer + 1, j, kappa) * relu(wide_unit(layer, kappa))
                        ),
                        total((kappa, N(layer + 1)), W(layer + 1, j, kappa) * relu(unit(layer, kappa))),
                    ),
                    note="The terms for the new units are 0.",
                )
            ],
        )
    ],
    effort=1,
)

_live_head = [[[1]], [[2]], [[3]]], [[[1], [3]], [[2, 0], [1, -1]], [[3, 0]]]

repaired = Claim(
    "inactive.same-function.repaired",
    title="Inactive units keep the function, at any depth and width",
    reading="Only the old units need ignore the new ones; a new unit may read any unit below it.",
    requires={Needs.INACTIVE_UNITS, Needs.RELU},
    define=old_units.define,
    setting=WIDER,
    goal=SAME_LOGITS,
    proof=[Use(old_units)],
    witnesses=[widened(replace(NARROW, weights=_live_head[0]), replace(WIDE, weights=_live_head[1]))],
    effort=1,
)

CLAIMS = [same_function, repaired]

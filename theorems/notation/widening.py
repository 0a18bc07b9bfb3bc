"""A network with inactive units added, layer by layer and as a last-layer posterior."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Identity, ZeroMatrix, eye

from farcheck.theorems.language import All, Define, Definite, Equal, Expr, ForAll, dot, entry, when
from farcheck.theorems.notation.network import LAYERS, UNITS, L, N, W, b, forward
from farcheck.theorems.notation.symbols import P, family, j, kappa, layer, matrix, n, number, x
from farcheck.theorems.witnesses.exact import ExactNetwork, NetworkWitness

Nw = family("Nw", 1, r"\tilde N", "the widths with the new units", whole=True)
U = family("U", 3, "U^{(#1)}", "the new units' incoming weights, which are free")
ub = family("ub", 2, "u^{(#1)}", "the new units' biases, which are free")
Ww = family("Ww", 3, r"\tilde W^{(#1)}", "the widened network's weights")
bw = family("bw", 2, r"\tilde b^{(#1)}", "the widened network's biases")
unit = family("unit", 2, "h^{(#1)}", "a unit's value at x, before the ReLU")
wide_unit = family("wide_unit", 2, r"\tilde h^{(#1)}", "the same in the widened network")

WIDE_UNITS = (j, Nw(layer + 1))
WIDER = [
    L >= 0,
    All(Equal(N(0), n), Equal(Nw(0), n), Equal(Nw(L + 1), N(L + 1))),
    ForAll(LAYERS, N(layer) <= Nw(layer)),
]
OLD = j < N(layer + 1)
SAME_LOGITS = ForAll((j, N(L + 1)), Equal(wide_unit(L, j), unit(L, j)))


def weights(kept: Expr) -> list[Define]:
    """The widened weights: above the first layer, an old unit ignores its inputs from number `kept` on."""
    old = when(layer <= 0, W(layer, j, kappa), when(kappa < kept, W(layer, j, kappa)))
    return [
        Define(
            Ww(layer, j, kappa), when(OLD, old, U(layer, j, kappa)), LAYERS, WIDE_UNITS, (kappa, Nw(layer))
        ),
        Define(bw(layer, j), when(OLD, b(layer, j), ub(layer, j)), LAYERS, WIDE_UNITS),
    ]


WEIGHTS = weights(kept=N(layer))
UNITS_AT_X = [
    Define(unit(layer, j), forward(unit, entry(x, kappa)), LAYERS, UNITS),
    Define(wide_unit(layer, j), forward(wide_unit, entry(x, kappa), Ww, bw, Nw), LAYERS, WIDE_UNITS),
]

added = number("added", "M", "the number of new last-layer weights", whole=True)
Pw = number("Pw", r"\tilde P", "the number of last-layer parameters with the new units", whole=True)
Hw = matrix("Hw", Pw, Pw, r"\tilde H", "the widened last layer's posterior precision")
phiw = matrix("phiw", Pw, 1, r"\tilde\phi", "the widened network's features at x, with a 1 for the bias")
E = matrix("E", Pw, P, "E", "the unit vectors of the old parameters, side by side")
F = matrix("F", Pw, added, "F", "the unit vectors of the new parameters")
A = matrix("A", P, P, "A", "the old posterior precision")
phi = matrix("phi", P, 1, r"\phi", "the old features")
v_old = number("v_old", "v", "the logit's variance in the old network")
v_new = number("v_new", r"\tilde v", "the logit's variance in the widened network")

SPLIT = [
    Equal(E.T * E, Identity(P)),
    Equal(F.T * F, Identity(added)),
    Equal(F.T * E, ZeroMatrix(added, P)),
    Equal(E * E.T + F * F.T, Identity(Pw)),
]
"""The columns of E and F together are an orthonormal basis: the old coordinates and the new ones."""
POSTERIORS = [Definite(Hw), *SPLIT]
VARIANCES = [
    Define(A, E.T * Hw * E),
    Define(phi, E.T * phiw),
    Define(v_old, dot(phi, A.I * phi)),
    Define(v_new, dot(phiw, Hw.I * phiw)),
]


def widened(
    narrow: ExactNetwork, wide: ExactNetwork, note: str = "", show: Sequence[Expr] = (), **extra: object
) -> NetworkWitness:
    """A network, and the same one with inactive units, as one witness."""
    values = wide.values()
    old = [place in narrow.positions for place in wide.positions]

    def columns(wanted: bool) -> object:
        return eye(len(old))[:, [index for index, each in enumerate(old) if each == wanted]].tolist()

    renamed = {
        "Nw": "N",
        "U": "W",
        "ub": "b",
        "Pw": "P",
        "phiw": "g",
        "thetaw": "theta",
        "dWw": "dW",
        "dbw": "db",
    }
    witness = narrow.witness(
        note,
        show,
        (),
        **{new: values[name] for new, name in renamed.items()},
        added=old.count(False),
        Hw=lambda: wide.precision.tolist(),
        features=values["g_data"],
        E=lambda: columns(True),
        F=lambda: columns(False),
        **extra,
    )
    return replace(witness, wide=wide, extra=tuple(extra))

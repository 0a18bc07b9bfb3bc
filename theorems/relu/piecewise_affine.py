"""The linear regions of a ReLU network are convex, and the network is affine on each."""

from sympy import Rational, Symbol

from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Equal,
    Expr,
    ForAll,
    Iff,
    Induct,
    Source,
    entry,
    summed,
)
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import LAYERS, SETTING, UNITS, L, N, W, activation, forward
from farcheck.theorems.notation.symbols import family, j, kappa, layer, matrix, n, number, x
from farcheck.theorems.witnesses.examples import BIASED

other = matrix("other", n, 1, "x'", "a second input")
share = number("mix", r"\lambda", "the share of the second input in a mixture of the two")
between = family(
    "between", 3, "h^{(#2)}_{#3}(#1)", "a unit's value before its activation, at the input (1 − ξ)x + ξx′"
)

_xi = Symbol("xi")
_input = (1 - _xi) * entry(x, kappa) + _xi * entry(other, kappa)
_HIDDEN = (layer, L)


def _mixed(value: Expr) -> Expr:
    """That a value at the mixture is the mixture of its values at the two inputs."""
    at_mixture, at_first, at_second = (value.xreplace({_xi: each}) for each in (share, 0, 1))
    return Equal(at_mixture, (1 - share) * at_first + share * at_second)


def _same_pattern(place: Expr) -> Expr:
    return ForAll(_HIDDEN, UNITS, Iff(between(place, layer, j) > 0, between(0, layer, j) > 0))


_affine = ForAll(LAYERS, UNITS, _mixed(between(_xi, layer, j)))

piecewise_affine = Claim(
    "relu.piecewise-affine",
    title="The inputs with one pattern of active units form a convex set, on which the network is affine",
    source=Source("draft", "3"),
    reading="Two inputs have the same active units. Then so has every mixture of them, and each unit's value "
    "there is the same mixture of its two values. There are finitely many patterns, so these sets are the "
    "linear regions that Lemma 2 of the draft speaks of.",
    requires={Needs.RELU, Needs.TINY_MODEL},
    define=[
        Define(
            between(_xi, layer, j), forward(lambda *at: between(_xi, *at), _input, leaks=True), LAYERS, UNITS
        )
    ],
    setting=SETTING,
    assume=[All(share >= 0, share <= 1), _same_pattern(1)],
    goal=All(_affine, _same_pattern(share)),
    proof=[
        Induct(
            _affine,
            by=[
                summed(
                    (kappa, N(layer + 1)),
                    _mixed(W(layer + 1, j, kappa) * activation(layer, between(_xi, layer, kappa))),
                    note="The unit below is on at all three inputs, or off at all three.",
                )
            ],
        )
    ],
    witnesses=[BIASED.witness(other=[3, 1], mix=Rational(1, 3))],
    effort=1,
)

CLAIMS = [piecewise_affine]

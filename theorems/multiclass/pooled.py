"""A closed form for several classes that keeps the class."""

from dataclasses import replace

from sympy import Implies, exp

from farcheck.theorems.language import (
    All,
    Define,
    Equal,
    Expr,
    ForAll,
    Have,
    Use,
    sigmoid,
    sqrt,
    summed,
    table,
    total,
)
from farcheck.theorems.lemmas.classes import spread_bounds
from farcheck.theorems.lemmas.predictor import POSITIVE_TEMPERATURE
from farcheck.theorems.notation.binary import POSTERIOR, TEMPERING
from farcheck.theorems.notation.classes import CLASSES, RIVALS, difference_variance, odds, point, spread
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import PARAMETERS
from farcheck.theorems.notation.symbols import Sigma, c, family, i, j, k, kappa, number, p
from farcheck.theorems.witnesses.examples import THREE_CLASSES

shift = number("shift", r"\gamma", "any number, added to every logit")
dshift = family("dshift", 1, r"\partial_{#1}\gamma", "any gradient for it")
spread_shifted = number("spread_shifted", r"\bar v'", "the mean variance after the shift")
p_shifted = family("p_shifted", 1, r"\bar p'", "the pooled probabilities after the shift")

f, V, t, z, probability = point.f, point.V, point.t, point.z_pooled, point.p_pooled
_moved = table(CLASSES, PARAMETERS, point.gradient(j, p) + dshift(p))


def _shifted(own: Expr) -> Expr:
    return (f(own) + shift) / sqrt(1 + c * spread_shifted / t)


_mean = Equal(point.spread, total(CLASSES, RIVALS, difference_variance(V, j, kappa)) / (k * (k - 1)))
_ordered = ForAll(CLASSES, (i, k), Implies(f(j) < f(i), probability(j) < probability(i)))
_invariant = ForAll(CLASSES, Equal(p_shifted(j), probability(j)))
_binary_logit = (f(0) - f(1)) / sqrt(1 + c * difference_variance(V, 0, 1) / t)
_binary = Implies(Equal(k, 2), Equal(probability(0), sigmoid(_binary_logit)))
_two = replace(THREE_CLASSES, weights=[[[1]], [[2], [-1]]], covariance=[[2, 1], [1, 3]])

pooled = point.claim(
    "multiclass.pooled",
    title="The pooled link keeps the class, ignores a common shift, and extends the binary formula",
    source="ours",
    reading="Without tempering, t = 1; nothing in the proof depends on the value of t.",
    requires={Needs.PAIRS_OF_CLASSES, Needs.CLASS_GRADIENTS},
    define=[
        Define(spread_shifted, spread(_moved * Sigma * _moved.T)),
        Define(p_shifted(j), 1 / odds(_shifted), CLASSES),
    ],
    setting=[*TEMPERING, POSTERIOR, k >= 2],
    goal=All(_mean, _ordered, _invariant, _binary),
    proof=[
        POSITIVE_TEMPERATURE,
        Use(spread_bounds),
        Have(Equal(spread_shifted, point.spread), unfold=[spread_shifted, point.spread, V]),
        point.softmax_defined(z),
        point.softmax_defined(_shifted),
        Have(_mean, unfold=[point.spread]),
        Have(
            _ordered,
            [Have(z(j) < z(i)), summed(RIVALS, exp(z(kappa) - z(i)) < exp(z(kappa) - z(j)))],
        ),
        Have(
            _invariant,
            [
                summed(
                    RIVALS,
                    Equal(exp(_shifted(kappa) - _shifted(j)), exp(z(kappa) - z(j))),
                    Have(Equal(_shifted(kappa) - _shifted(j), z(kappa) - z(j))),
                )
            ],
        ),
        Have(
            Implies(Equal(k, 2), Equal(point.spread, difference_variance(V, 0, 1))),
            [Have(Equal(point.spread, difference_variance(V, 0, 1)), unfold=[point.spread, V, Equal(k, 2)])],
        ),
        Have(
            _binary,
            [
                Have(Equal(z(0) - z(1), _binary_logit)),
                Have(Equal(probability(0), sigmoid(z(0) - z(1))), unfold=[probability(j), Equal(k, 2)]),
            ],
        ),
    ],
    witnesses=[THREE_CLASSES.witness(shift=2, dshift=[1, -1, 2]), _two.witness(shift=-1, dshift=[1, 3])],
)

CLAIMS = [pooled]

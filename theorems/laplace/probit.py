"""The probit correction: what it does to a logit, and how far it is from the integral."""

from sympy import Rational

from farcheck.theorems import facts
from farcheck.theorems.facts import E, first
from farcheck.theorems.language import All, Define, Equal, ForAll, Have, Iff, Phi, Source, Use, sigmoid, sqrt
from farcheck.theorems.lemmas.expectation import at_most, integrable
from farcheck.theorems.lemmas.logistic import GAP, gap, probit_gap, u
from farcheck.theorems.lemmas.predictor import VARIANCE
from farcheck.theorems.notation.binary import POSTERIOR, point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import c, number
from farcheck.theorems.witnesses.examples import BIASED, N1

f, v, z = point.f, point.v, point.z

shrinks = point.claim(
    "probit.shrinks",
    title="The probit correction shrinks the logit and keeps its sign",
    source=Source("review", "3.1.1"),
    requires={Needs.ONE_LOGIT},
    setting=[POSTERIOR],
    goal=All(abs(z) <= abs(f), Iff(z > 0, f > 0), Iff(z < 0, f < 0)),
    proof=[VARIANCE],
    witnesses=[BIASED.witness(), N1.witness()],
)

p_exact = number("p_exact", r"p^{*}", "the probability of class 1 by the exact integral over the logit")

_logit = f + sqrt(v) * first
_probit = Phi(sqrt(c) * _logit)
_least, _worst_place = GAP - Rational(1, 10**10), Rational(2763601, 10**6)

error = point.claim(
    "probit.error",
    title="The probit formula is within 0.0354 of the integral",
    source="ours",
    reading="The first two parts place the supremum of |σ(u) − Φ(√c·u)| in [0.0176711886, 0.0176711887].",
    requires={Needs.ONE_LOGIT},
    define=[Define(p_exact, E(sigmoid(_logit), 1))],
    setting=[POSTERIOR],
    goal=All(
        ForAll(u, abs(gap(u)) <= GAP),
        abs(gap(_worst_place)) >= _least,
        abs(p_exact - sigmoid(z)) <= Rational(354, 10**4),
    ),
    proof=[
        VARIANCE,
        Have(ForAll(u, abs(gap(u)) <= GAP), [Use(probit_gap)]),
        Have(abs(gap(_worst_place)) >= _least),
        Have(
            ForAll(facts.omega, abs(sigmoid(_logit) - _probit) <= GAP),
            [Use(probit_gap, {u: _logit})],
        ),
        integrable(sigmoid(_logit)),
        Use(facts.probit_convolution, {facts.shift: sqrt(c) * f, facts.scale: sqrt(c) * sqrt(v)}),
        at_most(sigmoid(_logit), _probit, GAP),
        at_most(_probit, sigmoid(_logit), GAP),
        Have(Equal(sqrt(c) * f / sqrt(1 + (sqrt(c) * sqrt(v)) ** 2), sqrt(c) * z)),
        Have(Equal(E(_probit, 1), Phi(sqrt(c) * z))),
        Have(abs(p_exact - sigmoid(z)) <= 2 * GAP, [Use(probit_gap, {u: z})]),
    ],
    witnesses=[BIASED.witness(), N1.witness()],
)

CLAIMS = [shrinks, error]

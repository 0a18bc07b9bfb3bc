"""With several classes, the exact tempered prediction does not become uniform."""

from sympy import Function, Implies, Rational, Symbol, asin, exp, pi

from farcheck.theorems import facts
from farcheck.theorems.dpt import lemma1
from farcheck.theorems.facts import E, first, omega, second
from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Equal,
    Eventually,
    Expr,
    ForAll,
    Have,
    Integrable,
    Near,
    Tends,
    Use,
    dot,
    entry,
    sqrt,
    when,
)
from farcheck.theorems.lemmas.expectation import integrable
from farcheck.theorems.lemmas.limits import squeezed
from farcheck.theorems.lemmas.predictor import RAY_TEMPERATURE
from farcheck.theorems.notation.binary import POSTERIOR, TEMPERING, at
from farcheck.theorems.notation.classes import K_LOGITS, difference_variance, ray
from farcheck.theorems.notation.network import NO_BIASES
from farcheck.theorems.notation.symbols import delta, family, j, k, number, x
from farcheck.theorems.witnesses.exact import ExactNetwork

_T, _mean, _variance, _draw = Function("T")(delta), Symbol("mu"), Symbol("w"), Symbol("xi")


def _odds(mean: Expr, variance: Expr, draw: Expr, temperature: Expr) -> Expr:
    return exp(delta * (mean + sqrt(variance / temperature) * draw))


_margin = _variance * _draw**2 / (abs(_mean) + 1) ** 2

drowned = Claim(
    "lemma.drowned",
    title="As the temperature vanishes, a negative draw outweighs any mean",
    assume=[ForAll(delta, _T > 0), Tends(delta, _T, 0), _variance > 0, _draw < 0],
    goal=Tends(delta, _odds(_mean, _variance, _draw, _T), 0),
    proof=[
        Near(Tends(delta, _T, 0), _margin),
        Have(Eventually(delta, _mean + sqrt(_variance / _T) * _draw <= -1)),
        Have(Eventually(delta, delta * (_mean + sqrt(_variance / _T) * _draw) <= -delta)),
        squeezed(_odds(_mean, _variance, _draw, _T), 0, exp(-delta)),
    ],
    effort=1,
)

lag = family("lag", 1, r"\mu", "at x, a class's logit less that of the third class")
lag_variance = family("lag_variance", 1, "w", "the variance of that difference")
rho = number("rho", r"\rho", "the correlation of the two differences")
p_third = ray.scalar("p_third", r"p^{*}_t", "the third class's tempered probability by the exact integral")

_V = at(ray.V, 1)
_draws = [first, rho * first + sqrt(1 - rho**2) * second]
_rivals = [(lag(own), lag_variance(own), draw) for own, draw in enumerate(_draws)]
_softmax = 1 / (1 + sum(_odds(*rival, ray.t) for rival in _rivals))
_covariance = entry(_V, 0, 1) - entry(_V, 0, 2) - entry(_V, 1, 2) + entry(_V, 2, 2)
_fields: dict[str, list[Expr]] = {
    "define": [
        Define(lag(j), at(ray.f(j) - ray.f(2), 1), (j, 2)),
        Define(lag_variance(j), difference_variance(_V, j, 2), (j, 2)),
        Define(rho, _covariance / sqrt(lag_variance(0) * lag_variance(1))),
        Define(p_third, E(_softmax, 2)),
    ],
    "setting": [*K_LOGITS, *TEMPERING, POSTERIOR],
    "assume": [Equal(k, 3), NO_BIASES, dot(x, x) > 0, lag_variance(0) > 0, lag_variance(1) > 0, rho**2 < 1],
}
_uniform = Tends(delta, p_third, Rational(1, 3))
_wins = when(All(*(draw < 0 for draw in _draws)), 1)
ORTHANT = Rational(1, 4) + asin(rho) / (2 * pi)
_slack = (ORTHANT - Rational(1, 3)) / 2

orthant_bound = ray.claim(
    "lemma.orthant-bound",
    title="The third class ends with at least the probability that its noise is the largest",
    **_fields,
    goal=Implies(_uniform, Rational(1, 3) >= ORTHANT),
    proof=[
        RAY_TEMPERATURE,
        Use(lemma1.repaired),
        Use(facts.orthant, {facts.rho: rho}),
        Have(ForAll(delta, Integrable(E(_softmax, 2))), [integrable(_softmax, 2)]),
        Have(
            ForAll(omega, Implies(_wins > 0, Tends(delta, _softmax, _wins))),
            [
                Use(drowned, {_T: ray.t, _mean: mean, _variance: variance, _draw: draw})
                for mean, variance, draw in _rivals
            ],
        ),
        Have(
            Implies(All(_uniform, _slack > 0), _slack <= 0),
            [
                Use(
                    facts.fatou,
                    {
                        facts.dimension: 2,
                        facts.part(delta, omega): _softmax,
                        facts.B(omega): _wins,
                        facts.eta: _slack,
                    },
                ),
                Near(_uniform, _slack),
                Have(Eventually(delta, _slack <= 0), [Have(Equal(p_third, E(_softmax, 2)))]),
            ],
        ),
    ],
)

_network = ExactNetwork(
    [[[1]], [[Rational(1, 3)], [Rational(1, 3)], [Rational(-2, 3)]]],
    x=[1],
    data=[([1], 0), ([1], 1)],
    tau=3 / (2 * exp(1) + 1),
)

multiclass_integral = ray.claim(
    "far.multiclass-integral",
    title="With several classes, the exact tempered prediction tends to 1/k",
    source="ours",
    fault="substantive",
    reading="Checked for three classes and no biases, where the logits and their deviations scale with δ. "
    "The integral, which Monte Carlo estimates, is written over the two differences from the third logit.",
    **_fields,
    goal=_uniform,
    witnesses=[
        _network.witness(
            "Far away the noise alone picks the class, and the third class's noise is the largest more often "
            "than one time in three.",
            show=[rho, ORTHANT],
            using=[orthant_bound],
        )
    ],
    remark="Use a closed-form link where a uniform limit is wanted.",
)

CLAIMS = [multiclass_integral]

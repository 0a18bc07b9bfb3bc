"""Tempering a Gaussian divides its variance."""

from sympy import Rational, exp, log, pi

from farcheck.theorems.language import Claim, Define, Equal, Expr, Have, Source, Witness, sqrt
from farcheck.theorems.notation.binary import point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import number

f, v, t = point.f, point.v, point.t
value = number("value", r"\xi", "a value of the logit")
factor = number("factor", "Z", "the constant of proportionality, which is free of ξ")

_exponent = -((value - f) ** 2) / (2 * v)
_norm = sqrt(2 * pi * v)


def _density(variance: Expr) -> Expr:
    return exp(-((value - f) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


gaussian = Claim(
    "dpt.gaussian",
    title="A Gaussian raised to the power t is a Gaussian with its variance divided by t",
    source=Source("draft", "4", "eq. 5 and 6"),
    requires={Needs.ONE_LOGIT},
    define=[Define(factor, sqrt(2 * pi * v / t) / _norm**t)],
    assume=[t > 0, v > 0],
    goal=Equal(_density(v) ** t, factor * _density(v / t)),
    proof=[
        Have(_norm > 0),
        Have(_density(v) > 0),
        Have(Equal(log(_density(v)), _exponent - log(_norm))),
        Have(Equal(_density(v) ** t, exp(t * _exponent - t * log(_norm)))),
        Have(Equal(exp(t * _exponent - t * log(_norm)) * _norm**t, exp(t * _exponent))),
        Have(Equal(factor * _density(v / t) * _norm**t, exp(t * _exponent))),
        Have(_norm**t > 0),
    ],
    witnesses=[Witness({"f": 1, "v": 2, "t": Rational(3, 2), "value": 3})],
    effort=1,
)

CLAIMS = [gaussian]

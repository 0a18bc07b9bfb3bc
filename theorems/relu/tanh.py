"""With tanh features the logit is bounded, with no Bayesian step."""

from sympy import Rational, tanh

from farcheck.theorems.language import All, Claim, Define, Have, Witness, sigmoid, summed, total
from farcheck.theorems.notation.binary import point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import family, j, number

width = number("width", "N", "the number of features", whole=True)
w = family("w", 1, "w", "the last layer's weights")
bias = number("bias", "b", "the last layer's bias")
pre = family("pre", 1, "h", "the last hidden layer's values at x, before the tanh")

_FEATURES = (j, width)
_bound = total(_FEATURES, abs(w(j))) + abs(bias)

tanh_features = Claim(
    "map.tanh",
    title="With tanh features the confidence stays below a constant that is less than 1",
    source="ours",
    reading="So the review's tanh networks are bounded far away before any Laplace approximation.",
    requires={Needs.ONE_LOGIT, Needs.TANH},
    define=[Define(point.f, total(_FEATURES, w(j) * tanh(pre(j))) + bias), point.definition(point.conf_map)],
    goal=All(abs(point.f) <= _bound, point.conf_map <= sigmoid(_bound), sigmoid(_bound) < 1),
    proof=[
        summed(_FEATURES, w(j) * tanh(pre(j)) <= abs(w(j))),
        summed(_FEATURES, -abs(w(j)) <= w(j) * tanh(pre(j))),
        Have(abs(point.f) <= _bound),
    ],
    witnesses=[Witness({"width": 2, "w": [2, -1], "bias": Rational(1, 2), "pre": [3, -4]})],
    effort=1,
)

CLAIMS = [tanh_features]

"""Signs and bounds of the one-logit predictors."""

from sympy import Max, Symbol, exp, log, pi

from farcheck.theorems.language import (
    All,
    Claim,
    Equal,
    Exists,
    ForAll,
    Have,
    Obtain,
    Quadratic,
    Step,
    Use,
    entry,
    least,
    sigmoid,
    summed,
)
from farcheck.theorems.notation.binary import POSTERIOR, TEMPERING, point, ray
from farcheck.theorems.notation.place import CONSTANTS, DATA, Place, with_definitions
from farcheck.theorems.notation.symbols import X, alpha, delta, ell, eps, half, i, j, m, n, x

D, d, t = point.D, point.d, point.t

distances = point.claim(
    "lemma.distances",
    title="Distances are not negative, and the temperature is positive",
    setting=TEMPERING,
    goal=All(ForAll(DATA, D(i) >= 0), least(DATA, D(i)) >= 0, t > 0),
    proof=[
        Have(ForAll(DATA, D(i) >= 0), [summed((j, n), (entry(x, j) - X(i, j)) ** 2 >= 0)]),
        Obtain(Exists(DATA, Equal(least(DATA, D(i)), D(i)))),
        summed(DATA, point.kernel(D(i)) > 0),
    ],
)

POSITIVE_TEMPERATURE = Use(distances)
VARIANCE = Have(point.v >= 0, [Quadratic(POSTERIOR, point.g)])
RAY_VARIANCE = Have(ForAll(delta, ray.v >= 0), [Quadratic(POSTERIOR, ray.g)])


def along(claim: Claim, place: Place = ray) -> Step:
    """A claim about a point, at δx."""
    return Use(claim, {x: place.input}, at=delta)


RAY_TEMPERATURE = Have(ForAll(delta, All(least(DATA, ray.D(i)) >= 0, ray.t > 0)), [along(distances)])

logit, ratio, temperature, distance = Symbol("zeta"), Symbol("rho"), Symbol("T"), Symbol("r")
_scale = 8 * m * ratio / (pi * alpha**2)

beyond_radius = with_definitions(
    "lemma.beyond-radius",
    CONSTANTS,
    title="From a bound on the tempered logit to a radius",
    assume=[
        *TEMPERING,
        All(eps > 0, eps < half),
        ratio > 0,
        logit**2 <= 8 * ratio * temperature / pi,
        temperature <= m * exp(-(distance**2) / (2 * ell**2)),
        distance**2 >= 2 * ell**2 * Max(log(_scale), 0),
    ],
    goal=sigmoid(abs(logit)) <= half + eps,
    proof=[
        Have(alpha > 0),
        Have(Equal(sigmoid(alpha), half + eps)),
        Have(_scale > 0),
        Have(-(distance**2) / (2 * ell**2) <= -log(_scale)),
        Have(exp(-(distance**2) / (2 * ell**2)) <= exp(-log(_scale), evaluate=False)),
        Have(Equal(_scale * exp(-log(_scale), evaluate=False), 1)),
        Have(temperature * _scale <= m),
        Have(logit**2 <= alpha**2),
        Have(abs(logit) <= alpha),
    ],
)

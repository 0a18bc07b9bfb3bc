"""Signs and bounds of the one-logit predictors."""

from sympy import Max, Symbol, exp, log, pi

from farcheck.theorems.language import (
    All,
    Claim,
    Equal,
    Exists,
    Expr,
    ForAll,
    Have,
    Obtain,
    Quadratic,
    Step,
    Use,
    entry,
    least,
    sigmoid,
    sqrt,
    summed,
)
from farcheck.theorems.notation.binary import POSTERIOR, TEMPERING, point, ray
from farcheck.theorems.notation.place import CONSTANTS, DATA, with_definitions
from farcheck.theorems.notation.symbols import X, alpha, c, delta, ell, eps, half, i, j, m, n, x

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


def along(claim: Claim) -> Step:
    """A claim about a point, at δx."""
    return Use(claim, {x: delta * x}, at=delta)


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

variance = Symbol("w")

damped = with_definitions(
    "lemma.damped",
    CONSTANTS,
    title="A logit within ρ standard deviations of 0 is within ρ·√(8T/π) of it after tempering",
    assume=[temperature > 0, variance >= 0, ratio >= 0, logit**2 <= ratio**2 * variance],
    goal=abs(logit / sqrt(1 + c * variance / temperature)) <= ratio * sqrt(8 * temperature / pi),
    proof=[Have(c * (logit / sqrt(1 + c * variance / temperature)) ** 2 <= ratio**2 * temperature)],
)


def damp(mean: Expr, spread: Expr, multiple: Expr, t: Expr) -> Step:
    return Use(damped, {logit: mean, variance: spread, ratio: multiple, temperature: t})

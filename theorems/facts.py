"""The textbook facts that proofs take on trust. All concern integrals, and all functions are measurable."""

from sympy import Function, Implies, Rational, Symbol, asin, exp, pi

from farcheck.theorems.language import (
    All,
    Equal,
    Eventually,
    Expr,
    Fact,
    ForAll,
    Integrable,
    Phi,
    Tends,
    component,
    expect,
    integral,
    sqrt,
    total,
    when,
)
from farcheck.theorems.notation.symbols import delta, half, i, j, p, q

omega = Symbol("omega")
dimension, count = Symbol("d", integer=True), Symbol("r", integer=True)
F, B, part, weight, centre = (Function(name) for name in ("F", "B", "phi", "w", "mu"))
scale, shift, width, eta, rho = (Symbol(name) for name in ("b", "a", "sigma", "eta", "rho"))
first, second = component(omega, 0), component(omega, 1)

_FOLLAND = "G. B. Folland, Real Analysis"
_BISHOP = "C. M. Bishop, Pattern Recognition and Machine Learning"


def E(body: Expr, size: Expr = dimension) -> Expr:
    """The expectation over a standard normal ω."""
    return expect((omega, size), body)


def has_value(value: Expr, result: Expr) -> Expr:
    return All(Integrable(value), Equal(value, result))


def heaviside(value: Expr) -> Expr:
    return when(value > 0, 1, when(value < 0, 0, half))


_PARTS, _SPACE = (i, count), (omega, dimension)
_mixture = total(_PARTS, weight(i) * part(i, omega))

linear_integral = Fact(
    "fact.linear-integral",
    title="The integral is linear",
    source=_FOLLAND,
    assume=[ForAll(_PARTS, Integrable(integral(_SPACE, part(i, omega))))],
    goal=has_value(integral(_SPACE, _mixture), total(_PARTS, weight(i) * integral(_SPACE, part(i, omega)))),
)

linear_expectation = Fact(
    "fact.linear-expectation",
    title="The expectation is linear",
    source=_FOLLAND,
    assume=[Integrable(E(B(omega))), ForAll(_PARTS, Integrable(E(part(i, omega))))],
    goal=has_value(
        E(scale * B(omega) + _mixture), scale * E(B(omega)) + total(_PARTS, weight(i) * E(part(i, omega)))
    ),
)

bounded = Fact(
    "fact.bounded",
    title="A bounded function has an expectation",
    reading="F is measurable, as is every function that the checker can write down.",
    source=_FOLLAND,
    assume=[ForAll(omega, abs(F(omega)) <= eta)],
    goal=Integrable(E(F(omega))),
)

monotone = Fact(
    "fact.monotone",
    title="The expectation is monotone",
    reading="The constant η is its own expectation.",
    source=_FOLLAND,
    assume=[Integrable(E(F(omega))), Integrable(E(B(omega))), ForAll(omega, F(omega) <= B(omega) + eta)],
    goal=E(F(omega)) <= E(B(omega)) + eta,
)

fatou = Fact(
    "fact.fatou",
    title="Fatou's lemma",
    reading="With a real parameter δ, and with the lower limit spelt out by a margin η.",
    source=_FOLLAND,
    assume=[
        ForAll(delta, All(Integrable(E(part(delta, omega))), ForAll(omega, part(delta, omega) >= 0))),
        Integrable(E(B(omega))),
        ForAll(omega, Implies(B(omega) > 0, Tends(delta, part(delta, omega), B(omega)))),
        eta > 0,
    ],
    goal=Eventually(delta, E(part(delta, omega)) > E(B(omega)) - eta),
)

reflection = Fact(
    "fact.reflection",
    title="The change of variables ω ↦ a − ω",
    reading="It keeps the Lebesgue integral. The exponential is the ratio of the normal densities.",
    source=_FOLLAND,
    assume=[Integrable(E(F(first), 1))],
    goal=has_value(E(F(shift - first) * exp(shift * first - shift**2 / 2), 1), E(F(first), 1)),
)

gaussian_integral = Fact(
    "fact.gaussian-integral",
    title="The Gaussian integral",
    source=_BISHOP,
    assume=[dimension >= 1, width > 0],
    goal=has_value(
        integral(
            _SPACE, exp(-total((j, dimension), (component(omega, j) - centre(j)) ** 2) / (2 * width**2))
        ),
        (2 * pi * width**2) ** (dimension / 2),
    ),
)

moments = Fact(
    "fact.moments",
    title="A standard normal vector has mean 0 and covariance I",
    source=_BISHOP,
    goal=All(
        has_value(E(1), 1),
        ForAll((p, dimension), has_value(E(component(omega, p)), 0)),
        ForAll(
            (p, dimension),
            (q, dimension),
            has_value(E(component(omega, p) * component(omega, q)), when(Equal(p, q), 1)),
        ),
    ),
)

normal_cdf = Fact(
    "fact.normal-cdf",
    title="Φ is the standard normal distribution function",
    source=_BISHOP,
    goal=has_value(E(heaviside(shift + first), 1), Phi(shift)),
)

probit_convolution = Fact(
    "fact.probit-convolution",
    title="Φ convolved with a Gaussian is Φ again",
    source=_BISHOP,
    goal=has_value(E(Phi(shift + scale * first), 1), Phi(shift / sqrt(1 + scale**2))),
)

orthant = Fact(
    "fact.orthant",
    title="Sheppard's formula for two correlated normals being both negative",
    source="A. Stuart and J. K. Ord, Kendall's Advanced Theory of Statistics, volume 1",
    assume=[rho**2 < 1],
    goal=has_value(
        E(when(All(first < 0, rho * first + sqrt(1 - rho**2) * second < 0), 1), 2),
        Rational(1, 4) + asin(rho) / (2 * pi),
    ),
)

FACTS = [value for value in list(globals().values()) if isinstance(value, Fact)]

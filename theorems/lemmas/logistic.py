"""Bounds on the logistic function."""

from sympy import Implies, Rational, Symbol, exp, log, pi

from farcheck.theorems.language import (
    All,
    Claim,
    Enclose,
    Equal,
    Expr,
    Have,
    MeanValue,
    Phi,
    Use,
    sigmoid,
    sqrt,
)
from farcheck.theorems.notation.symbols import half

u, xi, rho = Symbol("u"), Symbol("xi"), Symbol("rho")


def derivative(value: Expr) -> Expr:
    return sigmoid(value) * (1 - sigmoid(value))


def _inside(bound: Expr, low: int, high: int) -> Have:
    """`bound` at u, if u lies in the interval."""
    return Have(Implies(All(u >= low, u <= high), bound), [Enclose(bound, u, low, high)])


tangent = Claim(
    "lemma.logistic-tangent",
    title="On the right, the logistic function lies below its tangent at 0",
    assume=[u >= 0],
    goal=sigmoid(u) <= half + u / 4,
    proof=[MeanValue(sigmoid(xi), xi, 0, u), Have(derivative(xi) <= Rational(1, 4))],
)

_STEEPEST = Rational(224, 1000)

steepest = Claim(
    "lemma.logistic-steepest",
    title="u·σ′(u) stays below 0.224",
    assume=[u >= 0],
    goal=u * derivative(u) < _STEEPEST,
    proof=[
        _inside(u * derivative(u) < _STEEPEST, 0, 10),
        Have(
            Implies(u >= 10, u * derivative(u) < _STEEPEST),
            [Have(derivative(u) * exp(u) <= 1), Have(exp(u) >= exp(6) * (u - 5)), Have(exp(u) >= 10 * u)],
        ),
    ],
)

rescaled = Claim(
    "lemma.logistic-rescaled",
    title="Rescaling a logit by ρ moves its probability by at most 0.224·|log ρ|",
    assume=[u >= 0, rho > 0],
    goal=abs(sigmoid(u * rho) - sigmoid(u)) <= _STEEPEST * abs(log(rho)),
    proof=[
        MeanValue(sigmoid(u * exp(xi)), xi, 0, log(rho)),
        Use(steepest, {u: u * exp(xi)}),
        Have(Equal(sigmoid(u * rho) - sigmoid(u), u * exp(xi) * derivative(u * exp(xi)) * log(rho))),
        Have(u * exp(xi) * derivative(u * exp(xi)) >= 0),
    ],
)

MARGIN_BOUND = Rational(659, 1000)
_cost = derivative(u) * u**2 + (1 - sigmoid(u)) * u

margin = Claim(
    "lemma.logistic-margin",
    title="σ′(u)·u² + σ(−u)·u stays below 0.659",
    goal=_cost < MARGIN_BOUND,
    proof=[
        Have(
            Implies(u <= 0, _cost <= 0),
            [Have(exp(-u) >= 1 - u), Have(Equal(sigmoid(u) * (1 + exp(-u)), 1)), Have(sigmoid(u) * u >= -1)],
        ),
        _inside(_cost < MARGIN_BOUND, 0, 10),
        Have(
            Implies(u >= 10, _cost < MARGIN_BOUND),
            [
                Have((1 - sigmoid(u)) * exp(u) <= 1),
                Have(exp(u / 2) >= exp(4) * (u / 2 - 3)),
                Have(exp(u / 2) >= 2 * u),
                Have(exp(u) >= 4 * u**2),
                Have((1 - sigmoid(u)) * u**2 <= Rational(1, 4)),
            ],
        ),
    ],
)

GAP = Rational(176711887, 10**10)
_slope = sqrt(pi / 8)


def gap(value: Expr) -> Expr:
    """The logistic function less the probit that has its slope at 0."""
    return sigmoid(value) - Phi(_slope * value)


_small = Rational(1, 100)

probit_gap = Claim(
    "lemma.probit-gap",
    title="The logistic function is within 0.0176711887 of its probit",
    goal=abs(gap(u)) < GAP,
    proof=[
        _inside(gap(u) < GAP, -8, 8),
        _inside(gap(u) > -GAP, -8, 8),
        Have(
            Implies(u >= 8, abs(gap(u)) < _small),
            [Have(sigmoid(8) > 1 - _small), Have(Phi(8 * _slope) > 1 - _small)],
        ),
        Have(
            Implies(u <= -8, abs(gap(u)) < _small),
            [Have(sigmoid(-8) < _small), Have(Phi(-8 * _slope) < _small)],
        ),
    ],
)

"""Steps that apply the textbook facts about expectations."""

from farcheck.theorems import facts
from farcheck.theorems.facts import B, F, omega
from farcheck.theorems.language import Expr, Step, Use
from farcheck.theorems.notation.symbols import i


def integrable(body: Expr, size: Expr = 1) -> Step:
    """`body` lies between −1 and 1, so it has an expectation."""
    return Use(facts.bounded, {facts.dimension: size, F(omega): body, facts.eta: 1})


def at_most(smaller: Expr, larger: Expr, margin: Expr = 0) -> Step:
    """An inequality that holds at every ω holds in expectation."""
    return Use(facts.monotone, {facts.dimension: 1, F(omega): smaller, B(omega): larger, facts.eta: margin})


def combined(weight: Expr, body: Expr, other_weight: Expr, other: Expr) -> Step:
    """The expectation of a combination of two functions."""
    one = {facts.dimension: 1, facts.count: 1}
    parts = {facts.scale: weight, B(omega): body, facts.weight(i): other_weight, facts.part(i, omega): other}
    return Use(facts.linear_expectation, one | parts)

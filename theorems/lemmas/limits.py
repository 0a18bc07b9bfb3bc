"""Two ways to find a limit by comparison, from its definition."""

from sympy import Function, Symbol

from farcheck.theorems.language import Approach, Claim, Equal, Eventually, Expr, Near, Step, Tends, Use
from farcheck.theorems.notation.symbols import delta

F, B = Function("F")(delta), Function("B")(delta)
value, eta = Symbol("Lambda"), Symbol("eta")

squeeze = Claim(
    "lemma.squeeze",
    title="An error that is bounded by a vanishing function vanishes",
    assume=[Eventually(delta, abs(F - value) <= B), Tends(delta, B, 0)],
    goal=Tends(delta, F, value),
    proof=[Approach(Tends(delta, F, value), eta, [Near(Tends(delta, B, 0), eta)])],
)

same_tail = Claim(
    "lemma.same-tail",
    title="Functions that eventually agree have the same limit",
    assume=[Eventually(delta, Equal(F, B)), Tends(delta, B, value)],
    goal=Tends(delta, F, value),
    proof=[Approach(Tends(delta, F, value), eta, [Near(Tends(delta, B, value), eta)])],
)


def squeezed(function: Expr, limit: Expr, bound: Expr, note: str = "") -> Step:
    """`function` tends to `limit`, since its error is eventually at most `bound`, which tends to 0."""
    return Use(squeeze, {F: function, value: limit, B: bound}, note=note)


def like(function: Expr, limit: Expr, tail: Expr, note: str = "") -> Step:
    """`function` tends to `limit`, since it eventually equals `tail`, which does."""
    return Use(same_tail, {F: function, value: limit, B: tail}, note=note)

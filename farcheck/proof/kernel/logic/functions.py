"""All that the kernel knows about each function of one number. To add a function, add its record here."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from farcheck.proof.kernel.logic.terms import (
    ONE,
    PI,
    TRUE,
    ZERO,
    Term,
    all_of,
    eq,
    implies,
    ite,
    le,
    lift,
    lt,
    negate,
)

HALF = lift(Fraction(1, 2))


def same_order(a: Term, b: Term, c: Term, d: Term) -> Term:
    """The formula that a compares with b as c does with d."""
    return all_of([Term("iff", lt(a, b), lt(c, d)), Term("iff", lt(b, a), lt(d, c))])


@dataclass(frozen=True)
class Function:
    """A function f. In its formulas, u is the argument and y stands for f(u)."""

    derivative: Callable[[Term, Term], Term]
    """f′(u), given u and y."""
    ball: Callable[[arb], arb]
    """A ball that contains f's value at every point of a ball; nan if one may be outside the domain."""
    exact: tuple[int, Fraction | int]
    """A rational argument, and f's rational value there."""
    laws: Callable[[Term, Term], list[Term]]
    """Formulas in u and y that hold throughout the domain, such as f's range and sign."""
    domain: Callable[[Term], Term] = lambda u: TRUE
    """Where f is defined."""
    interior: Callable[[Term], Term] = lambda u: TRUE
    """An open part of the domain, on which f has derivatives of all orders."""
    jumps: bool = False
    """Whether f may be discontinuous outside the interior. If not, it is continuous on its whole domain."""
    increasing: bool = False
    """Whether f increases strictly on its whole domain."""
    mirror_sum: Term | None = None
    """The constant f(u) + f(−u), if it is one."""
    on_rationals: Callable[[Fraction], Fraction | int] | None = None
    """f itself, if its value at every rational is rational."""


def _exp(u: Term) -> Term:
    return Term("exp", u)


def _distribution(u: Term, y: Term) -> list[Term]:
    return [lt(0, y), lt(y, 1), same_order(ZERO, u, HALF, y)]


def _sine(u: Term, y: Term) -> list[Term]:
    signs = implies(lt(Term("abs", u), PI), same_order(ZERO, u, ZERO, y))
    return [le(-1, y), le(y, 1), signs, same_order(ZERO, u, y, u), same_order(ZERO, u, -u, y)]


def _cosine(u: Term, y: Term) -> list[Term]:
    size = Term("abs", u)
    signs = implies(lt(size, PI * 3 / 2), same_order(size, PI / 2, ZERO, y))
    return [le(-1, y), le(y, 1), signs, implies(lt(size, PI * 2), Term("iff", eq(u, 0), eq(y, 1)))]


def _arctangent(u: Term, y: Term) -> list[Term]:
    known = [(-ONE, -PI / 4), (ZERO, ZERO), (ONE, PI / 4)]
    return [lt(-PI / 2, y), lt(y, PI / 2), *(same_order(a, u, b, y) for a, b in known)]


FUNCTIONS = {
    "exp": Function(
        derivative=lambda u, y: y,
        ball=lambda x: x.exp(),
        exact=(0, 1),
        laws=lambda u, y: [lt(0, y), same_order(ZERO, u, ONE, y)],
        increasing=True,
    ),
    "log": Function(
        derivative=lambda u, y: ONE / u,
        ball=lambda x: x.log(),
        exact=(1, 0),
        laws=lambda u, y: [same_order(ONE, u, ZERO, y)],
        domain=lambda u: lt(0, u),
        interior=lambda u: lt(0, u),
        increasing=True,
    ),
    "sigmoid": Function(
        derivative=lambda u, y: y * (ONE - y),
        ball=lambda x: 1 / (1 + (-x).exp()) if x > 0 else x.exp() / (1 + x.exp()),
        exact=(0, Fraction(1, 2)),
        laws=_distribution,
        increasing=True,
        mirror_sum=ONE,
    ),
    "Phi": Function(
        derivative=lambda u, y: _exp(-(u**2) / 2) / Term("root", PI * 2, data=2),
        ball=lambda x: (-x / arb(2).sqrt()).erfc() / 2,
        exact=(0, Fraction(1, 2)),
        laws=_distribution,
        increasing=True,
        mirror_sum=ONE,
    ),
    "asin": Function(
        derivative=lambda u, y: ONE / Term("root", ONE - u**2, data=2),
        ball=lambda x: x.asin(),
        exact=(0, 0),
        laws=lambda u, y: [same_order(a, u, b, y) for a, b in [(-ONE, -PI / 2), (ZERO, ZERO), (ONE, PI / 2)]],
        domain=lambda u: all_of([le(-1, u), le(u, 1)]),
        interior=lambda u: all_of([lt(-1, u), lt(u, 1)]),
        increasing=True,
        mirror_sum=ZERO,
    ),
    "atan": Function(
        derivative=lambda u, y: ONE / (ONE + u**2),
        ball=lambda x: x.atan(),
        exact=(0, 0),
        laws=_arctangent,
        increasing=True,
        mirror_sum=ZERO,
    ),
    "sin": Function(derivative=lambda u, y: Term("cos", u), ball=lambda x: x.sin(), exact=(0, 0), laws=_sine),
    "cos": Function(
        derivative=lambda u, y: -Term("sin", u), ball=lambda x: x.cos(), exact=(0, 1), laws=_cosine
    ),
    "floor": Function(
        derivative=lambda u, y: ZERO,
        ball=lambda x: x.floor(),
        exact=(0, 0),
        laws=lambda u, y: [le(y, u), lt(u, y + 1)],
        interior=lambda u: lt(Term("floor", u), u),
        jumps=True,
        on_rationals=math.floor,
    ),
}

DERIVED: dict[str, Callable[[Term], Term]] = {
    "tanh": lambda u: Term("sigmoid", u * 2) * 2 - 1,
    "cosh": lambda u: (_exp(u) + _exp(-u)) / 2,
    "sinh": lambda u: (_exp(u) - _exp(-u)) / 2,
    "softplus": lambda u: Term("log", _exp(u) + 1),
    "relu": lambda u: Term("max", u, ZERO),
    "tan": lambda u: Term("sin", u) / Term("cos", u),
    "erf": lambda u: Term("Phi", Term("root", lift(2), data=2) * u) * 2 - 1,
    "ceil": lambda u: -Term("floor", -u),
    "sign": lambda u: ite(lt(0, u), 1, ite(lt(u, 0), -1, 0)),
}
"""Functions that only abbreviate these expressions. All but tan are defined everywhere."""

INCREASING = frozenset({"root", *(name for name, record in FUNCTIONS.items() if record.increasing)})


def domain(term: Term) -> Term:
    """Where the function, quotient or root at the top of a term is defined, given that its arguments are."""
    match term.op, term.args:
        case "div", [_, below]:
            return TRUE if below.op == "num" and below.data else negate(eq(below, 0))
        case "root", [u] if term.data % 2 == 0:
            return le(0, u)
        case op, [u] if op in FUNCTIONS:
            return FUNCTIONS[op].domain(u)
        case "tan", [u]:
            return domain(DERIVED["tan"](u))
    return TRUE


def interior(term: Term) -> Term:
    """Where the function, quotient or root at the top of a term has derivatives of all orders."""
    match term.op, term.args:
        case "root", [u]:
            return negate(eq(u, 0)) if term.data % 2 else lt(0, u)
        case op, [u] if op in FUNCTIONS:
            return FUNCTIONS[op].interior(u)
    return domain(term)

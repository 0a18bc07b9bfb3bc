import operator

import mpmath
import pytest

from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.syntax.text.parser import parse

FUNCTIONS = {
    "add": lambda *xs: mpmath.fsum(xs),
    "mul": lambda *xs: mpmath.fprod(xs),
    "neg": operator.neg,
    "exp": mpmath.exp,
    "sigmoid": lambda x: 1 / (1 + mpmath.exp(-x)),
    "Phi": mpmath.ncdf,
    **{name: getattr(mpmath, name) for name in ("sin", "cos", "atan", "floor")},
    "abs": abs,
    "max": max,
    "min": min,
    "ite": lambda test, then, otherwise: then if test else otherwise,
    "and": lambda *xs: all(xs),
    "or": lambda *xs: any(xs),
    "not": operator.not_,
    "implies": operator.le,
    "iff": operator.eq,
}


def reference_value(term, point, outside):
    """A naive evaluator in mpmath. `outside(x)` is what an operator gives beyond its domain."""
    args = [reference_value(arg, point, outside) for arg in term.args]
    match term.op, args:
        case "num", _:
            return mpmath.mpf(term.data.numerator) / term.data.denominator
        case "pi", _:
            return +mpmath.pi
        case "real" | "integer", _:
            return mpmath.mpf(point[term.data])
        case "pow", [x]:
            return x**term.data
        case "div", [x, y]:
            return x / y if y else outside(x)
        case "log", [x]:
            return mpmath.log(x) if x > 0 else outside(x)
        case "asin", [x]:
            return mpmath.asin(x) if abs(x) <= 1 else outside(x)
        case "root", [x]:
            return mpmath.sign(x) * mpmath.root(abs(x), term.data) if x >= 0 or term.data % 2 else outside(x)
        case "eq" | "le" | "lt", [x, y]:
            tied = mpmath.almosteq(x, y, 1e-180, 1e-190)
            return term.op != "lt" if tied else term.op != "eq" and x < y
    return FUNCTIONS[term.op](*args)


@pytest.fixture
def reference():
    """Evaluates at 200 digits; outside a domain it gives arbitrary values unless told otherwise."""
    with mpmath.workdps(200):
        yield lambda term, point, outside=lambda x: 3 * x - 7: reference_value(term, point, outside)


@pytest.fixture
def read():
    return lambda text: lower(parse(text))


@pytest.fixture
def sequent(read):
    """Reads `fact; fact |- goal`."""

    def split(text):
        facts, _, goal = text.rpartition("|-")
        return [read(fact) for fact in facts.split(";") if fact.strip()], read(goal)

    return split

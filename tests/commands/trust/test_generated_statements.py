"""Seeded random statements go through the whole checker, and each verdict is tested at 120 digits.

The reference shares nothing with the kernel: Python evaluates the very text that the parser reads.
"""

import itertools
import os
import random
import re
from collections import Counter

import mpmath as mp
import pytest

from farcheck.proof.syntax.printing import plain
from farcheck.proof.syntax.text.parser import parse
from farcheck.theorems.language import Checker, Claim

SCALE = int(os.environ.get("FARCHECK_SOUNDNESS_SCALE", "1"))
GRID = ["-7", "-2", "-1", "-0.5", "-2**-9", "0", "2**-9", "0.5", "1", "1.25", "2", "3", "9"]
FORMS = [
    *("({} + {})", "({} - {})", "({} * {})", "({} / {})", "({})**2", "({})**3", "max({}, {})", "min({}, {})"),
    *("abs({})", "relu({})", "sqrt({})", "exp({})", "log({})", "sigmoid({})", "tanh({})", "softplus({})"),
]


class Undefined(Exception):
    pass


def within(condition, function):
    def restricted(value):
        if not condition(value):
            raise Undefined
        return function(value)

    return restricted


FUNCTIONS = {
    "mpf": mp.mpf,
    "relu": lambda value: max(value, mp.mpf(0)),
    "sqrt": within(lambda value: value >= 0, mp.sqrt),
    "log": within(lambda value: value > 0, mp.log),
    "root": lambda value, degree: mp.sign(value) * abs(value) ** (1 / degree),
    "exp": mp.exp,
    "sigmoid": lambda value: 1 / (1 + mp.exp(-value)),
    "tanh": mp.tanh,
    "softplus": lambda value: mp.log1p(mp.exp(value)),
}


def value(text, point):
    return eval(re.sub(r"(?<![\w.])\d+(\.\d+)?", r"mpf('\g<0>')", text), FUNCTIONS | point)


def truth(relation, point):
    """None where it is undefined."""
    left, sign, right = relation
    try:
        left, right = value(left, point), value(right, point)
    except (Undefined, ZeroDivisionError):
        return None
    if mp.almosteq(left, right, 1e-100, 1e-110):
        return "tied" if sign in {"<", "!="} else True
    return {"<": left < right, "<=": left < right, "=": False, "!=": True}[sign]


def status(hypotheses, goal, point):
    """A tie in a strict relation may be a tiny gap, and counts either way."""
    truths = [truth(each, point) for each in hypotheses]
    if False in truths:
        return {"excluded"}
    found = None if None in truths else truth(goal, point)
    possible = {None: {"undefined"}, True: {"true"}, False: {"false"}, "tied": {"true", "false"}}[found]
    return possible | ({"excluded"} if "tied" in truths else set())


def expression(rng, depth):
    if depth == 0:
        return rng.choice(["x", "x", "x", "y", "y", "0", "1", "2", "0.5"])
    return rng.choice(FORMS).format(expression(rng, depth - 1), expression(rng, rng.randrange(depth)))


def statement(rng):
    hypotheses = [
        (expression(rng, 0), rng.choice(["<", "<="]), expression(rng, rng.randrange(2)))
        for _ in range(rng.randrange(3))
    ]
    left, other = expression(rng, rng.randint(1, 2)), expression(rng, 1)
    # Unrelated sides are nearly always refuted, so most goals are true wherever they are defined, or nearly.
    right = rng.choice(
        [other, f"{left} + ({other})**2", f"max({left}, {other})", f"{left} * {other} / {other}"]
    )
    return hypotheses, (left, rng.choice(["<=", "<=", "<=", "<", "=", "!="]), right)


@pytest.fixture(autouse=True)
def many_digits():
    with mp.workdps(120):
        yield


def test_every_verdict_agrees_with_high_precision_evaluation():
    rng, verdicts = random.Random(0), Counter()
    grid = [{"x": value(x, {}), "y": value(y, {})} for x, y in itertools.product(GRID, repeat=2)]
    for _ in range(60 * SCALE):
        hypotheses, goal = stated = statement(rng)
        *assume, conclusion = (parse(" ".join(each)) for each in [*hypotheses, goal])
        result = Checker().check(Claim("generated", assume=assume, goal=conclusion, effort=0))
        verdicts[result.verdict] += 1
        if result.verdict in {"refuted", "undefined"}:
            exact = result.point.witness.values
            point = grid[0] | {
                name: value(plain(term).replace("^", "**"), {}) for name, term in exact.items()
            }
            expected = {"refuted": "false", "undefined": "undefined"}[result.verdict]
            assert expected in status(*stated, point), (stated, point)
        elif allowed := {"proved": {"true", "excluded"}, "vacuous": {"excluded"}}.get(result.verdict):
            for point in grid:
                assert allowed & status(*stated, point), (stated, result.verdict, point)
    assert min(verdicts[each] for each in ("proved", "refuted", "undefined", "vacuous")) >= 3 * SCALE, (
        verdicts
    )

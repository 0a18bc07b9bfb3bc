"""The judge gives known answers, so that its agreement with the checker means something."""

from fractions import Fraction

import pytest

from tests.judge.meaning.evaluator import FALSE, TRUE, UNDEFINED
from tests.judge.meaning.verdicts import EXCLUDED, Opinion, assess, status
from tests.judge.trees import Conjecture, read

POINT = {"x": Fraction(0), "y": Fraction(-2), "n": Fraction(2)}
SPD = "table(i, n, j, n, 2 if i == j else 1)"


def stated(goal, assume="", define=""):
    return Conjecture(read(goal), read(f"[{assume}]").args, read(f"[{define}]").args)


@pytest.mark.parametrize(
    "goal",
    [
        "exp(log(2)) == 2 and sqrt(2)**2 == 2 and cbrt(-8) == -2 and asin(0.5) == pi / 6",
        "0.8413 < Phi(1) < 0.8414 and sigmoid(y) + sigmoid(2) == 1 and exp(y) < exp(y) + 1e-60",
        "x == 0 or 1 / x > 0",
        "implies(x > 0 and 1 / x > 0, log(y) > 0)",
        "(1 / x if x > 0 else 0) == 0",
        "(lim(t, exp(-y * t)) if y > 0 else 0) == 0",
        "lim(t, t * (exp(1 / t) - 1)) == 1 and lim(t, log(t)) == oo and lim(t, y * t) == -oo",
        "lim_from_below(t, abs(t) / t, 0) == -1",
        "slope(t, t**3, y) == 12 and slope(s, slope(t, exp(2 * t), s), x) == 4",
        "sum(i, -1, 1 / x) == 0 and sum(i, 4, i) == 6 and least(i, 3, y * i) == -4",
        f"definite({SPD}) and entry(inverse({SPD}), 0, 1) == -1 / 3",
        "semidefinite(table(i, 3, j, 3, i * j)) and not definite(table(i, 3, j, 3, i * j))",
        "expect(omega, 1, component(omega, 0)**4) == 3",
        "expect(omega, 2, exp(y * component(omega, 1))) == exp(2)",
        "integral(omega, 1, exp(-component(omega, 0)**2)) == sqrt(pi)",
    ],
)
def test_true_formulas(goal):
    assert status(stated(goal), POINT) == {TRUE}


@pytest.mark.parametrize(
    "goal",
    [
        "exp(log(2)) < 2",
        "lim(t, t) != 0",
        "log(lim(t, t)) > 0",
        "forall(t, t * t > 0)",
        "some(i, 0, 1 / x > 0)",
        "semidefinite(table(i, 2, j, 2, i + j))",
        "integrable(expect(omega, 1, component(omega, 0) * exp(component(omega, 0)**2 / 2)))",
    ],
)
def test_false_formulas(goal):
    assert status(stated(goal), POINT) == {FALSE}


@pytest.mark.parametrize(
    "goal",
    [
        "0 * (1 / x) == 0",
        "x > 0 and 1 / x > 0",
        "y**x > 0",
        "slope(t, t if t > 0 else t, x) == 1",
        "slope(t, sqrt(t), x) > 0",
        "lim(t, log(y * t)) == 0",
        "least(i, 0, i) == 0",
        "entry(identity(n), n, n) == 1",
        "entry(table(i, 2, j, 2, 1 / i), 1, 1) == 1",
        "trace(inverse(scale(y, identity(n)))) == -1",
        "integral(omega, 1, 1) > 0",
        "expect(omega, 1, component(omega, 1)) == 0",
    ],
)
def test_undefined_formulas(goal):
    assert status(stated(goal), POINT) == {UNDEFINED}


@pytest.mark.parametrize("goal", ["sigmoid(1000) < 1", "lim(t, 1 / log(t)) == 0", "forall(t, exp(t) > 0)"])
def test_what_sampling_cannot_settle_stays_open(goal):
    assert status(stated(goal), POINT) >= {TRUE, FALSE}


@pytest.mark.parametrize(
    ("assume", "define", "expected"),
    [
        ("x * (1 / x) == 1", "", UNDEFINED),
        ("1 / x > 0 and x > 0", "", EXCLUDED),
        ("x > 0", "Define(u, 1 / x)", EXCLUDED),
        ("(u if x > 0 else 0) > 0", "Define(u, 1 / x)", UNDEFINED),
        ("", "Define(e(i), 1 / (i - 1), (i, n))", UNDEFINED),
        ("e(n) < 0", "Define(e(i), i, (i, n))", UNDEFINED),
        ("e(3) == 6", "Define(e(l), 1 if l <= 0 else l * e(l - 1), (l, 4))", TRUE),
    ],
)
def test_a_hypothesis_excludes_only_where_it_is_defined(assume, define, expected):
    assert status(stated("y < 0", assume, define), POINT) == {expected}


@pytest.mark.parametrize(
    ("goal", "right"),
    [
        ("x * x >= 0", "proved"),
        ("x * x > 0", "refuted"),
        ("x / x == 1", "undefined"),
    ],
)
@pytest.mark.parametrize("verdict", ["proved", "refuted", "undefined", "vacuous"])
def test_only_the_right_verdict_is_confirmed(goal, right, verdict):
    expected = Opinion.CONFIRMED if verdict == right else Opinion.WRONG
    assert assess(stated(goal), verdict, POINT).opinion == expected


def test_a_vacuous_verdict_is_confirmed_where_every_point_is_excluded():
    assert assess(stated("x > 0", "x * x < 0"), "vacuous").opinion == Opinion.CONFIRMED

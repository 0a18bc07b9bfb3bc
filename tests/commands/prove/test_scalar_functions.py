"""Sines, arctangents, error functions and functions that jump, from the claim to the verdict."""

import pytest
import sympy as sp

import farcheck as fc
from farcheck.proof.syntax.functions import UNRESERVED

X, N = sp.Symbol("x"), sp.Symbol("n", integer=True)


def verdict(text):
    assumed, _, claim = text.rpartition("|-")
    return fc.prove(claim, [part for part in assumed.split(";") if part.strip()]).verdict


# Each text has a gap, followed by what makes it true and what makes it false.
TWINS = [
    ("sin(x)^2 + cos(_*x)^2 = 1", "1", "2"),
    ("cos(3*x) = 4*cos(x)^3 - _*cos(x)", "3", "2"),
    ("cos(x - y) = cos(x)*cos(y) _ sin(x)*sin(y)", "+", "-"),
    ("sin(x + _*pi) = sin(x)", "4", "3"),
    ("sin(pi/6) = _", "1/2", "0.5001"),
    ("cos(x) <= 1 - x^2/2 + x^4/_", "24", "25"),
    ("abs(sin(x) - sin(y)) <= _*abs(x - y)", "1", "0.999"),
    ("0 <= x <= _ |- sin(x) >= 2*x/pi", "pi/2", "1.571"),
    ("0 < x < pi/2 |- (sin(x)/x)^_ > cos(x)", "3", "4"),
    ("tan(atan(x)) = _", "x", "abs(x)"),
    ("x > 0 |- atan(x) + atan(1/x) = pi/_", "2", "3"),
    ("x >= 0 |- erf(x) <= _*x/sqrt(pi)", "2", "1.999"),
    ("Phi(x) = (1 + erf(x/_))/2", "sqrt(2)", "2"),
    ("floor(x) + floor(x + _) = floor(2*x)", "1/2", "0.499"),
    ("floor(floor(x)/3) = _(x/3)", "floor", "ceil"),
    ("floor(x) _ ceil(x)", "<=", "<"),
    ("0 < e < 1; T >= _(log(1/e)) |- exp(-T) <= e", "ceil", "floor"),
    ("sign(x*y) = sign(x)*_", "sign(y)", "y"),
    ("lim(asin(x), x -> 0) = _", "0", "1"),
    ("lim(floor(x), x -> 2_) = 2", "+", ""),
    ("lim(floor(x), x -> a_) = floor(a)", "+", "-"),
    ("lim(sign(x), x -> 0_) = -1", "-", ""),
    ("lim(sin(x)/(x - pi), x -> pi) = _", "-1", "1"),
]


@pytest.mark.parametrize(("text", "true", "false"), TWINS)
def test_the_true_twin_is_proved_and_the_false_one_refuted(text, true, false):
    assert verdict(text.replace("_", true)) == "proved"
    assert verdict(text.replace("_", false)) == "refuted"


@pytest.mark.parametrize(
    ("claim", "assume", "point"),
    [
        ("tan(x)^2 >= 0", ["1 < x < 2"], sp.pi / 2),
        ("tan(x)^2 >= 0", ["100 < x < 104"], 65 * sp.pi / 2),
        ("y^2 >= 1", ["y = 1/sin(x)", "1 < x < 4"], sp.pi),
        ("y^2 >= 0", ["y = 1/(log(x)^2 - 4)", "0 < x < 1"], sp.exp(-2)),
        ("y^2 >= 0", ["y = 1/(log(x)^2 - 4)", "x > 1"], sp.exp(2)),
    ],
)
def test_a_pole_is_found_wherever_the_assumptions_leave_one(claim, assume, point):
    answer = fc.prove(claim, assume)
    assert (answer.verdict, answer.counterexample["x"]) == ("undefined", point)


@pytest.mark.parametrize(
    "text",
    [
        "x > 3 |- log(log(x)) < 10",
        "x > 2 |- exp(x/1000) < x^1000 + 5",
        "x > 1; y > 1 |- min(log(x), log(y)) < 1000",
        "x > 0 |- x^1.001 <= 1000*x + 1",
    ],
)
def test_a_counterexample_beyond_the_range_of_floats_is_found(text):
    assert verdict(text) == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        sp.Eq(sp.sin(X) ** 2 + sp.cos(X) ** 2, 1),
        sp.Eq(sp.sin(X + 2 * sp.pi * N, evaluate=False), sp.sin(X), evaluate=False),
        sp.Eq(sp.floor(N / 2) + sp.ceiling(N / 2), N),
        sp.sign(X) * sp.atan(X) >= 0,
        sp.erf(X) < 1,
    ],
    ids=str,
)
def test_sympys_own_functions_are_read(claim):
    assert fc.prove(claim).verdict == "proved"


@pytest.mark.parametrize("name", sorted(UNRESERVED))
def test_a_claim_may_give_the_name_to_a_symbol_of_its_own(name):
    assert fc.prove(f"{name} < 5").counterexample.keys() == {name}
    assert fc.prove(sp.Function(name)(X) ** 2 >= 0).verdict == "proved"
    assert fc.prove(sp.Eq(sp.Function(name)(0) * (sp.Function(name)(0) - 1), 0)).verdict == "refuted"
    with pytest.raises(fc.InputError, match="both a variable and a function"):
        fc.prove(f"{name}({name}) < 5")

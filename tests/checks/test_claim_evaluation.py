import math

import pytest
import sympy as sp

from farcheck.checks.claim_evaluation import evaluate_on_values
from farcheck.support.errors import InputError
from farcheck.theorems import facts
from farcheck.theorems.language import Claim, Define, Definite, Equal, Tends, sqrt

x, y, delta = sp.symbols("x y delta")
ROOT = Claim("root", define=[Define(y, sqrt(x))], assume=[x >= 0], goal=y <= (1 + x) / 2)


@pytest.mark.parametrize(
    ("value", "computed", "outcome"),
    [
        (2, math.sqrt(2), "held"),
        (2, math.sqrt(2) * (1 + 1e-9), "faulty"),
        (2, math.nan, "faulty"),
        (-1, 0.0, "excluded"),
    ],
)
def test_a_computed_symbol_is_held_to_its_definition(value, computed, outcome):
    assert evaluate_on_values(ROOT, {"x": value}, {"y": computed}).outcome == outcome


def test_the_tolerance_follows_the_precision():
    rough = {"y": math.sqrt(2) * (1 + 1e-7)}
    assert evaluate_on_values(ROOT, {"x": 2}, rough, "float32").outcome == "held"
    assert evaluate_on_values(ROOT, {"x": 2}, rough, "float64").outcome == "faulty"


@pytest.mark.parametrize(
    ("goal", "outcome"),
    [
        (x < 1, "violated"),
        (1 / (x - 1) > 0, "violated"),
        (sp.log(sp.exp(x / 3), evaluate=False) < x / 3, "tied"),
        (Tends(delta, (delta + x) / delta, 1), "held"),
        (Tends(delta, (delta + x) / delta, sp.Rational(999, 1000)), "violated"),
        (Tends(delta, sp.log(sp.log(delta)), x), "undecided"),
    ],
    ids=str,
)
def test_outcomes(goal, outcome):
    assert evaluate_on_values(Claim("c", goal=goal), {"x": 1}).outcome == outcome


@pytest.mark.parametrize(
    ("matrix", "outcome"),
    [([[2, 1], [1, 2]], "held"), ([[1, 2], [2, 1]], "violated"), ([[2, 1], [0, 2]], "violated")],
)
def test_definiteness(matrix, outcome):
    assert (
        evaluate_on_values(Claim("c", goal=Definite(sp.MatrixSymbol("M", 2, 2))), {"M": matrix}).outcome
        == outcome
    )


def test_the_quadrature_tells_a_true_integral_from_a_wrong_one():
    mean = facts.E(sp.exp(-(facts.first**2)), 1)
    assert evaluate_on_values(Claim("c", goal=Equal(mean, 1 / sqrt(3))), {}).outcome == "held"
    assert evaluate_on_values(Claim("c", goal=Equal(mean, sp.Rational(58, 100))), {}).outcome == "violated"


def test_a_symbol_without_a_value_is_named():
    with pytest.raises(InputError, match="a value for x"):
        evaluate_on_values(ROOT, {})

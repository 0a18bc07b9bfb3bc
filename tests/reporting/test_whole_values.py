import json

import pytest
import sympy as sp

import farcheck as fc
from farcheck.commands.prove.display import as_json
from farcheck.commands.prove.reading import read_claim
from farcheck.proof.syntax.statements import statement_of
from farcheck.reporting.whole_values import WholeValues

HALF = sp.Rational(1, 2)
CASES = {
    "vector": ("x[0] > x[1]", ["x: vector(2)", "x[0] = 1", "x[1] = 2"]),
    "matrix": ("symmetric(A)", ["A: matrix(2, 2)", "A[i, j] = 2*i + j for all i, j"]),
    "function": ("f(x) < 0", ["x: vector(1)", "f: function(1)", "strongly_convex(f, 1)", "smooth(f, 1)"]),
    "sequence": ("a(1) = a(2)", ["a: function", "a(t) = t^2 for all t in 1..2"]),
    "random": ("E[X] = 0", ["X: random", "P[X = 1] = 1/2", "P[X = 2] = 1/2"]),
}


@pytest.mark.parametrize(
    ("kind", "name", "shown", "typeset", "in_json", "value"),
    [
        ("vector", "x", "x = [1, 2]", r"$x = \left(1, 2\right)$", "[1, 2]", sp.Matrix([1, 2])),
        (
            "matrix",
            "A",
            "A = [[0, 1], [2, 3]]",
            r"$A = \begin{pmatrix} 0 & 1 \cr 2 & 3 \end{pmatrix}$",
            "[[0, 1], [2, 3]]",
            sp.Matrix([[0, 1], [2, 3]]),
        ),
        ("sequence", "a", "a(1) = 1, a(2) = 4", "$a(1) = 1$, $a(2) = 4$", "{1: 1, 2: 4}", {1: 1, 2: 4}),
    ],
)
def test_a_value_is_given_whole_in_every_medium(kind, name, shown, typeset, in_json, value):
    answer = fc.prove(*CASES[kind])
    assert shown in repr(answer)
    assert typeset in answer._repr_markdown_()
    assert json.loads(as_json(answer))["counterexample"][name] == in_json
    assert answer.counterexample[name] == value


def test_entries_keep_their_own_names():
    answer = fc.prove(*CASES["matrix"])
    assert answer.counterexample["A[1,0]"] == 2
    assert json.loads(as_json(answer))["counterexample"]["A[1,0]"] == "2"


def test_a_function_is_a_formula_that_can_be_called():
    answer = fc.prove(*CASES["function"])
    assert "f(x) = x[0]^2/2" in repr(answer)
    assert answer.counterexample["f"](sp.Matrix([3])) == 9 * HALF


def test_a_random_variable_is_a_distribution():
    answer = fc.prove(*CASES["random"])
    first, second = answer.counterexample["X"].values()
    words = f"{first} with probability 1/2 and {second} with probability 1/2"
    assert {first, second} == {1, 2} and answer.counterexample["probability"] == {0: HALF, 1: HALF}
    assert f"at        X takes {words}, where" in repr(answer)
    assert json.loads(as_json(answer))["counterexample"]["X"] == words


def test_an_entry_that_does_not_matter_is_zero_and_one_outside_the_shape_is_not_lost():
    statement = statement_of(read_claim("x[1] > 0", "x: vector(n)"))
    assert WholeValues({"n": 3, "x[1]": 5}, statement).as_text("x") == "[0, 5, 0]"
    assert WholeValues({"n": 1, "x[1]": 5}, statement).as_text("x") == "{1: 5}"


def test_a_name_that_only_looks_like_an_entry_stays_as_it_is():
    statement = statement_of(read_claim(sp.Symbol("x[0]") > sp.Symbol("y[a]")))
    values = {"x[0]": 1, "y[a]": 2}
    assert WholeValues(values, statement).by_name == values

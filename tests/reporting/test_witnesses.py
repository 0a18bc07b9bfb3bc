import pytest
import sympy as sp

from farcheck.proof.syntax.printing import latex
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.syntax.text.parser import parse
from farcheck.reporting.witnesses import chosen_values, defining_values, in_latex, spell
from farcheck.theorems.language import Claim, Witness
from farcheck.theorems.witnesses.exact import ExactNetwork

x, y, tau, ell, delta = sp.symbols("x y tau ell delta")
NETWORK = ExactNetwork(weights=[[[2]], [[3]]], x=[1], data=[([0], 1), ([0], 1), ([4], 0)], tau=5)


def statement(goal):
    return statement_of(Claim("example", goal=goal))


@pytest.mark.parametrize(
    ("value", "text", "typeset"),
    [
        (sp.Rational(-1, 2), "-1/2", r"-\frac{1}{2}"),
        (parse("sqrt(2)"), "sqrt(2)", r"\sqrt{2}"),
        ([1, 2], "[1, 2]", r"\left(1, 2\right)"),
        ([], "[]", r"\left(\right)"),
        ([[1, 2], (3, 4)], "[[1, 2], [3, 4]]", r"\begin{pmatrix} 1 & 2 \cr 3 & 4 \end{pmatrix}"),
        ([[1], [2, 3]], "[[1], [2, 3]]", r"\left(\left(1\right), \left(2, 3\right)\right)"),
        ([[[1]]], "[[[1]]]", r"\left(\begin{pmatrix} 1 \end{pmatrix}\right)"),
        (sp.Lambda((x, y), x * y), "Lambda((x, y), x*y)", r"x, y \mapsto x y"),
    ],
)
def test_a_value_is_spelt_in_either_notation(value, text, typeset):
    assert (spell(value), spell(value, in_latex(latex))) == (text, typeset)


def test_a_layer_without_biases_keeps_its_place():
    assert spell([None, [1]]) == "[None, [1]]"


def test_values_of_symbols_that_the_statement_lacks_are_left_out():
    assert chosen_values(Witness({"x": 1, "y": 2}), statement(x > 0)) == {"x": 1}


def test_a_network_stands_for_the_values_that_follow_from_it():
    assert defining_values(NETWORK.witness(delta=7, eps=1), statement(delta > 0)) == {
        "weights": [[[2]], [[3]]],
        "data": "2 x [0] with label 1; 1 x [4] with label 0",
        "x": [1],
        "delta": 7,
    }


def test_the_posterior_and_the_lengthscale_appear_where_the_statement_uses_them():
    values = defining_values(NETWORK.witness(), statement(tau > ell))
    assert (values["posterior"], values["tau"], values["ell"]) == ("the last layer", 5, 1)

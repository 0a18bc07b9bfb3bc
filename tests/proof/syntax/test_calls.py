"""A Python claim says with `call` what a text says, and is refused where the text would be."""

import pytest
import sympy as sp

from farcheck.commands.prove.reading import read_claim
from farcheck.errors import InputError
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.structures.rewriting import nameless
from farcheck.theorems.language import (
    Claim,
    Define,
    Equal,
    ForAll,
    call,
    dot,
    entry,
    random_variable,
    unknown_function,
)

DECLARED = ["x: vector(n)", "A: matrix(n, n)", "X: random", "f: function(n)", "a: function"]
n, m = sp.symbols("n m", integer=True)
c, t = sp.symbols("c t")
x, A = sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("A", n, n)
f, a, X, Y = unknown_function("f", n), unknown_function("a"), random_variable("X"), random_variable("Y")


@pytest.mark.parametrize(
    ("goal", "text"),
    [
        (call("norm", x) ** 2 <= call("norm", x, 1), "norm(x)^2 <= norm(x, 1)"),
        (call("norm", x, sp.oo) <= call("norm", A, "fro"), "norm(x, oo) <= norm(A, fro)"),
        (call("lambda_max", A) <= call("det", A.T * A), "lambda_max(A) <= det(A^T*A)"),
        (Equal(call("inv", A).T * x, call("softmax", x)), "inv(A)^T*x = softmax(x)"),
        (entry(call("softmax", x), 0) > call("logsumexp", x), "softmax(x)[0] > logsumexp(x)"),
        (f(A * x) >= dot(call("grad", f, x), x), "f(A*x) >= dot(grad(f, x), x)"),
        (Equal(call("diff", dot(x, A * x), x), A * x), "diff(dot(x, A*x), x) = A*x"),
        (call("grad", a, c) > a(c), "grad(a, c) > a(c)"),
        (call("strongly_convex", f, c), "strongly_convex(f, c)"),
        (call("P", sp.Ge(X, c)) <= call("Var", X), "P[X >= c] <= Var[X]"),
        (sp.Gt(X, call("E", X)), "X > E[X]"),
    ],
)
def test_a_call_means_what_its_text_means(goal, text):
    from_python, from_text = statement_of(Claim("test", goal=goal)), statement_of(read_claim(text, DECLARED))
    assert nameless(from_python.goal) is nameless(from_text.goal)
    assert (chance.SPACE in from_python.hypotheses) == ("X" in text)
    assert any(each.op == "differentiable" for each in from_python.hypotheses) == ("grad" in text)


def test_a_random_variable_can_be_defined():
    statement = statement_of(Claim("test", define=[Define(Y, X**2)], goal=call("E", Y) >= 0))
    typed = statement_of(read_claim("E[Y] >= 0", "X: random", {"Y": "X^2"}))
    assert statement.formulas == typed.formulas


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: {"goal": call("nrom", x) > 0}, "call takes one of"),
        (lambda: {"goal": call("det", A, A) > 0}, "cannot take 2 arguments"),
        (lambda: {"goal": call("norm", c) > 0}, "needs a vector or a matrix"),
        (lambda: {"goal": call("det", c) > 0}, "is a number"),
        (lambda: {"goal": call("norm", A, 1) > 0}, "order of a norm"),
        (lambda: {"goal": call("convex", c)}, "unknown_function"),
        (lambda: {"goal": f(sp.MatrixSymbol("u", m, 1)) > 0}, "shapes do not match"),
        (lambda: {"goal": f(x) > unknown_function("f", m)(sp.MatrixSymbol("u", m, 1))}, "both called f"),
        (lambda: {"goal": Equal(call("diff", dot(x, x), 2 * x), x)}, "by the name of"),
        (lambda: {"goal": ForAll(t, call("E", sp.exp(t * X)) > 0)}, "infinitely many"),
        (
            lambda: {"goal": c > 0, "define": [Define(sp.Function("M")(t), call("E", t * X))]},
            "infinitely many",
        ),
        (lambda: {"goal": c > 0, "define": [Define(c, X)]}, "that of a random variable"),
        (lambda: {"goal": call("E", X) > sp.Symbol("outcomes", integer=True)}, "is taken"),
    ],
)
def test_a_wrong_call_is_refused(build, words):
    with pytest.raises(InputError, match=words):
        statement_of(Claim("test", **build()))

import mpmath
import pytest

from farcheck.proof.kernel.logic.binders import apply, function, substitute
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.derivative import continuous, derivative, smooth
from farcheck.proof.kernel.logic.terms import ZERO, Term, all_of, eq, ite, lift, lt, negate
from farcheck.proof.kernel.oracles.balls import decide

X, Y, N = Term("real", data="x"), Term("real", data="y"), Term("integer", data="n")


@pytest.mark.parametrize(
    "text",
    [
        "x^3*y - x/(1 + x^2)",
        "exp(-x^2)*log(1 + x)",
        "sigmoid(y*x)^2",
        "Phi(2*x)",
        "asin(x/2)",
        "(1 + x)^(2/3)",
        "y^x",
        "x^x",
        "x^0",
    ],
)
def test_derivatives_match_differences(read, reference, text):
    term, x = read(text), mpmath.mpf("0.7")
    expected = mpmath.diff(lambda t: reference(term, {"x": t, "y": 3}), x)
    assert abs(reference(derivative(term, X), {"x": x, "y": 3}) - expected) < 1e-50


@pytest.mark.parametrize(
    ("text", "edge", "is_continuous"),
    [
        ("1/x", 0, False),
        ("log(x)", 0, False),
        ("exp(sqrt(x))", 0, True),
        ("asin(x)", 1, True),
        ("x^pi", 0, False),
    ],
)
def test_smoothness_ends_at_the_edge_of_the_domain(read, text, edge, is_continuous):
    def at(formula, value):
        return decide(substitute(formula, {"x": value}))

    assert at(smooth(read(text), X), lift(1) / 2) is True
    assert at(smooth(read(text), X), lift(edge)) is False
    assert at(continuous(read(text), X), lift(edge)) is is_continuous


def test_a_sum_is_differentiated_term_by_term():
    total = Term("sum", N, function("i", "integer", lambda i: Term("log", X + i)))
    assert apply(derivative(total, X).args[1], lift(2)) is lift(1) / (X + 2)
    condition = smooth(total, X)
    assert (condition.op, apply(condition.args[1], lift(2))) == ("forall_index", lt(0, X + 2))


@pytest.mark.parametrize(
    "term",
    [
        Term("abs", X),
        Term("max", X, Y),
        ite(all_of([lt(0, X), lt(X, 1)]), X, 0),
        Term("real", X, data="f"),
        Term("real", Y, X, data="f"),
    ],
)
def test_kinks_and_unknown_functions_are_refused(term):
    with pytest.raises(GaveUp):
        derivative(term, X)
    if term.op in {"abs", "max"}:
        assert smooth(term, X) is negate(eq(X, Y if term.op == "max" else ZERO))
    else:
        with pytest.raises(GaveUp):
            smooth(term, X)
    assert derivative(term, Term("real", data="z")) is ZERO

"""A term is built with the right sorts and shapes, or not at all."""

import pickle
from fractions import Fraction

import pytest

from farcheck.proof.kernel.logic.binders import bind
from farcheck.proof.kernel.logic.sorts import Sort, SortError
from farcheck.proof.kernel.logic.terms import ONE, Term, eq, ite, lift, lt

X, POINT, INFINITY = Term("real", data="x"), Term("point", data="w"), Term("infinity")
K, J, M, N = (Term("integer", data=name) for name in "kjmn")
P = lt(0, X)
WIDE, SQUARE = (Term("matrix", rows, N, bind(K, bind(J, X))) for rows in (M, N))


@pytest.mark.parametrize(
    ("parts", "complaint"),
    [
        (("add", X, P), "takes a number"),
        (("and", X), "takes a formula"),
        (("ite", X, X, X), "takes a formula"),
        (("ite", P, P, P), "takes a number"),
        (("eq", P, P), "takes a number"),
        (("exp", X, X), "2 arguments"),
        (("div", X), "1 arguments"),
        (("add", X, POINT), "a point stands"),
        (("eq", POINT, POINT), "a point stands"),
        (("component", X, K), "takes a point"),
        (("component", POINT, X), "whole number"),
        (("add", X, INFINITY), "infinity"),
        (("eq", X, INFINITY), "infinity"),
        (("lt", Term("limit", bind(X, X)), INFINITY), "infinity"),
        (("sum", X, bind(K, X)), "whole number"),
        (("sum", N / 2, bind(K, X)), "whole number"),
        (("sum", N, X), "variable to bind"),
        (("sum", N, bind(X, X)), "variable to bind"),
        (("sum", N, bind(K, P)), "takes a number"),
        (("sum", N, bind(K, bind(J, X))), "takes a number"),
        (("limit", bind(K, K)), "variable to bind"),
        (("expect", N, bind(X, X)), "variable to bind"),
        (("forall", bind(X, X)), "takes a formula"),
        (("add", bind(X, X), X), "takes a number"),
        (("add", bind(X, X).args[0], bind(K, K).args[0]), "two different sorts"),
        (("add", SQUARE, X), "a matrix stands"),
        (("trace", X), "takes a matrix"),
        (("entry", WIDE, X, K), "whole number"),
        (("matrix_add", WIDE, SQUARE), "different shapes"),
        (("matrix_eq", WIDE, SQUARE), "different shapes"),
        (("matrix_mul", SQUARE, WIDE), "different shapes"),
        (("trace", WIDE), "square"),
        (("matrix_inverse", WIDE), "square"),
        (("matrix_definite", WIDE), "square"),
    ],
)
def test_wrong_sorts_and_shapes_are_refused(parts, complaint):
    with pytest.raises(SortError, match=complaint):
        Term(*parts)


@pytest.mark.parametrize(
    ("parts", "data"),
    [
        (("pow", X), -1),
        (("pow", X), Fraction(1, 2)),
        (("root", X), 1),
        (("num",), 0.123),
        (("real",), None),
        (("real", P), "f"),
        (("exp", X), 2),
        (("bound",), -1),
        (("integrable", X), "expect"),
        (("integrable", N, bind(POINT, X)), "sum"),
    ],
)
def test_wrong_data_is_refused(parts, data):
    with pytest.raises(SortError):
        Term(*parts, data=data)


def test_a_number_is_whole_only_if_its_form_makes_it_so():
    assert {each.sort for each in [N * M - 2, N**2, Term("abs", N), Term("max", N, ONE)]} == {Sort.INTEGER}
    assert {each.sort for each in [N / 1, N**-1, N + X, ite(P, N, X), lift(Fraction(1, 2))]} == {Sort.REAL}


def test_shapes_follow_products_and_transposes():
    assert Term("matrix_mul", WIDE, Term("transpose", WIDE)).shape == (M, M)
    assert Term("matrix_mul", WIDE, SQUARE).shape == (M, N)


def test_equal_terms_are_one_object_that_cannot_be_changed():
    term = eq(Term("sum", N, bind(K, X * K)), 1)
    assert pickle.loads(pickle.dumps(term)) is term
    with pytest.raises(AttributeError, match="immutable"):
        term.op = "lt"
    with pytest.raises(AttributeError, match="immutable"):
        del term.op
    with pytest.raises(TypeError, match="no truth value"):
        bool(term)

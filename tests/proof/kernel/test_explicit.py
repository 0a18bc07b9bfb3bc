"""The kernel's values for matrices and functions that are written out, against NumPy and SymPy."""

from itertools import combinations

import numpy as np
import pytest
import sympy as sp

from farcheck.commands.prove.reading import read_claim
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.oracles.balls import approximate
from farcheck.proof.kernel.oracles.explicit import is_evident
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.syntax.text.parser import parse
from farcheck.proof.tactics.points.certify import assignment
from farcheck.proof.tactics.points.closed import decided

DECLARED = ["A: matrix(n, n)", "x: vector(n)", "f: function(n)", "g: function", "k: integer"]
POINT = sp.MatrixSymbol("x", 2, 1)
u, v, t = POINT[0, 0], POINT[1, 0], sp.Symbol("t")


def grounded(formula, **values):
    statement = statement_of(read_claim(formula, DECLARED))
    return assignment(statement, Witness(values))(lower(statement.goal))


def value(number, **values):
    return approximate(grounded(f"{number} = c", c=sp.pi, **values).args[0])


def truth(formula, **values):
    return decided(grounded(formula, **values))[0]


def of_matrix(matrix):
    return {"n": len(matrix), "A": np.asarray(matrix).tolist()}


@pytest.mark.parametrize("order", [1, 2, 3])
def test_spectra_determinants_and_inverses_of_random_matrices(order):
    for matrix in np.random.default_rng(order).integers(-3, 4, (12, order, order)):
        values, spectrum = of_matrix(matrix), np.linalg.eigvalsh((matrix + matrix.T) / 2)
        assert value("lambda_max(A)", **values) == pytest.approx(spectrum[-1], abs=1e-12)
        assert value("lambda_min(A)", **values) == pytest.approx(spectrum[0], abs=1e-12)
        assert value("norm(A)", **values) == pytest.approx(np.linalg.norm(matrix, 2))
        assert value("det(A)", **values) == round(np.linalg.det(matrix))
        if round(np.linalg.det(matrix)):
            assert value("inv(A)[0, n - 1]", **values) == pytest.approx(
                np.linalg.inv(matrix)[0, -1], abs=1e-12
            )


def test_irrational_entries():
    values = {"n": 3, "A": [[1, 0, sp.sqrt(2)], [0, 2, 0], [sp.sqrt(2), 0, 1]]}
    assert value("lambda_max(A)", **values) == pytest.approx(1 + 2**0.5)
    assert value("lambda_min(A)", **values) == pytest.approx(1 - 2**0.5)
    assert value("det(A)", **values) == pytest.approx(-2)
    assert truth("semidefinite(A)", **values) is False


def test_a_large_rational_matrix_has_exact_values():
    values = of_matrix(np.eye(12, dtype=int) + 1)
    assert truth("lambda_max(A) = 13 and lambda_min(A) = 1 and det(A) = 13 and definite(A)", **values)


@pytest.mark.parametrize(
    "matrix",
    [
        [[1, 1, 0, 0], [1, 2, 1, 0], [0, 1, 3, 1], [0, 0, 1, 5]],
        [[sp.pi, 1, 1], [1, 0, 1], [1, 1, 0]],
        np.eye(33, dtype=int),
    ],
)
def test_an_eigenvalue_without_a_formula_is_refused(matrix):
    with pytest.raises(GaveUp):
        value("lambda_max(A)", **of_matrix(matrix))


def test_definiteness_agrees_with_the_principal_minors():
    random, seen = np.random.default_rng(0), set()
    for factor, shift in zip(
        random.integers(-1, 2, (60, 3, 2)), random.choice([0, 0, 1, -1], (60, 3)), strict=True
    ):
        matrix = factor @ factor.T + np.diag(shift)
        choices = (rows for count in (1, 2, 3) for rows in combinations(range(3), count))
        least = min(round(np.linalg.det(matrix[np.ix_(rows, rows)])) for rows in choices)
        assert truth("semidefinite(A)", **of_matrix(matrix)) is (least >= 0)
        assert truth("definite(A)", **of_matrix(matrix)) is (least > 0)
        seen.add(np.sign(least))
    assert seen == {-1, 0, 1}


def test_a_matrix_that_is_not_symmetric_is_not_definite():
    assert truth("semidefinite(A) or definite(A)", **of_matrix([[1, 1], [0, 1]])) is False


@pytest.mark.parametrize("body", [u**2 * v - 3 * v, sp.exp(u * v), sp.sqrt(u**2 + 1) + sp.sin(v)])
def test_a_gradient_is_taken_at_the_point_given(body):
    values, at = {"n": 2, "x": [1, -2], "f": sp.Lambda(POINT, body)}, {u: 3, v: -6}
    assert value("f(3*x)", **values) == pytest.approx(float(body.subs(at)))
    for place, variable in enumerate((u, v)):
        slope = body.subs(variable, t).diff(t).subs(t, variable).subs(at)
        assert value(f"grad(f, 3*x)[{place}]", **values) == pytest.approx(float(slope))


@pytest.mark.parametrize(
    ("body", "holds", "fails"),
    [
        (u**2 + u * v + v**2, "strongly_convex(f, 1)", "strongly_convex(f, 1.01)"),
        (u**2 + u * v + v**2, "smooth(f, 3)", "smooth(f, 2.99)"),
        (u**2 - 2 * v**2, "smooth(f, 4)", "smooth(f, 3)"),
        (u**2 + 3 * u * v + v**2, "differentiable(f)", "convex(f)"),
        (3 * u - 4 * v, "lipschitz(f, 5)", "lipschitz(f, 4.99)"),
        (sp.S.One, "lipschitz(f, 0)", "lipschitz(f, -1)"),
        (sp.S.One, "smooth(f, 0)", "smooth(f, -1)"),
        (v**4, "convex(f)", "smooth(f, 1000)"),
        (sp.sqrt(u**2 + 1), "convex(f) and lipschitz(f, 1) and smooth(f, 1)", "lipschitz(f, 0.99)"),
        (sp.sin(u), "smooth(f, 1)", "convex(f)"),
    ],
)
def test_a_class_of_functions_ends_at_its_constant(body, holds, fails):
    values = {"n": 2, "f": sp.Lambda(POINT, body)}
    assert (truth(holds, **values), truth(fails, **values)) == (True, False)


@pytest.mark.parametrize(
    "body",
    [
        abs(t),
        sp.sqrt(t**2),
        1 / t,
        sp.log(t**2),
        sp.floor(t),
        sp.Max(t, 0),
        sp.Piecewise((0, t < 0), (1, True)),
    ],
)
@pytest.mark.parametrize("formula", ["convex(g)", "differentiable(g)", "grad(g, 0) = 0"])
def test_a_function_that_may_not_be_smooth_is_refused(formula, body):
    with pytest.raises(GaveUp):
        grounded(formula, g=sp.Lambda(t, body))


@pytest.mark.parametrize(
    ("text", "evident"),
    [
        ("0 < y^2 + 1", True),
        ("0 < exp(y)*(z^4 + 2)", True),
        ("0 < y^2 + z^2", False),
        ("0 < y^3 + 1", False),
        ("0 < 2*y^2", False),
        ("0 < y^2 - 1", False),
        ("1 < y^2 + 1", False),
    ],
)
def test_only_a_form_that_is_always_positive_is_evident(text, evident):
    assert is_evident(lower(parse(text))) is evident


@pytest.mark.parametrize(("base", "exponent", "power"), [(-2, 3, -8), (-2, -2, 0.25), (0, 0, 1), (0, 2, 0)])
def test_whole_powers(base, exponent, power):
    assert value("b^k", b=base, k=exponent) == power

"""The words for the side conditions of vectors, matrices and chance, and the notes on how they were read."""

import pytest

from farcheck.commands.prove.reading import read_claim
from farcheck.proof.syntax.statements import statement_of
from farcheck.reporting.medium import terminal
from farcheck.reporting.notes import misreadings, notes
from farcheck.reporting.side_conditions import SideConditions

DECLARED = ["x: vector(n)", "A: matrix(n, n)", "k: integer", "X: random"]


@pytest.mark.parametrize(
    ("claim", "formula", "words"),
    [
        ("inv(A) = A", "det(A) != 0", "the matrix A is inverted, so its determinant must not be 0"),
        ("1/det(A) > 0", "det(A) != 0", "the denominator det(A) must not be 0"),
        (
            "lambda_max(A) > 0",
            "symmetric(A)",
            "the matrix A must be symmetric, since its eigenvalues are taken",
        ),
        (
            "lambda_min(A) > 0",
            "symmetric(A)",
            "the matrix A must be symmetric, since its eigenvalues are taken",
        ),
        ("x[n] > 0", "n < n", "the index n must lie below n, the length of x (entries count from 0)"),
        (
            "sum(x[i] for i in 1..n) > 0",
            "0 <= i < n for all i in 1..n",
            "for each i from 1 to n, the index i must not be negative; for each i from 1 to n, "
            "the index i must lie below n, the length of x (entries count from 0)",
        ),
        ("c^k > 0", "0 <= k or c != 0", "the base c must not be 0 where the exponent k is negative"),
        ("E[log(X)] > 0", "0 < X almost surely", "almost surely, the argument X of log must be positive"),
        (
            "diff(norm(x), x) = x",
            "0 <= norm(x)^2 and 0 < sum(x[k]*x[k] for k < n)",
            "norm(x)^2 >= 0 must hold; sum(x[k]*x[k] for k < n) > 0 must hold",
        ),
    ],
)
def test_a_side_condition_is_put_in_the_statements_own_words(claim, formula, words):
    statement = statement_of(read_claim(claim, DECLARED))
    conditions = SideConditions(statement, terminal().about(statement))
    assert (formula, words) in [(conditions.formula(c), conditions.words(c)) for c in statement.conditions]


@pytest.mark.parametrize(
    ("claim", "assume", "reading", "advice"),
    [
        ("(A*B)^T = B^T*A^T", [], "^T read as a power", "add the assumption `A, B: matrix(n, n)`"),
        ("(A*x)^T > 0", [], "^T read as a power", "assumptions `x: vector(n)` and `A: matrix(n, n)`"),
        ("A^T*x = x", ["x: vector(n)"], "^T read as a power", "`A: matrix(n, n)`"),
        ("norm(x)^-T > 0", ["x: vector(n)"], "^T read as a power", "T is a real number here"),
        ("||x|| >= 0", [], "||…|| read as an absolute value", "`x: vector(n)`"),
        ("Var[X + Y] = Var[X] + Var[Y]", ["X: random"], "an expectation taken of a constant", "`Y: random`"),
        ("P[Y > 0] = E[X]", ["X: random"], "an expectation taken of a constant", "`Y: random`"),
    ],
)
def test_a_sign_on_an_undeclared_name_gets_the_declaration_to_add(claim, assume, reading, advice):
    assert advice in misreadings(statement_of(read_claim(claim, assume)))[reading]


@pytest.mark.parametrize("claim", ["q^T > 0", "Var[c*X] = E[X]*E[X^2]", "||x|| = norm(A^T)"])
def test_what_is_declared_needs_no_warning(claim):
    assert misreadings(statement_of(read_claim(claim, [*DECLARED, "T: integer"]))) == {}


def test_a_transpose_is_told_from_a_power_if_t_is_a_whole_number():
    statement = statement_of(read_claim("norm(A^T) <= q^T", ["A: matrix(n, n)", "T: integer"]))
    assert notes(statement, terminal().about(statement)) == [
        "^T after a matrix is its transpose, and never its power T"
    ]

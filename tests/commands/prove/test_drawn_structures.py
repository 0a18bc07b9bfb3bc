"""The pytest plugin on claims whose vectors, matrices, functions and random variables it draws itself."""

import pytest
import torch
from hypothesis import strategies as st
from torch import linalg
from torch.func import grad

import farcheck as fc
from farcheck.checks import example_search
from farcheck.commands.prove.testing import torch_check
from farcheck.commands.prove.testing.torch_check import check_implementation

VECTORS = ["x, y: vector(n)"]
SQUARE = ["A: matrix(n, n)", "x: vector(n)"]
WIDE = ["A: matrix(m, n)", "x: vector(n)", "y: vector(m)"]
CHANCES = ["p, q: vector(n)", "p[i] > 0 and q[i] > 0 for all i", "sum(p[i] for i) = 1", "1 = sum(q[i] for i)"]
SMOOTH = ["x: vector(n)", "f: function(n)", "convex(f)", "smooth(f, L)", "L > 0"]

# The assumptions, the definition of z, a claim, code that is right, and code that is wrong.
CASES = {
    "norm": (
        VECTORS,
        "norm(x - y, 1)",
        "z >= norm(x - y)",
        lambda x, y: (x - y).abs().sum(),
        lambda x, y: x.dist(y),
    ),
    "softmax": (
        ["x: vector(n)"],
        "softmax(x)",
        "sum(z[i] for i) = 1",
        lambda logits: logits.softmax(0),
        lambda x: x.exp() / x.exp().sum(),
    ),
    "gradient by a vector": (
        WIDE,
        "diff(norm(A*x - y)^2, x)",
        "z = 2*A^T*(A*x - y)",
        lambda A, x, y: grad(lambda x: (A @ x - y).square().sum())(x),
        lambda A, x, y: A.T @ (A @ x - y),
    ),
    "solve": (
        [*SQUARE, "definite(A)"],
        "inv(A)*x",
        "dot(x, z) >= 0",
        lambda A, x: torch.cholesky_solve(x[:, None], linalg.cholesky(A)),
        lambda A, x: x / A.diag(),
    ),
    "inverse": (
        [*SQUARE, "det(A) != 0"],
        "inv(A)",
        "z*A = I",
        lambda A: A.inverse(),
        lambda A: A.inverse().T,
    ),
    "determinant": (SQUARE, "det(A)", "z = det(A^T)", lambda A: A.det(), lambda A: A.diag().prod()),
    "eigenvalue": (
        [*SQUARE, "symmetric(A)"],
        "lambda_min(A)",
        "z*norm(x)^2 <= x^T*A*x",
        lambda A: linalg.eigvalsh(A)[0],
        lambda A: linalg.svdvals(A)[-1],
    ),
    "singular semidefinite": (
        [*SQUARE, "semidefinite(A)"],
        "x^T*A*x",
        "z >= 0",
        lambda A, x: x @ A @ x,
        lambda A, x: (x @ linalg.cholesky(A)).square().sum(),
    ),
    "spectral norm": (
        WIDE,
        "norm(A)",
        "norm(A*x) <= z*norm(x)",
        lambda A: linalg.matrix_norm(A, 2),
        lambda A: A.norm(),
    ),
    "probability vectors": (
        CHANCES,
        "sum(p[i]*log(p[i]/q[i]) for i)",
        "z >= 0",
        lambda p, q: (p * (p / q).log()).sum(),
        lambda p, q: (q * (q / p).log()).sum(),
    ),
    "stochastic rows": (
        [*WIDE, "A[i, j] >= 0 for all i, j", "sum(A[i, j] for j) = 1 for all i"],
        "A*x",
        "norm(z, oo) <= norm(x, oo)",
        lambda A, x: A @ x,
        lambda A, x: A.softmax(1) @ x,
    ),
    "unit vector": (
        [*VECTORS, "norm(x) = 1"],
        "y - dot(x, y)*x",
        "norm(z) <= norm(y)",
        lambda x, y: y - x.dot(y) * x,
        lambda x, y: y - x * y * x,
    ),
    "index": (
        ["x: vector(n)", "k: integer", "x[k] < 9", "0 <= k < n"],
        "logsumexp(x) - x[k]",
        "z >= 0",
        lambda x, k: -x.log_softmax(0)[k],
        lambda x, k: -x.log_softmax(0)[k - 1],
    ),
    "range": (
        ["T: integer", "T >= 1", "0 < q < 1"],
        "sum(q^t for t in 1..T)",
        "z <= T",
        lambda q, T: (q ** torch.arange(1, T + 1)).sum(),
        lambda q, T: (q ** torch.arange(T)).sum(),
    ),
    "random variable": (
        ["X: random", "a <= X"],
        "Var[X]",
        "z <= E[(X - a)^2]",
        lambda sample: sample.var(correction=0),
        lambda X: X.square().mean(),
    ),
    "random result": (
        ["X: random"],
        "X - E[X]",
        "E[z] = 0",
        lambda X: X - X.mean(),
        lambda X: X - X.median(),
    ),
    "function of a vector": (
        SMOOTH,
        "x - grad(f, x)/L",
        "f(z) <= f(x) - norm(grad(f, x))^2/(2*L)",
        lambda f, x, L: x - grad(f)(x) / L,
        lambda f, x, L: x - grad(f)(x) / (2 * L),
    ),
    "function of a number": (
        ["f: function", "strongly_convex(f, 1)"],
        "f(t) + grad(f, t)",
        "z + 1/2 <= f(t + 1)",
        lambda f, t: f(t) + grad(f)(t),
        lambda f, t: f(t + 1),
    ),
    "Lipschitz function": (
        [*VECTORS, "f: function(n)", "lipschitz(f, G)", "G > 0"],
        "f(x) - f(y)",
        "z <= G*norm(x - y)",
        lambda f, x, y: f(x) - f(y),
        lambda f, x, y: f(y) - f(x),
    ),
}


@pytest.fixture(autouse=True)
def fewer_examples_for_the_usual_sizes(monkeypatch):
    monkeypatch.setattr(torch_check, "_SIZING_EXAMPLES", 5)
    monkeypatch.setattr(torch_check, "_MOST_SIZING_DRAWS", 15)
    monkeypatch.setattr(example_search, "_DRAWS_PER_EXAMPLE", 0)  # A failure is not shrunk.


def check(assume, value, claim, function, examples=30, **keywords):
    define = value and {"z": value}
    test = fc.claim(claim, assume, define=define, implementation={"z": function}, **keywords)
    return check_implementation(test, examples, seed=0)


@pytest.mark.parametrize("case", CASES)
def test_right_code_passes_and_wrong_code_fails(case):
    *claim, right, wrong = CASES[case]
    assert check(*claim, right).problem is None
    assert check(*claim, wrong).violation.kind in {"definition", "error"}


def test_the_code_gets_tensors_of_the_declared_shapes_in_several_sizes():
    seen = set()

    def product(A, x, m, n):
        assert (A.shape, x.shape, A.dtype) == ((m, n), (n,), torch.float64)
        seen.add((m, n))
        return A @ x

    assert check([*WIDE, "m >= 3"], "A*x", "norm(z) >= 0", product, dtype="float64").passed
    assert {m for m, _ in seen} == {3, 4, 5, 6, 7}
    assert {n for _, n in seen} == {1, 2, 3, 4, 5}


@pytest.mark.parametrize(
    ("assume", "value", "function"),
    [
        (WIDE, "y*x^T", lambda x, y: x.outer(y)),
        (WIDE, "A*x", lambda A, x: (A @ x).sum()),
        (WIDE, "dot(x, x)", lambda x: x * x),
        (["X: random", "z: random"], None, lambda X: X.repeat(2)),
    ],
)
def test_a_result_of_the_wrong_shape_fails(assume, value, function):
    with pytest.raises(fc.InputError, match="shape"):
        check(assume, value, "z = z" if value else "z = X", function)


def test_a_result_without_a_definition_is_held_to_the_claim():
    claim = [*SQUARE, "z: vector(n)", "definite(A)"], None, "A*z = x"
    assert check(*claim, lambda A, x: linalg.solve(A, x)).passed
    assert check(*claim, lambda A, x: A @ x).violation.kind == "goal"


def test_terms_may_be_added_in_any_order():
    inputs = st.just({"x": [2.0**30, 1, -(2.0**30)], "y": [1, 1, 1]})
    for order in ([0, 1, 2], [0, 2, 1]):
        evidence = check(VECTORS, "dot(x, y)", "z = z", lambda x, order=order: sum(x[order]), inputs=inputs)
        assert evidence.violation is None


def test_sizes_are_read_off_the_users_own_arrays():
    inputs = st.integers(2, 9).map(lambda size: {"x": torch.arange(size) / 2})
    evidence = check(VECTORS, "dot(x, y)", "z <= norm(x)*norm(y)", lambda x, y: x @ y, inputs=inputs)
    assert evidence.passed
    assert evidence.decided == evidence.examples


@pytest.mark.parametrize(
    ("hypothesis", "words"),
    [
        ("x[0] > 0 and y[0] > 0 and x[0] > 8*y[0]", "held in only"),
        ("x*y^T = y*x^T and norm(x)*norm(y) > 0", "in which n is above 1"),
    ],
)
def test_hypotheses_that_the_draws_hardly_meet_fail_the_check(hypothesis, words):
    assert words in check([*VECTORS, hypothesis], "x + y", "z = y + x", lambda x, y: x + y).problem


@pytest.mark.parametrize("function", [lambda t: t, lambda a, t: a(t)])
def test_an_unknown_function_of_numbers_must_be_given(function):
    with pytest.raises(fc.InputError, match="cannot draw an unknown function"):
        check(["a: function"], "a(t)", "z = a(t)", function)


def test_an_unknown_function_of_numbers_can_be_given():
    claim, inputs = (["a: function"], "a(t)", "z = a(t)"), st.just({"a": lambda t: 2 * t})
    assert check(*claim, lambda a, t: a(t), inputs=inputs).passed
    assert not check(*claim, lambda t: t, inputs=inputs).passed


def test_the_users_own_function_of_a_vector_is_refused():
    with pytest.raises(fc.InputError, match="Leave f out"):
        check(SMOOTH, "f(x)", "z = f(x)", lambda f, x: f(x), inputs=st.just({"f": torch.sum}))

"""Each textbook fact that the checker trusts is true at drawn points, and a misquoted one is not."""

import re
from fractions import Fraction
from random import Random

import pytest

from farcheck.proof.tactics.proving.structured.textbook import _FACTS
from tests.judge.meaning.arithmetic import ONE, ZERO, Arithmetic
from tests.judge.meaning.evaluator import FALSE, TRUE, UNDEFINED
from tests.judge.meaning.matrices import grid, identity, times, transposed
from tests.judge.structures.algebra import column, dot, plus, scaled
from tests.judge.structures.functions import gradient
from tests.judge.structures.generator import problem_of
from tests.judge.structures.points import draw_point
from tests.judge.structures.verdicts import status

POINTS = 60
_KINDS = {
    **dict.fromkeys("AB", "matrix(n, n)"),
    **dict.fromkeys("xyv", "vector(n)"),
    "f": "function(n)",
}
MISQUOTED = {
    "inverse": ("det(A) != 0", "trace(A) != 0"),
    "definite": ("definite(A)", "symmetric(A) and trace(A) > 0"),
    "determinant": ("c^n", "c"),
    "rank-one-update": ("dot(y, inv(A)*x)", "dot(x, inv(A)*y)"),
    "largest-eigenvalue": ("A*v) = lambda_max", "A*v) = lambda_min"),
    "trace-of-product": ("semidefinite(B)", "symmetric(B)"),
    "subgradient": ("c/2", "c"),
    "gradient-inequality": ("c/2", "c"),
    "smooth": ("-c/2*norm(y - x)^2 <=", "0 <="),
    "smooth-convex": ("2*(c - m)", "(c - m)"),
    "lipschitz": ("c*norm", "c/2*norm"),
}
"""For each fact, a part of its text and a slip in that part."""


def _with_an_eigenvector(rng, point):
    """A becomes a reflected diagonal matrix, and v a unit vector for its largest eigenvalue."""
    size = int(point["n"])
    values = sorted((Fraction(rng.randint(-3, 3)) for _ in range(size)), reverse=True)
    normal = column([Fraction(rng.randint(1, 3)) for _ in range(size)])
    reflection = plus(
        identity(size), scaled(-2 * ONE / dot(normal, normal), times(normal, transposed(normal)))
    )
    diagonal = grid(size, size, lambda i, j: values[i] if i == j else ZERO)
    return {**point, "A": times(reflection, times(diagonal, reflection)), "v": column(reflection.rows[0])}


def _with_a_subgradient(rng, point):
    """A drawn function bends along one direction only, so central differences serve at a kink too."""
    return {**point, "v": gradient(Arithmetic(is_moderate=True), point["f"], point["x"])}


_WITNESSES = {"largest-eigenvalue": _with_an_eigenvector, "subgradient": _with_a_subgradient}
"""Two facts say that some vector v exists. These find it, without looking at y."""


def findings(name, hypothesis, goal):
    """What the fact may be at each drawn point."""
    used = sorted(_KINDS.keys() & re.findall(r"\w+", f"{hypothesis} {goal}"))
    assume = [*(f"{each}: {_KINDS[each]}" for each in used), *([] if hypothesis == "True" else [hypothesis])]
    problem, rng = problem_of(goal.removesuffix(" for all y"), assume), Random(0)
    for point in (draw_point(rng, problem) for _ in range(POINTS)):
        yield status(problem, _WITNESSES[name](rng, point) if "v" in used else point)


@pytest.mark.parametrize("name", _FACTS)
def test_a_fact_is_true_at_drawn_points(name):
    found = list(findings(name, *_FACTS[name][1:]))
    assert [each for each in found if each <= {FALSE, UNDEFINED}] == []
    assert found.count({TRUE}) >= POINTS / 2


@pytest.mark.parametrize("name", _FACTS)
def test_a_misquoted_fact_is_caught(name):
    hypothesis, goal = (part.replace(*MISQUOTED[name]) for part in _FACTS[name][1:])
    assert any(each <= {FALSE, UNDEFINED} for each in findings(name, hypothesis, goal))

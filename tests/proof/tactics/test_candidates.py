import pytest

from farcheck.proof.kernel.logic.binders import substitute
from farcheck.proof.kernel.logic.terms import ZERO, Term, all_of, lift, lt, negate
from farcheck.proof.kernel.oracles.balls import decide
from farcheck.proof.tactics.points.candidates import MOST_UNDECIDED, candidates
from farcheck.proof.tactics.search.scalar import entails


@pytest.mark.parametrize(
    "text",
    [
        "exp(x) > 1 + x",
        "(x - 12345/1001)^2 > 0",
        "(x^2 - 2)^2 > 0",
        "(exp(x) - 2)^2 > 0",
        "sigmoid(x) < 1 - 10^-30",
        "x > 0 |- log(x) <= 100 + 1/x",
        "exp(-10^6*(x - 3.14159)^2) < 0.9",
        "y = exp(x) + 1; x*z = 3 |- y < z",
        "x^2 + y^2 = 1 |- x + y < 1.41",
        "abs(sigmoid(x) - Phi(sqrt(pi/8)*x)) <= 0.0176711",
        "0 < p < 1; 0 < q < 1 |- p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2.001*(p - q)^2",
        "a > 5; b > a; c > b; d > c; f > d; g > f; h > g |- h > 100",
        "1/3 = 0.3333",
    ],
)
def test_the_first_candidate_is_a_counterexample(sequent, text):
    facts, goal = sequent(text)
    formulas = [*facts, negate(goal)]
    closed = substitute(all_of(formulas), next(candidates(formulas)))
    assert not closed.names
    assert entails([], closed, 1)


def test_simple_points_come_first(read):
    assert next(candidates([read("x*y < 0")])) in (
        {"x": lift(1), "y": lift(-1)},
        {"x": lift(-1), "y": lift(1)},
    )


def test_integer_symbols_get_whole_numbers():
    n = Term("integer", data="n")
    assert {point["n"] for point in candidates([lt(10, n * n), lt(n * n, 24)])} <= {lift(4), lift(-4)}
    assert next(candidates([lt(10, n * n), lt(n * n, 24)]))
    assert not list(candidates([lt(0, n), lt(n, 1)]))


def test_impossible_formulas_have_none(read):
    assert not list(candidates([read("exp(x) < 1 + x")]))


def test_an_opaque_limit_gets_finitely_many_simple_points(read):
    hypothesis = read("a >= 0")
    points = list(candidates([hypothesis, negate(read("Limit((a*x + b)/(a*x + 2), x, oo) = 1"))]))
    assert points[0] == {"a": ZERO, "b": ZERO}
    assert len(points) <= MOST_UNDECIDED
    assert all(decide(substitute(hypothesis, point)) for point in points)

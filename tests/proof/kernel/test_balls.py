import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from flint import arb, ctx

from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.terms import Term, eq, ite, lift, lt
from farcheck.proof.kernel.oracles.balls import approximate, ball, bounds, decide
from farcheck.proof.kernel.oracles.bisection import positive_on

X = Term("real", data="x")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/3 + 1/6 = 1/2", True),
        ("1/3 = 0.3333333333333333", False),
        ("sqrt(9/4) = 3/2 and exp(0) = 1 and log(1) = 0 and Phi(0) = sigmoid(0)", True),
        ("sigmoid(400) < 1", True),
        ("exp(pi*sqrt(163)) >= 262537412640768744", False),
        ("exp(1) <= exp(1) and not exp(1) < exp(1) and 0*pi = 0", True),
        ("(sqrt(2)^2 - 2)^2 < 1", True),
        ("sqrt(2)^2 = 2", None),
        ("sqrt(2)^2 < 2", None),
        ("1/0 = 1/0", None),
        ("0*log(-1) = 0", None),
        ("log(0)^0 = 1", None),
        ("max(1, sqrt(-1)) >= 1", None),
        ("asin(2) > 0", None),
        ("1/(sqrt(2)^2 - 2) != 0", None),
        ("x = x", None),
        ("1 < 2 or x > 0", True),
        ("1/0 > 0 and 2 < 1", False),
        ("1/0 > 0 and 1 < 2", None),
    ],
)
def test_decide(read, text, expected):
    assert decide(read(text)) is expected


def test_only_the_branch_that_is_taken_must_be_defined():
    assert decide(eq(ite(lt(0, 1), 2, lift(1) / 0), 2)) is True
    assert decide(eq(ite(lt(0, X), 2, 3), 2)) is None


def test_odd_roots_of_negative_numbers():
    assert approximate(Term("root", lift(-8), data=3)) == -2
    assert math.isnan(approximate(Term("root", lift(-16), data=4)))


def test_a_ball_covers_the_range_and_is_nan_across_a_pole(read):
    square = ball(read("x^2"), {X: arb(0, 1)})
    assert square.contains(0) and square.contains(1)
    assert all(ball(read(text), {X: arb(0, 1)}).is_nan() for text in ["1/x", "log(x)", "sqrt(x)", "y"])


def test_approximation_survives_cancellation(read):
    assert approximate(read("1 - sigmoid(100)")) == pytest.approx(math.exp(-100), rel=1e-12, abs=0)


@pytest.mark.parametrize("text", ["pi", "-exp(-90)", "exp(200)"])
def test_bounds_are_tight_and_on_the_right_sides(read, text):
    low, high = bounds(read(text), 32)
    assert decide(lt(low, read(text))) and decide(lt(read(text), high))
    assert high - low < abs(low) / 2**29


@pytest.mark.parametrize("term", [lift(9) ** 9**9, lift(2) ** 10**30, Term("exp", Term("exp", lift(100)))])
def test_absurd_numbers_are_refused(term):
    with pytest.raises(GaveUp, match="limit"):
        decide(lt(0, term))


def test_threads_do_not_disturb_the_precision(read):
    before, formulas = ctx.prec, [read(f"sigmoid({k}) < 1") for k in range(0, 1200, 10)]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(decide, formulas))
    assert ctx.prec == before


@pytest.mark.parametrize("sign", "+-")
def test_bisection_settles_the_error_of_the_probit(read, sign):
    def boxes(bound):
        return positive_on(
            read(f"{bound} {sign} (sigmoid(x) - Phi(sqrt(pi/8)*x))"), X, Fraction(-8), Fraction(8)
        )

    assert 1 < boxes("0.0176711887") < 500
    assert boxes("0.0176711885") is None


@pytest.mark.parametrize(
    "text",
    [
        "(x - 1/3)^2",
        "x",
        "1 - x",
        "1/(x - 1/3)^2",
        "2 + 0*log(x)",
        "abs(x - 1/3)",
        "y^2 + 1",
        "(x - 1/3)^x + 9",
    ],
)
def test_bisection_misses_no_zero_and_no_gap_in_the_domain(read, text):
    assert positive_on(read(text), X, Fraction(0), Fraction(1), most_boxes=300) is None


def test_bisection_settles_a_close_approximation_in_few_boxes(read):
    def boxes(bound):
        # The error is greatest near x = 0.98, where it is 2.35e-7.
        error = "sin(x) - (x - x^3/6 + x^5/120 - x^7/5040 + x^10/400000)"
        return positive_on(read(f"{bound} - ({error})"), X, Fraction(0), Fraction(1))

    assert boxes("2.36e-7") < 400
    assert boxes("2.34e-7") is None


def test_bisection_sees_a_jump(read):
    assert positive_on(read("x - floor(x) - 1/1000"), X, Fraction(1, 2), Fraction(99, 100))
    assert positive_on(read("x - floor(x) - 1/1000"), X, Fraction(1, 2), Fraction(7, 4)) is None


def test_bisection_needs_no_derivative(read):
    assert positive_on(read("abs(x) + 1/10 - x/2"), X, Fraction(-1), Fraction(1))

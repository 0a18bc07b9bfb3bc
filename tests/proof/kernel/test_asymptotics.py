import math
import random
from fractions import Fraction

import mpmath
import pytest

from farcheck.proof.kernel.logic.binders import apply, fresh, substitute
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.terms import TRUE, Term, any_of, eq, ite, lift, lt
from farcheck.proof.kernel.oracles.balls import approximate, decide
from farcheck.proof.kernel.oracles.series.asymptotics import _Expansion, eventually, limits
from farcheck.proof.kernel.oracles.series.coefficients import CannotExpand
from farcheck.proof.kernel.oracles.series.splitting import NeedsSplit, Region
from farcheck.proof.syntax.text.parser import parse
from farcheck.proof.tactics.search.scalar import entails

X, A, B = (Term("real", data=name) for name in "xab")
INF = math.inf


def nothing(formula):
    return False


def context(*facts):
    def holds(question):
        formula = apply(question.args[0], fresh("x")) if question.op == "forall" else question
        return bool(entails([lower(parse(fact)) for fact in facts], formula, 1))

    return holds


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("x*log(1+1/x)", 1),
        ("sqrt(x**2+x)-x", 0.5),
        ("exp(x*log(1+2/x))", math.exp(2)),
        ("log(1+exp(x))/x", 1),
        ("log(1+exp(x))-x", 0),
        ("exp(x)*log(1+exp(-x))", 1),
        ("x**100*exp(-x)", 0),
        ("log(x)**5/sqrt(x)", 0),
        ("log(log(x))-log(x)", -INF),
        ("log(log(x**2))-log(log(x))", math.log(2)),
        ("exp(exp(x)-x**9)", INF),
        ("exp(sqrt(log(x)))/x", 0),
        ("exp(-exp(x)/(1+1/x))", 0),
        ("(exp(x)-exp(-x))/(exp(x)+exp(-x))", 1),
        ("x**4*(exp(1/x)-1-1/x-1/(2*x**2)-1/(6*x**3))", 1 / 24),
        ("x*(sigmoid(1/x)-1/2)", 0.25),
        ("exp(x)*(1-sigmoid(x+1))", math.exp(-1)),
        ("x*exp(x**2/2)*Phi(-x)", 1 / math.sqrt(2 * math.pi)),
        ("x*(Phi(1+1/x)-Phi(1))", math.exp(-0.5) / math.sqrt(2 * math.pi)),
        ("max(2*max(x-3, 0)-max(1-x, 0)-1, 0)/x", 2),
        ("min(sqrt((x-1)**2), sqrt((x+2)**2+1))-x", -1),
        ("exp(2*x)/(exp(2*x)+exp(2*x+1)+exp(x))", 1 / (1 + math.e)),
        ("abs(x-1)*(sigmoid(abs(x/sqrt(1+pi/8*x**2/sigmoid(-2)/exp(-(x-1)**2/2))))-1/2)", 0),
        ("x/sqrt(1+pi/8*x**2*sigmoid(-2))", math.sqrt(8 / math.pi * (1 + math.exp(2)))),
        ("root(x**2-x**3, 3)+x", 1 / 3),
        ("max(x/(1+x)+1/(1+x), 1)", 1),
        ("x**3*(asin(1/x)-1/x)", 1 / 6),
        ("x*(asin(1/2+1/x)-asin(1/2))", 2 / math.sqrt(3)),
        ("sqrt(x)*(asin(1/x-1)-asin(-1))", math.sqrt(2)),
        ("x*(pi/2+atan(-x))", 1),
        ("x**2*(atan(1+1/x)-atan(1)-1/(2*x))", -1 / 4),
        ("x*(cos(2+1/x)-cos(2))", -math.sin(2)),
        ("x**9*(sin(1/x)-1/x+1/(6*x**3)-1/(120*x**5)+1/(5040*x**7))", 1 / 362880),
        ("(x+sin(x))/(x+cos(x))", 1),
        ("exp(sin(x))/x", 0),
        ("(1+1/x)*sin(x**2)-sin(x**2)", 0),
        ("(1 if sin(x) < 0 else 3)/x", 0),
        ("floor(2*x)/x", 2),
        ("floor(3-1/x)+10*floor(3+1/x)+100*floor(pi-1/x)", 332),
        ("exp(exp(x)*x/(x+1))-exp(exp(x))", -INF),
        ("exp(exp(x)*x/(x+1))**2/(1-exp(exp(x)))", -INF),
        ("exp(exp(x)*x/(x+1))/exp(exp(x))", 0),
    ],
)
def test_known_limits(body, expected):
    [(condition, limit)] = limits(parse(body), X, nothing)
    assert condition is TRUE
    assert (limit if isinstance(limit, float) else approximate(limit)) == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize(
    "body",
    [
        "sin(x)",
        "x*cos(x)",
        "x-floor(x)",
        "floor(sin(x)/x)",
        "sin(x)**2-sin(x)",
        "sin(x)*sin(x)-sin(x)",
        "(1+1/x)*sin(x)-cos(x)",
        "exp(x*sin(x))",
        "exp(exp(x)*x/(x+1))*sin(x)",
        "1 if sin(x) < 0 else 0",
    ],
)
def test_what_oscillates_gets_no_limit(body):
    assert limits(parse(body), X, nothing) == []


@pytest.mark.parametrize(
    "body", ["sqrt(-x)/x", "log(1-x)", "1/(x-x)", "x/(x/(1+x)+1/(1+x)-1)", "asin(1+1/x)"]
)
def test_no_answer_outside_the_domains_and_the_rules(body):
    assert limits(parse(body), X, nothing) == []


def test_an_unknown_function_of_the_variable_is_not_a_constant():
    assert limits(Term("real", X, data="f"), X, nothing) == []
    assert limits(Term("real", A, data="f") + X**-1, X, nothing) == [(TRUE, Term("real", A, data="f"))]


def test_a_quotient_of_parameters_does_not_cancel_where_it_may_be_undefined():
    assert limits(parse("a/a+1/x"), X, nothing) == [(TRUE, A / A)]


def test_a_parameter_that_may_vanish_splits():
    found = dict(limits(parse("(a*x+1)/(a*x+2)"), X, context("0 <= a")))
    assert found == {eq(A, 0): lift(Fraction(1, 2)), lt(0, A): lift(1)}


@pytest.mark.parametrize(
    ("facts", "body", "expected"),
    [
        ([], "exp(x*log(1+a/x))", "exp(a)"),
        (["0 < a"], "sigmoid(a*x+b)", "1"),
        (["0 < v"], "x*f/sqrt(1+pi/8*v*x**2)", "f/sqrt(pi/8*v)"),
        (["0 < l", "not a = 0"], "exp(-(x*a-b)**2/(2*l**2))", "0"),
        (["0 < a"], "sqrt(a**2*x**2+b*x)-a*x", "b/(2*a)"),
        (["0 < a"], "log(x)/exp(a*log(x))", "0"),
        (
            ["0 < l", "not a = 0", "0 < v"],
            "(u*x+1)/sqrt(1+v*x**2/(exp(-(x*a-b)**2/(2*l**2))+exp(-(x*a-c)**2/(2*l**2))))",
            "0",
        ),
    ],
)
def test_limits_with_parameters_cover_the_context(facts, body, expected):
    holds = context(*facts)
    found = limits(parse(body), X, holds)
    assert holds(any_of(condition for condition, _ in found))
    for condition, limit in found:
        assert holds(Term("implies", condition, eq(limit, parse(expected))))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x**9 < exp(x)", True),
        ("max(x-5, 0) = x-5", True),
        ("0 <= -x", False),
        ("0 < x-x or not 1/x <= 0", True),
        ("Implies(0 < x, x < 0)", False),
        ("Equivalent(x < 0, x < -1)", True),
        ("x/(1+x)+1/(1+x) = 1", True),
        ("sqrt(x**2+2*x+1) = x+1", True),
        ("x/(1+x)+1/(1+x) = 1+exp(-x)", False),
    ],
)
def test_eventual_truth(formula, expected):
    assert eventually(parse(formula), X, context()) == [(TRUE, expected)]


def test_the_context_says_nothing_about_the_variable():
    formula = parse("x/(1+x)+1/(1+x)+max(x-7, 0)*exp(-x) = 1")
    assert (TRUE, True) not in eventually(formula, X, context("x < 5"))


def generate(rng, depth, leaves):
    if depth == 0:
        return rng.choice(leaves)
    op = rng.choice(["add", "sub", "mul", "div"] * 3 + [*NUMERIC, "max", "min", "ite", "pow", "root"])
    a, b = (generate(rng, rng.choice([depth - 1, depth // 2]), leaves) for _ in range(2))
    if op in NUMERIC:
        return Term(op, a)
    special = {"sub": a - b, "ite": ite(lt(a, b), b, X), "pow": a**2, "root": Term("root", a, data=2)}
    return special[op] if op in special else Term(op, a, b)


NUMERIC = {
    "exp": mpmath.exp,
    "log": mpmath.log,
    "abs": abs,
    "sigmoid": lambda x: 1 / (1 + mpmath.exp(-x)),
    "Phi": mpmath.ncdf,
}
ARITHMETIC = {
    "add": lambda *xs: mpmath.fsum(xs),
    "mul": lambda *xs: mpmath.fprod(xs),
    "div": lambda a, b: a / b,
    "neg": lambda a: -a,
    "max": max,
    "min": min,
    "lt": lambda a, b: a < b,
    "ite": lambda c, a, b: a if c else b,
    "pi": lambda: +mpmath.pi,
}


def value(term, x):
    if term is X or term.op == "num":
        return mpmath.mpf(x) if term is X else mpmath.mpf(term.data.numerator) / term.data.denominator
    if term.op == "ite":
        return value(term.args[1 if value(term.args[0], x) else 2], x)
    args = [value(arg, x) for arg in term.args]
    if term.op in {"exp", "sigmoid", "Phi"} and abs(args[0]) > 1e100:
        raise OverflowError
    if term.op == "lt" and mpmath.almosteq(*args, 1e-300):  # rounding would pick the branch
        raise ArithmeticError
    if term.op == "add" and abs(sum(args)) < 1e-200 * max(map(abs, args)):  # only rounding is left
        raise ArithmeticError
    if term.op in {"log", "root"} and args[0] <= 0:
        raise ArithmeticError
    if term.op in {"pow", "root"}:
        return args[0] ** term.data if term.op == "pow" else mpmath.root(args[0], term.data)
    return (NUMERIC | ARITHMETIC)[term.op](*args)


def monomial_value(monomial, x):
    def logarithm(k):
        return mpmath.log(logarithm(k - 1)) if k else mpmath.mpf(x)

    parts = (
        (logarithm(g) if isinstance(g, int) else monomial_value(g, x)) * value(c.term(), x)
        for g, c in monomial
    )
    exponent = mpmath.fsum(parts)
    if abs(exponent) > 1e100:
        raise OverflowError
    return mpmath.exp(exponent)


LEAVES = [X, X, X, X**-1, X**-1, lift(1), lift(2), lift(Fraction(-1, 2))]


def test_generated_series_are_within_their_remainders():
    rng, checked = random.Random(0), 0
    for _ in range(500):
        term = generate(rng, rng.randint(2, 4), LEAVES)
        try:
            series = _Expansion(X, Region(nothing), rng.choice([2, 4])).series(term)
            with mpmath.workdps(400):
                x = mpmath.mpf(10) ** 20
                parts = [value(c.term(), x) * monomial_value(m, x) for m, c in series.terms]
                exact, allowed = (
                    value(term, x),
                    0 if series.error is None else monomial_value(series.error, x),
                )
                rounding = (1 + abs(exact)) * mpmath.mpf(10) ** -250
                assert abs(exact - mpmath.fsum(parts)) <= 1e4 * allowed + rounding, term
            checked += 1
        except (CannotExpand, NeedsSplit, ArithmeticError):
            continue
    assert checked > 350


def test_generated_cases_agree_with_the_limit_at_fixed_parameters():
    rng, checked = random.Random(1), 0
    for _ in range(120):
        term = generate(rng, 3, [*LEAVES, A, B, A * X, B * X])
        cases = limits(term, X, nothing)
        for _ in range(3):
            point = {name: lift(rng.choice([-1, 0, 1, 2])) for name in "ab"}
            reference = limits(substitute(term, point), X, nothing)
            for condition, limit in cases:
                if decide(substitute(condition, point)) and [c for c, _ in reference] == [TRUE]:
                    found, expected = (
                        v if isinstance(v, float) else approximate(substitute(v, point))
                        for v in (limit, reference[0][1])
                    )
                    if not (math.isnan(found) or math.isnan(expected)):
                        assert found == pytest.approx(expected), (term, point)
                        checked += 1
    assert checked > 250


def test_generated_limits_agree_with_far_values():
    rng, checked = random.Random(2), 0
    for _ in range(300):
        term = generate(rng, 3, LEAVES)
        for _, limit in limits(term, X, nothing):
            try:
                with mpmath.workdps(400):
                    near, far = (value(term, mpmath.mpf(10) ** digits) for digits in (10, 30))
                    if isinstance(limit, float):
                        assert far > near if limit > 0 else far < near, term
                    else:
                        target = value(limit, 0)
                        assert abs(far - target) <= 0.9 * abs(near - target) + 1e-200, term
                checked += 1
            except ArithmeticError:
                continue
    assert checked > 220

"""Input that would get the verdict of another statement than the one meant. Each has an accepted twin."""

import pytest
import sympy as sp

import farcheck as fc
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.syntax.text.parser import parse
from farcheck.proof.tactics.checker import Checker
from farcheck.support.errors import InputError
from farcheck.theorems.language import (
    Approach,
    Claim,
    Define,
    ForAll,
    Have,
    Let,
    Tends,
    call,
    random_variable,
)

x, p = sp.Symbol("x"), sp.Symbol("p", positive=True)


@pytest.mark.parametrize("body", ["1", "(1 if a^2 >= 0 else x)"])
def test_the_point_of_a_limit_must_be_defined(body):
    assert fc.prove(f"lim({body}, x -> 1/0) = 1").verdict == "undefined"
    assert fc.prove(f"lim({body}, x -> 1/a) = 1").counterexample == {"a": 0}
    assert fc.prove(f"lim({body}, x -> 1/a) = 1", "a > 0")


def test_a_limit_that_is_the_point_of_another_must_exist():
    assert fc.prove("lim(1, x -> lim(y, y -> oo)) = 1").verdict == "refuted"
    assert fc.prove("lim(1, x -> lim(1/y, y -> oo)) = 1")


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("lim(x -> a, x^2) = a^2", "lim(x^2, x -> a) = a^2"),
        ("0 < p, q < 1", "0 < p and q < 1"),
        ("1 >= p, q > 0", "1 >= p, q < 0"),
        ("0 <= p, q <= m", "0 <= p, q <= p"),
        ("𝑒^x > 0", "e^x > 0"),
        ("① > 0", "x₁ > 0"),
        ("ℯ^x > 0", "ℓ^x > 0"),
    ],
)
def test_text_with_a_second_reading_is_refused(bad, good):
    with pytest.raises(InputError):
        parse(bad)
    assert parse(good, "statement").names


@pytest.mark.parametrize("word", ["infty", "Inf", "Infinity"])
def test_a_word_for_infinity_is_no_variable(word):
    assert parse(f"lim(1/x, x -> {word}) = 0") is parse("lim(1/x, x -> oo) = 0")


@pytest.mark.parametrize(("one", "other"), [("x", "𝑥"), ("x", "х"), ("A", "Α"), ("µ", "μ")])
def test_two_names_that_are_drawn_alike_are_refused(one, other):
    with pytest.raises(InputError, match="two variables"):
        fc.prove(f"{one} > 0", f"{other} > 0")
    assert fc.prove(f"{other} + ℓ > l", f"{other} > l - ℓ")


def test_a_sign_that_only_a_step_declares_is_assumed_and_shown():
    answer = fc.prove(x**2 >= 0, steps=[p + x**2 > 0])
    assert answer
    assert "assuming  p > 0" in str(answer)
    answer = fc.prove(x**2 >= 0, steps=[p + x**2 > 1])
    assert answer.broken == [1]
    assert "assuming  p > 0" in str(answer)


def test_a_step_cannot_give_a_sign_to_a_symbol_of_the_claim():
    with pytest.raises(InputError, match="declares a sign for p"):
        fc.prove("p + x^2 > 0", steps=[p + x**2 > 0])
    assert fc.prove("p + x^2 > 0", "p > 0", steps=[p + x**2 > 0])


def test_the_sign_of_a_name_that_a_step_introduces_is_no_hypothesis():
    i = sp.Symbol("i", integer=True, nonnegative=True)
    for step in [
        Let(Define(p, x**2 + 1)),
        Approach(Tends(x, 1 / x, 0), p),
        Have(ForAll((i, 3), i + x**2 >= 0), by=[Have(i + x**2 >= 0)]),
    ]:
        assert not statement_of(Claim("test", goal=x**2 >= 0, proof=[step])).hypotheses


def test_a_long_sympy_number_is_read_or_refused():
    for number in (sp.Integer(10) ** 5000, sp.Float("1e-5000")):
        with pytest.raises(InputError, match="limit of"):
            fc.prove(x < number)
    assert fc.prove(sp.Lt(1, sp.Integer(10) ** 3000, evaluate=False))


def test_a_symbol_needs_a_name():
    with pytest.raises(InputError, match="needs a name"):
        fc.prove(sp.Symbol("") > 0)
    assert fc.prove(sp.Symbol("_") > 0).verdict == "refuted"


@pytest.mark.parametrize("steps", [[], ["x^2 > 0"]])
@pytest.mark.parametrize("assumption", ["x*(1/x) = 1", "exp(log(x)) = x", "y/x = 1"])
def test_an_assumption_cannot_rule_out_the_points_where_it_is_undefined(assumption, steps):
    fields = {"define": {"y": "x"}, "steps": steps}
    assert fc.prove("x != 0", assumption, **fields).verdict == "undefined"
    assert fc.prove("x != 0", [assumption, "x > 0"], **fields)


def test_without_steps_that_needs_no_search_for_a_point():
    def verdict(*assume):
        return (
            Checker(explain=False).check(Claim("test", goal=parse("x != 0"), assume=assume, effort=0)).verdict
        )

    assert verdict(parse("x*(1/x) = 1")) == "unknown"
    assert verdict(parse("x*(1/x) = 1"), parse("x > 0")) == "proved"


def test_an_alternating_sequence_is_not_read_as_an_undefined_function():
    n = sp.Symbol("n", integer=True)
    with pytest.raises(InputError, match="declared whole"):
        fc.prove(sp.Eq(sp.Limit((-1) ** n / n, n, sp.oo), 0))
    assert fc.prove(sp.Eq(sp.Limit(2**-n, n, sp.oo), 0))


@pytest.mark.parametrize(
    ("bad", "assume", "meant", "verdict"),
    [
        ("exp(x) >= 1 for all x < 0", [], "exp(x) >= 1 for all x if x < 0", "refuted"),
        ("f(x) = x for all x < 0", ["f: function"], "Implies(x < 0, f(x) = x)", "refuted"),
        ("k >= 0 for all k < n", ["k, n: integer"], "Implies(k < n, k >= 0)", "refuted"),
        ("x^2 = x for all x in 0..1", ["x: real"], "k^2 = k for all k in 0..1", "proved"),
        ("x^2 <= x for all x in [0, 1]", [], "x^2 <= x for all x if 0 <= x <= 1", "proved"),
        ("max(x for x < 1) = 0", [], "max(x for x in 0..0) = 0", "proved"),
        ("t^2 >= 0 for all t < n", ["n: integer", "a: function"], "a(t)^2 >= 0 for all t < n", "proved"),
    ],
)
def test_a_range_of_indices_is_not_taken_for_an_interval(bad, assume, meant, verdict):
    with pytest.raises(InputError, match="and an interval as"):
        fc.prove(bad, assume)
    assert fc.prove(meant, assume).verdict == verdict


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("Equivalent(E[X^2] = 0, X = 0)", "Equivalent(X^2 = 0, X = 0)"),
        ("Implies(X > 0, E[X] > 0 and X >= 0)", "Implies(X > 0, X^3 > 0 and X >= 0)"),
        ("not X^2 < 0", "P[not X^2 < 0] = 1"),
        ("not X > 0 or X >= 0", "(1 if not X > 0 else X) > 0"),
    ],
)
def test_a_part_that_may_be_meant_almost_surely_is_refused(bad, good):
    with pytest.raises(InputError, match="almost surely, or at one outcome"):
        fc.prove(bad, "X: random")
    assert fc.prove(good, "X: random")


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("(P[X > k] > 0 for all k in 0..T) for all T", "P[X > k] > 0 for all k in 0..T"),
        ("P[X > k] > 0 for all k in ceil(X)..ceil(X)", "P[X > k] > 0 for all k in 0..ceil(E[X])"),
        ("E[sum(P[X > k] for k < floor(X))] > 0", "E[sum(k*P[X > 0] for k < floor(X))] > 0"),
        ("lim(sum(P[X > k] for k < floor(t)), t -> oo) = oo", "lim(t*P[X > 0], t -> oo) = oo"),
    ],
)
def test_a_range_cannot_bring_in_infinitely_many_expectations(bad, good):
    """The first two are true of a geometric variable, and of none on a finite space."""
    declared = ["X: random", "T: integer"]
    with pytest.raises(InputError, match="infinitely many"):
        fc.prove("E[X^2] >= 0", [*declared, bad])
    assert fc.prove("E[X^2] >= 0", [*declared, good])


def test_text_and_sympy_together_cannot_name_the_number_of_outcomes():
    with pytest.raises(InputError, match="is taken"):
        fc.prove(sp.Symbol("outcomes", integer=True) >= 1, "X: random")
    with pytest.raises(InputError, match="is taken"):
        fc.prove(call("Var", random_variable("X")) >= 0, ["outcomes: integer", "outcomes = 1"])
    assert fc.prove(call("Var", random_variable("X")) >= 0, ["rounds: integer", "rounds = 1"])


def test_a_declared_name_has_one_meaning_and_one_spelling():
    with pytest.raises(InputError, match="Euler's number"):
        fc.prove("E[e^2] > 7", "e: random")
    assert fc.prove("E[e*e] > 7", "e: random").verdict == "refuted"
    with pytest.raises(InputError, match="two variables"):
        fc.prove("E[alpha*X] = alpha*E[X]", "α, X: random")
    assert fc.prove("E[α*X] = α*E[X]", "α, X: random").verdict == "refuted"


def test_a_derivative_does_not_write_out_a_definition_that_a_quantifier_hides():
    with pytest.raises(InputError, match="would not vary"):
        fc.prove("diff(y, x) = 2*x for all y", define={"y": "x^2"})
    assert fc.prove("diff(y, x) = 2*x for all z", define={"y": "x^2"})


@pytest.mark.parametrize(
    ("derivative", "declared"), [("diff(dot(y, y), x)", "x, y: vector(n)"), ("diff(y, x)", "y: integer")]
)
def test_a_premise_ties_a_quantified_variable_of_any_kind(derivative, declared):
    with pytest.raises(InputError, match="would not vary"):
        fc.prove(f"Implies(y = 2*x, {derivative} = 0) for all y", declared)
    assert fc.prove(f"Implies(y != 0, {derivative} = 0) for all y", declared)


@pytest.mark.parametrize("entry", ["eye(floor(c))[0, 0]", "ones(3, 1)[floor(c) - 1]"])
def test_a_size_or_an_index_that_jumps_leaves_a_derivative_undefined(entry):
    assert fc.prove(f"diff({entry}, c) = 0", "c = 1").verdict == "undefined"
    assert fc.prove(f"diff({entry}, c) = 0", "c = 3/2")


def test_an_equation_at_one_point_is_said_not_to_define_a_function():
    answer = fc.prove("diff(f(x), x) = 2*x", ["f: function", "f(x) = x^2"])
    assert answer.verdict == "refuted"
    assert "at one x only" in str(answer)
    assert "at one x only" not in str(fc.prove("f(2) = 4", ["f: function", "f(x) = x^2 for all x"]))

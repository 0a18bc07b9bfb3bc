"""Statements that could be read, or shown, as something else than they say. Each has a harmless twin."""

import pytest
import sympy as sp
from sympy import Function, Rational, Symbol, log, symbols

import farcheck as fc
from farcheck.proof.syntax.printing import latex, plain
from farcheck.proof.syntax.text.parser import parse
from farcheck.support.errors import InputError
from farcheck.theorems import facts
from farcheck.theorems.language import (
    All,
    Checker,
    Claim,
    Define,
    Enclose,
    Equal,
    Eventually,
    ForAll,
    Have,
    Integrable,
    Use,
    column,
    component,
    dot,
    entry,
    expect,
    lim,
    sigmoid,
    slope,
    sqrt,
    total,
    when,
)

x, y, z = symbols("x y z")
i, j, m, n = symbols("i j m n", integer=True)
a, D, F = map(Function, "aDF")


def verdict(goal, *proof, explain=False, **fields):
    """Unless asked, no counterexample is sought, so only the proof rules stand against a false goal."""
    result = Checker(explain=explain).check(Claim("test", goal=goal, proof=proof, effort=0, **fields))
    assert "the checker failed" not in result.reason
    return result.verdict


@pytest.mark.parametrize(
    "fields",
    [
        {"claim": "lim(f, x -> oo) > 0", "define": {"f": "1/x"}},
        {"claim": "lim(g, x -> oo) > 0", "define": {"f": "1/x", "g": "2*f"}},
        {"claim": "lim(f, x -> oo) > 0", "assume": "x > 0, f = 1/x"},
        {"claim": "f > 0", "define": {"f": "1/x"}, "steps": ["lim(f, x -> oo) > 0"]},
    ],
)
def test_a_limit_cannot_hide_its_variable_behind_a_name(fields):
    with pytest.raises(InputError, match="would not vary"):
        fc.prove(**{"assume": "x > 0", **fields})
    assert fc.prove("lim(f + 1/x, x -> oo) > 0", "y > 0", define={"f": "1/y"})


@pytest.mark.parametrize("first", [lambda k: total((k, 1), y), lambda k: entry(column((k, 1), y))])
def test_a_sum_cannot_hide_its_index_behind_a_name(first):
    with pytest.raises(InputError, match="would not vary"):
        verdict(Equal(first(i), a(i)), define=[Define(y, a(i))])
    assert verdict(Equal(first(j), a(i)), define=[Define(y, a(i))]) == "proved"


@pytest.mark.parametrize(
    ("goal", "hypothesis", "define"),
    [
        (x > 0, x**n > 1, []),
        (x > 0, Equal(x**n, -8), []),
        (x > 0, z > 1, [Define(y, x**n), Define(z, 2 * y)]),
        (sp.Ne(x, 0), slope(when(Equal(y, 0), 0, y), y, x) > 0, []),
    ],
)
def test_a_hypothesis_cannot_rule_out_the_points_where_it_is_undefined(goal, hypothesis, define):
    assert verdict(goal, assume=[hypothesis], define=define) == "unknown"
    assert verdict(goal, assume=[All(hypothesis, x > 0)], define=define) in {"proved", "vacuous"}


def test_one_part_of_a_hypothesis_guards_another():
    assert fc.prove("log(1+x) > x - x^2/2", "x > 0, log(x) < 1")
    assert fc.prove("log(1+x) > x - x^2/2", "x >= 0, log(x) < 1").verdict == "undefined"
    guarded = ForAll((i, n), All(a(i) > 0, a(i) ** y > 1))
    assert verdict(ForAll((i, n), a(i) > 0), assume=[guarded]) == "proved"


@pytest.mark.parametrize(
    "form", ["Implies({}, x > 1)", "(x if {} else 1) > 0", "not ({} and x < 1)", "Equivalent({}, x > exp(1))"]
)
def test_one_part_of_a_condition_guards_another(form):
    assert fc.prove(form.format("x > 0 and log(x) > 1"))
    assert fc.prove(form.format("x >= 0 and log(x) > 1")).verdict == "undefined"


def test_a_defined_symbol_takes_only_whole_indices():
    define = [Define(D(i), 1 / (2 * i - 1), (i, 3))]
    assert verdict(D(Rational(1, 2)) ** 2 >= 0, define=define) == "unknown"
    assert verdict(D(1) ** 2 >= 0, define=define) == "proved"


def test_a_range_cannot_name_a_later_index():
    with pytest.raises(InputError, match="before it"):
        verdict(D(0, 1) ** 2 >= 0, assume=[Equal(j, 0)], define=[Define(D(i, j), log(x), (i, j), (j, 3))])
    assert verdict(D(1, 0) ** 2 >= 0, define=[Define(D(i, j), log(i - j), (i, 3), (j, i))]) == "proved"


@pytest.mark.parametrize(("bad", "good"), [(lim(y, y), lim(y, 1 / y)), (D(m), D(m - 1))])
def test_a_constant_that_drops_out_of_a_derivative_must_have_a_value(bad, good):
    fields = {"define": [Define(D(i), log(m - i), (i, m))], "assume": [m >= 1]}
    assert verdict(Equal(slope(x + bad, x, z), 1), **fields) == "unknown"
    assert verdict(Equal(slope(x + good, x, z), 1), **fields) == "proved"


def test_an_integrand_must_have_a_value():
    def integrable(value):
        use = Use(facts.bounded, {F(y): sigmoid(value), facts.eta: 1, facts.dimension: 2})
        return verdict(Integrable(expect((y, 2), sigmoid(value))), use)

    with pytest.raises(InputError, match="a limit cannot stand"):
        integrable(lim(z, z))
    assert integrable(component(y, 2)) == "unknown"
    assert integrable(component(y, 1)) == "proved"


def test_an_enclosed_step_must_be_defined():
    def enclosed(low):
        return verdict(x**2 >= 0, Enclose(sp.Lt(sqrt(y), sqrt(y) + 1, evaluate=False), y, low, 1))

    assert (enclosed(-1), enclosed(0)) == ("unknown", "proved")


def test_a_sequence_is_not_read_as_a_function_of_a_real_number():
    with pytest.raises(InputError, match="declared whole"):
        verdict(Eventually(x, a(x) > 0), assume=[Eventually(n, a(n) > 0)])
    assert verdict(Eventually(x, a(x) > 0), assume=[Eventually(y, a(y) > 0)]) == "proved"
    assert verdict(Equal(lim(n, 1 / n), 0)) == "proved"


@pytest.mark.parametrize("repeating", [sp.sin, sp.cos, sp.tan, sp.floor, sp.ceiling])
def test_a_sequence_says_nothing_of_what_a_function_does_between_the_whole_numbers(repeating):
    def at_most_two(variable):
        return Eventually(variable, sp.Le(repeating(variable / 2), 2, evaluate=False))

    with pytest.raises(InputError, match="declared whole"):
        verdict(at_most_two(x), assume=[at_most_two(n)])
    assert verdict(Equal(lim(n, repeating(sp.S.One / 2) / n), 0)) == "proved"


def test_a_float_keeps_all_its_digits():
    assert fc.prove(x <= 0.3, x <= 0.1 + 0.2).verdict == "refuted"
    assert fc.prove(x <= Rational(3, 10), x <= 0.3)


def test_a_whole_float_is_a_whole_exponent():
    assert fc.prove(x**2.0 >= 0)
    assert fc.prove(x**2.5 >= 0).verdict == "undefined"


@pytest.mark.parametrize(
    ("bad", "good"), [("x²⁻¹", "x²¹"), ("x² ³", "x²*y³"), ("eˣ", "e^x"), ("xⁿ", "xₙ"), ("𝜋", "π")]
)
def test_a_misleading_character_is_refused(bad, good):
    with pytest.raises(InputError):
        parse(bad)
    assert parse(good).op != "num"


def test_a_denied_limit_is_not_shown_as_one_that_exists():
    denied = parse("not lim(x, x -> oo) = 5")
    assert parse(plain(denied)) is denied
    assert r"\ne" not in latex(denied)
    assert plain(parse("not x = 5")) == "x != 5"


@pytest.mark.parametrize("read", [str, sp.sympify])
def test_two_names_that_are_typeset_alike_are_refused(read):
    with pytest.raises(InputError, match="two variables"):
        fc.prove(read("x_1 > x1"), read("x1 < x_1"))
    assert fc.prove(read("x_2 > x1"), read("x1 < x_2"))


def test_a_product_is_not_shown_as_a_call_or_a_sum():
    assert latex(parse("σ*(x + 1)")) == r"\sigma \cdot (x + 1)"
    assert latex(parse("σ(x + 1)")) == r"\sigma(x + 1)"
    assert '"a+b"*x' in str(fc.prove(Equal(Symbol("a+b") * x, 0)))


def test_a_part_of_a_vector_is_not_shown_as_the_whole():
    def shorter(name):
        whole, part = column((i, n), a(i)), column((i, 0), name(i))
        return verdict(Equal(dot(part, part), 0), assume=[dot(whole, whole) > 0])

    with pytest.raises(InputError, match="different shapes"):
        shorter(a)
    assert shorter(F) == "proved"


@pytest.mark.parametrize("value", [D, lambda k: entry(sp.Identity(2), k, k)])
def test_a_printed_step_must_stay_within_its_ranges(value):
    printed = [Have(Equal(value(k), 1)) for k in (2, 1)]
    claim = Claim("test", goal=x**2 >= 0, define=[Define(D(i), 1, (i, 2))], printed=printed, effort=0)
    assert fc.prove(claim).broken == [1]


def test_a_root_of_e_does_not_make_it_eulers_number():
    assert parse("√(e)^2").names == {"e"}
    assert not parse("(e)^2").names

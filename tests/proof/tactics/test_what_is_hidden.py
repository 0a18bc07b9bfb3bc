"""What lies behind a definition, a parameter, a citation or an inner derivative counts as
if it were written out.
"""

import pytest
from sympy import Abs, Function, Implies, Max, Min, Symbol, log, symbols

import farcheck as fc
from farcheck.theorems.language import (
    All,
    Checker,
    Claim,
    Define,
    Equal,
    ForAll,
    Have,
    Integrable,
    Let,
    MeanValue,
    Tends,
    Use,
    Witness,
    column,
    component,
    entry,
    expect,
    lim,
    slope,
    sqrt,
    when,
)

x, y, f, w = symbols("x y f w")
i, n = symbols("i n", integer=True)
p = Symbol("p", positive=True)
a, g = Function("a"), Function("g")
SQUARE = Claim("square", goal=x**2 >= 0)
SOMEWHERE = [Witness({"x": 1})]
"""With a witness of its own, a claim gets no search for a point, so only the proof stands in the way."""


def check(goal, **fields):
    return Checker().check(Claim("test", goal=goal, effort=0, **fields))


@pytest.mark.parametrize(
    "fields",
    [
        {"goal": Equal(g(2), g(3)), "define": [Define(y, x**2), Define(g(x), y + 1)]},
        {"goal": Equal(g(2), g(3)), "assume": [Equal(y, x**2)], "define": [Define(g(x), y + 1)]},
        {"goal": Equal(g(0), g(1)), "define": [Define(y, a(i)), Define(g(i), y, (i, 2))]},
        {"goal": x > 0, "assume": [x > 0], "define": [Define(f, 1 / x)], "printed": [Have(Tends(x, f, 0))]},
        {"goal": x > 0, "assume": [x > 0], "printed": [Let(Define(f, 1 / x)), Have(lim(x, f) > 0)]},
        {"goal": x**2 >= 0, "printed": [Let(Define(y, x**2)), Let(Define(g(x), y))]},
        {"goal": ForAll(x, Implies(All(x > 0, Equal(x * f, 1)), lim(x, f) > 0))},
    ],
)
def test_a_name_that_only_seems_to_vary_is_refused(fields):
    with pytest.raises(fc.InputError, match="would not vary"):
        check(**fields)


def test_a_let_must_have_the_sign_that_its_symbol_declares():
    def verdict(value):
        return check(x**2 >= 0, printed=[Let(Define(p, value))]).printed[0].verdict

    assert (verdict(-1), verdict(x**2 + 1)) == ("unknown", "proved")


def test_a_parameter_may_share_its_name_with_a_variable_that_it_is_not_tied_to():
    assert check(Equal(g(x), x + y), define=[Define(g(x), x + y)]).verdict == "proved"


@pytest.mark.parametrize(
    "fields",
    [
        {"goal": g(-1) < 0, "define": [Define(g(p), Abs(p))]},
        {"goal": x**2 >= 0, "printed": [MeanValue(Abs(p), p, -1, 1)]},
    ],
)
def test_a_sign_on_a_name_that_a_definition_or_a_step_binds_is_refused(fields):
    with pytest.raises(fc.InputError, match="whatever it is declared to be"):
        check(**fields)


@pytest.mark.parametrize(
    ("fields", "mend"),
    [
        ({"define": [Define(y, log(x))], "printed": [Have(y**2 >= 0)]}, x > 0),
        ({"assume": [Equal(sqrt(x) ** 2, x)], "printed": [Have(x >= 0)]}, x > 0),
        ({"printed": [Use(SQUARE, {x: log(x)})]}, x > 0),
        ({"printed": [Use(Claim("at", goal=g(x) ** 2 >= 0), {g(w): 1 / w})]}, x > 0),
    ],
)
def test_a_printed_step_is_proved_only_where_all_that_it_uses_is_defined(fields, mend):
    def step(*more):
        assume = [*fields.get("assume", ()), *more]
        return check(x > 5, witnesses=SOMEWHERE, **{**fields, "assume": assume}).printed[0].verdict

    assert (step(), step(mend)) == ("unknown", "proved")


@pytest.mark.parametrize(
    "inner",
    [lambda part: slope(part + y, y, 0), lambda part: entry(column((i, 2), when(Equal(i, 0), 1, part)), 0)],
    ids=["derivative", "matrix"],
)
def test_a_derivative_needs_the_parts_that_do_not_affect_its_value(inner):
    def verdict(part):
        return check(Equal(slope(inner(part), x, 0), 0)).verdict

    assert (verdict(sqrt(-(x**2))), verdict(sqrt(1 - x**2))) == ("undefined", "proved")


def test_a_coordinate_behind_a_definition_must_lie_below_the_dimension():
    def verdict(index):
        value = expect((w, 2), g(w))
        return check(
            value**2 >= 0, assume=[Integrable(value)], define=[Define(g(w), component(w, index))]
        ).verdict

    assert (verdict(2), verdict(1)) == ("undefined", "proved")


def test_an_index_is_whole_by_its_value_and_not_by_its_form():
    def verdict(value):
        return check(a(x) < 0, define=[Define(a(i), i, (i, 3))], witnesses=[Witness({"x": value})]).verdict

    assert [verdict(value) for value in (1, 0.5, 3)] == ["refuted", "undefined", "undefined"]


@pytest.mark.parametrize("outer", ["sqrt({})", "log({})", "1/{}", "abs({})", "{}^0.5"])
def test_a_relation_on_a_limit_that_does_not_exist_is_false_whatever_stands_around_it(outer):
    assert fc.prove(outer.format("lim(x, x -> oo)") + " >= 0").verdict == "refuted"


@pytest.mark.parametrize("exponent", [when(x >= 0, 1, -1), 1 + sqrt(-(x**2))])
def test_a_power_of_zero_has_no_derivative_where_its_exponent_has_none(exponent):
    def verdict(exponent):
        return check(Equal(slope(y**exponent, x, 0), 0), assume=[Equal(y, 0)]).verdict

    assert (verdict(exponent), verdict(2 + x)) == ("undefined", "proved")


@pytest.mark.parametrize("size", [Abs(x), Max(x, -x), -Min(x, -x)])
def test_a_branch_on_a_size_has_a_derivative_away_from_its_borders(size):
    def verdict(at):
        return check(Equal(slope(when(size <= 1, x**2, 3 * x), x, at), 3)).verdict

    assert [verdict(at) for at in (2, 1, 0.5)] == ["proved", "undefined", "refuted"]


@pytest.mark.parametrize("body", [when(a(x) > 0, x, x), entry(column((i, 2), when(Equal(i, 0), x, a(x))), 0)])
def test_a_derivative_that_no_rule_covers_is_refused_and_not_called_undefined(body):
    with pytest.raises(fc.InputError, match="no rule differentiates"):
        check(Equal(slope(body, x, 0), 1))

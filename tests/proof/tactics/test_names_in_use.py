"""A name means one thing in a claim and in the steps that are shown with it."""

import pytest
from sympy import Function, Implies, Ne, Not, Or, exp, log, symbols

import farcheck as fc
from farcheck.proof.syntax.statements import statement_of
from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Equal,
    Eventually,
    Exists,
    ForAll,
    Have,
    Let,
    MeanValue,
    Obtain,
    Tends,
    lim,
    slope,
    sqrt,
    table,
    total,
)

x, y, f, t = symbols("x y f t")
i, j, layer, n = symbols("i j l n", integer=True)
a, g, W = Function("a"), Function("g"), Function("W")


def prove(goal, **fields):
    return fc.prove(Claim("test", goal=goal, effort=0, **fields))


def marks(answer):
    return [step.verdict for step in answer.steps]


@pytest.mark.parametrize(
    "naming", [lambda name: Obtain(Exists(name, name > 5)), lambda name: MeanValue(name**2, name, 0, 1)]
)
def test_a_printed_step_cannot_give_a_symbol_of_the_claim_a_new_value(naming):
    def shown(name):
        return marks(prove(x < 0, assume=[x < -1, Exists(y, y > 5)], printed=[naming(name), Have(name >= 0)]))

    assert (shown(x), shown(t)) == (["unknown", "refuted"], ["proved", "proved"])


def test_a_step_cannot_define_a_symbol_that_only_the_goal_uses():
    assert marks(fc.prove(x > 5, steps=[Let(Define(x, 6)), Have(x > 5)])) == ["unknown", "refuted"]


@pytest.mark.parametrize(("claim", "step"), [(n**2 >= n, "n^2 >= n"), ("n^2 >= n", n**2 >= n)])
def test_a_step_and_its_claim_must_agree_on_whether_a_symbol_is_whole(claim, step):
    with pytest.raises(fc.InputError, match="n is used for two different things"):
        fc.prove(claim, steps=[step])


def test_a_printed_abbreviation_must_be_defined():
    def shown(value):
        return marks(prove(x > 0, assume=[x > 1], printed=[Let(Define(t, value))]))

    assert (shown(sqrt(-x)), shown(sqrt(x))) == (["unknown"], ["proved"])


def test_a_matrix_has_the_shape_that_its_own_parameter_gives_wherever_that_stands():
    rows, columns = (i, layer), (j, layer)
    define = [Define(table(rows, columns, W(i, j, layer)), table(rows, columns, i + j), (layer, 3))]
    assert prove(Equal(W(5, 5, 1), 10), define=define, assume=[layer > 10]).verdict == "undefined"
    assert prove(Equal(W(0, 0, 1), 0), define=define).verdict == "proved"


@pytest.mark.parametrize(
    "fields",
    [
        {"goal": lim(x, f) > 0, "assume": [x > 0, Equal(y, 1)], "define": [Define(y, x * f)]},
        {"goal": lim(x, f) > 0, "assume": [x > 0, Equal(g(x), 1)], "define": [Define(g(t), t * f)]},
        {"goal": lim(x, f) > 0, "assume": [f > 0], "define": [Define(x, 1 / f)]},
        {"goal": lim(x, 1 / f) > 0, "assume": [x > 0, f > x]},
        {"goal": Equal(slope(y, x, x), 0), "define": [Define(x, exp(y))]},
        {"goal": Equal(slope(y, x, x), 0), "assume": [y <= x, y >= x]},
        {"goal": Not(Exists(x, All(x > 0, Equal(x * f, 1), Tends(x, f, 0))))},
        {"goal": Not(Exists(y, x, All(x > 0, Equal(x * f, 1), Tends(x, f, 0))))},
    ],
)
def test_a_symbol_that_only_seems_to_vary_is_refused_however_it_is_tied(fields):
    with pytest.raises(fc.InputError, match="would not vary"):
        prove(**fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"goal": Equal(slope(log(x - y), x, x), 1 / (x - y)), "assume": [x > y]},
        {"goal": Equal(slope(1 / (x + y), x, x), -1 / (x + y) ** 2), "assume": [Ne(x + y, 0)]},
        {"goal": Equal(total((i, n), a(i) / n), total((i, n), a(i)) / n), "assume": [i >= 0, i < n]},
        {"goal": Tends(x, y / x, 0), "assume": [Ne(x, y)]},
    ],
)
def test_a_hypothesis_that_lets_the_bound_variable_move_is_no_tie(fields):
    assert prove(**fields).verdict == "proved"


@pytest.mark.parametrize("claim", ["lim(1/x_1, x1 -> oo) > 0", "lim(1/δ, delta -> oo) = 0"])
def test_a_bound_variable_may_not_be_another_spelling_of_a_free_one(claim):
    with pytest.raises(fc.InputError, match="Use one spelling"):
        fc.prove(claim)


@pytest.mark.parametrize(
    "around",
    [
        lambda formula: formula,
        lambda formula: ForAll(y, Or(y < 0, formula)),
        lambda formula: ForAll((i, 2), formula),
        lambda formula: Not(Exists(y, All(y > 0, Not(formula)))),
        lambda formula: Implies(formula, y > 0),
    ],
)
@pytest.mark.parametrize(
    "quantified",
    [
        lambda tie, value: ForAll(x, Implies(tie, value)),
        lambda tie, value: Eventually(x, Implies(tie, value)),
        lambda tie, value: Exists(x, All(tie, value)),
    ],
)
def test_a_tie_under_a_quantifier_is_refused_at_any_depth(around, quantified):
    tie = All(x > y + i, Equal(x * f, 1))
    with pytest.raises(fc.InputError, match="would not vary"):
        statement_of(Claim("test", goal=around(quantified(tie, lim(x, f) > 0))))
    renamed = Claim("test", goal=around(quantified(tie, lim(t, f) > 0)))
    assert "f" in statement_of(renamed).signature()

"""A variable, a function or a formula is read as its author sees it, or is refused."""

import pytest
import sympy as sp
from sympy import Function, Symbol, exp, symbols

import farcheck as fc
from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Definite,
    Equal,
    Eventually,
    Exists,
    ForAll,
    Integrable,
    Tends,
    Witness,
    column,
    expect,
    least,
    lim,
    slope,
    total,
)

x, y, f = symbols("x y f")
i, j, m, n = symbols("i j m n", integer=True)
a = Function("a")


def prove(goal, *proof, **fields):
    return fc.prove(Claim("test", goal=goal, proof=proof, effort=0, **fields))


@pytest.mark.parametrize(
    "ties",
    [
        ["x*f = 1"],
        ["0 <= f <= 1/x"],
        ["f > x"],
        ["f = g", "g*x = 1"],
        ["Implies(x > 0, f*x = 1)"],
        ["f*x = 1 or f*x = 2"],
    ],
)
@pytest.mark.parametrize("claim", ["lim(f, x -> oo) > 0", "lim(f, x -> oo) = 0", "lim(f + 1/x, x -> oo) = 0"])
def test_no_hypothesis_hides_the_variable_of_a_limit(claim, ties):
    with pytest.raises(fc.InputError, match="would not vary"):
        fc.prove(claim, ["x > 0", *ties])


@pytest.mark.parametrize(
    ("make", "hidden", "harmless"),
    [
        (lambda t: Equal(lim(t, f), f), x, y),
        (lambda t: Equal(slope(f * t, t, 1), f), x, y),
        (lambda t: Eventually(t, f * x > 0), x, y),
        (lambda t: ForAll(t, f * x > 0), x, y),
        (lambda t: Equal(total((t, 2), f), 2 * f), i, j),
        (lambda t: Equal(least((t, 2), f), f), i, j),
    ],
    ids=["limit", "derivative", "eventually", "for all", "sum", "minimum"],
)
def test_no_binder_hides_its_variable(make, hidden, harmless):
    assume = [Equal(f * hidden, 1)]
    with pytest.raises(fc.InputError, match="would not vary"):
        prove(make(hidden), assume=assume)
    assert prove(make(harmless), assume=assume).verdict == "proved"


def test_a_premise_of_the_goal_hides_no_variable():
    with pytest.raises(fc.InputError, match="would not vary"):
        fc.prove("Implies(x > 0 and x*f = 1, lim(f, x -> oo) > 0)")
    assert fc.prove("Implies(y > 0 and y*f = 1, lim(f, x -> oo) > 0)").verdict == "proved"


@pytest.mark.parametrize(
    "formula",
    [
        ForAll(x, x > 0),
        Exists(x, x**2 < 0),
        Eventually(x, x < 0),
        Tends(x, x, 0),
        Equal(x, y),
        Definite(sp.MatrixSymbol("M", n, n)),
        Integrable(expect((y, 1), x)),
        All(x > 0, y > 0),
    ],
    ids=str,
)
@pytest.mark.parametrize("combine", [lambda p, q: p and q, lambda p, q: p or q, lambda p, _: not p])
def test_pythons_connectives_do_not_drop_a_formula(formula, combine):
    with pytest.raises((TypeError, fc.InputError)):
        combine(formula, ForAll(x, exp(x) > 0))


def test_the_languages_own_conjunction_keeps_both_formulas():
    assert prove(All(ForAll(x, x > 0), ForAll(x, exp(x) > 0))).verdict != "proved"
    assert prove(All(ForAll(x, x**2 >= 0), ForAll(x, exp(x) > 0))).verdict == "proved"


@pytest.mark.parametrize(
    ("make", "declared"),
    [
        (lambda t: Equal(slope(t**2, t, -1), -2), {"positive": True}),
        (lambda t: Equal(slope(t**2, t, 1), 2), {"negative": True}),
        (lambda t: Equal(slope(t**2, t, 0), 0), {"nonzero": True}),
        (lambda t: Equal(slope(t**2, t, 1), 2), {"integer": True}),
        (lambda t: Equal(lim(t, 1 / t), 0), {"negative": True}),
        (lambda t: Eventually(t, exp(t) > 2), {"nonpositive": True}),
        (lambda t: ForAll(t, t**2 + t + 1 > x - x**2 - 1), {"nonnegative": True}),
        (lambda t: Equal(total((t, 3), t), 3), {"positive": True, "integer": True}),
        (lambda t: Equal(sp.Sum(t, (t, -1, 1)), 0), {"nonnegative": True, "integer": True}),
        (lambda t: Equal(least((t, 3), t), least((j, 3), j)), {"nonzero": True, "integer": True}),
        (lambda t: Equal(column((t, 2), t), column((j, 2), j)), {"positive": True, "integer": True}),
    ],
)
def test_every_binder_refuses_a_declaration_that_fails_on_its_range(make, declared):
    with pytest.raises(fc.InputError, match="whatever it is declared"):
        prove(make(Symbol("t", **declared)))
    plain = Symbol("t", integer=True) if len(declared) == 2 else Symbol("t")
    assert prove(make(plain)).verdict == "proved"


def test_sympys_use_of_a_sign_is_not_trusted_under_a_binder():
    p = Symbol("p", positive=True)
    with pytest.raises(fc.InputError, match="whatever it is declared"):
        prove(Equal(slope(sp.Abs(p), p, -1), 1))
    assert prove(Equal(lim(p, sp.Abs(p) / (p + 1)), 1)).verdict == "proved"


@pytest.mark.parametrize(
    "name", ["sigmoid", "Phi", "relu", "softplus", "exp", "log", "tanh", "sqrt", "abs", "max", "σ"]
)
def test_an_unknown_function_cannot_have_the_name_of_a_known_one(name):
    for call in (Function(name)(0), sp.IndexedBase(name)[0]):
        with pytest.raises(fc.InputError, match="may not be called"):
            prove(call > 0)
    assert prove(Function(f"my_{name}")(0) ** 2 >= 0).verdict == "proved"


def test_sympify_does_not_make_the_sigmoid_an_unknown_function():
    with pytest.raises(fc.InputError, match="may not be called"):
        fc.prove(sp.sympify("sigmoid(0) > 0"))
    assert fc.prove("sigmoid(0) > 0").verdict == "proved"


@pytest.mark.parametrize("variable", [(i, j), sp.Tuple(i, j), i + 1, a(i), 0])
@pytest.mark.parametrize(
    "make",
    [
        lambda t: total((t, n), a(i, j)) >= 0,
        lambda t: least((t, n), a(i, j)) >= 0,
        lambda t: ForAll((t, n), a(i, j) >= 0),
        lambda t: Exists((t, n), a(i, j) >= 0),
        lambda t: expect((t, n), a(i, j)) >= 0,
        lambda t: lim(t, a(i, j)) >= 0,
        lambda t: slope(a(i, j), t, 0) >= 0,
    ],
    ids=["sum", "minimum", "for all", "exists", "expectation", "limit", "derivative"],
)
def test_a_binder_takes_one_variable(make, variable):
    goal = make(variable)
    with pytest.raises(fc.InputError):
        prove(goal)


def test_a_double_sum_takes_two_binders():
    double = total((i, n), total((j, n), a(i, j)))
    assert prove(Equal(double, double)).verdict == "proved"


@pytest.mark.parametrize(
    ("goal", "fields"),
    [
        (total((i, m), 1) < 3, {}),
        (ForAll((i, m), i < 3), {}),
        (total((i, m), x) < 3, {"witnesses": [Witness({"m": 1, "x": 1})]}),
        (total((i, n), 1) < 3, {"define": [Define(m, 5), Define(n, m + 1)]}),
    ],
)
def test_a_counterexample_gives_no_false_value_to_a_defined_size(goal, fields):
    answer = prove(goal, **{"define": [Define(m, 5)], **fields})
    assert answer.verdict == "refuted"
    assert (answer.counterexample.get("m", 5), answer.counterexample.get("n", 6)) == (5, 6)


def test_a_family_varies_with_the_index_that_it_is_applied_to():
    assume = [a(i) > 0]
    assert prove(Equal(total((i, n), a(i)), total((j, n), a(j))), assume=assume).verdict == "proved"
    with pytest.raises(fc.InputError, match="would not vary"):
        prove(total((i, n), a(i) * f) >= 0, assume=[Equal(f, a(i))])
    with pytest.raises(fc.InputError, match="would not vary"):
        prove(Equal(lim(x, a(x)), 0), assume=[Equal(a(x) * x, 1)])

"""Integrals, limits, entries and definitions may have no value, and that leads to no wrong verdict."""

from itertools import pairwise

import pytest
import sympy as sp
from sympy import Function, Identity, MatrixSymbol, Rational, exp, log, symbols

import farcheck as fc
from farcheck.theorems import facts
from farcheck.theorems.language import (
    Claim,
    Define,
    Equal,
    Fact,
    ForAll,
    Have,
    Integrable,
    Let,
    Use,
    Witness,
    column,
    component,
    entry,
    expect,
    least,
    lim,
    sigmoid,
    slope,
    total,
    when,
)

x, y, w, t, u, v = symbols("x y w t u v")
i, k, n = symbols("i k n", integer=True)
D, F = map(Function, "DF")
A = MatrixSymbol("A", 2, 2)


def verdict(goal, *proof, **fields):
    answer = fc.prove(Claim("test", goal=goal, proof=proof, effort=0, **fields))
    assert "the checker failed" not in str(answer)
    return answer.verdict


def mean(body, point=w):
    return expect((point, 1), body)


def wild(s):
    """This has no expectation under the standard normal law."""
    return s * exp(s**2 / 2)


WILD, TAME = wild(component(w, 0)), sigmoid(component(w, 0))
TAME_IS_INTEGRABLE = Use(facts.bounded, {F(w): TAME, facts.eta: 1, facts.dimension: 1})


@pytest.mark.parametrize(
    "number", [u, F(u), 2 * mean(TAME), mean(TAME) + mean(WILD), when(x > 0, mean(TAME))]
)
def test_only_an_integral_can_be_called_integrable(number):
    with pytest.raises(fc.InputError, match="Integrable"):
        verdict(Integrable(number), assume=[Equal(u, mean(TAME))])
    assert verdict(Integrable(mean(TAME)), TAME_IS_INTEGRABLE) == "proved"


@pytest.mark.parametrize("unfold", [[], [Equal(u, mean(WILD))]])
def test_an_equal_number_does_not_make_an_integral_exist(unfold):
    """A constant always has an expectation, even if the constant is written as an integral that has none."""
    constant = {facts.dimension: 1, facts.count: 0, facts.scale: mean(WILD), facts.B(y): 1}
    steps = [Use(facts.moments, {facts.dimension: 1}), Use(facts.linear_expectation, constant)]
    goal = Integrable(mean(WILD))
    assert verdict(goal, *steps, Have(goal, unfold=unfold), assume=unfold) != "proved"


def test_the_library_facts_do_not_prove_that_0_is_1():
    def reflected(shift):
        return wild(shift - component(w, 0)) * exp(shift * component(w, 0) - Rational(shift) ** 2 / 2)

    ordered = {F(w): reflected(0), facts.B(w): reflected(1), facts.eta: -1, facts.dimension: 1}
    steps = [
        *(Use(facts.reflection, {F(t): wild(t), facts.shift: shift}) for shift in (0, 1)),
        Use(facts.monotone, ordered),
    ]
    swap = Claim("swap", assume=[Equal(u, v), Integrable(u)], goal=Integrable(v))
    swapped = Use(swap, {u: mean(mean(WILD), y), v: mean(WILD)})
    assert verdict(Equal(0, 1), *steps) == verdict(Equal(0, 1), swapped, *steps) == "refuted"
    with pytest.raises(fc.InputError, match="Integrable"):
        verdict(Integrable(v), Have(Integrable(v), unfold=[Equal(u, v)]), assume=[Equal(u, v), Integrable(u)])


@pytest.mark.parametrize(
    "claim",
    [
        "(lim(exp(-a*x), x -> oo) if a > 0 else 0) = 0",
        "(0 if a <= 0 else lim(exp(-a*x), x -> oo)) = 0",
        "1 + (lim(exp(-a*x), x -> oo) if a > 0 else 0) > 0",
        "((lim(exp(-a*x), x -> oo) if a > 1 else 0) if a < 5 else 0) <= 0",
        "a <= 0 or lim(exp(-a*x), x -> oo) = 0",
        "Implies(a > 0, lim(exp(-a*x), x -> oo) = 0)",
    ],
)
def test_a_limit_in_a_branch_not_taken_need_not_exist(claim):
    assert fc.prove(claim).verdict == "proved"
    assert fc.prove("a >= 0", [claim]).verdict == "refuted"
    assert fc.prove("a < 0", [claim, "a = -1"]).verdict == "proved"


def test_a_limit_in_the_branch_that_is_taken_must_exist():
    assert fc.prove("(lim(exp(-a*x), x -> oo) if a < 0 else 0) = 0").verdict == "refuted"


def test_a_limit_in_an_empty_sum_need_not_exist():
    goal = Equal(total((i, n), lim(x, x)), 0)
    assert verdict(goal, assume=[Equal(n, 0)]) != "refuted"
    assert verdict(n > 0, assume=[goal]) not in {"proved", "vacuous"}


@pytest.mark.parametrize(
    "body", [sigmoid(component(y, 1)), sigmoid(component(y, -1)), sigmoid(log(-1 - component(y, 0) ** 2))]
)
def test_a_witness_cannot_cite_a_fact_outside_its_domain(body):
    witness = Witness({"F": sp.Lambda(y, body), "d": 1, "eta": 1}, using=[facts.bounded])
    assert verdict(sp.Ne(mean(1), 2), witnesses=[witness]) != "refuted"


@pytest.mark.parametrize(
    "true",
    [
        Equal(x * (1 / x + 1), x + 1),
        Equal(x * log(x), x * log(x) + x / (x + y) - 1),
        Equal(sp.sqrt(x - 1) * (y + 1), 1),
    ],
)
def test_an_undefined_instance_of_a_fact_is_no_contradiction(true):
    witness = Witness({"x": 0, "y": 0}, using=[Fact("partial", goal=true)])
    assert verdict(sp.Ne(mean(1), 2), witnesses=[witness]) != "refuted"


def test_a_witness_may_cite_a_fact_inside_its_domain():
    witness = Witness({"d": 1}, using=[facts.moments])
    assert verdict(Equal(mean(1), 2), witnesses=[witness]) == "refuted"


@pytest.mark.parametrize(
    ("outside", "inside", "define"),
    [
        (Equal(A[-1, -1], A[1, 1]), Equal(A[0, 0], A[1, 1]), []),
        (entry(Identity(2), 2, 2) > 1, entry(Identity(2), 1, 1) > 1, []),
        (entry(column((i, 3), i), 3) < 0, entry(column((i, 3), i), 2) < 0, []),
        (D(3) < 0, D(2) < 0, [Define(D(i), i, (i, 3))]),
        (D(-1) > 5, D(0) > 5, [Define(D(i), i, (i, 3))]),
        (x**2 > 0, x**2 > 1, [Define(y, 1 / x)]),
        (x > 0, x > 1, [Define(y, log(x))]),
        (sp.Ne(x, 1), sp.Ne(x, 2), [Define(D(i), 1 / (x - i), (i, 2))]),
    ],
)
def test_a_refutation_stays_where_all_is_defined(outside, inside, define):
    assert verdict(outside, define=define) in {"undefined", "unknown"}
    assert verdict(inside, define=define) == "refuted"


@pytest.mark.parametrize(
    ("hypothesis", "define"),
    [
        (entry(column((i, 3), 2 - i), k) >= 0, []),
        (Equal(entry(Identity(3), k, k), when(k < 3, 1)), []),
        (D(k) >= 0, [Define(D(i), 2 - i, (i, 3))]),
        (y >= 0, [Define(y, entry(column((i, 3), 2 - i), k))]),
        (ForAll((i, k + 1), D(i) >= 0), [Define(D(i), 2 - i, (i, 3))]),
    ],
)
def test_a_hypothesis_cannot_rule_out_indices_beyond_its_range(hypothesis, define):
    assert verdict(k < 3, assume=[hypothesis, k >= 0], define=define) in {"undefined", "unknown"}
    assert verdict(k < 3, assume=[hypothesis, k >= 0, k <= 2], define=define) == "proved"


@pytest.mark.parametrize(("index", "right"), [(5, {"undefined"}), (-1, {"undefined"}), (1, {"vacuous"})])
def test_a_hypothesis_outside_its_range_is_no_contradiction(index, right):
    assert verdict(x > 0, assume=[Equal(entry(Identity(2), index, index), 0)]) in right


@pytest.mark.parametrize(
    ("goal", "hypothesis", "name"),
    [
        (x > 0, entry(column((i, 2), x), k) > 0, k),
        (x > 0, entry(column((i, n), x), 0) > 0, n),
        (Equal(entry(column((i, 2), x), k), x), x > 0, k),
        (Equal(slope(t + log(y), t, x), 1), x > 0, y),
        (Equal(least((i, n), x), x), x > 0, n),
    ],
)
def test_let_cannot_define_a_symbol_that_only_a_side_condition_mentions(goal, hypothesis, name):
    assert verdict(goal, Let(Define(name, 1)), assume=[hypothesis]) != "proved"
    assert verdict(goal, Let(Define(u, 1)), assume=[hypothesis, Equal(name, 1)]) == "proved"


@pytest.mark.parametrize("length", [4, 5, 12])
def test_a_chain_of_definitions_unfolds(length):
    define = {"a0": "x"} | {f"a{place}": f"a{place - 1} + 1" for place in range(1, length)}
    assert fc.prove(f"a{length - 1} >= x", define=define).verdict == "proved"
    assert fc.prove(f"a{length - 1} <= x", define=define).verdict == "refuted"


def test_a_chain_of_defined_families_unfolds():
    families = [Function(f"f{place}") for place in range(6)]
    define = [Define(families[0](t), t**2)]
    define += [Define(later(t), earlier(t + 1) + 1) for earlier, later in pairwise(families)]
    assert verdict(families[-1](x) >= 5, define=define) == "proved"

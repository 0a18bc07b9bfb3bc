"""Each wrong proof here differs in one place from a twin that the checker accepts."""

from dataclasses import replace

import pytest
from sympy import Function, Implies, MatrixSymbol, Rational, Symbol, exp, symbols

from farcheck.support.errors import InputError
from farcheck.theorems.language import (
    Approach,
    ByQuadratic,
    Chain,
    Checker,
    Claim,
    Define,
    Definite,
    Enclose,
    Equal,
    Exists,
    Fact,
    ForAll,
    Have,
    Induct,
    Near,
    Obtain,
    Quadratic,
    Semidefinite,
    Tends,
    Termwise,
    Use,
    Witness,
    dot,
    entry,
    sigmoid,
    sqrt,
    summed,
    total,
    when,
)

x, y, delta, eta = symbols("x y delta eta")
i, j, n = symbols("i j n", integer=True)
a, F = Function("a"), Function("F")
M, A = MatrixSymbol("M", n, n), MatrixSymbol("A", n, n)
u, w = MatrixSymbol("u", n, 1), MatrixSymbol("w", n, 1)


def check(goal, *proof, explain=False, **fields):
    """Without `explain` no counterexample is sought, so only the proof rules stand against a false goal."""
    return Checker(explain=explain).check(Claim("test", goal=goal, proof=proof, effort=0, **fields))


def methods(result):
    return " | ".join(finding.method for step in result.proof for finding in step.walk())


def am_gm(constant=2, flipped=False, assume=(x > 0,), **options):
    goal = x + 1 / x <= constant if flipped else x + 1 / x >= constant
    return check(goal, Have((x - 1) ** 2 >= 0), assume=assume, **options)


@pytest.mark.parametrize(
    "change",
    [{"constant": Rational(2001, 1000)}, {"flipped": True}, {"assume": ()}],
    ids=["changed constant", "flipped relation", "dropped hypothesis"],
)
def test_a_changed_statement_is_rejected(change):
    assert am_gm().verdict == "proved"
    assert am_gm(**change).verdict == "unknown"
    assert am_gm(**change, explain=True).verdict == "refuted"


def test_a_chain_with_a_gap_is_rejected_though_its_links_and_goal_are_true():
    joined = check(x <= 2 * x**2 + 1, Chain([x <= x**2 + 1, x**2 + 1 <= 2 * x**2 + 1]))
    broken = check(x <= 2 * x**2 + 1, Chain([x <= x**2 + 1, x**2 <= 2 * x**2 + 1]))
    assert (joined.verdict, broken.verdict) == ("proved", "unknown")
    assert "gap: link 2" in methods(broken)


def test_a_chain_must_end_at_the_goal():
    chain = Chain([x <= x**2 + 1, x**2 + 1 <= 2 * x**2 + 1])
    assert check(x <= 2 * x**2 + 1, chain).verdict == "proved"
    for goal in (x <= 3 * x**2 + 1, x <= 2 * x**2, 2 * x**2 + 1 <= x):
        result = check(goal, chain)
        assert result.verdict == "unknown"
        assert "does not run from one side of the goal to the other" in result.reason


def test_a_chain_must_be_as_strict_as_the_goal():
    chain = Chain([2 * x <= x**2 + 1, x**2 + 1 <= 2 * x**2 + 1])
    assert check(2 * x <= 2 * x**2 + 1, chain).verdict == "proved"
    assert "weaker" in check(2 * x < 2 * x**2 + 1, chain).reason


def test_a_chain_cannot_turn_around():
    up = x <= x**2 + 1
    assert check(x <= 2 * x**2 + 1, Chain([up, x**2 + 1 <= 2 * x**2 + 1])).verdict == "proved"
    assert "point one way" in check(x <= -x, Chain([up, x**2 + 1 >= -x])).reason


@pytest.mark.parametrize("circular", [False, True])
def test_a_circular_dependency_is_rejected(circular):
    steps = []
    first = Claim("first", goal=x**2 >= 0, proof=steps)
    second = Claim("second", goal=x**2 >= 0, proof=[Use(first)])
    steps.append(Use(second) if circular else Have(x**2 >= 0))
    checker = Checker()
    assert checker.check(second).verdict == ("unknown" if circular else "proved")
    assert ("circular dependency: second → first → second" in checker.check(first).reason) == circular


@pytest.mark.parametrize(("bound", "verdict"), [(-1, "proved"), (1, "unknown")])
def test_a_refuted_claim_is_no_lemma_even_for_a_true_goal(bound, verdict):
    lemma = Claim("lemma", goal=x**2 >= bound)
    result = check(x**2 >= -2, Use(lemma), explain=True)
    assert result.verdict == verdict
    assert ("lemma is refuted" in result.reason) == (verdict == "unknown")


def test_a_lemma_needs_its_hypotheses_at_the_values_given():
    lemma = Claim("lemma", assume=[x >= 1], goal=x**2 >= x)
    assert check(y**2 >= y, Use(lemma, {x: y}), assume=[y >= 2]).verdict == "proved"
    assert "hypothesis 1 of lemma" in check(y**2 >= y, Use(lemma, {x: y}), assume=[x >= 2]).reason


def test_a_lemma_about_whole_numbers_takes_no_real():
    lemma = Claim("lemma", assume=[n > 0], goal=n >= 1)
    assert check(j >= 1, Use(lemma, {n: j}), assume=[j > 0]).verdict == "proved"
    assert "whole number" in check(y >= 1, Use(lemma, {n: y}), assume=[y > 0]).reason


def test_trusted_facts_are_inherited_and_never_proved():
    fact = Fact("fact.positive", goal=F(x) > 0)
    lemma = Claim("lemma", goal=F(1) >= 0, proof=[Use(fact, {x: 1})])
    assert check(F(1) > -1, Use(lemma)).rests_on == ("fact.positive",)
    assert check(F(1) ** 2 > -1).rests_on == ()
    assert Checker().check(fact).verdict == "unknown"


def test_a_premise_does_not_outlive_its_step():
    step = Have(Implies(x > 1, x**2 > 1), [Have(x > 0)])
    assert check(x**2 > 1, step, assume=[x > 1]).verdict == "proved"
    assert check(x > 0, step).verdict == "unknown"


def test_an_arbitrary_index_does_not_escape():
    known = [ForAll((i, n), a(i) >= 0)]
    assert check(total((i, n), a(i)) >= 0, summed((i, n), a(i) >= 0), assume=known).verdict == "proved"
    assert check(total((i, n), a(i)) >= 0, summed((i, n), a(i) >= 0), assume=[a(i) >= 0]).verdict == "unknown"


def test_a_strict_sum_needs_a_term():
    goal = total((i, n), exp(a(i))) > 0
    assert check(goal, Termwise(goal), assume=[n >= 1]).verdict == "proved"
    assert "has a term" in check(goal, Termwise(goal)).reason


@pytest.mark.parametrize(
    ("start", "factor", "verdict"), [(1, 2, "proved"), (-1, 2, "unknown"), (1, -2, "unknown")]
)
def test_induction_needs_its_base_and_its_step(start, factor, verdict):
    goal = ForAll((i, n), a(i) > 0)
    powers = Define(a(i), when(i <= 0, start, factor * a(i - 1)), (i, n))
    assert check(goal, Induct(goal), define=[powers]).verdict == verdict


def test_a_definition_cannot_be_a_contradiction():
    assert check(y > x, define=[Define(y, x + 1)]).verdict == "proved"
    with pytest.raises(InputError, match="may refer to itself only"):
        check(x > y, define=[Define(y, y + 1)])


def test_a_named_value_is_not_the_free_symbol_of_that_name():
    step = Obtain(Exists((j, n), a(j) > 0))
    known = [Exists((j, n), a(j) > 0)]
    assert check(n >= 1, step, assume=known).verdict == "proved"
    assert check(a(j) > 0, step, assume=known).verdict == "unknown"


def test_a_quadratic_form_is_strictly_positive_only_if_the_matrix_is_definite():
    goal, nonzero = dot(u, M * u) > 0, dot(u, u) > 0
    assert check(goal, Quadratic(Definite(M), u), assume=[Definite(M), nonzero]).verdict == "proved"
    assert check(goal, Quadratic(Definite(M), u), assume=[Definite(M)]).verdict == "unknown"
    assert check(goal, Quadratic(Definite(M), u), assume=[Semidefinite(M), nonzero]).verdict == "unknown"


def test_definiteness_needs_an_unused_vector():
    goal = Semidefinite(u * u.T)
    assert check(goal, ByQuadratic(goal, w)).verdict == "proved"
    assert "not in use" in check(goal, ByQuadratic(goal, u)).reason


def test_matrices_are_symmetric_only_where_that_is_known():
    goal = Equal(dot(u, M * w), dot(w, M * u))
    assert check(goal, assume=[Semidefinite(M)]).verdict == "proved"
    assert check(goal).verdict == "unknown"
    product = Equal(dot(u, M * A * w), dot(u, A * M * w))
    assert check(product, assume=[Definite(M), Definite(A)]).verdict == "unknown"


def test_what_holds_in_small_dimensions_is_not_proved_for_all():
    goal = total((i, n), entry(u, i)) ** 2 <= 3 * dot(u, u)
    assert check(goal.subs(n, 3)).verdict == "proved"
    assert check(goal, explain=True).verdict != "proved"


@pytest.mark.parametrize(("value", "verdict"), [(0, "proved"), (1, "unknown")])
def test_a_limit_by_squeezing(value, verdict):
    outer, goal = Tends(delta, F(delta), 0), Tends(delta, a(delta), value)
    known = [outer, ForAll(delta, abs(a(delta)) <= F(delta))]
    assert check(goal, Approach(goal, eta, [Near(outer, eta)]), assume=known).verdict == verdict


@pytest.mark.parametrize(("bound", "verdict"), [(Rational(26, 100), "proved"), (Rational(1, 4), "unknown")])
def test_an_enclosure_holds_on_the_whole_interval(bound, verdict):
    below = sigmoid(x) * sigmoid(-x) < bound
    assert check(below, Enclose(below, x, -1, 2), assume=[x >= -1, x <= 2]).verdict == verdict


def test_a_step_must_be_defined():
    assert check(x**2 >= 0, Have(sqrt(x) ** 2 >= 0), assume=[x >= 0]).verdict == "proved"
    assert "side condition" in check(x**2 >= 0, Have(sqrt(x) ** 2 >= 0)).reason


def test_contradictory_hypotheses_are_vacuous():
    assert check(x > 0, assume=[x > 1, x < 2]).point is not None
    assert check(x > 0, assume=[x > 2, x < 1]).verdict == "vacuous"


def test_a_sign_declared_on_a_symbol_is_a_displayed_hypothesis():
    positive = Symbol("p", positive=True)
    result = check(positive + 1 / positive >= 2)
    assert (result.verdict, len(result.statement.hypotheses)) == ("proved", 1)
    with pytest.raises(InputError, match="collapsed to True"):
        check(positive > 0)


def test_a_witness_must_meet_the_hypotheses():
    claim = Claim("test", assume=[x > 0], goal=x >= 1, effort=0)
    inside, outside = (replace(claim, witnesses=[Witness({"x": at})]) for at in (Rational(1, 2), -1))
    assert (Checker().check(inside).verdict, Checker().check(outside).verdict) == ("refuted", "unknown")


def test_the_record_of_a_fault_has_no_bearing_on_the_verdict():
    assert check(x**2 >= 0, fault="substantive", explain=True).verdict == "proved"


def test_every_false_step_of_a_printed_proof_is_shown():
    printed = [Have(x >= 1), Have(x**2 >= 0), Have(x**2 >= 1), Have(x**4 >= 0)]
    result = check(x**2 > -1, printed=printed, explain=True)
    assert result.verdict == "proved"
    assert [step.verdict for step in result.printed] == ["refuted", "proved", "refuted", "proved"]


def test_running_out_of_time_is_unknown():
    claim = Claim("test", assume=[x > 0], goal=x + 1 / x >= 2)
    assert (Checker().check(claim).verdict, Checker(timeout=0).check(claim).verdict) == ("proved", "unknown")

from fractions import Fraction
from random import Random

import pytest
from sympy import exp, symbols

from farcheck.commands.trust import mutation
from farcheck.commands.trust.mutation import run
from farcheck.commands.trust.mutation.falsify import Falsifier
from farcheck.commands.trust.mutation.mutants import mutants
from farcheck.proof.kernel.logic.sealing import seal
from farcheck.proof.kernel.logic.terms import lift
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.proving import automatic
from farcheck.proof.tactics.proving.steps import OpenStep, Rejected
from farcheck.proof.tactics.results import Closing, Obstacle
from farcheck.proof.tactics.search.scalar import Entailment
from farcheck.theorems.language import Checker, Claim, Have, Use, Witness

x, y = symbols("x y")
CLAIM = Claim(
    "example",
    assume=[x > 1, y > 0],
    goal=x * exp(y) > 1,
    proof=[Have(exp(y) > 1)],
    witnesses=[Witness({"x": 2, "y": 1})],
    effort=0,
)


@pytest.fixture(autouse=True)
def checker_without_memory(monkeypatch):
    monkeypatch.setattr(run, "blind_checker", lambda: Checker(explain=False))


def test_a_change_to_the_goal_is_made_in_the_proof_too():
    claim = Claim("example", goal=x**2 >= 0, proof=[Have(x**2 >= 0)])
    changed = [each.claim() for each in mutants(claim) if each.kind == "relation"]
    assert {each.goal for each in changed} == {convert(x**2 > 0), convert(x**2 <= 0)}
    assert all(each.proof[0].formula is each.goal for each in changed)


@pytest.mark.parametrize(
    ("assume", "goal", "false"),
    [
        ([x > 1, y > 0], x * exp(y) < 1, True),
        ([x > 1, y > 0], x * exp(y) > 0, False),
        ([y > 0], x * exp(y) > 1, True),
        ([x > 2, y > 0], x * exp(y) > 1, False),
    ],
)
def test_only_false_mutants_get_a_counterexample(assume, goal, false):
    point = Falsifier(CLAIM, Random(0)).point(statement_of(Claim("mutant", assume=assume, goal=goal)))
    assert (point is not None) == false


def test_the_checker_proves_the_claim_and_none_of_its_false_mutants():
    attack = mutation.attack(CLAIM, wanted=5, seed=0)
    assert attack.proved
    assert {"relation", "hypothesis", "step"} <= {trial.kind for trial in attack.trials}
    assert not any(trial.accepted for trial in attack.trials)


def test_an_unsound_solver_is_noticed_even_behind_an_open_side_condition(monkeypatch):
    show = OpenStep.side_conditions

    def leave_open(work, conditions):
        if work.result.rule == Closing.SIDE_CONDITIONS:
            raise Rejected("a side condition was not shown")
        return show(work, conditions)

    monkeypatch.setattr(OpenStep, "side_conditions", leave_open)
    monkeypatch.setattr(automatic, "entails", lambda _, goal, __: Entailment(seal("assume", (), (), goal)))
    trials = mutation.attack(CLAIM, wanted=5, seed=0).trials
    assert trials and all(trial.accepted for trial in trials)


def test_a_mutant_is_not_counted_if_only_a_wrong_sort_stops_its_proof():
    m, n = symbols("m n", integer=True)
    lemma = Claim("whole", assume=[m > 0], goal=m >= 1)
    claim = Claim(
        "example",
        assume=[n > 0],
        goal=3 * n >= 3,
        proof=[Use(lemma, {m: 3 * n})],
        witnesses=[Witness({"n": 1})],
        effort=0,
    )
    halved = lift(Fraction(3, 2)) * convert(n)
    wrong = next(each for each in mutants(claim) if each.edit and each.edit.new is halved)
    assert Checker(explain=False).check(wrong.claim()).obstacle is Obstacle.WRONG_SORT
    trials = mutation.attack(claim, wanted=100, seed=0).trials
    assert trials and all(trial.obstacle is not Obstacle.WRONG_SORT for trial in trials)

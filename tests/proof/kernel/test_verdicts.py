"""A ruling exists only if its theorem establishes its verdict on its statement."""

from types import SimpleNamespace

import pytest

from farcheck.proof.kernel.logic.definitions import Definition
from farcheck.proof.kernel.logic.rules import assume, tautology, trust
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import FALSE, ONE, TRUE, ZERO, Term, eq, le, lt, negate
from farcheck.proof.kernel.logic.theorem import DoesNotFollow
from farcheck.proof.kernel.oracles.points import Assignment
from farcheck.proof.kernel.verdicts import Ruling, Verdict

X, Y = (Term("real", data=name) for name in "xy")
P, Q, NONZERO = lt(0, X), lt(0, Y), negate(eq(X, 0))
TRIVIAL = tautology(TRUE)


def claim(goal, *hypotheses, definitions=()):
    return Statement(definitions, hypotheses, goal)


def test_a_proof_is_about_the_statement_and_assumes_no_more():
    assert Ruling(Verdict.PROVED, claim(P, P), assume(P)).oracles == ()
    with pytest.raises(DoesNotFollow, match="something else"):
        Ruling(Verdict.PROVED, claim(Q, P), assume(P))
    with pytest.raises(DoesNotFollow, match="assumes more"):
        Ruling(Verdict.PROVED, claim(P, Q), assume(P))


def test_a_proof_must_cover_the_side_conditions():
    statement = claim(eq(ONE / X, ONE / X))
    with pytest.raises(DoesNotFollow, match="something else"):
        Ruling(Verdict.PROVED, statement, trust("the goal alone", statement))


def test_a_hypothesis_is_given_only_where_it_is_defined():
    statement = claim(NONZERO, eq(X * (ONE / X), 1))
    with pytest.raises(DoesNotFollow, match="assumes more"):
        Ruling(Verdict.PROVED, statement, trust("the hypothesis as written", statement))


def test_only_a_contradiction_makes_a_statement_vacuous():
    absurd = tautology(FALSE, assume(P), assume(negate(P)))
    assert Ruling(Verdict.VACUOUS, claim(Q, P, negate(P)), absurd).verdict == "vacuous"
    with pytest.raises(DoesNotFollow, match="assumes more"):
        Ruling(Verdict.VACUOUS, claim(Q, P), absurd)
    with pytest.raises(DoesNotFollow, match="something else"):
        Ruling(Verdict.VACUOUS, claim(P, P), assume(P))


@pytest.mark.parametrize(
    "statement",
    [claim(le(0, X)), claim(P, lt(1, X)), claim(lt(0, ONE / X))],
    ids=["true", "excluded", "undefined"],
)
def test_a_counterexample_is_allowed_and_defined_and_makes_the_goal_false(statement):
    point = Assignment((), {"x": ZERO})
    assert Ruling(Verdict.REFUTED, claim(P), TRIVIAL, point).oracles == ("points",)
    with pytest.raises(DoesNotFollow, match="something else"):
        Ruling(Verdict.REFUTED, statement, TRIVIAL, point)
    with pytest.raises(DoesNotFollow, match="assumes more"):
        Ruling(Verdict.REFUTED, statement, assume(FALSE), point)


def test_an_undefined_point_breaks_a_side_condition_of_the_statement():
    statement, point = claim(lt(0, ONE / X)), Assignment((), {"x": ZERO})
    assert Ruling(Verdict.UNDEFINED, statement, TRIVIAL, point, NONZERO).condition is NONZERO
    with pytest.raises(DoesNotFollow, match="no side condition"):
        Ruling(Verdict.UNDEFINED, statement, TRIVIAL, point, P)
    with pytest.raises(DoesNotFollow, match="something else"):
        Ruling(Verdict.UNDEFINED, statement, TRIVIAL, Assignment((), {"x": ONE}), NONZERO)


@pytest.mark.parametrize("definitions", [(), (Definition(Y, ZERO),)])
def test_a_point_must_have_the_statements_definitions(definitions):
    with pytest.raises(DoesNotFollow, match="statement's definitions"):
        statement = claim(Q, definitions=(Definition(Y, ONE),))
        Ruling(Verdict.REFUTED, statement, TRIVIAL, Assignment(definitions, {"y": ZERO}))


def test_a_point_cannot_override_a_definition():
    statement = claim(Q, definitions=(Definition(Y, ONE),))
    with pytest.raises(DoesNotFollow, match="something else"):
        Ruling(Verdict.REFUTED, statement, TRIVIAL, Assignment(statement.definitions, {"y": ZERO}))


def test_look_alikes_and_the_unknown_verdict_are_refused():
    class Guessing(Assignment):
        def missing(self, use):
            return ZERO

    with pytest.raises(DoesNotFollow, match="a point is needed"):
        Ruling(Verdict.REFUTED, claim(P), TRIVIAL, Guessing((), {}))
    with pytest.raises(DoesNotFollow, match="must be a theorem"):
        Ruling(Verdict.PROVED, claim(P), SimpleNamespace(goal=P, hypotheses=frozenset()))
    with pytest.raises(DoesNotFollow, match="a statement is needed"):
        Ruling(Verdict.PROVED, SimpleNamespace(allowed=[], definitions=(), promised=TRUE), TRIVIAL)
    with pytest.raises(DoesNotFollow, match="no such thing"):
        Ruling(Verdict.UNKNOWN, claim(P), TRIVIAL, Assignment((), {"x": ZERO}))

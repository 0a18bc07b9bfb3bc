"""The derived rules of the search about real numbers give no more than their premises allow."""

from fractions import Fraction

import pytest

from farcheck.proof.kernel.logic.derivative import continuous, derivative, smooth
from farcheck.proof.kernel.logic.rules import assume
from farcheck.proof.kernel.logic.terms import FALSE, ONE, TRUE, ZERO, Term, eq, implies, le, lt
from farcheck.proof.kernel.logic.theorem import DoesNotFollow
from farcheck.proof.tactics.derived import cut
from farcheck.proof.tactics.search.problem import Problem
from farcheck.proof.tactics.search.scalar import entails
from farcheck.proof.tactics.search.scalar_rules import enclosed, evident, in_the_limit, monotone, transport

X, Y, T = (Term("real", data=name) for name in "xyt")


def solved(goal, *facts):
    problem = Problem(facts, goal)
    problem.check("nlsat", 1)
    return problem.theorem


def rise(term, low, high, **changes):
    proofs = {
        "closed": solved(continuous(term, T), le(low, T)),
        "inner": solved(smooth(term, T), lt(low, T)),
        "slope": solved(le(0, derivative(term, T)), lt(low, T)),
    }
    return monotone(term, T, low, high, True, **proofs | changes)


def test_the_solver_gives_a_theorem_only_for_what_follows_from_theorems():
    class LookAlike:
        goal, hypotheses = FALSE, frozenset()

    problem = Problem([], FALSE)
    problem.use(LookAlike())
    with pytest.raises(TypeError, match="not a LookAlike"):
        problem.check("nlsat", 1)
    assert solved(lt(0, X)) is None


def test_the_mean_value_rule():
    result = rise(T**2, ZERO, X)
    assert (result.hypotheses, result.goal) == (frozenset(), implies(lt(0, X), le(ZERO**2, X**2)))


@pytest.mark.parametrize(
    ("term", "wrong"),
    [
        (-ONE / T, {"closed": assume(TRUE), "slope": assume(le(0, derivative(-ONE / T, T)))}),
        (Term("root", T, data=2), {"inner": assume(TRUE), "slope": assume(le(0, T))}),
        (T**2, {"slope": assume(le(0, T))}),
    ],
    ids=["continuity", "smoothness", "slope"],
)
def test_the_mean_value_rule_checks_each_premise(term, wrong):
    with pytest.raises(DoesNotFollow, match="logic alone"):
        rise(term, ZERO, X, **wrong)


def test_the_point_in_between_is_generic():
    with pytest.raises(DoesNotFollow, match="nowhere else"):
        rise(T**2, ZERO, X, slope=assume(le(0, derivative(T**2, T))))
    with pytest.raises(DoesNotFollow, match="nowhere else"):
        rise(T**2, ZERO, T + 1)
    # The ends need continuity too, so the strict bound may not be used for it.
    with pytest.raises(DoesNotFollow, match="nowhere else"):
        rise(Term("log", T), ZERO, X, closed=solved(lt(0, T), lt(0, T)), slope=assume(le(0, ONE / T)))


def test_an_equation_must_fit_the_side_that_it_replaces():
    assert transport(assume(eq(X, Y)), assume(lt(0, Y)), side=1).goal is lt(0, X)
    with pytest.raises(DoesNotFollow, match="gap"):
        transport(assume(eq(X, Y)), assume(lt(0, Y)), side=0)


def test_a_circular_cut_keeps_its_hypothesis():
    assert cut(assume(FALSE), assume(FALSE)).hypotheses == {FALSE}


def test_an_enclosure_holds_only_on_its_interval():
    result = enclosed(T, T, Fraction(1), Fraction(2), X)
    assert (result.hypotheses, result.goal) == ({le(1, X), le(X, 2)}, lt(0, X))
    assert enclosed(T, T, Fraction(0), Fraction(2), X) is None


def test_a_limit_keeps_only_a_weak_inequality_that_holds_for_all_large_values():
    def limit_of(premise):
        return in_the_limit(premise, T, ONE, lambda formula: evident([], formula))

    assert limit_of(entails([lt(1, T)], le(-ONE / T, 0)).theorem).goal is le(0, 0)
    with pytest.raises(DoesNotFollow, match="logic alone"):
        limit_of(entails([lt(1, T)], lt(-ONE / T, 0)).theorem)
    with pytest.raises(DoesNotFollow, match="nowhere else"):
        limit_of(assume(le(ONE / T, X)))

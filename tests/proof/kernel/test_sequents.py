from fractions import Fraction

import pytest

from farcheck.proof.kernel.logic.derivative import continuous, derivative, smooth
from farcheck.proof.kernel.logic.terms import FALSE, ONE, TRUE, ZERO, Term, eq, implies, le, lt, negate
from farcheck.proof.kernel.oracles import sequents
from farcheck.proof.kernel.oracles.sequents import Sequent, assumed
from farcheck.proof.tactics.search.problem import Problem

X, Y, T = (Term("real", data=name) for name in "xyt")


def given(goal, *facts):
    """A sequent from the solver."""
    problem = Problem(facts, goal)
    problem.check("nlsat", 1)
    return sequents.solved(problem)


def rise(term, low, high, **changes):
    premises = {"closed": continuous(term, T), "inner": smooth(term, T)}
    proofs = {
        name: given(goal, le(low, T) if name == "closed" else lt(low, T)) for name, goal in premises.items()
    }
    slope = given(le(0, derivative(term, T)), lt(low, T))
    return sequents.mean_value(term, T, low, high, **(proofs | {"slope": slope} | changes))


def test_only_rules_make_sequents_and_only_lemmas_reach_the_solver():
    with pytest.raises(ValueError, match="only a rule"):
        Sequent(object(), frozenset(), FALSE, frozenset(), ())
    with pytest.raises(ValueError, match="not a lemma"):
        Problem([], FALSE).use(lambda: FALSE)
    assert given(lt(0, X)) is None


def test_the_mean_value_rule():
    result = rise(T**2, ZERO, X)
    assert (result.facts, result.goal) == (frozenset(), implies(lt(0, X), le(ZERO**2, X**2)))


def test_the_mean_value_rule_checks_each_premise():
    with pytest.raises(ValueError, match="continuity"):
        rise(-ONE / T, ZERO, X, closed=assumed(TRUE))
    with pytest.raises(ValueError, match="smoothness"):
        rise(Term("root", T, data=2), ZERO, X, inner=assumed(TRUE))
    with pytest.raises(ValueError, match="sign of the derivative"):
        rise(T**2, ZERO, X, slope=assumed(le(0, T)))


def test_the_point_in_between_is_generic():
    slope = le(0, derivative(T**2, T))
    with pytest.raises(ValueError, match="nowhere else"):
        rise(T**2, ZERO, X, slope=assumed(slope))
    with pytest.raises(ValueError, match="nowhere else"):
        rise(T**2, ZERO, T + 1)
    # The ends need continuity too, so the strict bound may not be used for it.
    with pytest.raises(ValueError, match="nowhere else"):
        rise(Term("log", T), ZERO, X, closed=given(lt(0, T), lt(0, T)), slope=assumed(le(0, ONE / T)))


def test_an_identity_keeps_its_denominators():
    assert sequents.identity(X / (Y / X), X * X / Y).facts == {negate(eq(d, 0)) for d in (X, Y, Y / X)}
    with pytest.raises(ValueError, match="different"):
        sequents.identity(X / Y, Y / X)


def test_equations_must_fit():
    with pytest.raises(ValueError, match="only equations"):
        sequents.rewritten(X, assumed(le(X, Y)))
    with pytest.raises(ValueError, match="does not fit"):
        sequents.transport(assumed(eq(X, Y)), assumed(lt(0, Y)), side=0)


def test_a_circular_cut_keeps_its_fact():
    assert sequents.cut(assumed(FALSE), assumed(FALSE)).facts == {FALSE}


def test_an_enclosure_holds_only_on_its_interval():
    result = sequents.enclosed(T, T, Fraction(1), Fraction(2), X)
    assert (result.facts, result.goal) == ({le(1, X), le(X, 2)}, lt(0, X))
    assert sequents.enclosed(T, T, Fraction(0), Fraction(2), X) is None


def test_a_limit_needs_a_weak_inequality_for_all_large_values():
    def prove(formula):
        return sequents.evident([], formula)

    with pytest.raises(ValueError, match="weak"):
        sequents.in_the_limit(assumed(lt(-ONE / T, 0)), T, ONE, [], prove)
    with pytest.raises(ValueError, match="nowhere else"):
        sequents.in_the_limit(assumed(le(ONE / T, X)), T, ONE, [], prove)

"""Nothing that the kernel has read can change afterwards, or behave otherwise than its class says."""

from dataclasses import FrozenInstanceError
from fractions import Fraction

import pytest

from farcheck.proof.kernel.logic import laws, rules
from farcheck.proof.kernel.logic.binders import apply, bind, fresh
from farcheck.proof.kernel.logic.definitions import Definition, Equation
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import FALSE, ONE, PI, ZERO, Term, eq, lt
from farcheck.proof.kernel.oracles.balls import enclosure
from farcheck.proof.kernel.oracles.bisection import bisected
from farcheck.proof.kernel.oracles.points import Assignment
from farcheck.proof.kernel.oracles.smt.refutation import Query, by_z3
from farcheck.proof.kernel.oracles.sums.normal_form import Normaliser
from farcheck.proof.kernel.verdicts import Ruling

X, Y = Term("real", data="x"), Term("real", data="y")


@pytest.mark.parametrize("kind", [Term, Equation, Definition, Statement, Normaliser, Ruling])
def test_a_class_that_rules_rely_on_has_no_subclass(kind):
    with pytest.raises(TypeError, match="cannot be subclassed"):
        type("Forged", (kind,), {})


@pytest.mark.parametrize(
    "use",
    [
        lambda: by_z3(Query(FALSE, iter([FALSE]), frozenset(), "nlsat", 1)),
        lambda: by_z3(Query(FALSE, [FALSE], frozenset(), "nlsat", 1)),
        lambda: Statement((), [FALSE], FALSE),
        lambda: rules.substitute(rules.assume(lt(0, X)), {"x": ONE}.items()),
        lambda: Assignment((), {"x": [ONE]})(X),
    ],
)
def test_an_argument_that_could_change_is_refused(use):
    with pytest.raises(TypeError, match="only immutable data"):
        use()


@pytest.mark.parametrize(
    "use",
    [
        lambda: enclosure(PI, 100.0),
        lambda: bisected(X, X, 0.1, Fraction(1), 10),
        lambda: laws.product(((X, Fraction(1, 2)),)),
        lambda: by_z3(Query(FALSE, (True,), frozenset(), "nlsat", 1)),
        lambda: rules.tautology(FALSE, FALSE),
    ],
)
def test_a_rule_takes_only_the_types_that_it_declares(use):
    with pytest.raises(TypeError, match="not of its declared type"):
        use()


def test_a_definition_and_a_point_keep_their_definitions():
    definition = Definition(Y, ONE)
    with pytest.raises(FrozenInstanceError):
        definition.equation = Equation("y", Sort.REAL, Y + 1)
    with pytest.raises(AttributeError):
        Assignment((), {"y": ZERO}).definitions = (definition,)


def test_a_new_symbol_cannot_capture_one_that_was_given_its_name_in_advance():
    serial = int(fresh("x").data.removeprefix("x#"))
    ahead = [Term("real", data=f"x#{serial + step}") for step in range(1, 6)]
    for symbol in ahead:
        theorem = rules.substitute(rules.assume(Term("forall", bind(X, eq(X, Y)))), (("y", symbol + 1),))
        assert apply(theorem.goal.args[0], ZERO) is eq(ZERO, symbol + 1)

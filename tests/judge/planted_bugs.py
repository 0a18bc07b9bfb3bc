"""Bugs to plant in the kernel, one at a time, to show that the judge would notice them.

Each bug lists its changes. A change names a function, a method or a table entry, and makes the faulty one
from the right one. Where a tactic makes the same check before the kernel does, the bug is planted in both.
"""

import sys
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from types import ModuleType
from typing import NamedTuple
from unittest.mock import patch

from farcheck.proof.kernel import verdicts
from farcheck.proof.kernel.logic import axioms, binders, conditions, functions, lowering, rules, statement
from farcheck.proof.kernel.logic.sealing import seal
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, TRUE, ZERO, Term, all_of, le, negate, subterms
from farcheck.proof.kernel.oracles.sums import normal_form
from farcheck.proof.tactics.points import certify
from farcheck.proof.tactics.proving.context import Context


class PlantedBug(NamedTuple):
    family: str
    """The family of statements in which to look first."""
    changes: list
    """Triples of a module, class or table, a name in it, and a function that spoils the right value."""


@contextmanager
def planted(bug):
    """Run the block with the bug in place. No cached result passes into the block or out of it."""
    with ExitStack() as stack:
        stack.callback(_clear_caches)
        _clear_caches()
        for owner, name, spoil in bug.changes:
            if isinstance(owner, dict):
                stack.enter_context(patch.dict(owner, {name: spoil(owner[name])}))
                continue
            right = vars(owner)[name]
            faulty = spoil(right)
            # A module that has imported a function by name holds a reference of its own.
            importers = [each for each in _modules() if vars(each).get(name) is right]
            for each in importers if isinstance(owner, ModuleType) else [owner]:
                stack.enter_context(patch.object(each, name, faulty))
        yield


def _modules():
    return [module for name, module in list(sys.modules.items()) if name.startswith("farcheck.proof")]


def _clear_caches():
    for module in _modules():
        for value in vars(module).values():
            if hasattr(value, "cache_clear"):
                value.cache_clear()


def _limits_exist_in_every_branch(_):
    return lambda term: all_of(Term("converges", *each.args) for each in subterms(term) if each.op == "limit")


def _refutation_with_the_goals_conditions_only(_):
    def at_counterexample(claim):
        formulas = [conditions.defined(claim.goal, None), *claim.provisos]
        return [*map(lowering.lower, formulas), negate(lowering.lower(claim.goal))]

    return at_counterexample


def _never_looking_for_a_gap(ruling_at):
    """The tactic prefers a side condition that fails to a refutation, which would hide the kernel's fault."""

    def faulty(claim, *arguments):
        with patch.dict(vars(claim), conditions=[]):
            return ruling_at(claim, *arguments)

    return faulty


def _hypotheses_taken_as_defined(_):
    return property(lambda self: [lowering.lower(part) for part in self.provisos])


def without_own_condition(*operators):
    return lambda own: lambda self, term: TRUE if term.op in operators else own(self, term)


def _without_freshness(rule):
    def faulty(*arguments):
        with patch.object(rules, "require_unused", lambda *_: None):
            return rule(*arguments)

    return faulty


def _variable_under_its_written_name(_):
    return lambda self, function: Term(function.variable.value, data=function.data)


def _defining_a_name_in_use(define):
    def faulty(self, equation, shown=None):
        self.names.pop(equation.name, None)
        define(self, equation, shown)

    return faulty


def _without_first_premise(axiom):
    def faulty(*arguments):
        theorem = axiom(*arguments)
        premises, goal = theorem.goal.args
        return seal(theorem.rule, arguments, (), Term("implies", Term("and", TRUE, *premises.args[1:]), goal))

    return faulty


def _negative_size_counts_terms(atom):
    """Makes the sum of c over n terms n·c, where it is max(n, 0)·c."""

    def faulty(term):
        is_count = term.op == "max" and term.args[1] is ZERO and term.sort is Sort.INTEGER
        return atom(term.args[0] if is_count else term)

    return faulty


def _real_value_for_a_whole_symbol(substitute):
    def faulty(term, values):
        reals = [name for name, value in values.items() if value.sort is Sort.REAL]
        widened = binders.replace(
            term, {Term("integer", data=name): Term("real", data=name) for name in reals}
        )
        return substitute(widened, values)

    return faulty


_SIDE_CONDITIONS = conditions._Conditions
BUGS = {
    "a limit is asserted whatever its branch": PlantedBug(
        "limits", [(lowering, "_limits_exist", _limits_exist_in_every_branch)]
    ),
    "a refutation ignores ranges and definitions": PlantedBug(
        "definitions",
        [
            (verdicts, "at_counterexample", _refutation_with_the_goals_conditions_only),
            (certify, "ruling_at", _never_looking_for_a_gap),
        ],
    ),
    "a hypothesis rules out its own undefined points": PlantedBug(
        "scalars", [(statement.Statement, "allowed", _hypotheses_taken_as_defined)]
    ),
    "an entry may lie outside its matrix": PlantedBug(
        "matrices", [(_SIDE_CONDITIONS, "_own", without_own_condition("entry"))]
    ),
    "a defined symbol may be used outside its range": PlantedBug(
        "definitions", [(_SIDE_CONDITIONS, "_in_range", lambda _: lambda *arguments: TRUE)]
    ),
    "an integral need not be integrable": PlantedBug(
        "integrals", [(_SIDE_CONDITIONS, "_own", without_own_condition("integral", "expect"))]
    ),
    "the derivative of the sigmoid is wrong": PlantedBug(
        "derivatives",
        [
            (
                functions.FUNCTIONS,
                "sigmoid",
                lambda record: replace(record, derivative=lambda u, y: y * (ONE + y)),
            )
        ],
    ),
    "the logarithm is defined at 0": PlantedBug(
        "scalars", [(functions.FUNCTIONS, "log", lambda record: replace(record, domain=lambda u: le(0, u)))]
    ),
    "the floor is smooth at whole numbers": PlantedBug(
        "functions", [(functions.FUNCTIONS, "floor", lambda record: replace(record, interior=lambda u: TRUE))]
    ),
    "generalise takes a variable that is in use": PlantedBug(
        "basic steps",
        [
            (rules, "generalise", _without_freshness),
            (Context, "new_variable", _variable_under_its_written_name),
        ],
    ),
    "define takes a name that is in use": PlantedBug(
        "basic steps", [(rules, "define", _without_freshness), (Context, "define", _defining_a_name_in_use)]
    ),
    "a real number may replace a whole one": PlantedBug(
        "basic steps", [(binders, "substitute", _real_value_for_a_whole_symbol)]
    ),
    "induction needs no base": PlantedBug("range steps", [(axioms, "induction", _without_first_premise)]),
    "empty sums compare strictly": PlantedBug(
        "range steps", [(axioms, "compare_sums", _without_first_premise)]
    ),
    "a sum may have a negative number of terms": PlantedBug(
        "ranges", [(normal_form, "_atom", _negative_size_counts_terms)]
    ),
    "the mean value theorem needs no smoothness": PlantedBug(
        "analysis steps", [(axioms, "mean_value", _without_first_premise)]
    ),
}

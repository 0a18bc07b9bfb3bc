"""The automatic step from what a context knows to a goal."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.axioms import LIMITS, is_elementary
from farcheck.proof.kernel.logic.binders import apply, fresh
from farcheck.proof.kernel.logic.budget import OutOfTime, deadline, seconds_left
from farcheck.proof.kernel.logic.terms import SYMBOLS, TRUE, Term, subterms
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.tactics.derived import follows
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.proving.premises import PremisePool
from farcheck.proof.tactics.proving.structured.strategy import applies, described, prove_written_out
from farcheck.proof.tactics.search.scalar import Entailment, entails

STRUCTURED_SECONDS = 30
"""What the methods for sums and matrices get for one goal. On a false one they can go on for minutes."""


@dataclass(frozen=True)
class Justification:
    """A theorem, and for the report, how its last steps were decided."""

    theorem: Theorem
    methods: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()
    """The queries that Z3 found unsatisfiable, in SMT-LIB."""


def settle(
    context: Context, goal: Term, cited: Sequence[Term] = (), local: Sequence[Term] = ()
) -> Justification | None:
    """Prove `goal` by solver, trying the `cited` facts first, then the `local` ones, and then all."""
    if goal is TRUE or goal in context.facts:
        return Justification(context.proofs.get(goal) or follows(TRUE))
    if goal.op == "and":
        parts = []
        for part in goal.args:
            if (found := settle(context, part, cited, local)) is None:
                return None
            parts.append(found)
        methods = dict.fromkeys(method for each in parts for method in each.methods)
        scripts = (script for each in parts for script in each.scripts)
        return Justification(follows(goal, *(each.theorem for each in parts)), tuple(methods), tuple(scripts))
    if not _is_scalar(goal) and (theorem := context.by_normal_form(goal)) is not None:
        return Justification(theorem, ("normal form",))
    if goal.op == "eventually" and is_elementary(apply(goal.args[0], far := fresh("delta")), far):
        found = _solve(context, goal, cited, local, 0)
        if found is not None:
            return found
    inner = context.child()
    rest = inner.open(goal)
    if rest is goal:
        return _with_effort(context, goal, cited, local)
    found = settle(inner, rest, cited, [*local, *inner.facts[len(context.facts) :]])
    return found and replace(found, theorem=inner.leave(found.theorem))


def _with_effort(
    context: Context, goal: Term, cited: Sequence[Term], local: Sequence[Term]
) -> Justification | None:
    """The solver's quick attempt, then the methods for sums and matrices, then its longer attempts."""
    if context.effort and applies(context, goal):
        if found := _solve(context, goal, cited, local, 0):
            return found
        with suppress(OutOfTime), deadline(STRUCTURED_SECONDS):
            if (theorem := prove_written_out(context, goal)) is not None:
                return Justification(theorem, (described(theorem, context),), Entailment(theorem).scripts)
        seconds_left()  # This raises if it was the claim's own time that ran out.
    return _solve(context, goal, cited, local, context.effort)


def _solve(
    context: Context, goal: Term, cited: Sequence[Term], local: Sequence[Term], effort: int
) -> Justification | None:
    """Give the solver more and more premises at the lowest effort, and then go round again with more."""
    # Expanding a scalar statement would only hide its form from the solver's rules.
    as_written = (
        not context.equations and not context.unfolded and all(map(_is_scalar, [goal, *context.facts]))
    )
    pool = PremisePool(context, goal, as_written, lambda question: _answer(context, question))

    def attempt(facts: list[Term], level: int) -> Justification | None:
        if (answer := entails(facts, pool.goal, level)).theorem is None:
            return None
        return Justification(pool.finish(answer.theorem), (answer.method,), answer.scripts)

    tried = []
    for facts in pool.selections(cited, local):
        tried.append(facts)
        if found := attempt(facts, 0):
            return found
    retries = [(facts, 1) for facts in tried if effort >= 1]
    if effort >= 2:
        retries.append((tried[-1], 2))
    return next(filter(None, (attempt(facts, level) for facts, level in retries)), None)


def _answer(context: Context, question: Term) -> Theorem | None:
    """Try to prove what the series oracle asks, at the lowest effort.

    Facts that contain limits are left out: they would bring that oracle in again, without end.
    """
    inner = context.child()
    inner.depth += 1
    inner.facts = [fact for fact in context.facts if not any(node.op in LIMITS for node in subterms(fact))]
    if question.op != "forall":
        found = _solve(inner, question, (), (), 0)
        return None if found is None else found.theorem
    variable = inner.new_variable(question.args[0])
    found = _solve(inner, apply(question.args[0], variable), (), (), 0)
    return None if found is None else rules.generalise(question, variable, found.theorem)


def _is_scalar(term: Term) -> bool:
    return not any(node.op == "lambda" or (node.op in SYMBOLS and node.args) for node in subterms(term))

"""The order in which the methods are tried, starting with the cheapest."""

from collections.abc import Sequence
from contextlib import suppress

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.logic.sorts import SortError
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.tactics import derived
from farcheck.proof.tactics.search.calculus import take_apart
from farcheck.proof.tactics.search.portfolio import Portfolio
from farcheck.proof.tactics.search.powers import by_order_of_powers
from farcheck.proof.tactics.search.sampling import is_unknown, unknowns
from farcheck.proof.tactics.search.scope import (
    Allowance,
    DeadEnd,
    Exhausted,
    SearchScope,
    calls,
    linked,
    sample,
)

CALCULUS_SECONDS = 5.0
MOST_UNKNOWNS = 8


def _is_numeric(formula: Term) -> bool:
    """Whether the formula can be evaluated at a random point. One with a quantifier, say, cannot."""
    return {part for part in visible([formula], set()) if is_unknown(part)} <= set(
        visible(unknowns(formula), set())
    )


def _scope(facts: Sequence[Term], goal: Term) -> SearchScope:
    """A scope with the facts that bear on the goal and that random points can meet."""
    chosen = linked([fact for fact in facts if _is_numeric(fact)], goal)
    if not (cloud := sample(chosen, unknowns(*chosen, goal))).size:
        own = set(unknowns(goal))
        chosen = [fact for fact in chosen if fact.op != "eq" and own.issuperset(unknowns(fact))]
        cloud = sample(chosen, unknowns(*chosen, goal))
    return SearchScope(tuple(chosen), cloud, Allowance(CALCULUS_SECONDS))


def _by_calculus(portfolio: Portfolio) -> Theorem | None:
    """Try the methods of `calculus`. If a random point shows the goal to be false, mark it as hopeless."""
    goal = portfolio.problem.goal
    # For a purely algebraic goal, factoring helps only where Z3 ran out of time.
    if (calls(goal) or portfolio.status == "unknown") and 0 < len(unknowns(goal)) <= MOST_UNKNOWNS:
        parts = [part for fact in portfolio.problem.facts for part in derived.parts(rules.assume(fact))]
        facts = list(dict.fromkeys(part.goal for part in parts))
        with suppress(DeadEnd, Exhausted, GaveUp, SortError):
            scope = _scope(facts, goal)
            plain = len(scope.facts) == len(facts) and not any(term.args for term in scope.cloud.columns)
            if plain and (scope.cloud.margin(goal) < -1).any():
                portfolio.hopeless = True
            elif scope.cloud.size:
                return derived.cut(take_apart(scope, goal), *parts)
        seconds_left()
    return None


def search(portfolio: Portfolio, effort: int) -> Theorem | None:
    """Try each method that the effort (0, 1 or 2) allows, until one proves the portfolio's goal."""
    solved = portfolio.quick()
    if not solved and (proof := by_order_of_powers(portfolio.problem, 0.25 if effort else 0.05)):
        return proof
    if not solved and effort >= 2:
        solved = portfolio.light()
        if not solved and not portfolio.hopeless and (proof := _by_calculus(portfolio)):
            return proof
    if not solved and effort >= 1:
        solved = portfolio.moderate()
    if not solved and effort >= 2:
        portfolio.patient()
    return portfolio.problem.theorem

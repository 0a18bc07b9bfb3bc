"""Proves goals with high powers from how powers are ordered, without expanding them."""

from itertools import combinations

from farcheck.proof.kernel.logic import laws
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.tactics.search.portfolio import Portfolio
from farcheck.proof.tactics.search.problem import Problem

LOWEST_HIDDEN = 5
_MOST_POWERS = 16


def by_order_of_powers(problem: Problem, seconds: float) -> Theorem | None:
    """Show Z3 each high power as an unknown number, and tell it how these numbers compare."""
    terms = visible([problem.goal, *problem.facts], set())
    found = [term for term in terms if term.op == "pow" and term.names and term.data > 0]
    bases = dict.fromkeys(power.args[0] for power in found if power.data >= LOWEST_HIDDEN)
    exponents = sorted({power.data for power in found if power.data >= LOWEST_HIDDEN})
    # Two powers that differ in both base and exponent are compared through a third.
    hidden = [base**exponent for base in bases for exponent in exponents]
    if not 0 < len(hidden) <= _MOST_POWERS:
        return None
    low = [power for power in found if power.data < LOWEST_HIDDEN and power.args[0] in bases]
    portfolio = Portfolio(problem.facts, problem.goal, hidden)
    for power in hidden:
        portfolio.problem.use(laws.meaning(power))
    for first, second in combinations([*hidden, *low, *(base**1 for base in bases)], 2):
        if first in hidden and (first.data == second.data or first.args == second.args):
            portfolio.problem.use(laws.powers(first, second))
    if not portfolio.run(seconds):
        portfolio.refine(seconds, rounds=1, thorough=False)
    return portfolio.problem.theorem

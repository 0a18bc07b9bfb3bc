"""Chains of relations, each of which starts where the last one ended."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.tactics.proving.context import Context
from farcheck.support.errors import InputError


def compose(links: Sequence[Term], normal: Callable[[Term], Term]) -> Term:
    """The displayed relation between a chain's ends. Two sides meet if `normal` makes them the same."""
    ops = {link.op for link in links}
    if not links or not (ops <= {"eq", "le", "lt"} or ops <= {"eq", "ge", "gt"}):
        raise InputError("a chain's links must be equations, or inequalities that all point one way")
    if any(side.sort is Sort.INFINITY for link in links for side in link.args):
        raise InputError("a chain cannot pass through infinity")
    for position, (before, after) in enumerate(pairwise(links), start=2):
        if normal(before.args[1]) is not normal(after.args[0]):
            raise InputError(
                f"the chain has a gap: link {position} does not start where link {position - 1} ends"
            )
    return Term(
        next(op for op in ("lt", "gt", "le", "ge", "eq") if op in ops), links[0].args[0], links[-1].args[1]
    )


def chained(context: Context, goal: Term, links: Sequence[Theorem]) -> Theorem:
    """Prove a core relation from links that lead from its left side to its right, up to normal forms."""
    steps: list[Theorem] = []

    def bridge(start: Term, end: Term) -> None:
        if start is not end:
            steps.extend([context.normal_equation(start), context.normal_equation(end)])

    end = goal.args[0]
    for link in links:
        near, far = link.goal.args
        if link.goal.op == "eq" and near is not end and context.normal(near) is not context.normal(end):
            near, far = far, near
        bridge(end, near)
        steps.append(link)
        end = far
    bridge(end, goal.args[1])
    return rules.chain(goal, *steps)

"""Turns runs of steps such as `a <= b`, `< c` into a proof, and into the claim that goes without saying."""

from collections.abc import Sequence
from itertools import pairwise

from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.claim import Chain, Have, Step
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.syntax.structures import chance
from farcheck.proof.tactics.proving.chains import compose
from farcheck.support.errors import InputError

_BETWEEN_NUMBERS = frozenset({"eq", "lt", "le", "gt", "ge"})


def sides(link: Term) -> tuple[Term, ...]:
    """The two sides of a relation, also of one that holds almost surely."""
    return chance.opened(link).args


def links_of(formula: Expr) -> list[Term]:
    """The relations of `a <= b`, `a <= b < c` or `A = B = C`; nothing for any other formula."""
    if not isinstance(formula, Term):
        return []
    links = list(formula.args) if formula.op == "and" else [formula]
    if any(chance.opened(link).op not in {*_BETWEEN_NUMBERS, "matrix_eq"} for link in links):
        return []
    return links if all(sides(a)[1] is sides(b)[0] for a, b in pairwise(links)) else []


def as_proof(runs: Sequence[Sequence[Step]]) -> list[Step]:
    """A run between numbers is a `Chain`. Links between matrices or random variables stay apart."""
    proof: list[Step] = []
    for run in runs:
        is_chain = len(run) > 1 and all(_stated(link).op in _BETWEEN_NUMBERS for link in run)
        proof += [Chain(run)] if is_chain else run
    return proof


def implied_goal(runs: Sequence[Sequence[Step]]) -> Expr:
    """The only step, or the relation between the ends of the only run."""
    match runs:
        case [[Have() as only]]:
            return only.formula
        case [[Chain(links)]] | [[_, _, *_] as links]:
            return _between_ends([_stated(link) for link in links])
    raise InputError("state the claim; it may be left out only where all the steps form one chain")


def _stated(link: Expr | Step) -> Term:
    return convert(link.formula if isinstance(link, Have) else link)


def _between_ends(links: Sequence[Term]) -> Term:
    if all(link.op == "matrix_eq" for link in links):
        return Term("matrix_eq", links[0].args[0], links[-1].args[1])
    at_an_outcome = [chance.opened(link) for link in links]
    goal = compose(at_an_outcome, lambda term: term)
    return goal if at_an_outcome == list(links) else chance.closed(goal)

"""Quantifiers and extrema over the whole numbers from a first to a last one."""

from farcheck.proof.kernel.logic.binders import apply, bind, fresh
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.structures.rewriting import replaced
from farcheck.proof.syntax.structures.vectors import maximum


def from_zero(first: Term, last: Term, body: Term) -> tuple[Term, Term]:
    """The size and the λ that go through the same values with an index from 0."""
    index = fresh(body.data, body.variable)
    return last - first + 1, bind(index, apply(body, index + first))


def ends(size: Term, body: Term) -> tuple[Term, Term, Term]:
    """A guess at what `from_zero` was given."""
    last, below = size.args[0].args
    index = fresh(body.data, body.variable)
    return below.args[0], last, bind(index, replaced(apply(body, index), index + below.args[0], index))


def range_forall(first: Term, last: Term, body: Term) -> Term:
    return Term("forall_index", *from_zero(first, last, body))


def range_minimum(first: Term, last: Term, body: Term) -> Term:
    return Term("minimum", *from_zero(first, last, body))


def range_maximum(first: Term, last: Term, body: Term) -> Term:
    return maximum(*from_zero(first, last, body))

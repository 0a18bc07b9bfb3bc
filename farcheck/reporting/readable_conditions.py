"""Rewrites a side condition, which the kernel spells out entry by entry, in the notation of its statement."""

from farcheck.proof.kernel.logic.binders import apply, bind, fresh, map_args
from farcheck.proof.kernel.logic.lowering import entries, symmetric
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import CONNECTIVES, TRUE, ZERO, Term, lift, subterms
from farcheck.proof.syntax.printing.scope import Scope, named_matrix
from farcheck.proof.syntax.structures import vectors


def readable(condition: Term, scope: Scope) -> Term:
    """A condition that fails wherever this one does. `scope` is that of the statement."""
    if condition.op in CONNECTIVES:
        return condition.with_args(readable(part, scope) for part in condition.args)
    if condition.op != "forall_index":
        return _at_the_point(condition, scope) if any(map(_is_unmoved, subterms(condition))) else condition
    if (matrix := _said_to_be_symmetric(condition)) is not None:
        return vectors.symmetric(matrix)
    size, function = condition.args
    index = fresh(function.data, Sort.INTEGER)
    body = readable(before := apply(function, index), scope)
    if body is before:
        return condition
    return Term("forall_index", size, bind(index, body)) if index.data in body.names else body


def _said_to_be_symmetric(condition: Term) -> Term | None:
    cell = condition
    for _ in range(2):
        cell = cell.args[1].args[0] if cell.op == "forall_index" else TRUE
    if cell.op != "eq" or cell.args[0].op != "entry" or (matrix := cell.args[0].args[0]).loose:
        return None
    is_square = matrix.shape[0] is matrix.shape[1]
    if not is_square or condition is not symmetric(Term("eigenvalue", *entries(matrix))):
        return None
    # The least eigenvalue is spelt out with the negated matrix.
    return matrix.args[1] if matrix.args[:1] == (lift(-1),) else matrix


def _is_unmoved(term: Term) -> bool:
    """Whether this is a matrix or an entry plus a step of 0, as a derivative by a vector leaves it."""
    if term.op not in {"add", "matrix_add"} or len(term.args) != 2:
        return False
    step = term.args[1]
    is_zero = step.op in {"mul", "scale"} and step.args[:1] == (ZERO,)
    return is_zero and any(part.op == "ite" for part in subterms(step))


def _at_the_point(term: Term, scope: Scope) -> Term:
    """The term without those steps, and with the entries of its vectors and matrices shown as entries."""
    if _is_unmoved(term):
        return _at_the_point(term.args[0], scope)
    if term.op == "matrix" and named_matrix(term):
        return term
    term = map_args(term, lambda part: _at_the_point(part, scope))
    is_entry = term.op == "real" and all(index.sort is Sort.INTEGER for index in term.args)
    if is_entry and (whole := scope.matrices.get((term.data, len(term.args)))):
        return vectors.entry(vectors.matrix_symbol(whole.name, whole.rows, whole.columns), *term.args)
    return term

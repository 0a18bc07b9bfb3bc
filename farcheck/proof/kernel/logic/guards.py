"""Carries a condition on a part of a term outwards, past the branches and binders around that part."""

from collections.abc import Callable

from farcheck.proof.kernel.logic.binders import apply, bind, fresh
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import TRUE, Term, all_of, implies, negate

Condition = Callable[[Term], Term]
Opened = Callable[[Term, Term], None]
"""Is told each new variable, with the size or dimension of its range."""

_AT_INFINITY = {"eventually", "converges", "diverges", "limit"}


def on_parts(term: Term, condition: Condition, opened: Opened = lambda variable, size: None) -> Term:
    """That `condition` holds of each argument of the term, wherever the term's value depends on it."""
    match term.op, term.args:
        case "ite", (test, then, otherwise):
            branches = [implies(test, condition(then)), implies(negate(test), condition(otherwise))]
            return all_of([condition(test), *branches])
        case "derivative", (body, point):
            return all_of([condition(point), condition(apply(body, point))])

    def throughout(body: Term, sizes: list[Term], shift: Term | None) -> Term:
        if body.op != "lambda":
            return condition(body)
        variable = fresh(body.data, body.variable)
        if sizes:
            opened(variable, sizes[0])
        inner = throughout(apply(body, variable if shift is None else variable + shift), sizes[1:], None)
        if inner is TRUE:
            return TRUE
        if sizes and variable.sort is Sort.INTEGER:
            return Term("forall_index", sizes[0], bind(variable, inner))
        return Term("eventually" if term.op in _AT_INFINITY else "forall", bind(variable, inner))

    return all_of(
        throughout(arg, *_ranges(term)) if arg.op == "lambda" else condition(arg) for arg in term.args
    )


def _ranges(binder: Term) -> tuple[list[Term], Term | None]:
    """The size of each variable's range, and the first index if it is not 0."""
    match binder.op, binder.args:
        case "range_sum", (first, last, _):
            return [last - first + 1], first
        case "matrix", (rows, columns, _):
            return [rows, columns], None
        case _, (size, _, *_):
            return [size, size], None
    return [], None

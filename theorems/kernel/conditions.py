"""The side conditions of a term: its denominators, radicands, logarithms, inverses and integrals."""

from collections.abc import Callable
from functools import lru_cache, partial

from farcheck.theorems.kernel.terms import (
    SYMBOLS,
    TRUE,
    Term,
    all_of,
    any_of,
    apply,
    bind,
    eq,
    fresh,
    implies,
    le,
    lt,
    negate,
    variable_kind,
)


@lru_cache(maxsize=1 << 16)
def defined(term: Term, ranges: tuple[tuple[str, Term], ...] = ()) -> Term:
    """A formula that holds exactly when every operator in a core term is inside its domain.

    A branch that is not taken may be undefined, and so may the conclusion of a false premise.
    `ranges` gives the domains of defined symbols: by name, a formula under one λ for each argument.
    """
    inside = partial(defined, ranges=ranges)
    match term.op, term.args:
        case "ite", (test, then, otherwise):
            return all_of(
                [inside(test), implies(test, inside(then)), implies(negate(test), inside(otherwise))]
            )
        case "implies", (premise, conclusion):
            return all_of([inside(premise), implies(premise, inside(conclusion))])
        case "or", parts if parts:
            return any_of([all_of(map(inside, parts)), *(all_of([inside(part), part]) for part in parts)])
        case "integrable", (value,) if value.op in {"integral", "expect"}:
            return _throughout(value, value.args[1], inside)
    inner = [_throughout(term, arg, inside) if arg.op == "lambda" else inside(arg) for arg in term.args]
    own = [apply(domain, *term.args) for name, domain in ranges if term.op in SYMBOLS and name == term.data]
    return all_of([*inner, *own, _domain(term)])


def _throughout(binder: Term, body: Term, inside: Callable[[Term], Term]) -> Term:
    variable = fresh(body.data, variable_kind(binder))
    value = apply(body, variable)
    condition = _throughout(binder, value, inside) if value.op == "lambda" else inside(value)
    if condition is TRUE:
        return TRUE
    if variable.op == "integer":
        return Term("forall_index", binder.args[0], bind(variable, condition))
    everywhere = binder.op in {"forall_real", "integral", "expect"}
    return Term("forall_real" if everywhere else "eventually", bind(variable, condition))


def _domain(term: Term) -> Term:
    match term.op, term.args:
        case "div", (_, below):
            return TRUE if below.op == "num" and below.data else negate(eq(below, 0))
        case "root", (radicand,) if term.data % 2 == 0:
            return le(0, radicand)
        case "log", (argument,):
            return lt(0, argument)
        case "asin", (argument,):
            return all_of([le(-1, argument), le(argument, 1)])
        case "provided", (condition, _):
            return condition
        case "minimum", (size, _):
            return le(1, size)
        case "inverse", (size, cells, _, _):
            return Term("definite", size, cells)
        case (("integral" | "expect"), _):
            return Term("integrable", term)
    return TRUE

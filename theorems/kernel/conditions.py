"""The side conditions of a term: its denominators, radicands, logarithms, inverses and integrals."""

from functools import lru_cache

from farcheck.theorems.kernel.terms import (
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
def defined(term: Term) -> Term:
    """A formula that holds exactly when every operator in a core term is inside its domain.

    A branch that is not taken may be undefined, and so may the conclusion of a false premise.
    """
    match term.op, term.args:
        case "ite", (test, then, otherwise):
            return all_of(
                [defined(test), implies(test, defined(then)), implies(negate(test), defined(otherwise))]
            )
        case "implies", (premise, conclusion):
            return all_of([defined(premise), implies(premise, defined(conclusion))])
        case "or", parts if parts:
            return any_of([all_of(map(defined, parts)), *(all_of([defined(part), part]) for part in parts)])
        case "integrable", _:
            return TRUE
    inner = [_throughout(term, arg) if arg.op == "lambda" else defined(arg) for arg in term.args]
    return all_of([*inner, _domain(term)])


def _throughout(binder: Term, body: Term) -> Term:
    variable = fresh(body.data, variable_kind(binder))
    value = apply(body, variable)
    condition = _throughout(binder, value) if value.op == "lambda" else defined(value)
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

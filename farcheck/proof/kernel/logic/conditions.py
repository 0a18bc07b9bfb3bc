"""The side conditions of a term: its denominators, radicands, logarithms, inverses and integrals."""

from collections.abc import Sequence
from functools import lru_cache, partial

from farcheck.proof.kernel.logic.terms import (
    CONNECTIVES,
    FALSE,
    SYMBOLS,
    TRUE,
    Term,
    all_of,
    any_of,
    apply,
    bind,
    eq,
    fresh,
    function,
    implies,
    is_integer,
    le,
    lt,
    negate,
    variable_kind,
    within,
)

Ranges = tuple[tuple[str, Term], ...]
"""By name, where a defined symbol's arguments or a point's coordinates must lie: a formula under λs."""

_LOGICAL = {"forall_index", "forall_real", "eventually", *CONNECTIVES}


@lru_cache(maxsize=1 << 16)
def defined(term: Term, ranges: Ranges = (), tested: bool = False) -> Term:
    """A formula that holds exactly when every operator in a core term is inside its domain.

    A branch that is not taken may be undefined, and so may the conclusion of a false premise and one side of
    a true `or`. In a formula that is `tested` and not asserted, so may one side of a false `and`.
    """
    inside = partial(defined, ranges=ranges, tested=tested and term.op in _LOGICAL)
    test = partial(defined, ranges=ranges, tested=True)
    match term.op, term.args:
        case "ite", (condition, then, otherwise):
            branches = [implies(condition, inside(then)), implies(negate(condition), inside(otherwise))]
            return all_of([test(condition), *branches])
        case "implies", (premise, conclusion):
            return all_of([test(premise), implies(premise, inside(conclusion))])
        case (("not" | "iff"), parts):
            return all_of(map(test, parts))
        case "or", parts if parts:
            return any_of([all_of(map(inside, parts)), *(all_of([inside(part), part]) for part in parts)])
        case "and", parts if tested and len(set(map(test, parts))) > 1:
            return any_of([all_of(map(test, parts)), *(all_of([test(part), negate(part)]) for part in parts)])
        case "integrable", (value,) if value.op in {"integral", "expect"}:
            return _throughout(value, value.args[1], ranges, False)
    inner = [
        _throughout(term, arg, ranges, tested and term.op in _LOGICAL) if arg.op == "lambda" else inside(arg)
        for arg in term.args
    ]
    use, *arguments = term.args if term.op == "component" and not term.args[0].args else (term, *term.args)
    named = use.op in SYMBOLS and arguments
    own = [_in_range(domain, arguments) for name, domain in ranges if named and name == use.data]
    return all_of([*inner, *own, _domain(term)])


def _in_range(domain: Term, arguments: Sequence[Term]) -> Term:
    """The arguments meet `domain`, in which a λ that is called `index` takes only a whole number."""
    for argument in arguments:
        if domain.op != "lambda" or (domain.data == "index" and not is_integer(argument)):
            return FALSE
        domain = apply(domain, argument)
    return domain


def _throughout(binder: Term, body: Term, ranges: Ranges, tested: bool) -> Term:
    variable = fresh(body.data, variable_kind(binder))
    value = apply(body, variable)
    if binder.op in {"integral", "expect"}:
        ranges = (*ranges, (variable.data, function("index", "integer", lambda j: within(j, binder.args[0]))))
    opened = value.op == "lambda"
    condition = _throughout(binder, value, ranges, tested) if opened else defined(value, ranges, tested)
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

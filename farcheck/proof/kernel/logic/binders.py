"""Binding and substitution. Bound variables have no names, so nothing that is put in can be captured."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from farcheck.proof.kernel.logic.sorts import Sort, SortError, mismatch
from farcheck.proof.kernel.logic.terms import SYMBOLS, Term, unused_name


def fresh(hint: str, sort: str = Sort.REAL) -> Term:
    """A symbol that occurs nowhere yet. No statement may have `#` in a name."""
    return Term(str(sort), data=unused_name(hint))


def _rebuilt(term: Term, visit: Callable[[Term, int], Term | None]) -> Term:
    """Rebuild a term. `visit` gets each node and the number of λs around it, and may replace the node."""
    done: dict[tuple[Term, int], Term] = {}

    def walk(node: Term, depth: int) -> Term:
        if (node, depth) not in done:
            result = visit(node, depth)
            if result is None:
                inner = depth + 1 if node.op == "lambda" else depth
                result = node.with_args([walk(arg, inner) for arg in node.args])
            done[node, depth] = result
        return done[node, depth]

    return walk(term, 0)


def bind(variable: Term, body: Term, hint: str | None = None) -> Term:
    """The function λ variable. body. It is printed with the variable's name, or with `hint`."""
    if variable.op not in SYMBOLS or variable.args or body.loose:
        raise SortError("only a plain symbol can be bound")

    def visit(node: Term, depth: int) -> Term | None:
        if node is variable:
            return Term("bound", data=depth, variable=variable.sort)
        return None if variable.data in node.names else node

    name = variable.data.partition("#")[0] if hint is None else hint
    return Term("lambda", _rebuilt(body, visit), data=name, variable=variable.sort)


def apply(function: Term, *values: Term) -> Term:
    """The body of nested λs at these values."""
    for value in values:
        if function.op != "lambda" or function.loose or value.loose:
            raise SortError("a function is given too many arguments")
        if not value.sort.fits(function.variable):
            raise mismatch("a function", value.sort, function.variable)
        function = _body_at(function, value)
    return function


@lru_cache(maxsize=1 << 14)
def _body_at(function: Term, value: Term) -> Term:
    def visit(node: Term, depth: int) -> Term | None:
        if len(node.loose) <= depth:
            return node
        return value if node.op == "bound" else None

    return _rebuilt(function.args[0], visit)


def function(hint: str, sort: str, body: Callable[[Term], Term]) -> Term:
    """The λ whose value at a variable of this sort is `body(variable)`."""
    variable = fresh(hint, sort)
    return bind(variable, body(variable))


def map_body(of: Term, change: Callable[[Term], Term]) -> Term:
    """Change the body of nested λs. They are opened at new symbols, so `change` sees no loose variable."""
    if of.op != "lambda":
        return change(of)
    return function(of.data, of.variable, lambda variable: map_body(apply(of, variable), change))


def map_args(term: Term, change: Callable[[Term], Term]) -> Term:
    """Change each argument, or its body if it is a λ."""
    return term.with_args([map_body(arg, change) for arg in term.args])


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Replace symbols by name, all at once and by values of their sorts. One with k arguments takes k λs."""
    done: dict[Term, Term] = {}

    def walk(node: Term) -> Term:
        if node.names.isdisjoint(values):
            return node
        if node not in done:
            result = map_args(node, walk)
            if node.op in SYMBOLS and node.data in values:
                result = apply(values[node.data], *result.args)
                if result.loose or not result.sort.fits(node.sort):
                    wanted = "whole number" if node.sort is Sort.INTEGER else node.sort
                    raise SortError(f"{node.data} is a {wanted} there, and its value must be one")
            done[node] = result
        return done[node]

    return map_body(term, walk)


def replace(term: Term, changes: Mapping[Term, Term]) -> Term:
    """Replace whole subterms, outermost first, and not inside any λ."""
    return _rebuilt(term, lambda node, _: changes.get(node, node if node.op == "lambda" else None))

"""Derivatives of terms, and the conditions under which they are right."""

from collections.abc import Iterable
from functools import cache

from farcheck.proof.kernel.logic.binders import apply, function
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.functions import FUNCTIONS, domain, interior
from farcheck.proof.kernel.logic.terms import (
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    all_of,
    eq,
    implies,
    lift,
    negate,
    product_of,
    sum_of,
)

_SMOOTH_EVERYWHERE = {"add", "mul", "neg", "pow"}


def _add(terms: Iterable[Term]) -> Term:
    return sum_of([term for term in terms if term is not ZERO])


def _mul(*terms: Term) -> Term:
    return ZERO if ZERO in terms else product_of([term for term in terms if term is not ONE])


def _power(base: Term, exponent: int) -> Term:
    return base**exponent if exponent > 1 else base if exponent else ONE


def _outer(term: Term) -> Term:
    """The derivative of a function of one argument, at that argument."""
    match term.op, term.args:
        case "neg", _:
            return lift(-1)
        case "pow", [u]:
            return _mul(lift(term.data), _power(u, term.data - 1)) if term.data else ZERO
        case "root", _:
            return ONE / _mul(lift(term.data), _power(term, term.data - 1))
        case op, [u] if op in FUNCTIONS:
            return FUNCTIONS[op].derivative(u, term)
    raise GaveUp(f"no rule differentiates `{term.op}` here")


def derivative(term: Term, variable: Term) -> Term:
    """The derivative in a real symbol. It is right wherever `smooth(term, variable)` holds."""
    if variable.op != "real" or variable.args:
        raise GaveUp("only a real variable can be differentiated by")

    @cache
    def slope(node: Term) -> Term:
        if node is variable or variable.data not in node.names:
            return ONE if node is variable else ZERO
        match node.op, node.args:
            case "add", parts:
                return _add(map(slope, parts))
            case "mul", parts:
                return _add(_mul(*parts[:i], slope(part), *parts[i + 1 :]) for i, part in enumerate(parts))
            case "div", [top, bottom]:
                return _add([_mul(slope(top), ONE / bottom), _mul(slope(bottom), -top / bottom**2)])
            case "ite", [test, then, otherwise] if variable.data not in test.names or test.op in RELATIONS:
                return Term("ite", test, slope(then), slope(otherwise))
            case "sum", [size, body] if variable.data not in size.names:
                return Term("sum", size, function(body.data, "integer", lambda i: slope(apply(body, i))))
        return _mul(_outer(node), slope(node.args[0]))

    return slope(term)


def _inside_domains(term: Term, variable: Term, with_edges: bool) -> Term:
    @cache
    def condition(node: Term) -> Term:
        if node is variable or variable.data not in node.names:
            return TRUE
        match node.op, node.args:
            case "ite", [test, then, otherwise]:
                branches = [implies(test, condition(then)), implies(negate(test), condition(otherwise))]
                return all_of([condition(test), *branches])
            case op, [left, right] if op in RELATIONS or op in {"max", "min"}:
                # Two continuous sides that differ keep their order, so a choice between them stays the same.
                own = negate(eq(left, right))
            case "abs", [inner]:
                own = negate(eq(inner, 0))
            case "sum", [size, body] if variable.data not in size.names:
                each = function(body.data, "integer", lambda i: condition(apply(body, i)))
                return TRUE if each.args[0] is TRUE else Term("forall_index", size, each)
            case op, _ if op in {"div", "root"} or op in FUNCTIONS:
                jumps = op in FUNCTIONS and FUNCTIONS[op].jumps
                own = domain(node) if with_edges and not jumps else interior(node)
            case op, _ if op in _SMOOTH_EVERYWHERE:
                own = TRUE
            case _:
                # To answer "nowhere" would be safe in a proof, but would call a defined derivative undefined.
                raise GaveUp(f"no rule differentiates `{node.op}` here")
        return all_of([*map(condition, node.args), own])

    return condition(term)


def smooth(term: Term, variable: Term) -> Term:
    """A formula under which the term's value has derivatives of all orders near the current point."""
    return _inside_domains(term, variable, with_edges=False)


def continuous(term: Term, variable: Term) -> Term:
    """A formula such that the term is continuous on any interval throughout which it holds."""
    return _inside_domains(term, variable, with_edges=True)

"""Gives an unknown function a form on which its gradient and its class can be computed.

An example has such a function as the quadratic f(p) = pᵀQp/2 + bᵀp. The symmetric Q and b are two further
symbols, which `coefficient_names` names.
"""

from functools import lru_cache

from farcheck.proof.kernel.logic.binders import apply, map_args
from farcheck.proof.kernel.logic.sorts import FUNCTION_CLASSES
from farcheck.proof.kernel.logic.terms import TRUE, ZERO, Term, all_of, eq, le, subterms
from farcheck.proof.syntax.structures import vectors


def coefficient_names(function: str) -> tuple[str, str]:
    return f"the Hessian of {function}", f"the slope of {function}"


def _function_in(term: Term) -> tuple[str, Term] | None:
    """The name and the dimension of the function whose gradient, class or value at a vector this is."""
    if term.op in {"gradient", *FUNCTION_CLASSES}:
        return term.args[1].args[0].data, term.args[0]
    is_at_a_vector = term.op == "real" and [arg.op for arg in term.args] == ["point_of"]
    return (term.data, term.args[0].args[0]) if is_at_a_vector else None


def quadratics_in(*terms: Term) -> dict[str, Term]:
    """The dimension of each function that these terms need as a quadratic."""
    return dict(filter(None, map(_function_in, subterms(*terms))))


@lru_cache(maxsize=1 << 16)
def _needs_one(term: Term) -> bool:
    return _function_in(term) is not None or any(map(_needs_one, term.args))


def with_quadratics(term: Term) -> Term:
    """The term with the quadratics written out. A value at a real number stays a symbol."""
    if not _needs_one(term):
        return term
    if (function := _function_in(term)) is None:
        return map_args(term, with_quadratics)
    name, size = function
    hessian, slope = (
        vectors.matrix_symbol(each, size, *columns)
        for each, columns in zip(coefficient_names(name), ([size], []), strict=True)
    )
    match term.op, term.args:
        case "real", [point]:
            at = _vector(point)
            return vectors.dot(at, vectors.times(hessian, at)) / 2 + vectors.dot(slope, at)
        case "gradient", [_, _, point, index]:
            gradient = Term("matrix_add", vectors.times(hessian, _vector(point)), slope)
            return vectors.entry(gradient, with_quadratics(index))
        case "differentiable", _:
            return TRUE
    return _membership(term.op, hessian, slope, with_quadratics(term.args[2]))


def _vector(point: Term) -> Term:
    size, coordinates = point.args
    return vectors.column(size, lambda i: with_quadratics(apply(coordinates, i)))


def _membership(kind: str, hessian: Term, slope: Term, constant: Term) -> Term:
    """That the quadratic is in the class with this constant."""
    level = vectors.scaled(constant, Term("identity", hessian.shape[0]))
    if kind == "convex":
        return Term("matrix_semidefinite", vectors.minus(hessian, level))
    if kind == "smooth":
        margins = vectors.minus(level, hessian), Term("matrix_add", level, hessian)
        return all_of(Term("matrix_semidefinite", margin) for margin in margins)
    return all_of([eq(vectors.squared_frobenius(hessian), ZERO), le(vectors.norm(slope), constant)])

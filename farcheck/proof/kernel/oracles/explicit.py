"""What eigenvalues, gradients and classes of functions come to, once a matrix or a function is written out.

Each result has the same value as the term that it stands for. Where that cannot be had, there is none.
"""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from itertools import combinations

from farcheck.proof.kernel.logic.binders import bind, function, substitute
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.derivative import derivative, smooth
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import TRUE, ZERO, Term, all_of, conjuncts, eq, ite, le, lift, sum_of
from farcheck.proof.kernel.oracles.balls import decide


def _chosen(index: Term, values: Sequence[Term]) -> Term:
    """The value at this place of the list, or 0 outside it."""
    result = ZERO
    for place, value in enumerate(values):
        result = ite(eq(index, place), value, result)
    return result


def point(coordinates: Sequence[Term]) -> Term:
    body = function("i", Sort.INTEGER, lambda i: _chosen(i, coordinates))
    return Term("point_of", lift(len(coordinates)), body)


def largest_eigenvalue(matrix: Sequence[Sequence[Term]]) -> Term:
    """That of the matrix's symmetric part, if all but one pair of its entries off the diagonal are 0."""
    order = range(len(matrix))
    pairs = [(i, j) for i, j in combinations(order, 2) if {matrix[i][j], matrix[j][i]} != {ZERO}]
    if not matrix or len(pairs) > 1:
        raise GaveUp("an eigenvalue of a witness's matrix has no simple formula")
    values = [matrix[i][i] for i in order if not any(i in pair for pair in pairs)]
    for i, j in pairs:
        first, last, beside = matrix[i][i], matrix[j][j], matrix[i][j] + matrix[j][i]
        values.append((first + last + Term("root", (first - last) ** 2 + beside**2, data=2)) / 2)
    return reduce(partial(Term, "max"), values)


def _is_positive(term: Term) -> bool:
    """Whether the term's form makes it positive, as that of exp(x) + 1 does."""
    if term.op in {"add", "mul"}:
        return bool(term.args) and all(map(_is_positive, term.args))
    return term.op == "exp" or (term.op == "num" and term.data > 0)


def _require_smooth(value: Term, variables: Sequence[Term]) -> None:
    for condition in conjuncts(*(smooth(value, variable) for variable in variables)):
        evident = condition.op == "lt" and condition.args[0] is ZERO and _is_positive(condition.args[1])
        if not (evident or decide(condition)):
            raise GaveUp("a witness's function may not be smooth everywhere")


def partial_derivative(value: Term, variables: Sequence[Term], index: int, at: Mapping[str, Term]) -> Term:
    _require_smooth(value, variables)
    if not 0 <= index < len(variables):
        raise GaveUp("an index lies outside its gradient")
    return substitute(derivative(value, variables[index]), at)


def membership(op: str, value: Term, variables: Sequence[Term], constant: Term = ZERO) -> Term:
    """That a function with derivatives of all orders is in a class, by its gradient or its Hessian."""
    _require_smooth(value, variables)
    gradient = [derivative(value, variable) for variable in variables]

    def hessian_at_least(sign: int, bound: Term) -> Term:
        def cell(i: int, j: int) -> Term:
            curvature = derivative(gradient[min(i, j)], variables[max(i, j)]) * sign
            return curvature - bound if i == j else curvature

        order = range(len(variables))

        def row(i: Term) -> Term:
            return function(
                "j",
                Sort.INTEGER,
                lambda j: _chosen(i, [_chosen(j, [cell(r, c) for c in order]) for r in order]),
            )

        return Term("semidefinite", lift(len(variables)), function("i", Sort.INTEGER, row))

    match op:
        case "convex":
            formula = hessian_at_least(1, constant)
        case "smooth":
            formula = all_of([hessian_at_least(1, -constant), hessian_at_least(-1, -constant)])
        case "lipschitz":
            formula = all_of([le(0, constant), le(sum_of([slope**2 for slope in gradient]), constant**2)])
        case _:
            formula = TRUE
    for variable in variables:
        if variable.data in formula.names:
            formula = Term("forall", bind(variable, formula))
    return formula

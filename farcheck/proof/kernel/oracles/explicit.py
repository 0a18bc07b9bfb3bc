"""What eigenvalues, gradients and classes of functions come to, once a matrix or a function is written out.

Each result has the same value as the term that it stands for. Where that cannot be had, there is none.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations

from flint import fmpq, fmpq_mat

from farcheck.proof.kernel.logic.binders import bind, function, substitute
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.derivative import derivative, smooth
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import (
    PI,
    TRUE,
    ZERO,
    Term,
    all_of,
    conjuncts,
    eq,
    ite,
    le,
    lift,
    sum_of,
)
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


def rational(matrix: Sequence[Sequence[Term]]) -> fmpq_mat | None:
    """The square matrix, if it is not empty and all its entries are rational."""
    if not matrix or any(cell.op != "num" for row in matrix for cell in row):
        return None
    return fmpq_mat([[fmpq(*cell.data.as_integer_ratio()) for cell in row] for row in matrix])


def fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def _largest_root(coefficients: Sequence[Fraction]) -> Term:
    """That of a polynomial whose roots are real and distinct. Its constant coefficient comes first."""
    match [each / coefficients[-1] for each in coefficients[:-1]]:
        case [c]:
            return lift(-c)
        case [c, b]:
            return Term("root", lift(b * b / 4 - c), data=2) - b / 2
        case [d, c, b]:  # Viète's formula, for t³ + pt + q with t = x + b/3
            p, q = c - b * b / 3, d - b * c / 3 + 2 * b**3 / 27
            radius = Term("root", lift(-4 * p / 3), data=2)
            return radius * Term("cos", (PI / 2 - Term("asin", lift(3 * q / p) / radius)) / 3) - b / 3
    raise GaveUp("an eigenvalue of a witness's matrix has no simple formula")


def largest_eigenvalue(matrix: Sequence[Sequence[Term]]) -> Term:
    """That of the matrix's symmetric part. Unless it is rational, only one pair may be off the diagonal."""
    if (exact := rational(matrix)) is not None:
        _, factors = ((exact + exact.transpose()) / 2).charpoly().factor()
        roots = [_largest_root(list(map(fraction, factor.coeffs()))) for factor, _ in factors]
        # A root that is shown to be the largest stands alone, so that a rational one stays exact.
        largest = (root for root in roots if all(decide(le(other, root)) for other in roots))
        return next(largest, reduce(partial(Term, "max"), roots))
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
    """Whether the term's form makes it positive, as those of exp(x) and x² + 1 do."""
    if term.op in {"add", "mul"}:
        squares = [arg for arg in term.args if term.op == "add" and arg.op == "pow" and arg.data % 2 == 0]
        others = [arg for arg in term.args if arg not in squares]
        return bool(others) and all(map(_is_positive, others))
    return term.op == "exp" or (term.op == "num" and term.data > 0)


def is_evident(condition: Term) -> bool:
    """Whether each part of a side condition is true by its form or its value, whatever its variables are."""
    return all(
        (part.op in {"lt", "le"} and part.args[0] is ZERO and _is_positive(part.args[1])) or decide(part)
        for part in conjuncts(condition)
    )


def _require_smooth(value: Term, variables: Sequence[Term]) -> None:
    if not all(is_evident(smooth(value, variable)) for variable in variables):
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

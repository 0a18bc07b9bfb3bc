"""Norms, inner products and the like, as displayed terms. A vector is a matrix with one column."""

from collections.abc import Callable

from farcheck.proof.kernel.logic.binders import bind, fresh, function
from farcheck.proof.kernel.logic.lowering import entries
from farcheck.proof.kernel.logic.sorts import Sort, SortError
from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term, eq, ite, lift


def is_matrix(term: Term) -> bool:
    return term.sort is Sort.MATRIX


def is_vector(term: Term) -> bool:
    return is_matrix(term) and term.shape[1] is ONE


def described(value: Term) -> str:
    """Such as `a vector of length n`."""
    if not is_matrix(value):
        return "a statement" if value.sort is Sort.FORMULA else "a number"
    rows, columns = map(_size_text, value.shape)
    return f"a vector of length {rows}" if is_vector(value) else f"a matrix of shape {rows} × {columns}"


def declaration(matrix: Term) -> str:
    """What declares a name to have the shape of this one, such as `vector(n)`."""
    rows, columns = map(_size_text, matrix.shape)
    return f"vector({rows})" if is_vector(matrix) else f"matrix({rows}, {columns})".replace("?", "n")


def _size_text(size: Term) -> str:
    """A size for a message. The printers cannot be asked, since they build on this module."""
    parts = [_size_text(part) for part in size.args]
    if size.op in {"add", "mul"}:
        return f"({(' + ' if size.op == 'add' else '*').join(parts)})".replace("+ -", "- ")
    if size.op == "neg":
        return f"-{parts[0]}"
    return "…" if parts else str(size.data).partition("#")[0]


def length(vector: Term) -> Term:
    if not is_vector(vector):
        raise SortError(f"a vector is needed, and this is {described(vector)}")
    return vector.shape[0]


def unnamed(hint: str, body: Callable[[Term], Term], sort: Sort = Sort.INTEGER) -> Term:
    """A λ whose variable no author has named, so that it hides none of theirs."""
    variable = fresh(hint, sort)
    return bind(variable, body(variable), f"{hint}#")


def table(rows: Term, columns: Term, cell: Callable[[Term, Term], Term]) -> Term:
    return Term("matrix", rows, columns, unnamed("i", lambda i: unnamed("j", lambda j: cell(i, j))))


def column(size: Term, cell: Callable[[Term], Term]) -> Term:
    return table(size, ONE, lambda i, _: cell(i))


def matrix_symbol(name: str, rows: Term, columns: Term = ONE) -> Term:
    def cell(i: Term, j: Term) -> Term:
        return Term("real", *([i] if columns is ONE else [i, j]), data=name)

    cells = function("i", Sort.INTEGER, lambda i: function("j", Sort.INTEGER, lambda j: cell(i, j)))
    return Term("matrix", rows, columns, cells)


def constant(value: Term, rows: Term, columns: Term = ONE) -> Term:
    return table(rows, columns, lambda i, j: value)


def unit(shape: tuple[Term, Term], row: Term, place: Term) -> Term:
    """The matrix with a 1 in this row at this place, and zeros elsewhere."""

    def cell(i: Term, j: Term) -> Term:
        in_row = ite(eq(i, row), 1, 0)
        return in_row if shape[1] is ONE else in_row * ite(eq(j, place), 1, 0)

    return table(*shape, cell)


def entry(matrix: Term, row: Term = ZERO, place: Term = ZERO) -> Term:
    return Term("entry", matrix, row, place)


def scaled(factor: Term | int, matrix: Term) -> Term:
    return Term("scale", lift(factor), matrix)


def transpose(matrix: Term) -> Term:
    return Term("transpose", matrix)


def inverse(matrix: Term) -> Term:
    """It is defined wherever the determinant is not 0."""
    return Term("general_inverse", matrix)


def times(left: Term, right: Term) -> Term:
    return Term("matrix_mul", left, right)


def minus(left: Term, right: Term) -> Term:
    return Term("matrix_add", left, scaled(-1, right))


def square_root(value: Term) -> Term:
    return Term("root", value, data=2)


def dot(left: Term, right: Term) -> Term:
    if length(left) is not length(right):
        raise SortError("the two vectors must have one length")
    return entry(times(transpose(left), right))


def squared_norm(vector: Term) -> Term:
    return dot(vector, vector)


def euclidean_norm(vector: Term) -> Term:
    return square_root(squared_norm(vector))


def sum_norm(vector: Term) -> Term:
    return Term("sum", length(vector), unnamed("i", lambda i: Term("abs", entry(vector, i))))


def maximum(size: Term, body: Term) -> Term:
    """The largest value of a λ below `size`."""
    return -Term("minimum", size, body.with_args([-body.args[0]]))


def max_norm(vector: Term) -> Term:
    return maximum(length(vector), unnamed("i", lambda i: Term("abs", entry(vector, i))))


def squared_frobenius(matrix: Term) -> Term:
    def row(i: Term) -> Term:
        return Term("sum", matrix.shape[1], unnamed("j", lambda j: entry(matrix, i, j) ** 2))

    return Term("sum", matrix.shape[0], unnamed("i", row))


def frobenius_norm(matrix: Term) -> Term:
    return square_root(squared_frobenius(matrix))


def spectral_norm(matrix: Term) -> Term:
    return square_root(lambda_max(times(transpose(matrix), matrix)))


def norm(value: Term, order: str = "2") -> Term:
    """The norm of a vector or a matrix, of the order `1`, `2`, `oo` or `fro`."""
    if not is_matrix(value):
        raise SortError("a norm needs a vector or a matrix")
    of_vectors = {"1": sum_norm, "2": euclidean_norm, "oo": max_norm, "fro": euclidean_norm}
    norms = of_vectors if is_vector(value) else {"2": spectral_norm, "fro": frobenius_norm}
    if order not in norms:
        raise SortError("the order of a norm is 1, 2 or oo for a vector, and 2 or fro for a matrix")
    return norms[order](value)


def _exponentials(vector: Term) -> Term:
    return Term("sum", length(vector), unnamed("j", lambda j: Term("exp", entry(vector, j))))


def logsumexp(vector: Term) -> Term:
    return Term("log", _exponentials(vector))


def softmax(vector: Term) -> Term:
    return column(length(vector), lambda i: Term("exp", entry(vector, i)) / _exponentials(vector))


def _of_entries(op: str, matrix: Term) -> Term:
    size, cells = entries(matrix)
    return Term(op, size, _without_names(cells))


def _without_names(cells: Term) -> Term:
    if cells.op != "lambda":
        return cells
    return Term("lambda", _without_names(cells.args[0]), data=f"{cells.data}#", variable=cells.variable)


def determinant(matrix: Term) -> Term:
    return _of_entries("determinant", matrix)


def lambda_max(matrix: Term) -> Term:
    return _of_entries("eigenvalue", matrix)


def lambda_min(matrix: Term) -> Term:
    return -lambda_max(scaled(-1, matrix))


def symmetric(matrix: Term) -> Term:
    if matrix.shape[0] is not matrix.shape[1]:
        raise SortError("the matrix must be square")
    return Term("matrix_eq", transpose(matrix), matrix)

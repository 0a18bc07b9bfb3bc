"""Spells out the operators that only abbreviate core ones.

Reports show terms as they are before this step.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from farcheck.proof.kernel.logic.binders import apply, bind, fresh, function, map_args, map_body
from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime
from farcheck.proof.kernel.logic.derivative import derivative
from farcheck.proof.kernel.logic.functions import DERIVED, FUNCTIONS
from farcheck.proof.kernel.logic.guards import on_parts
from farcheck.proof.kernel.logic.sorts import CORE, FUNCTION_CLASSES, Sort, SortError, mismatch
from farcheck.proof.kernel.logic.terms import (
    CONNECTIVES,
    ONE,
    RELATIONS,
    SYMBOLS,
    TRUE,
    ZERO,
    Term,
    all_of,
    eq,
    ite,
    le,
    lt,
    negate,
    subterms,
)
from farcheck.support.errors import InputError

INFINITY = Term("infinity")
COMPARISONS = RELATIONS | {"ge", "gt", "ne"}


@contextmanager
def refusing_what_has_no_rule() -> Iterator[None]:
    """A statement's own derivative that no rule covers is bad input, since it would have no meaning."""
    try:
        yield
    except OutOfTime:
        raise
    except GaveUp as error:
        raise InputError(str(error)) from None


def _derivative(body: Term, point: Term) -> Term:
    variable = fresh("x")
    with refusing_what_has_no_rule():
        return apply(bind(variable, derivative(apply(body, variable), variable)), point)


_MEANINGS: dict[str, Callable[..., Term]] = {
    **DERIVED,
    "ge": lambda a, b: le(b, a),
    "gt": lambda a, b: lt(b, a),
    "ne": lambda a, b: negate(eq(a, b)),
    "rpow": lambda base, exponent: ite(lt(0, base), Term("exp", exponent * Term("log", base)), 0),
    "exists_index": lambda size, body: negate(Term("forall_index", size, map_body(body, negate))),
    "exists": lambda body: negate(Term("forall", map_body(body, negate))),
    "range_sum": lambda first, last, body: Term(
        "sum", last - first + 1, function(body.data, Sort.INTEGER, lambda i: apply(body, i + first))
    ),
    "derivative": _derivative,
}
_UNCHANGED = {"num", *SYMBOLS, *CORE, *FUNCTIONS}


@lru_cache(maxsize=1 << 16)
def lower(term: Term) -> Term:
    """The core term that has the same value as a displayed one, wherever that is defined."""
    if term.sort in (Sort.MATRIX, Sort.INFINITY):
        raise mismatch(term.op, term.sort, Sort.REAL)
    if any(arg.sort is Sort.MATRIX for arg in term.args):
        return _of_matrices(without_limits(term, "a matrix"))
    if any(arg.sort is Sort.INFINITY for arg in term.args):
        limit, value = term.args if term.args[0].op == "limit" else term.args[::-1]
        (body,) = lower(limit).args
        diverges = Term("diverges", body if value is INFINITY else map_body(body, Term.__neg__))
        return all_of([lower(on_parts(limit, _limits_exist)), diverges])
    if term.op in {"forall_index", "exists_index", "definite", "semidefinite"}:
        without_limits(term.args[0], "a size")
    if term.op in FUNCTION_CLASSES:
        without_limits(term, "a property of a function")
    node = map_args(without_limits(term, "`Integrable`") if term.op == "integrable" else term, lower)
    if term.op not in _MEANINGS and term.op not in _UNCHANGED:
        raise InputError(f"the checker does not know the function {term.op}")
    core = _MEANINGS[node.op](*node.args) if node.op in _MEANINGS else node
    if term.op not in COMPARISONS or not has_limit(term):
        return core
    if any(part.op == "limit" and part.loose for part in subterms(term)):
        raise InputError("a limit may not depend on the variable of a sum or limit around it")
    # A relation also says that each limit exists on which its two sides depend.
    return all_of([lower(limits_exist(term)), core])


def limits_exist(formula: Term) -> Term:
    """That the limits exist on which the relations in a formula, outside its quantifiers, depend."""
    if formula.op in CONNECTIVES:
        return all_of(map(limits_exist, formula.args))
    return on_parts(formula, _limits_exist) if formula.op in COMPARISONS else TRUE


def _limits_exist(term: Term) -> Term:
    if term.sort is Sort.FORMULA or not has_limit(term):
        return TRUE  # The condition of a branch speaks for its own limits.
    own = Term("converges", *term.args) if term.op == "limit" else TRUE
    return all_of([on_parts(term, _limits_exist), own])


@lru_cache(maxsize=1 << 16)
def has_limit(term: Term) -> bool:
    return term.op == "limit" or any(map(has_limit, term.args))


def without_limits(term: Term, place: str) -> Term:
    """The term, if it holds no limit. In this place, nothing would say that the limit exists."""
    if has_limit(term):
        raise InputError(f"a limit cannot stand in {place}; name its value with Tends")
    return term


def cell(matrix: Term, row: Term, column: Term) -> Term:
    """One entry of a matrix, as a core term."""
    match matrix.op, matrix.args:
        case "matrix", (_, _, body):
            return lower(apply(body, row, column))
        case "identity", _:
            return ite(eq(row, column), 1, 0)
        case "transpose", (inner,):
            return cell(inner, column, row)
        case "matrix_mul", (left, right):
            return _over("sum", left.shape[1], "k", lambda k: cell(left, row, k) * cell(right, k, column))
        case "matrix_add", parts:
            return Term("add", *(cell(part, row, column) for part in parts))
        case "scale", (factor, inner):
            return lower(factor) * cell(inner, row, column)
        case "matrix_inverse" | "general_inverse", (inner,):
            return Term("inverse", *_square(inner), row, column)
    raise mismatch("entry", matrix.sort, Sort.MATRIX)


def _over(op: str, size: Term, hint: str, body: Callable[[Term], Term]) -> Term:
    """A `sum` or a `forall_index`. Over a single index, it is just the body."""
    return body(ZERO) if size is ONE else Term(op, lower(size), function(hint, Sort.INTEGER, body))


def _square(matrix: Term) -> tuple[Term, Term]:
    size, cells = entries(matrix)
    return lower(size), map_body(cells, lambda each: cell(*each.args))


def entries(matrix: Term) -> tuple[Term, Term]:
    """The size of a square matrix and its entries as λi λj, both as they are displayed."""
    if matrix.shape[0] is not matrix.shape[1]:
        raise SortError("the matrix must be square")

    def row(i: Term) -> Term:
        return function("j", Sort.INTEGER, lambda j: Term("entry", matrix, i, j))

    return matrix.shape[0], function("i", Sort.INTEGER, row)


def symmetric(term: Term) -> Term:
    """The formula that the matrix in a core `definite`, `semidefinite` or `eigenvalue` is symmetric."""
    size, cells = term.args

    def each(hint: str, body: Callable[[Term], Term]) -> Term:
        return Term("forall_index", size, function(hint, Sort.INTEGER, body))

    return each("i", lambda i: each("j", lambda j: eq(apply(cells, i, j), apply(cells, j, i))))


def _of_matrices(term: Term) -> Term:
    matrix, *others = term.args
    rows, columns = matrix.shape
    if term.op == "entry":
        return cell(matrix, *map(lower, others))
    if term.op == "trace":
        return _over("sum", rows, "i", lambda i: cell(matrix, i, i))
    if term.op != "matrix_eq":
        return Term(term.op.removeprefix("matrix_"), *_square(matrix))

    def row(i: Term) -> Term:
        return _over("forall_index", columns, "j", lambda j: eq(cell(matrix, i, j), cell(others[0], i, j)))

    return _over("forall_index", rows, "i", row)

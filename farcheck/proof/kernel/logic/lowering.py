"""Spell out the operators that only abbreviate core ones. Reports show terms before this step.

| Abbreviation | Arguments |
|---|---|
| `ge`, `gt`, `ne`, `rpow` (a real power) | two numbers |
| `tanh`, `cosh`, `sinh`, `softplus`, `relu` | one number |
| `exists_index`, `exists_real` | as for `forall_…` |
| `range_sum` | (first, last, λ) |
| `derivative` | (λ, point) |
| `infinity` | none; only in `limit = ±infinity` |
| `matrix`, `identity` | (rows, columns, λi λj); (n) |
| `matrix_add`, `matrix_mul`, `transpose`, `matrix_inverse`; `scale` | matrices; (number, matrix) |
| `entry`, `trace` | (matrix, row, column); (matrix) |
| `matrix_eq`, `matrix_definite`, `matrix_semidefinite` | matrices |

A relation that holds a `limit` also says that the limit exists.
"""

from collections.abc import Callable
from functools import lru_cache

from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime
from farcheck.proof.kernel.logic.derivative import derivative, smooth
from farcheck.proof.kernel.logic.terms import (
    FALSE,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    apply,
    bind,
    eq,
    fresh,
    function,
    is_integer,
    ite,
    le,
    lt,
    map_args,
    negate,
    subterms,
    within,
)
from farcheck.support.errors import InputError

INFINITY = Term("infinity")
_SIZED = {"sum", "range_sum", "minimum", "forall_index", "exists_index", "integral", "expect"}


def _whole(*sizes: Term) -> None:
    if not all(map(is_integer, sizes)):
        raise InputError("a size must be a whole number; declare its symbols with integer=True")


def _exp(x: Term) -> Term:
    return Term("exp", x)


def _real_power(base: Term, exponent: Term) -> Term:
    inside = any_of([lt(0, base), all_of([eq(base, 0), lt(0, exponent)])])
    return Term("provided", inside, ite(lt(0, base), _exp(exponent * Term("log", base)), 0))


def _derivative(body: Term, point: Term) -> Term:
    variable = fresh("x")
    value = apply(body, variable)
    # Constant parts, and the point itself, may drop out of the derivative with their side conditions.
    # This formula is always true, and only keeps them in the term.
    kept = Term("implies", eq(value, point), TRUE)
    inside = all_of([smooth(value, variable), kept])
    try:
        return apply(bind(variable, Term("provided", inside, derivative(value, variable))), point)
    except OutOfTime:
        raise
    except GaveUp as error:
        raise InputError(str(error)) from None


def _opposite(body: Term, kind: str, change: Callable[[Term], Term]) -> Term:
    return function(body.data, kind, lambda variable: change(apply(body, variable)))


_MEANINGS: dict[str, Callable[..., Term]] = {
    "ge": lambda a, b: le(b, a),
    "gt": lambda a, b: lt(b, a),
    "ne": lambda a, b: negate(eq(a, b)),
    "rpow": _real_power,
    "tanh": lambda x: Term("sigmoid", x * 2) * 2 - 1,
    "cosh": lambda x: (_exp(x) + _exp(-x)) / 2,
    "sinh": lambda x: (_exp(x) - _exp(-x)) / 2,
    "softplus": lambda x: Term("log", _exp(x) + 1),
    "relu": lambda x: Term("max", x, ZERO),
    "exists_index": lambda n, body: negate(Term("forall_index", n, _opposite(body, "integer", negate))),
    "exists_real": lambda body: negate(Term("forall_real", _opposite(body, "real", negate))),
    "range_sum": lambda first, last, body: Term(
        "sum", last - first + 1, function(body.data, "integer", lambda i: apply(body, i + first))
    ),
    "derivative": _derivative,
}


@lru_cache(maxsize=1 << 16)
def lower(term: Term) -> Term:
    """The core term with the same meaning."""
    if term.op == "eq" and {arg.op for arg in term.args} & {"infinity", "neg"}:
        for limit, value in (term.args, term.args[::-1]):
            if limit.op == "limit" and value in (INFINITY, -INFINITY):
                body = lower(limit).args[0]
                rising = body if value is INFINITY else _opposite(body, "real", Term.__neg__)
                return _with_limits(Term("diverges", rising))
    if term is INFINITY:
        raise InputError("infinity may only be the value of a limit")
    if term.op in {"entry", "trace", "matrix_eq", "matrix_definite", "matrix_semidefinite"}:
        return _of_matrices(term)
    if term.op in {"matrix", "identity", "matrix_add", "matrix_mul", "scale", "transpose", "matrix_inverse"}:
        raise InputError("a matrix stands where a number belongs; entry(x.T * y) makes a number of a 1×1 one")
    node = map_args(without_limits(term, "`Integrable`") if term.op == "integrable" else term, lower)
    core = _MEANINGS[node.op](*node.args) if node.op in _MEANINGS else node
    if node.op in _SIZED:
        _whole(*(arg for arg in node.args if arg.op != "lambda"))
    return _with_limits(core) if node.op in RELATIONS | {"ge", "gt", "ne"} else core


def _with_limits(relation: Term) -> Term:
    """The relation, and that each limit in it exists."""
    limits = [part for part in subterms(relation) if part.op == "limit"]
    if any(limit.reach for limit in limits):
        raise InputError("a limit may not depend on the variable of a sum or limit around it")
    return all_of([*(Term("converges", *limit.args) for limit in limits), relation])


def without_limits(term: Term, place: str) -> Term:
    """The term, if it holds no limit. A rule that put one into a relation would assert that it exists."""
    if any(part.op == "limit" for part in subterms(term)):
        raise InputError(f"a limit cannot stand in {place}; name its value with Tends")
    return term


@lru_cache(maxsize=1 << 16)
def guarded(term: Term) -> Term:
    """The displayed term, with the side condition that each entry lies inside its matrix."""
    result = map_args(term, guarded)
    if term.op != "entry":
        return result
    places = zip(term.args[1:], shape(term.args[0]), strict=True)
    inside = all_of(
        within(index, size) if is_integer(lower(index)) else FALSE
        for index, size in places
        if (index, size) != (ZERO, ONE)
    )
    return result if inside is TRUE else Term("provided", inside, result)


def shape(matrix: Term) -> tuple[Term, Term]:
    """The numbers of rows and columns."""
    match matrix.op, matrix.args:
        case "matrix", (rows, columns, _):
            _whole(rows, columns)
            return lower(rows), lower(columns)
        case "identity", (size,):
            _whole(size)
            return lower(size), lower(size)
        case "transpose", (inner,):
            return shape(inner)[::-1]
        case "matrix_mul", (left, right) if shape(left)[1] is shape(right)[0]:
            return shape(left)[0], shape(right)[1]
        case "matrix_add", parts if len(set(map(shape, parts))) == 1:
            return shape(parts[0])
        case (("scale" | "matrix_inverse"), (*_, inner)):
            return shape(inner)
    raise InputError("expected a matrix whose parts have matching shapes")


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
            return over("sum", shape(left)[1], "k", lambda k: cell(left, row, k) * cell(right, k, column))
        case "matrix_add", parts:
            return Term("add", *(cell(part, row, column) for part in parts))
        case "scale", (factor, inner):
            return lower(factor) * cell(inner, row, column)
        case "matrix_inverse", (inner,):
            return Term("inverse", *square(inner), row, column)
    raise InputError("expected a matrix")


def over(op: str, size: Term, hint: str, body: Callable[[Term], Term]) -> Term:
    """A `sum` or `forall_index`; over a single index it is just the body."""
    return body(ZERO) if size is ONE else Term(op, size, function(hint, "integer", body))


def square(matrix: Term) -> tuple[Term, Term]:
    """The size of a square matrix, and its entries as λi λj."""
    rows, columns = shape(matrix)
    if rows is not columns:
        raise InputError("the matrix must be square")
    return rows, function("i", "integer", lambda i: function("j", "integer", lambda j: cell(matrix, i, j)))


def _of_matrices(term: Term) -> Term:
    matrix, *others = without_limits(term, "a matrix").args
    rows, columns = shape(matrix)
    if term.op == "entry":
        return cell(matrix, *map(lower, others))
    if term.op == "trace":
        return over("sum", square(matrix)[0], "i", lambda i: cell(matrix, i, i))
    if term.op != "matrix_eq":
        return Term(term.op.removeprefix("matrix_"), *square(matrix))
    if shape(others[0]) != (rows, columns):
        raise InputError("the two sides of a matrix equation have different shapes")

    def row(i: Term) -> Term:
        return over("forall_index", columns, "j", lambda j: eq(cell(matrix, i, j), cell(others[0], i, j)))

    return over("forall_index", rows, "i", row)

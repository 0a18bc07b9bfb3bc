"""What SymPy lacks for stating the claims: quantifiers, limits as formulas, and a few functions.

None of these evaluates itself. An index range is a pair `(i, n)`, for i = 0 … n−1.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import sympy as sp
from sympy.logic.boolalg import Boolean

Expr: TypeAlias = Any
"""A SymPy expression or formula. SymPy ships no type information."""
Range: TypeAlias = tuple[Expr, Expr]


class Operation(sp.Expr):  # type: ignore[misc]
    """A kernel operator with a number as its value; the first argument is its name."""

    is_commutative = True


class Formula(Boolean):  # type: ignore[misc]
    """A kernel operator that is true or false; the first argument is its name."""


def _node(kind: type, op: str, *args: Expr) -> Expr:
    return sp.Basic.__new__(kind, sp.core.symbol.Str(op), *(sp.sympify(arg, strict=True) for arg in args))


def _of(variable: Expr, body: Expr) -> Expr:
    # Not a Lambda: that collapses to the identity function and sorts out its own variables.
    return _node(Operation, "lambda", variable, body)


def sigmoid(x: Expr) -> Expr:
    return _node(Operation, "sigmoid", x)


def relu(x: Expr) -> Expr:
    return _node(Operation, "relu", x)


def Phi(x: Expr) -> Expr:
    """The standard normal distribution function."""
    return _node(Operation, "Phi", x)


def sqrt(x: Expr) -> Expr:
    """A square root that stays as written: SymPy's own turns `sqrt(x)**2` into `x`."""
    return _node(Operation, "sqrt", x)


def when(condition: Expr, then: Expr, otherwise: Expr = 0) -> Expr:
    return _node(Operation, "ite", condition, then, otherwise)


def total(*parts: Expr) -> Expr:
    """`total((i, m), (j, n), body)` is the sum of `body` over the ranges."""
    *ranges, body = parts
    for index, size in reversed(ranges):
        body = _node(Operation, "sum", size, _of(index, body))
    return body


def least(span: Range, body: Expr) -> Expr:
    """The minimum of `body` over a range that is not empty."""
    return _node(Operation, "minimum", span[1], _of(span[0], body))


def slope(body: Expr, variable: Expr, at: Expr) -> Expr:
    """The derivative of `body` in `variable`, at a point."""
    return _node(Operation, "derivative", _of(variable, body), at)


def integral(point: Range, body: Expr) -> Expr:
    """`integral((y, n), body)` integrates over y in ℝⁿ; `component(y, j)` is a coordinate."""
    return _node(Operation, "integral", point[1], _of(point[0], body))


def expect(point: Range, body: Expr) -> Expr:
    """Like `integral`, under the standard normal law."""
    return _node(Operation, "expect", point[1], _of(point[0], body))


def component(point: Expr, index: Expr) -> Expr:
    return _node(Operation, "component", point, index)


def Integrable(value: Expr) -> Expr:
    """The `integral` or `expect` exists and is finite."""
    return _node(Formula, "integrable", value)


def _quantify(kind: str, parts: tuple[Expr, ...]) -> Expr:
    *variables, body = parts
    for variable in reversed(variables):
        if isinstance(variable, tuple):
            body = _node(Formula, f"{kind}_index", variable[1], _of(variable[0], body))
        else:
            body = _node(Formula, f"{kind}_real", _of(variable, body))
    return body


def ForAll(*parts: Expr) -> Expr:
    """`ForAll((i, m), delta, body)`: a range binds an index, a bare symbol a real number."""
    return _quantify("forall", parts)


def Exists(*parts: Expr) -> Expr:
    return _quantify("exists", parts)


def All(*formulas: Expr) -> Expr:
    """A conjunction that keeps its order."""
    return _node(Formula, "and", *formulas)


def Iff(left: Expr, right: Expr) -> Expr:
    return _node(Formula, "iff", left, right)


def Eventually(variable: Expr, body: Expr) -> Expr:
    """`body` holds for all large values of `variable`."""
    return _node(Formula, "eventually", _of(variable, body))


def lim(variable: Expr, body: Expr) -> Expr:
    """The limit as `variable` → ∞. A relation that holds one also says that it exists."""
    return _node(Operation, "limit", _of(variable, body))


def Tends(variable: Expr, body: Expr, value: Expr) -> Expr:
    return _node(Formula, "eq", lim(variable, body), value)


def Definite(matrix: Expr) -> Expr:
    """The matrix is symmetric and positive definite."""
    return _node(Formula, "matrix_definite", matrix)


def Semidefinite(matrix: Expr) -> Expr:
    return _node(Formula, "matrix_semidefinite", matrix)


def entry(matrix: Expr, row: Expr = 0, column: Expr = 0) -> Expr:
    """One entry, left as written; `entry(g.T * Sigma * g)` is the quadratic form as a number."""
    return _node(Operation, "entry", matrix, row, column)


def table(rows: Range, columns: Range, body: Expr) -> Expr:
    """The matrix whose entries are `body`."""
    return sp.FunctionMatrix(rows[1], columns[1], sp.Lambda((rows[0], columns[0]), body))


def column(rows: Range, body: Expr) -> Expr:
    """The column vector whose entries are `body`."""
    return table(rows, (sp.Symbol("_", integer=True), 1), body)

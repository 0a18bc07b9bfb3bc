"""What SymPy lacks for stating the claims: quantifiers, limits as formulas, and a few functions.

Each function only builds an expression. SymPy never simplifies it, so the checker sees it as it was written.
An index range is a pair `(i, n)` of an integer symbol and a size, and stands for i = 0 … n−1.
"""

from __future__ import annotations

from typing import Any, NoReturn, TypeAlias

import sympy as sp
from sympy.logic.boolalg import Boolean

from farcheck.proof.syntax.structures.constructs import CONSTRUCTS
from farcheck.support.errors import InputError
from farcheck.support.text import counted

Expr: TypeAlias = Any
"""A SymPy expression or formula. SymPy ships no type information."""
Range: TypeAlias = tuple[Expr, Expr]


class Operation(sp.Expr):  # type: ignore[misc]
    """A kernel operator with a number as its value; the first argument is its name."""

    is_commutative = True


class Formula(Boolean):  # type: ignore[misc]
    """A kernel operator that is true or false; the first argument is its name."""

    def __bool__(self) -> NoReturn:
        # Otherwise Python would read `P and Q` as Q, and drop P in silence.
        raise TypeError("a formula has no truth value in Python; join formulas with All, Or, Not or Implies")


class MatrixOperation(sp.MatrixExpr):  # type: ignore[misc]
    """A construct with a matrix of its last argument's shape as its value; the first argument is its name."""

    @property
    def shape(self) -> Expr:
        return self.args[-1].shape

    def _entry(self, row: Expr, column: Expr, **_: object) -> Expr:
        return entry(self, row, column)


def _node(kind: type, op: str, *args: Expr) -> Expr:
    return sp.Basic.__new__(kind, sp.core.symbol.Str(op), *(sp.sympify(arg, strict=True) for arg in args))


def _of(variable: Expr, body: Expr) -> Expr:
    if isinstance(variable, list | tuple):
        variable = sp.Tuple(*variable)  # The reader refuses this, as it does all that is not one symbol.
    # SymPy's Lambda would not do: it replaces x ↦ x by its identity function, which loses the name x.
    return _node(Operation, "lambda", variable, body)


def sigmoid(x: Expr) -> Expr:
    """The logistic function, 1/(1 + exp(−x)).

    Args:
        x: Any real number.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> prove(sigmoid(x) < 1).verdict
    'proved'
    """
    return _node(Operation, "sigmoid", x)


def relu(x: Expr) -> Expr:
    """The larger of `x` and 0.

    Args:
        x: Any real number.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> prove(relu(x) >= x).verdict
    'proved'
    """
    return _node(Operation, "relu", x)


def Phi(x: Expr) -> Expr:
    """The standard normal distribution function: the probability that a standard normal number is below `x`.

    Args:
        x: Any real number.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> prove(Phi(x) > 0).verdict
    'proved'
    """
    return _node(Operation, "Phi", x)


def sqrt(x: Expr) -> Expr:
    """A square root that stays as written.

    SymPy's own turns `sqrt(x)**2` into `x`, which loses the condition that x is not negative.

    Args:
        x: A number that is not negative. Otherwise the root is undefined.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> prove(sqrt(x) ** 2 >= 0).verdict
    'undefined'
    >>> prove(sqrt(x) ** 2 >= 0, assume=[x >= 0]).verdict
    'proved'
    """
    return _node(Operation, "sqrt", x)


def when(condition: Expr, then: Expr, otherwise: Expr = 0) -> Expr:
    """One of two values, chosen by a condition. The value that is not chosen may be undefined.

    Args:
        condition: A formula.
        then: The value where the condition holds.
        otherwise: The value where it does not.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> prove(when(x > 0, 1 / x) >= 0).verdict
    'proved'
    """
    return _node(Operation, "ite", condition, then, otherwise)


def total(*parts: Expr) -> Expr:
    """A sum, written `total((i, n), body)`. An empty sum is 0.

    Args:
        *parts: One or more index ranges, and last the term to sum. `total((i, m), (j, n), body)` is a double
            sum.

    >>> from farcheck import prove
    >>> i, n = sp.symbols("i n", integer=True)
    >>> prove(total((i, n), 2 * i) >= 2 * total((i, n), i)).verdict
    'proved'
    """
    *ranges, body = parts
    for index, size in reversed(ranges):
        body = _node(Operation, "sum", size, _of(index, body))
    return body


def least(span: Range, body: Expr) -> Expr:
    """The minimum over an index range. It is undefined if the range is empty.

    Args:
        span: The index range `(i, n)`.
        body: The value at index i.

    >>> from farcheck import prove
    >>> i, n = sp.symbols("i n", integer=True)
    >>> prove(least((i, n), i**2) >= 0, assume=[n >= 1]).verdict
    'proved'
    """
    return _node(Operation, "minimum", span[1], _of(span[0], body))


def slope(body: Expr, variable: Expr, at: Expr) -> Expr:
    """The derivative of an expression at a point. It is defined only where the expression is smooth.

    Args:
        body: The expression to differentiate.
        variable: The symbol to differentiate by.
        at: The value of that symbol at which the derivative is taken.

    >>> from farcheck import prove
    >>> x, y = sp.symbols("x y")
    >>> prove(slope(sigmoid(x), x, y) > 0).verdict
    'proved'
    """
    return _node(Operation, "derivative", _of(variable, body), at)


def integral(point: Range, body: Expr) -> Expr:
    """The integral over all of ℝⁿ.

    The checker knows about integrals only what a proof cites from `farcheck.theorems.facts`.

    Args:
        point: A pair `(y, n)`: the symbol of the point that is integrated over, and its dimension.
        body: The integrand, in which `component(y, j)` is a coordinate of the point.

    >>> from farcheck import prove
    >>> y = sp.Symbol("y")
    >>> area = integral((y, 1), sp.exp(-component(y, 0) ** 2))
    >>> prove(area**2 >= 0, assume=[Integrable(area)]).verdict
    'proved'
    """
    return _node(Operation, "integral", point[1], _of(point[0], body))


def expect(point: Range, body: Expr) -> Expr:
    """The expectation over a standard normal point in ℝⁿ.

    The checker knows about expectations only what a proof cites from `farcheck.theorems.facts`.

    Args:
        point: A pair `(y, n)`: the symbol of the random point, and its dimension.
        body: The quantity to average, in which `component(y, j)` is a coordinate of the point.

    >>> from farcheck import prove
    >>> y = sp.Symbol("y")
    >>> mean = expect((y, 1), sigmoid(component(y, 0)))
    >>> prove(mean**2 >= 0, assume=[Integrable(mean)]).verdict
    'proved'
    """
    return _node(Operation, "expect", point[1], _of(point[0], body))


def component(point: Expr, index: Expr) -> Expr:
    """One coordinate of the point of an `integral` or an `expect`.

    Args:
        point: The point's symbol.
        index: The coordinate's number, from 0. It must be below the point's dimension.

    >>> from farcheck import prove
    >>> y = sp.Symbol("y")
    >>> covariance = expect((y, 2), component(y, 0) * component(y, 1))
    >>> prove(covariance**2 >= 0, assume=[Integrable(covariance)]).verdict
    'proved'
    """
    return _node(Operation, "component", point, index)


def Integrable(value: Expr) -> Expr:
    """The formula which says that an integral or an expectation exists and is finite.

    A claim that contains one must assume this or prove it.

    Args:
        value: An `integral` or an `expect`.

    >>> from farcheck import prove
    >>> y = sp.Symbol("y")
    >>> mean = expect((y, 1), sp.exp(component(y, 0)))
    >>> prove(mean**2 >= 0).verdict
    'unknown'
    >>> prove(mean**2 >= 0, assume=[Integrable(mean)]).verdict
    'proved'
    """
    return _node(Formula, "integrable", value)


def _quantify(kind: str, parts: tuple[Expr, ...]) -> Expr:
    *variables, body = parts
    for variable in reversed(variables):
        if isinstance(variable, tuple):
            body = _node(Formula, f"{kind}_index", variable[1], _of(variable[0], body))
        else:
            body = _node(Formula, kind, _of(variable, body))
    return body


def ForAll(*parts: Expr) -> Expr:
    """The formula which says that another holds for all values of some variables.

    Args:
        *parts: The variables, and last the formula. A pair `(i, n)` is an index in its range, and a symbol by
            itself is any real number.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> i, n = sp.symbols("i n", integer=True)
    >>> prove(ForAll((i, n), x, x**2 + i >= 0)).verdict
    'proved'
    """
    return _quantify("forall", parts)


def Exists(*parts: Expr) -> Expr:
    """The formula which says that another holds for some values of some variables.

    Args:
        *parts: The variables, and last the formula, as for `ForAll`.

    >>> from farcheck import prove
    >>> x, y = sp.symbols("x y")
    >>> prove(x >= 0, assume=[Exists(y, x >= y**2)]).verdict
    'proved'
    """
    return _quantify("exists", parts)


def All(*formulas: Expr) -> Expr:
    """The formula which says that several formulas all hold. Unlike SymPy's `And`, it keeps their order.

    Args:
        *formulas: The formulas.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> prove(All(sigmoid(x) > 0, sigmoid(x) < 1)).verdict
    'proved'
    """
    return _node(Formula, "and", *formulas)


def Iff(left: Expr, right: Expr) -> Expr:
    """The formula which says that two formulas are both true or both false.

    Args:
        left: One formula.
        right: The other.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> prove(Iff(relu(x) > 0, x > 0)).verdict
    'proved'
    """
    return _node(Formula, "iff", left, right)


def Eventually(variable: Expr, body: Expr) -> Expr:
    """The formula which says that another holds for all large enough values of a variable.

    Args:
        variable: A real symbol.
        body: The formula.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> prove(Eventually(x, x**2 > 100 * x)).verdict
    'proved'
    """
    return _node(Formula, "eventually", _of(variable, body))


def lim(variable: Expr, body: Expr) -> Expr:
    """The limit of an expression as a variable tends to +∞.

    A relation that contains a limit also claims that the limit exists.

    Args:
        variable: A real symbol.
        body: The expression.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> prove(lim(x, sigmoid(x)) > 0).verdict
    'proved'
    """
    return _node(Operation, "limit", _of(variable, body))


def Tends(variable: Expr, body: Expr, value: Expr) -> Expr:
    """The formula which says that an expression has a given limit as a variable tends to +∞.

    Args:
        variable: A real symbol.
        body: The expression.
        value: Its limit, which may be `sympy.oo` or `-sympy.oo`.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> prove(Tends(x, sigmoid(x), 1)).verdict
    'proved'
    """
    return _node(Formula, "eq", lim(variable, body), value)


def Definite(matrix: Expr) -> Expr:
    """The formula which says that a matrix is symmetric and positive definite.

    In a proof, the step `Quadratic` turns it into the sign of yᵀMy at a vector y.

    Args:
        matrix: A square matrix.

    >>> from farcheck import prove
    >>> from farcheck.theorems.language import Claim, Quadratic
    >>> M, y = sp.MatrixSymbol("M", 2, 2), sp.MatrixSymbol("y", 2, 1)
    >>> known = Definite(M)
    >>> claim = Claim("form", assume=[known], goal=entry(y.T * M * y) >= 0, proof=[Quadratic(known, y)])
    >>> prove(claim).verdict
    'proved'
    """
    return _node(Formula, "matrix_definite", matrix)


def Semidefinite(matrix: Expr) -> Expr:
    """The formula which says that a matrix is symmetric and positive semidefinite.

    Args:
        matrix: A square matrix.

    >>> from farcheck import prove
    >>> from farcheck.theorems.language import Claim, Quadratic
    >>> M, y = sp.MatrixSymbol("M", 2, 2), sp.MatrixSymbol("y", 2, 1)
    >>> known = Semidefinite(M)
    >>> claim = Claim("form", assume=[known], goal=entry(y.T * M * y) >= 0, proof=[Quadratic(known, y)])
    >>> prove(claim).verdict
    'proved'
    """
    return _node(Formula, "matrix_semidefinite", matrix)


def entry(matrix: Expr, row: Expr = 0, column: Expr = 0) -> Expr:
    """One entry of a matrix, as a number. `entry(g.T * Sigma * g)` is the value of a quadratic form.

    Args:
        matrix: A matrix or a vector. SymPy does not multiply it out.
        row: The entry's row, from 0.
        column: The entry's column, from 0.

    >>> from farcheck import prove
    >>> M = sp.MatrixSymbol("M", 2, 2)
    >>> prove(entry(M.T, 0, 1) <= entry(M, 1, 0)).verdict
    'proved'
    """
    return _node(Operation, "entry", matrix, row, column)


def table(rows: Range, columns: Range, body: Expr) -> Expr:
    """The matrix whose entries are given by an expression in their row and column.

    Args:
        rows: The index range `(i, m)` of the rows.
        columns: The index range `(j, n)` of the columns.
        body: The entry in row i and column j.

    >>> from farcheck import prove
    >>> i, j = sp.symbols("i j", integer=True)
    >>> prove(entry(table((i, 2), (j, 3), i + j), 1, 2) >= 3).verdict
    'proved'
    """
    return sp.FunctionMatrix(rows[1], columns[1], sp.Lambda((rows[0], columns[0]), body))


def column(rows: Range, body: Expr) -> Expr:
    """The column vector whose entries are given by an expression in their row.

    Args:
        rows: The index range `(i, n)` of the rows.
        body: The entry in row i.

    >>> from farcheck import prove
    >>> i = sp.Symbol("i", integer=True)
    >>> prove(entry(column((i, 3), i**2), 2) >= 4).verdict
    'proved'
    """
    return table(rows, (sp.Symbol("_", integer=True), 1), body)


def call(name: str, *arguments: Expr) -> Expr:
    """A call of the claim language on vectors, matrices, functions or chance, such as `norm` or `grad`.

    It means what the same call means in text. SymPy has its own `.T`, `Identity`, `ZeroMatrix` and
    `OneMatrix`. A size is not taken to be at least 1 unless the claim assumes it.

    Args:
        name: The name that the call has in text.
        *arguments: Its arguments. A function comes from `unknown_function`, and the order of a norm is 1, 2,
            `sympy.oo` or `"fro"`.

    >>> from farcheck import prove
    >>> x = sp.MatrixSymbol("x", sp.Symbol("n", integer=True), 1)
    >>> prove(call("norm", x, 1) >= 0).verdict
    'proved'
    """
    construct = CONSTRUCTS.get(name)
    if construct is None or construct.gives == "matrix":
        known = ", ".join(each for each in CONSTRUCTS if CONSTRUCTS[each].gives != "matrix")
        raise InputError(f"call takes one of {known}, not {name!r}")
    if not construct.accepts(len(arguments)):
        raise InputError(f"{name} cannot take {counted(len(arguments), 'argument')}")
    parts = [
        sp.core.symbol.Str(str(argument)) if kind == "order" else argument
        for argument, kind in zip(arguments, construct.takes, strict=False)
    ]
    gives_a_matrix = construct.gives == "like the last argument" and isinstance(parts[-1], sp.MatrixExpr)
    kind = Formula if construct.gives == "statement" else MatrixOperation if gives_a_matrix else Operation
    return _node(kind, "call", sp.core.symbol.Str(name), *parts)


class FunctionSymbol(sp.Basic):  # type: ignore[misc]
    """What `unknown_function` returns. Its arguments are its name, and the length of its vector if any."""

    def __call__(self, argument: Expr) -> Expr:
        return _node(Operation, "applied", self, argument)


def unknown_function(name: str, size: Expr | None = None) -> Expr:
    """A real function of which only the claim's hypotheses are known, as after `f: function(n)` in text.

    Apply it as `f(x)`, and pass it to `call` for its gradient or its class.

    Args:
        name: The function's name.
        size: The length of the vector that it takes. Without one, it takes a real number.

    >>> from farcheck import prove
    >>> f, x = unknown_function("f"), sp.Symbol("x")
    >>> prove(f(x) <= f(x + 1), assume=[call("increasing", f)]).verdict
    'proved'
    """
    return _node(FunctionSymbol, name, *([] if size is None else [size]))


def random_variable(name: str) -> Expr:
    """A real random variable, as after `X: random` in text. A formula about it holds almost surely.

    Args:
        name: The variable's name.

    >>> from farcheck import prove
    >>> X = random_variable("X")
    >>> prove(call("E", X**2) >= 0).verdict
    'proved'
    """
    return _node(Operation, "random", sp.core.symbol.Str(name))

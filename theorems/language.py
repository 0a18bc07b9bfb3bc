"""Everything needed to state a claim, prove it and check it. The papers' claims use nothing else."""

import sympy as sp

from farcheck.proof.syntax.claim import (
    Approach,
    ByQuadratic,
    Chain,
    Claim,
    Define,
    Enclose,
    Fact,
    Have,
    Induct,
    Let,
    MeanValue,
    Multiply,
    Near,
    Obtain,
    Quadratic,
    Source,
    Step,
    Termwise,
    Use,
    Witness,
)
from farcheck.proof.syntax.operators import (
    All,
    Definite,
    Eventually,
    Exists,
    Expr,
    ForAll,
    Iff,
    Integrable,
    Phi,
    Range,
    Semidefinite,
    Tends,
    call,
    column,
    component,
    entry,
    expect,
    integral,
    least,
    lim,
    random_variable,
    relu,
    sigmoid,
    slope,
    sqrt,
    table,
    total,
    unknown_function,
    when,
)
from farcheck.proof.tactics.checker import Checker

__all__ = [
    "All", "Approach", "ByQuadratic", "Chain", "Checker", "Claim", "Define", "Definite", "Enclose", "Equal",
    "Eventually", "Exists", "Expr", "Fact", "ForAll", "Have", "Iff", "Induct", "Integrable", "Let",
    "MeanValue", "Multiply", "Near", "Obtain", "Phi", "Quadratic", "Range", "Semidefinite", "Source", "Step",
    "Tends", "Termwise", "Use", "Witness", "call", "column", "component", "dot", "entry", "expect",
    "integral", "least", "lim", "random_variable", "relu", "sigmoid", "slope", "sqrt", "summed", "table",
    "total", "unknown_function", "when",
]  # fmt: skip


def Equal(left: Expr, right: Expr) -> Expr:
    """An equation between numbers or matrices. Unlike `sympy.Eq`, it is left for the checker to decide.

    Args:
        left: One side.
        right: The other side.

    >>> from farcheck import prove
    >>> x = sp.Symbol("x")
    >>> prove(Equal(sigmoid(-x), 1 - sigmoid(x))).verdict
    'proved'
    """
    return sp.Eq(left, right, evaluate=False)


def dot(left: Expr, right: Expr) -> Expr:
    """The inner product of two column vectors, as a number.

    Args:
        left: A matrix with one column.
        right: Another of the same length.

    >>> from farcheck import prove
    >>> n = sp.Symbol("n", integer=True)
    >>> u, w = sp.MatrixSymbol("u", n, 1), sp.MatrixSymbol("w", n, 1)
    >>> prove(Equal(dot(u, w), dot(w, u))).verdict
    'proved'
    """
    return entry(sp.MatMul(sp.Transpose(left), right))


def summed(span: Range, relation: Expr, *by: Step, note: str = "") -> Termwise:
    """The step that proves a relation at an arbitrary index, and then sums both of its sides over the range.

    Args:
        span: The index range `(i, n)`.
        relation: The equation or inequality between the terms at index i.
        *by: Steps that prove it at that index, if the solver needs any.
        note: A remark for the reader of the proof.

    >>> from farcheck import prove
    >>> i, n = sp.symbols("i n", integer=True)
    >>> a = sp.Function("a")(i)
    >>> claim = Claim("squares", goal=total((i, n), a**2) >= 0, proof=[summed((i, n), a**2 >= 0)])
    >>> prove(claim).verdict
    'proved'
    """
    sides = [side if side == 0 else total(span, side) for side in relation.args]
    return Termwise(relation.func(*sides, evaluate=False), by, note=note)

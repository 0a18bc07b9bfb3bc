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
    column,
    component,
    entry,
    expect,
    integral,
    least,
    lim,
    relu,
    sigmoid,
    slope,
    sqrt,
    table,
    total,
    when,
)
from farcheck.proof.tactics.checker import Checker

__all__ = [
    "All", "Approach", "ByQuadratic", "Chain", "Checker", "Claim", "Define", "Definite", "Enclose", "Equal",
    "Eventually", "Exists", "Expr", "Fact", "ForAll", "Have", "Iff", "Induct", "Integrable", "Let",
    "MeanValue", "Multiply", "Near", "Obtain", "Phi", "Quadratic", "Range", "Semidefinite", "Source", "Step",
    "Tends", "Termwise", "Use", "Witness", "column", "component", "dot", "entry", "expect", "integral",
    "least", "lim", "relu", "sigmoid", "slope", "sqrt", "summed", "table", "total", "when",
]  # fmt: skip


def Equal(left: Expr, right: Expr) -> Expr:
    """An equation that SymPy does not try to decide.

    Args:
        left: A number or a matrix.
        right: One of the same shape.

    >>> Equal(1, 1)
    Eq(1, 1)
    """
    return sp.Eq(left, right, evaluate=False)


def dot(left: Expr, right: Expr) -> Expr:
    """The inner product of two column vectors, which SymPy does not simplify.

    Args:
        left: A column vector.
        right: Another of the same length.

    >>> x = sp.MatrixSymbol("x", 3, 1)
    >>> claim = Claim("squared-length", goal=dot(x, x) >= 0)
    """
    return entry(sp.MatMul(sp.Transpose(left), right))


def summed(span: Range, relation: Expr, *by: Step, note: str = "") -> Termwise:
    """A step that proves a relation at an arbitrary index, and then sums both of its sides.

    Args:
        span: The index and the number of terms. `(i, n)` means 0 ≤ i < n.
        relation: An equation or inequality that depends on the index.
        *by: Steps that lead up to it.
        note: A sentence that the report prints beside the step.

    >>> i, n = sp.symbols("i n", integer=True)
    >>> step = summed((i, n), sp.Function("a")(i) ** 2 >= 0)
    """
    sides = [side if side == 0 else total(span, side) for side in relation.args]
    return Termwise(relation.func(*sides, evaluate=False), by, note=note)

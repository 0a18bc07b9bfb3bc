"""Works out where a displayed statement is defined, for the theorem `claim_defined`.

Rocq's operators are total, so `claim` alone would accept 0·(1/x) = 0. This file shares no code with the
kernel's side conditions on purpose: a condition that the kernel forgets is then still demanded here.
"""

from collections.abc import Sequence
from functools import partial

from farcheck.proof.kernel.logic.binders import apply, bind, fresh, substitute
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import (
    ONE,
    SYMBOLS,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    eq,
    implies,
    le,
    lt,
    negate,
    within,
)
from farcheck.proof.rocq.writing.equations import over_index
from farcheck.proof.rocq.writing.notation import HAS_DERIVATIVE, NoTranslation

_TOTAL = """num pi infinity add mul neg pow abs max min exp sigmoid Phi tanh cosh sinh softplus relu
    sin cos atan erf floor ceil sign determinant point_of differentiable convex lipschitz smooth
    eq ne le lt ge gt and not iff forall exists forall_index exists_index sum range_sum
    eventually converges diverges limit integrable definite semidefinite
    matrix identity matrix_add matrix_mul transpose scale trace matrix_eq matrix_definite matrix_semidefinite
"""
TOTAL = frozenset(_TOTAL.split())
"""The operators that have a value wherever their arguments do. One that is not listed is refused."""
_FAR_OUT = {"eventually", "converges", "diverges", "limit"}


def definedness(statement: Statement) -> Term:
    """A displayed formula: the definitions on their ranges, the hypotheses and the goal are all defined."""
    walk = _Walk(statement)
    return all_of(walk.needs(formula, asserted=True) for formula in statement.formulas)


class _Walk:
    def __init__(self, statement: Statement) -> None:
        self._definitions = {definition.name: definition for definition in statement.definitions}
        self._sizes: dict[Term, Term] = {}
        """The size of each index, and the dimension of each point, that a binder has opened."""

    def needs(self, term: Term, asserted: bool = False) -> Term:
        """Where the term has a value. A formula is `asserted` if the statement needs it to be true."""
        match term.op, term.args:
            case "ite", (test, then, otherwise):
                return all_of(
                    [
                        self.needs(test),
                        implies(test, self.needs(then)),
                        implies(negate(test), self.needs(otherwise)),
                    ]
                )
            case "implies", (premise, conclusion):
                return all_of([self.needs(premise), implies(premise, self.needs(conclusion, asserted))])
            case (("or" | "and"), parts) if term.op == "or" or not asserted:
                # One part that is defined may settle the whole.
                each = [self.needs(part, asserted) for part in parts]
                settling = [part if term.op == "or" else negate(part) for part in parts]
                alone = map(all_of, zip(each, settling, strict=True)) if len(set(each)) > 1 else ()
                return any_of([all_of(each), *alone])
            case "derivative", (body, point):
                return all_of(
                    [self.needs(point), self.needs(apply(body, point)), eq(Term(HAS_DERIVATIVE, term), ONE)]
                )
        still_asserted = asserted and term.op in {"and", "forall", "forall_index", "eventually"}
        return all_of(
            [*(self._throughout(term, arg, 0, still_asserted) for arg in term.args), self._domain(term)]
        )

    def _throughout(self, binder: Term, body: Term, depth: int, asserted: bool) -> Term:
        if body.op != "lambda":
            return self.needs(body, asserted)
        variable, size = fresh(body.data, body.variable), None
        value = variable
        if binder.op == "range_sum":
            size, value = binder.args[1] - binder.args[0] + 1, variable + binder.args[0]
        elif len(binder.args) > 1:
            size = binder.args[depth if binder.op == "matrix" else 0]
        if size is not None:
            self._sizes[variable] = size
        inner = self._throughout(binder, apply(body, value), depth + 1, asserted)
        if inner is TRUE:
            return TRUE
        if size is not None and variable.sort is Sort.INTEGER:
            return Term("forall_index", size, bind(variable, inner))
        return Term("eventually" if binder.op in _FAR_OUT else "forall", bind(variable, inner))

    def _domain(self, term: Term) -> Term:
        match term.op, term.args:
            case "div", (_, bottom):
                return TRUE if bottom.op == "num" and bottom is not ZERO else negate(eq(bottom, 0))
            case "root", (u,):
                return TRUE if term.data % 2 else le(0, u)
            case "log", (u,):
                return lt(0, u)
            case "asin", (u,):
                return all_of([le(-1, u), le(u, 1)])
            case "tan", (u,):
                return negate(eq(Term("cos", u), 0))
            case "whole_power", (base, exponent):
                return any_of([le(0, exponent), negate(eq(base, 0))])
            case "rpow", (base, exponent):
                return any_of([lt(0, base), all_of([eq(base, 0), lt(0, exponent)])])
            case "minimum", (size, _):
                return le(1, size)
            case (("integral" | "expect"), parts):
                return Term("integrable", *parts, data=term.op)
            case "component", (point, index):
                return self._below(index, self._sizes[point]) if point in self._sizes else TRUE
            case "matrix_inverse", (matrix,):
                return Term("matrix_definite", matrix)
            case "general_inverse", (matrix,):
                cells = over_index(lambda i: over_index(lambda j: Term("entry", matrix, i, j)))
                return negate(eq(Term("determinant", matrix.shape[0], cells), 0))
            case "eigenvalue", (size, cells):
                each = partial(Term, "forall_index", size)
                same = over_index(
                    lambda i: each(over_index(lambda j: eq(apply(cells, i, j), apply(cells, j, i))))
                )
                return all_of([le(1, size), each(same)])
            case "gradient", (size, body, _, index):
                return all_of([Term("differentiable", size, body), self._below(index, size)])
            case "inverse", (size, cells, row, column):
                return all_of(
                    [Term("definite", size, cells), self._below(row, size), self._below(column, size)]
                )
            case "entry", (matrix, *indices):
                return all_of(map(self._below, indices, matrix.shape))
            case op, arguments if op in SYMBOLS:
                return self._within_ranges(term.data, arguments) if term.data in self._definitions else TRUE
            case op, _ if op in TOTAL:
                return TRUE
        raise NoTranslation(f"Rocq is not told where `{term.op}` is defined")

    def _below(self, index: Term, size: Term) -> Term:
        if self._sizes.get(index) is size or (index is ZERO and size is ONE):
            return TRUE
        if index.sort is Sort.INTEGER:
            return within(index, size)
        return Term("exists_index", size, over_index(lambda i: eq(i, index)))

    def _within_ranges(self, name: str, arguments: Sequence[Term]) -> Term:
        definition = self._definitions[name]
        given = dict(zip(definition.parameters, arguments, strict=True))
        values = {parameter.data: argument for parameter, argument in given.items()}
        return all_of(
            self._below(given[index], substitute(size, values)) for index, size in definition.sizes.items()
        )

"""The general theorems behind the proof rules, as functions from a goal to what suffices for it."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from farcheck.proof.kernel.logic.lowering import shape
from farcheck.proof.kernel.logic.terms import (
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    all_of,
    apply,
    bind,
    eq,
    fresh,
    function,
    implies,
    ite,
    le,
    lt,
    subterms,
)
from farcheck.proof.kernel.oracles.series.limit_rules import tends
from farcheck.support.errors import InputError


def termwise(goal: Term) -> tuple[Term, Term]:
    """Sums compare as their terms do, a missing term counting as 0; a finite sum of limits is its limit.

    Returns a condition on the number of terms, and the one on each term.
    """
    if goal.op not in RELATIONS:
        return TRUE, _termwise_limit(*_limit_parts(goal))
    sums = [side for side in goal.args if side is not ZERO]
    if not sums or any(side.op != "sum" for side in sums):
        raise InputError("each side must be a sum or 0")
    sizes = list(dict.fromkeys(side.args[0] for side in sums))
    size = sizes[0] if len(sizes) == 1 else Term("max", *sizes)

    def summand(side: Term, index: Term) -> Term:
        if side is ZERO:
            return ZERO
        value = apply(side.args[1], index)
        return value if len(sizes) == 1 else ite(lt(index, side.args[0]), value, 0)

    def compared(index: Term) -> Term:
        return goal.with_args(summand(side, index) for side in goal.args)

    each = Term("forall_index", size, function(sums[0].args[1].data, "integer", compared))
    return le(1, size) if goal.op == "lt" else TRUE, each


def _termwise_limit(body: Term, limit: Term) -> Term:
    far = fresh(body.data)
    value = apply(body, far)
    if value.op != "sum" or far.data in value.args[0].names:
        raise InputError("the limit must be of a sum with a fixed number of terms")
    size, summands = value.args
    if limit is not ZERO and (limit.op != "sum" or limit.args[0] is not size):
        raise InputError("the limit's value must be 0 or a sum over the same range")

    def each(index: Term) -> Term:
        return tends(
            bind(far, apply(summands, index)), ZERO if limit is ZERO else apply(limit.args[1], index)
        )

    return Term("forall_index", size, function(summands.data, "integer", each))


def induction(goal: Term) -> tuple[Term, Term]:
    """The base case and the step, for a formula about every index below a size."""
    if goal.op != "forall_index":
        raise InputError("induction needs a formula of the form ForAll((l, n), …)")
    size, body = goal.args

    def successor(level: Term) -> Term:
        return implies(all_of([lt(level + 1, size), apply(body, level)]), apply(body, level + 1))

    return implies(lt(0, size), apply(body, ZERO)), goal.with_args(
        [size, function(body.data, "integer", successor)]
    )


def approach(limit: Term, margin: Term) -> Term:
    """The error is eventually below `margin`. The limit holds iff this does for every positive margin."""
    body, value = _limit_parts(limit)
    close = function(body.data, "real", lambda far: lt(Term("abs", apply(body, far) - value), margin))
    return Term("eventually", close)


def _limit_parts(formula: Term) -> tuple[Term, Term]:
    if formula.op == "and" and len(formula.args) == 2 and formula.args[1].op == "eq":
        limit, value = formula.args[1].args
        if limit.op == "limit" and formula is tends(limit.args[0], value):
            return limit.args[0], value
    raise InputError("expected a formula of the form Tends(variable, expression, value)")


def quadratic(claim: Term, vector: Term, complete: bool) -> Term:
    """What being (semi)definite says at one vector: all of it, or just what defines it."""
    if claim.op not in {"matrix_definite", "matrix_semidefinite"} or shape(vector)[1] is not ONE:
        raise InputError("expected Definite(M) or Semidefinite(M), and a column vector")

    def inner(other: Term) -> Term:
        return Term("entry", Term("matrix_mul", Term("transpose", vector), other), ZERO, ZERO)

    form = inner(Term("matrix_mul", claim.args[0], vector))
    signed, strict = Term("ge", form, ZERO), implies(Term("gt", inner(vector), ZERO), Term("gt", form, ZERO))
    if claim.op == "matrix_semidefinite":
        return signed
    return all_of([signed, strict]) if complete else strict


def symmetric(claim: Term) -> Term:
    size, cells = claim.args

    def row(i: Term) -> Term:
        return Term(
            "forall_index",
            size,
            function("j", "integer", lambda j: eq(apply(cells, i, j), apply(cells, j, i))),
        )

    return Term("forall_index", size, function("i", "integer", row))


def multiplied(equation: Term, left: Term | None, right: Term | None) -> Term:
    if equation.op != "matrix_eq":
        raise InputError("expected an equation between matrices")
    sides = [side if left is None else Term("matrix_mul", left, side) for side in equation.args]
    return equation.with_args(side if right is None else Term("matrix_mul", side, right) for side in sides)


def mean_value(body: Term, start: Term, end: Term) -> tuple[Term, Term]:
    """A formula that is defined only if `body` is smooth between the points, and the theorem's conclusion."""
    point = fresh(body.data)
    between = all_of([le(Term("min", start, end), point), le(point, Term("max", start, end))])
    secant = eq(apply(body, end) - apply(body, start), Term("derivative", body, point) * (end - start))
    regular = Term("forall_real", bind(point, implies(between, secant)))
    return regular, Term("exists_real", bind(point, all_of([between, secant])))


def compose(links: Sequence[Term], normal: Callable[[Term], Term]) -> Term:
    """The relation between a chain's ends, if each link starts where the last one ended."""
    ops = {link.op for link in links}
    if not links or not (ops <= {"eq", "le", "lt"} or ops <= {"eq", "ge", "gt"}):
        raise InputError("a chain's links must be equations, or inequalities that all point one way")
    for position, (before, after) in enumerate(pairwise(links), start=2):
        if normal(before.args[1]) is not normal(after.args[0]):
            raise InputError(
                f"the chain has a gap: link {position} does not start where link {position - 1} ends"
            )
    first, last = links[0].args[0], links[-1].args[1]
    if any(node.op == "infinity" for node in subterms(*links)):
        raise InputError("a chain cannot pass through infinity")
    return Term(next(op for op in ("lt", "gt", "le", "ge", "eq") if op in ops), first, last)

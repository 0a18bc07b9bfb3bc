"""The axioms about indices, sums, limits, matrices and derivatives.

Most have the form `sufficient → goal`, from which a tactic reads off what it has to show.
"""

from collections.abc import Callable

from farcheck.proof.kernel.logic.binders import apply, bind, fresh, function, map_body
from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.definitions import head
from farcheck.proof.kernel.logic.derivative import continuous, derivative, smooth
from farcheck.proof.kernel.logic.functions import FUNCTIONS, interior
from farcheck.proof.kernel.logic.lowering import lower, without_limits
from farcheck.proof.kernel.logic.lowering import symmetric as symmetric
from farcheck.proof.kernel.logic.rules import require_unused
from farcheck.proof.kernel.logic.sealing import Sequent, axiom, hypotheses_of, rule
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import (
    ONE,
    RELATIONS,
    SYMBOLS,
    TRUE,
    ZERO,
    Term,
    all_of,
    eq,
    implies,
    ite,
    le,
    lt,
    negate,
    subterms,
)
from farcheck.proof.kernel.logic.theorem import DoesNotFollow, Theorem, require

LIMITS = frozenset({"converges", "diverges", "limit", "eventually"})
_CONTINUOUS = {"add", "mul", "neg", "pow", "root", "abs", "max", "min"}


def _suffices(goal: Term, *premises: Term) -> Term:
    return Term("implies", Term("and", *premises), goal)


def _each(size: Term, hint: str, formula: Callable[[Term], Term]) -> Term:
    return Term("forall_index", size, function(hint, Sort.INTEGER, formula))


def _every(hint: str, formula: Callable[[Term], Term]) -> Term:
    return Term("forall", function(hint, Sort.REAL, formula))


# Indices and sums


@axiom
def induction(goal: Term) -> Term:
    """A formula holds at every index below n if it holds at 0, and passes from l to l + 1."""
    require(goal.op == "forall_index", "induction needs a formula of the form ForAll((l, n), …)")
    size, body = goal.args

    def successor(level: Term) -> Term:
        return implies(all_of([lt(level + 1, size), apply(body, level)]), apply(body, level + 1))

    return _suffices(goal, implies(lt(0, size), apply(body, ZERO)), _each(size, body.data, successor))


@axiom
def compare_sums(goal: Term) -> Term:
    """Sums compare as their terms do, where a missing term counts as 0. A strict relation needs a term."""
    require(goal.op in RELATIONS, "a relation is needed")
    sums = [side for side in goal.args if side is not ZERO]
    require(sums and all(side.op == "sum" for side in sums), "each side must be a sum or 0")
    sizes = list(dict.fromkeys(side.args[0] for side in sums))
    size = sizes[0] if len(sizes) == 1 else Term("max", *sizes)

    def summand(side: Term, index: Term) -> Term:
        if side is ZERO:
            return ZERO
        value = apply(side.args[1], index)
        return value if len(sizes) == 1 else ite(lt(index, side.args[0]), value, 0)

    each = _each(size, sums[0].args[1].data, lambda i: goal.with_args(summand(side, i) for side in goal.args))
    return _suffices(goal, le(1, size) if goal.op == "lt" else TRUE, each)


@axiom
def minimum(least: Term) -> Term:
    """A minimum is at most each term, and equals one of them if there are any."""
    require(least.op == "minimum", "a minimum is needed")
    size, body = least.args
    missed = _each(size, "i", lambda i: negate(eq(least, apply(body, i))))
    return Term(
        "and", _each(size, "i", lambda i: le(least, apply(body, i))), implies(le(1, size), negate(missed))
    )


@axiom
def same_point(body: Term, first: Term, second: Term) -> Term:
    """A function has equal values at two points that are made of equal coordinates."""
    require(first.op == second.op == "point_of" and first.args[0] is second.args[0], "two vectors are needed")
    same = _each(first.args[0], "i", lambda i: eq(apply(first.args[1], i), apply(second.args[1], i)))
    return _suffices(eq(apply(body, first), apply(body, second)), same)


@axiom
def power_rules(base: Term, exponent: Term) -> Term:
    """b⁰ = 1 and bᵏ⁺¹ = b·bᵏ for a whole k, and bᵏ = exp(k·log b) if b is positive."""
    power = Term("whole_power", base, exponent)
    following = eq(Term("whole_power", base, exponent + 1), base * power)
    return Term(
        "and",
        implies(eq(exponent, 0), eq(power, 1)),
        implies(Term("or", le(0, exponent), negate(eq(base, 0))), following),
        implies(lt(0, base), eq(power, Term("exp", exponent * Term("log", base)))),
    )


# Limits


def tends(body: Term, value: Term) -> Term:
    """The formula that the λ `body` tends to the finite `value`."""
    return all_of([Term("converges", body), eq(Term("limit", body), value)])


def limit_parts(formula: Term) -> tuple[Term, Term]:
    """The λ and the value from which `tends` made this formula."""
    match formula:
        case Term(op="and", args=(_, Term(op="eq", args=(Term(op="limit", args=(body,)), value)))):
            require(formula is tends(body, value), "the limit must be said to exist")
            return body, value
    raise DoesNotFollow("expected a formula of the form Tends(variable, expression, value)")


def is_elementary(term: Term, variable: Term) -> bool:
    """Whether the variable stays out of unknown functions and binders."""
    opaque = (node for node in subterms(term) if node.op in {"lambda", "component"} | SYMBOLS and node.args)
    return not any(variable.data in node.names for node in opaque)


@axiom
def limit_definition(limit: Term, hint: str) -> Term:
    """A limit holds if and only if the error is eventually below every positive margin, called `hint`."""
    body, value = limit_parts(limit)

    def close(margin: Term) -> Term:
        below = map_body(body, lambda far_out: lt(Term("abs", far_out - value), margin))
        return Term("implies", lt(0, margin), Term("eventually", below))

    return Term("iff", limit, _every(hint, close))


@axiom
def limit_of_sum(goal: Term) -> Term:
    """A sum with a fixed number of terms tends to the sum of their limits."""
    body, limit = limit_parts(goal)
    far = fresh(body.data)
    value = apply(body, far)
    fixed = value.op == "sum" and far.data not in value.args[0].names
    require(fixed, "the limit must be of a sum with a fixed number of terms")
    size, summands = value.args
    alike = limit is ZERO or (limit.op == "sum" and limit.args[0] is size)
    require(alike, "the limit's value must be 0 or a sum over the same range")

    def each(i: Term) -> Term:
        return tends(bind(far, apply(summands, i)), ZERO if limit is ZERO else apply(limit.args[1], i))

    return _suffices(goal, TRUE, _each(size, summands.data, each))


@axiom
def limit_algebra(body: Term) -> Term:
    """A continuous function of convergent parts converges to its value at their limits."""
    far = fresh("delta")
    value = apply(body, far)
    if value.op not in {"div", *_CONTINUOUS, *FUNCTIONS}:
        return TRUE
    parts = list(value.args)
    if value.op in {"add", "mul"} and (plain := [part for part in parts if is_elementary(part, far)]):
        # The elementary parts stay together, since δ·(1/δ) has a limit and δ has none.
        parts = [*(part for part in parts if part not in plain), value.with_args(plain)]
    varying = [bind(far, part) for part in parts if far.data in part.names]
    end = value.with_args(
        Term("limit", bind(far, part)) if far.data in part.names else part for part in parts
    )
    inside = TRUE if value.op in _CONTINUOUS else interior(end)
    return implies(
        all_of([*(Term("converges", part) for part in varying), inside]), tends(bind(far, value), end)
    )


@axiom
def limit_order(body: Term, value: Term, start: Term, bound: Term) -> Term:
    """If a function is at most `bound` beyond `start`, then so is its limit."""
    below = _every(body.data, lambda far: Term("implies", lt(start, far), le(apply(body, far), bound)))
    return _suffices(le(value, bound), below, tends(body, value))


@axiom
def eventually(goal: Term, *known: Term) -> Term:
    """A formula holds for all large x if it follows from x > 0 and from what else holds for all large x."""
    require(goal.op == "eventually", "a formula about all large values is needed")
    (body,) = goal.args

    def follows(far: Term) -> Term:
        return Term(
            "implies", all_of([lt(0, far), *(far_out(fact, far) for fact in known)]), apply(body, far)
        )

    return _suffices(goal, _every(body.data, follows), *known)


def far_out(fact: Term, far: Term) -> Term:
    """Instantiate each "for all large x" in `fact` at `far`.

    If `fact` is true, so is this for all large values of `far`: finitely many thresholds have a maximum.
    """
    match fact.op, fact.args:
        case "eventually", (body,):
            return apply(body, far)
        case "and", parts:
            return all_of(far_out(part, far) for part in parts)
        case "implies", (premise, conclusion):
            return implies(premise, far_out(conclusion, far))
        case "forall_index", (size, body):
            each = map_body(body, lambda instance: far_out(instance, far))
            return TRUE if each.args[0] is TRUE else Term("forall_index", size, each)
    return TRUE


# Matrices. The matrices and vectors that these are given are displayed terms.


def quadratic_form(claim: Term, vector: Term) -> tuple[Term, Term]:
    """For a matrix M and a vector y, the displayed formulas yᵀMy ≥ 0 and yᵀy > 0 → yᵀMy > 0."""
    is_column = vector.sort is Sort.MATRIX and vector.shape[1] is ONE
    is_claim = claim.op in {"matrix_definite", "matrix_semidefinite"}
    require(is_claim and is_column, "expected Definite(M) or Semidefinite(M), and a column vector")

    def inner(other: Term) -> Term:
        return Term("entry", Term("matrix_mul", Term("transpose", vector), other), ZERO, ZERO)

    form = inner(Term("matrix_mul", claim.args[0], vector))
    return Term("ge", form, ZERO), implies(Term("gt", inner(vector), ZERO), Term("gt", form, ZERO))


@axiom
def form_sign(claim: Term, vector: Term) -> Term:
    """The quadratic form of a semidefinite matrix is not negative. That of a definite one is 0 only at 0."""
    weak, strict = quadratic_form(claim, vector)
    return Term(
        "implies", lower(claim), lower(all_of([weak, strict]) if claim.op == "matrix_definite" else weak)
    )


@rule()
def definite_by_form(claim: Term, vector: Term, premise: Theorem) -> Sequent:
    """From the sign of yᵀMy at a symbol y that occurs nowhere else: if M is symmetric, it
    is (semi)definite.
    """
    hypotheses, (weak, strict) = hypotheses_of(premise), quadratic_form(claim, vector)
    use, indices = head(vector)
    require(use.op == "real" and use.args == tuple(indices[:1]) != (), "the vector must be a symbol")
    require_unused(use.data, claim, *hypotheses)
    require(premise.goal is lower(strict if claim.op == "matrix_definite" else weak), "the sign is needed")
    return hypotheses, Term("implies", symmetric(lower(claim)), lower(claim))


@axiom
def definite_is_semidefinite(size: Term, cells: Term) -> Term:
    """A definite matrix is semidefinite."""
    return Term("implies", Term("definite", size, cells), Term("semidefinite", size, cells))


@axiom
def semidefinite_is_symmetric(size: Term, cells: Term) -> Term:
    """A semidefinite matrix is symmetric."""
    claim = Term("semidefinite", size, cells)
    return Term("implies", claim, symmetric(claim))


@axiom
def same_entries(claim: Term, others: Term) -> Term:
    """If two matrices have the same entries and one is (semi)definite, then so is the other."""
    require(claim.op in {"definite", "semidefinite"}, "a definite or semidefinite matrix is needed")
    size, cells = claim.args
    same = _each(size, "i", lambda i: _each(size, "j", lambda j: eq(apply(cells, i, j), apply(others, i, j))))
    return _suffices(Term("iff", claim, claim.with_args([size, others])), same)


def multiplied(equation: Term, left: Term | None, right: Term | None) -> Term:
    """The displayed equation with both sides multiplied by these factors."""
    require(equation.op == "matrix_eq", "expected an equation between matrices")
    sides = [side if left is None else Term("matrix_mul", left, side) for side in equation.args]
    return equation.with_args(side if right is None else Term("matrix_mul", side, right) for side in sides)


@axiom
def multiply(equation: Term, left: Term | None, right: Term | None) -> Term:
    """Equal matrices stay equal when they are multiplied by the same factors."""
    return Term("implies", lower(equation), lower(multiplied(equation, left, right)))


# Derivatives


def secant(body: Term, start: Term, end: Term) -> Term:
    """The displayed formula that, somewhere between two points, the slope of a λ is that of its secant."""
    without_limits(Term("derivative", body, start + end), "a mean value")

    def found(point: Term) -> Term:
        between = [le(Term("min", start, end), point), le(point, Term("max", start, end))]
        rise = apply(body, end) - apply(body, start)
        return Term("and", *between, eq(rise, Term("derivative", body, point) * (end - start)))

    return Term("exists", function(body.data, Sort.REAL, found))


@axiom
def mean_value(body: Term, start: Term, end: Term) -> Term:
    """The mean value theorem, for a displayed λ that has a derivative on the closed interval."""
    conclusion = secant(body, start, end)
    regular = map_body(conclusion.args[0], lambda found: implies(all_of(found.args[:2]), found.args[2]))
    return _suffices(lower(conclusion), lower(defined(Term("forall", regular), None)))


@axiom
def monotone(body: Term, low: Term, high: Term, op: str, rising: bool) -> Term:
    """A continuous function whose derivative has one sign between two points rises or falls between them."""
    require(op in {"le", "lt"}, "an inequality is needed")
    x = fresh(body.data)
    value = apply(body, x)

    def ordered(first: Term, second: Term) -> Term:
        return Term(op, first, second) if rising else Term(op, second, first)

    closed = Term("implies", Term("and", le(low, x), le(x, high)), continuous(value, x))
    sloped = Term("and", smooth(value, x), ordered(ZERO, derivative(value, x)))
    inner = Term("implies", Term("and", lt(low, x), lt(x, high)), sloped)
    goal = implies(lt(low, high), ordered(apply(body, low), apply(body, high)))
    return _suffices(goal, Term("forall", bind(x, closed)), Term("forall", bind(x, inner)))

"""Turn a displayed term into a function of the symbols' values. Matrices stay matrices, for speed."""

import operator
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from typing import Any

from flint import arb, arb_mat

from farcheck.checks.numeric import limit_estimates, quadrature
from farcheck.checks.numeric.environment import Scope, SymbolEnvironment
from farcheck.checks.numeric.functions import FUNCTIONS, Undefined, power, root, smaller
from farcheck.checks.numeric.matrices import ON_ENTRIES, ON_MATRICES, invert
from farcheck.checks.numeric.quadratics import with_quadratics
from farcheck.checks.numeric.tolerance import Truth, below, equal, is_narrow
from farcheck.proof.kernel.logic.binders import map_args
from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.terms import ONE, SYMBOLS, Term, ite
from farcheck.proof.syntax.structures.ranges import from_zero

Compiled = Callable[[SymbolEnvironment, Scope], Any]
"""A term as a Python function, which gives a number, a matrix or a `Truth`."""

RELATIONS: dict[str, Callable[[Any, Any], Truth]] = {
    "eq": equal,
    "ne": lambda left, right: ~equal(left, right),
    "le": below,
    "ge": lambda left, right: below(right, left),
    "lt": lambda left, right: ~below(right, left),
    "gt": lambda left, right: ~below(left, right),
}
_LARGE_TERM = 24
_SPELLED_OUT = {"cosh", "sinh", "softplus", "integral", "expect", "integrable"}


@lru_cache(maxsize=1 << 14)
def prepared(term: Term) -> Term:
    """The term, with each operator that this module does not implement written out by the kernel."""
    term = with_quadratics(term)
    if term.op in {"rpow", "derivative"}:
        # Written out, these would have a value even where they are undefined.
        return ite(lower(defined(term, None)), lower(term), ONE / 0)
    inner = map_args(term, prepared)
    if term.op == "range_sum":
        return Term("sum", *from_zero(*inner.args))
    return lower(inner) if term.op in _SPELLED_OUT else inner


@lru_cache(maxsize=1 << 14)
def compiled(term: Term) -> Compiled:
    """Compile a `prepared` term. A λ compiles to its body, which expects one more value in the scope."""
    if term.op == "lambda":
        return compiled(term.args[0])
    parts = [compiled(arg) for arg in term.args]
    if arithmetic := _arithmetic(term, parts):
        # A derivative repeats its large parts many times over.
        return _remembered(term, arithmetic) if _size(term) > _LARGE_TERM else arithmetic
    return (
        _leaf(term) or _logic(term, parts) or _binder(term, parts) or _remembered(term, _matrix(term, parts))
    )


@lru_cache(maxsize=1 << 14)
def _size(term: Term) -> int:
    return 1 + sum(map(_size, term.args))


def _applied(function: Callable[..., Any], parts: list[Compiled]) -> Compiled:
    """Apply `function` to the parts' values. One and two parts are written out, for speed."""
    if len(parts) == 1:
        return lambda at, scope: function(parts[0](at, scope))
    if len(parts) == 2:
        left, right = parts
        return lambda at, scope: function(left(at, scope), right(at, scope))
    return lambda at, scope: function(*[part(at, scope) for part in parts])


def _remembered(term: Term, run: Compiled) -> Compiled:
    """Like `run`, but computed once for each value of the bound variables that `term` uses."""
    positions = [-1 - index for index in quadrature.outer_binders(term)]

    def cached(at: SymbolEnvironment, scope: Scope) -> Any:
        key = (term, *[scope[position] for position in positions])
        try:
            known = key in at.results
        except ValueError:  # an inexact ball has no hash
            return run(at, scope)
        if not known:
            at.results[key] = run(at, scope)
        return at.results[key]

    return cached


def _argument(term: Term) -> Compiled:
    """A symbol's argument: an index, a float if it is exact, and otherwise a ball."""
    if term.op == "bound":
        position = -1 - term.data
        return lambda at, scope: scope[position]
    return _applied(lambda x: x if type(x) is int or not x.is_exact() else float(x), [compiled(term)])


def _leaf(term: Term) -> Compiled | None:
    data = term.data
    if term.op == "num":
        top, bottom = data.as_integer_ratio()
        return (lambda at, scope: top) if bottom == 1 else lambda at, scope: arb(top) / bottom
    if term.op == "bound":
        return lambda at, scope: arb(value) if type(value := scope[-1 - data]) is float else value
    if term.op not in SYMBOLS:
        return None
    arguments, whole = [_argument(arg) for arg in term.args], term.op == "integer"
    return lambda at, scope: at.symbol((data, *[each(at, scope) for each in arguments]), whole)


def _arithmetic(term: Term, parts: list[Compiled]) -> Compiled | None:
    if term.op in {"add", "mul"}:
        join = getattr(operator, term.op)
        first, *others = parts or [lambda at, scope: int(term.op == "mul")]
        return reduce(lambda left, right: _applied(join, [left, right]), others, first)
    if term.op in {"pow", "root"}:
        return _applied(lambda x: (power if term.op == "pow" else root)(x, term.data), parts)
    if term.op == "component":
        # Outside an integral, a point has the same sampled real number in every coordinate.
        return parts[0]
    return _applied(FUNCTIONS[term.op], parts) if term.op in FUNCTIONS else None


def _every(truths: Iterable[Truth], at_best: Truth = Truth.TRUE) -> Truth:
    """The conjunction, which stops at the first false part and is never truer than `at_best`."""
    for truth in truths:
        if truth == Truth.FALSE:
            return truth
        at_best = min(at_best, truth)
    return at_best


def _if_defined(run: Compiled, at: SymbolEnvironment, scope: Scope, otherwise: Any) -> Any:
    """The value of a part that may not be needed, or `otherwise` if that part is undefined."""
    try:
        return run(at, scope)
    except Undefined:
        return otherwise


def _logic(term: Term, parts: list[Compiled]) -> Compiled | None:
    def relation(at: SymbolEnvironment, scope: Scope) -> Truth:
        at.compared = sides = parts[0](at, scope), parts[1](at, scope)
        return RELATIONS[term.op](*sides)

    def choice(at: SymbolEnvironment, scope: Scope) -> Any:
        if abs(test := parts[0](at, scope)) == Truth.TRUE:
            return parts[1 if test > 0 else 2](at, scope)
        return arb.union(*(arb(_if_defined(part, at, scope, arb.nan())) for part in parts[1:]))

    def implies(at: SymbolEnvironment, scope: Scope) -> Any:
        if abs(premise := parts[0](at, scope)) == Truth.TRUE:
            return parts[1](at, scope) if premise > 0 else Truth.TRUE
        return max(~premise, _if_defined(parts[1], at, scope, Truth.UNKNOWN))

    def either(at: SymbolEnvironment, scope: Scope) -> Truth:
        lenient = ~_every(~_if_defined(part, at, scope, Truth.FALSE) for part in parts)
        return lenient if lenient > Truth.FALSE else ~_every(~part(at, scope) for part in parts)

    return {
        **dict.fromkeys(RELATIONS, relation),
        "ite": choice,
        "implies": implies,
        "or": either,
        "and": lambda at, scope: _every(part(at, scope) for part in parts),
        "not": _applied(operator.invert, parts),
        "iff": _applied(lambda left, right: min(max(~left, right), max(left, ~right)), parts),
    }.get(term.op)


def _binder(term: Term, parts: list[Compiled]) -> Compiled | None:
    def each(values: Iterable[Any], at: SymbolEnvironment, scope: Scope) -> Iterable[Any]:
        body = parts[-1]
        return (body(at, (*scope, value)) for value in values)

    def indexed(at: SymbolEnvironment, scope: Scope) -> Iterable[Any]:
        return each(range(parts[0](at, scope)), at, scope)

    def least(at: SymbolEnvironment, scope: Scope) -> Any:
        if not (values := list(indexed(at, scope))):
            raise Undefined("a minimum is over nothing")
        return reduce(smaller, values)

    def limit(at: SymbolEnvironment, scope: Scope) -> arb:
        return limit_estimates.limit(
            [arb(_if_defined(parts[0], at, (*scope, far), arb.nan())) for far in at.scales]
        )

    def eventually(at: SymbolEnvironment, scope: Scope) -> Truth:
        # The nearest scale comes last, so that its numbers are those that a failure shows.
        truths = [_if_defined(parts[0], at, (*scope, far), Truth.FALSE) for far in at.scales[:0:-1]]
        return limit_estimates.eventually(truths)

    def integral(at: SymbolEnvironment, scope: Scope) -> arb:
        return quadrature.integrate(at, term.args[1].args[0], scope, parts[0](at, scope), term.op == "expect")

    def exists_finitely(at: SymbolEnvironment, scope: Scope) -> Truth:
        value = compiled(Term(term.data, *term.args))(at, scope)
        return Truth.AGREES if is_narrow(value) else Truth.UNKNOWN

    def read(test: Callable[[arb], Truth]) -> Compiled:
        return lambda at, scope: Truth.UNKNOWN if (value := limit(at, scope)).is_nan() else test(value)

    binders: dict[str, Compiled] = {
        "sum": lambda at, scope: sum(indexed(at, scope)),
        "minimum": least,
        "forall_index": lambda at, scope: _every(indexed(at, scope)),
        "exists_index": lambda at, scope: ~_every(map(operator.invert, indexed(at, scope))),
        "forall": lambda at, scope: _every(each(at.reals, at, scope), Truth.AGREES),
        "exists": lambda at, scope: max(*each(at.reals, at, scope), Truth.UNKNOWN),
        "limit": limit,
        "eventually": eventually,
        "converges": read(lambda value: Truth.AGREES if value.is_finite() else Truth.FALSE),
        "diverges": read(lambda value: Truth.AGREES if value == arb.pos_inf() else Truth.FALSE),
        **dict.fromkeys(["integral", "expect"], _remembered(term, integral)),
        "integrable": exists_finitely,
    }
    return binders.get(term.op)


def _matrix(term: Term, parts: list[Compiled]) -> Compiled:
    def table(at: SymbolEnvironment, scope: Scope, rows: int, columns: int, cell: Compiled) -> arb_mat:
        return arb_mat(rows, columns, [cell(at, (*scope, i, j)) for i in range(rows) for j in range(columns)])

    def square(at: SymbolEnvironment, scope: Scope) -> arb_mat:
        return table(at, scope, parts[0](at, scope), parts[0](at, scope), parts[1])

    def same(at: SymbolEnvironment, scope: Scope) -> Truth:
        def compare(*sides: arb) -> Truth:
            at.compared = sides
            return equal(*sides)

        return _every(map(compare, *(part(at, scope).entries() for part in parts)))

    match term.op:
        case "matrix":
            return lambda at, scope: table(at, scope, parts[0](at, scope), parts[1](at, scope), parts[2])
        case "entry" if term.args[0].op == "matrix":
            cell = compiled(term.args[0].args[2])
            return lambda at, scope: cell(at, (*scope, parts[1](at, scope), parts[2](at, scope)))
        case "matrix_eq":
            return same
        case op if op in ON_ENTRIES:
            return _applied(ON_ENTRIES[op], [square])
        case "inverse":
            whole = Term("general_inverse", Term("matrix", term.args[0], *term.args[:2]))
            inverse = _remembered(whole, _applied(invert, [square]))
            return _applied(ON_MATRICES["entry"], [inverse, *parts[2:]])
    return _applied(ON_MATRICES[term.op], parts)

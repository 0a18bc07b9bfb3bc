"""The kernel's own expression tree. It never simplifies, so `x/x` keeps its side condition.

Core operators, which every other module understands:

| Kind | Operator | Arguments and `data` |
|---|---|---|
| leaves | `num`, `pi` | `data` is a Fraction |
| symbols | `real`, `integer` | `data` is the name; a symbol with arguments is a family or a function |
| arithmetic | `add`, `mul` (any number), `neg`, `div`, `pow`, `root` | `data`: exponent ≥ 0, degree ≥ 2 |
| functions | `exp`, `log`, `sigmoid`, `Phi`, `asin`, `abs`, `max`, `min` | `max` and `min` take two |
| choice | `ite`, `provided` | (condition, then, else); (side condition, value) |
| relations | `eq`, `le`, `lt` | two numbers |
| logic | `and`, `or` (any number, so empty ones are true and false), `not`, `implies`, `iff` | |
| binding | `lambda`, `bound` | `data`: a name to print; a de Bruijn index |
| over 0 … n−1 | `sum`, `minimum`, `forall_index` | (n, λ) |
| over ℝ | `forall_real` | (λ) |
| as δ → ∞ | `eventually`, `converges`, `diverges` (to +∞), `limit` | (λ) |
| matrices | `definite`, `semidefinite`; `inverse` | (n, λi λj); (n, λi λj, row, column) |
| over ℝⁿ | `integral`, `expect` (standard normal); `integrable` | (n, λ); (integral) |
| in ℝⁿ | `component` | (point, j) |

`lowering` lists the further operators that only abbreviate these.

Every operator is total. Outside its domain it has some fixed value; the solver assumes nothing about it, and
the normal form and the algebra of limits only that x/0 and an even root of a negative number are 0.
`conditions.defined` says when a term stays inside the domains, and a proved statement always does.
"""

from __future__ import annotations

import itertools
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NoReturn

from farcheck.proof.kernel.logic.budget import seconds_left

SYMBOLS = frozenset({"real", "integer"})
RELATIONS = frozenset({"eq", "le", "lt"})
CONNECTIVES = frozenset({"and", "or", "not", "implies", "iff"})

_ARITY = {
    **dict.fromkeys(["num", "pi", "bound"], 0),
    **dict.fromkeys(
        ["neg", "pow", "root", "exp", "log", "sigmoid", "Phi", "asin", "abs", "not", "lambda"], 1
    ),
    **dict.fromkeys(["div", "max", "min", "provided", "implies", "iff", *RELATIONS], 2),
    "ite": 3,
}
_LEAST = {"bound": 0, "pow": 0, "root": 2}

_known: weakref.WeakValueDictionary[tuple[object, ...], Term] = weakref.WeakValueDictionary()
_lock = threading.RLock()
_serial = itertools.count()
_NO_NAMES: frozenset[Any] = frozenset()


class Term:
    """An immutable node. Equal terms are one object, so comparing and hashing cost nothing."""

    __slots__ = ("__weakref__", "args", "data", "names", "op", "reach")
    op: str
    args: tuple[Term, ...]
    data: Any
    names: frozenset[str]
    """The symbols that occur in the term."""
    reach: int
    """How many enclosing binders the term refers to; 0 for a term that stands by itself."""

    def __new__(cls, op: str, *args: Term, data: Fraction | int | str | None = None) -> Term:
        key = (op, args, data)
        if (term := _known.get(key)) is not None:
            return term
        # Nearly all work on terms builds new ones, so this one check makes it observe the deadline.
        seconds_left()
        counted = op not in _LEAST or (isinstance(data, int) and data >= _LEAST[op])
        if (
            len(args) != _ARITY.get(op, len(args))
            or not counted
            or (op == "num") != isinstance(data, Fraction)
        ):
            raise ValueError(f"`{op}` cannot have {len(args)} arguments and the data {data!r}")
        names, reach = frozenset([data]) if op in SYMBOLS else _NO_NAMES, 0
        for arg in args:
            names = names if arg.names <= names else names | arg.names if names else arg.names
            reach = max(reach, arg.reach)
        if op in {"bound", "lambda"}:
            reach = data + 1 if op == "bound" and isinstance(data, int) else max(reach - 1, 0)
        term = super().__new__(cls)
        for slot, value in ("op", op), ("args", args), ("data", data), ("names", names), ("reach", reach):
            object.__setattr__(term, slot, value)
        with _lock:
            return _known.setdefault(key, term)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms are immutable")

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value; compare it with TRUE, FALSE or None by `is`")

    def __reduce__(self) -> tuple[object, ...]:
        return _revive, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        head = self.op if self.data is None else f"{self.op}:{self.data}"
        if self.op in SYMBOLS or self.op == "num":
            head = str(self.data)
        return f"{head}({', '.join(map(repr, self.args))})" if self.args else head

    def with_args(self, args: Iterable[Term]) -> Term:
        """The same operator applied to other arguments."""
        return Term(self.op, *args, data=self.data)

    def __add__(self, other: Operand) -> Term:
        return Term("add", self, lift(other))

    def __sub__(self, other: Operand) -> Term:
        return self + -lift(other)

    def __mul__(self, other: Operand) -> Term:
        return Term("mul", self, lift(other))

    def __truediv__(self, other: Operand) -> Term:
        return Term("div", self, lift(other))

    def __neg__(self) -> Term:
        return Term("neg", self)

    def __pow__(self, exponent: int) -> Term:
        return Term("pow", self, data=exponent) if exponent >= 0 else ONE / self**-exponent


Operand = Term | Fraction | int


def _revive(op: str, args: tuple[Term, ...], data: Fraction | int | str | None) -> Term:
    return Term(op, *args, data=data)


def lift(value: Operand) -> Term:
    """A term for a term or an exact number."""
    return value if isinstance(value, Term) else Term("num", data=Fraction(value))


ZERO, ONE, PI = lift(0), lift(1), Term("pi")
TRUE, FALSE = Term("and"), Term("or")


def eq(left: Operand, right: Operand) -> Term:
    return Term("eq", lift(left), lift(right))


def le(left: Operand, right: Operand) -> Term:
    return Term("le", lift(left), lift(right))


def lt(left: Operand, right: Operand) -> Term:
    return Term("lt", lift(left), lift(right))


def negate(formula: Term) -> Term:
    if formula is TRUE or formula is FALSE:
        return FALSE if formula is TRUE else TRUE
    return formula.args[0] if formula.op == "not" else Term("not", formula)


def _join(op: str, absorbing: Term, formulas: Iterable[Term]) -> Term:
    parts = dict.fromkeys(part for f in formulas for part in (f.args if f.op == op else [f]))
    if absorbing in parts:
        return absorbing
    return next(iter(parts)) if len(parts) == 1 else Term(op, *parts)


def all_of(formulas: Iterable[Term]) -> Term:
    return _join("and", FALSE, formulas)


def any_of(formulas: Iterable[Term]) -> Term:
    return _join("or", TRUE, formulas)


def sum_of(terms: Sequence[Term]) -> Term:
    """The sum of any number of terms, with no `add` around a single one."""
    return Term("add", *terms) if len(terms) > 1 else next(iter(terms), ZERO)


def product_of(terms: Sequence[Term]) -> Term:
    """The product of any number of terms, with no `mul` around a single one."""
    return Term("mul", *terms) if len(terms) > 1 else next(iter(terms), ONE)


def implies(premise: Term, conclusion: Term) -> Term:
    if premise is FALSE or conclusion is TRUE:
        return TRUE
    return conclusion if premise is TRUE else Term("implies", premise, conclusion)


def ite(condition: Term, then: Operand, otherwise: Operand) -> Term:
    return Term("ite", condition, lift(then), lift(otherwise))


def within(index: Term, size: Term) -> Term:
    """The formula 0 ≤ index < size."""
    return all_of([le(0, index), lt(index, size)])


def is_integer(term: Term) -> bool:
    """Whether the term's form makes it a whole number."""
    if term.op == "num":
        return bool(term.data.denominator == 1)
    if term.op in {"add", "mul", "neg", "pow", "abs", "max", "min"}:
        return all(map(is_integer, term.args))
    return is_integer(term.args[1]) if term.op == "provided" else term.op == "integer"


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, arguments first. Those under a binder may have `reach` > 0."""
    seen: set[Term] = set()

    def visit(term: Term) -> Iterator[Term]:
        if term not in seen:
            seen.add(term)
            for arg in term.args:
                yield from visit(arg)
            yield term

    for term in terms:
        yield from visit(term)


def fresh(hint: str, op: str = "real") -> Term:
    """A symbol that occurs nowhere yet. No reader accepts `#` in a name."""
    return Term(op, data=f"{hint.partition('#')[0]}#{next(_serial)}")


def _under_binders(term: Term, visit: Callable[[Term, int], Term | None]) -> Term:
    """Rebuild a term. `visit` gets each node and the number of λs around it, and may return
    its replacement.
    """
    done: dict[tuple[Term, int], Term] = {}

    def walk(node: Term, depth: int) -> Term:
        if (node, depth) not in done:
            result = visit(node, depth)
            if result is None:
                result = node.with_args([walk(arg, depth + (node.op == "lambda")) for arg in node.args])
            done[node, depth] = result
        return done[node, depth]

    return walk(term, 0)


def bind(variable: Term, body: Term, hint: str | None = None) -> Term:
    """The function λ variable. body."""

    def visit(node: Term, depth: int) -> Term | None:
        if node is variable:
            return Term("bound", data=depth)
        return None if variable.data in node.names else node

    name = variable.data.partition("#")[0] if hint is None else hint
    return Term("lambda", _under_binders(body, visit), data=name)


def apply(function: Term, *values: Term) -> Term:
    """The body of a λ at `values`, which stand by themselves, so nothing is captured."""
    if not values:
        return function
    if function.op != "lambda" or function.reach or values[0].reach:
        raise ValueError(f"cannot apply {function} to {values[0]}")

    def visit(node: Term, depth: int) -> Term | None:
        if node.reach <= depth:
            return node
        return values[0] if node.op == "bound" else None

    return apply(_under_binders(function.args[0], visit), *values[1:])


def function(hint: str, op: str, body: Callable[[Term], Term]) -> Term:
    """The λ whose value at a variable of kind `op` is `body(variable)`."""
    variable = fresh(hint, op)
    return bind(variable, body(variable))


def variable_kind(binder: Term) -> str:
    """Whether the variables that `binder` binds are `real` or `integer`."""
    over_reals = {"eventually", "converges", "diverges", "limit", "integral", "expect", "tends", "derivative"}
    return "real" if binder.op in over_reals or binder.op.endswith("_real") else "integer"


def map_args(term: Term, change: Callable[[Term], Term]) -> Term:
    """Change each argument. A λ is opened at a fresh variable, so `change` sees no loose index."""

    def argument(arg: Term) -> Term:
        if arg.op != "lambda":
            return change(arg)
        return function(arg.data, variable_kind(term), lambda variable: argument(apply(arg, variable)))

    return term.with_args([argument(arg) for arg in term.args])


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Replace symbols by name, all at once. A symbol with k arguments takes k nested λs."""
    done: dict[Term, Term] = {}

    def walk(node: Term) -> Term:
        if node.names.isdisjoint(values):
            return node
        if node not in done:
            result = map_args(node, walk)
            if node.op in SYMBOLS and node.data in values:
                result = apply(values[node.data], *result.args)
            done[node] = result
        return done[node]

    if term.op == "lambda":
        return map_args(Term("forall_real", term), walk).args[0]
    return walk(term)

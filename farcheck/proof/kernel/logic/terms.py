"""The kernel's expression tree. A term is built with its sort, or not at all.

Terms are never simplified, so `x/x` keeps its side condition. `sorts` lists the operators. The leaves are:

| Operator | `data` |
|---|---|
| `num` | A Fraction |
| `real`, `integer`, `point` | A symbol's name. With arguments, it is a family or an unknown function |
| `bound` | A de Bruijn index: how many λs lie between this variable and its own |

Inside a proof every operator is total. Outside its domain it has some fixed value, of which the kernel knows
only that x/0, an even root of a negative number and an empty minimum are 0. `conditions.defined` says where a
term stays inside the domains, and every verdict depends on that.
"""

from __future__ import annotations

import itertools
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NoReturn

from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.plain import Final
from farcheck.proof.kernel.logic.sorts import (
    NAMED_FUNCTION,
    OPERATORS,
    ROUNDING,
    Binding,
    Sort,
    SortError,
    mismatch,
)

SYMBOLS = frozenset({"real", "integer", "point"})
RELATIONS = frozenset({"eq", "le", "lt"})
CONNECTIVES = frozenset({"and", "or", "not", "implies", "iff"})

_LEAST_DATA = {"bound": 0, "pow": 0, "root": 2}
_WITH_DATA = {"num", "lambda", "integrable", *_LEAST_DATA, *SYMBOLS}
_OF_MATRICES = {op for op, each in OPERATORS.items() if Sort.MATRIX in (each.gives, *each.takes)}
_OF_SQUARE_MATRICES = {"matrix_inverse", "general_inverse", "trace", "matrix_definite", "matrix_semidefinite"}
_VARIABLE_SORTS = (Sort.REAL, Sort.INTEGER, Sort.POINT)
_NO_NAMES: frozenset[Any] = frozenset()
_known: weakref.WeakValueDictionary[tuple[object, ...], Term] = weakref.WeakValueDictionary()
_lock = threading.RLock()


class _Serials:
    """Numbers the names of new symbols, such as `x#12`, above all that this process has seen.

    The terms of a record come from another process. A new symbol with one of their names would capture it.
    """

    highest = 0

    @classmethod
    def note(cls, name: str) -> None:
        _, mark, serial = name.rpartition("#")
        if mark and serial.isdecimal():
            with _lock:
                cls.highest = max(cls.highest, int(serial))


def unused_name(hint: str) -> str:
    """A name that no symbol has had in this process."""
    with _lock:
        _Serials.highest += 1
        return f"{hint.partition('#')[0]}#{_Serials.highest}"


class Term(Final):
    """An immutable node. Equal terms are one object, so comparing and hashing cost nothing."""

    __slots__ = ("__weakref__", "args", "data", "loose", "names", "op", "shape", "sort", "variable")
    op: str
    args: tuple[Term, ...]
    data: Any
    variable: Sort
    """The sort of the variable, in a `lambda` or a `bound`."""
    sort: Sort
    shape: tuple[Term, Term]
    """The numbers of rows and columns. Only a matrix has them."""
    names: frozenset[str]
    """The symbols that occur in the term."""
    loose: tuple[Sort | None, ...]
    """The sorts of the variables of enclosing λs that the term refers to, innermost first. Mostly empty."""

    def __new__(
        cls, op: str, *args: Term, data: Fraction | int | str | None = None, variable: Sort = Sort.REAL
    ) -> Term:
        key = (op, args, data, variable)
        if (term := _known.get(key)) is not None:
            return term
        # Nearly all work on terms builds new ones, so this one check makes it observe the deadline.
        seconds_left()
        if data is not None or variable is not Sort.REAL or op in _WITH_DATA:
            _check_data(op, data, variable)
        names = _NO_NAMES
        if op in SYMBOLS:
            names = frozenset([data])
            _Serials.note(str(data))
        for arg in args:
            if not arg.names <= names:
                names = names | arg.names if names else arg.names
        term, assign = super().__new__(cls), object.__setattr__
        assign(term, "op", op)
        assign(term, "args", args)
        assign(term, "data", data)
        assign(term, "variable", variable)
        assign(term, "names", names)
        assign(term, "sort", _sort(term))
        assign(term, "loose", _loose(term))
        if op in _OF_MATRICES:
            shape = _shape(term)
            if term.sort is Sort.MATRIX:
                assign(term, "shape", shape)
        with _lock:
            return _known.setdefault(key, term)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms are immutable")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("terms are immutable")

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value; compare it with TRUE, FALSE or None by `is`")

    def __reduce__(self) -> tuple[object, ...]:
        return _revive, (self.op, self.args, self.data, self.variable)

    def __repr__(self) -> str:
        head = self.op if self.data is None else f"{self.op}:{self.data}"
        if self.op in SYMBOLS or self.op == "num":
            head = str(self.data)
        return f"{head}({', '.join(map(repr, self.args))})" if self.args else head

    def with_args(self, args: Iterable[Term]) -> Term:
        """The same operator applied to other arguments."""
        return Term(self.op, *args, data=self.data, variable=self.variable)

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


def _revive(op: str, args: tuple[Term, ...], data: Fraction | int | str | None, variable: Sort) -> Term:
    return Term(op, *args, data=data, variable=variable)


def _check_data(op: str, data: object, variable: Sort) -> None:
    if op in _LEAST_DATA:
        right = type(data) is int and data >= _LEAST_DATA[op]
    elif op == "integrable":
        right = data in ("integral", "expect")
    elif op in SYMBOLS or op == "lambda":
        right = isinstance(data, str)
    else:
        right = isinstance(data, Fraction) if op == "num" else data is None
    allowed = _VARIABLE_SORTS if op in ("lambda", "bound") else (Sort.REAL,)
    if not right or not any(variable is sort for sort in allowed):
        raise SortError(f"`{op}` cannot have the data {data!r} and a variable of the sort {variable}")


def _sort(term: Term) -> Sort:
    """Check the sorts of a new term's arguments, and return its own."""
    op, args = term.op, term.args
    if op in SYMBOLS:
        for arg in args:
            if arg.sort not in _VARIABLE_SORTS:
                raise mismatch(term.data, arg.sort, Sort.REAL)
        return Sort(op)
    if op == "num" and not args:
        return Sort.INTEGER if term.data.denominator == 1 else Sort.REAL
    if op == "bound" and not args:
        return term.variable
    if op == "lambda" and len(args) == 1:
        return Sort.FUNCTION
    if op == "neg" and len(args) == 1 and args[0].op == "infinity":
        return Sort.INFINITY
    if (
        op == "eq"
        and len(args) == 2
        and any(a.op == "limit" and b.sort is Sort.INFINITY for a, b in (args, args[::-1]))
    ):
        return Sort.FORMULA
    takes, gives, repeats = OPERATORS.get(op, NAMED_FUNCTION)
    if op in ("num", "bound") or (not repeats and len(args) != len(takes)):
        raise SortError(f"`{op}` cannot have {len(args)} arguments")
    for arg, wanted in zip(args, itertools.cycle(takes)):
        if arg.sort is not wanted:
            _check_argument(op, arg, wanted)
    if gives is Sort.INTEGER and any(arg.sort is not Sort.INTEGER for arg in args):
        return Sort.REAL
    return Sort.INTEGER if op in ROUNDING else gives


def _check_argument(op: str, arg: Term, wanted: Sort | Binding) -> None:
    if isinstance(wanted, Binding):
        for variable in wanted.variables:
            if arg.op != "lambda" or variable not in (None, arg.variable):
                raise SortError(f"{op} needs a variable to bind, of the sort {variable or Sort.REAL}")
            arg = arg.args[0]
        wanted = wanted.body
    if not arg.sort.fits(wanted):
        raise mismatch(op, arg.sort, wanted)


def _loose(term: Term) -> tuple[Sort | None, ...]:
    """Check that a new term uses each variable with one sort, and list those that it does not bind."""
    if term.op == "bound":
        return (*[None] * term.data, term.variable)
    loose: tuple[Sort | None, ...] = (term.variable,) if term.op == "lambda" else ()
    for arg in term.args:
        if arg.loose and arg.loose != loose:
            pairs = list(itertools.zip_longest(loose, arg.loose))
            if any(a and b and a is not b for a, b in pairs):
                raise SortError("a variable is used with two different sorts")
            loose = tuple(a or b for a, b in pairs)
    return loose[1:] if term.op == "lambda" else loose


def _shape(term: Term) -> tuple[Term, Term]:
    """Check the shapes of a new term's arguments, and return its own in case it is a matrix."""
    shapes = [arg.shape for arg in term.args if arg.sort is Sort.MATRIX]
    match term.op, shapes:
        case "matrix", _:
            return term.args[0], term.args[1]
        case "identity", _:
            return term.args[0], term.args[0]
        case "transpose", [(rows, columns)]:
            return columns, rows
        case "matrix_mul", [(rows, inner), (same, columns)] if inner is same:
            return rows, columns
        case "matrix_add" | "matrix_eq" | "scale" | "entry", _ if len(set(shapes)) == 1:
            return shapes[0]
        case op, [(rows, columns)] if op in _OF_SQUARE_MATRICES:
            if rows is not columns:
                raise SortError("the matrix must be square")
            return rows, columns
    raise SortError("these matrices have different shapes, where matching shapes are needed")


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
    return term.sort is Sort.INTEGER


def equal(left: Term, right: Term) -> Term:
    """That two numbers are equal, or that two formulas are equivalent."""
    return Term("iff" if left.sort is Sort.FORMULA else "eq", left, right)


def conjuncts(*formulas: Term) -> list[Term]:
    """The parts of these formulas, with every `and` at the top taken apart."""
    parts = (conjuncts(*formula.args) if formula.op == "and" else [formula] for formula in formulas)
    return list(dict.fromkeys(itertools.chain.from_iterable(parts)))


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, arguments first. Those under a binder may have loose variables."""
    seen: set[Term] = set()

    def visit(term: Term) -> Iterator[Term]:
        if term not in seen:
            seen.add(term)
            for arg in term.args:
                yield from visit(arg)
            yield term

    for term in terms:
        yield from visit(term)

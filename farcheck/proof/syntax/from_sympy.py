"""Turn SymPy objects into terms, node for node. What SymPy has already simplified stays simplified."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import cycle

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import BooleanAtom
from sympy.matrices.expressions.matexpr import MatrixElement

from farcheck.proof.kernel.logic.binders import bind, fresh, function
from farcheck.proof.kernel.logic.sorts import NAMED_FUNCTION, OPERATORS, Binding, Sort
from farcheck.proof.kernel.logic.statement import Signature
from farcheck.proof.kernel.logic.terms import (
    ONE,
    PI,
    SYMBOLS,
    ZERO,
    Term,
    eq,
    le,
    lift,
    lt,
    negate,
    product_of,
    subterms,
)
from farcheck.proof.syntax.functions import NOTATIONS, UNRESERVED
from farcheck.proof.syntax.operators import Expr, Formula, FunctionSymbol, MatrixOperation, Operation
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.structures.calculus import UnknownFunction
from farcheck.proof.syntax.structures.constructs import CONSTRUCTS, Parameter
from farcheck.proof.syntax.structures.folding import squared
from farcheck.proof.syntax.structures.vectors import described, is_matrix
from farcheck.support.errors import InputError

MAX_DEPTH = 120
MAX_BITS = 12_000

_PLAIN = {
    **{each.sympy: name for name, each in NOTATIONS.items() if isinstance(each.sympy, type)},
    sp.Abs: "abs",
    sp.Ne: "ne",
    sp.Le: "le",
    sp.Lt: "lt",
    sp.Ge: "ge",
    sp.Gt: "gt",
    sp.Eq: "eq",
    sp.And: "and",
    sp.Or: "or",
    sp.Not: "not",
    sp.Implies: "implies",
    sp.Transpose: "transpose",
    sp.Inverse: "matrix_inverse",
    sp.Trace: "trace",
    sp.MatAdd: "matrix_add",
    sp.Identity: "identity",
    MatrixElement: "entry",
}
_SIGNS: dict[str, Callable[[Term], Term]] = {
    "zero": lambda x: eq(x, 0),
    "positive": lambda x: Term("gt", x, ZERO),
    "negative": lambda x: lt(x, 0),
    "nonnegative": lambda x: Term("ge", x, ZERO),
    "nonpositive": lambda x: le(x, 0),
    "nonzero": lambda x: negate(eq(x, 0)),
}
_BUILT_IN = {
    *NOTATIONS,
    *(alias for each in NOTATIONS.values() for alias in each.aliases),
    "abs",
    "max",
    "min",
    "sqrt",
    "root",
    "lim",
    "sum",
} - UNRESERVED
_REPEATING = {name for name, each in NOTATIONS.items() if each.spacing is not None}
_UNDERSTOOD = {"commutative", "real", "integer", "finite", *_SIGNS}


def convert(expr: Expr) -> Term:
    """The term for a SymPy object. A term is passed through."""
    return Converter().term(expr)


class _FoundAPoint(Exception):
    """A symbol that was read as a number has turned out to be a point, so the reading starts again."""


class Converter:
    """Converts, and collects in `assumed` what the free symbols were declared to satisfy.

    SymPy has one kind of symbol for numbers and points. A symbol is read as a point if an integral binds it,
    if `component` takes it, or if it stands where a function takes a point elsewhere. `signature` and
    `points` say what is known of that already.
    """

    def __init__(self, signature: Signature | None = None, points: Iterable[str] = ()) -> None:
        self.assumed: dict[Term, None] = {}
        known = (signature or {}).items()
        self.points: set[object] = {*points, *(name for name, each in known if each.sort is Sort.POINT)}
        """The names of the free points, and the quantifiers that bind one."""
        self._point_places = {
            (name, place)
            for name, each in known
            for place, sort in enumerate(each.arguments)
            if sort is Sort.POINT
        }
        self._bound: Mapping[Expr, tuple[Term, object]] = {}
        """For each bound symbol, its variable and what stands for its binder in `points`."""
        self._named: dict[str, Expr] = {}
        self._depth = 0
        self.has_chance = False
        """Whether a random variable or an expectation has been met, which needs a probability space."""
        self.symbol_names: set[str] = set()
        """The names of the SymPy symbols that have been met, whether free or bound."""

    def together(self, exprs: Sequence[Expr]) -> list[Term]:
        """Convert several expressions, so that each learns from the others which symbols are points."""
        while True:
            known = len(self.points), len(self._point_places)
            with suppress(_FoundAPoint):
                terms = [self._term(expr) for expr in exprs]
                if known == (len(self.points), len(self._point_places)):
                    return self._with_chance(terms) if self.has_chance else terms

    def _with_chance(self, terms: Sequence[Term]) -> list[Term]:
        chance.require_other_names(self.symbol_names)
        return [chance.stated(term) for term in terms]

    def term(self, expr: Expr) -> Term:
        return self.together([expr])[0]

    def _as_point(self, expr: Expr) -> Term:
        if isinstance(expr, sp.Symbol):
            key = self._bound[expr][1] if expr in self._bound else expr.name
            if key is not None and key not in self.points:
                self.points.add(key)
                raise _FoundAPoint
        return self._term(expr)

    def _applied(self, name: str, expr: Expr, args: Sequence[Expr]) -> Term:
        if name in _BUILT_IN:
            raise InputError(
                f"an unknown function may not be called {name}, since it would be shown as the known one; "
                f"write the claim as text, or use farcheck's {name}"
            )
        terms = [
            self._as_point(arg) if (name, place) in self._point_places else self._term(arg)
            for place, arg in enumerate(args)
        ]
        self._point_places |= {(name, place) for place, term in enumerate(terms) if term.sort is Sort.POINT}
        return self._symbol(name, expr, *terms)

    def _term(self, expr: Expr) -> Term:
        if isinstance(expr, Term):
            if expr.loose:
                raise InputError("the term refers to a binder outside it")
            _check_names(*expr.names)
            return expr
        if isinstance(expr, bool | BooleanAtom):
            raise InputError(
                f"a statement collapsed to {expr} before it reached the checker; "
                "write it as text, or with Eq and symbols that have no assumptions"
            )
        if isinstance(expr, int | float | Fraction):
            expr = sp.sympify(expr)
        if not isinstance(expr, sp.Basic):
            raise InputError(f"expected a SymPy expression, not {type(expr).__name__}")
        if self._depth > MAX_DEPTH:
            raise InputError(f"the expression is nested more than {MAX_DEPTH} deep")
        self._depth += 1
        try:
            return self._matrix(expr) if isinstance(expr, sp.MatrixExpr) else self._scalar(expr)
        finally:
            self._depth -= 1

    def _scalar(self, expr: Expr) -> Term:
        if isinstance(expr, Operation | Formula):
            return self._operation(expr.args[0].name, expr.args[1:])
        if isinstance(expr, sp.Rational | sp.Float):
            return lift(_fraction(expr))
        if expr in (sp.pi, sp.E, sp.oo, -sp.oo):
            infinity = Term("infinity")
            return {sp.pi: PI, sp.E: Term("exp", ONE), sp.oo: infinity, -sp.oo: -infinity}[expr]
        if isinstance(expr, sp.Symbol):
            return self._bound[expr][0] if expr in self._bound else self._symbol(expr.name, expr)
        if isinstance(expr, AppliedUndef):
            return self._applied(expr.name, expr, expr.args)
        if isinstance(expr, sp.Indexed):
            return self._applied(expr.base.name, expr, expr.indices)
        if isinstance(expr, sp.Eq) and isinstance(expr.lhs, sp.MatrixExpr):
            return Term("matrix_eq", *map(self._term, expr.args))
        if type(expr) in _PLAIN and (type(expr) is not sp.log or len(expr.args) == 1):
            return Term(_PLAIN[type(expr)], *map(self._term, expr.args))
        return self._compound(expr)

    def _compound(self, expr: Expr) -> Term:
        if isinstance(expr, sp.Add):
            parts = sorted(expr.args, key=lambda x: (x.could_extract_minus_sign(), sp.default_sort_key(x)))
            return Term("add", *map(self._term, parts))
        if isinstance(expr, sp.Mul | sp.Pow):
            return self._product(sorted(sp.Mul.make_args(expr), key=sp.default_sort_key))
        if isinstance(expr, sp.Max | sp.Min):
            op = type(expr).__name__.lower()
            return reduce(lambda a, b: Term(op, b, a), map(self._term, expr.args))
        if isinstance(expr, sp.Equivalent) and len(expr.args) == 2:
            return Term("iff", *map(self._term, expr.args))
        if isinstance(expr, sp.re):  # SymPy writes |exp(x)| as exp(re(x)), and every variable is real
            return self._term(expr.args[0])
        if isinstance(expr, sp.Piecewise) and expr.args[-1].cond is sp.true:
            result = self._term(expr.args[-1].expr)
            for value, condition in reversed(expr.args[:-1]):
                result = Term("ite", self._term(condition), self._term(value), result)
            return result
        if isinstance(expr, sp.Limit) and expr.args[2] is sp.oo:
            return Term("limit", self._function(expr.args[1], Sort.REAL, expr.args[0], least=sp.oo))
        if isinstance(expr, sp.Sum) and all(len(span) == 3 for span in expr.limits):
            *inner, (index, low, high) = expr.limits
            body = self._function(
                index, Sort.INTEGER, sp.Sum(expr.function, *inner) if inner else expr.function, least=low
            )
            if low == 0:
                return Term("sum", self._term(high + 1), body)
            return Term("range_sum", self._term(low), self._term(high), body)
        raise InputError(f"the checker does not know {type(expr).__name__}, in {str(expr)[:80]}")

    def _product(self, factors: list[Expr]) -> Term:
        above: list[Term] = []
        below: list[Term] = []
        negative = False
        for factor in factors:
            if isinstance(factor, sp.Rational):
                negative ^= factor.p < 0
                if abs(factor.p) != 1:
                    above.append(lift(abs(factor.p)))
                if factor.q != 1:
                    below.append(lift(factor.q))
            elif isinstance(factor, sp.Pow) and _is_radical(factor):
                base, power, degree = self._term(factor.base), abs(factor.exp.p), factor.exp.q
                base = base if degree == 1 else Term("root", base, data=degree)
                is_squared_call = power == 2 and _is_call(factor.base)
                raised = squared(base) if is_squared_call else base if power == 1 else base**power
                (below if factor.exp.p < 0 else above).append(raised)
            elif (
                isinstance(factor, sp.Pow) and factor.exp.is_Float and _fraction(factor.exp).denominator == 1
            ):
                above.append(self._term(factor.base) ** int(_fraction(factor.exp)))
            elif isinstance(factor, sp.Pow):
                above.append(Term("rpow", *map(self._term, factor.args)))
            else:
                above.append(self._term(factor))
        result = product_of(above) / product_of(below) if below else product_of(above)
        return -result if negative else result

    def _matrix(self, expr: Expr) -> Term:
        if isinstance(expr, MatrixOperation):
            return self._operation(expr.args[0].name, expr.args[1:])
        rows, columns = map(self._term, expr.shape)
        if isinstance(expr, sp.FunctionMatrix):
            (row, column), body = expr.lamda.variables, expr.lamda.expr
            cells = self._function(
                row, Sort.INTEGER, body, lambda: self._function(column, Sort.INTEGER, body)
            )
            return Term("matrix", rows, columns, cells)
        if isinstance(expr, sp.MatrixSymbol | sp.ZeroMatrix | sp.OneMatrix):

            def cell(i: Term, j: Term) -> Term:
                if isinstance(expr, sp.MatrixSymbol):
                    return self._symbol(expr.name, expr, *([i] if columns is ONE else [i, j]))
                return ONE if isinstance(expr, sp.OneMatrix) else ZERO

            cells = function("i", "integer", lambda i: function("j", "integer", lambda j: cell(i, j)))
            return Term("matrix", rows, columns, cells)
        if isinstance(expr, sp.MatMul):
            matrices = [self._term(arg) for arg in expr.args if isinstance(arg, sp.MatrixExpr)]
            scalars = [arg for arg in expr.args if not isinstance(arg, sp.MatrixExpr)]
            product = reduce(lambda a, b: Term("matrix_mul", a, b), matrices)
            return Term("scale", self._term(sp.Mul(*scalars)), product) if scalars else product
        if type(expr) is sp.MatPow and isinstance(expr.exp, sp.Integer) and 0 < abs(expr.exp) <= 8:
            base = self._term(expr.base if expr.exp > 0 else sp.Inverse(expr.base))
            return reduce(lambda a, b: Term("matrix_mul", a, b), [base] * abs(int(expr.exp)))
        if type(expr) in _PLAIN:
            args = expr.args[:1] if isinstance(expr, sp.Inverse) else expr.args
            return Term(_PLAIN[type(expr)], *map(self._term, args))
        raise InputError(f"the checker does not know {type(expr).__name__}; use MatrixSymbol or table")

    def _operation(self, op: str, args: tuple[Expr, ...]) -> Term:
        if op == "call":
            construct = CONSTRUCTS[args[0].name]
            self.has_chance |= not {"random", "event"}.isdisjoint(construct.takes)
            return construct.build(*map(self._argument, args[1:], construct.takes))
        if op == "applied":
            return self._unknown_function(args[0])(self._term(args[1]))
        if op == "random":
            self.has_chance = True
            return chance.random(self._own_name(args[0].name))
        if op == "sqrt":
            return Term("root", *map(self._term, args), data=2)
        if op == "component":
            return Term(op, self._as_point(args[0]), *map(self._term, args[1:]))
        if op == "integrable":
            value = self._term(args[0])
            if value.op not in {"integral", "expect"}:
                raise InputError(
                    "Integrable takes an `integral` or an `expect`, not a number that may equal one"
                )
            return Term(op, *value.args, data=value.op)

        def argument(arg: Expr, wanted: Sort | Binding) -> Term:
            if not isinstance(wanted, Binding):
                return self._term(arg)
            _, variable, body = arg.args
            least = sp.oo if op in {"limit", "eventually"} else None
            return self._function(variable, wanted.variables[0], body, least=least)

        operator = OPERATORS.get(op, NAMED_FUNCTION)
        return Term(op, *map(argument, args, cycle(operator.takes)))

    def _argument(self, arg: Expr, kind: Parameter) -> Term | UnknownFunction | str:
        """An argument of one of the `CONSTRUCTS`."""
        if kind == "order":
            return str(arg.name)
        if kind == "function":
            return self._unknown_function(arg)
        term = self._term(arg)
        if kind != "value" and is_matrix(term) != (kind in {"vector", "matrix"}):
            raise InputError(f"{str(arg)[:80]} is {described(term)}, which cannot stand here in a call")
        return term

    def _unknown_function(self, expr: Expr) -> UnknownFunction:
        if not isinstance(expr, FunctionSymbol):
            raise InputError(f"{str(expr)[:80]} stands where a function from unknown_function is needed")
        function = UnknownFunction(self._own_name(expr.args[0].name), *map(self._term, expr.args[1:]))
        if self._named.setdefault(function.name, expr) != expr:
            raise InputError(f"two different symbols are both called {function.name}")
        return function

    def _own_name(self, name: str) -> str:
        """The name of a random variable or an unknown function, once it has been checked."""
        _check_names(name)
        if name in _BUILT_IN:
            raise InputError(f"{name} has a meaning already, so choose another name")
        self.symbol_names.add(name)
        return name

    def _function(
        self,
        symbol: Expr,
        sort: Sort | None,
        body: Expr,
        inner: Callable[[], Term] | None = None,
        least: Expr | None = None,
    ) -> Term:
        """The λ of `body` in `symbol`. With no `sort`, it is a real number unless the body uses it as a
        point.

        `least` is the first value in its range, and `inner` converts the body if that is a further λ.
        """
        if not isinstance(symbol, sp.Symbol):
            raise InputError(f"{symbol} cannot be bound, since it is no symbol")
        check_bound_declaration(symbol, sp.S.Zero if least is None and sort is Sort.INTEGER else least)
        self.symbol_names.add(symbol.name)
        key = (symbol, body) if sort is None else None
        variable = fresh(symbol.name, sort or (Sort.POINT if key in self.points else Sort.REAL))
        outer, self._bound = self._bound, {**self._bound, symbol: (variable, key)}
        try:
            value = self._term(body) if inner is None else inner()
        finally:
            self._bound = outer
        if symbol.is_integer and variable.sort is not Sort.INTEGER:
            # The limit of a sequence is that of the same formula in a real variable, if that formula has one.
            # These parts may behave differently between the whole numbers, as floor(n + 1/2) − n does.
            wild = (node for node in subterms(value) if node.op in SYMBOLS | _REPEATING and node.args)
            alternating = (power.base.is_negative and power.exp.has(symbol) for power in body.atoms(sp.Pow))
            if any(alternating) or any(variable.data in node.names for node in wild):
                raise InputError(f"{symbol} is declared whole, but would range over the reals here")
        return bind(variable, value)

    def _symbol(self, name: str, expr: Expr, *args: Term) -> Term:
        _check_names(name)
        _declared(expr)
        self.symbol_names.add(name)
        is_plain = isinstance(expr, sp.Symbol | sp.MatrixSymbol)
        is_bound_name = isinstance(expr, sp.Symbol) and any(each.name == name for each in self._bound)
        if is_bound_name or (is_plain and self._named.setdefault(name, expr) != expr):
            raise InputError(f"two different symbols are both called {name}")
        sort = "integer" if expr.is_integer else "real"
        symbol = Term("point" if name in self.points and not args else sort, *args, data=name)
        for sign, formula in _SIGNS.items():
            if getattr(expr, f"is_{sign}", None) and not isinstance(expr, sp.MatrixExpr):
                if args:
                    raise InputError(f"state the sign of {name} as a hypothesis, not as an assumption")
                self.assumed[formula(symbol)] = None
                break
        return symbol


def check_bound_declaration(symbol: Expr, least: Expr | None) -> None:
    """Refuse what is declared of a bound symbol, unless it holds on its whole range, from `least` upwards.

    SymPy has simplified with the declaration, and the kernel would then take the result for the whole range.
    """
    declared = _declared(symbol)
    upwards = (
        {}
        if least is None
        else {
            "integer": True,
            "positive": least.is_extended_positive,
            "nonzero": least.is_extended_positive,
            "nonnegative": least.is_extended_nonnegative,
        }
    )
    if not all(upwards.get(each) for each in declared & {"integer", *_SIGNS}):
        scope = "all reals" if least is None else f"all values from {least} on"
        raise InputError(
            f"{symbol} would range over {scope} here, whatever it is declared to be; "
            "bind an index as (i, n), and state a sign with Implies"
        )


def _fraction(number: Expr) -> Fraction:
    """A float is the decimal that SymPy prints, unless that has lost digits; then it is its binary value."""
    floating = isinstance(number, sp.Float)
    bits = abs(number._mpf_[2]) + number._mpf_[3] if floating else max(abs(number.p), number.q).bit_length()
    if bits > MAX_BITS:
        raise InputError(f"a number is longer than the limit of {MAX_BITS:,} bits")
    if floating and sp.Float(str(number), precision=number._prec) == number:
        return Fraction(str(number))
    exact = sp.Rational(number)
    return Fraction(exact.p, exact.q)


def _check_names(*names: str) -> None:
    for name in names:
        if not name:
            raise InputError("a symbol needs a name")
        if "#" in name or "~" in name:
            raise InputError(f"a name may hold neither # nor ~, which mark the kernel's own: {name!r}")


def _declared(symbol: Expr) -> set[str]:
    """What was declared of a symbol or function. Whatever the kernel would lose is refused."""
    owner = symbol.base.label if isinstance(symbol, sp.Indexed) else symbol
    given = owner.func._kwargs if isinstance(owner, AppliedUndef) else getattr(owner, "_assumptions_orig", {})
    read = {key: True for key, value in given.items() if value and key in _UNDERSTOOD}
    if not given.items() <= sp.Symbol("x", **read).assumptions0.items():
        raise InputError(f"{symbol} must be real or whole, with at most a sign; state the rest as hypotheses")
    return set(read)


def _is_call(expr: Expr) -> bool:
    return isinstance(expr, Operation) and expr.args[0].name == "call"


def _is_radical(power: Expr) -> bool:
    """Whether a rational power is one of a real root. SymPy's odd root of a negative number is not real."""
    exponent = power.exp
    return isinstance(exponent, sp.Rational) and bool(
        exponent.q == 1 or exponent.q % 2 == 0 or power.base.is_nonnegative
    )

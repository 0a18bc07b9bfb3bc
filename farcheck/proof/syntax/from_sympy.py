"""Turn SymPy objects into terms, node for node. What SymPy has already simplified stays simplified."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import BooleanAtom
from sympy.matrices.expressions.matexpr import MatrixElement

from farcheck.proof.kernel.logic.terms import (
    ONE,
    PI,
    SYMBOLS,
    ZERO,
    Term,
    bind,
    eq,
    fresh,
    function,
    le,
    lift,
    lt,
    negate,
    product_of,
    subterms,
    variable_kind,
)
from farcheck.proof.syntax.operators import Expr, Formula, Operation
from farcheck.support.errors import InputError

MAX_DEPTH = 120
MAX_BITS = 12_000

_PLAIN = {
    **{getattr(sp, name): name for name in ("exp", "log", "asin", "tanh", "cosh", "sinh")},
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
_UNDERSTOOD = {"commutative", "real", "integer", "finite", *_SIGNS}


def convert(expr: Expr) -> Term:
    """The term for a SymPy object. A term is passed through."""
    return Converter().term(expr)


class Converter:
    """Converts, and collects in `assumed` what the free symbols were declared to satisfy."""

    def __init__(self) -> None:
        self.assumed: dict[Term, None] = {}
        self._bound: Mapping[Expr, Term] = {}
        self._named: dict[str, Expr] = {}
        self._depth = 0

    def term(self, expr: Expr) -> Term:
        if isinstance(expr, Term):
            if expr.reach:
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
            return self._bound[expr] if expr in self._bound else self._symbol(expr.name, expr)
        if isinstance(expr, AppliedUndef):
            return self._symbol(expr.name, expr, *map(self.term, expr.args))
        if isinstance(expr, sp.Indexed):
            return self._symbol(expr.base.name, expr, *map(self.term, expr.indices))
        if isinstance(expr, sp.Eq) and isinstance(expr.lhs, sp.MatrixExpr):
            return Term("matrix_eq", *map(self.term, expr.args))
        if type(expr) in _PLAIN and (type(expr) is not sp.log or len(expr.args) == 1):
            return Term(_PLAIN[type(expr)], *map(self.term, expr.args))
        return self._compound(expr)

    def _compound(self, expr: Expr) -> Term:
        if isinstance(expr, sp.Add):
            parts = sorted(expr.args, key=lambda x: (x.could_extract_minus_sign(), sp.default_sort_key(x)))
            return Term("add", *map(self.term, parts))
        if isinstance(expr, sp.Mul | sp.Pow):
            return self._product(sorted(sp.Mul.make_args(expr), key=sp.default_sort_key))
        if isinstance(expr, sp.Max | sp.Min):
            op = type(expr).__name__.lower()
            return reduce(lambda a, b: Term(op, b, a), map(self.term, expr.args))
        if isinstance(expr, sp.Equivalent) and len(expr.args) == 2:
            return Term("iff", *map(self.term, expr.args))
        if isinstance(expr, sp.re):  # SymPy writes |exp(x)| as exp(re(x)), and every variable is real
            return self.term(expr.args[0])
        if isinstance(expr, sp.Piecewise) and expr.args[-1].cond is sp.true:
            result = self.term(expr.args[-1].expr)
            for value, condition in reversed(expr.args[:-1]):
                result = Term("ite", self.term(condition), self.term(value), result)
            return result
        if isinstance(expr, sp.Limit) and expr.args[2] is sp.oo:
            return Term("limit", self._function(expr.args[1], "real", expr.args[0]))
        if isinstance(expr, sp.Sum) and all(len(span) == 3 for span in expr.limits):
            *inner, (index, low, high) = expr.limits
            body = self._function(index, "integer", sp.Sum(expr.function, *inner) if inner else expr.function)
            if low == 0:
                return Term("sum", self.term(high + 1), body)
            return Term("range_sum", self.term(low), self.term(high), body)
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
                base, power, degree = self.term(factor.base), abs(factor.exp.p), factor.exp.q
                base = base if degree == 1 else Term("root", base, data=degree)
                (below if factor.exp.p < 0 else above).append(base if power == 1 else base**power)
            elif (
                isinstance(factor, sp.Pow) and factor.exp.is_Float and _fraction(factor.exp).denominator == 1
            ):
                above.append(self.term(factor.base) ** int(_fraction(factor.exp)))
            elif isinstance(factor, sp.Pow):
                above.append(Term("rpow", *map(self.term, factor.args)))
            else:
                above.append(self.term(factor))
        result = product_of(above) / product_of(below) if below else product_of(above)
        return -result if negative else result

    def _matrix(self, expr: Expr) -> Term:
        rows, columns = map(self.term, expr.shape)
        if isinstance(expr, sp.FunctionMatrix):
            return Term(
                "matrix", rows, columns, self._function(expr.lamda.variables, "integer", expr.lamda.expr)
            )
        if isinstance(expr, sp.MatrixSymbol | sp.ZeroMatrix | sp.OneMatrix):

            def cell(i: Term, j: Term) -> Term:
                if isinstance(expr, sp.MatrixSymbol):
                    return self._symbol(expr.name, expr, *([i] if columns is ONE else [i, j]))
                return ONE if isinstance(expr, sp.OneMatrix) else ZERO

            cells = function("i", "integer", lambda i: function("j", "integer", lambda j: cell(i, j)))
            return Term("matrix", rows, columns, cells)
        if isinstance(expr, sp.MatMul):
            matrices = [self.term(arg) for arg in expr.args if isinstance(arg, sp.MatrixExpr)]
            scalars = [arg for arg in expr.args if not isinstance(arg, sp.MatrixExpr)]
            product = reduce(lambda a, b: Term("matrix_mul", a, b), matrices)
            return Term("scale", self.term(sp.Mul(*scalars)), product) if scalars else product
        if type(expr) is sp.MatPow and isinstance(expr.exp, sp.Integer) and 0 < abs(expr.exp) <= 8:
            base = self.term(expr.base if expr.exp > 0 else sp.Inverse(expr.base))
            return reduce(lambda a, b: Term("matrix_mul", a, b), [base] * abs(int(expr.exp)))
        if type(expr) in _PLAIN:
            args = expr.args[:1] if isinstance(expr, sp.Inverse) else expr.args
            return Term(_PLAIN[type(expr)], *map(self.term, args))
        raise InputError(f"the checker does not know {type(expr).__name__}; use MatrixSymbol or table")

    def _operation(self, op: str, args: tuple[Expr, ...]) -> Term:
        def argument(arg: Expr) -> Term:
            if isinstance(arg, Operation) and arg.args[0].name == "lambda":
                if op.endswith("_real") and _declared(arg.args[1]) & {"integer", *_SIGNS}:
                    raise InputError(
                        f"{arg.args[1]} would range over all reals here, whatever it is declared to be; "
                        "bind an index as (i, n), and state a sign with Implies"
                    )
                return self._function(arg.args[1], variable_kind(Term(op)), arg.args[2])
            return self.term(arg)

        terms = list(map(argument, args))
        return Term("root", *terms, data=2) if op == "sqrt" else Term(op, *terms)

    def _function(self, variables: Expr, kind: str, body: Expr) -> Term:
        first, *others = variables if isinstance(variables, tuple | sp.Tuple) else [variables]
        if not isinstance(first, sp.Symbol):
            raise InputError(f"{first} cannot be bound, since it is no symbol")
        widened = "integer" in _declared(first) and kind == "real"
        variable, outer = fresh(first.name, kind), self._bound
        self._bound = {**outer, first: variable}
        try:
            value = self._function(tuple(others), kind, body) if others else self.term(body)
        finally:
            self._bound = outer
        unknown = (node for node in subterms(value) if node.op in SYMBOLS and node.args)
        alternating = (
            (power.base.is_negative and power.exp.has(first) for power in body.atoms(sp.Pow))
            if widened
            else ()
        )
        if any(alternating) or (widened and any(variable.data in node.names for node in unknown)):
            raise InputError(f"{first} is declared whole, but would range over the reals here")
        return bind(variable, value)

    def _symbol(self, name: str, expr: Expr, *args: Term) -> Term:
        _check_names(name)
        _declared(expr)
        if isinstance(expr, sp.Symbol | sp.MatrixSymbol) and self._named.setdefault(name, expr) != expr:
            raise InputError(f"two different symbols are both called {name}")
        symbol = Term("integer" if expr.is_integer else "real", *args, data=name)
        for sign, formula in _SIGNS.items():
            if getattr(expr, f"is_{sign}", None) and not isinstance(expr, sp.MatrixExpr):
                if args:
                    raise InputError(f"state the sign of {name} as a hypothesis, not as an assumption")
                self.assumed[formula(symbol)] = None
                break
        return symbol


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


def _is_radical(power: Expr) -> bool:
    """Whether a rational power is one of a real root. SymPy's odd root of a negative number is not real."""
    exponent = power.exp
    return isinstance(exponent, sp.Rational) and bool(
        exponent.q == 1 or exponent.q % 2 == 0 or power.base.is_nonnegative
    )

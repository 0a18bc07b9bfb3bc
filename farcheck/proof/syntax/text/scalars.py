"""Reads numbers, and statements about them, from the syntax tree of a text.

Python's `ast` supplies the precedence of the operators. It sees each name and number as `_`.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial, reduce
from itertools import pairwise
from math import prod
from typing import Literal, NamedTuple

from farcheck.proof.kernel.logic.binders import bind, substitute
from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import (
    FALSE,
    ONE,
    PI,
    TRUE,
    Term,
    lift,
    subterms,
)
from farcheck.proof.syntax.functions import NOTATIONS, UNRESERVED
from farcheck.proof.syntax.text.tokens import LIMITS, MAX_NESTING, Token, located, tokenize
from farcheck.support.errors import InputError
from farcheck.support.text import counted

MAX_DIGITS = 1_000
MAX_EXPONENT = 10_000
MAX_DEGREE = 100_000
"""Of a term as a polynomial, a number counting once for each of its bits."""

Kind = Literal["statement", "number", "value"]
"""A value is a number, a vector or a matrix."""
INFINITY = Term("infinity")

_CONSTANTS = {"pi": PI, "π": PI, "True": TRUE, "False": FALSE}
INFINITIES = frozenset({"oo", "inf", "Inf", "infty", "infinity", "Infinity", "∞"})
_COMPARISONS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
_RELATIONS = {op.title(): op for op in _COMPARISONS.values()}
_CONNECTIVES = {"And": "and", "Or": "or", "Not": "not", "Implies": "implies", "Equivalent": "iff"}
_EXTREMA = {"max": "max", "Max": "max", "min": "min", "Min": "min"}
_PLAIN = [*NOTATIONS, "abs"]
_ALIASES = {"Abs": "abs"} | {alias: name for name, each in NOTATIONS.items() for alias in each.aliases}
_FUNCTIONS: dict[str, Callable[[Term], Term]] = {
    **{name: partial(Term, _ALIASES.get(name, name)) for name in [*_PLAIN, *_ALIASES]},
    **dict.fromkeys(["sqrt", "√"], partial(Term, "root", data=2)),
    "log1p": lambda x: Term("log", ONE + x),
    "expm1": lambda x: Term("exp", x) - 1,
    "logit": lambda x: Term("log", x / (ONE - x)),
    "log2": lambda x: Term("log", x) / Term("log", lift(2)),
    "log10": lambda x: Term("log", x) / Term("log", lift(10)),
}
CALLABLE = frozenset(
    {*_FUNCTIONS, *_EXTREMA, *_RELATIONS, *_CONNECTIVES, *LIMITS, "Rational", "pow", "Pow", "root"}
)
"""The names that may stand before arguments."""
TWO_USES = frozenset({"σ", "Φ", "Phi", "logit", *UNRESERVED})
"""The functions whose names are also common for variables. One claim may use each in only one way."""
RESERVED = frozenset({*_CONSTANTS, *INFINITIES, *_FUNCTIONS, *_EXTREMA, *LIMITS} - TWO_USES)
"""The names that are never variables."""


class NameUses(NamedTuple):
    """How a text uses the names that can mean two things."""

    euler: bool
    """Whether `e` is the base of a power. It is then Euler's number throughout the text."""
    functions: frozenset[str]
    """Those of `TWO_USES` that are called."""
    variables: frozenset[str]
    """Those that stand without arguments, whether free or bound."""


def name_uses(text: str) -> NameUses:
    tokens = tokenize(text)
    spelt = " ".join(token.text if token.kind else token.python for token in tokens)
    following = [*(token.python for token in tokens[1:]), ""]
    uses = [
        (token.text, after) for token, after in zip(tokens, following, strict=False) if token.text in TWO_USES
    ]
    return NameUses(
        euler=re.search(r"(?<!\S)e \*\*|(?<![\w√] )\( e \) \*\*", spelt) is not None,
        functions=frozenset(name for name, after in uses if after == "("),
        variables=frozenset(name for name, after in uses if after != "("),
    )


class ScalarReader:
    """Turns the nodes of Python's syntax tree into terms, looking up what each `_` stood for."""

    def __init__(self, text: str, tokens: list[Token], after: Term | None) -> None:
        self.text, self.tokens, self.after, self.euler = text, tokens, after, name_uses(text).euler
        self.depth = 0
        self.degrees: dict[Term, int] = {}
        # The middle of a chain belongs to two relations. Reading it twice would double at each level.
        self.terms: dict[ast.expr, Term] = {}

    def error(self, node: ast.expr, problem: str) -> InputError:
        return located(self.text, self.tokens[node.lineno - 1].place, problem)

    def leaf(self, node: ast.expr, kind: str = "name") -> str | None:
        """The text of the node's token, if the node is a single token of this kind."""
        token = self.tokens[node.lineno - 1]
        return token.text if isinstance(node, ast.Name) and token.kind == kind else None

    def read(self, node: ast.expr, kind: Kind | None = "number") -> Term:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(node, f"Operations are nested deeper than the limit of {MAX_NESTING}")
        if node not in self.terms:
            self.terms[node] = self.convert(node)
        term = self.terms[node]
        self.depth -= 1
        if kind == "statement" and term.sort is not Sort.FORMULA:
            raise self.error(node, "A statement is needed here, such as an equation or an inequality")
        if kind in {"number", "value"} and term.sort is Sort.FORMULA:
            raise self.error(node, "A number is needed here, not a statement")
        if self.degree(term) > MAX_DEGREE:
            raise self.error(
                node, f"This is too large: its degree or bit length passes the limit of {MAX_DEGREE:,}"
            )
        return term

    def degree(self, term: Term) -> int:
        """The term's degree as a polynomial, in which a number counts once for each of its bits."""
        if term not in self.degrees:
            parts = [self.degree(arg) for arg in term.args]
            own = max(map(abs, term.data.as_integer_ratio())).bit_length() if term.op == "num" else 1
            grows = term.op in {"mul", "div"} or (term.op == "add" and not term.names)
            combined = sum(parts) if grows else max(parts, default=own)
            self.degrees[term] = combined * (term.data if term.op == "pow" else 1)
        return self.degrees[term]

    def convert(self, node: ast.expr) -> Term:
        match node:
            case ast.Name():
                return self.atom(node)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.read(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return -self.read(operand)
            case ast.UnaryOp(ast.Not(), operand):
                return Term("not", self.read(operand, "statement"))
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self.flattened(node, "add", (ast.Add, ast.Sub))
            case ast.BinOp(op=ast.Mult()):
                return self.flattened(node, "mul", (ast.Mult,))
            case ast.BinOp(left, ast.Div(), right):
                return self.read(left) / self.read(right)
            case ast.BinOp(left, ast.Pow(), right):
                return self.power(left, right)
            case ast.BoolOp(op, values):
                return Term(
                    "and" if isinstance(op, ast.And) else "or", *(self.read(v, "statement") for v in values)
                )
            case ast.IfExp(test, body, orelse):
                return Term("ite", self.read(test, "statement"), self.read(body), self.read(orelse))
            case ast.Compare(left, ops, rest):
                links = [
                    self.relation(_COMPARISONS[type(op)], *pair)
                    for op, pair in zip(ops, pairwise([left, *rest]), strict=True)
                ]
                return links[0] if len(links) == 1 else Term("and", *links)
            case ast.Call(function, args, []) if name := self.leaf(function):
                return self.call(node, name, args)
            case ast.Call():
                raise self.error(node, "This is not a function. Write a product with *")
            case ast.Tuple([_, _, *_] as parts):
                return self.conjunction(parts)
        raise self.error(node, "This is not expected here")

    def atom(self, node: ast.Name) -> Term:
        if self.after is not None and self.leaf(node, "after") is not None:
            return self.after
        if digits := self.leaf(node, "number"):
            mantissa, _, exponent = digits.lower().partition("e")
            if len(digits) > MAX_DIGITS or len(mantissa) + abs(int(exponent or 0)) > MAX_DIGITS:
                raise self.error(node, f"This number has more than the limit of {MAX_DIGITS:,} digits")
            return lift(Fraction(digits))
        name = self.leaf(node)
        if name is None or name in INFINITIES:
            raise self.error(node, "This can only say where a limit is taken or what it equals")
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name in RESERVED:
            raise self.error(node, f"{name} is a function, so it needs arguments in brackets")
        return Term("exp", ONE) if name == "e" and self.euler else Term("real", data=name)

    def conjunction(self, parts: list[ast.expr]) -> Term:
        """Statements between commas. `0 < p, q < 1` is refused, since it often means bounds on both."""
        terms = [self.read(part, "statement") for part in parts]
        for node, (first, second) in zip(parts[1:], pairwise(terms), strict=True):
            if {first.op, second.op} <= {"lt", "le"} or {first.op, second.op} <= {"gt", "ge"}:
                (bound, p), q = first.args, second.args[0]
                if not bound.names and p.op == q.op == "real" and p.data not in second.names:
                    raise self.error(
                        node, "The comma has two readings. Give each variable its own bounds, joined by `and`"
                    )
        return Term("and", *terms)

    def flattened(self, node: ast.expr, op: str, kinds: tuple[type, ...]) -> Term:
        """Read a run of sums or of products as one node, so that a long run is not deeply nested."""
        first, rest = self.operands(node, kinds)
        others = (-self.read(n.right) if isinstance(n.op, ast.Sub) else self.read(n.right) for n in rest)
        return Term(op, self.read(first), *others)

    def operands(self, node: ast.expr, kinds: tuple[type, ...]) -> tuple[ast.expr, list[ast.BinOp]]:
        """The first operand of a run, and for each further one the node that has it on the right."""
        rest = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, kinds):
            rest.append(node)
            node = node.left
        return node, rest[::-1]

    def power(self, base: ast.expr, exponent: ast.expr) -> Term:
        if self.leaf(base) == "e" and self.euler:
            return Term("exp", self.read(exponent))
        below, above = self.read(base), self.read(exponent)
        if above.sort is Sort.INTEGER and any(part.op == "integer" for part in subterms(above)):
            return Term("whole_power", below, above)
        value = rational(above)
        if value is not None and abs(value) > MAX_EXPONENT:
            raise self.error(exponent, f"This exponent is beyond the limit of {MAX_EXPONENT:,}")
        return (
            below ** int(value)
            if value is not None and value.denominator == 1
            else Term("rpow", below, above)
        )

    def call(self, node: ast.expr, name: str, args: list[ast.expr]) -> Term:
        match name, args:
            case _, [x] if name in _FUNCTIONS:
                return _FUNCTIONS[name](self.read(x))
            case "log", [x, base]:
                return Term("log", self.read(x)) / Term("log", self.read(base))
            case "Rational", [above, below]:
                return self.read(above) / self.read(below)
            case "pow" | "Pow", [base, exponent]:
                return self.power(base, exponent)
            case "root", [x, degree]:
                value = rational(self.read(degree))
                if value is None or value.denominator != 1 or not 2 <= value <= MAX_EXPONENT:
                    raise self.error(
                        degree, f"The degree of a root is a whole number from 2 to {MAX_EXPONENT:,}"
                    )
                return Term("root", self.read(x), data=int(value))
            case _, [_, _, *_] if name in _EXTREMA and len(args) <= MAX_NESTING:
                return reduce(partial(Term, _EXTREMA[name]), map(self.read, args))
            case _, [left, right] if name in _RELATIONS:
                return self.relation(_RELATIONS[name], left, right)
            case ("Not", [_]) | ("Implies" | "Equivalent", [_, _]) | ("And" | "Or", [_, *_]):
                return Term(_CONNECTIVES[name], *(self.read(arg, "statement") for arg in args))
            case _ if name in LIMITS:
                if len(sides := self.limits(node, args)) > 1:
                    raise self.error(
                        node, "A two-sided limit can only be set equal to a value. Name a side, as in 0+"
                    )
                return sides[0]
        if name in CALLABLE:
            raise self.error(node, f"{name} cannot take {counted(len(args), 'argument')}")
        known = ", ".join([*_PLAIN, "sqrt", "max", "min", "lim"])
        advice = f"Write a product with *, or add the assumption `{name}: function`"
        raise self.error(node, f"{name} is none of the functions {known}. {advice}")

    def infinity(self, node: ast.expr) -> Term | None:
        if isinstance(node, ast.UnaryOp) and self.leaf(node.operand) in INFINITIES:
            return {ast.UAdd: INFINITY, ast.USub: -INFINITY}.get(type(node.op))
        return INFINITY if self.leaf(node) in INFINITIES else None

    def is_about_a_limit(self, side: ast.expr) -> bool:
        """Whether this side of a relation is oo or a limit, which may have no meaning by itself."""
        return self.infinity(side) is not None or (
            isinstance(side, ast.Call) and self.leaf(side.func) in LIMITS
        )

    def relation(self, op: str, left: ast.expr, right: ast.expr) -> Term:
        for node, other in [(left, right), (right, left)]:
            if (
                op == "eq"
                and isinstance(node, ast.Call)
                and self.leaf(node.func) in LIMITS
                and not node.keywords
            ):
                value = self.read(other) if (infinite := self.infinity(other)) is None else infinite
                sides = [
                    Term("eq", *([s, value] if node is left else [value, s]))
                    for s in self.limits(node, node.args)
                ]
                return sides[0] if len(sides) == 1 else Term("and", *sides)
        return Term(op, self.read(left), self.read(right))

    def limits(self, node: ast.expr, args: list[ast.expr]) -> list[Term]:
        """The limit from each side that is asked for, rewritten as one at +∞."""
        side = self.leaf(args[3], "side") if len(args) == 4 else "+-"
        if len(args) not in {3, 4} or side is None:
            raise self.error(node, "Write a limit as lim(f, x -> oo), lim(f, x -> 0+) or Limit(f, x, oo)")
        body, x = self.read(args[0]), self.read(args[1])
        if x.op != "real" or x.args:
            raise self.error(args[1], "A limit needs a variable here")
        if (infinite := self.infinity(args[2])) is not None:
            paths = [x if infinite is INFINITY else -x]
        elif x.data in (point := self.read(args[2])).names:
            raise self.error(args[2], f"The point of a limit cannot depend on {x.data}")
        else:
            steps = [ONE / x if sign == "+" else -(ONE / x) for sign in side]
            paths = steps if point is lift(0) else [point + step for step in steps]
            may_drop = x.data not in body.names or any(part.op == "ite" for part in subterms(body))
            if may_drop and _may_fail(point):
                body += lift(0) * point  # keeps the point's side conditions
        return [Term("limit", bind(x, substitute(body, {x.data: path}))) for path in paths]


def _may_fail(term: Term) -> bool:
    """Whether a number may be undefined, or rest on a limit that does not exist."""
    return defined(term) is not TRUE or any(part.op == "limit" for part in subterms(term))


@lru_cache(maxsize=1 << 12)
def rational(term: Term) -> Fraction | None:
    """The value of plain arithmetic on numbers. The limit on the degree keeps it short."""
    if term.op == "num":
        return Fraction(term.data)
    values = [value for value in map(rational, term.args) if value is not None]
    if len(values) < len(term.args):
        return None
    match term.op, values:
        case "add", _:
            return sum(values, Fraction(0))
        case "mul", _:
            return prod(values, start=Fraction(1))
        case "neg", [x]:
            return -x
        case "div", [x, y] if y:
            return x / y
        case "pow", [x] if x or term.data:
            return x ** int(term.data)
    return None

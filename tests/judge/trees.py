"""The judge's own expression trees and statements, and a reader that builds trees from Python syntax.

A binder takes its variable first, as in `sum(i, n, a(i))`, `forall(x, x > 0)` and `slope(t, t**2, x)`. The
steps of a proof are trees too, and are written as farcheck's steps are.
"""

import ast
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise

WHOLE_NAMES = frozenset("ijklmndr")
FUNCTIONS = frozenset(
    {
        "exp",
        "log",
        "sqrt",
        "cbrt",
        "sigmoid",
        "Phi",
        "asin",
        "tanh",
        "cosh",
        "sinh",
        "softplus",
        "relu",
        "abs",
        *("sin", "cos", "tan", "atan", "erf", "floor", "ceil", "sign"),
    }
)
RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
LIMITS = frozenset({"lim", "lim_at_minus_infinity", "lim_from_above", "lim_from_below"})
BINDERS = {
    **dict.fromkeys([*LIMITS, "slope", "forall", "exists", "eventually", "function"], ((0,), 1)),
    **dict.fromkeys(["sum", "least", "every", "some", "expect", "integral"], ((0,), 2)),
    "sum_between": ((0,), 3),
    "table": ((0, 2), 4),
}
"""For each binder, the places of its variables among its arguments, and the place of its body."""
STEPS = frozenset(
    {"Have", "Chain", "Use", "Let", "Obtain", "Termwise", "Induct", "Approach", "Near", "Quadratic"}
    | {"ByQuadratic", "Multiply", "MeanValue", "Enclose"}
)
_OTHER_OPERATORS = frozenset(
    {"max", "min", "implies", "iff", "component", "integrable", "matrix", "identity", "plus", "scale"}
    | {
        "transpose",
        "inverse",
        "trace",
        "entry",
        "same",
        "definite",
        "semidefinite",
        "Define",
        "Lemma",
        "fact",
    }
)
_SYNTAX = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.MatMult: "times",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
    ast.USub: "negative",
    ast.List: "list",
    ast.Tuple: "pair",
}


@dataclass(frozen=True)
class Tree:
    """An operator and its arguments. `value` is a number, a symbol's name, or a whole exponent."""

    op: str
    args: tuple["Tree", ...] = ()
    value: Fraction | int | str | None = None

    def walk(self):
        yield self
        for arg in self.args:
            yield from arg.walk()

    def with_args(self, args):
        return replace(self, args=tuple(args))

    def replaced(self, old, new):
        """The tree with `new` wherever `old` stands, even under a binder."""
        return new if self == old else self.with_args(arg.replaced(old, new) for arg in self.args)

    @cached_property
    def free(self):
        """One use of each free symbol, by name."""
        places, body = BINDERS.get(self.op, ((), None))
        bound = {self.args[place].value for place in places}
        uses = {self.value: self} if self.op in {"symbol", "matrix"} else {}
        for place, arg in enumerate(self.args):
            if place not in places:
                uses |= {name: use for name, use in arg.free.items() if place != body or name not in bound}
        return uses


def number(value):
    return Tree("number", value=Fraction(value))


def symbol(name, *args):
    return Tree("symbol", args, name)


def conjuncts(*formulas):
    return [part for each in formulas for part in (conjuncts(*each.args) if each.op == "and" else [each])]


@dataclass(frozen=True)
class Conjecture:
    """A statement with its proof. Two are equal if they state the same, whatever their proofs are."""

    goal: Tree
    assume: tuple[Tree, ...] = ()
    define: tuple[Tree, ...] = ()
    """Each is `Define(symbol, value, (index, size), …)`."""
    proof: tuple[Tree, ...] = field(default=(), compare=False)
    printed: tuple[Tree, ...] = field(default=(), compare=False)
    witnesses: tuple[dict, ...] = field(default=(), compare=False)
    witnesses_use: tuple[Tree, ...] = field(default=(), compare=False)
    """The facts that each witness cites."""
    as_text: bool = field(default=False, compare=False)
    """Whether the checker gets each formula as text where it can, and not from SymPy."""

    @cached_property
    def definitions(self):
        return {each.args[0].value: each for each in self.define}

    @cached_property
    def free(self):
        """One use of each symbol to which a point must give a value, by name."""
        uses = {}
        for definition in self.define:
            uses |= used_by(definition)
        for formula in (*self.assume, self.goal):
            uses |= formula.free
        return {name: uses[name] for name in sorted(uses) if name not in self.definitions}

    def reached(self, *formulas):
        """The definitions that the formulas use, directly or through others, in their order."""
        names = {name for formula in formulas for name in formula.free}
        for name, definition in reversed(self.definitions.items()):
            if name in names:
                names |= used_by(definition).keys()
        return tuple(definition for name, definition in self.definitions.items() if name in names)


def parameters(definition):
    head = definition.args[0]
    return [] if head.op == "matrix" else [each.value for each in head.args]


def used_by(definition):
    return {name: use for name, use in definition.free.items() if name not in parameters(definition)}


@cache
def read(text):
    """The tree for an expression in Python's syntax. A name that is no operator is a symbol."""
    return _from_syntax(ast.parse(text.strip(), mode="eval").body)


def _from_syntax(node):
    def built(op, *parts, value=None):
        return Tree(op, tuple(map(_from_syntax, parts)), value)

    match node:
        case ast.Constant(value):
            return number(str(value))
        case ast.Name("pi" | "oo" as name):
            return Tree(name)
        case ast.Name(name):
            return symbol(name)
        case ast.UnaryOp(ast.USub(), ast.Constant(value)):
            return number(str(-value))
        case ast.UnaryOp(op, operand):
            return built(_SYNTAX[type(op)], operand)
        case ast.BinOp(base, ast.Pow(), exponent):
            power = _from_syntax(exponent)
            if power.op == "number" and power.value.denominator == 1:
                return built("power", base, value=int(power.value))
            return built("real_power", base, exponent)
        case ast.BinOp(left, op, right):
            return built(_SYNTAX[type(op)], left, right)
        case ast.BoolOp(op, parts):
            return built(_SYNTAX[type(op)], *parts)
        case ast.IfExp(test, then, otherwise):
            return built("if", test, then, otherwise)
        case ast.Compare(left, ops, rest):
            pairs = zip(ops, pairwise([left, *rest]), strict=True)
            links = tuple(built(_SYNTAX[type(op)], *pair) for op, pair in pairs)
            return links[0] if len(links) == 1 else Tree("and", links)
        case ast.List(parts) | ast.Tuple(parts):
            return built(_SYNTAX[type(node)], *parts)
        case ast.Dict(keys, values):
            return Tree("mapping", tuple(built("pair", *pair) for pair in zip(keys, values, strict=True)))
        case ast.Call(ast.Name("matrix" | "fact" as op), [ast.Name(name), *shape]):
            return built(op, *shape, value=name)
        case ast.Call(ast.Name(name), args, keywords):
            if name not in {*FUNCTIONS, *BINDERS, *STEPS, *_OTHER_OPERATORS}:
                return built("symbol", *args, value=name)
            options = (built("keyword", each.value, value=each.arg) for each in keywords)
            return Tree(name, (*map(_from_syntax, args), *options))
    raise ValueError(f"cannot read {ast.unparse(node)}")

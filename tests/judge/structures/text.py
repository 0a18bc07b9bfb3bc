"""The judge's own reader and writer of the claim language. The writer varies its spellings at random.

A call is a tree whose operator is the function's name. A binder's arguments are its index, its body, and its
first and last index if those are written. A body `only(test, value)` is that of `value for i if test`.
"""

import ast
import re
from functools import cache
from itertools import pairwise

from tests.judge.trees import FUNCTIONS, RELATIONS, Tree, number, symbol

BINDERS = {"sum": "sum", "greatest": "max", "least": "min", "every": ""}
CLASSES = frozenset({"convex", "strongly_convex", "smooth", "lipschitz", "increasing", "differentiable"})
PROPERTIES = frozenset({"symmetric", "semidefinite", "definite"})
CHANCE = frozenset({"E", "Var", "P"})
NORMS = {"norm": "", "norm_1": "1", "norm_oo": "oo", "norm_fro": "fro"}
_CALLS = {
    *("dot", "softmax", "logsumexp", "transpose", "inv", "eye", "trace", "det", "lambda_min", "lambda_max"),
    *("grad", "diff", "max", "min", "norm", *FUNCTIONS, *CLASSES, *PROPERTIES),
}
_SYNTAX = {
    ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide", ast.Pow: "power",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
    ast.And: "and", ast.Or: "or", ast.Not: "not", ast.USub: "negative",
}  # fmt: skip
_INTO_PYTHON = [
    (r"\^", "**"),
    (r"(?<![<>!])=", "=="),
    (r"\.\.", "|"),
    (r"for all ", "for "),
    (r"for (\w+)\b(?! in)", r"for \1 in unsaid"),
]


@cache
def read(text):
    """The tree of a text. A name with arguments that is no operator becomes `apply`."""
    for pattern, replacement in _INTO_PYTHON:
        text = re.sub(pattern, replacement, text)
    return _tree(ast.parse(f"({text})", mode="eval").body)


def _tree(node):
    def built(op, *parts):
        return Tree(op, tuple(map(_tree, parts)))

    match node:
        case ast.Constant(value):
            return number(value)
        case ast.Name("I"):
            return Tree("eye", (symbol("n"),))
        case ast.Name(name):
            return symbol(name)
        case ast.UnaryOp(op, operand):
            return built(_SYNTAX[type(op)], operand)
        case ast.BinOp(base, ast.Pow(), ast.Name("T")):
            return built("transpose", base)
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
        case ast.Subscript(ast.Name(name), inner) if name in CHANCE:
            return built(name, inner)
        case ast.Subscript(whole, ast.Tuple(indices)):
            return built("entry", whole, *indices)
        case ast.Subscript(whole, index):
            return built("entry", whole, index)
        case ast.GeneratorExp():
            return _bound("every", node)
        case ast.Call(ast.Name(name), [ast.GeneratorExp() as inner]) if name in BINDERS.values():
            return _bound(next(op for op in BINDERS if BINDERS[op] == name), inner)
        case ast.Call(ast.Name("Implies"), [premise, conclusion]):
            return built("only", premise, conclusion)
        case ast.Call(ast.Name("norm"), [operand, order]):
            return built(f"norm_{ast.unparse(order)}", operand)
        case ast.Call(ast.Name(name), args):
            return built(name, *args) if name in _CALLS else built("apply", node.func, *args)
    raise ValueError(f"cannot read {ast.unparse(node)}")


def _bound(op, node):
    tree = _tree(node.elt)
    for head in reversed(node.generators):
        body = Tree("only", (_tree(head.ifs[0]), tree)) if head.ifs else tree
        ends = [head.iter.left, head.iter.right] if isinstance(head.iter, ast.BinOp) else []
        tree = Tree(op, (_tree(head.target), body, *map(_tree, ends)))
    return tree


_LOOSEST, _RELATION, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(7)
_INFIX = {
    "add": (" + ", _SUM),
    "subtract": (" - ", _SUM),
    "multiply": ("*", _PRODUCT),
    "inner": ("*", _PRODUCT),
    "divide": ("/", _PRODUCT),
    **{op: (f" {sign.replace('==', '=')} ", _RELATION) for op, sign in RELATIONS.items()},
}


class Writer:
    """Writes the trees that `shapes.typed` gives, with no more brackets than are needed.

    `fixed` gives numbers to write for some sizes. An identity matrix may be `I` if its size is in `inferred`.
    """

    def __init__(self, rng, fixed, inferred):
        self._rng, self._fixed, self._inferred = rng, fixed, inferred

    def __call__(self, tree, at_least=_LOOSEST):
        text, level = self._spelt(tree)
        return text if level >= at_least else f"({text})"

    def _spelt(self, tree):
        """The text, and how tightly it holds together."""
        is_other_spelling = self._rng.random() < 0.35
        match tree.op, tree.args:
            case "number" | "symbol", _:
                return str(self._fixed.get(tree.value, tree.value)), _ATOM
            case op, (left, right) if op in _INFIX:
                sign, level = _INFIX[op]
                return self(left, level) + sign + self(right, level + 1), level
            case "and" | "or", parts:
                return f" {tree.op} ".join(self(part, _RELATION) for part in parts), _LOOSEST
            case "not", (inner,):
                return f"not {self(inner, _ATOM)}", _LOOSEST
            case "if", (test, then, otherwise):
                return f"{self(then, _SUM)} if {self(test, _RELATION)} else {self(otherwise, _SUM)}", _LOOSEST
            case "negative", (inner,):
                return f"-{self(inner, _POWER)}", _SIGN
            case "power" | "real_power", (base, exponent):
                return f"{self(base, _ATOM)}^{self(exponent, _ATOM)}", _POWER
            case "transpose", (inner,) if not is_other_spelling:
                return f"{self(inner, _ATOM)}^T", _POWER
            case "inv", (inner,) if is_other_spelling:
                return f"{self(inner, _ATOM)}^-1", _POWER
            case "dot", (left, right) if is_other_spelling:
                return f"({self(left, _ATOM)}^T*{self(right, _SIGN)})", _ATOM
            case "norm", (inner,) if is_other_spelling:
                return f"‖{self(inner)}‖", _ATOM
            case op, (inner,) if NORMS.get(op):
                return f"norm({self(inner)}, {NORMS[op]})", _ATOM
            case "eye", (size,) if size.value in self._inferred and not is_other_spelling:
                return "I", _ATOM
            case "entry", (whole, *indices):
                return f"{self(whole, _ATOM)}[{self._listed(indices)}]", _ATOM
            case op, (inner,) if op in CHANCE:
                return f"{op}[{self(inner)}]", _ATOM
            case "apply", (function, *arguments):
                return f"{function.value}({self._listed(arguments)})", _ATOM
            case op, _ if op in BINDERS:
                return self._binder(tree)
        return f"{tree.op}({self._listed(tree.args)})", _ATOM

    def _listed(self, trees):
        return ", ".join(map(self, trees))

    def _binder(self, tree):
        index, body, *ends = tree.args
        span = ""
        if ends and (tree.value != "implicit" or self._rng.random() < 0.15):
            span = f" in {self(ends[0], _SUM)}..{self(ends[1], _SUM)}"
        if body.op == "only":
            span, body = f"{span} if {self(body.args[0], _RELATION)}", body.args[1]
        if tree.op == "every":
            return f"{self(body, _RELATION)} for all {index.value}{span}", _LOOSEST
        return f"{BINDERS[tree.op]}({self(body, _SUM)} for {index.value}{span})", _ATOM

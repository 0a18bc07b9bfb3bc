"""Mechanical changes to the mathematics in `impl/`. A seed draws them evenly from all that are possible."""

import ast
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from random import Random

from farcheck.commands.trust.code.statements import Lines, source, statements

MATHEMATICS = (
    *("model/derivatives.py", "model/jacobians.py", "model/likelihood.py", "model/subsets.py"),
    *("model/rays/line.py", "model/rays/region.py", "model/rays/rules.py", "posterior/", "predictors/"),
)
"""The files and folders that are changed. The others read data, and run the user's model."""

_OPERATORS: dict[type, type] = {ast.Add: ast.Sub, ast.Mult: ast.Div, ast.And: ast.Or, ast.Eq: ast.NotEq}
_OPERATORS |= {ast.Lt: ast.Gt, ast.LtE: ast.GtE}
_OPERATORS |= {after: before for before, after in _OPERATORS.items()}
_NAMES = {"sum": "mean", "amax": "amin", "argmax": "argmin", "max": "min", "maximum": "minimum"}
_NAMES |= {"ones_like": "zeros_like", "any": "all", "add_": "sub_"}
_NAMES |= {after: before for before, after in _NAMES.items()}
_ELEMENTWISE = {"sqrt", "square", "exp", "log", "log1p", "abs", "relu", "sign", "clamp_min", "clamp_max"}


@dataclass(frozen=True)
class CodeMutant:
    """One expression or statement of one file, written in another way."""

    file: str
    span: tuple[int, int, int, int]
    """The first line and column of the text that is replaced, and the last line and column."""
    before: str
    after: str
    lines: Lines
    """The lines of the statement that it is in."""

    @property
    def module(self) -> str:
        return "farcheck.impl." + self.file.removesuffix(".py").replace("/", ".")

    @property
    def source(self) -> str:
        """The whole changed file. Columns count bytes."""
        first, start, last, end = self.span
        lines = source(self.file).encode().splitlines(keepends=True)
        text = (
            self.after
            if isinstance(ast.parse(self.after).body[0], ast.Assign | ast.AugAssign)
            else f"({self.after})"
        )
        changed = lines[first - 1][:start] + text.encode() + lines[last - 1][end:]
        return b"".join([*lines[: first - 1], changed, *lines[last:]]).decode()


def drawn(count: int, seed: int) -> list[CodeMutant]:
    return Random(seed).sample(possible(), count)


def possible() -> list[CodeMutant]:
    return [
        CodeMutant(
            each.file,
            (node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0),
            ast.unparse(node),
            ast.unparse(ast.fix_missing_locations(changed)),
            each.lines,
        )
        for each in statements()
        if each.file.startswith(MATHEMATICS) and not isinstance(each.node, ast.FunctionDef)
        for node in _parts(each.node)
        for changed in _changes(node)
    ]


def _parts(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    """A statement and its expressions, without the statements inside it, messages and warnings."""
    if isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.Call) and ast.unparse(node.func) == "warnings.warn"
    ):
        return
    if isinstance(node, ast.expr | ast.stmt):
        yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt):
            yield from _parts(child)


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = deepcopy(node)
    vars(changed).update(fields)
    return changed


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in _OPERATORS:
            yield _with(node, op=_OPERATORS[type(op)]())
            if isinstance(node, ast.AugAssign):
                yield ast.Assign([node.target], node.value)
        case ast.Compare(ops=[comparison]) if type(comparison) in _OPERATORS:
            yield _with(node, ops=[_OPERATORS[type(comparison)]()])
        case ast.UnaryOp(op=ast.USub() | ast.Not(), operand=operand):
            yield operand
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            yield ast.Constant(number + 1)
        case ast.Attribute(attr="T" | "mT", value=matrix):
            yield matrix
        case ast.Attribute(attr=name) if name in _NAMES:
            yield _with(node, attr=_NAMES[name])
        case ast.Name(id="min" | "max" as name):
            yield ast.Name(_NAMES[name])
        case ast.Call(func=ast.Attribute(attr=name, value=owner), args=arguments):
            if name.removesuffix("_") in _ELEMENTWISE:
                yield arguments[0] if ast.unparse(owner) in {"math", "torch"} else owner

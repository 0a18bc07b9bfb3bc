"""The statements of `impl/` that the checks should run: those in functions, but for storage and refusals."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from farcheck import impl

ROOT = Path(impl.__file__).resolve().parent
_STORAGE_FILES = {"predictors/storage.py", "predictors/loading.py"}
_STORAGE_FUNCTIONS = {"save", "_state", "_restore", "describe_head", "restore_head"}
_ERRORS = {"InputError", "InputError | None", "Overflow", "NoReturn"}

Lines = frozenset[tuple[str, int]]
"""Lines of `impl/`, each by its file's path there and its number."""


@dataclass(frozen=True, eq=False)
class SourceStatement:
    """A simple statement, or the head of a compound one such as a loop."""

    file: str
    node: ast.stmt

    @property
    def lines(self) -> Lines:
        body = getattr(self.node, "body", None)
        last = max(body[0].lineno - 1, self.node.lineno) if body else self.node.end_lineno or 0
        return frozenset((self.file, line) for line in range(self.node.lineno, last + 1))


@cache
def source(file: str) -> str:
    return (ROOT / file).read_text(encoding="utf-8")


@cache
def statements() -> list[SourceStatement]:
    """Statements outside functions run on import, and so are not counted."""
    files = sorted({path.relative_to(ROOT).as_posix() for path in ROOT.rglob("*.py")} - _STORAGE_FILES)
    return [
        SourceStatement(file, node)
        for file in files
        for node in _within(ast.parse(source(file)).body, in_function=False)
    ]


def _within(block: list[ast.stmt], in_function: bool) -> Iterator[ast.stmt]:
    for node in block:
        if _is_left_aside(node):
            continue
        if in_function:
            yield node
        inner = [getattr(node, name, []) for name in ("body", "orelse", "finalbody")]
        for each in [*inner, *(handler.body for handler in getattr(node, "handlers", []))]:
            if not _ends_in_refusal(each):
                yield from _within(each, in_function or isinstance(node, ast.FunctionDef))


def _ends_in_refusal(block: list[ast.stmt]) -> bool:
    """Whether a block only words an error and raises it. One that may return first does more than that."""
    returns = any(isinstance(each, ast.Return) for node in block for each in ast.walk(node))
    return bool(block) and isinstance(block[-1], ast.Raise) and not returns


def _is_left_aside(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(name=name, returns=returns):
            makes_error = returns is not None and ast.unparse(returns) in _ERRORS
            return makes_error or name in _STORAGE_FUNCTIONS or "refuse" in name
        case ast.If(body=body, orelse=[]):
            return _ends_in_refusal(body)
        case ast.Raise() | ast.Assert() | ast.Nonlocal() | ast.AnnAssign(value=None):
            return True
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)

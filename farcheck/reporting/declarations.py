"""Says what each symbol of a statement ranges over: its sort, its arguments and its shape."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.printing.scope import NamedMatrix
from farcheck.proof.syntax.structures import chance
from farcheck.reporting.medium import Medium
from farcheck.reporting.notes import notes
from farcheck.support.text import counted, listing


class Declarations(NamedTuple):
    """Phrases such as `real x, y` and `real matrices A of shape 2 × 2`."""

    free: list[str]
    """They complete the words `for all`."""
    defined: list[str]
    """The same for the defined symbols, where the definition does not show it: whole numbers and shapes."""


def declarations(
    statement: Statement, medium: Medium, symbol: Callable[[str], str] | None = None
) -> Declarations:
    """`medium` must be about this statement. `symbol` writes a name, if not as the medium does."""
    scope, defined = medium.printer.scope, {each.name for each in statement.definitions}
    free: dict[tuple[str, str], list[str]] = defaultdict(list)
    others: dict[tuple[str, str], list[str]] = defaultdict(list)
    # Plain numbers come first, and real ones before whole ones.
    for name, use in sorted(scope.uses.items(), key=lambda item: (bool(item[1].args), item[1].op != "real")):
        matrices = scope.matrices_of(name)
        if scope.has_chance and name in chance.OWN_NAMES:
            continue
        if name not in defined or matrices or use.sort is not Sort.REAL:
            group = others if name in defined else free
            group[_kind(use, matrices, medium)].append((symbol or medium.name)(name))

    def phrases(groups: dict[tuple[str, str], list[str]]) -> list[str]:
        return [f"{before} {', '.join(names)}{after}" for (before, after), names in groups.items()]

    return Declarations(phrases(free), phrases(others))


def statement_record(statement: Statement, medium: Medium) -> dict[str, object]:
    """The statement for JSON, with a record for each symbol."""
    return {
        "claim": medium.formula(statement.goal),
        "assume": [medium.formula(hypothesis) for hypothesis in statement.hypotheses],
        "define": [medium.formula(definition.shown) for definition in statement.definitions],
        "symbols": _symbol_records(statement, medium),
        "notes": notes(statement, medium),
    }


def _symbol_records(statement: Statement, medium: Medium) -> list[dict[str, object]]:
    scope, defined = medium.printer.scope, {each.name for each in statement.definitions}
    return [
        {
            "name": name,
            "sort": use.sort,
            "arguments": _argument_sorts(use),
            "shapes": [
                [medium.formula(each.rows), medium.formula(each.columns)] for each in scope.matrices_of(name)
            ],
            "defined": name in defined,
        }
        for name, use in scope.uses.items()
    ]


def _argument_sorts(use: Term) -> list[Sort]:
    """What a symbol takes in each place: a point, or any real number."""
    return [Sort.POINT if arg.sort is Sort.POINT else Sort.REAL for arg in use.args]


def _kind(use: Term, matrices: list[NamedMatrix], medium: Medium) -> tuple[str, str]:
    """The words before and after the names of all symbols of this kind."""
    scope = medium.printer.scope
    if use.data in scope.random:
        return "random variables", ""
    if use.data in scope.dimensions:
        return "real functions", f" of a vector of length {medium.formula(scope.dimensions[use.data])}"
    if not use.args:
        return "points" if use.sort is Sort.POINT else use.op, ""
    sorts = _argument_sorts(use)
    if matrices and matrices[0].indices == len(sorts):
        whole, *matrices = matrices
        before, after = f"{use.op} {'vectors' if whole.indices == 1 else 'matrices'}", _shape(whole, medium)
    elif Sort.POINT in sorts:
        arguments = listing("a point" if sort is Sort.POINT else "a number" for sort in sorts)
        before, after = f"{use.op} functions", f" of {arguments}"
    else:
        before, after = f"{use.op} functions", f" of {counted(len(sorts), 'number')}"
    for matrix in matrices:
        indices = "index, a vector" if matrix.indices == 1 else "two indices, a matrix"
        after += f" (over the last {indices}{_shape(matrix, medium)})"
    return before, after


def _shape(matrix: NamedMatrix, medium: Medium) -> str:
    if matrix.indices == 1:
        return f" of length {medium.formula(matrix.rows)}"
    sizes = (f"({medium.formula(n)})" if n.args else medium.formula(n) for n in (matrix.rows, matrix.columns))
    return f" of shape {' × '.join(sizes)}"

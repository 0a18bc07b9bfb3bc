"""What a row of the table of symbols is, and how the evaluator's name for a symbol leads to its row."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import sympy as sp

from farcheck.checks.symbols.audit_probe import AuditProbe
from farcheck.checks.symbols.example_probe import ExampleProbe
from farcheck.checks.symbols.probe import Probe
from farcheck.theorems.language import Expr
from farcheck.theorems.notation.symbols import delta

Read = Callable[[Probe], Any]
"""Gives a symbol's value: a number, nested lists or an array of numbers, or a function of its indices.

None means that this probe has no value for the symbol.
"""


class SymbolRow(NamedTuple):
    """Where one symbol gets its value. The evaluator tries `computed`, the definition and then `given`.

    The functions `given` and `computed` make a row, and the second explains its fields.
    """

    computed: Read | None = None
    given: Read | None = None
    on_ray: bool = False
    optional: bool = False


def given(read: Read) -> SymbolRow:
    """The row of a symbol that describes the example or the model, such as a size, a weight or a label."""
    return SymbolRow(given=read)


def computed(
    read: Read, *, otherwise: Read | None = None, on_ray: bool = False, optional: bool = False
) -> SymbolRow:
    """The row of a symbol that is computed in Torch. Its value is compared with its definition, if any.

    Args:
        read: Gives the value.
        otherwise: Gives a value if `read` does not and the claim has no definition. With it, the rest of an
            implementation can be checked although one member is lacking.
        on_ray: Whether the symbol has a second form, which takes δ as its first argument and is read at δx.
        optional: Whether a claim can still be checked if the whole predictor behind `read` is lacking.
    """
    return SymbolRow(read, otherwise, on_ray, optional)


def by_probe(
    example: Callable[[ExampleProbe], Any] | None = None, audit: Callable[[AuditProbe], Any] | None = None
) -> Read:
    """Read a symbol in one way on a drawn example and in another in an audit. Either may be left out."""

    def read(probe: Probe) -> Any:
        if example is not None and isinstance(probe, ExampleProbe):
            return example(probe)
        if audit is not None and isinstance(probe, AuditProbe):
            return audit(probe)
        return None

    return read


def on_examples(read: Callable[[ExampleProbe], Any]) -> Read:
    """For a symbol that an audit does not have, or cannot afford."""
    return by_probe(example=read)


def in_audits(read: Callable[[AuditProbe], Any]) -> Read:
    """For a symbol that a drawn example leaves to its definition, or draws by the claim's plan."""
    return by_probe(audit=read)


def name_and_arity(symbol: Expr) -> tuple[str, int]:
    """How the evaluator knows a symbol. A vector has one argument, and a matrix has two."""
    if isinstance(symbol, sp.MatrixSymbol):
        return symbol.name, 1 if symbol.cols == 1 else 2
    return symbol.name, len(symbol.args)


def index_rows(table: Mapping[Expr, SymbolRow]) -> dict[tuple[str, int], tuple[SymbolRow, bool]]:
    """By `name_and_arity`: the row, and whether the symbol's first argument is δ."""
    index: dict[tuple[str, int], tuple[SymbolRow, bool]] = {}
    for symbol, row in table.items():
        name, arity = name_and_arity(symbol)
        forms = {arity: symbol.args[:1] == (delta,)}
        if row.on_ray:
            forms[arity + 1] = True
        for count, takes_delta in forms.items():
            if (name, count) in index:
                raise ValueError(f"the table of symbols has two rows for {name} with {count} arguments")
            index[name, count] = row, takes_delta
    return index

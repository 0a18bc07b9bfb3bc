"""Terms as one line of text. A scalar term reads back through the parser with the same meaning."""

from __future__ import annotations

import re

from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.printing.layout import Level, Piece, Printer
from farcheck.support.text import printable

_RELATIONS = {"eq": "=", "matrix_eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_FORMS = {
    **{op: Piece(f"@1:SUM: {sign} @2:SUM:", Level.RELATION) for op, sign in _RELATIONS.items()},
    "true": Piece("True"),
    "false": Piece("False"),
    "not": Piece("not @1:POWER:", Level.NOT),
    "implies": Piece("Implies(@1, @2)"),
    "iff": Piece("Equivalent(@1, @2)"),
    "pi": Piece("pi"),
    "infinity": Piece("oo"),
    "div": Piece("@1:PRODUCT:/@2:POWER:", Level.PRODUCT),
    "rpow": Piece("@1:ATOM:^@2:ATOM:", Level.POWER),
    "sqrt": Piece("sqrt(@1)"),
    "root": Piece("root(@1, @2)"),
    "ite": Piece("(@2:SUM: if @1:OR: else @3:SUM:)"),
    "lambda": Piece("@1 -> @2", Level.ANY),
    "sum": Piece("sum(@3 for @2 < @1)"),
    "range_sum": Piece("sum(@4 for @1 <= @3 <= @2)"),
    "minimum": Piece("min(@3 for @2 < @1)"),
    "forall_index": Piece("for all @2 < @1: @3", Level.ANY),
    "exists_index": Piece("for some @2 < @1: @3", Level.ANY),
    "forall": Piece("for all @1: @2", Level.ANY),
    "exists": Piece("for some @1: @2", Level.ANY),
    "eventually": Piece("for all large @1: @2", Level.ANY),
    "limit": Piece("lim(@2, @1 -> oo)"),
    "converges": Piece("lim(@2, @1 -> oo) exists", Level.RELATION),
    "diverges": Piece("lim(@2, @1 -> oo) = oo", Level.RELATION),
    "derivative": Piece("derivative(@2 in @1 at @3)"),
    "integral": Piece("integral(@3 over @2 in R^@1:ATOM:)"),
    "expect": Piece("mean(@3 over standard normal @2 in R^@1:ATOM:)"),
    "integrable": Piece("@1 exists", Level.RELATION),
    "component": Piece("@1:ATOM:[@2]"),
    "entry": Piece("@1:ATOM:[@2]"),
    "matrix": Piece("[@1 for @2 < @3, @4 < @5]"),
    "column": Piece("[@1 for @2 < @3]"),
    "zeros": Piece("0"),
    "ones": Piece("ones"),
    "identity": Piece("eye(@1)"),
    "transpose": Piece("@1:ATOM:.T"),
    "matrix_inverse": Piece("inv(@1)"),
    "matrix_definite": Piece("@1:SUM: is positive definite", Level.RELATION),
    "matrix_semidefinite": Piece("@1:SUM: is positive semidefinite", Level.RELATION),
}


def plain(term: Term) -> str:
    """The term as text for a terminal."""
    return _TextPrinter(term).at(term)


class _TextPrinter(Printer):
    """The notation that users type."""

    forms = _FORMS
    words = {"and": " and ", "or": " or "}  # noqa: RUF012

    def spell(self, name: str) -> str:
        # SymPy takes any text as a name, and a+b must not read as a sum.
        return printable(f'"{name}"' if re.search(r"^\d|[-+*/^<>=|() ]", name.partition("[")[0]) else name)

    def bracket(self, text: str) -> str:
        return f"({text})"

    def times(self, left: str, right: str) -> str:
        return "*"

    def symbol(self, term: Term, hidden: int = 0) -> Piece:
        args = ", ".join(map(self.at, term.args[: len(term.args) - hidden]))
        return Piece(self.spelt[term.data] + (f"({args})" if args else ""))

    def piece(self, term: Term) -> Piece:
        match term.op, term.args:
            case "rpow", _:
                pieces = [self.piece(arg) for arg in term.args]
                # The parser would read e^2 as a power of Euler's number.
                return self.call("pow", pieces) if pieces[0].text == "e" else self.fill("rpow", *pieces)
            case "div", [above, below]:
                top = self.piece(above)
                if top.level == Level.SIGNED:
                    return Piece(self.fill("div", Piece(top.text), below).text, Level.SIGNED)
                return self.fill("div", top, below)
        return super().piece(term)

"""Terms as one line of text. What the parser can express reads back through it with the same meaning."""

from __future__ import annotations

import json

from farcheck.proof.kernel.logic.terms import Term, subterms
from farcheck.proof.syntax.printing.layout import (
    MAX_LENGTH,
    NAMED_OF_ONE,
    NAMED_OF_TWO,
    Level,
    Piece,
    Printer,
)
from farcheck.proof.syntax.printing.scope import PLAIN_NAME, Scope, drawn
from farcheck.proof.syntax.structures.constructs import CONSTRUCTS
from farcheck.proof.syntax.structures.vectors import is_matrix
from farcheck.proof.syntax.text.scalars import CALLABLE, RESERVED
from farcheck.support.text import printable

_RELATIONS = {"eq": "=", "matrix_eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_FORMS = {
    **{op: Piece(f"@1:SUM: {sign} @2:SUM:", Level.RELATION) for op, sign in _RELATIONS.items()},
    "true": Piece("True"),
    "false": Piece("False"),
    "not": Piece("not @1:POWER:", Level.NOT),
    "implies": Piece("Implies(@1:IMPLIES:, @2:IMPLIES:)"),
    "iff": Piece("Equivalent(@1:IMPLIES:, @2:IMPLIES:)"),
    "pi": Piece("pi"),
    "infinity": Piece("oo"),
    "div": Piece("@1:PRODUCT:/@2:POWER:", Level.PRODUCT),
    "power": Piece("@1:ATOM:^@2:ATOM:", Level.POWER),
    "real_power": Piece("real_power(@1, @2)"),
    "sqrt": Piece("sqrt(@1)"),
    "root": Piece("root(@1, @2)"),
    "ite": Piece("(@2:SUM: if @1:OR: else @3:SUM:)"),
    "lambda": Piece("@1 -> @2", Level.ANY),
    "sum": Piece("sum(@3 for @2 < @1)"),
    "range_sum": Piece("sum(@4 for @3 in @1..@2)"),
    "minimum": Piece("min(@3 for @2 < @1)"),
    "forall_index": Piece("@3:IMPLIES: for all @2 < @1", Level.ANY),
    "exists_index": Piece("@3:IMPLIES: for some @2 < @1", Level.ANY),
    "forall_real": Piece("@2:IMPLIES: for all @1", Level.ANY),
    "exists_real": Piece("@2:IMPLIES: for some @1", Level.ANY),
    "forall_integer": Piece("@2:IMPLIES: for all integers @1", Level.ANY),
    "exists_integer": Piece("@2:IMPLIES: for some integer @1", Level.ANY),
    "forall_point": Piece("@2:IMPLIES: for all points @1", Level.ANY),
    "forall_vector": Piece("@2:IMPLIES: for all vectors @1 of length @3", Level.ANY),
    "exists_point": Piece("@2:IMPLIES: for some point @1", Level.ANY),
    "eventually": Piece("@2:IMPLIES: for all large @1", Level.ANY),
    "limit": Piece("lim(@2, @1 -> oo)"),
    "converges": Piece("lim(@2, @1 -> oo) exists", Level.RELATION),
    "diverges": Piece("lim(@2, @1 -> oo) is oo", Level.RELATION),
    "derivative": Piece("derivative(@2 in @1 at @3)"),
    "partial": Piece("diff(@2, @1)"),
    "integral": Piece("integral(@3 over @2 in R^@1:ATOM:)"),
    "expect": Piece("mean(@3 over standard normal @2 in R^@1:ATOM:)"),
    "integrable": Piece("@1 exists", Level.RELATION),
    "component": Piece("@1:ATOM:[@2]"),
    "entry": Piece("@1:ATOM:[@2]"),
    "matrix": Piece("[@1 for @2 < @3, @4 < @5]"),
    "column": Piece("[@1 for @2 < @3]"),
    "zeros": Piece("zeros(@1, @2)"),
    "ones": Piece("ones(@1, @2)"),
    "identity": Piece("eye(@1)"),
    "transpose": Piece("@1:ATOM:^T", Level.POWER),
    "matrix_inverse": Piece("@1:ATOM:^-1", Level.POWER),
    "general_inverse": Piece("inv(@1)"),
    "chance": Piece("each expectation exists", Level.ANY),
    "matrix_definite": Piece("definite(@1)"),
    "matrix_semidefinite": Piece("semidefinite(@1)"),
    "omitted": Piece("…"),
    "shortened": Piece("@1 [shortened; fingerprint @2]"),
}
_CONSTRUCTS = {
    "squared_norm": Piece("norm(@1)^2", Level.POWER),
    "squared_frobenius": Piece("norm(@1, fro)^2", Level.POWER),
    "euclidean_norm": Piece("norm(@1)"),
    "spectral_norm": Piece("norm(@1)"),
    "frobenius_norm": Piece("norm(@1, fro)"),
    "sum_norm": Piece("norm(@1, 1)"),
    "max_norm": Piece("norm(@1, oo)"),
    "dot": Piece("dot(@1, @2)"),
    **{name: Piece(f"{name}(@1)") for name in NAMED_OF_ONE},
    **{name: Piece(f"{name}(@1, @2)") for name in NAMED_OF_TWO},
    "determinant": Piece("det(@1)"),
    "point_of": Piece("@1"),
    "gradient": Piece("grad(@1, @2)"),
    "derivative": Piece("diff(@1, @2)"),
    "maximum": Piece("max(@3 for @2 < @1)"),
    "range_maximum": Piece("max(@4 for @3 in @1..@2)"),
    "range_minimum": Piece("min(@4 for @3 in @1..@2)"),
    "range_forall": Piece("@4:RELATION: for all @3 in @1..@2", Level.ANY),
    "expectation": Piece("E[@1]"),
    "variance": Piece("Var[@1]"),
    "probability": Piece("P[@1]"),
    "almost_surely": Piece("@1:RELATION: almost surely", Level.ANY),
}
_KEYWORDS = RESERVED | {"and", "or", "not", "if", "else"}
_CALLS = {*CALLABLE, *CONSTRUCTS, "real_power", "sum", "derivative", "integral", "mean"} - {"E", "P", "Var"}
"""The names under which an unknown function would look like a known one. E[X] has other brackets."""


def plain(term: Term, limit: int = MAX_LENGTH) -> str:
    """The term as text for a terminal. It is shortened after about `limit` operations and characters."""
    return TextPrinter(Scope()).show(term, limit)


class TextPrinter(Printer):
    """The notation that users type."""

    forms, constructs = _FORMS, _CONSTRUCTS
    words = {"and": " and ", "or": " or "}  # noqa: RUF012

    def spell(self, name: str, is_function: bool) -> str:
        name = name.partition("#")[0]
        is_built_in = drawn(name) in _KEYWORDS or (is_function and drawn(name) in _CALLS)
        if PLAIN_NAME.fullmatch(name) and not is_built_in:
            return name
        return printable(json.dumps(name, ensure_ascii=False))

    def bracket(self, text: str) -> str:
        return f"({text})"

    def times(self, left: str, right: str) -> str:
        return "*"

    def symbol(self, term: Term, hidden: int = 0) -> Piece:
        args = ", ".join(piece.text for piece in self.pieces(term.args[: len(term.args) - hidden]))
        return Piece(self.spelt[term.data] + (f"({args})" if args else ""))

    def power(self, base: Piece, exponent: Piece) -> Piece:
        # The parser would read e^2 as a power of Euler's number.
        return self.call("pow", [base, exponent]) if base.text == "e" else super().power(base, exponent)

    def written_out(self, term: Term) -> Piece:
        match term.op, term.args:
            case "div", [above, below]:
                top = self.piece(above)
                if top.level == Level.SIGNED:
                    return Piece(self.fill("div", Piece(top.text), below).text, Level.SIGNED)
                return self.fill("div", top, below)
            case "rpow" | "whole_power", [base, Term(data="T", args=()) as exponent] if any(
                map(is_matrix, subterms(base))
            ):
                # Among vectors, ^T would read as a transpose.
                is_real = term.op == "rpow" and exponent.op == "integer"
                return self.call("real_power" if is_real else "pow", self.pieces(term.args))
        return super().written_out(term)

"""What the notations share: brackets, signs, chains of relations and the names of bound variables."""

from __future__ import annotations

import hashlib
import itertools
import re
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from fractions import Fraction
from typing import ClassVar, NamedTuple

from farcheck.proof.kernel.logic.binders import apply, fresh
from farcheck.proof.kernel.logic.lowering import has_limit
from farcheck.proof.kernel.logic.terms import ONE, SYMBOLS, ZERO, Term, is_integer, lift, subterms
from farcheck.proof.syntax.printing.scope import Scope, cell_of, drawn, named_matrix
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.structures.calculus import UnknownFunction, coordinates, vector_length
from farcheck.proof.syntax.structures.folding import folded

MAX_LENGTH = 20_000
"""A formula is shortened after this many operations and characters of names and numbers.

A term shares its parts, so its text can be exponentially longer than the term.
"""
MAX_DEPTH = 100
"""Parts that are nested more deeply are left out too."""

Level = IntEnum("Level", "ANY IMPLIES OR AND NOT RELATION SUM SIGNED OPEN PRODUCT POWER ATOM")
"""Precedence, from the loosest to the tightest.

A SIGNED piece starts with a minus sign. An OPEN one, such as a sum over an index, extends to the right as far
as it can, so it needs brackets if a factor follows.
"""

NAMED_OF_ONE = (
    "softmax",
    "logsumexp",
    "lambda_max",
    "lambda_min",
    "symmetric",
    "differentiable",
    "convex",
    "increasing",
)
NAMED_OF_TWO = ("strongly_convex", "smooth", "lipschitz")
"""The constructs that are shown as a call of their own name, with one argument or two."""

_RISING, _FALLING = {"lt", "le", "eq"}, {"gt", "ge", "eq"}
_SLOT = re.compile(r"@(\d)(?::([A-Z]+):)?")


class Piece(NamedTuple):
    """Printed text, with the precedence of its outermost operator."""

    text: str
    level: Level = Level.ATOM


class Printer(ABC):
    """Prints the formulas of one scope, one at a time. A subclass supplies the notation."""

    forms: ClassVar[Mapping[str, Piece]]
    """How each operator is written, with slots for its arguments.

    `@1` is the first argument. `@1:POWER:` is the same, in brackets if its precedence is below POWER.
    A λ counts as two arguments, its variable and its body.
    """
    constructs: ClassVar[Mapping[str, Piece]]
    """The same for what `folding` recognises."""
    words: ClassVar[Mapping[str, str]]
    """How `and`, `or` and the names of functions are written."""

    def __init__(self, scope: Scope) -> None:
        self.scope = self.local = scope
        self.spelt: ChainMap[str, str] = ChainMap()
        """The spelling of each name. Those of the scope are the same in every formula."""
        self._taken: set[str] = set()
        self._vectors: dict[Term, Term] = {}
        """The variable of each quantifier over vectors, by the vector of its coordinates."""
        self._room, self._depth, self.is_shortened = 0, 0, False
        self._assign_free_names(scope)
        if scope.has_chance and chance.OUTCOME.data not in self.spelt:
            self.assign_name(chance.OUTCOME.data)
        self._taken_by_scope = self._taken

    def show(self, term: Term, limit: int = MAX_LENGTH) -> str:
        """The term's text. If `limit` shortens it, it ends in a fingerprint of the whole term."""
        self.local, outer = Scope(term), self.spelt
        self._room, self._depth, self.is_shortened = limit, 0, False
        self.spelt = outer.new_child()
        try:
            if not self.local.uses.keys() <= self.scope.uses.keys():
                self._taken = set(self._taken_by_scope)
                self._assign_free_names(self.local)
            # A bound variable must differ only from the names that this formula shows.
            self._taken = {mark for name in self.local.uses for mark in self.reserved_by(name)}
            text = self.at(term)
        finally:
            self.spelt = outer
        if self.is_shortened:
            return self.fill("shortened", Piece(text), Piece(_fingerprint(term))).text
        return text

    def _assign_free_names(self, scope: Scope) -> None:
        # A generated name contains #. Those come last, so that in a clash the author's name stays as it is.
        for name in sorted(scope.uses, key=lambda name: "#" in name):
            if name not in self.spelt:
                self.assign_name(name, is_function=scope.is_function(name))

    @abstractmethod
    def spell(self, name: str, is_function: bool) -> str:
        """A symbol's name in this notation. It never looks like a built-in function or constant."""

    @abstractmethod
    def bracket(self, text: str) -> str: ...

    @abstractmethod
    def symbol(self, term: Term, hidden: int = 0) -> Piece:
        """A symbol with its arguments, of which the last `hidden` are left out."""

    @abstractmethod
    def times(self, left: str, right: str) -> str:
        """The sign to put between these two factors."""

    def assign_name(self, name: str, others: str = "", is_function: bool = False) -> None:
        """Choose an unused spelling: the name itself, or one of the letters `others`, or the name primed."""
        wanted = self.spell(name, is_function)
        choices = itertools.chain([wanted], others, (self.primed(wanted, n) for n in itertools.count(1)))
        self.spelt[name] = next(each for each in choices if self._taken.isdisjoint(self.looks(name, each)))
        self._taken |= self.looks(name, self.spelt[name])

    def looks(self, name: str, spelling: str) -> set[str]:
        """How the symbol would appear with this spelling. No other symbol may appear in these ways."""
        return {drawn(spelling)}

    def reserved_by(self, name: str) -> set[str]:
        """The spellings that a bound variable may not have in a formula with this symbol."""
        return self.looks(name, self.spelt[name])

    def primed(self, text: str, count: int) -> str:
        return text + "'" * count

    def at(self, term: Term | Piece, level: Level = Level.ANY) -> str:
        """The term's text, in brackets if its precedence is below `level`."""
        piece = self.piece(term) if isinstance(term, Term) else term
        return piece.text if piece.level >= level else self.bracket(piece.text)

    def fill(self, op: str, *args: Term | Piece) -> Piece:
        """Put the arguments into the slots of the operator's form."""
        return self.filled(self.forms[op], *args)

    def filled(self, form: Piece, *args: Term | Piece) -> Piece:
        text = _SLOT.sub(lambda slot: self.at(args[int(slot[1]) - 1], Level[slot[2] or "ANY"]), form.text)
        return Piece(text, form.level)

    def opened(self, function: Term, variable: Term | None = None) -> list[Piece]:
        """Print the variables of nested λs, and then their body. Any other term gives a single piece."""
        if function.op != "lambda":
            return [self.piece(function)]
        if variable is None:
            variable = fresh(function.data, function.variable)
        self.assign_name(variable.data, "ijklpqrs" if variable.op == "integer" else "")
        pieces = [self.piece(variable), *self.opened(apply(function, variable))]
        self._taken -= self.reserved_by(variable.data)
        return pieces

    def piece(self, term: Term) -> Piece:
        """Print a term without brackets around it, or leave it out if the room is used up."""
        if term.args and (self._room <= 0 or self._depth >= MAX_DEPTH):
            return self._omission()
        self._room -= len(term.data.partition("#")[0]) if term.op in SYMBOLS else 1
        self._depth += 1
        piece = self.construct(term) or self.written_out(term)
        self._depth -= 1
        if term.op == "num":
            self._room -= len(piece.text) - 1
        return piece

    def pieces(self, terms: Iterable[Term]) -> list[Piece]:
        """Print the parts of a sum or a list. One mark stands for all those for which there is no room."""
        pieces: list[Piece] = []
        for term in terms:
            if self._room <= 0 and len(pieces) >= 2:
                return [*pieces, self._omission()]
            pieces.append(self.piece(term))
        return pieces

    def _omission(self) -> Piece:
        self.is_shortened = True
        return self.forms["omitted"]

    def construct(self, term: Term) -> Piece | None:
        """The term as the norm, gradient, expectation or the like that it spells out, if it does."""
        if term in self._vectors:
            return self.symbol(self._vectors[term])
        if self.scope.has_chance and term is chance.SPACE:
            return self.fill("chance")
        if self.scope.has_chance and chance.is_variable(term):
            return self.symbol(term, hidden=1) if term.data in self.scope.random else None
        if (found := folded(term, self.scope.has_chance)) is None:
            return None
        parts = [
            piece
            for each in found.arguments
            for piece in (
                [Piece(self.spelt[each.name])] if isinstance(each, UnknownFunction) else self.opened(each)
            )
        ]
        return self.filled(self.constructs[found.construct], *parts)

    def written_out(self, term: Term) -> Piece:
        match term.op, term.args:
            case "real" | "integer" | "point", _:
                return self.symbol(term)
            case "num", _:
                return self.number(term.data)
            case "add" | "matrix_add", _:
                return self.sum(term)
            case "mul" | "neg" | "scale" | "matrix_mul", _:
                return self.product(term)
            case "and" | "or", parts:
                return self.connect(term.op, parts)
            case "pow", [base]:
                return self.power(self.piece(base), self.number(Fraction(term.data)))
            case "whole_power", [base, exponent]:
                return self.power(self.piece(base), self.piece(exponent))
            case "rpow", [base, exponent]:
                below, above = self.piece(base), self.piece(exponent)
                # With a whole exponent, the usual notation would allow a negative base.
                is_whole = re.fullmatch(r"-?\d+", above.text) or (
                    is_integer(exponent) and exponent.names and not (base.op == "num" and base.data > 0)
                )
                return self.fill("real_power", below, above) if is_whole else self.power(below, above)
            case "root", [radicand]:
                return self.fill("sqrt" if term.data == 2 else "root", radicand, lift(term.data))
            case "max" | "min", _:
                return self.call(term.op, self.pieces(_flattened(term)))
            case "not", [Term(op="eq" | "matrix_eq") as equation] if not has_limit(equation):
                # A limit is excepted, because `ne` would also say that the limit exists.
                return self.fill("ne", *equation.args)
            case "integrable", parts:
                return self.fill("integrable", Term(term.data, *parts))
            case "derivative", [function, Term(op="real", args=()) as at] if at.data not in function.names:
                return self.fill("partial", at, apply(function, at))
            case "forall", [function] if (size := vector_length(function)) is not None:
                return self.for_all_vectors(function, size)
            case "forall" | "exists", [function]:
                return self.fill(f"{term.op}_{function.variable}", *self.opened(function))
            case "lambda", _:
                return self.mapping(self.opened(term))
            case "matrix" | "entry" | "definite" | "semidefinite" | "inverse", _:
                return self.of_matrices(term)
        args = [piece for arg in term.args for piece in self.opened(arg)]
        return self.fill(term.op, *args) if term.op in self.forms else self.call(term.op, args)

    def for_all_vectors(self, function: Term, size: Term) -> Piece:
        """A quantifier over a point that stands only as a vector, which is then shown by the point's name."""
        variable = fresh(function.data, function.variable)
        self._vectors[coordinates(variable, size)] = variable
        return self.fill("forall_vector", *self.opened(function, variable), size)

    def power(self, base: Piece, exponent: Piece) -> Piece:
        return self.fill("power", base, exponent)

    def mapping(self, pieces: list[Piece]) -> Piece:
        return self.fill("lambda", Piece(", ".join(piece.text for piece in pieces[:-1])), pieces[-1])

    def call(self, op: str, args: list[Piece]) -> Piece:
        return Piece(self.words.get(op, op) + self.bracket(", ".join(arg.text for arg in args)))

    def number(self, value: Fraction) -> Piece:
        """A number as a decimal if that is exact and the denominator is over 20, and else as a fraction."""
        if value < 0:
            return Piece("-" + self.number(-value).text, Level.SIGNED)
        if value.denominator == 1:
            return Piece(_digits(value.numerator))
        places = next((n for n in range(1, 41) if 10**n % value.denominator == 0), None)
        if places is None or value.denominator <= 20:
            return self.fill("div", Piece(_digits(value.numerator)), Piece(_digits(value.denominator)))
        digits = _digits(int(value * 10**places)).zfill(places + 1)
        return Piece(f"{digits[:-places]}.{digits[-places:]}")

    def sum(self, term: Term) -> Piece:
        pieces = self.pieces(_flattened(term)) or [Piece("0")]
        text = self.at(pieces[0], Level.SUM)
        for piece in pieces[1:]:
            signed = piece.level == Level.SIGNED
            text += f" - {piece.text[1:]}" if signed else f" + {self.at(piece, Level.OPEN)}"
        return Piece(text, Level.SUM) if len(pieces) > 1 else pieces[0]

    def is_negation(self, term: Term) -> bool:
        """A maximum and a least eigenvalue are spelt out with a minus sign, and are not shown with one."""
        return term.op == "neg" and folded(term, self.scope.has_chance) is None

    def product(self, term: Term) -> Piece:
        if term.op == "neg":
            return Piece("-" + self.at(term.args[0], Level.OPEN), Level.SIGNED)
        if term.op == "scale" and term.args[0].op == "div" and term.args[0].args[0] is ONE:
            return self.fill("div", term.args[1], term.args[0].args[1])
        first, *rest = [factor for factor in term.args if factor is not ONE] or [ONE]
        if not rest:
            return self.piece(first)
        if self.is_negation(first) or (first.op == "num" and first.data < 0):
            size = first.args[0] if first.op == "neg" else lift(-first.data)
            positive = self.at(term.with_args([size, *rest]), Level.OPEN)
            return Piece("-" + positive, Level.SIGNED)
        *pieces, last = self.pieces([first, *rest])
        texts = [*(self.at(piece, Level.PRODUCT) for piece in pieces), self.at(last, Level.OPEN)]
        text = texts[0] + "".join(self.times(a, b) + b for a, b in itertools.pairwise(texts))
        return Piece(text, Level.OPEN if last.level == Level.OPEN else Level.PRODUCT)

    def connect(self, op: str, parts: tuple[Term, ...]) -> Piece:
        """Join formulas by `and` or `or`. A conjunction such as `a < b and b < c` becomes `a < b < c`."""
        if not parts:
            return self.fill("true" if op == "and" else "false")
        runs, kinds = [[parts[0]]], {parts[0].op}
        for part in parts[1:]:
            kinds.add(part.op)
            chained = op == "and" and (kinds <= _RISING or kinds <= _FALLING)
            if chained and runs[-1][-1].args[1] is part.args[0]:
                runs[-1].append(part)
            else:
                runs.append([part])
                kinds = {part.op}
        pieces = []
        for run in runs:
            if self._room <= 0:
                pieces.append(self._omission())
                break
            pieces.append(self.chain(run))
        if len(pieces) == 1:
            return pieces[0]
        return Piece(self.words[op].join(self.at(piece, Level.NOT) for piece in pieces), Level[op.upper()])

    def chain(self, links: list[Term]) -> Piece:
        first = self.piece(links[0])
        ends = self.pieces(link.args[1] for link in links[1:])
        rest = (self.fill(link.op, Piece(""), end).text for link, end in zip(links[1:], ends, strict=False))
        return Piece(first.text + "".join(rest), first.level)

    def of_matrices(self, term: Term) -> Piece:
        """Print a matrix, an entry or a claim of definiteness, by the matrix's name where it has one."""
        match term.op, term.args:
            case "entry", [matrix, row, column]:
                return self.entry(matrix, row, column)
            case "inverse", [size, cells, row, column]:
                return self.entry(Term("matrix_inverse", Term("matrix", size, size, cells)), row, column)
            case "definite" | "semidefinite", [size, cells]:
                return self.fill(f"matrix_{term.op}", Term("matrix", size, size, cells))
        (rows, columns, cells), cell = term.args, cell_of(term)
        if cell is ZERO or cell is ONE:
            return self.fill("ones" if cell is ONE else "zeros", rows, columns)
        if (named := named_matrix(term)) is not None:
            scope = self.scope if named.name in self.scope.uses else self.local
            if named in scope.matrices_of(named.name):
                return self.symbol(cell, hidden=named.indices)
        down, across, body = self.opened(cells)
        if columns is ONE and not any(cell.loose[:1]):
            return self.fill("column", body, down, rows)
        return self.fill("matrix", body, down, rows, across, columns)

    def entry(self, matrix: Term, row: Term, column: Term) -> Piece:
        """An index is left out only if it is 0 and can be nothing else."""
        rows, columns = matrix.shape
        only_row, only_column = rows is ONE and row is ZERO, columns is ONE and column is ZERO
        if only_row and only_column:
            return self.piece(matrix)
        if only_column:
            indices = [row]
        elif only_row and columns is not ONE:
            indices = [column]
        else:
            indices = [row, column]
        return self.fill("entry", matrix, Piece(", ".join(map(self.at, indices))))


def _fingerprint(term: Term) -> str:
    """A short code that tells apart two terms whose beginnings are the same."""
    places: dict[Term, int] = {}
    digest = hashlib.sha256()
    for node in subterms(term):
        places[node] = len(places)
        data = node.data
        if node.op == "num":
            data = hex(data.numerator), hex(data.denominator)
        digest.update(
            ascii((node.op, data, node.variable.value, [places[arg] for arg in node.args])).encode()
        )
    return digest.hexdigest()[:16]


def _flattened(term: Term) -> Iterator[Term]:
    for arg in term.args:
        yield from _flattened(arg) if arg.op == term.op else [arg]


def _digits(whole: int) -> str:
    """Like `str`, which refuses a number of more than a few thousand digits."""
    high, low = divmod(whole, 10**600)
    return _digits(high) + str(low).zfill(600) if high else str(low)

"""What the notations share: brackets, signs, chains of relations and the names of bound variables."""

from __future__ import annotations

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from enum import IntEnum
from fractions import Fraction
from typing import ClassVar, NamedTuple

from farcheck.proof.kernel.logic.binders import apply, fresh
from farcheck.proof.kernel.logic.terms import ONE, SYMBOLS, Term, lift, subterms

Level = IntEnum("Level", "ANY IMPLIES OR AND NOT RELATION SUM SIGNED OPEN PRODUCT POWER ATOM")
"""Precedence, from the loosest to the tightest.

A SIGNED piece starts with a minus sign. An OPEN one, such as a sum over an index, extends to the right as far
as it can, so it needs brackets if a factor follows.
"""

_RISING, _FALLING = {"lt", "le", "eq"}, {"gt", "ge", "eq"}
_SLOT = re.compile(r"@(\d)(?::([A-Z]+):)?")


class Piece(NamedTuple):
    """Printed text, with the precedence of its outermost operator."""

    text: str
    level: Level = Level.ATOM


class Printer(ABC):
    """Prints one term. A subclass supplies the notation."""

    forms: ClassVar[Mapping[str, Piece]]
    """How each operator is written, with slots for its arguments.

    `@1` is the first argument. `@1:POWER:` is the same, in brackets if its precedence is below POWER.
    A λ counts as two arguments, its variable and its body.
    """
    words: ClassVar[Mapping[str, str]]
    """How `and`, `or` and the names of functions are written."""

    def __init__(self, term: Term) -> None:
        self.spelt: dict[str, str] = {}
        self.taken = {self.forms["pi"].text}
        # A generated name contains #. Those come last, so that in a clash the author's name stays as it is.
        symbols = [node.data for node in subterms(term) if node.op in SYMBOLS]
        for name in sorted(dict.fromkeys(symbols), key=lambda name: "#" in name):
            self.assign_name(name)

    @abstractmethod
    def spell(self, name: str) -> str:
        """A name in this notation."""

    @abstractmethod
    def bracket(self, text: str) -> str: ...

    @abstractmethod
    def symbol(self, term: Term, hidden: int = 0) -> Piece:
        """A symbol with its arguments, of which the last `hidden` are left out."""

    @abstractmethod
    def times(self, left: str, right: str) -> str:
        """The sign to put between these two factors."""

    def assign_name(self, name: str, others: str = "") -> None:
        """Choose an unused spelling: the name itself, or one of the letters `others`, or the name primed."""
        wanted = self.spell(name.partition("#")[0])
        choices = itertools.chain([wanted], others, (self.primed(wanted, n) for n in itertools.count(1)))
        self.spelt[name] = next(choice for choice in choices if choice not in self.taken)
        self.taken.add(self.spelt[name])

    def primed(self, text: str, count: int) -> str:
        return text + "'" * count

    def at(self, term: Term | Piece, level: Level = Level.ANY) -> str:
        """The term's text, in brackets if its precedence is below `level`."""
        piece = self.piece(term) if isinstance(term, Term) else term
        return piece.text if piece.level >= level else self.bracket(piece.text)

    def fill(self, op: str, *args: Term | Piece) -> Piece:
        """Put the arguments into the slots of the operator's form."""
        form = self.forms[op]
        text = _SLOT.sub(lambda slot: self.at(args[int(slot[1]) - 1], Level[slot[2] or "ANY"]), form.text)
        return Piece(text, form.level)

    def opened(self, function: Term) -> list[Piece]:
        """Print the variables of nested λs, and then their body. Any other term gives a single piece."""
        if function.op != "lambda":
            return [self.piece(function)]
        variable = fresh(function.data, function.variable)
        self.assign_name(variable.data, "ijklpqrs" if variable.op == "integer" else "")
        pieces = [self.piece(variable), *self.opened(apply(function, variable))]
        self.taken.remove(self.spelt[variable.data])
        return pieces

    def piece(self, term: Term) -> Piece:
        """Print a term without brackets around it."""
        match term.op, term.args:
            case "real" | "integer" | "point", _:
                return self.symbol(term)
            case "num", _:
                return self.number(term.data)
            case "add", _:
                return self.sum(term)
            case "mul" | "neg" | "scale" | "matrix_mul", _:
                return self.product(term)
            case "matrix_add", parts:
                return self.sum(term)
            case "and" | "or", parts:
                return self.connect(term.op, parts)
            case "pow", [base]:
                return self.piece(Term("rpow", base, lift(term.data)))
            case "root", [radicand]:
                return self.fill("sqrt" if term.data == 2 else "root", radicand, lift(term.data))
            case "max" | "min", _:
                return self.call(term.op, [self.piece(part) for part in _flattened(term)])
            case "not", [Term(op="eq") as equation] if all(node.op != "limit" for node in subterms(term)):
                # A limit is excepted, because `ne` would also say that the limit exists.
                return self.fill("ne", *equation.args)
            case "integrable", parts:
                return self.fill("integrable", Term(term.data, *parts))
            case "lambda", _:
                return self.mapping(self.opened(term))
            case "matrix" | "entry" | "definite" | "semidefinite" | "inverse", _:
                return self.of_matrices(term)
        args = [piece for arg in term.args for piece in self.opened(arg)]
        return self.fill(term.op, *args) if term.op in self.forms else self.call(term.op, args)

    def mapping(self, pieces: list[Piece]) -> Piece:
        return self.fill("lambda", Piece(", ".join(piece.text for piece in pieces[:-1])), pieces[-1])

    def call(self, op: str, args: list[Piece]) -> Piece:
        return Piece(self.words.get(op, self.spell(op)) + self.bracket(", ".join(arg.text for arg in args)))

    def number(self, value: Fraction) -> Piece:
        """A number as a decimal if that is exact and the denominator is over 20, and else as a fraction."""
        if value < 0:
            return Piece("-" + self.number(-value).text, Level.SIGNED)
        if value.denominator == 1:
            return Piece(_digits(value.numerator))
        places = next((n for n in range(1, 41) if 10**n % value.denominator == 0), None)
        if places is None or value.denominator <= 20:
            return self.fill("div", lift(value.numerator), lift(value.denominator))
        digits = _digits(int(value * 10**places)).zfill(places + 1)
        return Piece(f"{digits[:-places]}.{digits[-places:]}")

    def sum(self, term: Term) -> Piece:
        pieces = [self.piece(part) for part in _flattened(term)] or [Piece("0")]
        text = self.at(pieces[0], Level.SUM)
        for piece in pieces[1:]:
            signed = piece.level == Level.SIGNED
            text += f" - {piece.text[1:]}" if signed else f" + {self.at(piece, Level.OPEN)}"
        return Piece(text, Level.SUM) if len(pieces) > 1 else pieces[0]

    def product(self, term: Term) -> Piece:
        if term.op == "neg":
            return Piece("-" + self.at(term.args[0], Level.OPEN), Level.SIGNED)
        first, *rest = [factor for factor in term.args if factor is not ONE] or [ONE]
        if not rest:
            return self.piece(first)
        if first.op == "neg" or (first.op == "num" and first.data < 0):
            size = first.args[0] if first.op == "neg" else lift(-first.data)
            positive = self.at(term.with_args([size, *rest]), Level.OPEN)
            return Piece("-" + positive, Level.SIGNED)
        *pieces, last = map(self.piece, [first, *rest])
        texts = [*(self.at(piece, Level.PRODUCT) for piece in pieces), self.at(last, Level.OPEN)]
        text = texts[0] + "".join(self.times(a, b) + b for a, b in itertools.pairwise(texts))
        return Piece(text, Level.OPEN if last.level == Level.OPEN else Level.PRODUCT)

    def connect(self, op: str, parts: tuple[Term, ...]) -> Piece:
        """Join formulas by `and` or `or`. A conjunction such as `a < b and b < c` becomes `a < b < c`."""
        if not parts:
            return self.fill("true" if op == "and" else "false")
        runs = [[parts[0]]]
        for part in parts[1:]:
            kinds = {link.op for link in [*runs[-1], part]}
            chained = op == "and" and (kinds <= _RISING or kinds <= _FALLING)
            if chained and runs[-1][-1].args[1] is part.args[0]:
                runs[-1].append(part)
            else:
                runs.append([part])
        pieces = [self.chain(run) for run in runs]
        if len(pieces) == 1:
            return pieces[0]
        return Piece(self.words[op].join(self.at(piece, Level.NOT) for piece in pieces), Level[op.upper()])

    def chain(self, links: list[Term]) -> Piece:
        first = self.piece(links[0])
        rest = (self.fill(link.op, Piece(""), link.args[1]).text for link in links[1:])
        return Piece(first.text + "".join(rest), first.level)

    def of_matrices(self, term: Term) -> Piece:
        """Print a matrix, an entry or a claim of definiteness, by the matrix's name where it has one."""
        match term.op, term.args:
            case "entry", [Term(op="matrix") as matrix, row, column]:
                return self.piece(apply(matrix.args[2], row, column))
            case "entry", [matrix, row, column]:
                pairs = zip([row, column], matrix.shape, strict=True)
                place = ", ".join(self.at(index) for index, size in pairs if size is not ONE)
                return self.fill("entry", matrix, Piece(place)) if place else self.piece(matrix)
            case "inverse", [size, cells, row, column]:
                inverse = Term("matrix_inverse", Term("matrix", size, size, cells))
                return self.piece(Term("entry", inverse, row, column))
            case "definite" | "semidefinite", [size, cells]:
                return self.fill(f"matrix_{term.op}", Term("matrix", size, size, cells))
        rows, columns, cells = term.args
        i, j = fresh("i", "integer"), fresh("j", "integer")
        cell, indices = apply(cells, i, j), (i,) if columns is ONE else (i, j)
        if cell.op == "num" and cell.data in {0, 1}:
            return self.fill("ones" if cell.data else "zeros")
        leading = {name for arg in cell.args[: -len(indices)] for name in arg.names}
        if cell.op in SYMBOLS and cell.args[-len(indices) :] == indices and not {i.data, j.data} & leading:
            return self.symbol(cell, hidden=len(indices))
        down, across, body = self.opened(cells)
        return self.fill("column" if columns is ONE else "matrix", body, down, rows, across, columns)


def _flattened(term: Term) -> Iterator[Term]:
    for arg in term.args:
        yield from _flattened(arg) if arg.op == term.op else [arg]


def _digits(whole: int) -> str:
    """Like `str`, which refuses a number of more than a few thousand digits."""
    high, low = divmod(whole, 10**600)
    return _digits(high) + str(low).zfill(600) if high else str(low)

"""Prints what a reader must read, the statement and the premises, with the author's names."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, SYMBOLS, Term, lift, subterms
from farcheck.proof.rocq.writing.notation import (
    ARROW,
    PRODUCT,
    SUM,
    WORDS,
    Bound,
    Notation,
    Phrase,
    sort_name,
    type_of,
)
from farcheck.support.text import printable

_KEYWORDS = """Axiom CoFixpoint Definition Eval Fixpoint Hypothesis Parameter Prop SProp Set Theorem Type
    Variable as at by cofix else end exists exists2 fix for forall fun if in is let match mod nosimpl of
    return struct then using where with IF Inline"""
_OWN_WORDS = """R True False whole point sqrt root has_integral has_expect tends column identity plus times
    outer equal trace ex_derive"""
_ALARMING = "Admitted admit Axioms Conjecture Hypotheses Parameters Variables"
"""A reader may search the source for these words, and a user's name must not be a find."""
RESERVED = frozenset([*f"{_KEYWORDS} {_OWN_WORDS} {_ALARMING}".split(), *WORDS.values()])


def comment(text: str) -> str:
    """A comment that shows any text. Rocq reads strings and nested comments inside one."""
    plain = printable(text).replace('"', "''").replace("(*", "( *").replace("*)", "* )")
    return f"(* {plain} *)"


def symbols_of(*terms: Term) -> list[Term]:
    """One use of each symbol, in the order of first appearance."""
    uses = (node for node in subterms(*terms) if node.op in SYMBOLS)
    return list({symbol_key(use): use for use in uses}.values())


def symbol_key(use: Term) -> tuple[str, str, str]:
    """What two uses of one symbol have in common."""
    return use.data, use.op, type_of(use)


def wholeness(name: str, use: Term, taken: Iterable[str] = ()) -> str:
    """The formula that a symbol's values are whole numbers."""
    if not use.args:
        return f"whole {name}"
    names = [_unused(f"i{place}", {name, *taken}) for place in range(len(use.args))]
    binders = " ".join(f"({each} : {sort_name(arg.sort)})" for each, arg in zip(names, use.args, strict=True))
    return f"(forall {binders}, whole ({name} {' '.join(names)}))"


def _unused(wish: str, taken: set[str]) -> str:
    """An identifier near `wish`. Primes set it apart from Rocq's words and from the names in use."""
    name = re.sub(r"[^A-Za-z0-9_'α-ωΑ-ΡΣ-Ω]", "_", unicodedata.normalize("NFKC", wish.partition("#")[0]))
    name = name if name[:1].isalpha() else f"x{name.strip('_')}"
    while name in RESERVED or name in taken:
        name += "'"
    return name


class Readable(Notation):
    """Prints formulas in these symbols. Its short forms unfold to what `Notation` prints."""

    def __init__(self, symbols: Sequence[Term]) -> None:
        self._symbols = symbols
        self._names: dict[tuple[str, str, str], str] = {}
        # A name that needs no change is given out first, so that no other symbol can take it.
        for use in sorted(symbols, key=lambda use: _unused(use.data, set()) != use.data):
            self._names[symbol_key(use)] = _unused(use.data, set(self._names.values()))

    def symbol(self, use: Term) -> str:
        return self._names[symbol_key(use)]

    def variable(self, function: Term, bound: Bound) -> str:
        inside = {self.symbol(use) for use in symbols_of(function)}
        default = "i" if function.variable is Sort.INTEGER else "x"
        return _unused(function.data or default, {*bound, *inside})

    def typed(self, name: str, sort: Sort) -> str:
        return name if sort is Sort.INTEGER else super().typed(name, sort)

    def phrase(self, term: Term, bound: Bound = ()) -> Phrase:
        match term.op, term.args:
            case "add", (*rest, last) if rest and (subtracted := _negated(last)) is not None:
                left = self.phrase(term.with_args(rest), bound).at(SUM)
                return Phrase(f"{left} - {self.phrase(subtracted, bound).at(PRODUCT)}", SUM)
            case "add", (*rest, last) if len(rest) > 1:
                return super().phrase(Term("add", term.with_args(rest), last), bound)
            case "neg", (Term(op="num", sort=Sort.INTEGER, data=number),) if number > 0:
                return self.phrase(lift(-number))
            case "not", (Term(op="eq", args=sides),):
                return self.phrase(Term("ne", *sides), bound)
            case "and", (Term(op="converges", args=(body,)), Term(op="eq", args=(limit, value))):
                if limit is Term("limit", body):
                    return self.applied("tends", [body, value], bound)
            case "matrix", (_, columns, Term(args=(Term(args=(entry,)),))) if entry.op in SYMBOLS:
                row, column = (Term("bound", data=depth, variable=Sort.INTEGER) for depth in (1, 0))
                if entry.args == (row, column):
                    return Phrase(self.symbol(entry))
                if entry.args == (row,) and columns is ONE:
                    return Phrase(f"column {self.symbol(entry)}", 10)
        return super().phrase(term, bound)

    def closed(self, hypotheses: Sequence[Term], goal: str) -> str:
        """That for all values of the symbols, the hypotheses imply the goal. Each has a line of its own."""
        groups: list[tuple[list[str], str]] = []
        for use in self._symbols:
            if not groups or groups[-1][1] != type_of(use):
                groups.append(([], type_of(use)))
            groups[-1][0].append(self.symbol(use))
        binders = " ".join(f"({' '.join(names)} : {kind})" for names, kind in groups)
        wholes = [f"{wholeness(self.symbol(use), use)} ->" for use in self._symbols if use.op == "integer"]
        lines = [f"forall {binders}," if binders else "", " ".join(wholes)]
        lines += [f"{self.phrase(each).at(ARROW - 1)} ->" for each in hypotheses]
        return "\n  ".join([*filter(None, lines), goal])


def _negated(term: Term) -> Term | None:
    if term.op == "num" and term.sort is Sort.INTEGER and term.data < 0:
        return lift(-term.data)
    return term.args[0] if term.op == "neg" else None

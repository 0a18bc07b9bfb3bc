"""Formulas as SMT-LIB text over the reals. Whatever is not a polynomial or a connective becomes a constant.

The text is satisfiable whenever the formulas are. What the constants mean is left to `laws`.
"""

from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction

from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.functions import FUNCTIONS
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import Term

LARGEST_DEGREE = 200
"""A higher power is opaque."""
LONGEST_NUMBER_BITS = 12_000

_NUMBERS = {"add": "+", "mul": "*", "neg": "-"}
_RELATIONS = {"eq": "=", "le": "<=", "lt": "<"}
_CONNECTIVES = {"and": "and", "or": "or", "not": "not", "implies": "=>", "iff": "="}
_EMPTY = {"add": "0.0", "mul": "1.0", "and": "true", "or": "false"}
_SPELLED = {"num", "ite", "abs", "max", "min", *_NUMBERS, *_RELATIONS, *_CONNECTIVES}
_APPLIED = {"pow", "div", "root", "real", "integer", *FUNCTIONS}


def is_atom(term: Term) -> bool:
    """Whether the solver sees the term as a constant of unknown value."""
    if term.op == "pow":
        return bool(term.data > LARGEST_DEGREE)
    if term.op == "div":
        return term.args[1].op != "num" or not term.args[1].data
    return term.op not in _SPELLED


def visible(terms: Iterable[Term], seen: set[Term]) -> Iterator[Term]:
    """The subterms that are not in `seen` and under no binder, arguments first. They are added to `seen`."""
    for term in terms:
        if term not in seen and term.sort not in (Sort.FUNCTION, Sort.POINT):
            seen.add(term)
            if term.op in _SPELLED or term.op in _APPLIED:
                yield from visible(term.args, seen)
            yield term


def _numeral(value: Fraction) -> str:
    top, bottom = abs(value).as_integer_ratio()
    if max(top, bottom).bit_length() > LONGEST_NUMBER_BITS:
        raise GaveUp(f"a number is longer than the solver's limit of {LONGEST_NUMBER_BITS:,} bits")
    text = f"{top}.0" if bottom == 1 else f"(/ {top}.0 {bottom}.0)"
    return f"(- {text})" if value < 0 else text


class Script:
    """A growing list of assertions. Names follow first use, so equal problems give equal text."""

    def __init__(self, hidden: Collection[Term] = ()) -> None:
        self._hidden = hidden
        self.constants: dict[str, Term] = {}
        """The real-valued atoms, by their names in the text."""
        self._lines = ["(set-logic QF_NRA)"]
        self._texts: dict[tuple[Term, str], str] = {}

    def add(self, formula: Term) -> None:
        self._lines.append(f"(assert {self._text(formula, 'Bool')})")

    def __str__(self) -> str:
        return "\n".join([*self._lines, "(check-sat)", ""])

    def _text(self, term: Term, sort: str) -> str:
        if (term, sort) not in self._texts:
            if term.loose:
                raise ValueError(f"{term} has a loose bound variable")
            text = None if is_atom(term) or term in self._hidden else self._spell(term, sort)
            name = f"v{len(self._lines)}"
            if text is None:
                self._lines.append(f"(declare-fun {name} () {sort})")
                if sort == "Real":
                    self.constants[name] = term
            elif len(text) > 200:
                # Naming long parts keeps the text linear in the size of the shared term.
                self._lines.append(f"(define-fun {name} () {sort} {text})")
            else:
                name = text
            self._texts[term, sort] = name
        return self._texts[term, sort]

    def _call(self, head: str, args: Iterable[Term], sort: str) -> str:
        return f"({head} {' '.join([self._text(arg, sort) for arg in args])})"

    def _spell(self, term: Term, sort: str) -> str:
        match sort, term.op, term.args:
            case "Real", "ite", [test, then, otherwise]:
                return self._call(f"ite {self._text(test, 'Bool')}", [then, otherwise], sort)
            case ("Real", "add" | "mul", args) | ("Bool", "and" | "or", args) if len(args) < 2:
                return self._text(args[0], sort) if args else _EMPTY[term.op]
            case "Bool", op, args if op in _CONNECTIVES:
                return self._call(_CONNECTIVES[op], args, "Bool")
            case "Bool", op, [left, right] if op in _RELATIONS:
                return self._call(_RELATIONS[op], [left, right], "Real")
            case "Real", op, args if op in _NUMBERS:
                return self._call(_NUMBERS[op], args, sort)
            case "Real", "num", _:
                return _numeral(term.data)
            case "Real", "div", [top, bottom]:
                return f"(* {_numeral(1 / Fraction(bottom.data))} {self._text(top, sort)})"
            case "Real", "pow", [base] if term.data >= 0:
                return self._text(Term("mul", *[base] * term.data), sort)
            case "Real", "abs", [x]:
                return self._text(Term("max", x, -x), sort)
            case "Real", "max" | "min", [x, y]:
                choices = (y, x) if term.op == "max" else (x, y)
                return self._text(Term("ite", Term("le", x, y), *choices), sort)
        raise ValueError(f"{term} is not a well-formed {sort} term")

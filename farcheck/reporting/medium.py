"""How the words and formulas of one statement are written for the place in which they will be read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.printing.layout import MAX_LENGTH, Printer
from farcheck.proof.syntax.printing.scope import Scope
from farcheck.proof.syntax.printing.tex import LatexPrinter
from farcheck.proof.syntax.printing.typed import TextPrinter
from farcheck.proof.tactics.results import StepResult
from farcheck.support.text import escape, printable

BRIEF = 200
"""The length after which a formula that the checker built itself, such as a side condition, is shortened."""
MAX_TOTAL_LENGTH = 100_000
"""The formulas of one answer share this length equally, which bounds the time that printing takes."""


@dataclass(frozen=True)
class Medium:
    """A terminal, a notebook or a page. It gives a symbol the same spelling in every formula."""

    words: Callable[[str], str]
    printer_for: Callable[[Scope], Printer]
    set_off: Callable[[str], str]
    """Marks a printed formula as mathematics."""
    printer: Printer
    limit: int = MAX_LENGTH

    def formula(self, term: Term) -> str:
        return self.set_off(self.printer.show(term, self.limit))

    def brief(self, term: Term) -> str:
        return self.set_off(self.printer.show(term, BRIEF))

    def name(self, name: str) -> str:
        """A symbol of the statement, without its arguments."""
        return self.set_off(self.printer.spelt[name])

    def about(self, statement: Statement, steps: Sequence[StepResult] = ()) -> "Medium":
        """The same medium for this statement and its steps."""
        formulas = statement.formulas
        count = len(formulas) + sum(1 for step in steps for _ in step.walk())
        limit = max(BRIEF, min(MAX_LENGTH, MAX_TOTAL_LENGTH // count))
        return replace(self, printer=self.printer_for(Scope(*formulas)), limit=limit)

    def for_a_lemma(self) -> "Medium":
        """The same medium for a cited claim, whose symbols and shapes are its own."""
        return replace(self, printer=self.printer_for(Scope()))


def terminal() -> Medium:
    return Medium(printable, TextPrinter, str, TextPrinter(Scope()))


def notebook() -> Medium:
    return Medium(escape, LatexPrinter, lambda text: f"${text}$", LatexPrinter(Scope()))

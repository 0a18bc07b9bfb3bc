"""The pieces that pages are built from: formulas, links to claims, paragraphs, lists and sections."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.printing.scope import Scope
from farcheck.proof.syntax.printing.tex import LatexPrinter
from farcheck.proof.tactics.results import StepResult
from farcheck.reporting.medium import Medium
from farcheck.reporting.side_conditions import SideConditions
from farcheck.reporting.witnesses import in_latex, spell
from farcheck.support.text import escape, fenced, listing
from farcheck.theorems.notation.symbols import Gloss

_ONE_LINE = 90
"""A conjunction with more characters of LaTeX than this is split, because GitHub never wraps a formula."""
_FAR_REACHING = {"or", "implies", "iff", "forall", "exists", "forall_index", "exists_index", "eventually"}


@dataclass(frozen=True)
class Markup:
    """How one page spells symbols and refers to other claims."""

    glossary: Mapping[tuple[str, int], Gloss] = field(default_factory=dict)
    """The LaTeX and the meaning of each known symbol, by its name and its number of arguments."""
    addresses: Mapping[str, str] = field(default_factory=dict)
    """Where the page of a claim or a fact is, by id."""
    statement: Statement | None = None
    """The statement that fixes the spellings and the shapes of the symbols. `about` sets it."""
    steps: Sequence[StepResult] = ()

    def about(self, statement: Statement | None, steps: Sequence[StepResult] = ()) -> "Markup":
        """The same markup for the formulas of this statement and its steps, or with None for any others."""
        if statement is self.statement and not steps:
            return self
        return replace(self, statement=statement, steps=steps)

    @cached_property
    def medium(self) -> Medium:
        medium = Medium(escape, self._printer, math, self._printer(Scope()))
        return medium if self.statement is None else medium.about(self.statement, self.steps)

    @cached_property
    def conditions(self) -> SideConditions:
        assert self.statement is not None, "only a statement has side conditions"
        return SideConditions(self.statement, self.medium, self.steps)

    def latex(self, term: Term) -> str:
        return self.medium.printer.show(term, self.medium.limit)

    def _printer(self, scope: Scope) -> LatexPrinter:
        return LatexPrinter(scope, lambda *use: self._template(*use) if use in self.glossary else None)

    def _template(self, name: str, arity: int) -> str:
        """The glossary's LaTeX for a symbol, with `#1`, `#2` and so on in the places of its arguments.

        Where the glossary gives them no place, they become subscripts. Otherwise f₀ would be set as f(0).
        """
        spelt = self.glossary[name, arity].latex
        if arity == 0 or "#" in spelt or "_" in spelt:
            return spelt
        return f"{spelt}_{{{','.join(f'#{position + 1}' for position in range(arity))}}}"

    def inline(self, term: Term) -> str:
        """A formula within a sentence."""
        return " and ".join(map(math, self._parts(term)))

    def block(self, term: Term) -> str:
        """A displayed formula. GitHub shows one only at the top level, outside lists and <details>."""
        lines = self._parts(term)
        body = " \\cr\n".join(lines)
        return fenced(f"\\begin{{gathered}}\n{body}\n\\end{{gathered}}" if len(lines) > 1 else body, "math")

    def _parts(self, term: Term) -> list[str]:
        whole = self.latex(term)
        if term.op != "and" or len(whole) <= _ONE_LINE or self.medium.printer.is_shortened:
            return [whole]
        # Without brackets, a quantifier or an implication would seem to reach over the parts after it.
        lines = (
            self._parts(part) if part.op not in _FAR_REACHING else [rf"\left({self.latex(part)}\right)"]
            for part in term.args
        )
        return [line for each in lines for line in each]

    def exact(self, value: object) -> str:
        """LaTeX for one of a witness's values."""
        return spell(value, in_latex(self.latex))

    def cite(self, claim: Claim | str) -> str:
        """The claim's id, as a link if the claim has a page."""
        id = claim if isinstance(claim, str) else claim.id
        return f"[{escape(id)}]({self.addresses[id]})" if id in self.addresses else escape(id)

    def cite_all(self, claims: Iterable[Claim | str]) -> str:
        return listing(map(self.cite, claims))


def math(source: str) -> str:
    """Inline mathematics, in the form whose backslashes and underscores Markdown leaves alone."""
    style = r"\displaystyle " if r"\frac" in source or r"\lim" in source else ""
    return f"$`{style}{source}`$"


def prose(text: str) -> str:
    """Escape an author's text for the start of a line, where `- `, `1. ` and `===` would be markup too."""
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", escape(text.strip()))


def folded(summary: str, body: str) -> str:
    """A part of the page that stays hidden until the reader clicks on `summary`."""
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def blocks(*parts: str) -> str:
    """Join paragraphs, and leave out the empty ones."""
    return "\n\n".join(part for part in parts if part)


def section(title: str, *parts: str, level: int = 2) -> str:
    """A heading with its paragraphs, or nothing if all of them are empty."""
    return blocks(f"{'#' * level} {title}", *parts) if any(parts) else ""


def rounded(value: float) -> str:
    """Write a number with six decimals, or with nine if it lies very close to a whole number."""
    if value == int(value) and abs(value) < 1e9:
        return str(int(value))
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.6g}"
    return f"{value:.{9 if abs(value - round(value)) < 1e-5 else 6}f}"

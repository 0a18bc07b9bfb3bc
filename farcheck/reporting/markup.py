"""Terms and exact values as GitHub's mathematics, and the few other pieces of markup that the pages share."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import sympy as sp

from farcheck.proof.kernel.logic.terms import SYMBOLS, Term, subterms
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.printing import latex
from farcheck.support.text import escape, fenced, listing
from farcheck.theorems.notation.symbols import Gloss

_ONE_LINE = 90
"""Characters of LaTeX beyond which a conjunction is set part by part, since a formula never wraps."""


@dataclass(frozen=True)
class Markup:
    """How one page spells symbols and refers to other claims."""

    glossary: Mapping[tuple[str, int], Gloss] = field(default_factory=dict)
    addresses: Mapping[str, str] = field(default_factory=dict)
    """Where the page of a claim or a fact is, by id."""

    def latex(self, term: Term) -> str:
        uses = ((node.data, len(node.args)) for node in subterms(term) if node.op in SYMBOLS)
        return latex(term, {use[0]: self._template(*use) for use in uses if use in self.glossary})

    def _template(self, name: str, arity: int) -> str:
        """A glossed family takes subscripts even at numbers, so that f₀ is not taken for f(0)."""
        spelt = self.glossary[name, arity].latex
        if arity == 0 or "#" in spelt or "_" in spelt:
            return spelt
        return f"{spelt}_{{{','.join(f'#{position + 1}' for position in range(arity))}}}"

    def inline(self, term: Term) -> str:
        return " and ".join(map(math, self._parts(term)))

    def block(self, term: Term) -> str:
        """A displayed formula. GitHub shows one only at the top level, outside lists and folds."""
        lines = self._parts(term)
        body = " \\cr\n".join(lines)
        return fenced(f"\\begin{{gathered}}\n{body}\n\\end{{gathered}}" if len(lines) > 1 else body, "math")

    def _parts(self, term: Term) -> list[str]:
        whole = self.latex(term)
        if term.op != "and" or len(whole) <= _ONE_LINE:
            return [whole]
        return [line for part in term.args for line in self._parts(part)]

    def exact(self, value: object) -> str:
        """LaTeX for a witness's value: a number, a function, or nested lists of these."""
        if isinstance(value, sp.Lambda):
            return ", ".join(map(self.exact, value.variables)) + r" \mapsto " + self.exact(value.expr)
        if not isinstance(value, list | tuple):
            return self.latex(convert(value))
        if value and all(_is_row(row) and len(row) == len(value[0]) for row in value):
            rows = r" \cr ".join(" & ".join(map(self.exact, row)) for row in value)
            return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
        return r"\left(" + ", ".join(map(self.exact, value)) + r"\right)"

    def cite(self, claim: Claim | str) -> str:
        id = claim if isinstance(claim, str) else claim.id
        return f"[{escape(id)}]({self.addresses[id]})" if id in self.addresses else escape(id)

    def cite_all(self, claims: Iterable[Claim | str]) -> str:
        return listing(map(self.cite, claims))


def _is_row(value: object) -> bool:
    return isinstance(value, list | tuple) and not any(isinstance(cell, list | tuple) for cell in value)


def math(source: str) -> str:
    """Inline mathematics, in the form whose backslashes and underscores Markdown leaves alone."""
    style = r"\displaystyle " if r"\frac" in source or r"\lim" in source else ""
    return f"$`{style}{source}`$"


def prose(text: str) -> str:
    """An author's text at the start of a line, where `- `, `1. ` and `===` would be markup too."""
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", escape(text.strip()))


def folded(summary: str, body: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def blocks(*parts: str) -> str:
    """Paragraphs, without the empty ones."""
    return "\n\n".join(part for part in parts if part)


def section(title: str, *parts: str, level: int = 2) -> str:
    """Nothing at all if it has no content."""
    return blocks(f"{'#' * level} {title}", *parts) if any(parts) else ""


def figure(value: float) -> str:
    """Six decimals, or more where they would hide the distance from 0 or 1."""
    if value == int(value) and abs(value) < 1e9:
        return str(int(value))
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.6g}"
    return f"{value:.{9 if abs(value - round(value)) < 1e-5 else 6}f}"

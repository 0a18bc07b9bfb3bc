"""Reads the LaTeX among the claim and the assumptions that `prove` is given."""

import re
from collections.abc import Sequence

from farcheck.proof.kernel.logic.terms import Term, all_of
from farcheck.proof.syntax.latex.chains import IMPLIES, chains_of
from farcheck.proof.syntax.latex.items import PROSE, items_of
from farcheck.proof.syntax.latex.macros import Expander
from farcheck.proof.syntax.latex.meaning import Surroundings
from farcheck.proof.syntax.latex.mixed import note_declared, read_mixed
from farcheck.proof.syntax.latex.names import Usage
from farcheck.proof.syntax.latex.statements import DECLARATIONS, links_of
from farcheck.proof.syntax.latex.tokens import NotRead, tokenize
from farcheck.proof.syntax.latex.tree import Node
from farcheck.proof.syntax.text.declarations import DeclaredNames
from farcheck.proof.syntax.text.tokens import MAX_CHARACTERS
from farcheck.support.errors import InputError

_LATEX = re.compile(r"\\|\$|_\{")
_ADVICE = "Write it in plain text, or declare its symbols with an assumption such as `f: function`"


def is_latex(part: object) -> bool:
    return isinstance(part, str) and _LATEX.search(part) is not None


class _Formula:
    def __init__(self, text: str, expander: Expander) -> None:
        if len(text) > MAX_CHARACTERS:
            raise NotRead(f"more than the limit of {MAX_CHARACTERS:,} characters")
        tokens = list(expander.expand(tokenize(text)))
        while tokens and tokens[0].text in {"$", r"\[", r"\("}:
            tokens = tokens[1:-1] if tokens[-1].text in {"$", r"\]", r"\)"} else []
        items = items_of(tokens)
        self.chains = chains_of(items)
        words = " ".join(item.arguments[0][0].text for item in items if item.text == PROSE).split()
        is_conditional = any(x.is_condition and x.signs for x in self.chains) or IMPLIES in (
            x.text for x in items
        )
        if is_conditional or not set(words) <= {"and", "for", "all"}:
            raise NotRead("words or a condition, which must be an assumption by itself")
        if not any(chain.signs for chain in self.chains):
            raise NotRead("no relation")

    def statements(self, scopes: Sequence[Usage], seen: Usage | None = None) -> list[Node]:
        links = [link for chain in links_of(self.chains, scopes, seen) for link in chain]
        if seen is None and (causes := [link.cause for link in links if link.cause]):
            raise NotRead(causes[0])
        return [formula for link in links for formula in link.formulas]


def read_latex(
    claim: object, assume: Sequence[object], texts: Sequence[str], declared: DeclaredNames
) -> tuple[dict[str, Term], list[Term]]:
    """The term for each part that is LaTeX, and what the notation implies. `texts` hold the declarations.

    Afterwards `declared` also has the names whose kinds the LaTeX shows.
    """
    expander, usage = Expander(), Usage()
    for text in texts:
        note_declared(text, usage)
    try:
        formulas = {
            part: _Formula(part, expander)
            for part in (*assume, claim)
            if isinstance(part, str) and is_latex(part)
        }
        for formula in formulas.values():
            formula.statements((), usage)
        nodes = {part: formula.statements([usage]) for part, formula in formulas.items()}
        every = [node for each in nodes.values() for node in each]
        stated = [node for node in every if node.op not in DECLARATIONS]
        if isinstance(claim, str) and any(node.op in DECLARATIONS for node in nodes.get(claim, ())):
            raise NotRead("a declaration as its claim")
        required = nodes[claim] if isinstance(claim, str) and claim in nodes else stated
        random = frozenset(node.args[0].text for node in every if node.op == "random")
        shapes = [node for node in every if node.op in DECLARATIONS - {"random"}]
        around = Surroundings(shapes, random=random)
        named = [Node("relation", (x.args[0],) * 2, "=") for x in shapes if x.op == "shape" and x.args[1:]]
        mixed = read_mixed(
            required, [*(each for each in stated if each not in required), *named], around, declared
        )
        if any(node not in mixed.terms for node in stated):
            raise NotRead("an assumption whose symbols do not fit those of the others")
    except NotRead as error:
        raise InputError(f"cannot read the LaTeX: it has {error}. {_ADVICE}") from None
    declared.meanings |= mixed.meanings
    terms = {part: all_of(mixed.terms[x] for x in each if x in mixed.terms) for part, each in nodes.items()}
    return terms, mixed.implied

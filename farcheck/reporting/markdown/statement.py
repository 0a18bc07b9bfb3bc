"""A statement as the checker read it: hypotheses, goal, definitions and the meaning of its symbols."""

from collections.abc import Sequence
from itertools import chain, groupby

from farcheck.proof.kernel.logic.binders import bind
from farcheck.proof.kernel.logic.definitions import Definition
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.from_sympy import Converter
from farcheck.proof.syntax.printing.scope import Scope
from farcheck.reporting.declarations import declarations
from farcheck.reporting.markdown.markup import Markup, blocks, bullets, folded
from farcheck.support.text import counted, escape, table

_LONG = 260
"""A definition from the glossary is folded away if it has more characters of LaTeX than this."""
_SHORT = 24
"""Hypotheses with at most this many characters of LaTeX may share a line."""
_INDICES = "ijpq"


def typeset(statement: Statement, markup: Markup) -> str:
    """The whole statement, with a table of the symbols that the glossary explains."""
    markup = markup.about(statement)
    long = [each for each in statement.definitions if _is_long(each, markup)]
    short = [each for each in statement.definitions if each not in long]
    noun = "hypotheses" if len(statement.hypotheses) > 1 else "hypothesis"
    return blocks(
        markup.block(statement.goal),
        _introduced(f"under the {noun}", _hypotheses(statement.hypotheses, markup)),
        _introduced("where", _definitions(short, markup)),
        folded(counted(len(long), "longer definition"), _definitions(long, markup)) if long else "",
        _symbols(statement, markup),
    )


def outline(claim: Claim, statement: Statement, markup: Markup, beside: Statement | None = None) -> str:
    """A short form of the statement: its goal, its assumptions and the definitions that the goal names.

    The hypotheses that only describe the model are left out. `beside` is a statement that the reader has just
    seen. A definition that both have is shown only if it differs between them.
    """
    markup, assumed = markup.about(statement), Converter(statement.signature()).together(claim.assume)
    others = {_glossary_key(each): each.shown for each in beside.definitions} if beside else {}

    def is_needed(definition: Definition) -> bool:
        if _glossary_key(definition) in others:
            return others[_glossary_key(definition)] is not definition.shown
        return definition.name in statement.goal.names and not _is_long(definition, markup)

    definitions = [each for each in statement.definitions if is_needed(each)]
    return blocks(
        markup.block(statement.goal),
        _introduced("provided that", _hypotheses(assumed, markup)),
        _introduced("where", _definitions(definitions, markup)),
    )


def _glossary_key(definition: Definition) -> tuple[str, int]:
    return definition.name, len(definition.parameters)


def _introduced(words: str, text: str) -> str:
    return blocks(words, text) if text else ""


def _hypotheses(hypotheses: Sequence[Term], markup: Markup) -> str:
    """List the hypotheses, with neighbouring short ones on one line."""
    runs = groupby(hypotheses, key=lambda each: len(markup.latex(each)) <= _SHORT)
    lines = (
        [", ".join(map(markup.inline, run))] if short else map(markup.inline, run) for short, run in runs
    )
    return bullets(chain.from_iterable(lines))


def _definitions(definitions: Sequence[Definition], markup: Markup) -> str:
    return bullets(markup.inline(definition.shown) for definition in definitions)


def _is_long(definition: Definition, markup: Markup) -> bool:
    shared = _glossary_key(definition) in markup.glossary
    recursive = definition.name in definition.function.names
    return shared and (recursive or len(markup.latex(definition.shown)) > _LONG)


def _symbols(statement: Statement, markup: Markup) -> str:
    """Say what the symbols range over, and explain those of the glossary in a table."""
    glossed, rows = {}, []
    for name, use in markup.medium.printer.scope.uses.items():
        if gloss := markup.glossary.get((name, len(use.args))):
            glossed[name] = markup.inline(_typical_use(use, gloss.latex, markup.medium.printer.scope))
            rows.append((glossed[name], escape(gloss.meaning)))
    declared = declarations(
        statement, markup.medium, lambda name: glossed.get(name) or markup.medium.name(name)
    )
    return blocks(
        _phrases("for all", declared.free),
        _phrases("This defines", declared.defined),
        folded("Symbols; indices count from 0", table(["Symbol", "Meaning"], rows)) if rows else "",
    )


def _phrases(lead: str, phrases: Sequence[str]) -> str:
    """A sentence for a single phrase, and a list for several."""
    return f"{lead} {phrases[0]}." if len(phrases) == 1 else _introduced(lead, bullets(phrases))


def _typical_use(use: Term, template: str, scope: Scope) -> Term:
    """Apply a symbol to δ where it scales the input, to l for a layer, and to indices elsewhere.

    A vector or a matrix is shown whole.
    """
    name, arity = use.data, len(use.args)
    scaled = [Term("real", data="delta")] if "#1 x" in template else []
    letters = ("l" if "^{(#" in template else "") + _INDICES
    indices = [Term("integer", data=letter) for letter in letters[: arity - len(scaled)]]
    typical = Term(use.op, *scaled, *indices, data=name)
    for matrix in scope.matrices_of(name):
        if matrix.indices == len(indices):
            row, column, *_ = *indices, Term("integer", data="j")
            return Term("matrix", matrix.rows, matrix.columns, bind(row, bind(column, typical)))
    return typical

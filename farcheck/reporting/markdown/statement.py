"""A statement as the checker read it: hypotheses, goal, definitions and the meaning of its symbols."""

from collections.abc import Sequence
from itertools import chain, groupby

from farcheck.proof.kernel.logic.binders import apply
from farcheck.proof.kernel.logic.definitions import Definition
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.statements import statement_of
from farcheck.reporting.markdown.markup import Markup, blocks, bullets, folded
from farcheck.support.text import counted, escape, listing, table

_LONG = 260
"""A definition from the glossary is folded away if it has more characters of LaTeX than this."""
_SHORT = 24
"""Hypotheses with at most this many characters of LaTeX may share a line."""
_INDICES = "ijpq"


def typeset(statement: Statement, markup: Markup) -> str:
    """The whole statement, with a table of the symbols that the glossary explains."""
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


def outline(claim: Claim, markup: Markup, beside: Claim | None = None) -> str:
    """A short form of the statement: its goal, its assumptions and the definitions that the goal names.

    The hypotheses that only describe the model are left out. `beside` is a claim that the reader has just
    seen. A definition that both claims have is shown only if it differs between them.
    """
    statement, assumed = statement_of(claim), list(map(convert, claim.assume))
    others = {_glossary_key(each): each.shown for each in statement_of(beside).definitions} if beside else {}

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
    """List the definitions without their quantifiers, since a definition holds for all arguments."""
    lines = []
    for definition in definitions:
        equation = definition.shown
        while equation.op in {"forall", "forall_index"}:
            body = equation.args[-1]
            equation = apply(body, Term(body.variable.value, data=body.data))
        lines.append(markup.inline(equation))
    return bullets(lines)


def _is_long(definition: Definition, markup: Markup) -> bool:
    shared = _glossary_key(definition) in markup.glossary
    recursive = definition.name in definition.function.names
    return shared and (recursive or len(markup.latex(definition.shown)) > _LONG)


def _symbols(statement: Statement, markup: Markup) -> str:
    """Explain the symbols of the glossary in a table, and say what the other free symbols range over."""
    defined = {definition.name for definition in statement.definitions}
    rows = []
    free: dict[str, list[str]] = {"real": [], "integer": [], "real-valued": [], "integer-valued": []}
    for name, declared in statement.signature().items():
        kind, arity = declared.sort.value, declared.arity
        if gloss := markup.glossary.get((name, arity)):
            rows.append(
                (
                    markup.inline(_with_typical_arguments(name, kind, arity, gloss.latex)),
                    escape(gloss.meaning),
                )
            )
        elif name not in defined:
            free[f"{kind}-valued" if arity else kind].append(markup.inline(Term(kind, data=name)))
    ranges = [f"{kind} {listing(names)}" for kind, names in free.items() if names]
    return blocks(
        f"for all {' and all '.join(ranges)}." if ranges else "",
        folded("Symbols; indices count from 0", table(["Symbol", "Meaning"], rows)) if rows else "",
    )


def _with_typical_arguments(name: str, kind: str, arity: int, template: str) -> Term:
    """Apply a symbol to δ where it scales the input, to l for a layer, and to indices elsewhere."""
    scaled = [Term("real", data="delta")] if "#1 x" in template else []
    letters = ("l" if "^{(#" in template else "") + _INDICES
    indices = [Term("integer", data=letter) for letter in letters[: arity - len(scaled)]]
    return Term(kind, *scaled, *indices, data=name)

"""A statement as the checker read it: hypotheses, goal, definitions and the meaning of its symbols."""

from collections.abc import Sequence
from itertools import chain, groupby

from farcheck.proof.kernel.logic.statement import Definition, Statement
from farcheck.proof.kernel.logic.terms import Term, apply, variable_kind
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.statements import statement_of
from farcheck.reporting.markup import Markup, blocks, bullets, folded
from farcheck.support.text import counted, escape, listing, table

_LONG = 260
"""Characters of LaTeX beyond which a shared definition is folded away."""
_SHORT = 24
_INDICES = "ijpq"


def typeset(statement: Statement, markup: Markup) -> str:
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
    """The goal, without the standing hypotheses, and with only those definitions that it names itself.

    Definitions that differ from those of the claim `beside` it are shown too, and equal ones are not.
    """
    statement, assumed = statement_of(claim), list(map(convert, claim.assume))
    others = {_use(each): each.shown for each in statement_of(beside).definitions} if beside else {}
    definitions = [
        each
        for each in statement.definitions
        if (
            others[_use(each)] is not each.shown
            if _use(each) in others
            else each.name in statement.goal.names and not _is_long(each, markup)
        )
    ]
    return blocks(
        markup.block(statement.goal),
        _introduced("provided that", _hypotheses(assumed, markup)),
        _introduced("where", _definitions(definitions, markup)),
    )


def _use(definition: Definition) -> tuple[str, int]:
    return definition.name, len(definition.parameters)


def _introduced(words: str, text: str) -> str:
    return blocks(words, text) if text else ""


def _hypotheses(hypotheses: Sequence[Term], markup: Markup) -> str:
    """A list, on which neighbouring short ones share a line."""
    runs = groupby(hypotheses, key=lambda each: len(markup.latex(each)) <= _SHORT)
    lines = (
        [", ".join(map(markup.inline, run))] if short else map(markup.inline, run) for short, run in runs
    )
    return bullets(chain.from_iterable(lines))


def _definitions(definitions: Sequence[Definition], markup: Markup) -> str:
    """A definition holds at all arguments, so its quantifiers would only be clutter."""
    lines = []
    for definition in definitions:
        equation = definition.shown
        while equation.op in {"forall_real", "forall_index"}:
            body = equation.args[-1]
            equation = apply(body, Term(variable_kind(equation), data=body.data))
        lines.append(markup.inline(equation))
    return bullets(lines)


def _is_long(definition: Definition, markup: Markup) -> bool:
    shared = _use(definition) in markup.glossary
    recursive = definition.name in definition.function.names
    return shared and (recursive or len(markup.latex(definition.shown)) > _LONG)


def _symbols(statement: Statement, markup: Markup) -> str:
    defined = {definition.name for definition in statement.definitions}
    rows = []
    free: dict[str, list[str]] = {"real": [], "integer": [], "real-valued": [], "integer-valued": []}
    for name, (kind, arity) in statement.signature().items():
        if gloss := markup.glossary.get((name, arity)):
            rows.append((markup.inline(_generic(name, kind, arity, gloss.latex)), escape(gloss.meaning)))
        elif name not in defined:
            free[kind + "-valued" * (arity > 0)].append(markup.inline(Term(kind, data=name)))
    ranges = [f"{kind} {listing(names)}" for kind, names in free.items() if names]
    return blocks(
        f"for all {' and all '.join(ranges)}." if ranges else "",
        folded("Symbols; indices count from 0", table(["Symbol", "Meaning"], rows)) if rows else "",
    )


def _generic(name: str, kind: str, arity: int, template: str) -> Term:
    """The symbol at typical arguments: δ where it scales the input, and indices elsewhere."""
    scaled = [Term("real", data="delta")] * ("#1 x" in template)
    letters = ("l" if "^{(#" in template else "") + _INDICES
    indices = [Term("integer", data=letter) for letter in letters[: arity - len(scaled)]]
    return Term(kind, *scaled, *indices, data=name)

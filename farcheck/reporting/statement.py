"""A statement as the checker read it: hypotheses, goal, definitions and the meaning of its symbols."""

from farcheck.reporting.markup import Markup, blocks, bullets, counted, folded, listing
from farcheck.text import escape, table
from farcheck.theorems.kernel.statement import Definition, Statement
from farcheck.theorems.kernel.terms import Term

_LONG = 260
"""Characters of LaTeX beyond which a shared definition is folded away."""
_INDICES = "ijpq"


def typeset(statement: Statement, markup: Markup) -> str:
    hypotheses = bullets(map(markup.inline, statement.hypotheses))
    long = [each for each in statement.definitions if _is_long(each, markup)]
    short = bullets(markup.inline(each.shown) for each in statement.definitions if each not in long)
    return blocks(
        markup.block(statement.goal),
        hypotheses and f"under the hypothes{'e' if len(statement.hypotheses) > 1 else 'i'}s",
        hypotheses,
        short and "where",
        short,
        _folded_definitions(long, markup),
        _symbols(statement, markup),
    )


def _is_long(definition: Definition, markup: Markup) -> bool:
    shared = (definition.name, len(definition.parameters)) in markup.glossary
    recursive = definition.name in definition.function.names
    return shared and (recursive or len(markup.latex(definition.shown)) > _LONG)


def _folded_definitions(definitions: list[Definition], markup: Markup) -> str:
    if not definitions:
        return ""
    summary = f"{counted(len(definitions), 'longer definition')}, shared with other claims"
    return folded(summary, bullets(markup.inline(each.shown) for each in definitions))


def _symbols(statement: Statement, markup: Markup) -> str:
    defined = {definition.name for definition in statement.definitions}
    rows = []
    free: dict[str, list[str]] = {"real": [], "integer": []}
    for name, (kind, arity) in statement.signature().items():
        if gloss := markup.glossary.get((name, arity)):
            rows.append((markup.inline(_generic(name, kind, arity, gloss.latex)), escape(gloss.meaning)))
        elif name not in defined:
            free[kind].append(markup.inline(Term(kind, data=name)))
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

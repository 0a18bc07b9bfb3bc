"""Reads a statement or a value from text. Nothing is executed.

Python's `ast` supplies the precedence of the operators. It sees each name and number as `_`.
"""

import ast

from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.text.calls import Reader
from farcheck.proof.syntax.text.scalars import Kind
from farcheck.proof.syntax.text.structures import NOTHING, Declared
from farcheck.proof.syntax.text.tokens import MAX_NESTING, Token, located, tokenize
from farcheck.support.errors import InputError


def parse(
    text: str, kind: Kind | None = None, after: Term | None = None, declared: Declared = NOTHING
) -> Term:
    """Read `text` as a term.

    If `kind` is given, the text must be of that kind. If `after` is given, it is put in front of the text,
    which then continues a chain, as `<= b` does. A name that is not `declared` is a real number.
    """
    seconds_left()
    tokens = [*tokenize(text)] if after is None else [Token("after", "", 0), *tokenize(text)]
    if not tokens:
        raise InputError("The text is empty. Write a statement such as log(1+x) <= x.")
    reader = Reader(text, tokens, after, declared)
    try:
        # One token a line, so that a node's line says which token it starts with.
        tree = ast.parse("(" + "\n".join(token.python for token in tokens) + "\n)", mode="eval")
    except SyntaxError as error:
        if (line := error.lineno or 1) > len(tokens):
            raise located(text, len(text.rstrip()), "The text ends too early") from None
        raise located(text, tokens[line - 1].place, "This is not expected here") from None
    except (RecursionError, MemoryError):
        raise InputError(f"Operations are nested deeper than the limit of {MAX_NESTING}.") from None
    term = reader.sized(tree.body, reader.read(tree.body, kind))
    return chance.stated(term) if reader.has_chance else term

"""Tells a text with one statement on each line from one statement that runs over several lines."""

import re

from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.text.parser import parse
from farcheck.proof.syntax.text.structures import NOTHING, Declared
from farcheck.proof.syntax.text.tokens import spellings
from farcheck.support.errors import InputError

_INFIX = frozenset({"*", "/", "**", "<", ">", "<=", ">=", "==", "!=", ",", "and", "or", "if", "else"})
_SIGNS = frozenset({"+", "-"})


def statements_in(text: str, after: Term | None = None, declared: Declared = NOTHING) -> list[str]:
    """Split the text at each line break that stands between two statements.

    `after` is the missing left side of the first statement. It and `declared` are as in `parse`.
    """
    first, *others = _plainly_joined(text) or [text]
    statements, took_a_sign = [first], False
    for line in others:
        before, start = statements[-1], spellings(line)[0]
        # A sign or a bar can open a statement, and can also stand between two parts of one.
        may_continue = start in _SIGNS or start == "|" or before.rstrip().endswith("|")
        if may_continue and not (
            _is_statement(line, None, declared)
            and _is_statement(before, after if len(statements) == 1 else None, declared)
        ):
            statements[-1] += f"\n{line}"
            took_a_sign |= start in _SIGNS
            continue
        if start in _SIGNS and (took_a_sign or start == "+" or re.match(r"\s*\S\s", line)):
            raise InputError(
                f"The line {line.strip()[:40]!r} may start a statement or continue the one above. "
                "Give separate statements as a list, or put a continued one in brackets."
            )
        statements.append(line)
        took_a_sign = False
    return statements


def _plainly_joined(text: str) -> list[str]:
    """The lines, joined where a bracket is open or where an operator needs its other side."""
    lines: list[list[str]] = []
    depth, last = 0, ""
    for line in text.splitlines():
        seconds_left()
        if not (words := spellings(line)):
            continue
        continues = words[0] in _INFIX or re.match(r"for\s", words[0])
        if lines and (depth > 0 or last in {*_INFIX, *_SIGNS, "not"} or continues):
            lines[-1].append(line)
        else:
            lines.append([line])
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        last = words[-1]
    return ["\n".join(parts) for parts in lines]


def _is_statement(text: str, after: Term | None, declared: Declared) -> bool:
    try:
        parse(text, "statement", after, declared)
    except InputError:
        return False
    return True

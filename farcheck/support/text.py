"""Helpers for writing text: lists and tables, and escaping for Markdown and for the terminal."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

_MARKUP = re.compile(r"[\\`*_\[\]<>|$&~#!@]")


def printable(text: str) -> str:
    """Spell out control characters, so that the text is one line and cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def escape(text: str) -> str:
    """Markdown that shows `text` literally, in a paragraph, a heading or a table cell."""
    return _MARKUP.sub(lambda match: "\\" + match.group(), printable(text))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table. The cells are Markdown already: pass users' text through `escape`."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def fenced(text: str, language: str = "") -> str:
    """A code block whose fence is longer than any run of backticks inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def listing(words: Iterable[str]) -> str:
    """Join words as in `a, b and c`."""
    *first, last = [*words] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in `1 claim` and `1,200 claims`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(names: Iterable[object], most: int = 8) -> str:
    """Quote the first `most` of `names` for a message."""
    shown = [repr(str(name)[:60]) for name in islice(names, most + 1)]
    if len(shown) > most:
        shown[most] = "…"
    return ", ".join(shown) or "nothing"


def columns(rows: Sequence[Sequence[str]]) -> str:
    """A table for the terminal, in which each column is as wide as its longest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

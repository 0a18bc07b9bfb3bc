"""Splits mathematics as people type it into tokens, each with its place and its spelling in Python."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from farcheck.support.errors import InputError

MAX_CHARACTERS = 10_000
MAX_TOKENS = 2_000
MAX_NESTING = 50
LIMITS = frozenset({"Limit", "limit", "lim"})

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_INDEX = r"(?!(?:if|else|and|or)\b)[^\W\d]\w*'*"
_TOKEN = re.compile(
    rf"""(?P<binder>for\s+(?P<all>all\s+)?(?P<indices>{_INDEX}(?:\s*,\s*{_INDEX})*)(?P<range>\s+in\b|\s*[∈<](?!=))?)
      | (?P<surely>almost\s+surely\s*\Z)
      | (?P<number>(?:[0-9]+(?:\.(?!\.))?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<side>(?:dir\s*=\s*)?(?P<quote>['"])(?:\+-|\+|-)(?P=quote))
      | (?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+|ᵀ)
      | (?P<name>π(?![_0-9₀-₉])|[∞√⊤]|(?![¼-¾⅐-⅞⁰¹²³⁴-⁹])[^\W\d](?:(?![πᵀ¼-¾⅐-⅞⁰¹²³⁴-⁹])\w)*'*)
      | (?P<other>\*\*|[<>=!]=(?!>)|=?=>|->|&&|\.\.|\S)""",
    re.VERBOSE,
)
_SPELLINGS = "+|- − –|* · ⋅ ×|/ ÷|** ^|<|>|<= ≤ ⩽|>= ≥ ⩾|== =|!= ≠|,|and & && ∧|or ∨|not ~ ¬|if|else"
_OPERATORS = {"|": "or"} | {word: same.split()[0] for same in _SPELLINGS.split("|") for word in same.split()}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖", "∥": "∥"}
_BARS = {"|": "abs", "‖": "norm", "∥": "norm"}
_ARROWS = ("->", "→")


class Token(NamedTuple):
    kind: str
    """`number`, `name`, `side` or `range` for a leaf, which Python sees as `_`; otherwise empty.

    A `range` stands for one that was left out.
    """
    text: str
    place: int
    python: str = "_"


def spellings(line: str) -> list[str]:
    """The words and signs of any piece of text, with each operator as Python spells it. Bars stay bars."""
    words = (match[0] for match in _TOKEN.finditer(line))
    return [word if word == "|" else _OPERATORS.get(word, word) for word in words]


def located(text: str, place: int, problem: str) -> InputError:
    """An error that shows the text around `place`, with a mark under it."""
    start = max(0, place - 60)
    shown = "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text[start : place + 40])
    return InputError(f"{problem} (at character {place + 1}):\n  {shown}\n  {' ' * (place - start)}^")


@lru_cache(maxsize=1)  # A text is split once for its terms, and again for its names.
def tokenize(text: str) -> tuple[Token, ...]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    tokens: list[Token] = []
    opened: list[tuple[str, int, bool]] = []  # the bracket, its place, and whether it belongs to a limit
    for match in _TOKEN.finditer(text):
        word, place = match[0], match.start()
        after_value = bool(tokens) and tokens[-1].python in {"_", ")"}
        power = _OPERATORS.get(word) == "**" or match.lastgroup == "raised"
        in_limit = bool(opened) and opened[-1][2]
        if opened and word == _CLOSERS[opened[-1][0]] and (word not in _BARS or after_value):
            opened.pop()
            tokens.append(Token("", word, place, ")"))
        elif word in _CLOSERS and (word not in _BARS or not after_value):
            opened.append((word, place, after_value and tokens[-1].text in LIMITS))
            if len(opened) > MAX_NESTING:
                raise located(text, place, f"Brackets are nested deeper than the limit of {MAX_NESTING}")
            if word in _BARS:
                tokens.append(Token("name", _BARS[word], place))
            tokens.append(Token("", word, place, "("))
        elif power and text[:place].rstrip()[-1:] in {*"⁰¹²³⁴⁵⁶⁷⁸⁹"}:
            raise located(text, place, "A power of a power needs brackets")
        elif any(unicodedata.decomposition(c).startswith("<super>") for c in word) and not power:
            raise located(text, place, "Only a whole number can be a superscript: write a power as x^n")
        elif (usual := unicodedata.normalize("NFKC", word)) != word and usual in {"π", "e"}:
            raise located(text, place, f"This only looks like {usual}: write {usual.replace('π', 'pi')}")
        elif in_limit and word in _ARROWS and tokens[-2].text == ",":
            tokens.append(Token("", word, place, ","))
        elif in_limit and word in {"+", "-"} and text[match.end() :].lstrip().startswith(")"):
            tokens += [Token("", word, place, ","), Token("side", word, place)]
        else:
            tokens += _spell(text, match, after_value)
        if len(tokens) > MAX_TOKENS:
            raise located(text, place, f"The text has more than the limit of {MAX_TOKENS:,} symbols")
    if opened:
        raise located(text, opened[-1][1], f"This {opened[-1][0]} is never closed")
    return tuple(tokens)


def _spell(text: str, match: re.Match[str], after_value: bool) -> Iterator[Token]:
    word, place, kind = match[0], match.start(), match.lastgroup
    if word in _OPERATORS:
        yield Token("", word, place, _OPERATORS[word])
    elif word == "..":
        yield Token("", word, place, "|")  # This binds more loosely than arithmetic does.
    elif kind == "binder":
        yield from _binder(match)
    elif kind == "surely":
        return  # Every statement about a random variable is meant so.
    elif word == "ᵀ":
        yield from (Token("", word, place, "**"), Token("name", "⊤", place))
    elif kind == "raised":
        digits = word.translate(_RAISED)
        yield Token("", word, place, "** -" if digits[0] == "-" else "**")
        yield Token("number", digits.lstrip("-"), place)
    elif kind in {"number", "side"} or (kind == "name" and not word[0].isnumeric()):
        if after_value:
            raise located(text, place, "Something is missing here: write products as 2*x and calls as log(x)")
        yield Token(kind, word[:-1].split(match["quote"])[1] if kind == "side" else word, place)
    elif word in _CLOSERS.values():
        raise located(text, place, f"This {word} closes no bracket of its kind")
    elif word in {*_ARROWS, "=>", "==>", "⇒"}:
        raise located(text, place, "Write an implication as Implies(a, b) and a limit as lim(f, x -> oo)")
    else:
        raise located(text, place, f"The character {word!r} has no meaning here")


def _binder(match: re.Match[str]) -> Iterator[Token]:
    """`for i`, `for all i, j`, `for i <` or `for t in`, as the head of a generator expression."""
    word, place = "for all" if match["all"] else "for", match.start()
    yield Token("", word, place, "for")
    for part in re.finditer(r"[^\s,]+|,", match["indices"]):
        at = match.start("indices") + part.start()
        yield Token("", ",", at, ",") if part[0] == "," else Token("name", part[0], at)
    yield Token("", (match["range"] or "").strip(), place, "in")
    if not match["range"]:
        yield Token("range", word, place)

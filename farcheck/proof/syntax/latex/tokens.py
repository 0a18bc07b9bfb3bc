"""TeX's tokens, each with its place in a file, and a stream from which commands take their arguments."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from farcheck.support.errors import InputError

PARAGRAPH = r"\par"
DIRECTIVE = "%farcheck:"
"""How the token for a comment such as `% farcheck: skip` starts. Other comments are dropped."""
_LONGEST_SEARCH = 20_000_000
_ASSUMED_LATEX = re.compile(r"[%\s]*farcheck:\s*assume\s+(\$[^%]*\$)\s*")


class NotRead(InputError):
    """A formula has no sure meaning. The message names the construct, as in `a supremum`."""


class TexToken(NamedTuple):
    """One character, or a command with its backslash."""

    text: str
    file: str = ""
    line: int = 0
    after_space: bool = False
    is_final: bool = False
    r"""Whether it keeps its built-in meaning, as the value of a `\let` does."""


def tokenize(source: str, file: str = "") -> Iterator[TexToken]:
    walker = LatexWalker(source, latex_context=LatexContextDb(), tolerant_parsing=True)
    position, counted, line, after_space = 0, 0, 1, False
    while True:
        try:
            token = walker.get_token(position, environments=False)
        except LatexWalkerEndOfStream:
            return
        line += source.count("\n", counted, token.pos)
        position, counted = token.pos + max(token.len, 1), token.pos
        if assumed := _ASSUMED_LATEX.fullmatch(token.arg if token.tok == "comment" else ""):
            yield from (x._replace(line=line) for x in tokenize(f". Assume {assumed[1]}. ", file))
            continue
        for text in _texts(token.tok, token.arg):
            yield TexToken(text, file, line, after_space or bool(token.pre_space))
            after_space, token.pre_space = False, ""
        after_space = bool(token.post_space)


def _texts(kind: str, written: str) -> list[str]:
    if kind == "comment":
        words = written.lstrip("% \t")
        return [DIRECTIVE + words.partition(":")[2].strip()] if words.startswith("farcheck:") else []
    if kind == "macro":
        return ["\\" + (written.strip() or " ")]
    if written.isspace():
        return [PARAGRAPH]
    return ["$", "$"] if written == "$$" else [written]


def spelt(tokens: Iterable[TexToken]) -> str:
    """The tokens as text."""
    return "".join(" " * token.after_space + token.text for token in tokens).strip()


class Stream:
    """Tokens that are still to be read. More can be put in front of them."""

    def __init__(self, tokens: Iterable[TexToken] = ()) -> None:
        self._ahead = list(tokens)[::-1]
        self._searched_in_vain = 0

    def __bool__(self) -> bool:
        return bool(self._ahead)

    def __len__(self) -> int:
        return len(self._ahead)

    def push(self, tokens: Iterable[TexToken]) -> None:
        self._ahead += list(tokens)[::-1]

    def pop(self) -> TexToken:
        return self._ahead.pop()

    def peek(self, distance: int = 0) -> TexToken:
        """The next token, or an empty one at the end."""
        return self._ahead[-1 - distance] if distance < len(self._ahead) else TexToken("")

    def take(self, text: str) -> bool:
        """Drop the next token if it is this one, and say whether it was."""
        return self.peek().text == text and bool(self.pop())

    def until(self, closer: str) -> list[TexToken]:
        """The tokens before the first `closer` outside braces, which is dropped. It must be there."""
        depth = count = 0
        for count in range(len(self._ahead)):
            text = self._ahead[-1 - count].text
            if text == closer and not depth:
                return [self.pop() for _ in range(count + 1)][:-1]
            depth += (text == "{") - (text == "}")
            if depth < 0:
                break
        self._searched_in_vain += count
        if self._searched_in_vain > _LONGEST_SEARCH:
            place = self.peek()
            raise InputError(f"{place.file}:{place.line}: too many brackets from here on are never closed")
        raise NotRead(f"a missing {closer}")

    def argument(self) -> list[TexToken]:
        """The next token, or what the next pair of braces holds."""
        if not self or self.peek().text == "}":
            raise NotRead("a missing argument")
        return self.until("}") if self.take("{") else [self.pop()]

    def optional(self) -> list[TexToken] | None:
        """What square brackets hold, if they come next."""
        return self.until("]") if self.take("[") else None

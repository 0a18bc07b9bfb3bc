"""The parts of a symbol's name, and what a paper's other formulas show about the symbol."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase

from farcheck.proof.syntax.latex.items import CLOSERS, OPENERS, Item
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import Symbol

Items = Sequence[Item]

_FUNCTION_LETTERS = {"f", "g", "h", "F", "ell", "sigma", "phi", "varphi", "psi", "Phi"}
_MARKS = {
    "*": "star",
    "+": "plus",
    "-": "minus",
    r"\natural": "natural",
    r"\sharp": "sharp",
    r"\perp": "perp",
}
_LABELS = {**_MARKS, r"\min": "min", r"\max": "max", r"\infty": "inf"}


@dataclass
class Usage:
    """How the symbols of one stretch of a paper are used."""

    functions: set[Symbol] = field(default_factory=set)
    """Those that surely take arguments: they are said to, or they stand before `(x)` or `(x, y)`."""
    values: set[Symbol] = field(default_factory=set)
    """Those that stand in arithmetic with no bracket after them."""
    numbered_above: set[str] = field(default_factory=set)
    """The stems whose superscripts are indices, as in a sequence of vectors."""
    mentioned: set[str] = field(default_factory=set)
    """The stems that the prose speaks of."""

    def add(self, other: "Usage") -> None:
        self.functions |= other.functions
        self.values |= other.values
        self.numbered_above |= other.numbered_above
        self.mentioned |= other.mentioned


def takes_arguments(symbol: Symbol, scopes: Sequence[Usage]) -> bool | None:
    """What the nearest scope says that uses the symbol in only one way.

    The whole paper cannot show that a symbol is a factor. For a letter such as f, a section cannot either.
    """
    for distance, scope in enumerate(scopes):
        if (symbol in scope.functions) != (symbol in scope.values):
            is_too_far = distance > (1 if symbol.letter in _FUNCTION_LETTERS else 2)
            return True if symbol in scope.functions else None if is_too_far else False
    return None


def stem_of(letter: Item) -> str:
    name = letter.text.lstrip("\\").replace("-", "")
    return name if letter.font in {"", "word"} else f"{name}_{letter.font}"


def with_suffix(stem: str, suffix: str) -> str:
    """The stem with a further part, which goes before its primes."""
    plain = stem.rstrip("'")
    return f"{plain}_{suffix}{stem[len(plain) :]}"


def split(items: Items, *signs: str) -> list[Items]:
    """The parts between these signs, outside brackets."""
    parts: list[Items] = []
    depth = start = 0
    for place, item in enumerate(items):
        depth += (item.text in OPENERS) - (item.text in CLOSERS)
        if item.text in signs and not depth:
            parts.append(items[start:place])
            start = place + 1
    return [*parts, items[start:]]


def label(script: Items, is_above: bool) -> str | None:
    """What a script adds to a name, if it is a mark or a word and no index."""
    texts, known = [item.text for item in script], _MARKS if is_above else _LABELS
    if not script:
        raise NotRead("an empty script")
    if all(text in known for text in texts):
        is_low_mark = not is_above and texts[0] in _MARKS  # x_* need not be x^*.
        return "_".join(known[text] for text in texts) + "_below" * is_low_mark
    is_word = len(script) >= 3 and not is_above and all(len(text) == 1 and text.isalpha() for text in texts)
    are_indices = set(texts) <= set("ijklmn") or texts[:2] == ["i", "j"] or "".join(texts) in ascii_lowercase
    if is_word and not are_indices:
        return "".join(texts)
    if all(item.font == "word" or (item.font.startswith("cal") and not is_above) for item in script):
        return None if is_above and texts == ["T"] else "".join(map(stem_of, script))
    return None


def indices(script: Items) -> list[Items]:
    """The indices in a script. Letters side by side, as in A_{ij}, are one each."""
    if len(script) > 1 and all(item.is_letter for item in script):
        return [[item] for item in script]
    return split(script, ",")

"""Numbers, brackets and bars, and the way in."""

from collections.abc import Sequence

from farcheck.proof.syntax.latex import vocabulary
from farcheck.proof.syntax.latex.grammar.operators import OperatorParser
from farcheck.proof.syntax.latex.items import ACCENTS, MAX_NESTING, OPENERS, Item, written
from farcheck.proof.syntax.latex.names import Items, Usage, split, with_suffix
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import Node, number

MAX_ITEMS = 600
_BARS = {"|": "abs", r"\|": "norm", r"\lvert": "abs", r"\lVert": "norm"}


def parse(items: Items, scopes: Sequence[Usage], seen: Usage | None = None) -> Node:
    """The tree of an expression."""
    if len(items) > MAX_ITEMS:
        raise NotRead(f"a formula of more than the limit of {MAX_ITEMS} symbols")
    try:
        return Parser(_with_double_bars(items), scopes, seen).whole()
    except NotRead:
        if _with_double_bars(items) == list(items):
            raise
        return Parser(items, scopes, seen).whole()


def _with_double_bars(items: Items) -> list[Item]:
    found: list[Item] = []
    for item in items:
        if item.text == "|" and found and found[-1].text == "|" and not item.after_space:
            found[-1] = item._replace(text=r"\|")
        else:
            found.append(item._replace(arguments=tuple(tuple(_with_double_bars(x)) for x in item.arguments)))
    return found


class Parser(OperatorParser):
    def atom(self) -> Node:
        item = self.peek()
        if (word := vocabulary.operator(item, self.peek(1))) is not None:
            self.pop()
            return self.operator(word)
        if item.text.isdigit() and item.font in {"", "word"}:
            return self.number()
        if item.is_letter or item.text in ACCENTS or item.font == "word" or item.text == "{":
            return self.named()
        if item.text in _BARS:
            return self.between_bars()
        if item.text in OPENERS:
            return self.in_brackets(item.text, self.bracketed())
        self.pop()
        if item.text == r"\frac":
            if any(x.text == r"\partial" or (x.text, x.font) == ("d", "word") for x in item.arguments[1]):
                raise NotRead("a derivative")
            if all([x.text for x in each[:1]] == ["d"] for each in item.arguments) and item.arguments[1][1:]:
                raise NotRead("a derivative")
            return Node("div", tuple(map(self.inner, item.arguments)))
        if item.text == r"\sqrt" and (degree := written(item.arguments[0])) in tuple("23456789"):
            return Node("root", (self.inner(item.arguments[1]),), degree)
        if item.text in {"0", "1"} and item.font in {"bold", "bb"}:
            return number(0) if item.text == "0" else Node("ones")
        raise vocabulary.refusal(item)

    def number(self) -> Node:
        digits = ""
        while self.peek().text.isdigit() or (self.peek().text == "." and self.peek(1).text.isdigit()):
            digits += self.pop().text
        if digits.count(".") > 1 or not digits.isascii() or len(digits) > 100:
            raise NotRead("a number that is too long or has two points")
        return number(digits)

    def between_bars(self) -> Node:
        opener = self.peek().text
        if opener in OPENERS:
            inside = self.inner(self.bracketed())
        else:
            self.open_bars.append(self.pop().text)
            if len(self.open_bars) > MAX_NESTING:
                raise NotRead(f"bars that are nested deeper than the limit of {MAX_NESTING}")
            inside = self.sum()
            if not self.take(self.open_bars.pop()):
                raise NotRead("a bar that has no partner, as in a condition")
        if _BARS[opener] == "abs" and inside.op == "name" and "_cal" in inside.text:
            return inside._replace(text=with_suffix(inside.text, "size"))
        self.note_vector(inside)
        return Node(_BARS[opener], (inside,), "2" * (_BARS[opener] == "norm"))

    def note_vector(self, node: Node) -> None:
        """In ‖x^k − y‖, the superscript is an index."""
        if self.seen is not None and self.peek(-1).text in {r"\|", r"\rVert", r"\rangle"}:
            for part in node.args if node.op == "add" else [node]:
                part = part.args[0] if part.op == "neg" else part
                if part.op == "pow" and part.args[0].op == "name" and part.args[0].text.islower():
                    self.seen.numbered_above.add(part.args[0].text)

    def in_brackets(self, opener: str, inside: Items) -> Node:
        if opener == r"\langle":
            if len(pair := split(inside, ",")) != 2:
                raise NotRead("angle brackets without two arguments")
            return Node("inner", tuple(map(self.inner, pair)))
        if opener in {r"\lfloor", r"\lceil"}:
            return Node("function", (self.inner(inside),), opener[2:])
        if len(split(inside, ",", ":", r"\mid")) > 1 or (
            opener == r"\{" and len(split(inside, "+", "-")) == 1
        ):
            raise NotRead("a set or a tuple")
        return Node("brackets", (self.inner(inside),))

"""The tree of a formula, in which it is still open which symbols are numbers, vectors or matrices."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

BINDERS = frozenset({"sum", "maximum", "minimum"})
"""Their `text` is the index. Their arguments are the body, and the ends of the range if given."""
AVERAGES = frozenset({"expectation", "variance", "probability"})
"""Their `text` is the subscript as it is written. Their arguments are the body and the subscript's names."""


class Symbol(NamedTuple):
    """What x_t and x_{t+1} have in common. The stem holds the font, the accents and such marks as a star."""

    stem: str
    index_count: int = 0
    is_function: bool = False

    @property
    def letter(self) -> str:
        return self.stem.partition("_")[0].rstrip("'")


class Node(NamedTuple):
    """A `name` has its stem as `text` and its indices as arguments. A `call` has a name and its arguments."""

    op: str
    args: tuple[Node, ...] = ()
    text: str = ""

    def walk(self) -> Iterator[Node]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    @property
    def symbol(self) -> Symbol:
        """That of a name, or of the function in a call, a gradient or a class of functions."""
        name = self if self.op == "name" else self.args[0]
        return Symbol(name.text, len(name.args), self.op != "name")

    @property
    def stems(self) -> set[str]:
        return {node.text for node in self.walk() if node.op == "name"}

    @property
    def names(self) -> set[Node]:
        """The names that are not bound here, without those that only stand in an index."""
        if self.op == "name":
            return {self}
        found = {name for arg in self.args for name in arg.names}
        return found - {Node("name", (), self.text)} if self.op in BINDERS else found


def number(value: int | str) -> Node:
    return Node("number", (), str(value))


def relation(sign: str, left: Node, right: Node) -> Node:
    return Node("relation", (left, right), sign)


Use = tuple[Node, Symbol]
"""A name, and its symbol, which also says whether it is applied to arguments."""
_OF_A_FUNCTION = {"call", "gradient", "class", "takes", "gives"}


def uses_in(node: Node, inside: bool | None = None) -> Iterator[Use]:
    """The free names that stand for values. `inside` keeps those in an expectation, or those outside all."""
    if node.op in AVERAGES:
        yield from () if inside is False else uses_in(node.args[0])
        return
    if not inside and (node.op == "name" or node.op in _OF_A_FUNCTION):
        yield node if node.op == "name" else node.args[0], node.symbol
    for arg in () if node.op == "name" else node.args[node.op in _OF_A_FUNCTION :]:
        yield from (use for use in uses_in(arg, inside) if node.op not in BINDERS or use[1].stem != node.text)


def symbols_in(node: Node) -> set[Symbol]:
    return {symbol for _, symbol in uses_in(node)}

"""Sums, products and scripts, and the place that has been reached among the items."""

from collections.abc import Sequence
from typing import Self

from farcheck.proof.syntax.latex import names, vocabulary
from farcheck.proof.syntax.latex.items import CLOSERS, MAX_NESTING, OPENERS, RELATIONS, Item, written
from farcheck.proof.syntax.latex.names import Items, Usage
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import Node, Symbol, number

END = Item("")
EULER = Node("name", (), "e")
_ITERATES = {"theta", *"guvwxyz"}
_SIGNS = {"+", "-", "/", r"\cdot", r"\odot"}


def _is_plainly_a_number(node: Node) -> bool:
    """As 1 − ρ is, which nobody would transpose."""
    has_number = node.op == "add" and any(term.op == "number" and term.text != "0" for term in node.args)
    return has_number and not any("transpose" in part.op for part in node.walk())


class ArithmeticParser:
    """With `seen`, what is ambiguous is guessed, and each use of a symbol is noted there."""

    def __init__(self, items: Items, scopes: Sequence[Usage], seen: Usage | None, depth: int = 0) -> None:
        if depth > MAX_NESTING:
            raise NotRead(f"brackets that are nested deeper than the limit of {MAX_NESTING}")
        self.items, self.place, self.scopes, self.seen, self.depth = items, 0, scopes, seen, depth
        self.open_bars: list[str] = []

    def peek(self, distance: int = 0) -> Item:
        return self.items[self.place + distance] if self.place + distance < len(self.items) else END

    def pop(self) -> Item:
        self.place += 1
        return self.peek(-1)

    def take(self, *texts: str) -> Item | None:
        return self.pop() if self.peek().text in texts else None

    def script(self, sign: str) -> Items | None:
        item = self.take(sign)
        return item and item.arguments[0]

    def within(self, items: Items) -> Self:
        return type(self)(items, self.scopes, self.seen, self.depth + 1)

    def atom(self) -> Node:
        raise NotImplementedError

    def inner(self, items: Items) -> Node:
        return self.within(items).whole()

    def bracketed(self) -> Items:
        """What stands between the next bracket and its partner."""
        opener, start, depth = self.pop().text, self.place, 1
        while depth and (item := self.pop()) is not END:
            depth += (item.text in OPENERS) - (item.text in CLOSERS)
        if depth or self.peek(-1).text != vocabulary.PARTNERS[opener]:
            raise NotRead("brackets that do not match")
        return self.items[start : self.place - 1]

    def whole(self) -> Node:
        node = self.sum()
        if self.peek() is not END:
            raise vocabulary.refusal(self.peek())
        return node

    def sum(self) -> Node:
        terms = [self.signed()]
        while self.peek().text in {"+", "-"}:
            terms.append(self.signed())
        return terms[0] if len(terms) == 1 else Node("add", tuple(terms))

    def signed(self) -> Node:
        sign = self.take("+", "-")
        term = self.product()
        return Node("neg", (term,)) if sign and sign.text == "-" else term

    def starts_factor(self) -> bool:
        text = self.peek().text
        is_closing = text in CLOSERS or [text] == self.open_bars[-1:]
        return not (is_closing or text in {"", ",", ";", *_SIGNS, *RELATIONS})

    def product(self) -> Node:
        node = self.factor()
        while True:
            if self.take("/"):
                node = Node("div", (node, self.factor()))
                if self.starts_factor():
                    raise NotRead("a product after a slash, as in a/bc")
            elif sign := self.take(r"\cdot"):
                right = Node("neg", (self.factor(),)) if self.take("-") else self.factor()
                node = Node("mul" if sign.font == "cross" else "dot", (node, right))
            elif self.take(r"\odot"):
                node = Node("entrywise", (node, self.factor()))
                if node.args[0].op == "mul" or self.starts_factor():
                    raise NotRead("an entrywise product beside another product, without brackets")
            elif self.starts_factor():
                is_mixed = node.op == "number" and self.peek().text == r"\frac"
                if self.peek().text.isdigit() and not self.peek().font and self.peek(1).text != "^":
                    is_mixed = self.peek(-1).is_letter
                if is_mixed and all(x.text.isdigit() for each in self.peek().arguments for x in each):
                    raise NotRead("a number directly after a factor")
                node = Node("mul", (node, self.factor()))
            else:
                return node

    def factor(self) -> Node:
        return self.with_scripts(self.atom())

    def with_scripts(self, node: Node) -> Node:
        if (below := self.script("_")) is not None:
            node = self.subscripted(node, below)
        if (above := self.script("^")) is not None:
            if (below := self.script("_")) is not None:
                node = self.subscripted(node, below)
            node = self.raised(node, above)
        return node

    def subscripted(self, node: Node, script: Items) -> Node:
        if node.op == "norm":
            return node._replace(text=vocabulary.norm_order(script))
        if node.op == "brackets" and written(script) == "+":
            return Node("max", (node, number(0)))
        if node.op in {"brackets", "gradient"}:
            return Node("entry", (node, *map(self.inner, names.indices(script))))
        raise NotRead("a subscript on something that is no name")

    def raised(self, node: Node, script: Items) -> Node:
        texts = [item.text for item in script]
        if texts[-1:] in ([r"\top"], ["T"]) and texts[:-1] in ([], ["-"]):
            is_variable = any(Symbol("T") in scope.values for scope in self.scopes[:2])
            is_variable |= node.op == "brackets" and _is_plainly_a_number(node.args[0])
            may_be_power = script[-1] == script[-1]._replace(text="T", font="")
            if texts[0] != "-" or not may_be_power:
                node = Node("pow", (node, Node("neg", (number(1),)))) if texts[0] == "-" else node
                return Node("transpose_or_power" if may_be_power else "transpose", (node,), "T" * is_variable)
        if texts == [r"\odot", "2"]:
            return Node("entrywise", (node, node))
        if node == EULER and not self.is_variable("e"):
            if written(script).isdigit():
                self.refuse_if_spoken_of("e")
            return Node("function", (self.inner(script),), "exp")
        is_next = texts[:1] in (["k"], ["t"]) and texts[1:] in (["+", "1"], ["-", "1"])
        is_iterate = node.op == "name" and node.text in _ITERATES and not self.is_variable(node.text)
        if is_next and is_iterate and self.seen is None:
            raise NotRead("a superscript such as k + 1, which may be a power or an index")
        return Node("pow", (node, self.inner(script)))

    def is_variable(self, stem: str) -> bool:
        """Whether the prose nearby speaks of a letter that would otherwise be a constant."""
        return any(stem in scope.mentioned for scope in self.scopes[:2])

    def refuse_if_spoken_of(self, stem: str) -> None:
        """A letter that is a variable in another part of the paper may be one here too."""
        if any(stem in scope.mentioned for scope in self.scopes):
            raise NotRead(f"{stem}, which may be the constant or a variable")

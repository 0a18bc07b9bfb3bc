"""Reads the links of a chain: relations between values, and declarations such as x ∈ ℝ^d."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from farcheck.proof.syntax.latex.chains import RelationChain
from farcheck.proof.syntax.latex.grammar.parser import Parser, parse
from farcheck.proof.syntax.latex.items import Item, written
from farcheck.proof.syntax.latex.kinds import MATRIX, NUMBER, VECTOR
from farcheck.proof.syntax.latex.names import Items, Usage, split
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import Node, number, relation

DECLARATIONS = frozenset({"shape", "takes", "gives", "integer", "random"})
"""The operators of the formulas that only say what a symbol is."""
_READ = {"=", ":=", "<", ">", r"\le", r"\ge", r"\ne", r"\succeq", r"\preceq", r"\succ", r"\prec"}
_NO_CLAIMS = {":=", r"\in", r"\sim", r"\leftarrow", r"\mapsto"}
_SIGNS_OF_SETS = {"+": r"\ge", r"\ge 0": r"\ge", "+ +": ">", "> 0": ">"}


class ChainLink(NamedTuple):
    """What one sign of a chain says, or why that is not read."""

    sign: Item
    formulas: tuple[Node, ...]
    cause: str = ""
    has_reason: bool = False

    @property
    def is_claim(self) -> bool:
        """Whether it may be a step of a derivation. A definition or a declaration is none."""
        return self.sign.text not in _NO_CLAIMS and not (self.sign.text == r"\to" and not self.cause)


def links_of(
    chains: Sequence[RelationChain], scopes: Sequence[Usage], seen: Usage | None = None
) -> list[list[ChainLink]]:
    """The links of each chain. In `x, y > 0`, the chain of y has a link for x too."""
    found, listed = [], list[Items]()
    for chain in chains:
        listed = listed if chain.after_comma else []
        reader = _LinkReader(chain, scopes, seen)
        found.append([reader.link(place, listed if place == 0 else []) for place in range(len(chain.signs))])
        listed = [] if chain.signs else [*listed, chain.sides[0]]
    return found


class _LinkReader:
    def __init__(self, chain: RelationChain, scopes: Sequence[Usage], seen: Usage | None) -> None:
        self.chain, self.scopes, self.seen = chain, scopes, seen

    def value(self, items: Items, is_arithmetic: bool = True) -> Node:
        return parse(items, self.scopes, self.seen and (self.seen if is_arithmetic else Usage()))

    def link(self, place: int, listed: Sequence[Items]) -> ChainLink:
        sign, has_reason = self.chain.signs[place], place in self.chain.has_reason
        left, right = self.chain.sides[place : place + 2]
        if sign.text == r"\in":  # In C = AB ∈ ℝ^{m×n}, it is C that has the shape.
            left = self.chain.sides[0] if {x.text for x in self.chain.signs[:place]} <= {"=", ":="} else left
        try:
            subjects = [each for each in (*listed, left) if written(each) != r"\dots"]
            formulas = [formula for each in subjects for formula in self.formulas(sign.text, each, right)]
        except NotRead as error:
            if self.seen is not None:
                self.survey(right)
            return ChainLink(sign, (), str(error), has_reason)
        return ChainLink(sign, tuple(formulas), "", has_reason)

    def survey(self, side: Items) -> None:
        try:
            self.value(side)
        except NotRead:
            return

    def formulas(self, sign: str, left: Items, right: Items) -> Iterator[Node]:
        if sign == r"\in":
            yield from self.membership(self.value(left, is_arithmetic=False), right)
        elif sign == r"\sim":
            yield from (Node("random", (name,)) for name in self.value(left, is_arithmetic=False).names)
        elif sign == r"\to" and len(parts := split(left, ":")) == 2:
            yield from self.signature(parts[0], parts[1], right)
        elif sign in _READ:
            yield relation(sign.lstrip(":"), self.value(left), self.value(right))
        else:
            raise NotRead(f"the relation {sign}")

    def space(self, items: Items) -> tuple[str, tuple[Node, ...], str] | None:
        """The kind and the sizes in ℝ, ℝ^d or ℝ^{m×n}, and the sign that ℝ_+ adds."""
        scripts = {item.text: item.arguments[0] for item in items[1:] if item.text in {"^", "_"}}
        if [(x.text, x.font) for x in items[:1]] not in ([("R", "bb")], [("R", "bold")], [(r"\Re", "")]):
            return None
        if len(scripts) != len(items) - 1:
            return None
        if written(scripts.get("^", ())) in _SIGNS_OF_SETS:
            scripts = {"_": scripts["^"]}
        sizes = split(scripts["^"], r"\cdot") if "^" in scripts else []
        sign = _SIGNS_OF_SETS.get(written(scripts["_"])) if "_" in scripts else ""
        if len(sizes) > 2 or sign is None:
            return None
        return (NUMBER, VECTOR, MATRIX)[len(sizes)], tuple(map(self.value, sizes)), sign

    def membership(self, subject: Node, items: Items) -> Iterator[Node]:
        texts, is_name = [item.text for item in items], subject.op == "name"
        if is_name and (space := self.space(items)) is not None:
            kind, sizes, sign = space
            if self.seen is not None:
                self.seen.values.add(subject.symbol)
                self.seen.numbered_above |= {subject.text} if kind == VECTOR else set()
            yield Node("shape", (subject, *sizes), kind)
            yield from [relation(sign, subject, number(0))] if sign and kind == NUMBER else []
        elif is_name and texts in (["N"], ["Z"]) and items[0].font == "bb":
            yield Node("integer", (subject,))
            yield from [relation(r"\ge", subject, number(0))] if texts == ["N"] else []
        elif texts[:1] in (["("], ["["]) and texts[-1] in {")", "]"} and len(split(items[1:-1], ",")) == 2:
            low, high = split(items[1:-1], ",")
            if written(low) != r"- \infty":
                yield relation("<" if texts[0] == "(" else r"\le", self.value(low), subject)
            if written(high) not in {r"\infty", r"+ \infty"}:
                yield relation("<" if texts[-1] == ")" else r"\le", subject, self.value(high))
        elif texts[:1] == [r"\{"] and texts[-1] == r"\}" and r"\dots" not in texts:
            members = (
                [[Item("-"), *items[2:-1]], items[2:-1]] if texts[1] == r"\pm" else split(items[1:-1], ",")
            )
            yield Node("or", tuple(relation("=", subject, self.value(each)) for each in members))
        else:
            raise NotRead("a set")

    def signature(self, head: Items, source: Items, target: Items) -> Iterator[Node]:
        reader = Parser(head, self.scopes, None)
        name, above = reader.name()
        if above is not None or reader.peek().text:
            raise NotRead("a function's name")
        if self.seen is not None:
            self.seen.functions.add(name.symbol)
        for op, items in (("takes", source), ("gives", target)):
            if (space := self.space(items)) is not None:
                yield Node(op, (name, *space[1]), space[0])

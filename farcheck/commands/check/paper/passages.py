"""Reads each formula of a section, with the help of what the other formulas show about its symbols."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from farcheck.commands.check.paper import descriptions, prose
from farcheck.commands.check.paper.outline import PaperFormula, TextBlock
from farcheck.proof.syntax.latex.chains import is_unconditional
from farcheck.proof.syntax.latex.grammar.parser import Parser, parse
from farcheck.proof.syntax.latex.items import Item, written
from farcheck.proof.syntax.latex.kinds import Kinds
from farcheck.proof.syntax.latex.mixed import note_declared
from farcheck.proof.syntax.latex.names import Items, Usage, split
from farcheck.proof.syntax.latex.statements import DECLARATIONS, ChainLink, links_of
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import Node, Symbol

_SPECIAL_VALUES = re.compile(
    r"\\in (\\Delta|\\\{|S \^|S? ?O )|= (\\?sig?n|\\?sgn|[1I] (_|\\\{|[(\[])|\\begin\{cases)"
)


def _letters(items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        yield from [item.text.lstrip("\\")] * item.is_letter
        for argument in item.arguments if item.text != "_" else ():
            yield from _letters(argument)


def _name(items: Items) -> Node | None:
    """The symbol, if the items are no more than one, or one with arguments as in σ(·)."""
    reader = Parser(items, (), None)
    with suppress(NotRead):
        name, above = reader.name()
        if above is None and (
            not reader.peek().text or [x.text for x in items[reader.place :]] == ["(", r"\cdot", ")"]
        ):
            return name
    return None


def _is_whole_range(formula: PaperFormula) -> bool:
    """As in `for all i`, `for t ≥ 1` or `i = 1, …, n`."""
    source = written(formula.items)
    if re.fullmatch(r"\w( , \w)* (= [01] ,.*|\\in (\[ \w \]|\\\{ [01] ,.*\\dots.*))", source):
        return True
    is_for_all = prose.is_arbitrary(formula) or prose.words_before(formula).endswith("for ")
    return is_for_all and re.fullmatch(r"\w( , \w)*( \\ge [01]| \\in N)?", source) is not None


def _introduced(formula: PaperFormula) -> Iterator[str]:
    """The letters with a usual meaning that the formula defines or bounds, as in π = a/b or Φ(x) = x²."""
    for chain in formula.chains:
        for sign, left, right in zip(chain.signs, chain.sides, chain.sides[1:], strict=False):
            is_definition = sign.text in {"=", ":="} and left is chain.sides[0]
            for side, other in [(left, right), (right, left)] if not formula.is_display else [(left, right)]:
                texts = [item.text.lstrip("\\") for item in side]
                is_constant = texts in (["e"], ["pi"]) and (is_definition or not formula.is_display)
                is_function = texts[:2] in (["sigma", "("], ["Phi", "("]) and is_definition and side is left
                if (is_constant or is_function) and texts[0] not in _letters(other):
                    yield texts[0]


@dataclass(eq=False)
class Passage:
    """A formula that has been read as far as it can be."""

    formula: PaperFormula
    scopes: Sequence[Usage]
    """The formula's own uses of symbols, then those of its block, its section and the whole paper."""
    described: list[Node] = field(default_factory=list)
    """What the words around it say of its names."""

    @cached_property
    def chains(self) -> list[list[ChainLink]]:
        return links_of(self.formula.chains, self.scopes)

    @property
    def links(self) -> list[ChainLink]:
        return [link for chain in self.chains for link in chain]

    @cached_property
    def statements(self) -> list[Node]:
        return [*(each for link in self.links for each in link.formulas), *self.described]

    @cached_property
    def letters(self) -> set[str]:
        return set(_letters(self.formula.items))

    @cached_property
    def role(self) -> prose.Role:
        formula = self.formula
        is_plain = formula.is_display or is_unconditional(formula.items, formula.chains)
        return prose.role(formula) if is_plain and not self._is_qualified() else prose.Role.DOUBTED

    def _is_qualified(self) -> bool:
        """Whether an inline formula holds only under the one after it. `for all x ∈ ℝ` restricts nothing."""
        if self.formula.is_display or (found := prose.qualifier(self.formula)) is None:
            return False
        word, other = found
        is_space = any((item.text, item.font) == ("R", "bb") for item in other.items)
        restricts = any(chain.signs for chain in other.chains) and not is_space
        return word != "for" or (restricts and not self.letters.isdisjoint(_letters(other.items)))

    @cached_property
    def is_understood(self) -> bool:
        """Whether all that it says about its symbols has been read."""
        is_read = not any(link.cause for link in self.links) and bool(self.links or self.described)
        return is_read and (self.formula.is_display or not descriptions.has_unread_words(self.formula))

    @cached_property
    def is_general(self) -> bool:
        """Whether it says something of one symbol for all values of another. One instance of it is read."""
        formula = self.formula
        bound = {x for other in prose.quantifiers(formula) for x in _letters(other.items)}
        stems = {name.symbol.letter for node in self.statements for name in node.walk() if name.op == "name"}
        has_own = re.search(r"\\forall|for (all|any|every|each)", formula.source) is not None
        return has_own or (bool(stems & bound) and not stems <= bound and not prose.is_arbitrary(formula))

    @cached_property
    def special(self) -> set[str]:
        """The letters to which it may give laws of their own, as `a projection` or an unread set does."""
        formula, source = self.formula, written(self.formula.items)
        if (
            any(link.cause for link in self.links)
            and _SPECIAL_VALUES.search(source)
            and r"\dots" not in source
        ):
            firsts = (_name(chain.sides[0]) for chain in formula.chains if chain.signs)
            return {name.symbol.letter for name in firsts if name}
        is_special = self.subjects and prose.names_a_property(f"{prose.phrase_of(formula)} {source.lower()}")
        return {name.symbol.letter for name in self.subjects} if is_special else set()

    @cached_property
    def fixed_indices(self) -> frozenset[str]:
        """The letters that its sentence fixes or restricts, so that it need not hold for all their values."""
        others = (x for x in self.formula.sentence if isinstance(x, PaperFormula) and x is not self.formula)
        return frozenset(x.items[0].text for x in others if x.items and not _is_whole_range(x))

    @property
    def is_restriction(self) -> bool:
        """Whether it may say more of its symbols than their shape."""
        return any(link.cause for link in self.links) or not all(map(is_declaration, self.statements))

    @cached_property
    def kinds(self) -> dict[Symbol, str]:
        """The kinds that its symbols must have."""
        kinds = Kinds()
        for node in self.statements or [value for value in [self.value()] if value]:
            if node.op != "random":
                kinds.add(node)
        return kinds.forced()

    def value(self) -> Node | None:
        with suppress(NotRead):
            return parse(self.formula.items, self.scopes)
        return None

    @cached_property
    def subjects(self) -> list[Node]:
        """The names that a sentence may describe: those in `x, y`, in `x ∈ ℝ^d` and in `f: X → ℝ`."""
        firsts = (split(chain.sides[0], ":")[0] for chain in self.formula.chains)
        is_plain = all(
            sign.text in {r"\in", r"\to", r"\sim"} for x in self.formula.chains for sign in x.signs
        )
        return [name for each in firsts if is_plain and (name := _name(each))]

    def survey(self) -> None:
        """Note how the symbols are used here."""
        own, formula = self.scopes[0], self.formula
        if formula.directive:
            note_declared(formula.directive.removeprefix("assume"), own)
            return
        links_of(formula.chains, (), own)
        own.mentioned |= {name.text for name in self.subjects if not formula.is_display}
        own.mentioned |= set(_introduced(formula))
        sentence = prose.sentence_of(formula)
        if "sigmoid" in sentence or "logistic" in sentence:
            own.mentioned.discard("sigma")
        if "identity" in sentence or not (formula.chains[0].signs or prose.is_explained_after(formula)):
            own.mentioned -= {"I", "I_bold"}
        if not formula.is_display and any(
            word.startswith("function") for word in descriptions.qualities(formula)
        ):
            own.functions |= {name.symbol for name in self.subjects}
        if not self.subjects and not any(chain.signs for chain in formula.chains):
            with suppress(NotRead):
                parse(formula.items, (), own)


def _describe(passages: Sequence[Passage]) -> None:
    by_formula = {each.formula: each for each in passages}
    for passage in passages:
        for name in () if passage.formula.is_display or passage.formula.directive else passage.subjects:
            passage.described += descriptions.described(
                name, passage.formula, lambda part: by_formula[part].value()
            )


def passages_of(sections: Sequence[Sequence[PaperFormula]], everywhere: Sequence[str]) -> list[list[Passage]]:
    """`everywhere` are the assumptions in the comments of the preamble."""
    paper, found = Usage(), []
    for formulas in sections:
        section, blocks = Usage(), defaultdict[TextBlock, Usage](Usage)
        for text in everywhere:
            note_declared(text, section)
        found.append([Passage(each, [Usage(), blocks[each.block], section, paper]) for each in formulas])
    for passage in (each for section in found for each in section):
        passage.survey()
        for scope in passage.scopes[1:3]:
            scope.add(passage.scopes[0])
        paper.functions |= passage.scopes[0].functions
        paper.values |= passage.scopes[0].values
        paper.mentioned |= passage.scopes[0].mentioned
    for passages in found:
        _describe(passages)
    return found


def is_declaration(node: Node) -> bool:
    return node.op in DECLARATIONS

"""Turns each displayed relation into a question, with what may be assumed where it stands."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from farcheck.commands.check.paper import prose
from farcheck.commands.check.paper.outline import Block, Formula
from farcheck.commands.check.paper.passages import Passage, is_declaration
from farcheck.commands.check.paper.prose import Role
from farcheck.proof.syntax.latex.chains import is_unconditional
from farcheck.proof.syntax.latex.items import written
from farcheck.proof.syntax.latex.meaning import Surroundings
from farcheck.proof.syntax.latex.statements import Link
from farcheck.proof.syntax.latex.tokens import DIRECTIVE, Token
from farcheck.proof.syntax.latex.tree import Node, Symbol, symbols_in
from farcheck.proof.syntax.text.declarations import DeclaredNames
from farcheck.proof.syntax.text.tokens import tokenize
from farcheck.support.errors import InputError

MOST_HYPOTHESES, MOST_EARLIER, MOST_NEIGHBOURS = 16, 6, 60


class Placed(NamedTuple):
    """A formula with its place. That of a comment is text, in the syntax of `farcheck prove`."""

    formula: Node | str
    file: str
    line: int


@dataclass(frozen=True)
class Question:
    """One displayed step."""

    file: str
    line: int
    source: str
    goal: Node | None
    cause: str = ""
    """Why it is not read, if it has no goal."""
    hypotheses: Sequence[Placed] = ()
    earlier: Sequence[Placed] = ()
    """The steps before it in its proof or paragraph."""
    asides: Sequence[Placed] = ()
    """Other formulas that may bear on it. They never count toward a proof."""
    around: Surroundings = field(default_factory=Surroundings)
    unexplained: frozenset[str] = frozenset()
    """The letters of which the section says something that is not among all these."""
    unread_letters: frozenset[str] = frozenset()
    """The letters in the formulas of its own block that were not read."""
    may_be_given: bool = False
    """Whether the author may be stating it without proof, or on grounds that were not read."""


@dataclass
class Display:
    file: str
    line: int
    questions: list[Question]
    is_hypothesis: bool = False
    """Whether it defines or assumes something."""


def defined_name(formula: Node | str) -> Node | None:
    """The x of x = …, and the f(x) of f(x) = …, unless that is on the right too."""
    if isinstance(formula, str) or formula.op != "relation" or formula.text != "=":
        return None
    left, right = formula.args
    is_head = left.op == "name" or (left.op == "call" and all(arg.op == "name" for arg in left.args))
    return left if is_head and left not in right.walk() else None


def assumption_in(comment: Token) -> Placed:
    word, _, text = comment.text.removeprefix(DIRECTIVE).partition(" ")
    try:
        if word != "assume" or not text.strip():
            raise InputError("It must say `skip`, or `assume` and a statement.")
        tokenize(DeclaredNames().take_from(text))
    except InputError as error:
        raise InputError(f"{comment.file}:{comment.line}: cannot read this comment. {error}") from None
    return Placed(text.strip(), comment.file, comment.line)


def _concerns(formula: Node | str, symbols: set[Symbol]) -> bool:
    if isinstance(formula, Node):
        return not _symbols(formula).isdisjoint(symbols)
    return ":" in formula or not {x.letter for x in symbols}.isdisjoint(re.findall(r"[^\W\d_]+", formula))


def _symbols(formula: Node) -> set[Symbol]:
    return {symbol._replace(index_count=0) for symbol in symbols_in(formula)}


def _blocks_around(block: Block | None) -> list[Block]:
    return [] if block is None or len(around := _blocks_around(block.about)) > 8 else [block, *around]


def _bearing(goal: Node, hypotheses: Sequence[Placed]) -> list[Placed]:
    """The hypotheses that share a symbol with the goal, or with one that does. A later definition wins."""
    latest = {defined_name(each.formula) or each.formula: each for each in hypotheses}
    symbols, kept = _symbols(goal), dict[Placed, None]()
    for _ in range(2):
        kept |= {x: None for x in reversed(latest.values()) if _concerns(x.formula, symbols)}
        symbols = symbols.union(*(_symbols(each.formula) for each in kept if isinstance(each.formula, Node)))
    return sorted(list(kept)[:MOST_HYPOTHESES], key=list(latest.values()).index)


def _of_use(goal: Node, formulas: Sequence[Placed]) -> list[Placed]:
    """The latest formulas that have a side or all of their names in the goal, or in another of them."""
    parts, names, kept = set(goal.walk()), goal.names, dict[Node, Placed]()
    for each in [*reversed(formulas)] * 2:
        if isinstance(formula := each.formula, Node) and len(kept) < MOST_EARLIER and formula != goal:
            sides = [side for side in formula.args if side.names]
            if not parts.isdisjoint(sides) or formula.names <= names:
                kept.setdefault(defined_name(formula) or formula, each)
                parts |= set(formula.walk())
    return list(kept.values())[::-1]


class _Section:
    """Goes through a section's passages, and keeps what each block has assumed and shown so far."""

    def __init__(self, passages: Sequence[Passage], everywhere: Sequence[Placed]) -> None:
        self.passages, self.everywhere = passages, everywhere
        self.by_formula = {each.formula: each for each in passages}
        self.assumed: list[tuple[Formula, Role, Placed]] = []
        self.shown: list[tuple[Block, Placed]] = []
        self.stated: list[tuple[Block, Placed]] = []
        self.declared: dict[tuple[str, Symbol], Node] = {}
        self.random: set[str] = set()

    def displays(self) -> Iterator[Display]:
        is_skipped = False
        for place, passage in enumerate(self.passages):
            formula = passage.formula
            if formula.directive:
                is_skipped |= formula.directive == "skip"
                if formula.directive != "skip":
                    self.assumed.append((formula, Role.ASSUMED, assumption_in(formula.start)))
            elif not formula.is_display:
                self.take(passage, passage.statements, passage.role)
            elif is_skipped:
                is_skipped = False
                yield Display(
                    formula.start.file, formula.start.line, [self.unread(formula, "a comment that skips it")]
                )
            else:
                yield self.display(place)

    def unread(self, formula: Formula, cause: str) -> Question:
        return Question(formula.start.file, formula.start.line, formula.source, None, cause)

    def take(self, passage: Passage, statements: Iterable[Node], role: Role, line: int = 0) -> None:
        formula = passage.formula
        for node in statements:
            placed = Placed(node, formula.start.file, line or formula.start.line)
            if node.op == "random":
                self.random.add(node.args[0].text)
            elif is_declaration(node):
                key = node.op, node.args[0].symbol
                if (
                    node.args[1:]
                    or self.declared.get(key, node).text != node.text
                    or key not in self.declared
                ):
                    self.declared[key] = node
            elif role in {Role.ASSUMED, Role.CASE}:
                self.assumed.append((formula, role, placed))
            if role != Role.DOUBTED and not is_declaration(node):
                self.stated.append((formula.block, placed))

    def hypotheses(self, display: Formula) -> list[Placed]:
        """A comment outside all theorems holds to the end of its section, and a case to that of its paragraph."""
        blocks, found = _blocks_around(display.block), list(self.everywhere)
        for formula, role, placed in self.assumed:
            has_ended = (
                role == Role.CASE
                and formula.block is display.block
                and formula.paragraph != display.paragraph
            )
            if (formula.block in blocks and not has_ended) or (
                formula.directive and formula.block.kind == "text"
            ):
                found.append(placed)
        return found

    def is_given(self, passage: Passage, link: Link, is_first: bool) -> bool:
        """Whether a displayed relation is a definition, a declaration or a hypothesis."""
        is_definition = is_first and len(link.formulas) == 1 and defined_name(link.formulas[0]) is not None
        is_introduced = passage.role == Role.ASSUMED or passage.formula.block.kind == "definition"
        return (
            not link.is_claim or prose.is_assumed_whole(passage.formula) or (is_definition and is_introduced)
        )

    def display(self, place: int) -> Display:
        passage = self.passages[place]
        formula, file = passage.formula, passage.formula.start.file
        found = Display(
            file, formula.start.line, [self.unread(formula, formula.problem)] * bool(formula.problem)
        )
        after = [self.by_formula[each] for each in prose.conditions_after(formula)]
        chains = list(zip(formula.chains, passage.chains, strict=True))
        conditions = [
            Placed(x, file, link.sign.line)
            for chain, links in chains
            if chain.is_condition
            for link in links
            for x in link.formulas
        ]
        conditions += [
            Placed(x, each.formula.start.file, each.formula.start.line)
            for each in after
            for x in each.statements
        ]
        self.take(
            passage,
            [x.formula for x in conditions if isinstance(x.formula, Node) and is_declaration(x.formula)],
            Role.STATED,
        )
        conditions = [x for x in conditions if isinstance(x.formula, Node) and not is_declaration(x.formula)]
        is_conditional = any(chain.is_condition for chain in formula.chains) or bool(after)
        for chain, links in ((chain, links) for chain, links in chains if not chain.is_condition):
            own = []
            for position, link in enumerate(links):
                if self.is_given(passage, link, position == 0):
                    is_plain = passage.role != Role.DOUBTED and is_unconditional(
                        formula.items, formula.chains
                    )
                    role = Role.ASSUMED if is_plain else Role.DOUBTED
                    self.take(passage, link.formulas, role, link.sign.line)
                    found.is_hypothesis = True
                    continue
                source = (
                    f"{written(chain.sides[position])} {link.sign.text} {written(chain.sides[position + 1])}"
                )
                if link.cause:
                    found.questions.append(Question(file, link.sign.line, source, None, link.cause))
                for goal in link.formulas:
                    starts = [x for x in own[:1] if position > 1 and defined_name(x.formula)]
                    found.questions.append(
                        self.question(
                            place, Placed(goal, file, link.sign.line), source, conditions, starts, link
                        )
                    )
                    own.append(Placed(goal, file, link.sign.line))
            if passage.role != Role.DOUBTED and not (is_conditional and conditions):
                self.shown += [(formula.block, each) for each in own]
            self.stated += [(formula.block, each) for each in own if defined_name(each.formula)]
        return found

    def question(
        self,
        place: int,
        step: Placed,
        source: str,
        conditions: list[Placed],
        starts: list[Placed],
        link: Link,
    ) -> Question:
        passage, goal = self.passages[place], step.formula
        assert isinstance(goal, Node)
        block, blocks = passage.formula.block, _blocks_around(passage.formula.block)
        hypotheses = [*self.hypotheses(passage.formula), *conditions]
        earlier = _of_use(goal, [*(each for own, each in self.shown if own is block), *starts])
        whole = Node("and", (goal, *(each.formula for each in earlier if isinstance(each.formula, Node))))
        hypotheses = _bearing(whole, hypotheses)
        others = (x for own, x in self.stated if own in blocks or defined_name(x.formula))
        asides = _of_use(goal, [x for x in others if x not in hypotheses and x not in earlier])
        nearby = [
            *self.passages[max(0, place - MOST_NEIGHBOURS) : place + 1][::-1],
            *self.passages[place + 1 : place + 12],
        ]
        nearby += self.passages[: max(0, place - MOST_NEIGHBOURS)][::-1]
        kinds = {symbol: kind for each in reversed(nearby) for symbol, kind in each.kinds.items()}
        neighbours = [each for each in passage.statements if not is_declaration(each)]
        used = {each.formula for each in (*hypotheses, *earlier, *asides)}
        before = [each for each in self.passages[:place] if not each.formula.directive]
        before += [
            each
            for each in self.passages[place + 1 : place + 12]
            if each.formula.block is block and not each.formula.is_display and not each.formula.directive
        ]
        unused = (
            x
            for x in before
            if not x.is_understood or any(not is_declaration(y) and y not in used for y in x.statements)
        )
        unread = (
            x for x in (*before, passage) if x.formula.block in blocks and any(y.cause for y in x.links)
        )
        return Question(
            step.file,
            step.line,
            source,
            goal,
            hypotheses=hypotheses,
            earlier=earlier,
            asides=asides,
            around=Surroundings(list(self.declared.values()), neighbours, [kinds], frozenset(self.random)),
            unexplained=frozenset().union(*(each.letters for each in unused)),
            unread_letters=frozenset().union(*(each.letters for each in unread)),
            may_be_given=block.kind == "definition"
            or passage.role == Role.DOUBTED
            or not passage.is_understood,
        )


def displays_of(sections: Sequence[Sequence[Passage]], everywhere: Sequence[Placed] = ()) -> list[Display]:
    """`everywhere` are hypotheses for the whole paper."""
    return [display for passages in sections for display in _Section(passages, everywhere).displays()]

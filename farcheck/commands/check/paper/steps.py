"""Turns each displayed relation into a question, with what may be assumed where it stands."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from farcheck.commands.check.paper import prose
from farcheck.commands.check.paper.outline import PaperFormula, TextBlock
from farcheck.commands.check.paper.passages import Passage, is_declaration
from farcheck.commands.check.paper.premises import (
    Placed,
    assumption_in,
    at_indices_of,
    bearing_on,
    defined_name,
    of_use_to,
)
from farcheck.commands.check.paper.prose import Role
from farcheck.proof.syntax.latex.chains import RelationChain, is_unconditional
from farcheck.proof.syntax.latex.items import written
from farcheck.proof.syntax.latex.meaning import Surroundings
from farcheck.proof.syntax.latex.statements import ChainLink
from farcheck.proof.syntax.latex.tree import Node, Symbol

_MOST_NESTED, _LOOK_AHEAD = 8, 12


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
    """The steps before it in its proof or paragraph, and what the sentences there assert."""
    asides: Sequence[Placed] = ()
    """Other formulas that may bear on it. They never count toward a proof."""
    around: Surroundings = field(default_factory=Surroundings)
    unexplained: frozenset[str] = frozenset()
    """The letters of which the section says something that is not among all these."""
    may_be_given: bool = False
    """Whether the author may be stating it without proof, or on grounds that were not read."""


@dataclass
class DisplayedSteps:
    file: str
    line: int
    questions: list[Question]
    is_hypothesis: bool = False
    """Whether it defines or assumes something."""


def _blocks_around(block: TextBlock) -> list[TextBlock]:
    found = [block]
    while found[-1].about is not None and len(found) < _MOST_NESTED:
        found.append(found[-1].about)
    return found


def _unread(formula: PaperFormula, cause: str) -> Question:
    return Question(formula.start.file, formula.start.line, formula.source, None, cause)


def _is_given(passage: Passage, link: ChainLink, is_first: bool) -> bool:
    """Whether a displayed relation is a definition, a declaration or a hypothesis."""
    is_definition = is_first and len(link.formulas) == 1 and defined_name(link.formulas[0]) is not None
    is_introduced = passage.role == Role.ASSUMED or passage.formula.block.kind == "definition"
    return not link.is_claim or prose.is_assumed_whole(passage.formula) or (is_definition and is_introduced)


class _Section:
    """Goes through a section's passages, and keeps what each block has assumed and shown so far."""

    def __init__(self, passages: Sequence[Passage], everywhere: Sequence[Placed]) -> None:
        self.passages, self.everywhere = passages, everywhere
        self.by_formula = {each.formula: each for each in passages}
        self.assumed: list[tuple[PaperFormula, Role, Placed]] = []
        self.shown: list[tuple[TextBlock, Placed]] = []
        self.stated: list[tuple[TextBlock, Placed]] = []
        self.declared: dict[tuple[str, Symbol], Node] = {}
        self.random: set[str] = set()
        self.kinds: dict[Symbol, str] = {}
        self.before: list[Passage] = []
        self.ahead: Sequence[Passage] = ()

    def displays(self) -> Iterator[DisplayedSteps]:
        is_skipped = False
        for place, passage in enumerate(self.passages):
            formula, start = passage.formula, passage.formula.start
            self.kinds |= passage.kinds
            self.ahead = self.passages[place + 1 : place + _LOOK_AHEAD]
            if formula.directive == "skip":
                is_skipped = True
            elif formula.directive:
                self.assumed.append((formula, Role.ASSUMED, assumption_in(start)))
            elif not formula.is_display:
                self.take(formula, passage.statements, passage.role, start.line)
            elif is_skipped:
                is_skipped = False
                yield DisplayedSteps(start.file, start.line, [_unread(formula, "a comment that skips it")])
            else:
                yield self.display(passage)
            self.before += [] if formula.directive else [passage]

    def take(self, formula: PaperFormula, statements: Iterable[Node], role: Role, line: int) -> None:
        for node in statements:
            placed = Placed(node, formula.start.file, line)
            if node.op == "random":
                self.random.add(node.args[0].text)
            elif is_declaration(node):
                # Such words as `the vector x` do not take away a size that was given before.
                known = self.declared.get(key := (node.op, node.args[0].symbol))
                if known is None or node.args[1:] or known.text != node.text:
                    self.declared[key] = node
            elif role != Role.DOUBTED:
                self.stated.append((formula.block, placed))
                if role != Role.STATED:
                    self.assumed.append((formula, role, placed))
                elif node.op == "relation":
                    self.shown.append((formula.block, placed))

    def hypotheses(self, display: PaperFormula) -> list[Placed]:
        """A case ends with its paragraph, and a comment outside all theorems with its section."""
        blocks, found = _blocks_around(display.block), list(self.everywhere)
        for formula, role, placed in self.assumed:
            is_earlier_case = role == Role.CASE and formula.paragraph != display.paragraph
            is_in_reach = formula.block in blocks and not (is_earlier_case and formula.block is display.block)
            if is_in_reach or (formula.directive and formula.block.kind == "text"):
                found.append(placed)
        return found

    def conditions(self, passage: Passage) -> list[Placed]:
        """What holds for this display only: the conditions in it, and those that end its sentence."""
        formula = passage.formula
        chains = zip(formula.chains, passage.chains, strict=True)
        links = [link for chain, own in chains if chain.is_condition for link in own]
        found = [(node, link.sign.line) for link in links for node in link.formulas]
        for each in prose.conditions_after(formula):
            found += [(node, each.start.line) for node in self.by_formula[each].statements]
        self.take(formula, (node for node, _ in found if is_declaration(node)), Role.STATED, 0)
        return [Placed(node, formula.start.file, line) for node, line in found if not is_declaration(node)]

    def display(self, passage: Passage) -> DisplayedSteps:
        formula, conditions = passage.formula, self.conditions(passage)
        found = DisplayedSteps(formula.start.file, formula.start.line, [])
        found.questions += [_unread(formula, formula.problem)] if formula.problem else []
        for chain, links in zip(formula.chains, passage.chains, strict=True):
            steps = [] if chain.is_condition else self.chain(passage, chain, links, conditions, found)
            if passage.role != Role.DOUBTED and not any(
                each.is_condition and each.signs for each in formula.chains
            ):
                self.shown += [(formula.block, each) for each in steps]
            self.stated += [(formula.block, each) for each in steps if defined_name(each.formula)]
        return found

    def chain(
        self,
        passage: Passage,
        chain: RelationChain,
        links: list[ChainLink],
        conditions: list[Placed],
        found: DisplayedSteps,
    ) -> list[Placed]:
        """Add a question for each link that is a step, and return those that were read.

        A link may not use the one before it: if the side between them had a slip, that would hide it.
        """
        formula, steps = passage.formula, list[Placed]()
        is_plain = passage.role != Role.DOUBTED and is_unconditional(formula.items, formula.chains)
        for place, link in enumerate(links):
            if _is_given(passage, link, place == 0):
                self.take(formula, link.formulas, Role.ASSUMED if is_plain else Role.DOUBTED, link.sign.line)
                found.is_hypothesis = True
                continue
            source = written([*chain.sides[place], link.sign, *chain.sides[place + 1]])
            unread = Question(formula.start.file, link.sign.line, source, None, link.cause)
            found.questions += [unread] if link.cause else []
            for goal in link.formulas:
                definitions = [each for each in steps[:1] if place > 1 and defined_name(each.formula)]
                found.questions.append(self.question(unread, goal, passage, conditions, definitions))
                steps.append(Placed(goal, unread.file, unread.line))
        return steps

    def question(
        self, place: Question, goal: Node, passage: Passage, conditions: list[Placed], own: list[Placed]
    ) -> Question:
        block = passage.formula.block
        earlier = of_use_to(goal, [*(each for where, each in self.shown if where is block), *own])
        whole = Node("and", (goal, *(each.formula for each in earlier if isinstance(each.formula, Node))))
        hypotheses = bearing_on(whole, at_indices_of(whole, [*self.hypotheses(passage.formula), *conditions]))
        blocks = _blocks_around(block)
        others = at_indices_of(
            goal, [x for where, x in self.stated if where in blocks or defined_name(x.formula)]
        )
        asides = of_use_to(goal, [each for each in others if each not in (*hypotheses, *earlier)])
        kinds = [dict(self.kinds), *(each.kinds for each in self.ahead)]
        neighbours = [each for each in passage.statements if not is_declaration(each)]
        is_doubted = passage.role == Role.DOUBTED
        return replace(
            place,
            goal=goal,
            hypotheses=hypotheses,
            earlier=earlier,
            asides=asides,
            around=Surroundings(list(self.declared.values()), neighbours, kinds, frozenset(self.random)),
            unexplained=self.unexplained(block, {each.formula for each in (*hypotheses, *earlier, *asides)}),
            may_be_given=block.kind == "definition" or is_doubted or not passage.is_understood,
        )

    def unexplained(self, block: TextBlock, used: set[Node | str]) -> frozenset[str]:
        after = (each for each in self.ahead if each.formula.block is block and not each.formula.is_display)
        unused = (
            each
            for each in (*self.before, *after)
            if not each.is_understood or any(not is_declaration(x) and x not in used for x in each.statements)
        )
        return frozenset().union(*(each.letters for each in unused))


def displays_of(sections: Sequence[Sequence[Passage]], everywhere: Sequence[Placed]) -> list[DisplayedSteps]:
    """`everywhere` are hypotheses for the whole paper."""
    return [display for passages in sections for display in _Section(passages, everywhere).displays()]

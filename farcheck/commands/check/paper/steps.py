"""Turns each displayed relation into a question, with what may be assumed where it stands."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from farcheck.commands.check.paper import prose
from farcheck.commands.check.paper.citations import Citable
from farcheck.commands.check.paper.conventions import Conventions
from farcheck.commands.check.paper.outline import PaperFormula, TextBlock
from farcheck.commands.check.paper.passages import Passage, is_declaration
from farcheck.commands.check.paper.premises import (
    Placed,
    assumption_in,
    at_indices_of,
    bearing_on,
    bound_letters,
    defined_name,
    hidden_index,
    of_use_to,
)
from farcheck.commands.check.paper.prose import Role
from farcheck.commands.check.paper.reach import Reach, blocks_around, is_within
from farcheck.proof.syntax.latex.chains import IMPLIES, RelationChain, is_unconditional
from farcheck.proof.syntax.latex.items import written
from farcheck.proof.syntax.latex.meaning import Surroundings
from farcheck.proof.syntax.latex.statements import ChainLink
from farcheck.proof.syntax.latex.tree import BINDERS, Node, Symbol

_LOOK_AHEAD = 12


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
    special: frozenset[str] = frozenset()
    """The letters that may have laws of their own, such as P² = P, by words or sets that were not read."""
    may_be_given: bool = False
    """Whether the author may be stating it without proof, or on grounds that were not read."""
    is_asserted: bool = True
    """False if it may be a condition, a premise or an equation to solve. Then it is never refuted."""


@dataclass
class DisplayedSteps:
    file: str
    line: int
    questions: list[Question]
    is_hypothesis: bool = False
    """Whether it defines or assumes something."""


def _unread(formula: PaperFormula, cause: str) -> Question:
    return Question(formula.start.file, formula.start.line, formula.source, None, cause)


def _is_given(passage: Passage, link: ChainLink, is_first: bool) -> bool:
    """Whether a displayed relation is a definition, a declaration or a hypothesis."""
    is_definition = is_first and len(link.formulas) == 1 and defined_name(link.formulas[0]) is not None
    is_introduced = passage.role == Role.ASSUMED or passage.formula.block.kind == "definition"
    return not link.is_claim or prose.is_assumed_whole(passage.formula) or (is_definition and is_introduced)


def _role_of_given(passage: Passage, link: ChainLink) -> Role:
    """A definition holds wherever it stands, but `x ∈ [0, 1]` may be a conclusion."""
    formula = passage.formula
    if passage.role == Role.DOUBTED or not is_unconditional(formula.items, formula.chains):
        return Role.DOUBTED
    return passage.role if link.sign.text == r"\in" or prose.is_assumed_whole(formula) else Role.ASSUMED


def _has_a_bound(passage: Passage, goal: Node) -> bool:
    """Whether the display ends in such a formula as `t ≥ 0`, which may be a condition on the step."""
    last = (
        passage.chains[-1] if len(passage.chains) > 1 and not passage.formula.chains[-1].is_condition else []
    )
    bounded = _brought_in(node for link in last for node in link.formulas)
    return not bounded.isdisjoint(goal.names)


def _brought_in(nodes: Iterable[Node]) -> set[Node]:
    """The names that these formulas declare or bound."""
    sides = (side for node in nodes for side in (node.args[:1] if is_declaration(node) else node.args))
    return {side for side in sides if side.op == "name"}


def _is_of_another(origin: PaperFormula, formula: PaperFormula) -> bool:
    """Whether the first stands in a theorem or a proof that the second has left behind."""
    return origin.block.kind in {"theorem", "proof"} and origin.block not in blocks_around(formula.block)


class _Section:
    """Goes through a section's passages, and keeps what each block has assumed and shown so far."""

    def __init__(
        self, passages: Sequence[Passage], everywhere: Sequence[Placed], paper: Conventions, citable: Citable
    ) -> None:
        self.passages, self.everywhere, self.paper, self.citable = passages, everywhere, paper, citable
        self.cited: set[Node] = set()
        """The names in what was cited, of which more may have been said in its own place."""
        self.by_formula = {each.formula: each for each in passages}
        self.reach = Reach()
        self.stated: list[tuple[TextBlock, Placed]] = []
        self.declared: dict[tuple[str, Symbol], tuple[PaperFormula, Node]] = {}
        self.declared_names: set[Node] = set()
        self.random: set[str] = set()
        self.kinds: dict[Symbol, str] = {}
        self.before: list[Passage] = []
        self.ahead: Sequence[Passage] = ()

    def displays(self) -> Iterator[DisplayedSteps]:
        is_skipped = False
        self.paper.begin_section()
        for place, passage in enumerate(self.passages):
            formula, start = passage.formula, passage.formula.start
            self.kinds |= passage.kinds
            self.ahead = self.passages[place + 1 : place + _LOOK_AHEAD]
            if formula.directive == "skip":
                is_skipped = True
            elif formula.directive:
                self.reach.assume(formula, assumption_in(start), Role.ASSUMED)
            else:
                self.reach.advance(formula)
                self.paper.note(passage)
                self.cite(formula)
                if not formula.is_display:
                    self.release(passage)
                    self.take(formula, passage.statements, passage.role, start.line)
                elif is_skipped:
                    is_skipped = False
                    yield DisplayedSteps(
                        start.file, start.line, [_unread(formula, "a comment that skips it")]
                    )
                else:
                    yield self.display(passage)
                self.before.append(passage)
                self.citable.note(passage)

    def cite(self, formula: PaperFormula) -> None:
        for placed, role in self.citable.cited_by(formula):
            self.reach.assume(formula, placed, role)
            self.cited |= placed.formula.names if isinstance(placed.formula, Node) else set()

    def release(self, passage: Passage) -> None:
        if prose.is_arbitrary(passage.formula):
            names = set(passage.subjects) or _brought_in(passage.statements[:1])
            self.reach.release(passage.formula, names)

    def take(self, formula: PaperFormula, statements: Iterable[Node], role: Role, line: int) -> None:
        if role == Role.STATED:
            self.reach.conclude(formula)
        for node in statements:
            placed = Placed(
                node, formula.start.file, line, self.by_formula[formula].fixed_indices & node.stems
            )
            if node.op == "random":
                self.random.add(node.args[0].text)
            elif is_declaration(node):
                self.declare(formula, node, role)
            elif role != Role.DOUBTED:
                self.stated.append((formula.block, placed))
                if role != Role.STATED:
                    self.reach.assume(formula, placed, role)
                elif node.op == "relation":
                    self.reach.show(formula, [placed])

    def declare(self, formula: PaperFormula, node: Node, role: Role) -> None:
        if node.op == "integer" and role == Role.DOUBTED:
            return
        self.declared_names.add(node.args[0])
        if node.op == "shape" and node.args[0].text not in {x.args[0].text for x in self.integers(formula)}:
            self.declared.pop(("integer", node.args[0].symbol), None)
        whole = "shape", Symbol(node.args[0].text)
        if node.args[0].args and whole in self.declared and _is_of_another(self.declared[whole][0], formula):
            del self.declared[whole]  # Here a_i is no entry of another lemma's vector a.
        # Such words as `the vector x` do not take away a size that was given before.
        known = self.declared.get(key := (node.op, node.args[0].symbol))
        if known is None or node.args[1:] or known[1].text != node.text or node.op == "integer":
            self.declared[key] = formula, node

    def integers(self, formula: PaperFormula) -> list[Node]:
        """Those that are declared in this formula's sentence."""
        return [
            x for at, x in self.declared.values() if x.op == "integer" and at.sentence is formula.sentence
        ]

    def declarations(self, display: PaperFormula) -> tuple[list[Node], set[str]]:
        """Those that hold here, and the letters of the others.

        That a number is whole, or that a vector has two entries, reaches only as far as a hypothesis.
        """
        found, lost = [], set()
        for origin, node in self.declared.values():
            is_special = node.op == "integer" or any(not size.names for size in node.args[1:])
            if is_special and not is_within(display, origin):
                lost.add(node.args[0].symbol.letter)
                found += [] if node.op == "integer" else [node._replace(args=node.args[:1])]
            else:
                found.append(node)
        return found, lost

    def conditions(self, passage: Passage, chain: RelationChain) -> tuple[list[Placed], list[Placed]]:
        """What holds for this chain only, from its rows or the end of its sentence, and the reasons there."""
        formula, found, reasons = passage.formula, list[Placed](), list[Placed]()
        rows_of_others = {row for x in formula.chains if not x.is_condition for row in x.rows} - chain.rows
        for each, links in zip(formula.chains, passage.chains, strict=True):
            if each.is_condition and each.rows.isdisjoint(rows_of_others):
                found += [
                    Placed(x, formula.start.file, link.sign.line) for link in links for x in link.formulas
                ]
        if re.search(r"\\forall|for (all|any|every)", formula.source):
            nodes = [x.formula for x in found if isinstance(x.formula, Node)]
            self.reach.release(formula, _brought_in(nodes[:1]))
        after = list(prose.conditions_after(formula))
        for used in (self.by_formula[x] for x in prose.reasons_after(formula) if x not in after):
            relations = (x for x in used.statements if x.op == "relation" and used.role != Role.DOUBTED)
            reasons += [Placed(x, formula.start.file, used.formula.start.line) for x in relations]
        for other in after:
            self.release(self.by_formula[other])
            for node in self.by_formula[other].statements:
                is_reason = prose.is_reason(other) and node.op == "relation"
                (reasons if is_reason else found).append(Placed(node, formula.start.file, other.start.line))
        declarations = [x for x in found if isinstance(x.formula, Node) and is_declaration(x.formula)]
        self.take(formula, (x.formula for x in declarations if isinstance(x.formula, Node)), Role.ASSUMED, 0)
        return [each for each in found if each not in declarations], reasons

    def is_conditional(self, passage: Passage) -> bool:
        """Whether a display's relations may fail outside it."""
        formula = passage.formula
        after = (self.by_formula[each] for each in prose.conditions_after(formula))
        is_restricted = any(
            each.role != Role.ASSUMED and not prose.is_reason(each.formula) and each.is_restriction
            for each in after
        )
        is_plain = is_unconditional(formula.items, formula.chains) and prose.is_asserted(formula)
        return passage.role == Role.DOUBTED or is_restricted or not is_plain

    def display(self, passage: Passage) -> DisplayedSteps:
        formula, shown = passage.formula, list[Placed]()
        found = DisplayedSteps(formula.start.file, formula.start.line, [])
        found.questions += [_unread(formula, formula.problem)] if formula.problem else []
        has_conditions = any(each.is_condition and each.signs for each in formula.chains)
        for chain, links in zip(formula.chains, passage.chains, strict=True):
            if not chain.is_condition:
                steps = self.chain(passage, chain, links, [] if has_conditions else shown, found)
                shown += steps if passage.role != Role.DOUBTED else []
                self.stated += [(formula.block, each) for each in steps if defined_name(each.formula)]
        if found.questions:
            self.reach.conclude(formula)
        self.reach.show(formula, [] if self.is_conditional(passage) else shown)
        return found

    def chain(
        self,
        passage: Passage,
        chain: RelationChain,
        links: list[ChainLink],
        shown: list[Placed],
        found: DisplayedSteps,
    ) -> list[Placed]:
        """Add a question for each link that is a step, and return those that were read.

        A link may not use the one before it: if the side between them had a slip, that would hide it.
        """
        formula, steps = passage.formula, list[Placed]()
        conditions, reasons = self.conditions(passage, chain)
        for place, link in enumerate(links):
            if _is_given(passage, link, place == 0):
                self.take(formula, link.formulas, _role_of_given(passage, link), link.sign.line)
                found.is_hypothesis = True
                continue
            source = written([*chain.sides[place], link.sign, *chain.sides[place + 1]])
            unread = Question(formula.start.file, link.sign.line, source, None, link.cause)
            found.questions += [unread] if link.cause else []
            for goal in link.formulas:
                if cause := self.paper.refusal(goal, source):
                    found.questions.append(replace(unread, cause=cause))
                    continue
                definitions = [each for each in steps[:1] if place > 1 and defined_name(each.formula)]
                own = [*shown, *reasons, *definitions]
                found.questions.append(self.question(unread, goal, passage, conditions, own))
                steps.append(Placed(goal, unread.file, unread.line))
        return steps

    def question(
        self, place: Question, goal: Node, passage: Passage, conditions: list[Placed], own: list[Placed]
    ) -> Question:
        display, block = passage.formula, passage.formula.block
        earlier = of_use_to(goal, [*self.reach.earlier(display), *own])
        whole = Node("and", (goal, *(each.formula for each in earlier if isinstance(each.formula, Node))))
        assumed = [*self.everywhere, *self.reach.hypotheses(display), *conditions]
        assumed = [each for each in assumed if each.fixed.isdisjoint(bound_letters(goal))]
        hypotheses = bearing_on(whole, at_indices_of(whole, assumed))
        if name := hidden_index(goal, hypotheses):
            return replace(place, cause=f"{name.text}, which depends on the index of its sum")
        blocks = blocks_around(block)
        others = at_indices_of(
            goal, [x for where, x in self.stated if where in blocks or defined_name(x.formula)]
        )
        asides = of_use_to(goal, [each for each in others if each not in (*hypotheses, *earlier)])
        kinds = [dict(self.kinds), *(each.kinds for each in self.ahead)]
        neighbours = [each for each in passage.statements if not is_declaration(each)]
        declarations, lost = self.declarations(display)
        around = Surroundings(declarations, neighbours, kinds, frozenset(self.random))
        unexplained = self.unexplained(display, {each.formula for each in (*hypotheses, *earlier, *asides)})
        unexplained |= {name.symbol.letter for name in self.cited}
        is_implication = any(item.text == IMPLIES for item in display.items)
        return replace(
            place,
            goal=goal,
            hypotheses=hypotheses,
            earlier=earlier,
            asides=asides,
            around=replace(around, may_be_arrays=frozenset(self.paper.arrays)),
            unexplained=unexplained | lost | self.brought_from_elsewhere(goal, display, hypotheses),
            special=frozenset(self.special(goal, passage)),
            may_be_given=passage.role == Role.DOUBTED
            or not passage.is_understood
            or _has_a_bound(passage, goal)
            or prose.has_reason_in_words(display),
            is_asserted=block.kind != "definition" and prose.is_asserted(display) and not is_implication,
        )

    def nearby(self, display: PaperFormula) -> list[Passage]:
        """The section so far, and the sentences that follow in the display's block."""
        after = (x for x in self.ahead if x.formula.block is display.block and not x.formula.is_display)
        return [*self.before, *after]

    def unexplained(self, display: PaperFormula, used: set[Node | str]) -> frozenset[str]:
        """If a theorem is for any x, then neither its claim nor another theorem can restrict x."""
        theorems = [each for each in blocks_around(display.block) if each.kind == "theorem"]
        own = (x for x in self.before if x.formula.block in theorems and x.is_understood)
        fresh = {name.text for x in own if prose.is_arbitrary(x.formula) for name in x.subjects}
        found = set[str]()
        for each in self.nearby(display):
            is_used = all(is_declaration(x) or x in used for x in each.statements)
            if not each.is_understood or not is_used or each.is_general:
                is_claim = each.formula.is_display and each.formula.block in theorems and each.is_understood
                is_apart = is_claim or _is_of_another(each.formula, display)
                found |= each.letters - fresh if is_apart else each.letters
        return frozenset(found)

    def special(self, goal: Node, passage: Passage) -> set[str]:
        display = passage.formula
        if prose.names_a_property(display.lead + prose.sentence_of(display)):
            return {name.symbol.letter for name in goal.names}
        own = (x for x in self.nearby(display) if x.formula.block in blocks_around(display.block))
        spoken_of = (x for x in own if x.subjects and prose.names_a_property(prose.sentence_of(x.formula)))
        found = {name.symbol.letter for each in spoken_of for name in each.subjects}
        return found.union(self.paper.special, *(each.special for each in self.ahead))

    def brought_from_elsewhere(self, goal: Node, display: PaperFormula, hypotheses: list[Placed]) -> set[str]:
        """The letters that nothing introduces here, and that may have a meaning which was not read.

        An earlier section or a cited result may give it, and so may the notation, as for x⁺ beside x.
        """
        formulas = [each.formula for each in hypotheses]
        known = self.declared_names.union(*(each.names for each in formulas if isinstance(each, Node)))
        commented = set(re.findall(r"[^\W\d_]+", " ".join(x for x in formulas if isinstance(x, str))))
        new = {name.symbol.letter for name in goal.names - known} - commented
        free = (
            x for x in goal.names if not any(part.op in BINDERS and x in part.walk() for part in goal.walk())
        )
        letters = Counter(name.symbol.letter for name in free)
        related = {letter for letter in letters if letters[letter] > 1}
        related |= {name.symbol.letter for name in known - self.declared_names if name.args}
        return new if prose.cites_grounds(display) else new & (self.paper.constrained | related)


def displays_of(sections: Sequence[Sequence[Passage]], everywhere: Sequence[Placed]) -> list[DisplayedSteps]:
    """`everywhere` are hypotheses for the whole paper."""
    paper, citable = Conventions(), Citable()
    return [x for passages in sections for x in _Section(passages, everywhere, paper, citable).displays()]

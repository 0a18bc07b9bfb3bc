"""How far a hypothesis reaches, and with it the steps that were derived under it.

To end one too soon only leaves a step open. So wherever the prose may have moved on, it ends.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from farcheck.commands.check.paper import prose
from farcheck.commands.check.paper.outline import PaperFormula, TextBlock
from farcheck.commands.check.paper.premises import Placed, defined_name
from farcheck.commands.check.paper.prose import Role
from farcheck.proof.syntax.latex.chains import IMPLIES
from farcheck.proof.syntax.latex.tree import Node, symbols_in

_MOST_NESTED = 8
_TURN = re.compile(
    r"\b(otherwise|else|converse(ly)?|in general|contradict\w+|impossible|absurd|instead|other direction"
    r"|(?<!this )(?<!that )(?<!which )(?<!worst.)cases?|induct\w+ step|remains"
    r"|(now|next|finally|second(ly)?|hand),? (we |let us )?(suppose|assume|consider|if|take)"
    r"|(suppose|assume|consider) (now|next)|to (prove|show)|for the (second|third|last|other)"
    r"|step \d|induction"
    r"|(second|third|last|other) (claim|part|statement)|(drop|relax|remove) th\w+ assumption)\b"
    r"|\n\s*\(?([b-d]|ii+|[2-4])\)"
)
_SETS_THE_STAGE = re.compile(r"\b(let|fix|define|denote|where|given|defining|defined)\b")
_FOR_A_WHILE = re.compile(r"\b(first|case|now|next|moment|suppose|assume)\b")
_NEW_THOUGHT = re.compile(
    r"\n(?!\s*(then|hence|thus|therefore|so|consequently|it follows|this|in (this|that) case)\b)"
)
_OPENS_A_CASE = re.compile(
    r"(^|[,;:] |\b(and|but|so|that|now|then|thus|hence|the|in) )(if|when|whenever|for"
    r"|case|provided|with|setting|taking|choosing|let|set|take|choose)\b"
)
_CLOSES_A_CASE = re.compile(r"\b(trivial\w*|clear|obvious|immediate|done|nothing|holds|true|easy|follows)\b")


def blocks_around(block: TextBlock) -> list[TextBlock]:
    found = [block]
    while found[-1].about is not None and len(found) < _MOST_NESTED:
        found.append(found[-1].about)
    return found


def is_within(formula: PaperFormula, origin: PaperFormula) -> bool:
    """Whether a formula stands in the theorem, the proof or the paragraph of another, and in its inset."""
    is_in_its_inset = formula.insets[: len(origin.insets)] == origin.insets
    return is_in_its_inset and origin.block in blocks_around(formula.block)


def _is_one_value(formula: Node | str) -> bool:
    """As in `take x = 0`, which is seldom meant for all that follows."""
    return isinstance(formula, Node) and not formula.args[1].names and not formula.args[0].args


@dataclass(eq=False)
class _Held:
    """A hypothesis, or what was shown under some."""

    origin: PaperFormula
    placed: Placed
    role: Role
    under: list["_Held"] = field(default_factory=list)
    is_for_a_part: bool = False
    """Whether a theorem assumes it after its first conclusion, so that its proof may be without it."""
    has_ended: bool = False

    @property
    def names(self) -> set[Node]:
        return self.placed.formula.names if isinstance(self.placed.formula, Node) else set()

    @property
    def is_lasting(self) -> bool:
        """Whether it outlasts a split into cases, as a definition does."""
        before = prose.words_before(self.origin)
        is_stage = self.role == Role.ASSUMED and _SETS_THE_STAGE.search(before) is not None
        is_definition = defined_name(self.placed.formula) is not None and len(self.names) > 1
        return is_stage and (not _FOR_A_WHILE.search(before) or (is_definition and "case" not in before))

    @property
    def may_go_on(self) -> bool:
        """Whether the next sentence may still be in this case."""
        is_opened = _OPENS_A_CASE.search(prose.words_before(self.origin)) is not None
        return is_opened and not _CLOSES_A_CASE.search(prose.sentence_of(self.origin))


class Reach:
    """What is assumed and what has been shown, at the formula that a walk through a section has come to."""

    def __init__(self) -> None:
        self._assumed: list[_Held] = []
        self._shown: list[_Held] = []
        self._comments: list[_Held] = []
        self._conclusions: dict[TextBlock, PaperFormula] = {}

    def advance(self, formula: PaperFormula) -> None:
        """End what the prose before this formula has left behind. A proof ends nothing of its theorem."""
        is_arrow = [item.text for item in formula.items] in ([IMPLIES], [r"\Leftarrow"])
        is_turn = is_arrow or _TURN.search(formula.lead) is not None
        is_new_thought = _NEW_THOUGHT.search(re.sub(r"\n\s*", "\n", formula.lead)) is not None
        blocks = [x for x in blocks_around(formula.block) if x is formula.block or x.kind != "theorem"]
        for each in (x for x in self._assumed if x.origin.block in blocks):
            if each.role == Role.CASE and "\n" in formula.lead:
                is_same_paragraph = each.origin.paragraph == formula.paragraph
                each.has_ended |= is_new_thought or not is_same_paragraph or not each.may_go_on
            each.has_ended |= is_turn and not each.is_lasting
        self._assumed = [each for each in self._assumed if not each.has_ended]
        self._shown = [each for each in self._shown if not (is_turn and each.origin.block in blocks)]

    def release(self, formula: PaperFormula, names: set[Node]) -> None:
        """The formula's sentence makes these names arbitrary. What it says of a function or defines stays."""
        for each in (*self._assumed, *self._shown):
            node = each.placed.formula
            if isinstance(node, Node) and each.origin.sentence is not formula.sentence:
                defines_another = defined_name(node) not in {None, *names}
                stays = defines_another or any(symbol.is_function for symbol in symbols_in(node))
                each.has_ended |= not stays and not names.isdisjoint(node.names)

    def assume(self, origin: PaperFormula, placed: Placed, role: Role) -> None:
        if origin.directive:
            self._comments.append(_Held(origin, placed, role))
            return
        if (name := defined_name(placed.formula)) is not None:
            for each in self._assumed:
                is_replaced = defined_name(each.placed.formula) == name and each.origin.block is origin.block
                each.has_ended |= is_replaced and each.placed.formula != placed.formula
        if name is not None and origin.block.kind in {"proof", "text"} and _is_one_value(placed.formula):
            role = Role.CASE
        is_late = self._conclusions.get(origin.block, origin).sentence is not origin.sentence
        self._assumed.append(_Held(origin, placed, role, is_for_a_part=is_late))

    def show(self, origin: PaperFormula, formulas: Iterable[Placed]) -> None:
        for placed in formulas:
            shown = _Held(origin, placed, Role.STATED)
            shown.under = [x for x in self._in_force(origin) if x.role == Role.CASE or x.names & shown.names]
            self._shown.append(shown)

    def conclude(self, formula: PaperFormula) -> None:
        """Note a formula that is not assumed."""
        if formula.block.kind == "theorem" and (formula.is_display or "then" in prose.words_before(formula)):
            self._conclusions.setdefault(formula.block, formula)

    def _in_force(self, formula: PaperFormula) -> list[_Held]:
        found = (x for x in self._assumed if not x.has_ended and is_within(formula, x.origin))
        return [each for each in found if not each.is_for_a_part or each.origin.block is formula.block]

    def hypotheses(self, display: PaperFormula) -> list[Placed]:
        """A comment outside all theorems holds to the end of its section."""
        comments = (
            x for x in self._comments if x.origin.block.kind == "text" or is_within(display, x.origin)
        )
        return [each.placed for each in (*comments, *self._in_force(display))]

    def earlier(self, display: PaperFormula) -> list[Placed]:
        own = (x for x in self._shown if x.origin.block is display.block and is_within(display, x.origin))
        return [each.placed for each in own if not any(x.has_ended for x in (each, *each.under))]

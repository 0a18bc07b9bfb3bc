"""Cuts a formula or a display into chains of relations, and sets its remarks and conditions aside."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from farcheck.proof.syntax.latex.items import CLOSERS, GAP, OPENERS, PROSE, REASON, RELATIONS, ROW, Item
from farcheck.proof.syntax.latex.names import Items

IMPLIES = r"\implies"
_OPERATORS = {"+", "-", r"\cdot", "/", *RELATIONS}
_BREAKS = {",", ";", "&", GAP, ROW, PROSE, IMPLIES, r"\forall", r"\exists", r"\because"}
_CONDITION = re.compile(
    r"\W*(for|if|when|whenever|where|with|w\.|provided|s\.t|subject|such|as)\b", re.IGNORECASE
)
_JOINS = re.compile(r"\W*(and|so|hence|thus|then|i\.e)\W*$", re.IGNORECASE)
_CONTINUED = Item(PROSE)
"""Put into a side that may or may not go on with what follows, so that it is not read."""


@dataclass
class RelationChain:
    """`signs[k]` stands between `sides[k]` and `sides[k + 1]`."""

    sides: list[list[Item]] = field(default_factory=lambda: [[]])
    signs: list[Item] = field(default_factory=list)
    is_condition: bool = False
    """Whether it comes after such a word as `for` or `if`."""
    has_reason: set[int] = field(default_factory=set)
    """The signs for which the author gives a reason."""
    after_comma: bool = False

    def extend(self, items: Items) -> None:
        depth = 0
        for item in items:
            depth += (item.text in OPENERS) - (item.text in CLOSERS)
            if item.text == REASON:
                self.note_reason()
            elif item.text in RELATIONS and not depth:
                self.signs.append(item)
                self.sides.append([])
            else:
                self.sides[-1].append(item)

    def note_reason(self) -> None:
        self.has_reason.add(len(self.signs) - 1)

    @property
    def is_open(self) -> bool:
        """Whether something must follow."""
        return self.sides[-1][-1].text in _OPERATORS if self.sides[-1] else bool(self.signs)


def is_unconditional(items: Items, chains: Sequence[RelationChain]) -> bool:
    """Whether each relation is asserted by itself, and none as a premise or under a condition."""
    has_condition = any(chain.is_condition and chain.signs for chain in chains)
    return not has_condition and all(item.text != IMPLIES for item in items)


def _pieces(items: Items) -> Iterator[tuple[list[Item], list[Item]]]:
    """Each run of breaks outside brackets, with the mathematics that follows it."""
    is_balanced = sum((item.text in OPENERS) - (item.text in CLOSERS) for item in items) == 0
    breaks: list[Item] = []
    piece: list[Item] = []
    depth = 0
    for item in items:
        depth += (item.text in OPENERS) - (item.text in CLOSERS)
        depth = 0 if item.text == ROW and not is_balanced else depth
        if item.text in _BREAKS and depth <= 0:
            if piece:
                yield breaks, piece
                breaks, piece = [], []
            breaks.append(item)
        elif item.text not in {"&", GAP, ROW}:
            piece.append(item)
    yield breaks, piece


def _without_full_stop(piece: list[Item]) -> list[Item]:
    ending = [item.text for item in piece if item.text != REASON][-3:]
    if ending == ["."] * 3 or ending[-1:] != ["."]:
        return piece
    last = max(place for place, item in enumerate(piece) if item.text == ".")
    return piece[:last] + piece[last + 1 :]


def _is_remark(piece: list[Item]) -> bool:
    """Such as `(by \\eqref{a})` or `(Markov)`, in a column of its own."""
    inside = [item for item in piece if item.text not in {"(", ")", "[", "]", "."}]
    is_bracketed = piece[0].text in {"(", "["} and any(x.text in {PROSE, REASON, r"\because"} for x in inside)
    return is_bracketed or all(item.font == "word" or item.text == REASON for item in inside)


def chains_of(items: Items) -> list[RelationChain]:
    """Every chain, also one that has no relation, such as each name but the last in `x, y > 0`."""
    chains = [RelationChain()]
    main, is_condition, in_remark = chains[0], False, False
    pieces = [(breaks, _without_full_stop(piece)) for breaks, piece in _pieces(items)]
    for place, (breaks, piece) in enumerate(pieces):
        texts = [item.text for item in breaks]
        if ROW in texts:
            if PROSE in texts[: texts.index(ROW)]:
                main.note_reason()
            chain, is_condition, in_remark = main, False, False
            breaks = breaks[len(texts) - texts[::-1].index(ROW) :]
        else:
            chain = chains[-1]
        words = " ".join(item.arguments[0][0].text for item in breaks if item.text == PROSE)
        if "or" in words.split() or r"\exists" in texts:
            chain.sides[-1].append(_CONTINUED)
            piece = [_CONTINUED, *piece]
        is_condition |= bool(_CONDITION.match(words)) or any(x.text == r"\forall" for x in breaks)
        has_begun = bool(chain.signs or chain.sides[0])
        in_remark |= has_begun and not is_condition and bool(words) and not _JOINS.match(words)
        in_remark |= r"\because" in texts
        if in_remark or not piece or (has_begun and not chain.is_open and _is_remark(piece)):
            if in_remark or piece:
                main.note_reason()
            if (
                in_remark
                and chain.sides[-1]
                and piece
                and not {"&", GAP, ","} & set(texts)
                and words[:1].isalpha()
            ):
                chain.sides[-1].append(_CONTINUED)
            continue
        is_layout = all(item.text in {"&", GAP} for item in breaks)
        following = pieces[place + 1][1][:1] if place + 1 < len(pieces) else []
        leads = bool(following) and following[0].text in RELATIONS
        if has_begun and not (is_layout and _continues(chain, piece, breaks, leads, ROW in texts)):
            probe = RelationChain()
            probe.extend(piece)
            if is_layout and not probe.signs and not leads and not is_condition:
                chain.sides[-1].append(_CONTINUED)
                continue
            chains.append(chain := RelationChain(after_comma=texts[:1] == [","] and ROW not in texts))
        chain.is_condition |= is_condition and not chain.sides[0]
        chain.extend(piece)
        main = main if chain.is_condition else chain
    return chains


def _continues(
    chain: RelationChain, piece: list[Item], breaks: list[Item], leads: bool, is_new_row: bool
) -> bool:
    """Whether a piece goes on with the chain. One that starts with a minus may also be a new left side."""
    if piece[0].text == "-" and is_new_row and not breaks and not chain.is_open:
        if not leads and any(item.text in RELATIONS for item in piece):
            chain.sides[-1].append(_CONTINUED)
            return False
        return not leads
    return chain.is_open or piece[0].text in _OPERATORS

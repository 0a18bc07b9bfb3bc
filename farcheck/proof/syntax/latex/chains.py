"""Cuts a formula or a display into chains of relations, and sets its remarks and conditions aside."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from farcheck.proof.syntax.latex.items import CLOSERS, GAP, OPENERS, PROSE, REASON, RELATIONS, ROW, Item
from farcheck.proof.syntax.latex.names import Items

IMPLIES = r"\implies"
_OPERATORS = {"+", "-", r"\cdot", "/", *RELATIONS}
_BREAKS = {",", ";", "&", GAP, ROW, PROSE, IMPLIES, r"\forall", r"\exists", r"\because"}
_CONDITION = re.compile(
    r"\W*(for|if|when|whenever|where|with|w\.|provided|s\.t|subject|such|as)\b", re.IGNORECASE
)
_PLAIN_CONDITION = re.compile(
    r"(\W*\b(for|if|when|whenever|where|with|provided|such|that|as long as|all|any|every|each|and)\b)*\W*",
    re.IGNORECASE,
)
"""After other words, such as `for some` or `with equality if`, a formula is no hypothesis."""
_JOINS = re.compile(r"\W*(and|so|hence|thus|then|i\.e)\W*$", re.IGNORECASE)
_ARITHMETIC = re.compile(r"\s*([-+]|(plus|minus|times|divided|multiplied|modulo|mod|up to)\b)")
"""Words that go on with the formula before them."""
_LONGEST_LIST = 20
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
    rows: set[int] = field(default_factory=set)
    """The rows of the display that it stands in."""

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


def goes_on_in(chains: Sequence[RelationChain], following: Items) -> None:
    """Keep the last side from being read if the next display, directly after it, goes on with that side."""
    start = next((item.text for item in following if item.text not in {"&", GAP}), "")
    has_relation = any(item.text in RELATIONS for item in following)
    if start in _OPERATORS - set(RELATIONS) and not (start == "-" and has_relation):
        chains[-1].sides[-1].append(_CONTINUED)


def _separates_digits(items: Items, place: int) -> bool:
    """Whether this is the comma in 1,000."""
    digits = [item.text.isdigit() and not item.after_space for item in items[place + 1 : place + 4]]
    return items[place].text == "," and items[place - 1].text.isdigit() and digits == [True] * 3


def _pieces(items: Items) -> Iterator[tuple[list[Item], list[Item]]]:
    """Each run of breaks outside brackets, with the mathematics that follows it."""
    is_balanced = sum((item.text in OPENERS) - (item.text in CLOSERS) for item in items) == 0
    breaks: list[Item] = []
    piece: list[Item] = []
    depth = 0
    for place, item in enumerate(items):
        depth += (item.text in OPENERS) - (item.text in CLOSERS)
        depth = 0 if item.text == ROW and not is_balanced else depth
        if item.text in _BREAKS and depth <= 0 and not _separates_digits(items, place):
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


def _has_sum(items: Items) -> bool:
    return any(item.text in {"+", "-"} for item in items) and all(x.text not in RELATIONS for x in items)


def _is_remark(piece: list[Item]) -> bool:
    """Such as `(by \\eqref{a})` or `(Markov)`, in a column of its own."""
    inside = [item for item in piece if item.text not in {"(", ")", "[", "]", "."}]
    is_bracketed = piece[0].text in {"(", "["} and any(x.text in {PROSE, REASON, r"\because"} for x in inside)
    is_bracketed &= bool(inside) and (inside[0].text in {PROSE, REASON, r"\because"} or not _has_sum(inside))
    return is_bracketed or all(item.font == "word" or item.text == REASON for item in inside)


def chains_of(items: Items) -> list[RelationChain]:
    """Every chain, also one that has no relation, such as each name but the last in `x, y > 0`."""
    chains = [RelationChain()]
    main, is_condition, in_remark, row = chains[0], False, False, 0
    pieces = [(breaks, _without_full_stop(piece)) for breaks, piece in _pieces(items)]
    for place, (breaks, piece) in enumerate(pieces):
        texts = [item.text for item in breaks]
        if ROW in texts:
            if PROSE in texts[: texts.index(ROW)]:
                main.note_reason()
            chain, is_condition, in_remark, row = main, False, False, row + 1
            breaks = breaks[len(texts) - texts[::-1].index(ROW) :]
        else:
            chain = chains[-1]
        words = " ".join(item.arguments[0][0].text for item in breaks if item.text == PROSE)
        if "or" in words.split() or r"\exists" in texts:
            chain.sides[-1].append(_CONTINUED)
            piece = [_CONTINUED, *piece]
        is_condition |= bool(_CONDITION.match(words)) or any(x.text == r"\forall" for x in breaks)
        if is_condition and piece and not _PLAIN_CONDITION.fullmatch(words):
            piece = (
                [_CONTINUED, *piece] if not chain.is_condition or not chain.is_open else [*piece, _CONTINUED]
            )
        has_begun = bool(chain.signs or chain.sides[0])
        in_remark |= has_begun and not is_condition and bool(words) and not _JOINS.match(words)
        in_remark |= r"\because" in texts
        if in_remark or not piece or (has_begun and not chain.is_open and _is_remark(piece)):
            if in_remark or piece:
                main.note_reason()
            is_attached = in_remark and words[:1].isalpha() and not {"&", GAP, ","} & set(texts)
            if chain.sides[-1] and ((is_attached and piece) or (in_remark and _ARITHMETIC.match(words))):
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
            if is_layout and ROW in texts and (not chain.signs or chain.sides[-1][-1:] == [_CONTINUED]):
                is_unsure = not chain.signs or (piece[0].text == "-" and not breaks)
                piece = [_CONTINUED] * is_unsure + piece  # Its left side may have begun in the row above.
            chains.append(chain := RelationChain(after_comma=texts[:1] == [","] and ROW not in texts))
        chain.is_condition |= is_condition and not chain.sides[0]
        chain.extend(piece)
        chain.rows.add(row)
        main = main if chain.is_condition else chain
    _set_ranges_aside(chains)
    return chains


def _set_ranges_aside(chains: Sequence[RelationChain]) -> None:
    """`t = 1, 2, …` does not say that t is 1. After a relation, it and `t ∈ [0, 1]` are conditions."""
    for place, chain in enumerate(chains):
        listed = list(takewhile(lambda each: each.after_comma, chains[place + 1 : place + _LONGEST_LIST]))
        values = [
            x for x in takewhile(lambda each: not each.signs, listed) if x.is_condition == chain.is_condition
        ]
        are_subjects = len(values) < len(listed) and all(
            x.sides[0][:1] and x.sides[0][0].is_letter for x in values
        )
        is_range = bool(chain.signs and values) and not are_subjects
        chain.sides[-1] += [_CONTINUED] * is_range
        follows = place > 0 and bool(chains[0].signs) and not chain.rows.isdisjoint(chains[place - 1].rows)
        if follows and (is_range or [sign.text for sign in chain.signs] == [r"\in"]):
            for each in (chain, *values):
                each.is_condition = True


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

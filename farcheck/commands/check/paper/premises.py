"""Chooses, of all that a paper has said before a step, the formulas that bear on it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from farcheck.proof.syntax.latex.tokens import DIRECTIVE, TexToken
from farcheck.proof.syntax.latex.tree import BINDERS, Node, Symbol, symbols_in
from farcheck.proof.syntax.latex.vocabulary import free_stems
from farcheck.proof.syntax.text.declarations import DeclaredNames
from farcheck.proof.syntax.text.tokens import tokenize
from farcheck.support.errors import InputError

MOST_HYPOTHESES, MOST_EARLIER = 16, 6


class Placed(NamedTuple):
    """A formula with its place. That of a comment is text, in the syntax of `farcheck prove`."""

    formula: Node | str
    file: str
    line: int
    fixed: frozenset[str] = frozenset()
    """The indices for which it need not hold throughout a range."""


def defined_name(formula: Node | str) -> Node | None:
    """The x of x = …, and the f(x) of f(x) = …, unless that is on the right too."""
    if isinstance(formula, str) or formula.op != "relation" or formula.text != "=":
        return None
    left, right = formula.args
    is_head = left.op == "name" or (left.op == "call" and all(arg.op == "name" for arg in left.args))
    return left if is_head and left not in right.walk() else None


def assumption_in(comment: TexToken) -> Placed:
    word, _, text = comment.text.removeprefix(DIRECTIVE).partition(" ")
    try:
        if word != "assume" or not text.strip():
            raise InputError("It must say `skip`, or `assume` and a statement.")
        tokenize(DeclaredNames().take_from(text))
    except InputError as error:
        raise InputError(f"{comment.file}:{comment.line}: cannot read this comment. {error}") from None
    return Placed(text.strip(), comment.file, comment.line)


def is_declaration_in_text(formula: Node | str) -> bool:
    return isinstance(formula, str) and ":" in formula


def _concerns(formula: Node | str, symbols: set[Symbol]) -> bool:
    if isinstance(formula, Node):
        return not _symbols(formula).isdisjoint(symbols)
    return is_declaration_in_text(formula) or not {x.letter for x in symbols}.isdisjoint(
        re.findall(r"[^\W\d_]+", formula)
    )


def _symbols(formula: Node) -> set[Symbol]:
    return {symbol._replace(index_count=0) for symbol in symbols_in(formula)}


def _renamed(node: Node, old: Node, new: Node) -> Node:
    return new if node == old else node._replace(args=tuple(_renamed(arg, old, new) for arg in node.args))


def at_indices_of(goal: Node, formulas: Sequence[Placed]) -> list[Placed]:
    """The formulas. A rule for x_{t+1} is stated for x_{s+1} instead, if that is what the goal has."""
    letters = {part for name in goal.names for index in name.args for part in index.names}
    found = []
    for each in formulas:
        name = defined_name(each.formula)
        own = {part for index in name.args for part in index.names} if name and name.op == "name" else set()
        is_rule = isinstance(each.formula, Node) and bool(own) and own <= set(each.formula.args[1].walk())
        if (
            name
            and isinstance(each.formula, Node)
            and is_rule
            and len(own) == 1
            and own.isdisjoint(goal.walk())
        ):
            (old,) = own
            fitting = sorted(
                new
                for new in letters
                if _renamed(name, old, new) in goal.names and old.text not in each.fixed
            )
            each = each._replace(formula=_renamed(each.formula, old, fitting[0])) if fitting else each
        found.append(each)
    return found


def bound_letters(goal: Node) -> set[str]:
    return {part.text for part in goal.walk() if part.op in BINDERS}


def hidden_index(goal: Node, hypotheses: Sequence[Placed]) -> Node | None:
    """A name in a sum that is defined by the sum's index, though it does not show it."""
    for binder in (part for part in goal.walk() if part.op in BINDERS):
        for formula in (each.formula for each in hypotheses if isinstance(each.formula, Node)):
            name = defined_name(formula)
            is_inside = name is not None and name in binder.args[0].names and binder.text not in name.stems
            if is_inside and binder.text in free_stems(formula):
                return name
    return None


def bearing_on(goal: Node, hypotheses: Sequence[Placed]) -> list[Placed]:
    """The hypotheses that share a symbol with the goal, or with one that does. A later definition wins."""
    latest = {defined_name(each.formula) or each.formula: each for each in hypotheses}
    symbols, kept = _symbols(goal), dict[Placed, None]()
    for _ in range(2):
        kept |= {x: None for x in reversed(latest.values()) if _concerns(x.formula, symbols)}
        symbols = symbols.union(*(_symbols(each.formula) for each in kept if isinstance(each.formula, Node)))
    return sorted(list(kept)[:MOST_HYPOTHESES], key=list(latest.values()).index)


def of_use_to(goal: Node, formulas: Sequence[Placed]) -> list[Placed]:
    """The latest formulas that have a side or all of their names in the goal, or in another of them."""
    parts, names, kept = set(goal.walk()), goal.names, dict[Node, Placed]()
    for each in [*reversed(formulas)] * 2:
        if isinstance(formula := each.formula, Node) and len(kept) < MOST_EARLIER and formula != goal:
            sides = [side for side in formula.args if side.names]
            if not parts.isdisjoint(sides) or formula.names <= names:
                kept.setdefault(defined_name(formula) or formula, each)
                parts |= set(formula.walk())
    return list(kept.values())[::-1]

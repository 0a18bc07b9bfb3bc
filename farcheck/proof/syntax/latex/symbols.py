"""The names, sizes and sorts of the symbols in the formulas that are read together."""

from __future__ import annotations

import copy
import re
from collections.abc import Hashable, Iterable
from itertools import chain, count

from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.latex.names import with_suffix
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import Node, Symbol
from farcheck.proof.syntax.structures import chance

_WORDS = {"add": "", "neg": "minus", "mul": "times", "div": "over", "pow": "to"}


class Again(Exception):
    """Something has been learnt about a symbol that changes the terms that were built before."""


def _in_a_name(index: Node) -> str:
    """Such as `t_plus_1`."""
    parts = list(map(_in_a_name, index.args))
    if index.op == "add":
        return "_plus_".join(parts).replace("plus_minus", "minus")
    if index.op in _WORDS and len(parts) == 2:
        return f"_{_WORDS[index.op]}_".join(parts)
    own = index.text.replace(".", "_point_").replace("'", "_prime") or _WORDS.get(index.op, "")
    return "_".join(filter(None, [own, *parts]))


class Symbols:
    def __init__(self, stems: Iterable[str]) -> None:
        self._stems = frozenset(stems)
        self._names: dict[Hashable, str] = {}
        self._sizes: dict[Hashable, Term] = {}
        self._same_size: dict[Term, Term] = {}
        self.whole: set[Node] = set()
        """The names that stand for whole numbers."""
        self.families: set[Symbol] = set()
        """The symbols whose index runs under a sum somewhere. The index of any other is part of its name."""

    def copy(self) -> Symbols:
        other = copy.copy(self)
        other.__dict__.update({name: copy.copy(value) for name, value in vars(self).items()})
        return other

    def name(self, node: Node, is_function: bool = False) -> str:
        """A name that no other symbol has. A font or a low mark shows only beside the plain symbol."""
        symbol = node.symbol._replace(is_function=is_function)
        key = symbol if symbol in self.families else (node, is_function)
        if key not in self._names:
            plain = re.sub("_bold|_upright|_below", "", node.text)
            name = node.text if plain in self._stems else plain
            if node.args and symbol not in self.families:
                name = with_suffix(name, "_".join(map(_in_a_name, node.args)))
            while name in {*self._names.values(), *chance.OWN_NAMES}:
                name = with_suffix(name, "of" if is_function or node.args else "value")
            self._names[key] = name
        return self._names[key]

    def size(self, key: Hashable) -> Term:
        """The size that has this role, such as the number of rows of a symbol."""
        size = self._sizes.setdefault(key, Term("integer", data=f"size#{len(self._sizes)}"))
        return self._found(size)

    def _found(self, size: Term) -> Term:
        while size in self._same_size:
            size = self._same_size[size]
        return size

    def make_equal(self, first: Term, second: Term) -> None:
        unnamed, other = sorted(map(self._found, (first, second)), key=lambda size: "#" not in str(size.data))
        if unnamed is not other and "#" not in str(unnamed.data):
            raise NotRead("vectors or matrices whose sizes do not match")
        if unnamed is not other:
            self._same_size[unnamed] = other
        if first is not second:
            raise Again

    def name_sizes(self, terms: Iterable[Term]) -> None:
        """Give a name to each size in these terms that the author has not named."""
        taken = {*self._names.values(), *self._stems}
        free = (name for name in chain("nmdpq", (f"n_{k}" for k in count(1))) if name not in taken)
        used = {name for term in terms for name in term.names}
        for size in self._sizes.values():
            if size.data in used and size not in self._same_size:
                self._same_size[size] = Term("integer", data=next(free))

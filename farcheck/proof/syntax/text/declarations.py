"""Reads declarations, such as `x, y: vector(n)`, which stand among the assumptions."""

import re
from collections.abc import Iterator

from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, Term
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.structures.calculus import Function
from farcheck.proof.syntax.structures.vectors import matrix_symbol
from farcheck.proof.syntax.text.parser import parse
from farcheck.proof.syntax.text.scalars import CALLABLE, RESERVED, TWO_USES, rational
from farcheck.proof.syntax.text.tokens import located, tokenize
from farcheck.support.errors import InputError

_DECLARATION = re.compile(r"(?P<names>[^:]*):\s*(?P<kind>\w*)\s*(?:\((?P<sizes>.*)\))?\s*", re.DOTALL)
_SIZE_COUNTS = {"vector": {1}, "matrix": {2}, "function": {0, 1}, "integer": {0}, "random": {0}, "real": {0}}
_KINDS = "vector(n), matrix(m, n), integer, real, random, function or function(n)"


class Declarations:
    """What the declared names of one claim stand for."""

    def __init__(self) -> None:
        self.meanings: dict[str, Term | Function] = {}
        self._sizes: dict[Term, None] = {}

    def hypotheses(self) -> list[Term]:
        """What the declarations assume: that each size is at least 1, and a probability space."""
        terms = (each for each in self.meanings.values() if isinstance(each, Term))
        space = [chance.SPACE] if any(map(chance.is_random, terms)) else []
        return [*(Term("ge", size, ONE) for size in self._sizes if size.names), *space]

    def add(self, name: str, meaning: Term | Function) -> None:
        if self.meanings.setdefault(name, meaning) != meaning:
            raise InputError(f"{name} is declared as two different things")

    def take_from(self, text: str) -> str:
        """Read each line that is a declaration, and return the other lines."""
        lines = text.splitlines()
        if not any(":" in line for line in lines):
            return text
        for line in (line for line in lines if ":" in line):
            self._read(line)
        return "\n".join(line for line in lines if ":" not in line)

    def _read(self, line: str) -> None:
        match = _DECLARATION.fullmatch(line)
        sizes = [] if match is None or match["sizes"] is None else match["sizes"].split(",")
        if match is None or len(sizes) not in _SIZE_COUNTS.get(match["kind"], ()):
            raise located(
                line, line.index(":") + 1, f"A declaration stands by itself, and names one of {_KINDS}"
            )
        kind, shape = match["kind"], [self._size(size) for size in sizes]
        for name in _names(match["names"], kind):
            if kind == "function":
                self.add(name, Function(name, *shape))
            elif shape:
                self.add(name, matrix_symbol(name, *shape))
            else:
                self.add(name, chance.random(name) if kind == "random" else Term(kind, data=name))

    def _size(self, text: str) -> Term:
        for name in parse(text, "number").names:
            self.add(name, Term("integer", data=name))
        size = parse(text, "number", declared=self.meanings)
        if size.sort is not Sort.INTEGER or (not size.names and (rational(size) or 0) < 1):
            raise located(text, 0, "A size is a whole number, at least 1")
        self._sizes[size] = None
        return size


def _names(text: str, kind: str) -> Iterator[str]:
    for part in text.split(","):
        tokens = tokenize(part)
        if len(tokens) != 1 or tokens[0].kind != "name":
            raise located(text, text.index(part), "A declaration starts with names, with commas between them")
        name = tokens[0].text
        is_built_in = name in RESERVED or (kind == "function" and name in CALLABLE - TWO_USES)
        if is_built_in or name in {"⊤", "norm", *chance.OWN_NAMES}:
            raise located(text, text.index(part), f"{name} has a meaning already, so it cannot be declared")
        yield name

"""Reads declarations, such as `x, y: vector(n)`, which stand among the assumptions."""

import re
from collections.abc import Iterator

from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, Term
from farcheck.proof.syntax.structures import chance
from farcheck.proof.syntax.structures.calculus import UnknownFunction
from farcheck.proof.syntax.structures.vectors import is_matrix, matrix_symbol
from farcheck.proof.syntax.text.parser import parse
from farcheck.proof.syntax.text.scalars import CALLABLE, RESERVED, TWO_USES, rational
from farcheck.proof.syntax.text.structures import Defined, Meaning
from farcheck.proof.syntax.text.tokens import located, tokenize
from farcheck.support.errors import InputError

_DECLARATION = re.compile(r"(?P<names>[^:]*):\s*(?P<kind>\w*)\s*(?:\((?P<sizes>[^:]*)\)\s*)?")
_SIZE_COUNTS = {"vector": {1}, "matrix": {2}, "function": {0, 1}, "integer": {0}, "random": {0}, "real": {0}}
_KINDS = "vector(n), matrix(m, n), integer, real, random, function or function(n)"


class DeclaredNames:
    """What the declared and the defined names of one claim stand for."""

    def __init__(self) -> None:
        self.meanings: dict[str, Meaning] = {}
        self._sizes: dict[Term, None] = {}

    @property
    def symbols(self) -> list[Term]:
        """A term for each name but those of functions."""
        meanings = (each.symbol if isinstance(each, Defined) else each for each in self.meanings.values())
        return [each for each in meanings if isinstance(each, Term)]

    @property
    def has_chance(self) -> bool:
        return any(map(chance.is_variable, self.symbols))

    def hypotheses(self) -> list[Term]:
        """What the declarations assume: that each size is at least 1, and a probability space."""
        sizes = [Term("ge", size, ONE) for size in self._sizes if size.names]
        return [*sizes, chance.SPACE] if self.has_chance else sizes

    def add(self, name: str, meaning: Term | UnknownFunction) -> None:
        if self.meanings.setdefault(name, meaning) != meaning:
            raise InputError(f"{name} is declared as two different things")
        if not chance.OWN_NAMES.isdisjoint(self.meanings) and self.has_chance:
            chance.require_other_names(self.meanings)

    def define(self, name: str, value: Term) -> Term:
        """The symbol for a defined name. Unless it is declared, it is of the same kind as its value."""
        is_random = self.has_chance and chance.is_random(value)
        if is_matrix(value) and is_random:
            raise InputError(f"{name} would be a random vector or matrix, and only a number can be random")
        if name not in self.meanings:
            number = chance.random(name) if is_random else Term("real", data=name)
            self.add(name, matrix_symbol(name, *value.shape) if is_matrix(value) else number)
        if isinstance(symbol := self.meanings[name], Defined):
            raise InputError(f"{name} is defined twice, or after its first use")
        if (
            isinstance(symbol, UnknownFunction)
            or is_matrix(symbol) != is_matrix(value)
            or (is_random and not chance.is_variable(symbol))
        ):
            raise InputError(f"{name} is declared as one kind of thing, and defined as another")
        del self.meanings[name]  # The definitions must stand in their order.
        self.meanings[name] = Defined(symbol, value)
        return symbol

    def take_from(self, text: str) -> str:
        """Read each line that is a declaration, and return the other lines."""
        if ":" not in text:
            return text
        lines = text.splitlines()
        for line in (line for line in lines if ":" in line):
            self._read(line)
        return "\n".join(line for line in lines if ":" not in line)

    def _read(self, line: str) -> None:
        match = _DECLARATION.fullmatch(line)
        sizes = [] if match is None or match["sizes"] is None else match["sizes"].split(",")
        if match is None or len(sizes) not in _SIZE_COUNTS.get(match["kind"], ()):
            problem = f"A declaration is an assumption by itself, and names one of {_KINDS}"
            if re.match(r"\s*(for\s|∀)", line):
                problem = "Write a quantifier after its statement, as in `x[i] > 0 for all i`"
            raise located(line, line.index(":"), problem)
        kind, shape = match["kind"], [self._size(size) for size in sizes]
        for name in _names(match["names"], kind):
            if kind == "function":
                self.add(name, UnknownFunction(name, *shape))
            elif shape:
                self.add(name, matrix_symbol(name, *shape))
            else:
                self.add(name, chance.random(name) if kind == "random" else Term(kind, data=name))

    def _size(self, text: str) -> Term:
        for name in sorted(parse(text, "number").names):
            self.add(name, Term("integer", data=name))
        size = parse(text, "number", declared=self.meanings)
        if size.sort is not Sort.INTEGER or (not size.names and (rational(size) or 0) < 1):
            raise located(text, 0, "A size is a whole number, at least 1")
        self._sizes[size] = None
        return size


def _names(text: str, kind: str) -> Iterator[str]:
    for part in text.split(","):
        tokens, place = tokenize(part), text.index(part) + len(part) - len(part.lstrip())
        if len(tokens) != 1 or tokens[0].kind != "name":
            raise located(text, place, "A declaration starts with names, with commas between them")
        name = tokens[0].text
        is_built_in = name in RESERVED or (kind == "function" and name in {*CALLABLE, "norm"} - TWO_USES)
        if is_built_in or name == "⊤":
            raise located(text, place, f"{name} has a meaning already, so it cannot be declared")
        yield name

"""A statement, and what each verdict on it must establish."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.definitions import Definition
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.plain import Final, require_plain
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import SYMBOLS, Term, all_of, conjuncts, implies, subterms
from farcheck.support.errors import InputError


class Declaration(NamedTuple):
    """The sort of a symbol's value, and of each argument: a point, or any real number."""

    sort: Sort
    arguments: tuple[Sort, ...]

    @property
    def arity(self) -> int:
        return len(self.arguments)


Signature = dict[str, Declaration]


def declare(names: Signature, *terms: Term) -> None:
    """Add the symbols of `terms` to `names`. Each name must have one use."""
    for node in subterms(*terms):
        if node.op in SYMBOLS:
            arguments = tuple(Sort.POINT if arg.sort is Sort.POINT else Sort.REAL for arg in node.args)
            if names.setdefault(node.data, Declaration(node.sort, arguments)) != (node.sort, arguments):
                raise InputError(f"the name {node.data} is used for two different things")


def as_formula(shown: Term) -> Term:
    """Lower a displayed term, which must be a formula."""
    if shown.sort is not Sort.FORMULA or shown.loose:
        raise InputError("expected a formula, such as an equation or an inequality")
    return lower(shown)


def reached(definitions: Sequence[Definition], *terms: Term) -> tuple[Definition, ...]:
    """The definitions that these terms use, directly or through others, in their order."""
    names, used = {name for term in terms for name in term.names}, []
    for definition in reversed(definitions):
        if definition.name in names:
            names |= definition.shown.names
            used.append(definition)
    return tuple(reversed(used))


@dataclass(frozen=True)
class Statement(Final):
    """At all values of the free symbols that no hypothesis excludes, all is defined and the goal is true.

    A hypothesis excludes the values at which it is defined and false. The terms here are displayed ones.
    """

    definitions: tuple[Definition, ...]
    hypotheses: tuple[Term, ...]
    goal: Term

    def __post_init__(self) -> None:
        require_plain(self.definitions, self.hypotheses, self.goal)
        for formula in (*self.hypotheses, self.goal):
            as_formula(formula)
        if marked := [name for name in self.signature() if "#" in name or "~" in name]:
            raise InputError(f"a name may hold neither # nor ~, which mark the kernel's own: {marked[0]!r}")

    def __reduce__(self) -> tuple[object, ...]:
        return Statement, (self.definitions, self.hypotheses, self.goal)

    @property
    def formulas(self) -> tuple[Term, ...]:
        """All that is displayed: the definitions, the hypotheses and the goal."""
        return (*(each.shown for each in self.definitions), *self.hypotheses, self.goal)

    def signature(self) -> Signature:
        """Every symbol of the statement. Raises if a definition is circular, or a name has two uses."""
        names: Signature = {}
        for definition in self.definitions:
            if definition.name in names:
                raise InputError(f"{definition.name} is defined twice, or after its first use")
            declare(names, definition.shown)
        declare(names, *self.hypotheses, self.goal)
        return names

    @cached_property
    def conditions(self) -> tuple[Term, ...]:
        """All side conditions: those of the definitions, of the hypotheses and of the goal."""
        conditions = conjuncts(
            *(defined(each.shown, self.definitions) for each in self.definitions),
            *self.provisos.values(),
            defined(self.goal, self.definitions),
        )
        return tuple(conditions)

    @cached_property
    def provisos(self) -> Mapping[Term, Term]:
        """For each part of the hypotheses, the condition that it and the definitions it uses are defined."""
        provisos = {}
        for part in conjuncts(*self.hypotheses):
            used = (defined(each.shown, self.definitions) for each in reached(self.definitions, part))
            provisos[part] = all_of([*used, defined(part, self.definitions, tested=True)])
        return MappingProxyType(provisos)

    @cached_property
    def allowed(self) -> tuple[Term, ...]:
        """Core formulas that say that no hypothesis excludes the point: each is true if it is defined."""
        return tuple(implies(lower(proviso), lower(part)) for part, proviso in self.provisos.items())

    @cached_property
    def promised(self) -> Term:
        """The core formula that must hold at every allowed point."""
        return all_of(map(lower, [*self.conditions, self.goal]))

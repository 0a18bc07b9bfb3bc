"""The sealed `Theorem`, which only a rule, an axiom or an oracle can make, and which records how."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import Any, NoReturn

from farcheck.proof.kernel.logic.plain import Final
from farcheck.proof.kernel.logic.terms import Term


class Oracle(StrEnum):
    """The procedures whose answers the kernel believes. A verdict lists those that it used."""

    Z3 = "Z3"
    BALLS = "balls"
    POLYNOMIALS = "polynomials"
    SUMS = "sums"
    SERIES = "series"
    POINTS = "points"


class DoesNotFollow(Exception):
    """A rule was applied to arguments that it does not cover."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise DoesNotFollow(complaint)


class Theorem(Final):
    """The goal is true for all values of the symbols at which the hypotheses are. All are core formulas."""

    __slots__ = ("arguments", "goal", "hypotheses", "rule")
    hypotheses: frozenset[Term]
    goal: Term
    rule: str
    """The name of the rule, axiom or oracle that made it."""
    arguments: tuple[Any, ...]
    """What that rule was given. Its premises are the theorems among these."""

    def __new__(cls, *arguments: object) -> Theorem:
        raise TypeError("only the kernel's rules make a theorem")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a theorem is immutable")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a theorem is immutable")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a theorem cannot be copied or stored; store its record, and replay that")

    def __repr__(self) -> str:
        return f"<{self.rule}: {len(self.hypotheses)} hypotheses ⊢ {self.goal}>"

    def history(self) -> Iterator[Theorem]:
        """This theorem and all that it was derived from, each once and after its premises."""
        seen, waiting = set(), [(self, False)]
        while waiting:
            theorem, ready = waiting.pop()
            if ready:
                yield theorem
            elif theorem not in seen:
                seen.add(theorem)
                waiting.append((theorem, True))
                waiting += [
                    (each, False) for each in reversed(theorem.arguments) if isinstance(each, Theorem)
                ]

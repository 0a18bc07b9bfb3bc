"""Case splits on parameters. A computation that meets an open question is run again for each answer."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar

from farcheck.proof.kernel.logic.terms import TRUE, Term, all_of, eq, implies, lt, negate
from farcheck.proof.kernel.oracles.balls import decide
from farcheck.proof.kernel.oracles.series.coefficients import CannotExpand, Coefficient

MAX_RUNS = 200
POSITIVE = frozenset({"pi", "exp", "sigmoid", "Phi"})

Adviser = Callable[[Term], bool]
"""Says whether a formula about the parameters is known to hold."""
Question = tuple[Term, ...]
"""Formulas of which exactly one is true."""
Computed = TypeVar("Computed")


class NeedsSplit(Exception):
    """The question has several possible answers in the case at hand."""

    def __init__(self, question: Question, answers: list[Term]) -> None:
        self.question, self.answers = question, answers


@dataclass
class Region:
    """A condition on the parameters, and the answers that follow from it and the adviser's context."""

    holds: Adviser
    condition: Term = TRUE
    known: dict[Question, Term] = field(default_factory=dict)

    def proves(self, formula: Term) -> bool:
        if not formula.names and (value := decide(formula)) is not None:
            return value
        return self.holds(implies(self.condition, formula))

    def choose(self, *question: Term) -> int:
        """The position of the formula that is true in this region. Raises `NeedsSplit` if several may be."""
        if question not in self.known:
            answers = list(question)
            for answer in question:
                if len(answers) > 1 and self.proves(negate(answer)):
                    answers.remove(answer)
            if len(answers) > 1:
                raise NeedsSplit(question, answers)
            self.known[question] = answers[0]
        return question.index(self.known[question])

    def sign(self, coefficient: Coefficient) -> int:
        """The sign of a coefficient in this region: −1, 0 or 1."""
        if not coefficient.parts:
            return 0
        scale, powers = coefficient.factors()
        sign = 1 if scale > 0 else -1
        for base, exponent in powers:
            if sign and base.op not in POSITIVE:
                sign *= (self.choose(lt(base, 0), eq(base, 0), lt(0, base)) - 1) ** abs(exponent)
        return sign


def by_cases(compute: Callable[[Region], Computed], holds: Adviser) -> list[tuple[Term, Computed]]:
    """The condition and the result of each case in which `compute` finishes."""
    results = []
    waiting = deque([Region(cache(holds))])
    for _ in range(MAX_RUNS):
        if not waiting:
            break
        case = waiting.popleft()
        try:
            results.append((case.condition, compute(case)))
        except NeedsSplit as split:
            for answer in split.answers:
                known = case.known | {split.question: answer}
                waiting.append(Region(case.holds, all_of([case.condition, answer]), known))
        except CannotExpand:
            continue
    return results

"""Finds exact points at which a claim's mutants are false. The checker's evaluator certifies each point."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

import sympy as sp

from farcheck.proof.kernel.logic.budget import GaveUp, deadline
from farcheck.proof.kernel.logic.rules import trust
from farcheck.proof.kernel.logic.statement import Signature, Statement
from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term, all_of, subterms
from farcheck.proof.syntax.claim import Claim, Witness
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.points.certify import counterexample, example
from farcheck.proof.tactics.points.proposals import points_to_try
from farcheck.proof.tactics.proving.citation import Lemma
from farcheck.proof.tactics.results import Point
from farcheck.support.errors import InputError

SECONDS = 10
"""The time limit for one evaluation. Nearly all take a few hundredths of a second."""
_TRIED = 30
"""How many points near the claim's own witnesses are evaluated."""
_KEPT = 4
"""No more points inside the hypotheses are added once there are this many. Outside, it is twice as many."""
_CHANGES: Sequence[Callable[[Term], Term]] = (
    lambda value: ZERO,
    lambda value: value - ONE,
    lambda value: -value,
    lambda value: value + ONE,
    lambda value: value * 5,
    lambda value: value / 5,
)
"""Ways to move one value of a witness. Only the first two are used for sizes and other whole numbers."""


class Falsifier:
    """Tries the mutants of one claim at a few points, which it collects beforehand.

    Points that meet the claim's hypotheses serve against a changed goal or definition. Points just outside
    the hypotheses, at which the goal fails, serve against a weakened hypothesis.
    """

    def __init__(self, claim: Claim, random: Random) -> None:
        self._original = statement = statement_of(claim)
        defined = {definition.name for definition in statement.definitions}
        free = {name: use for name, use in statement.signature().items() if name not in defined}
        self._inside = [each for each in _starts(claim, statement) if _meets_hypotheses(statement, each)]
        self._outside: list[Witness] = []
        near = [each for start in self._inside for each in _neighbours(start, free)]
        unconditional = replace(statement, hypotheses=())
        for witness in random.sample(near, min(_TRIED, len(near))):
            if _meets_hypotheses(statement, witness):
                if len(self._inside) < _KEPT:
                    self._inside.append(witness)
            elif (
                len(self._outside) < 2 * _KEPT
                and not _has_integral(statement)
                and _counterexample(unconditional, witness) is not None
            ):
                self._outside.append(witness)

    def point(self, mutant: Statement) -> Point | None:
        """A point at which the mutant is false. If there is none, one at which it is undefined, or None."""
        original, witnesses, known = self._original, self._inside, []
        if mutant.hypotheses != original.hypotheses:
            witnesses = self._outside
        elif [each.shown for each in mutant.definitions] == [each.shown for each in original.definitions]:
            # What the mutant keeps of a proved goal is defined and true, so only the rest can fail.
            kept = _parts(original.goal)
            mutant = replace(mutant, goal=all_of(part for part in _parts(mutant.goal) if part not in kept))
            # An integral cannot be evaluated, but the mutant can contradict what the claim says about it.
            known = [original] if _has_integral(mutant) else []
        if _has_integral(mutant) and not known:
            return None
        undefined = None
        for witness in witnesses:
            if (point := _counterexample(mutant, witness, known)) and point.condition is None:
                return point
            undefined = undefined or point
        return undefined


def _parts(goal: Term) -> Sequence[Term]:
    return goal.args if goal.op == "and" else [goal]


def _has_integral(statement: Statement) -> bool:
    """Whether the statement has an integral or an expectation, if only in a definition that it uses."""
    terms = [statement.goal, *statement.hypotheses]
    for definition in reversed(statement.definitions):
        if any(definition.name in term.names for term in terms):
            terms.append(definition.function)
    return any(node.op in {"integral", "expect"} for node in subterms(*terms))


def _meets_hypotheses(statement: Statement, witness: Witness) -> bool:
    with deadline(SECONDS), suppress(GaveUp):
        return example(statement, witness) is not None
    return False


def _counterexample(statement: Statement, witness: Witness, known: Sequence[Statement] = ()) -> Point | None:
    with deadline(SECONDS), suppress(InputError, GaveUp):
        return counterexample(statement, witness, list(map(_as_lemma, known)))
    return None


def _starts(claim: Claim, statement: Statement) -> list[Witness]:
    """The claim's own witnesses, or else a few points that the search proposes."""
    with deadline(SECONDS), suppress(GaveUp):
        return [
            Witness(each.values)
            for each in claim.witnesses or islice(points_to_try(statement, against=False), 3)
        ]
    return []


def _neighbours(witness: Witness, free: Signature) -> Iterator[Witness]:
    """Every witness that differs from this one in the value of a single symbol."""
    for name in witness.values:
        if use := free.get(name.partition("[")[0]):
            for change in _CHANGES[: 2 if use[0] == "integer" else None]:
                yield Witness(ChainMap({name: _mapped(witness.values[name], change)}, witness.values))  # type: ignore[arg-type]


def _mapped(value: object, change: Callable[[Term], Term]) -> object:
    if isinstance(value, list | tuple):
        return [_mapped(each, change) for each in value]
    return value if isinstance(value, sp.Lambda) else change(convert(value))


def _as_lemma(proved: Statement) -> Lemma:
    """A claim that is known to be proved, with its side conditions, without proving it again."""
    whole = replace(proved, goal=all_of([*proved.conditions, proved.goal]))
    return Lemma(proved, trust("the claim", whole))

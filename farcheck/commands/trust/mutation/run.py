"""Attack one proved claim: find mutants that are certainly false, and see whether the checker proves them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from random import Random

from farcheck.commands.trust.mutation.falsify import Falsifier
from farcheck.commands.trust.mutation.mutants import KINDS, Mutant, mutants, unchanged
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.checker import Checker
from farcheck.proof.tactics.results import Closing, Obstacle, Verdict
from farcheck.support.errors import InputError

_MOST_MISSES = 12
"""The search among one kind of mutant ends after this many in a row that could not be shown false."""


@dataclass(frozen=True)
class MutantResult:
    """A mutant with a certified counterexample, and what the checker made of its proof."""

    kind: str
    before: Term
    after: Term | None
    false: bool
    """Whether it is false at the point. Otherwise it is undefined there, and must be rejected too."""
    accepted: bool
    reason: str
    """The checker's message on why it rejected the proof."""
    obstacle: Obstacle | None = None


@dataclass(frozen=True)
class Attack:
    """What the checker made of the mutants of one claim."""

    claim: str
    """The claim's id."""
    proved: bool
    """Whether the same checker proves the claim itself. Otherwise a rejection would show nothing."""
    trials: tuple[MutantResult, ...]


@cache
def blind_checker() -> Checker:
    """A checker that looks for no counterexample, so that only its proof rules can reject a mutant."""
    return Checker(explain=False)


def attack(claim: Claim, wanted: int, seed: int) -> Attack:
    """Try up to `wanted` false mutants, of as many kinds as can be found, and one undefined mutant."""
    random = Random(f"{seed} {claim.id}")
    result = blind_checker().check(replace(unchanged(claim), witnesses=claim.witnesses))
    falsifier = Falsifier(claim, random)
    by_kind: dict[str, list[Mutant]] = {kind: [] for kind in random.sample(list(KINDS), len(KINDS))}
    for mutant in mutants(claim):
        by_kind[mutant.kind].append(mutant)
    streams = [_certified(each, falsifier, random) for each in by_kind.values()]
    trials: list[MutantResult] = []
    for mutant, false in _in_turn(streams):
        if false or all(trial.false for trial in trials):
            try:
                outcome = blind_checker().check(mutant.claim())
            except InputError:  # The change has made its proof malformed, which is too easy to reject.
                continue
            if outcome.obstacle is Obstacle.WRONG_SORT:  # The same, found only when a step was taken.
                continue
            # To derive a false goal is unsound, even if a side condition then keeps it from being proved.
            derived = any(
                step.rule == Closing.GOAL and step.verdict == Verdict.PROVED for step in outcome.proof
            )
            accepted = outcome.verdict != Verdict.UNKNOWN or (false and derived)
            trials.append(
                MutantResult(
                    mutant.kind,
                    mutant.before,
                    mutant.after,
                    false,
                    accepted,
                    outcome.reason,
                    outcome.obstacle,
                )
            )
        if sum(trial.false for trial in trials) == wanted:
            break
    return Attack(claim.id, result.verdict == Verdict.PROVED, tuple(trials))


def _in_turn(streams: list[Iterator[tuple[Mutant, bool]]]) -> Iterator[tuple[Mutant, bool]]:
    """Take one item from each stream in turn, until all are used up."""
    while streams:
        if (item := next(stream := streams.pop(0), None)) is not None:
            yield item
            streams.append(stream)


def _certified(pool: list[Mutant], falsifier: Falsifier, random: Random) -> Iterator[tuple[Mutant, bool]]:
    """The mutants that are false or undefined at some point, each with whether it is false."""
    random.shuffle(pool)
    pool.sort(key=lambda mutant: mutant.after is not None)  # Dropped hypotheses come first.
    misses = 0
    for mutant in pool:
        try:
            point = falsifier.point(statement_of(mutant.statement))
        except InputError:
            continue
        misses = 0 if point and point.condition is None else misses + 1
        if point:
            yield mutant, point.condition is None
        if misses == _MOST_MISSES:
            return

"""Says which steps of a proof were not proved."""

from collections.abc import Sequence

from farcheck.proof.tactics.results import StepResult, Verdict
from farcheck.support.text import listing

WORDS = {Verdict.REFUTED: "false", Verdict.UNDEFINED: "undefined", Verdict.UNKNOWN: "not shown"}
"""What a sentence calls a step that has one of these verdicts."""


def broken(steps: Sequence[StepResult]) -> dict[int, StepResult]:
    """The steps that were not proved, by their number. The first step has the number 1."""
    return {number: step for number, step in enumerate(steps, start=1) if step.verdict != Verdict.PROVED}


def faults(steps: Sequence[StepResult]) -> str:
    """A phrase such as `steps 3 and 4 are false`. It is empty if every step holds."""
    phrases = []
    for verdict, word in WORDS.items():
        numbers = [str(number) for number, step in broken(steps).items() if step.verdict == verdict]
        if len(numbers) > 1:
            phrases.append(f"steps {listing(numbers)} are {word}")
        elif numbers:
            phrases.append(f"step {numbers[0]} is {word}")
    return listing(phrases)

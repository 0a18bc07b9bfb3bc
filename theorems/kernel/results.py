"""What the checker returns. The kernel takes none of these as input, so a forged one proves nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from farcheck.theorems.kernel.claim import Claim, Fact, Witness
from farcheck.theorems.kernel.statement import Statement
from farcheck.theorems.kernel.terms import Term


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Point:
    """A certified point: a counterexample, a place where something is undefined, or an example."""

    witness: Witness
    values: Mapping[Term, float] = field(default_factory=dict)
    """The witness's `show` and the sides of the relation that fails, rounded for display."""
    condition: Term | None = None
    """The side condition that fails, if that is what the point shows."""


@dataclass(frozen=True)
class Finding:
    """One step of a proof, checked."""

    rule: str
    verdict: Verdict
    formula: Term | None = None
    """As displayed. For `Use` it is the lemma's goal, to be read with `bindings`."""
    method: str = ""
    """How it was decided, or why it was not."""
    note: str = ""
    steps: tuple[Finding, ...] = ()
    lemma: Claim | None = None
    bindings: tuple[tuple[Term, Term], ...] = ()
    at: Term | None = None
    point: Point | None = None
    stuck: Term | None = None
    """For a step that failed, the core formula that the solver could not derive."""
    scripts: tuple[str, ...] = ()

    def walk(self) -> Iterator[Finding]:
        yield self
        for step in self.steps:
            yield from step.walk()


@dataclass(frozen=True)
class Result:
    claim: Claim
    statement: Statement
    verdict: Verdict
    reason: str = ""
    proof: tuple[Finding, ...] = ()
    """The steps, then the passage to the goal, then the side conditions."""
    printed: tuple[Finding, ...] = ()
    point: Point | None = None
    uses: tuple[Claim, ...] = ()
    """The claims and facts that the verdict cites directly."""
    rests_on: tuple[str, ...] = ()
    """The ids of the trusted facts behind the verdict, however indirectly."""
    facts: tuple[Fact, ...] = ()
    """Those facts themselves. Anyone can write a `Fact` under any id, so only its statement identifies it."""

    @property
    def scripts(self) -> tuple[str, ...]:
        """The obligations that Z3 found unsatisfiable, in SMT-LIB."""
        findings = (finding for step in self.proof for finding in step.walk())
        return tuple(dict.fromkeys(script for finding in findings for script in finding.scripts))

"""What the checker returns. The kernel takes none of these as input, so a forged one proves nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.logic.theorem import Oracle
from farcheck.proof.kernel.verdicts import Verdict as Verdict
from farcheck.proof.syntax.claim import Claim, Fact, Witness


class Obstacle(Enum):
    """Why a step or a claim stayed unknown. Programs read this; the message beside it is for people."""

    NOT_DERIVED = auto()
    """The solver did not derive a step or the goal."""
    SIDE_CONDITION = auto()
    """Something was not shown to be defined."""
    PREMISE = auto()
    """A lemma's hypothesis or a rule's premise was not shown."""
    WRONG_SORT = auto()
    """A step has a part of the wrong sort or shape, such as a fraction for a size."""
    TIME_LIMIT = auto()
    CHECKER_ERROR = auto()
    OTHER = auto()
    """The step does not fit its rule, or a limit on size was met."""


class Closing(StrEnum):
    """The two steps that the checker adds at the end of every proof, as `StepResult.rule` names them."""

    GOAL = "Goal"
    SIDE_CONDITIONS = "Side conditions"


@dataclass(frozen=True)
class Point:
    """A certified point: a counterexample, a place where something is undefined, or an example."""

    witness: Witness
    values: Mapping[Term, float] = field(default_factory=dict)
    """The witness's `show` and the sides of the relation that fails, rounded for display."""
    condition: Term | None = None
    """The side condition that fails, if that is what the point shows."""


@dataclass(frozen=True)
class StepResult:
    """One step of a proof, checked."""

    rule: str
    """The name of the step's class, or a `Closing`."""
    verdict: Verdict
    formula: Term | None = None
    """As displayed. For `Use` it is the lemma's goal, to be read with `bindings`."""
    method: str = ""
    """How it was decided, or why it was not."""
    note: str = ""
    steps: tuple[StepResult, ...] = ()
    lemma: Claim | None = None
    bindings: tuple[tuple[Term, Term], ...] = ()
    at: Term | None = None
    point: Point | None = None
    stuck: Term | None = None
    """For a step that failed, the core formula that the solver could not derive."""
    scripts: tuple[str, ...] = ()
    """The queries that Z3 found unsatisfiable for this step, in SMT-LIB."""
    obstacle: Obstacle | None = None
    """What stopped the step, if it is unknown."""
    was_known: bool = False
    """Whether the step only repeats what was known, so that no method was needed."""

    def walk(self) -> Iterator[StepResult]:
        yield self
        for step in self.steps:
            yield from step.walk()


@dataclass(frozen=True)
class Result:
    claim: Claim
    statement: Statement
    verdict: Verdict
    reason: str = ""
    proof: tuple[StepResult, ...] = ()
    """The steps, then the passage to the goal, then the side conditions."""
    printed: tuple[StepResult, ...] = ()
    point: Point | None = None
    uses: tuple[Claim, ...] = ()
    """The claims and facts that the verdict cites directly."""
    rests_on: tuple[str, ...] = ()
    """The ids of the trusted facts behind the verdict, however indirectly."""
    facts: tuple[Fact, ...] = ()
    """Those facts themselves. Anyone can write a `Fact` under any id, so only its statement identifies it."""
    obstacle: Obstacle | None = None
    """The kind of `reason`, if a proof was tried and the verdict is unknown."""
    oracles: tuple[Oracle, ...] = ()
    """The decision procedures that the verdict rests on, those behind its lemmas included."""

    @property
    def scripts(self) -> tuple[str, ...]:
        """The obligations that Z3 found unsatisfiable, in SMT-LIB."""
        findings = (finding for step in self.proof for finding in step.walk())
        return tuple(dict.fromkeys(script for finding in findings for script in finding.scripts))

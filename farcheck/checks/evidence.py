"""What the property checks return: plain data that can be pickled."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Self

if TYPE_CHECKING:
    from farcheck.proof.kernel.logic.terms import Term

DEFAULT_EXAMPLES = 40
SUBSTANTIVE_SHARE = 0.01

Outcome = Literal["held", "tied", "undecided", "excluded", "violated", "faulty"]
"""`tied`: a strict relation whose sides are within tolerance. `undecided`: too little precision is left.
`excluded`: a hypothesis is not met. `faulty`: the implementation breaks a definition or the setting."""

Kind = Literal["goal", "definition", "setting", "error"]
"""`goal`: the statement is false at the example. Every other kind is a fault of the implementation."""


@dataclass(frozen=True)
class Violation:
    """A failing example, after shrinking."""

    kind: Kind
    summary: str
    values: Mapping[str, float]
    structure: str
    code: str
    """A few lines of Python that reproduce it."""


@dataclass(frozen=True)
class Evidence:
    """The property check of one claim. It stops at the first example that fails."""

    claim: str
    expects_violation: bool = False
    """Whether the claim is recorded as false, so that the check should find a counterexample."""
    examples: int = 0
    hypotheses_held: int = 0
    undecided: int = 0
    """The examples that met the hypotheses, but left too little precision to decide the goal."""
    failures: int = 0
    hard_cases: Mapping[str, int] = field(default_factory=dict)
    structures: Mapping[str, int] = field(default_factory=dict)
    """By kind of posterior. This and `hard_cases` count only the examples that met the hypotheses."""
    compared: tuple[str, ...] = ()
    """The members of the implementation that were read."""
    lacking: tuple[str, ...] = ()
    """Those that the check would have read too, had they been offered."""
    skipped: str | None = None
    """Why the claim could not be checked at all, if it could not."""
    violation: Violation | None = None

    @classmethod
    def counted(
        cls,
        claim: str,
        outcomes: Iterable[Outcome],
        violation: Violation | None,
        expects_violation: bool = False,
    ) -> Self:
        """The evidence from the outcome of each example that was tried."""
        counts = Counter(outcomes)
        return cls(
            claim,
            expects_violation,
            examples=counts.total(),
            hypotheses_held=counts.total() - counts["excluded"],
            undecided=counts["undecided"],
            failures=int(violation is not None),
            violation=violation,
        )

    @property
    def problem(self) -> str | None:
        """Why the check failed, if it did."""
        if self.violation is not None:
            return (
                None if self.expects_violation and self.violation.kind == "goal" else self.violation.summary
            )
        if self.skipped is not None:
            return None
        if self.hypotheses_held == 0:
            return f"the hypotheses held in none of {self.examples} examples"
        if self.hypotheses_held == self.undecided:
            return f"the numbers could decide none of {self.examples} examples"
        # If members are lacking, the claim may fail only where they are needed, so finding nothing is fine.
        missed = self.expects_violation and not self.lacking
        return f"no violation turned up in {self.examples} examples" if missed else None

    @property
    def passed(self) -> bool:
        return self.problem is None


@dataclass(frozen=True)
class Frequency:
    """How often a refuted claim fails on ordinary trained networks."""

    failures: int
    trials: int
    of: str
    """What a trial is, in the plural."""
    networks: str
    method: str
    """A sentence on when a trial counts as a failure."""

    @property
    def is_common(self) -> bool:
        """Whether the claim fails often enough to count as refuted in substance."""
        return self.failures >= SUBSTANTIVE_SHARE * self.trials > 0


@dataclass(frozen=True)
class Replay:
    """An exact witness, rebuilt in Torch."""

    outcome: Outcome
    values: Mapping["Term", float]
    """The witness's shown quantities and the sides of the goal."""
    code: str

"""What a run of `farcheck verify` found, and what it means for the exit status."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isclose

from farcheck.checks.evidence import DEFAULT_EXAMPLES, Evidence, Frequency, Replay
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.printing import plain
from farcheck.proof.tactics.results import Result, Verdict
from farcheck.theorems import catalog


@dataclass(frozen=True)
class Options:
    """The options of the command that affect the report."""

    examples: int = DEFAULT_EXAMPLES
    seed: int = 0
    implementation: str | None = None


@dataclass(frozen=True)
class CheckedClaim:
    """One of the catalogue's claims, with the checker's result and the outcome of its numeric check."""

    result: Result
    evidence: Evidence
    replay: Replay | None = None
    """Its counterexample as evaluated by Torch, if the counterexample is a network."""
    frequency: Frequency | None = None
    """How often it fails on trained networks, if that is measured."""

    @property
    def claim(self) -> Claim:
        return self.result.claim

    @property
    def replayed(self) -> dict[Term, bool]:
        """For each quantity that both the checker and Torch compute at the witness, whether they agree."""
        exact = self.result.point.values if self.result.point else {}
        found = self.replay.values if self.replay else {}
        return {t: isclose(found[t], exact[t], rel_tol=1e-6, abs_tol=1e-9) for t in exact if t in found}

    @property
    def problems(self) -> list[str]:
        """Each way in which the proof, the numbers and the recorded verdict disagree."""
        found = []
        verdict, recorded = self.result.verdict, catalog.recorded_verdict(self.claim)
        if verdict != recorded:
            reason = f" ({self.result.reason})" if self.result.reason else ""
            found.append(f"it is {verdict}{reason}, but recorded as {recorded}")
        if self.evidence.problem is not None:
            found.append(f"its numeric check failed: {self.evidence.problem}")
        if self.replay is not None and self.replay.outcome not in {"violated", "tied"}:
            found.append(f"its exact witness comes out as {self.replay.outcome} on Torch")
        if self.frequency is not None and self.frequency.is_common != (self.claim.fault == "substantive"):
            counts = f"{self.frequency.failures} of {self.frequency.trials} {self.frequency.of}"
            found.append(f"it fails on {counts} of trained networks, but is recorded as {self.claim.fault}")
        differing = [plain(term) for term, agrees in self.replayed.items() if not agrees]
        return found + [f"at its exact witness, Torch gives another value for {each}" for each in differing]


@dataclass(frozen=True)
class Verification:
    """Everything that one run found. Each mapping is keyed by the id of a claim."""

    options: Options
    entries: Mapping[str, CheckedClaim]
    lemmas: Mapping[str, Result] = field(default_factory=dict)
    """The claims that the entries cite, and that are neither entries themselves nor facts."""
    facts: Mapping[str, Evidence] = field(default_factory=dict)
    """The numeric check of each fact that is taken on trust."""
    figures: Mapping[str, bytes] = field(default_factory=dict)
    """PNG files, by the id of the claim that they explain."""
    specifications: Mapping[str, Evidence] = field(default_factory=dict)
    """The numeric check of each specification of the implementation."""

    @property
    def results(self) -> dict[str, Result]:
        return {**{id: entry.result for id, entry in self.entries.items()}, **self.lemmas}

    @property
    def complete(self) -> bool:
        """Whether all of the catalogue's claims were selected."""
        return len(self.entries) == len(catalog.claims())

    @property
    def covers_papers(self) -> bool:
        """Whether the report is about the papers as a whole, and not about a selection or someone's code."""
        return self.complete and self.options.implementation is None

    @property
    def problems(self) -> list[tuple[str, str]]:
        """Pairs of an id and what is wrong with it. The run passes if there are none."""
        return [
            *((id, problem) for id, entry in self.entries.items() for problem in entry.problems),
            *(
                (each.claim, f"its numeric check was skipped: {each.skipped}")
                for each in [
                    *(entry.evidence for entry in self.entries.values()),
                    *self.specifications.values(),
                ]
                if each.skipped is not None and self.options.implementation is None
            ),
            *(
                (id, f"it is {each.verdict}")
                for id, each in self.lemmas.items()
                if each.verdict != Verdict.PROVED
            ),
            *(
                (id, each.problem)
                for id, each in {**self.facts, **self.specifications}.items()
                if each.problem is not None
            ),
        ]

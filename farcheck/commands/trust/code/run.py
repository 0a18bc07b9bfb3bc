"""Measure the checks' coverage of `impl/`, and then try each mutant on the checks that reach it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

from farcheck.commands.trust.code import mutants
from farcheck.commands.trust.code.mutants import CodeMutant
from farcheck.commands.trust.code.statements import Lines, statements
from farcheck.support.processes.pool import run_jobs
from farcheck.theorems import catalog
from farcheck.theorems.specifications import SPECIFICATIONS

MUTANTS = 160
LEAST_SHARE = 0.9
"""The share of the statements that must be run, and of the mutants with an effect that must be caught."""


@dataclass(frozen=True)
class MutantOutcome:
    """What came of one mechanical mutant."""

    mutant: CodeMutant
    effect: str
    """What it does to the workload: "numbers", "error" or "none"."""
    caught_by: str | None
    reached_by: int


@dataclass(frozen=True)
class CodeMeasures:
    """The coverage of `impl/`, and the outcome of each mutant."""

    statements: Mapping[str, int]
    """The number of statements in each file."""
    missed: Mapping[str, Sequence[int]]
    """The lines of those that no check runs."""
    outcomes: Sequence[MutantOutcome]
    failing: Sequence[str] = ()
    """The checks that fail on the unchanged code. They take no part."""

    @property
    def totals(self) -> dict[str, int]:
        counted = sum(self.statements.values())
        totals = {"statements": counted, "run": counted - sum(map(len, self.missed.values()))}
        for effect in ("numbers", "error", "none"):
            own = [each for each in self.outcomes if each.effect == effect]
            totals |= {effect: len(own), f"{effect}_caught": sum(each.caught_by is not None for each in own)}
        return totals

    @property
    def survivors(self) -> list[MutantOutcome]:
        return [each for each in self.outcomes if each.effect != "none" and each.caught_by is None]

    @property
    def problems(self) -> list[str]:
        totals, found = self.totals, [f"the check of {id} fails on the unchanged code" for id in self.failing]
        if totals["run"] < LEAST_SHARE * totals["statements"]:
            found.append(
                f"the checks run fewer than {LEAST_SHARE:.0%} of the statements of the implementation"
            )
        if totals["numbers_caught"] + totals["error_caught"] < LEAST_SHARE * (
            totals["numbers"] + totals["error"]
        ):
            found.append(f"fewer than {LEAST_SHARE:.0%} of the mechanical mutants with an effect are caught")
        return found

    def record(self) -> dict[str, Any]:
        """The part of trust.json."""
        outcomes = [
            {
                "file": each.mutant.file,
                "line": each.mutant.span[0],
                "before": each.mutant.before,
                "after": each.mutant.after,
            }
            | {"effect": each.effect, "reached_by": each.reached_by, "caught_by": each.caught_by}
            for each in self.outcomes
        ]
        return {"totals": self.totals, "missed": self.missed, "mutants": outcomes}


def measure_code(seed: int, count: int = MUTANTS, checks: Sequence[str] | None = None) -> CodeMeasures:
    """`checks` are ids. By default they are those of all specifications, and then of all claims."""
    checks = checks or [*SPECIFICATIONS, *(claim.id for claim in catalog.claims())]
    done = run_jobs(
        "coverage", {f"the check of {id}": partial(_in_worker, "lines_run_by", id) for id in checks}
    )
    reach = {id: lines for id, lines in zip(checks, done.values(), strict=True) if lines is not None}
    run = frozenset().union(*reach.values())
    missed: dict[str, list[int]] = {}
    for each in statements():
        if run.isdisjoint(each.lines):
            missed.setdefault(each.file, []).append(each.node.lineno)
    reaching = {
        each: _reaching(each, reach)
        for each in sorted(mutants.drawn(count, seed), key=lambda each: (each.file, each.span))
    }
    jobs = {
        f"the mutant {each.after} at {each.file} {each.span}": partial(_in_worker, "try_mutant", each, ids)
        for each, ids in reaching.items()
    }
    results = zip(reaching.items(), run_jobs("mutants of the code", jobs).values(), strict=True)
    return CodeMeasures(
        Counter(each.file for each in statements()),
        missed,
        [MutantOutcome(each, effect, caught_by, len(ids)) for (each, ids), (effect, caught_by) in results],
        [id for id in checks if id not in reach],
    )


def _reaching(mutant: CodeMutant, reach: Mapping[str, Lines]) -> list[str]:
    """The checks that run the mutant's statement. Those that run most of its file come first, for speed."""
    ids = [id for id, lines in reach.items() if not lines.isdisjoint(mutant.lines)]
    return sorted(ids, key=lambda id: -sum(file == mutant.file for file, _ in reach[id]))


def _in_worker(job: str, *arguments: object) -> Any:
    """The jobs load Torch, which only the workers need."""
    return getattr(import_module(f"{__package__}.trials"), job)(*arguments)

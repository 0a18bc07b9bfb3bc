"""The jobs of a worker: find the lines that one check runs, and try one mutant on the checks."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from coverage import Coverage
from torch import Tensor

import farcheck
from farcheck.checks.faults.planting import with_source
from farcheck.checks.run import check_claim
from farcheck.commands.trust.code import workload
from farcheck.commands.trust.code.mutants import CodeMutant
from farcheck.commands.trust.code.statements import ROOT, Lines
from farcheck.theorems import library
from farcheck.theorems.specifications import SPECIFICATIONS


def _passes(id: str, implementation: object) -> bool:
    """With the examples of a default run. A check that ends in an exception makes that run fail too."""
    try:
        evidence = check_claim(SPECIFICATIONS.get(id) or library.by_id()[id], implementation, shrinks=0)
    except Exception:
        return False
    return evidence.passed and evidence.skipped is None


def lines_run_by(id: str) -> Lines | None:
    """None if the check fails. It runs on an unchanged copy, so that copying cannot count as a fault."""
    unchanged = with_source("farcheck.impl.model", "")
    tracer = Coverage(data_file=None, config_file=False, source_dirs=[str(ROOT)])
    with tracer.collect():
        passed = _passes(id, unchanged)
    data = tracer.get_data()
    files = {Path(name).resolve().relative_to(ROOT).as_posix(): name for name in data.measured_files()}
    return (
        frozenset((file, line) for file, name in files.items() for line in data.lines(name) or ())
        if passed
        else None
    )


@cache
def _expected() -> list[tuple[Tensor, float]]:
    return list(workload.results(farcheck))


def try_mutant(mutant: CodeMutant, checks: Sequence[str]) -> tuple[workload.Effect, str | None]:
    """What the mutant changes and, if it changes anything, the first of these checks that fails on it."""
    implementation = with_source(mutant.module, mutant.source)
    effect = workload.effect(implementation, _expected())
    return effect, None if effect == "none" else next(
        (id for id in checks if not _passes(id, implementation)), None
    )

"""Copies of the Torch implementation, each with one planted fault.

A fault's name is an attribute of this module, so `--implementation farcheck.checks.faults:NAME` checks it.
"""

from dataclasses import dataclass
from types import SimpleNamespace

from farcheck.checks.faults.catalogue import FAULTS
from farcheck.checks.faults.planting import PlantedFault, planted
from farcheck.checks.run import check_claim
from farcheck.theorems import library
from farcheck.theorems.specifications import SPECIFICATIONS

_QUICK_STRIDE = 5


@dataclass(frozen=True)
class FaultResult:
    """Whether one planted fault was caught by the claim that should catch it."""

    fault: str
    description: str
    claims: tuple[str, ...]
    """The id of that claim if its check failed, and nothing if the fault went unnoticed."""
    summary: str
    """The problem that the check reported."""


def run_faults(quick: bool = False) -> list[FaultResult]:
    """Plant each fault in turn and check its claim. With `quick`, plant only every fifth."""
    return [catch(fault) for fault in FAULTS[:: _QUICK_STRIDE if quick else 1]]


def catch(fault: PlantedFault, seed: int = 0) -> FaultResult:
    """Check the fault's claim on the faulty implementation, with the examples of a default run."""
    claim = SPECIFICATIONS.get(fault.claim) or library.by_id()[fault.claim]
    evidence = check_claim(claim, planted(fault), seed=seed, shrinks=0)
    # A fault that only crashes the code would be no test of the claims.
    caught = not evidence.passed and evidence.violation is not None and evidence.violation.kind != "error"
    return FaultResult(fault.name, fault.description, (claim.id,) if caught else (), evidence.problem or "")


def __getattr__(name: str) -> SimpleNamespace:
    for fault in FAULTS:
        if fault.name == name:
            return planted(fault)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

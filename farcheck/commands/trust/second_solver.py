"""Ask a second solver, cvc5, about each obligation: a script that Z3 found unsatisfiable."""

from collections.abc import Iterable, Sequence
from importlib import metadata
from pathlib import Path

from farcheck.proof.kernel.oracles.smt import solver
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.tactics.checker import Checker
from farcheck.support.errors import InputError
from farcheck.support.processes.solvers import SolverFailed, SolverNotStarted, SolverRunner

SECONDS = 2.0
"""The CPU time that cvc5 gets for one obligation."""
OPINIONS = {"unsat": "confirmed", "unknown": "open", "sat": "contradicted"}
"""What each answer of cvc5 means for Z3's answer."""


def version() -> str | None:
    """The version of cvc5, or None if that optional extra is not installed."""
    try:
        return metadata.version("cvc5")
    except metadata.PackageNotFoundError:
        return None


def obligations(claims: Iterable[Claim]) -> dict[str, list[str]]:
    """Every script that Z3 finds unsatisfiable, under the id of the first claim whose check needs it.

    They are recorded at the solver, so they include those that check a witness or the premises of a rule.
    """
    checker = Checker()
    seen: set[str] = set()
    by_claim: dict[str, list[str]] = {}
    for claim in claims:
        with solver.recording_unsat() as scripts:
            checker.check(claim)
        if new := [script for script in dict.fromkeys(scripts) if script not in seen]:
            by_claim[claim.id] = new
            seen.update(new)
    return by_claim


def recheck(scripts: Sequence[str], seconds: float = SECONDS) -> list[str]:
    """For each script, one of the `OPINIONS`. A script stays open if cvc5 crashes or runs out of time."""
    cvc5 = SolverRunner("cvc5", Path(__file__).with_name("cvc5_child.py"))
    try:
        answers = [cvc5.ask({"script": script, "seconds": seconds}) for script in scripts]
    except (SolverNotStarted, SolverFailed) as error:
        raise InputError(f"cvc5 failed: {error}") from error
    finally:
        cvc5.stop_idle()
    return [OPINIONS[answer or "unknown"] for answer in answers]

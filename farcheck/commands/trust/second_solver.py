"""Put the obligations that Z3 found unsatisfiable to cvc5, under a hard limit."""

import json
import subprocess
import sys
from collections.abc import Iterable, Sequence
from importlib import metadata
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from unittest.mock import patch

from farcheck.proof.kernel.oracles.smt import solver
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.tactics.checker import Checker
from farcheck.support.errors import InputError

SECONDS = 2.0
"""Of CPU time, for one obligation."""
OPINIONS = {"unsat": "confirmed", "unknown": "open", "sat": "contradicted"}

_CHILD = Path(__file__).with_name("cvc5_child.py")


def version() -> str | None:
    """None if the optional extra is not installed."""
    try:
        return metadata.version("cvc5")
    except metadata.PackageNotFoundError:
        return None


def obligations(claims: Iterable[Claim]) -> dict[str, list[str]]:
    """Every script that Z3 finds unsatisfiable, under the id of the first claim whose check needs it.

    They are overheard at the solver, so those behind witnesses and a rule's premises are there too.
    """
    checker, ask = Checker(), solver.check
    owners: dict[str, str] = {}

    def overheard(script: str, strategy: str, seconds: float) -> solver.Reply:
        reply = ask(script, strategy, seconds)
        if reply.status == "unsat":
            owners.setdefault(script, claim.id)
        return reply

    with patch.object(solver, "check", overheard):
        for claim in claims:
            checker.check(claim)
    return {id: [script for script, _ in own] for id, own in groupby(owners.items(), itemgetter(1))}


def recheck(scripts: Sequence[str], seconds: float = SECONDS) -> list[str]:
    """For each script, one of the `OPINIONS`."""
    answers: list[str] = []
    while rest := list(scripts[len(answers) :]):
        child = subprocess.run(
            [sys.executable, "-P", _CHILD, str(seconds)],
            input=json.dumps(rest),
            capture_output=True,
            text=True,
        )
        if child.returncode > 0:
            raise InputError(f"cvc5 failed: {child.stderr.strip().splitlines()[-1]}")
        # A signal ended it: the time limit, or a crash. Either leaves that one script open.
        answers += child.stdout.split() + ["unknown"] * (child.returncode < 0)
    return [OPINIONS[answer] for answer in answers[: len(scripts)]]

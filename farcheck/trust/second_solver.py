"""Put the obligations that Z3 found unsatisfiable to cvc5, under a hard limit."""

import json
import subprocess
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from farcheck.errors import InputError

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

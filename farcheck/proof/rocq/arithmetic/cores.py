"""Asks Z3 which formulas a contradiction needs. The answer only guides the search for a proof."""

import atexit
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.oracles.smt.encoding import Script
from farcheck.proof.rocq.writing.equations import atoms_of
from farcheck.support.processes.solvers import SolverFailed, SolverRunner

SECONDS = 0.3
"""The CPU time for the question whether some of the formulas suffice."""

_z3 = SolverRunner("z3-solver", Path(__file__).with_name("cores_process.py"))
atexit.register(_z3.stop_idle)


def core(formulas: Sequence[Term], hidden: Collection[Term] = ()) -> list[int] | None:
    """The places of the formulas to keep, or None if Z3 finds that all of them can hold together."""
    script = Script({*hidden, *atoms_of(formulas, hidden)})
    for formula in formulas:
        script.add(formula)
    found = _ask(str(script).removesuffix("(check-sat)\n"))
    return found if isinstance(found, list) else None if found == "sat" else list(range(len(formulas)))


@lru_cache(maxsize=4096)
def _ask(script: str) -> object:
    try:
        return _z3.ask({"script": script, "seconds": SECONDS})
    except SolverFailed:
        return "unknown"

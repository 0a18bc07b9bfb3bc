"""Asks Z3, which runs in another process.

The limit on a query counts that process's CPU time, so a busy machine changes no answer.
"""

import atexit
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime, seconds_left
from farcheck.support.processes.child import NoReplyInTime
from farcheck.support.processes.solvers import SolverFailed, SolverNotStarted, SolverRunner

_z3 = SolverRunner("z3-solver", Path(__file__).with_name("z3_process.py"))
_recordings: ContextVar[tuple[list[str], ...]] = ContextVar("recordings", default=())


@dataclass(frozen=True)
class Reply:
    """Z3's answer to one query."""

    status: Literal["unsat", "sat", "unknown"]
    model: Mapping[str, list[str]] = field(default_factory=dict)
    """If the status is `sat`, the value of each constant, in the form that `z3_process.describe` gives."""


def check(script: str, strategy: str, seconds: float) -> Reply:
    """Run an SMT-LIB script with a strategy of `z3_process.tactic`, for at most `seconds` of CPU time.

    The status is `unknown` if that time runs out or Z3 fails. If the `deadline` passes first, this raises
    `OutOfTime`.
    """
    reply = _ask(script, strategy, seconds)
    if reply.status == "unsat":
        for scripts in _recordings.get():
            scripts.append(script)
    return reply


@lru_cache(maxsize=4096)
def _ask(script: str, strategy: str, seconds: float) -> Reply:
    try:
        fields = _z3.ask({"script": script, "strategy": strategy, "seconds": seconds}, seconds_left())
    except NoReplyInTime:
        raise OutOfTime from None
    except SolverNotStarted as error:
        raise GaveUp(f"Z3 could not be started: {error}") from error
    except SolverFailed:
        return Reply("unknown")
    return Reply("unknown") if fields is None else Reply(**fields)


@contextmanager
def recording_unsat() -> Iterator[list[str]]:
    """Yield a list that gains the script each time that `check` answers `unsat` in the block."""
    scripts: list[str] = []
    token = _recordings.set((*_recordings.get(), scripts))
    try:
        yield scripts
    finally:
        _recordings.reset(token)


@atexit.register
def stop_all() -> None:
    """End Z3's idle processes; the next query starts a new one. A busy one ends when this process does."""
    _z3.stop_idle()

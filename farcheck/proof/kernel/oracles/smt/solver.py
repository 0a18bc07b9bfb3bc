"""Z3 behind a pipe. Limits count the child's CPU time, so a busy machine changes no answer."""

import atexit
import json
import os
import selectors
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.oracles.smt import z3_process

_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(1 << 27), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}
"""Otherwise glibc gives back each Z3 context's memory, and taking it again slows small queries."""


@dataclass(frozen=True)
class Reply:
    status: Literal["unsat", "sat", "unknown"]
    model: Mapping[str, list[str]] = field(default_factory=dict)
    """For each constant, what `worker.describe` says of its value."""


@cache
def _z3_folder() -> str:
    # By distribution, not by import, which a stray z3.py beside the user's script would win.
    return str(Path(str(metadata.distribution("z3-solver").locate_file(""))).absolute())


class _Child:
    """One worker process, used by one thread at a time."""

    def __init__(self) -> None:
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-I", "-S", z3_process.__file__, str(os.getpid()), _z3_folder()],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                env=_KEEP_MEMORY | dict(os.environ),
                cwd="/",  # z3 looks for its library in the working directory first.
                process_group=0,  # Ctrl-C is the parent's to handle.
            )
        except (OSError, metadata.PackageNotFoundError) as error:
            raise GaveUp(f"Z3 could not be started: {error}") from error
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, self.process.stdout
        self.greeted = False
        _children.add(self)

    def _read(self) -> dict[str, Any] | None:
        """The next reply, or None if the worker has ended."""
        data = b""
        with selectors.DefaultSelector() as selector:
            selector.register(self.replies, selectors.EVENT_READ)
            while not data.endswith(b"\n"):
                if selector.select(min(seconds_left(), 60)):
                    if not (chunk := self.replies.read(1 << 16)):
                        return None
                    data += chunk
        return dict(json.loads(data))

    def ask(self, request: Mapping[str, object]) -> dict[str, Any] | None:
        if not self.greeted and self._read() is None:
            raise GaveUp("Z3 could not be started; reinstall the z3-solver package")
        self.greeted = True
        data = json.dumps(request).encode() + b"\n"
        try:
            while data:
                data = data[self.requests.write(data) :]
        except BrokenPipeError:
            return None
        return self._read()

    def release(self) -> None:
        _children.discard(self)
        self.requests.close()
        self.replies.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.release()


_children: set[_Child] = set()
_idle: list[_Child] = []


@atexit.register
def stop_all() -> None:
    """End the idle workers; the next query starts a new one. Busy ones end with this process."""
    while child := _take_idle():
        child.stop()


def _disown() -> None:
    """A forked process must not talk to, or wait for, the workers of its parent."""
    _idle.clear()
    for child in list(_children):
        child.process.returncode = 0
        child.release()


os.register_at_fork(after_in_child=_disown)


def _take_idle() -> _Child | None:
    while True:
        try:
            child = _idle.pop()
        except IndexError:
            return None
        if child.process.poll() is None:
            return child
        child.release()


@lru_cache(maxsize=4096)
def check(script: str, strategy: str, seconds: float) -> Reply:
    """Run an SMT-LIB script with a strategy of `worker.tactic`, for at most `seconds` of CPU time."""
    seconds_left()
    child, reply = _take_idle() or _Child(), None
    try:
        reply = child.ask({"script": script, "strategy": strategy, "seconds": seconds})
    finally:
        # A child whose reply is still owed must never serve another query.
        if reply is None:
            child.stop()
    if reply is None:
        return Reply("unknown")
    _idle.append(child)
    return Reply(**reply)

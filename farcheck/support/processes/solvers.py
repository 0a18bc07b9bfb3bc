"""Run a solver in processes of its own, where it can be stopped at any time and a crash does no harm."""

import json
import math
import os
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from farcheck.support.processes import serving
from farcheck.support.processes.child import Child, ChildEnded

_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(1 << 27), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}
"""Otherwise glibc returns each query's memory to the system, and taking it again slows small queries."""


class SolverNotStarted(Exception):
    """The solver is not installed, or its process could not load it."""


class SolverFailed(Exception):
    """The solver raised an exception on a query."""


@cache
def _package_folder(distribution: str) -> str:
    # An import could find a file such as z3.py beside the user's script, so ask the installer's records.
    return str(Path(str(metadata.distribution(distribution).locate_file(""))).absolute())


class SolverRunner:
    """The processes of one solver. Each query takes an idle one or starts one, so threads can share this.

    `distribution` is the name under which pip installs the solver. `adapter` is a Python file that imports
    the solver but nothing of farcheck, and defines `answer(cpu_limit, **query)`. That function does its work
    inside `cpu_limit`, which is `serving.Watchdog.cpu_limit`. Queries and answers travel as JSON.
    """

    def __init__(self, distribution: str, adapter: Path) -> None:
        self._distribution, self._adapter = distribution, adapter
        self._idle: list[Child] = []

    def ask(self, query: Mapping[str, object], timeout: float = math.inf) -> Any:
        """The adapter's answer, or None if its process crashed or was ended by the CPU limit.

        Raises `SolverNotStarted`, `SolverFailed`, or `NoReplyInTime` after `timeout` seconds on the clock.
        """
        request = json.dumps(query).encode()
        child = self._take_idle() or self._start()
        try:
            reply = json.loads(child.ask(request, timeout))
        except ChildEnded:
            if not child.started:
                raise SolverNotStarted(f"reinstall the {self._distribution} package") from None
            return None
        if "error" in reply:
            child.stop()
            raise SolverFailed(reply["error"])
        self._idle.append(child)
        return reply["answer"]

    def stop_idle(self) -> None:
        """End the processes that have no query to work on."""
        while child := self._take_idle():
            child.stop()

    def _take_idle(self) -> Child | None:
        while True:
            try:
                child = self._idle.pop()
            except IndexError:
                return None
            if child.process.poll() is None:
                return child
            child.stop()

    def _start(self) -> Child:
        try:
            return Child(
                # -I and -S leave only the standard library on the path.
                ["-I", "-S", serving.__file__, str(self._adapter), _package_folder(self._distribution)],
                _KEEP_MEMORY | dict(os.environ),
                # Z3 looks for its shared library in the working directory first, so that must be ours.
                folder=Path(__file__).parent,
                quiet=True,
            )
        except (OSError, metadata.PackageNotFoundError) as error:
            raise SolverNotStarted(str(error)) from error

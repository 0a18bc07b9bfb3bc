"""Run other programs on all cores, each after those that it needs, and stop them if the caller is stopped."""

import subprocess
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from farcheck.support.processes.pool import MAX_WORKERS, cores
from farcheck.support.progress import track

Ended = subprocess.CompletedProcess[str]


class Program(NamedTuple):
    command: Sequence[str]
    after: Sequence[str] = ()
    """The names of the programs that must succeed first."""


def run_programs(description: str, programs: Mapping[str, Program], folder: Path) -> dict[str, Ended]:
    """The status and the whole output of each program that ran in `folder`, by its name."""
    with closing(_as_they_end(dict(programs), folder)) as ending:
        return dict(track(ending, description, len(programs)))


def _as_they_end(waiting: dict[str, Program], folder: Path) -> Generator[tuple[str, Ended], None, None]:
    most, succeeded = min(cores(), MAX_WORKERS), set[str]()
    running: dict[Future[tuple[str, str]], tuple[str, subprocess.Popen[str]]] = {}
    with ThreadPoolExecutor(most) as threads:
        try:
            while True:
                ready = [name for name, program in waiting.items() if succeeded.issuperset(program.after)]
                for name in ready[: most - len(running)]:
                    process = subprocess.Popen(
                        waiting.pop(name).command,
                        cwd=folder,
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.STDOUT,
                        encoding="utf-8",
                        errors="replace",
                    )
                    running[threads.submit(process.communicate)] = name, process
                if not running:
                    return
                for output in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                    name, process = running.pop(output)
                    succeeded.update([name] * (process.returncode == 0))
                    yield name, Ended(process.args, process.returncode, output.result()[0])
        finally:
            for _, process in running.values():
                process.kill()

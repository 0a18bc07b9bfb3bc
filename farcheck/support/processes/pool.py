"""Run jobs on all cores, in fresh processes that have one Torch thread each and never outlive their parent.

`multiprocessing`'s pools import the caller's script again, leave a tracker process behind, and cannot be
stopped in the middle of a job.
"""

import os
import subprocess
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Mapping
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any

from farcheck.proof.kernel.oracles.smt import solver
from farcheck.support.errors import InputError
from farcheck.support.processes.transport import dumps, loads
from farcheck.support.progress import track

MAX_WORKERS = 8
"""Each holds its own Torch, some 400 MB."""

Job = Callable[[], object]
_Lane = deque[tuple[str, Job]]

_WORTH_CROSSING = 8
"""With fewer jobs left in another lane, its imports would cost a worker more than it could help."""
# Collecting garbage less often takes a fifth off the imports.
_START = (
    "import gc, sys; gc.set_threshold(100_000); sys.path[:] = sys.argv[3:]; "
    f"from {__name__} import serve; serve(*map(int, sys.argv[1:3]))"
)
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def run_jobs(description: str, *lanes: Mapping[str, Job]) -> dict[str, Any]:
    """The result of each job, by its name. A job must pickle, as a `partial` of a module's function does.

    The jobs of one lane share their imports or their lemmas, so a worker keeps to its lane while it can.
    """
    names = [name for lane in lanes for name in lane]
    with closing(_finished([deque(lane.items()) for lane in lanes if lane])) as finished:
        results = dict(track(finished, description, len(names)))
    return {name: results[name] for name in names}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _finished(lanes: list[_Lane]) -> Generator[tuple[str, Any], None, None]:
    count = min(_cores(), MAX_WORKERS, sum(map(len, lanes)))
    least = _WORTH_CROSSING if count >= len(lanes) else 1
    with ExitStack() as stack:
        idle = [stack.enter_context(closing(_Worker(lanes[n % len(lanes)]))) for n in range(count)]
        busy: dict[object, _Worker] = {}
        while True:
            while idle:
                worker, longest = idle.pop(), max(lanes, key=len)
                if not worker.lane and len(longest) >= least:
                    worker.lane = longest
                if worker.lane:
                    worker.begin()
                    busy[worker.pipe] = worker
            if not busy:
                return
            for pipe in wait([worker.pipe for worker in busy.values()]):
                idle.append(busy.pop(pipe))
                yield idle[-1].finish()


class _Worker:
    def __init__(self, lane: _Lane) -> None:
        self.lane = lane
        self._job: str | None = None
        self.pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(theirs.fileno()), str(os.getpid()), *sys.path],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={**os.environ, **_ONE_THREAD, "PYTHONHASHSEED": "0"},
                process_group=0,  # Ctrl-C is the parent's to handle.
            )

    def begin(self) -> None:
        self._job, job = self.lane.popleft()
        with suppress(ConnectionError):  # `finish` reports a worker that has died
            self.pipe.send_bytes(dumps(job))

    def finish(self) -> tuple[str, Any]:
        name, self._job = str(self._job), None
        try:
            value, error = loads(self.pipe.recv_bytes())
        except (EOFError, ConnectionError):
            raise InputError(
                f"the process for {name} ended with status {self._process.wait()}; "
                "it ran out of memory, or the code under test stopped it"
            ) from None
        if error is not None:
            raise error
        return name, value

    def close(self) -> None:
        self.pipe.close()
        if self._job is None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(2)
        self._process.kill()
        self._process.wait()


def serve(descriptor: int, parent: int) -> None:
    """A worker's whole life."""
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    pipe = Connection(descriptor)
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send_bytes(_answer(pipe.recv_bytes()))
    solver.stop_all()
    sys.stdout.flush()
    os._exit(0)  # Tearing Torch down in order takes most of a second.


def _answer(job: bytes) -> bytes:
    try:
        return dumps((loads(job)(), None))
    except InputError as error:
        return dumps((None, InputError(str(error))))
    except Exception:
        return dumps((None, RuntimeError(f"a job failed:\n{traceback.format_exc()}")))


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)

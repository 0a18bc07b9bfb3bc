"""Run jobs on all cores, in fresh processes that have one Torch thread each and never outlive their parent.

The pools of `multiprocessing` import the caller's script again. Those of loky leave their workers running
when the parent is killed, and do not say which job a worker died on.
"""

import os
import pickle
import sys
import traceback
from collections import deque
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from typing import Any

from farcheck.support.errors import InputError
from farcheck.support.processes.child import Child, ChildEnded, kill_all
from farcheck.support.processes.serving import serve
from farcheck.support.processes.transport import Shared, dumps, loads
from farcheck.support.progress import track

MAX_WORKERS = 8
"""Each worker loads its own Torch, which takes some 400 MB."""

Job = Callable[[], object]
_Lane = deque[tuple[str, Job]]

_JOBS_WORTH_CHANGING_LANE = 8
"""If another lane has fewer jobs left, a worker would spend longer on their imports than it could save."""
# Collecting garbage less often takes a fifth off the time for imports.
_WORKER_PROGRAM = (
    "import gc, sys; gc.set_threshold(100_000); sys.path[:] = sys.argv[1:]; "
    f"from {__name__} import serve_jobs; serve_jobs()"
)
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def run_jobs(description: str, *lanes: Mapping[str, Job], shared: Shared = dict) -> dict[str, Any]:
    """Run the jobs behind a progress bar, and return the result of each by its name.

    Args:
        description: The label of the progress bar.
        lanes: Groups of jobs by name. The jobs of one lane need the same imports or lemmas, so a worker keeps
            to its lane while it can. A job must pickle, as a `partial` of a module's function does.
        shared: Gives the objects in jobs and results that are sent by name instead of being copied.
    """
    names = [name for lane in lanes for name in lane]
    with closing(_results_as_they_come([deque(lane.items()) for lane in lanes if lane], shared)) as finished:
        results = dict(track(finished, description, len(names)))
    return {name: results[name] for name in names}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _results_as_they_come(lanes: list[_Lane], shared: Shared) -> Generator[tuple[str, Any], None, None]:
    count = min(cores(), MAX_WORKERS, sum(map(len, lanes)))
    # With more lanes than workers, even the shortest lane needs a worker to change to it.
    worth_changing = _JOBS_WORTH_CHANGING_LANE if count >= len(lanes) else 1
    with ExitStack() as stack:
        idle = [stack.enter_context(closing(_Worker(lanes[n % len(lanes)], shared))) for n in range(count)]
        busy: dict[Future[bytes], _Worker] = {}
        while True:
            while idle:
                worker, longest = idle.pop(), max(lanes, key=len)
                if not worker.lane and len(longest) >= worth_changing:
                    worker.lane = longest
                if worker.lane:
                    busy[worker.begin()] = worker
            if not busy:
                return
            # On some systems Ctrl-C does not end a wait, so the wait is kept short.
            for reply in wait(busy, timeout=0.2, return_when=FIRST_COMPLETED).done:
                worker = busy.pop(reply)
                idle.append(worker)
                yield worker.finish(reply)


class _Worker:
    """A process that runs one job at a time, with the thread in the parent that waits for its replies."""

    def __init__(self, lane: _Lane, shared: Shared) -> None:
        self.lane = lane
        self._shared = shared
        self._job_name: str | None = None
        self._thread = ThreadPoolExecutor(1)
        # A fixed hash seed gives sets the same order in every run, so the same --seed gives the same files.
        environment = {**os.environ, **_ONE_THREAD, "PYTHONHASHSEED": "0"}
        self._child = Child(["-P", "-c", _WORKER_PROGRAM, *sys.path], environment)

    def begin(self) -> Future[bytes]:
        """Start the next job of the lane."""
        self._job_name, job = self.lane.popleft()
        return self._thread.submit(self._child.ask, pickle.dumps((self._shared, dumps(job, self._shared))))

    def finish(self, reply: Future[bytes]) -> tuple[str, Any]:
        """The name and the result of the job that has ended. If it failed, its error is raised here."""
        name, self._job_name = str(self._job_name), None
        try:
            value, error = loads(reply.result(), self._shared)
        except ChildEnded:
            raise InputError(
                f"the process for {name} ended with status {self._child.process.returncode}; "
                "it ran out of memory, or the code under test stopped it"
            ) from None
        if error is not None:
            raise error
        return name, value

    def close(self) -> None:
        """Kill a busy worker. An idle one gets time to stop its own solvers first."""
        if self._job_name is not None:
            self._child.process.kill()
        self._thread.shutdown()
        self._child.stop(patience=2)


def serve_jobs() -> None:
    """The main function of a worker process."""
    serve(_run_job, clean_up=kill_all)


def _run_job(request: bytes) -> bytes:
    """The pickled pair of the job's result and its error, of which one is None."""
    shared, job = pickle.loads(request)
    try:
        return dumps((loads(job, shared)(), None), shared)
    except InputError as error:
        return dumps((None, InputError(str(error))), shared)
    except Exception:
        return dumps((None, RuntimeError(f"a job failed:\n{traceback.format_exc()}")), shared)
    finally:
        sys.stdout.flush()

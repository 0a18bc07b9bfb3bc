"""The child's side of the pipes: it answers the parent's requests in turn, and ends when the parent does.

A solver's process runs this file as a script, without farcheck on its path, so it may import only the
standard library. The script's arguments are the solver's adapter (see `solvers.SolverRunner`) and the folder
in which the solver's package is installed.
"""

import faulthandler
import importlib.util
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from queue import SimpleQueue
from typing import IO

READY = b"farcheck is ready\n"
"""The child writes this once. Anything before it was printed while Python started, and is not a reply."""
GRACE_SECONDS = 0.15
"""The CPU time that a solver gets to obey an interruption, before its process is ended."""

CpuLimit = Callable[[float, Callable[[], object] | None], AbstractContextManager[None]]
"""The type of `Watchdog.cpu_limit`."""

_LENGTH_BYTES = 8


def send(pipe: IO[bytes], message: bytes) -> None:
    """Write the message's length and then the message to an unbuffered pipe."""
    rest = memoryview(len(message).to_bytes(_LENGTH_BYTES) + message)
    while rest:
        rest = rest[pipe.write(rest) :]


def receive(pipe: IO[bytes]) -> bytes:
    """Read one message that `send` wrote. Raises `EOFError` if the pipe closes before all of it has come."""
    return _read_exactly(pipe, int.from_bytes(_read_exactly(pipe, _LENGTH_BYTES)))


def _read_exactly(pipe: IO[bytes], size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        chunk = pipe.read(min(size - len(data), 1 << 16))
        if not chunk:
            raise EOFError
        data += chunk
    return bytes(data)


def serve(answer: Callable[[bytes], bytes], clean_up: Callable[[], None] = lambda: None) -> None:
    """Reply to each request with `answer(request)`, until the parent closes the pipe or dies.

    Then call `clean_up` and end the process, even in the middle of an answer.
    """
    requests, replies = _take_pipes()
    waiting: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        # The system closes the parent's end of the pipe however the parent ends, even if it is killed.
        try:
            while True:
                waiting.put(receive(requests))
        except EOFError:
            clean_up()
        finally:
            os._exit(0)  # An orderly exit would take most of a second once Torch is loaded.

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        replies.write(READY)
        while True:
            send(replies, answer(waiting.get()))


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes away from standard input and output, so that no other code reads or writes them.

    Standard input is empty afterwards, and whatever is printed goes to standard error.
    """
    requests, replies = os.fdopen(os.dup(0), "rb", buffering=0), os.fdopen(os.dup(1), "wb", buffering=0)
    empty = os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    os.dup2(2, 1)
    return requests, replies


class Watchdog:
    """Limits the CPU time of a solver's queries, one query at a time."""

    def __init__(self) -> None:
        self._query: tuple[Callable[[], object], float] | None = None
        self._query_began = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def cpu_limit(self, seconds: float, interrupt: Callable[[], object] | None) -> Iterator[None]:
        """Allow the block `seconds` of CPU time.

        After that, another thread calls `interrupt`, and ends the process if the block still goes on. Pass
        None for a solver that lets no Python thread run while it works: its process is ended at once.
        """
        if interrupt is None:
            with _ended_after(seconds):
                yield
            return
        self._query = interrupt, time.process_time() + seconds
        self._query_began.set()
        try:
            yield
        finally:
            self._query = None

    def _watch(self) -> None:
        while True:
            now, query = time.process_time(), self._query
            if query is None:
                self._query_began.wait()
                self._query_began.clear()
                continue
            interrupt, end = query
            if now > end + GRACE_SECONDS:
                os._exit(1)
            if now > end:
                # Z3's `interrupt` can raise an error that the query has left behind. This thread must
                # outlive that, since it still has to end this query and to watch every later one.
                with suppress(Exception):
                    interrupt()
            time.sleep(min(max(end - now, 0.005), 0.03))


@contextmanager
def _ended_after(seconds: float) -> Iterator[None]:
    """End the process if the block takes longer than this, without running any Python code to do so.

    Only Unix has such a timer for CPU time. Elsewhere the seconds are those of the clock.
    """
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    else:
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()


def _serve_solver(adapter_file: str, package_folder: str) -> None:
    """Answer each JSON request with `{"answer": …}`, or with `{"error": …}` if the adapter raises."""
    sys.path.append(package_folder)
    spec = importlib.util.spec_from_file_location("adapter", adapter_file)
    assert spec and spec.loader
    adapter = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(adapter)
    watchdog = Watchdog()

    def answer(request: bytes) -> bytes:
        try:
            reply = {"answer": adapter.answer(watchdog.cpu_limit, **json.loads(request))}
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        return json.dumps(reply).encode()

    serve(answer)


if __name__ == "__main__":
    _serve_solver(*sys.argv[1:])

"""The parent's side of the pipes: start a Python process, put requests to it, and stop it.

A child is a fresh interpreter, so it never imports the caller's script. It runs `serving.serve`, which ends
it as soon as its parent has gone.
"""

import errno
import math
import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from farcheck.support.processes.serving import READY, receive, send

_QUICK_REPLY_SECONDS = 0.1


class ChildEnded(Exception):
    """The child ended without replying."""


class NoReplyInTime(Exception):
    """The child was stopped because it had not replied when the time ran out."""


class Child:
    """A Python process that answers requests. Only one thread at a time may call `ask`.

    `arguments` follow `python` on its command line, and `folder` is its working directory. What it prints
    goes to our standard error, unless it is `quiet`.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        environment: Mapping[str, str],
        *,
        folder: Path | None = None,
        quiet: bool = False,
    ) -> None:
        with _lock:
            self.process = subprocess.Popen(
                [sys.executable, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL if quiet else None,
                bufsize=0,
                env=environment,
                cwd=folder,
                # A process group of its own keeps Ctrl-C from the child, since the parent handles that.
                # The first argument does this on Unix and the second on Windows.
                process_group=0,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            assert self.process.stdin and self.process.stdout
            self._requests, self._replies = self.process.stdin, self.process.stdout
            running.add(self)
        self.started = False
        """Whether the child has got as far as listening for requests."""

    def ask(self, request: bytes, timeout: float = math.inf) -> bytes:
        """The child's reply. Raises `ChildEnded`, or `NoReplyInTime` after `timeout` seconds on the clock.

        After any exception, Ctrl-C too, the child has been stopped. Otherwise its late reply could be taken
        for the reply to another request.
        """
        try:
            return self._exchange(request, time.monotonic() + timeout)
        except BaseException:
            self.stop()
            raise

    def _exchange(self, request: bytes, end: float) -> bytes:
        try:
            while not self.started:
                with self._reading_until(end):
                    line = self._replies.readline()
                if not line:
                    raise EOFError
                self.started = line.endswith(READY)
            send(self._requests, request)
            with self._reading_until(end):
                return receive(self._replies)
        except EOFError:
            pass
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a broken pipe as EINVAL.
                raise
        self.process.wait()
        raise ChildEnded

    @contextmanager
    def _reading_until(self, end: float) -> Iterator[None]:
        """Raise `NoReplyInTime` if the block is still waiting for the child at the time `end`.

        Not every system can wait on a pipe with a time limit, so a timer kills the child to end the wait.
        """
        seconds = end - time.monotonic()
        if seconds >= threading.TIMEOUT_MAX or self._writes_within(min(seconds, _QUICK_REPLY_SECONDS)):
            yield
            return
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self.process.kill()

        timer = threading.Timer(end - time.monotonic(), expire)
        timer.daemon = True
        try:
            timer.start()
            yield
        except EOFError:
            if not expired.is_set():
                raise
        finally:
            timer.cancel()
        timer.join()
        if expired.is_set():
            raise NoReplyInTime

    def _writes_within(self, seconds: float) -> bool:
        """Wait for output where the system can. That spares small queries the cost of a timer's thread."""
        if not hasattr(select, "poll"):
            return False
        waiting = select.poll()
        waiting.register(self._replies, select.POLLIN)
        return bool(waiting.poll(max(seconds, 0) * 1000))

    def stop(self, patience: float = 0) -> None:
        """End the process and wait for it. It first gets `patience` seconds to end by itself."""
        if patience:
            self._requests.close()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(patience)
        self.process.kill()
        self.process.wait()
        self._close_pipes()

    def _close_pipes(self) -> None:
        with _lock:
            running.discard(self)
            self._requests.close()
            self._replies.close()


running: set[Child] = set()
"""The children of this process that have not been stopped."""
_lock = threading.RLock()
"""A fork waits for this, so that it never copies the pipes of a child that is missing from `running`."""


def kill_all() -> None:
    """Kill every child, even one that another thread is waiting for. This is for a process about to end."""
    for child in list(running):
        child.process.kill()
        child.process.wait()


def _forget_all() -> None:
    """In a forked process, let go of the original's children without stopping them.

    They then count as ended here. Closing our copies of the pipes lets them notice the original's death.
    """
    for child in list(running):
        child.process.returncode = 0
        child._close_pipes()


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
    os.register_at_fork(after_in_child=_forget_all)

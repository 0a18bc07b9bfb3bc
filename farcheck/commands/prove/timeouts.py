"""Stops work that has overrun its deadline, in any thread and without a second process."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Overrun(BaseException):
    """Like KeyboardInterrupt, it passes through the checker's handlers, so no half-done work is judged."""


@contextmanager
def stopped_after(seconds: float) -> Iterator[None]:
    """Raise `Overrun` in the block after `seconds`. It backs up the checker's own deadline."""
    thread, done, lock = threading.get_ident(), threading.Event(), threading.Lock()

    def watch() -> None:
        wait = min(seconds, threading.TIMEOUT_MAX)
        # An exception that lands in a finaliser is swallowed, so it is raised until the block ends.
        while not done.wait(wait):
            with lock:
                if not done.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(Overrun)
                    )
            wait = 0.5

    threading.Thread(target=watch, daemon=True, name="farcheck-timeout").start()
    try:
        yield
    finally:
        try:
            with lock:
                done.set()
        finally:
            done.set()

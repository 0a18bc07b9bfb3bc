"""The deadline of a proof, measured on the clock. Each thread has its own.

Nothing interrupts the work when it passes. Instead, every long loop calls `seconds_left`, and the wait for
the solver lasts no longer than that.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class GaveUp(Exception):
    """A limit on time or size was reached, or no rule applies. The verdict is then unknown."""


class OutOfTime(GaveUp):
    """The deadline has passed."""

    def __init__(self, message: str = "the time limit was reached") -> None:
        super().__init__(message)


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Allow the block `seconds`, or what an enclosing deadline has left if that is less."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    """The time until the deadline, or infinity if there is none. Raises `OutOfTime` once it has passed."""
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise OutOfTime
    return left


@contextmanager
def unless_given_up() -> Iterator[None]:
    """Leave the block if something in it is too large or has no rule. Running out of time still raises."""
    try:
        yield
    except OutOfTime:
        raise
    except GaveUp:
        return

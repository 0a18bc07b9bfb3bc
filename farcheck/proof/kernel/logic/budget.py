"""A wall-clock deadline that the solver and every long loop of the kernel observe."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class GaveUp(Exception):
    """A limit on time or size was met, or no rule applies. The verdict is then unknown."""


class OutOfTime(GaveUp):
    """The deadline has passed."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Allow the block `seconds`, or what an enclosing deadline has left if that is less."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    """The time that remains; raises `GaveUp` when none does."""
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise OutOfTime("the time limit was reached")
    return left

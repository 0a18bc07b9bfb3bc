"""Checks of scalar arguments, with messages that name the argument."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

from farcheck.support.errors import InputError


def finite(name: str, value: Any) -> float:
    """`value` as a finite float."""
    try:
        number = math.nan if isinstance(value, str | bytes | bool) else float(value)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{name} must be a finite number, not {value!r}")
    return number


def positive(name: str, value: Any) -> float:
    """`value` as a finite float above zero."""
    number = finite(name, value)
    if number <= 0:
        raise InputError(f"{name} must be positive, not {value!r}")
    return number


def count(name: str, value: Any, least: int = 1) -> int:
    """`value` as a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def choice(name: str, value: Any, options: Sequence[str]) -> str:
    """`value`, which must be one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return value

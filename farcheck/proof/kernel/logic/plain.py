"""What the kernel accepts as data: only values that cannot change, or behave otherwise,
after it has read them.
"""

from fractions import Fraction
from types import NoneType
from typing import TypeVar

from farcheck.proof.kernel.logic.sorts import Sort

Class = TypeVar("Class", bound=type)

_VALUES: set[type] = {NoneType, bool, int, float, str, Fraction, Sort}
_CONTAINERS: set[type] = {tuple, frozenset}


class Final:
    """An immutable class of the kernel. It has no subclasses, which could override what a rule relies on."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        if cls.__bases__ != (Final,) or not cls.__module__.startswith("farcheck.proof.kernel."):
            raise TypeError("this class of the kernel cannot be subclassed")
        _VALUES.add(cls)


def plain_tuple(cls: Class) -> Class:
    """Admit a named tuple of the kernel as plain data, if its fields are."""
    _CONTAINERS.add(cls)
    return cls


def require_plain(*values: object) -> None:
    """Refuse a list, an iterator, a look-alike, or anything else that could give two different readings."""
    for value in values:
        if type(value) in _CONTAINERS:
            require_plain(*value)  # type: ignore[misc]
        elif type(value) not in _VALUES:
            raise TypeError(
                f"the kernel takes only immutable data of its own kinds, not a {type(value).__name__}"
            )

"""What the kernel accepts as data: values that are of the declared type, and that cannot change later."""

from fractions import Fraction
from functools import cache
from types import GenericAlias, NoneType, UnionType
from typing import Any, ForwardRef, TypeVar, Union, cast, get_args, get_origin, get_type_hints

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


def has_type(value: Any, declared: Any) -> bool:
    """Whether plain data is what an annotation says. A float would make an int's exact arithmetic round."""
    if declared in _CONTAINERS:
        fields = _as_tuple(declared)
        return type(value) is declared and has_type(tuple(cast(Any, value)), fields)
    kind, parts = get_origin(declared), get_args(declared)
    if kind is None:
        # A forward reference remains only where an annotation refers to itself, as a table of tables does.
        return (
            type(value) is declared or (declared, type(value)) == (float, int) or type(declared) is ForwardRef
        )
    if kind in {Union, UnionType}:
        return any(has_type(value, part) for part in parts)
    if kind is frozenset or ... in parts:
        return type(value) is kind and all(has_type(each, parts[0]) for each in value)
    return type(value) is kind and len(value) == len(parts) and all(map(has_type, value, parts))


@cache
def _as_tuple(named: Any) -> GenericAlias:
    return GenericAlias(tuple, tuple(get_type_hints(named).values()))

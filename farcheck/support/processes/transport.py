"""Pickling in which the objects that both processes already have travel by name, and keep their identity."""

import io
import pickle
from collections.abc import Callable, Mapping
from typing import Any

Shared = Callable[[], Mapping[str, object]]
"""A module's function that returns those objects by name. It must return the same objects on every call."""


def dumps(value: object, shared: Shared) -> bytes:
    """Pickle `value`, with a name in the place of each shared object."""
    names = {id(each): name for name, each in shared().items()}

    class Pickler(pickle.Pickler):
        def persistent_id(self, obj: object) -> str | None:
            return names.get(id(obj))

    buffer = io.BytesIO()
    Pickler(buffer).dump(value)
    return buffer.getvalue()


def loads(data: bytes, shared: Shared) -> Any:
    """Unpickle what `dumps` made, with this process's own object in the place of each name."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, pid: str) -> object:
            return shared()[pid]

    return Unpickler(io.BytesIO(data)).load()

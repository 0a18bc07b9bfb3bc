"""Pickling between farcheck's own processes. The library's claims and witnesses travel by name."""

import io
import pickle
from functools import cache
from typing import Any

from farcheck.theorems import library


@cache
def _shared() -> dict[str, object]:
    claims = library.by_id()
    witnesses = {f"{id}/{n}": each for id, claim in claims.items() for n, each in enumerate(claim.witnesses)}
    return {**claims, **witnesses}


@cache
def _names() -> dict[int, str]:
    return {id(value): name for name, value in _shared().items()}


class _Pickler(pickle.Pickler):
    def persistent_id(self, obj: object) -> str | None:
        return _names().get(id(obj))


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, pid: str) -> object:
        return _shared()[pid]


def dumps(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


def loads(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()

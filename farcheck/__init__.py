"""Machine-checked claims about the confidence of ReLU classifiers far from their data.

The public names load on first use, so importing the package costs neither Torch nor SymPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from farcheck.errors import InputError

if TYPE_CHECKING:
    pass

_HOMES: dict[str, str] = {}

__all__ = ["InputError"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'farcheck' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(__all__)

"""Machine-checked claims about the confidence of ReLU classifiers far from their data.

The public names load on first use, so importing the package costs neither Torch nor SymPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from farcheck.errors import InputError

if TYPE_CHECKING:
    from farcheck.auditing.run import audit
    from farcheck.impl.inactive import add_inactive_units
    from farcheck.impl.inactive_training import train_inactive_units
    from farcheck.impl.laplace import Laplace
    from farcheck.impl.loading import load
    from farcheck.impl.point import MAP, TemperatureScaling
    from farcheck.impl.rays import outer_region
    from farcheck.impl.tempering import DynamicTempering
    from farcheck.proving.claim_tests import claim
    from farcheck.proving.run import prove
    from farcheck.readers.models import load_model

_HOMES: dict[str, str] = {
    "MAP": "farcheck.impl.point",
    "TemperatureScaling": "farcheck.impl.point",
    "Laplace": "farcheck.impl.laplace",
    "DynamicTempering": "farcheck.impl.tempering",
    "audit": "farcheck.auditing.run",
    "load_model": "farcheck.readers.models",
    "claim": "farcheck.proving.claim_tests",
    "prove": "farcheck.proving.run",
    "load": "farcheck.impl.loading",
    "outer_region": "farcheck.impl.rays",
    "add_inactive_units": "farcheck.impl.inactive",
    "train_inactive_units": "farcheck.impl.inactive_training",
}

__all__ = [
    "MAP",
    "DynamicTempering",
    "InputError",
    "Laplace",
    "TemperatureScaling",
    "add_inactive_units",
    "audit",
    "claim",
    "load",
    "load_model",
    "outer_region",
    "prove",
    "train_inactive_units",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'farcheck' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(__all__)

"""The property checks: each claim's own statement, evaluated on what a Torch implementation computes.

Only `load_implementation` is public, since the Python that reproduces a failure calls it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from farcheck.checks.protocol import load_implementation
    from farcheck.checks.replaying import replay
    from farcheck.checks.run import check_claim

__all__ = ["check_claim", "load_implementation", "replay"]

_HOMES = {"check_claim": "run", "load_implementation": "protocol", "replay": "replaying"}


def __getattr__(name: str) -> object:
    # On first use, so that a process that only proves never loads Torch.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

"""Every claim that `farcheck verify` checks. Each module of a topic's folder lists its own in `CLAIMS`."""

import importlib
import pkgutil
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache

from farcheck.support.errors import InputError
from farcheck.theorems.language import Claim

GROUPS = {
    "dpt": "Dynamic tempering",
    "inactive": "Inactive ReLU units",
    "relu": "ReLU networks without uncertainty",
    "laplace": "The Laplace approximation",
    "multiclass": "Several classes",
    "far": "The far-field certificate",
}
"""The folder of each topic, and its title."""


@cache
def _in_folder(folder: str) -> tuple[Claim, ...]:
    package = importlib.import_module(f"farcheck.theorems.{folder}")
    modules = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    return tuple(claim for module in modules for claim in importlib.import_module(module.name).CLAIMS)


def grouped() -> dict[str, tuple[Claim, ...]]:
    """The claims under the title of their group."""
    return {title: _in_folder(folder) for folder, title in GROUPS.items()}


def claims() -> list[Claim]:
    return [claim for group in grouped().values() for claim in group]


def select(ids: Sequence[str]) -> list[Claim]:
    """The claims that any of `ids` names, in the catalogue's order, or all claims if there are no ids.

    Args:
        ids: Each is a claim's id, the start of some ids up to a dot, or a folder with a slash after it.

    >>> [claim.id for claim in select(["relu.outer-region"])]
    ['relu.outer-region', 'relu.outer-region.general']
    >>> "map.tanh" in [claim.id for claim in select(["relu/"])]
    True
    """
    chosen = {claim for id in ids for claim in _named_by(id)}
    return [claim for claim in claims() if not ids or claim in chosen]


def _named_by(id: str) -> Sequence[Claim]:
    if id.endswith("/"):
        if (folder := id.removesuffix("/")) not in GROUPS:
            folders = ", ".join(f"{name}/" for name in GROUPS)
            raise InputError(f"there is no folder of claims {id!r}; the folders are {folders}")
        return _in_folder(folder)
    if found := [claim for claim in claims() if f"{claim.id}.".startswith(f"{id}.")]:
        return found
    close = get_close_matches(id, [claim.id for claim in claims()], n=3)
    hint = f"did you mean {' or '.join(close)}?" if close else "`farcheck list` shows them all"
    raise InputError(f"there is no claim {id!r}; {hint}")


def recorded_verdict(claim: Claim) -> str:
    """What the claim's author expects the checker to find."""
    return "refuted" if claim.fault else "proved"


def original(claim: Claim) -> Claim | None:
    """The false claim that this one repairs, if its id ends in `.repaired`."""
    return next((other for other in claims() if f"{other.id}.repaired" == claim.id), None)

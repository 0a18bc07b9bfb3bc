"""Every claim that `farcheck verify` checks. A module in one of the groups adds its `CLAIMS`."""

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


@cache
def grouped() -> dict[str, tuple[Claim, ...]]:
    """The claims under the title of their group."""
    groups = {}
    for name, title in GROUPS.items():
        package = importlib.import_module(f"farcheck.theorems.{name}")
        modules = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
        groups[title] = tuple(
            claim for module in modules for claim in importlib.import_module(module.name).CLAIMS
        )
    return groups


def claims() -> list[Claim]:
    return [claim for group in grouped().values() for claim in group]


def select(ids: Sequence[str]) -> list[Claim]:
    """The claims with these ids or under them; all of them if there are no ids."""

    def under(claim: Claim, id: str) -> bool:
        return f"{claim.id}.".startswith(f"{id}.")

    for id in ids:
        if not any(under(claim, id) for claim in claims()):
            close = get_close_matches(id, [claim.id for claim in claims()], n=3)
            hint = f"did you mean {' or '.join(close)}?" if close else "`farcheck list` shows them all"
            raise InputError(f"there is no claim {id!r}; {hint}")
    return [claim for claim in claims() if not ids or any(under(claim, id) for id in ids)]


def recorded_verdict(claim: Claim) -> str:
    """What the claim's author expects the checker to find."""
    return "refuted" if claim.fault else "proved"


def original(claim: Claim) -> Claim | None:
    """The claim that a `.repaired` one mends."""
    return next((other for other in claims() if f"{other.id}.repaired" == claim.id), None)

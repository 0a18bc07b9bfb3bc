"""How the checks reach an implementation. Its members have farcheck's own names, and each is optional."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any, TypeVar

import farcheck
from farcheck.support.errors import InputError
from farcheck.support.specs import load_object

FACTORIES = ("Laplace", "DynamicTempering", "MAP", "TemperatureScaling", "add_inactive_units", "outer_region")
"""The members that an implementation can offer at its top level."""

Returned = TypeVar("Returned")


class NotOffered(Exception):
    """The implementation lacks a member, or says `NotImplementedError` for these arguments."""

    predictor = False
    """Whether a whole predictor is lacking, and not just one of its members."""


class Broken(Exception):
    """The implementation raised on a valid example, or returned something of the wrong shape."""


@dataclass(frozen=True)
class Implementation:
    """The code under test."""

    namespace: object
    source: str
    """Python that binds the namespace to the name `fc`."""

    @property
    def wants_rich_cases(self) -> bool:
        """Whether it takes more than perceptrons, and is to be held to the specifications too."""
        return self.namespace is farcheck or getattr(self.namespace, "rich_cases", False) is True


@cache
def load_implementation(spec: str) -> Any:
    """Load an implementation as `farcheck verify --implementation` does.

    Args:
        spec: `file.py:name` or `package.module:name`. The object must offer at least one member of the
            protocol in docs/implementations.md, or an InputError is raised.

    >>> from pathlib import Path
    >>> _ = Path("offers_map.py").write_text("import farcheck as offer", encoding="utf-8")
    >>> load_implementation("offers_map.py:offer").MAP.__name__
    'MAP'
    """
    return _validated(load_object(spec), spec)


def resolve(implementation: object) -> Implementation:
    """Take None for farcheck's own code, a `file.py:name`, or the object itself."""
    if implementation is None or implementation is farcheck:
        return Implementation(farcheck, "import farcheck as fc")
    if isinstance(implementation, str):
        source = (
            f"from farcheck.checks import load_implementation\nfc = load_implementation({implementation!r})"
        )
        return Implementation(load_implementation(implementation), source)
    return Implementation(_validated(implementation, "the implementation"), "# fc is your implementation")


def _validated(namespace: object, name: str) -> object:
    if not any(callable(getattr(namespace, factory, None)) for factory in FACTORIES):
        raise InputError(f"{name} offers nothing to check; give it at least one of {', '.join(FACTORIES)}")
    return namespace


def member(owner: object, path: str, label: str) -> Any:
    """Read an attribute by its dotted path, or raise `NotOffered`. `label` names it in messages."""

    def step(holder: object, name: str) -> object:
        # `getattr` with a default would take a property that raises AttributeError for an absent one.
        declared = hasattr(type(holder), name) or hasattr(holder, name)
        value = getattr(holder, name) if declared else None
        if value is None:
            raise NotImplementedError
        return value

    return guarded(label, lambda: reduce(step, path.split("."), owner))


def guarded(label: str, call: Callable[[], Returned]) -> Returned:
    """Run the implementation's code, and turn what it raises into `NotOffered` or `Broken`."""
    try:
        return call()
    except (NotOffered, Broken):
        raise
    except NotImplementedError as error:
        raise NotOffered(f"{label} ({error})" if str(error) else label) from error
    except Exception as error:
        raise Broken(f"{label} raised {type(error).__name__}: {error}") from error

"""Make a private copy of `farcheck.impl` in which one function, or one module's source, is replaced.

The modules' unchanged code is run again in new module objects, which import one another and never enter
`sys.modules`. So all other code in the process goes on seeing the real `farcheck.impl`.
"""

import builtins
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, reduce, wraps
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType, SimpleNamespace
from typing import Any

import farcheck
from farcheck.checks.protocol import FACTORIES

_PACKAGE = "farcheck.impl"


@dataclass(frozen=True)
class PlantedFault:
    """One mistake: `wrong` is called in place of `target`, and the check of `claim` should then fail."""

    name: str
    description: str
    claim: str
    target: Callable[..., object]
    """A function or an ordinary method of `farcheck.impl`."""
    wrong: Callable[..., object]
    """Takes the correct function, followed by that function's arguments."""


@cache
def planted(fault: PlantedFault) -> SimpleNamespace:
    """An implementation with this fault, under the names that the checks look for."""
    if not _is_copied(fault.target.__module__):
        raise LookupError(f"{fault.name}: {fault.target.__qualname__} is not part of {_PACKAGE}")

    def load(module: ModuleType) -> None:
        _run_unchanged(module)
        # No other copy has imported this one yet, so `from module import target` gets the wrong function.
        _replace_target(module, fault)

    return _implementation(fault.target.__module__, load)


def with_source(module_name: str, source: str) -> SimpleNamespace:
    """An implementation in which this module of `farcheck.impl` has another source."""
    return _implementation(module_name, lambda module: exec(source, vars(module)))


def _run_unchanged(module: ModuleType) -> None:
    assert module.__spec__ is not None and module.__spec__.loader is not None
    module.__spec__.loader.exec_module(module)


def _implementation(changed: str, load: Callable[[ModuleType], None]) -> SimpleNamespace:
    copy = _FaultyCopy(changed, load)
    copy.module(changed)
    homes = {
        name: copy.module(getattr(farcheck, name).__module__) for name in [*FACTORIES, "train_inactive_units"]
    }
    return SimpleNamespace(rich_cases=True, **{name: getattr(home, name) for name, home in homes.items()})


class _FaultyCopy:
    """The copies of the modules, each made when it is first needed. `load` fills the `changed` one."""

    def __init__(self, changed: str, load: Callable[[ModuleType], None]) -> None:
        self._changed, self._load = changed, load
        self._modules: dict[str, ModuleType] = {}

    def module(self, name: str) -> ModuleType:
        if name not in self._modules:
            spec = import_module(name).__spec__
            assert spec is not None
            module = self._modules[name] = module_from_spec(spec)
            # An import statement calls the `__import__` that it finds in its own module's builtins.
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
            (self._load if name == self._changed else _run_unchanged)(module)
        return self._modules[name]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        """Like `__import__`, but it gives the copies of the modules in `farcheck.impl`."""
        if not _is_copied(name):
            return builtins.__import__(name, globals, locals, fromlist, level)
        if not fromlist:
            raise ImportError(f"`import {name}` would reach the real package; write `from … import …`")
        module = self.module(name)
        for member in fromlist:
            if hasattr(module, "__path__") and find_spec(f"{name}.{member}"):
                setattr(module, member, self.module(f"{name}.{member}"))
        return module


def _is_copied(module_name: str) -> bool:
    return module_name == _PACKAGE or module_name.startswith(f"{_PACKAGE}.")


def _replace_target(module: ModuleType, fault: PlantedFault) -> None:
    *classes, name = fault.target.__qualname__.split(".")
    owner = reduce(getattr, classes, module)
    right = vars(owner).get(name)
    if not inspect.isfunction(right):
        raise LookupError(
            f"{fault.name}: {module.__name__} has no function or ordinary method {fault.target.__qualname__}"
        )

    @wraps(right)
    def wrong(*args: object, **kwargs: object) -> object:
        return fault.wrong(right, *args, **kwargs)

    setattr(owner, name, wrong)

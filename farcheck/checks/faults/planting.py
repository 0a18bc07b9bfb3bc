"""Import a private copy of farcheck.impl with one piece of its source replaced. The original is untouched."""

import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace

import farcheck
from farcheck.checks.faults.catalogue import PlantedFault
from farcheck.checks.protocol import FACTORIES

_ORIGINAL = "farcheck.impl"


class _Copier(MetaPathFinder, Loader):
    def __init__(self, fault: PlantedFault) -> None:
        self.fault, self.package = fault, "_farcheck_" + fault.name.replace("-", "_")

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname.partition(".")[0] != self.package:
            return None
        original = find_spec(fullname.replace(self.package, _ORIGINAL))
        assert original is not None
        is_package = original.submodule_search_locations is not None
        return ModuleSpec(fullname, self, origin=original.origin, is_package=is_package)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None and module.__spec__.origin is not None
        fault, path = self.fault, module.__spec__.origin
        source = Path(path).read_text(encoding="utf-8")
        if module.__name__ == f"{self.package}.{fault.module}":
            if (count := source.count(fault.right)) != 1:
                raise LookupError(
                    f"{fault.name}: {fault.module} holds {fault.right!r} {count} times, not once"
                )
            source = source.replace(fault.right, fault.wrong)
        exec(compile(source.replace(_ORIGINAL, self.package), path, "exec"), vars(module))


@cache
def planted(fault: PlantedFault) -> SimpleNamespace:
    """The protocol's members, from the faulty copy."""
    copier = _Copier(fault)
    sys.meta_path.insert(0, copier)
    try:
        homes = {
            name: getattr(farcheck, name).__module__.replace(_ORIGINAL, copier.package) for name in FACTORIES
        }
        import_module(f"{copier.package}.{fault.module}")
        return SimpleNamespace(**{name: getattr(import_module(home), name) for name, home in homes.items()})
    finally:
        sys.meta_path.remove(copier)

"""Find the object that `file.py:name` or `package.module:name` names. This runs the user's own code."""

import hashlib
import importlib
import sys
from functools import reduce
from pathlib import Path
from types import ModuleType

from farcheck.support.errors import InputError


def load_object(spec: str) -> object:
    """Import the module before the last colon of `spec`, and return the attribute named after it."""
    source, _, name = spec.rpartition(":")
    if not source or not name:
        raise InputError(f"{spec!r} is not of the form file.py:name or package.module:name")
    module = load_module(source)
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        known = ", ".join(key for key in vars(module) if not key.startswith("_")) or "nothing"
        raise InputError(f"{source} has no {name!r}; it defines {known}") from None


def load_module(source: str) -> ModuleType:
    """Import a `.py` file or a dotted module name.

    The file's folder, or for a module name the working directory, is added to the end of `sys.path`, so that
    the code can import its neighbours.
    """
    is_file = source.endswith(".py")
    if is_file and not Path(source).is_file():
        raise InputError(f"there is no file {source}")
    folder = str(Path(source).resolve().parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        return _run_file(Path(source).resolve()) if is_file else importlib.import_module(source)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"importing {source} failed: {type(error).__name__}: {error}") from error


def _run_file(path: Path) -> ModuleType:
    # The module's name is made from its path, so that a user's impl.py or torch.py hides no other module.
    name = f"_farcheck_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    module = ModuleType(name)
    module.__file__ = str(path)
    sys.modules[name] = module
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module

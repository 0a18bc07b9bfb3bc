"""Tell several sets of outliers from one, and give each a name."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from torch.utils.data import DataLoader, Dataset

from farcheck.impl.data.forms import by_usual_names, is_array
from farcheck.support.errors import InputError

_WHOLE_SETS = (str, os.PathLike, Dataset, DataLoader)


def outlier_sets(given: object) -> dict[str, object]:
    """Each set of outliers by its name. The sets are not read yet.

    Several sets come as a dict by name, or as a list of paths, Datasets or DataLoaders. A path may carry
    a name, as NAME=PATH. A list of arrays is the batches of one set.
    """
    if given is None:
        return {}
    if isinstance(given, Mapping) and not _is_one_batch(given):
        named = [(str(name), source) for name, source in given.items()]
    elif isinstance(given, list | tuple) and any(isinstance(item, _WHOLE_SETS) for item in given):
        named = [_named(source, f"outliers {place + 1}") for place, source in enumerate(given)]
    else:
        named = [_named(given, "outliers")]
    if not named:
        raise InputError("ood holds no data")
    names = [name for name, _ in named]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two sets of outliers are called {repeated[0]!r}; name each, as in NAME=DATA")
    return dict(named)


def _is_one_batch(fields: Mapping[object, object]) -> bool:
    """Whether this is a batch such as {"x": X, "y": y}: no other field could be inputs as well."""
    inputs, labels = by_usual_names(fields)
    if inputs is None or isinstance(inputs, _WHOLE_SETS):
        return False
    others = [value for value in fields.values() if value is not inputs and value is not labels]
    return not any(
        isinstance(value, _WHOLE_SETS) or (is_array(value) and np.shape(value)[1:] == np.shape(inputs)[1:])  # type: ignore[call-overload]
        for value in others
    )


def _named(source: object, default: str) -> tuple[str, object]:
    if not isinstance(source, str | os.PathLike):
        return default, source
    name, equals, rest = os.fspath(source).partition("=")
    if isinstance(source, str) and name and equals and rest and not Path(source).exists():
        return name, rest
    file = Path(source).name
    return file.rpartition(":")[2] if ":" in file else file.partition(".")[0] or default, source

"""Send each kind of data to its reader."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from farcheck.readers.arrays import read_numpy, read_tensors
from farcheck.readers.data import Data, Role
from farcheck.readers.models import call_factory
from farcheck.readers.objects import from_object
from farcheck.readers.tables.reader import TableOptions, read_table
from farcheck.support.errors import InputError
from farcheck.support.files import first_bytes
from farcheck.support.specs import load_object

_SPEC = re.compile(r"(.+\.py|\w+(\.\w+)*):\w+(\.\w+)*")


def read_data(source: object, role: Role, options: TableOptions, columns: Sequence[str] = ()) -> Data:
    """Read a file, `file.py:name`, or data in memory. `columns` are those of the training table."""
    if not isinstance(source, str | os.PathLike):
        return from_object(role, source, role)
    path = Path(source)
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv", ".tab", ".txt"):
        return read_table(path, role, options, columns)
    if suffix in (".npz", ".npy"):
        return read_numpy(path, role)
    if suffix in (".pt", ".pth", ".safetensors"):
        return read_tensors(path, role)
    if isinstance(source, str) and _SPEC.fullmatch(source):
        data = load_object(source)
        return from_object(source, call_factory(data, source) if callable(data) else data, role)
    first_bytes(path)
    raise InputError(f"cannot tell how to read {path}; data is .npz, .pt, .csv, .tsv or file.py:name")

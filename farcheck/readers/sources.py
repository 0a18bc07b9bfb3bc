"""Send each kind of data to its reader."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from farcheck.impl.data.frames import column_names
from farcheck.readers.arrays import read_numpy, read_numpy_pair, read_tensors
from farcheck.readers.data import Data, Role, ShapeTest
from farcheck.readers.images import read_images
from farcheck.readers.models import call_factory
from farcheck.readers.objects import from_object
from farcheck.readers.tables import binary
from farcheck.readers.tables.cells import Sheet
from farcheck.readers.tables.decoding import DECOMPRESSORS
from farcheck.readers.tables.reader import TableOptions, read_table
from farcheck.support.errors import InputError
from farcheck.support.files import first_bytes
from farcheck.support.specs import load_object

_SPEC = re.compile(r"(.+\.py|\w+(\.\w+)*):\w+(\.\w+)*")
_NUMPY_PAIR = re.compile(r"(.+\.npy),(.+\.npy)", re.IGNORECASE)
_TEXT_TABLES = (".csv", ".tsv", ".tab", ".txt")


def read_data(
    source: Any,
    role: Role,
    options: TableOptions,
    columns: Sequence[str] = (),
    fits: ShapeTest = lambda _: True,
    name: str | None = None,
) -> Data:
    """Read a file, a folder, `file.py:name`, or data in memory.

    `columns` are those of the training table. `fits` settles what the data leaves open, by asking the model.
    `name` stands for data in memory in messages, and is the role by default.
    """
    name = name or role
    if isinstance(source, str) and _SPEC.fullmatch(source) and not Path(source).exists():
        name, data = source, load_object(source)
        source = call_factory(data, name) if callable(data) else data
    elif isinstance(source, str | os.PathLike):
        return _read_path(Path(source), role, options, columns, fits)
    if column_names(source) and role != "ood":
        # A data frame on its own holds its labels in a column, as a file does.
        rows = [column_names(source), *source.to_numpy().tolist()]
        return read_table(binary.sheet_of_rows(Path(name), rows, True), role, options, columns, fits)
    return from_object(name, source, role, columns)


def _read_path(
    path: Path, role: Role, options: TableOptions, columns: Sequence[str], fits: ShapeTest
) -> Data:
    suffix = path.suffix.lower()
    if path.is_dir():
        return read_images(path, role, fits)
    if (path.with_suffix("").suffix.lower() if suffix in DECOMPRESSORS else suffix) in _TEXT_TABLES:
        return read_table(Sheet.read(path, options.encoding), role, options, columns, fits)
    if suffix in binary.READERS:
        return read_table(binary.READERS[suffix](path), role, options, columns, fits)
    if (pair := _NUMPY_PAIR.fullmatch(str(path))) and not path.exists():
        return read_numpy_pair(Path(pair[1]), Path(pair[2]), role)
    if suffix in (".npz", ".npy"):
        return read_numpy(path, role)
    if suffix in (".pt", ".pth", ".safetensors"):
        return read_tensors(path, role)
    first_bytes(path)
    raise InputError(
        f"cannot tell how to read {path}; data is .npz, .npy, .pt, .csv, .tsv, .xlsx, .parquet, "
        "a folder of images or file.py:name"
    )

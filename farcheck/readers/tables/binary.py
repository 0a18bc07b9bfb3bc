"""Read Excel and Parquet files, each with its usual library, as sheets of cells like those of a CSV file."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from farcheck.readers.tables.cells import Sheet
from farcheck.readers.tables.decoding import MAX_TABLE_BYTES
from farcheck.support.errors import InputError
from farcheck.support.files import first_bytes, refuse_large


def sheet_of_rows(
    path: Path, rows: Iterable[Iterable[object]], named: bool, notes: Iterable[str] = ()
) -> Sheet:
    """A sheet of Python values. `named` says that the first row is certain to be the header."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow(row)
        refuse_large(f"{path}, as text,", text.tell(), MAX_TABLE_BYTES)
    return Sheet(path, text.getvalue(), ",", tuple(notes), named)


def _read_workbook(path: Path) -> Sheet:
    """The first visible worksheet. A formula counts as the value that was saved with it."""
    with _reading(path, "an Excel workbook"), path.open("rb") as file:
        import openpyxl

        unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
        refuse_large(f"{path}, unpacked,", unpacked, MAX_TABLE_BYTES)
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
        first, *others = (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible")
        notes = [f"{path.name} has several sheets; the first, {first.title!r}, was read."] if others else []
        # Some programs record a sheet's size wrongly, which would cut it short.
        first.reset_dimensions()
        rows = list(first.values)
        width = max(map(len, rows), default=0)
        return sheet_of_rows(path, ([*row, *[None] * (width - len(row))] for row in rows), False, notes)


def _read_parquet(path: Path) -> Sheet:
    """All columns but those in which pandas stored its index."""
    with _reading(path, "a Parquet file"), path.open("rb") as file:
        from pyarrow import parquet

        table = parquet.ParquetFile(file)
        index = (table.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        names = [name for name in table.schema_arrow.names if name not in index]

        def rows() -> Iterator[Iterable[object]]:
            yield names
            for batch in table.iter_batches(batch_size=1024, columns=names):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

        return sheet_of_rows(path, rows(), True)


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    first_bytes(path, MAX_TABLE_BYTES)
    try:
        yield
    except InputError:
        raise
    except ImportError as error:
        raise InputError(
            f"reading {path} needs the package {error.name}; install it, or farcheck's extra `tables`"
        ) from error
    except Exception as error:
        # Damage surfaces as many kinds of exception, from zipfile, the XML parser and Arrow.
        raise InputError(f"{path} is truncated or damaged, or is not {kind}; save it again") from error


READERS: dict[str, Callable[[Path], Sheet]] = {
    ".xlsx": _read_workbook,
    ".xlsm": _read_workbook,
    ".parquet": _read_parquet,
    ".pq": _read_parquet,
}

"""Split a text file into rows of cells, whatever its encoding, line ends and separator."""

import codecs
import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from farcheck.readers.tables.numbers import is_number
from farcheck.support.errors import InputError
from farcheck.support.files import GIB, ZIP, first_bytes

MAX_TABLE_BYTES = GIB

_SEPARATORS = "\t;,| "
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


class Row(NamedTuple):
    """The cells of one row, and the number of the line on which it ends."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """A decoded file. Iterating gives its rows that are not blank, each cell stripped."""

    path: Path
    text: str
    separator: str
    encoding: str

    @classmethod
    def read(cls, path: Path) -> Self:
        """Decode the file, and take the separator that leaves the largest share of numbers."""
        text, encoding = _decode(path)
        sheets = [cls(path, text, separator, encoding) for separator in _SEPARATORS]
        return max(sheets, key=lambda sheet: sheet._fitness())

    def __iter__(self) -> Iterator[Row]:
        lines = (match[0] for match in _LINE.finditer(self.text))
        if self.separator == " ":
            lines = (line.strip() for line in lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        try:
            for raw in reader:
                cells = list(map(str.strip, raw))
                if any(cells):
                    yield Row(reader.line_num, cells)
        except csv.Error as error:
            raise InputError(
                f"{self.path}, line {reader.line_num}: {error}; look for a quote that is never closed"
            ) from error

    def _fitness(self) -> tuple[bool, float]:
        """A score for the separator: first whether it splits most rows, then how many cells are numbers."""
        try:
            rows = [row.cells[:_SAMPLE_CELLS] for row in islice(self, _SAMPLE_ROWS)]
        except InputError:
            return False, -1.0
        split = [[cell for cell in cells if cell] for cells in rows if len(cells) > 1]
        numbers = sum(sum(map(is_number, cells)) / max(1, len(cells)) for cells in split)
        return 2 * len(split) > len(rows), numbers


def _decode(path: Path) -> tuple[str, str]:
    """The file's text and the name of its encoding.

    A byte-order mark decides. Without one, many NUL bytes mean UTF-16, and anything else is UTF-8 or else
    Windows-1252. These are fixed rules because statistical detectors go wrong on tables, which hold little
    text: they pick other code pages, or take a file with a few control characters for binary.
    """
    start = first_bytes(path, MAX_TABLE_BYTES)
    if start.startswith((ZIP, b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook or an archive, not text; export it as CSV")
    encodings = [name for mark, name in _MARKS.items() if start.startswith(mark)][:1]
    if not encodings and start.count(0) > len(start) / 4:
        encodings = ["utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"]
    content = path.read_bytes()
    for encoding in encodings or ["utf-8", "cp1252"]:
        try:
            # A second byte-order mark and DOS's end-of-file mark are left by tools that append.
            text = content.decode(encoding).lstrip("\ufeff").rstrip("\x1a")
        except UnicodeDecodeError:
            continue
        if (at := text.find("\0")) >= 0:
            line = text.count("\n", 0, at) + 1
            raise InputError(
                f"{path}, line {line}: a NUL character, so this is not plain text; export it again"
            )
        return text, encoding
    raise InputError(
        f"{path} is truncated, or not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8 CSV"
    )

"""Split a text file into rows of cells, whatever its line ends and separator."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from farcheck.readers.tables.decoding import read_text
from farcheck.readers.tables.numbers import is_number
from farcheck.support.errors import InputError

_SEPARATORS = "\t;,| "
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Row(NamedTuple):
    """The cells of one row, and the number of the line on which it ends."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """A decoded file. Iterating gives its rows that are not blank, each cell stripped.

    `notes` tell of choices made in decoding it. `named` says that the first row is certain to be the header.
    """

    path: Path
    text: str
    separator: str
    notes: tuple[str, ...] = ()
    named: bool = False

    @classmethod
    def read(cls, path: Path, encoding: str | None) -> Self:
        """Decode the file, and take the separator that leaves the largest share of numbers."""
        text, notes = read_text(path, encoding)
        sheets = [cls(path, text, separator, tuple(notes)) for separator in _SEPARATORS]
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

"""Find a table's header among its first rows, and tell the label and the index from the features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from farcheck.impl.data.names import LABEL_NAMES, folded
from farcheck.readers.tables.cells import Row, Sheet
from farcheck.readers.tables.numbers import is_number
from farcheck.support.errors import InputError
from farcheck.support.text import quoted

MAX_TITLE_ROWS = 100

_INDEX_NAME = re.compile(
    r"|#|unnamed: \d+(\.\d+)?|level_0|index|idx|id|.*[ _]id|row|row[ _]?names?|no\.?|nr\.?"
)
_ENDS = {"first": 0, "last": -1}


@dataclass(frozen=True)
class Header:
    """The columns' names, and the line after which the data starts. Line 0 means that there is no header."""

    line: int
    names: list[str]


def find_header(sheet: Sheet, wanted: Sequence[str]) -> Header:
    """Find the header: the row with one of the `wanted` names, or else the last row above the numbers."""
    rows = list(islice(sheet, MAX_TITLE_ROWS + 2))
    if not rows:
        raise InputError(f"{sheet.path} has only blank lines")
    keys = {folded(name) for name in wanted if not is_number(name)}
    width = _filled(rows[-1]) if len(rows) < 3 else sorted(map(_filled, rows))[len(rows) * 3 // 4]
    first_data = next((at for at, row in enumerate(rows) if _is_data(row, width)), len(rows))
    # The labels may be "y" and "n". So a name that also occurs among the data does not identify the header.
    keys -= {folded(cell) for row in rows[first_data + 1 :] for cell in row.cells if not cell[:1].isdigit()}
    # A header may itself look like data, when the columns are named by wavelength or by position.
    for at, row in reversed(list(enumerate(rows[: first_data + 1]))):
        names = _names(row)
        if (_filled(row) > 1 and keys.intersection(map(folded, names))) or _counts_upwards(names):
            return _header(rows, at)
    if first_data == len(rows) > 1:
        return _header(rows, next(at for at, row in enumerate(rows) if _filled(row) >= width - 1))
    if first_data == 0:
        return Header(0, [f"column {place + 1}" for place in range(len(rows[0].cells))])
    if any(map(is_number, rows[first_data - 1].cells)):
        raise InputError(
            f"{sheet.path}, line {rows[first_data - 1].line}: this is neither a header nor a full row of data"
        )
    return _header(rows, first_data - 1)


def find_label(sheet: Sheet, header: Header, label: str | None) -> int | None:
    """The index of the label's column: the one that `label` names, or else the one with a usual name."""
    wanted = [folded(label)] if label is not None else LABEL_NAMES
    found = [place for place, name in enumerate(header.names) if folded(name) in wanted]
    exact = [place for place in found if header.names[place] == label]
    if len(exact or found) > 1:
        raise InputError(
            f"{sheet.path}: the label could be any of {quoted(header.names[place] for place in found)}; "
            "give it a name of its own and pass that as --label"
        )
    if not found and label in _ENDS:
        return range(len(header.names))[_ENDS[label]]
    return next(iter(exact or found), None)


def is_index(name: str, cells: Sequence[str]) -> bool:
    """Whether a column merely identifies the rows: it counts them, or has a name like id and no fractions."""
    if not _INDEX_NAME.fullmatch(folded(name)):
        return len(cells) >= 20 and _counts_upwards(cells)
    fractions = any(is_number(cell) and not re.fullmatch(r"\d+([.,]0*)?", cell) for cell in cells)
    # Concatenated frames repeat their index, but a `store_id` that repeats is a feature.
    return not fractions and (len(set(cells)) == len(cells) or not folded(name).endswith("id"))


def _header(rows: list[Row], at: int) -> Header:
    """The header made from row `at`."""
    names, below = _names(rows[at]), rows[at + 1 :]
    # R writes row names without a name above them.
    if below and all(len(row.cells) == len(names) + 1 for row in below):
        # An unquoted decimal comma also gives a row one cell too many, but only row names all differ.
        is_r = any(row.cells[-1] for row in below) and len({row.cells[0] for row in below}) == len(below)
        names = ["", *names] if is_r else names
    return Header(rows[at].line, names)


def _names(row: Row) -> list[str]:
    # numpy.savetxt writes its header as a comment.
    return [re.sub(r"^#\s+(?=\S)", "", row.cells[0]), *row.cells[1:]]


def _filled(row: Row) -> int:
    """The number of cells that are not empty."""
    return sum(map(bool, row.cells))


def _is_data(row: Row, width: int) -> bool:
    """Whether the row is as wide as the table, and holds numbers in about half of its cells or more."""
    numbers = sum(map(is_number, row.cells))
    return _filled(row) >= width and numbers >= max(1, (width - 2) / 2)


def _counts_upwards(cells: Sequence[str]) -> bool:
    """Whether the cells count upwards in steps of one, from 0 or 1."""
    filled = [cell for cell in cells if cell]
    if len(filled) < 3 or filled[0] not in ("0", "1") or not all(cell.isdecimal() for cell in filled):
        return False
    return all(len(second) < 20 and int(second) == int(first) + 1 for first, second in pairwise(filled))

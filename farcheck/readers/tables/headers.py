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

_UNNAMED = re.compile(r"|unnamed: \d+(\.\d+)?|level_0")
_INDEX_NAME = re.compile(rf"{_UNNAMED.pattern}|#|index|idx|id|.*[ _]id|row|row[ _]?names?|no\.?|nr\.?")
_ENDS = {"first": 1, "last": -1}
# A row of data with this many cells does not count upwards by chance.
_SURELY_NUMBERED = 10


@dataclass(frozen=True)
class Header:
    """The columns' names, and the line after which the data starts. Line 0 means that there is no header."""

    line: int
    names: list[str]


def find_header(sheet: Sheet, wanted: Sequence[str], present: bool | None) -> Header:
    """Find the header: the row with one of the `wanted` names, or else the last row above the numbers.

    `present` is the user's word on whether there is one.
    """
    rows = list(islice(sheet, MAX_TITLE_ROWS + 2))
    if not rows:
        raise InputError(f"{sheet.path} has only blank lines")
    no_header = Header(0, [f"column {place + 1}" for place in range(len(rows[0].cells))])
    if sheet.named:
        return Header(rows[0].line, rows[0].cells)
    if present is False:
        return no_header
    keys = {folded(name) for name in wanted if not is_number(name)}
    width = _filled(rows[-1]) if len(rows) < 3 else sorted(map(_filled, rows))[len(rows) * 3 // 4]
    first_data = next((at for at, row in enumerate(rows) if _is_data(row, width)), len(rows))
    # The labels may be "y" and "n". So a name that also occurs among the data does not identify the header.
    keys -= {folded(cell) for row in rows[first_data + 1 :] for cell in row.cells if not cell[:1].isdigit()}
    # A header may itself look like data, when the columns are named by wavelength or by position.
    for at, row in reversed(list(enumerate(rows[: first_data + 1]))):
        names = _names(row)
        if _filled(row) > 1 and keys.intersection(map(folded, names)):
            return _header(rows, at)
        if _counts_upwards(names):
            if at == 0 and not (present or set(wanted) & set(names)) and _could_be_data(row, rows[1:]):
                raise InputError(
                    f"{sheet.path}, line {row.line}: {quoted(names, 4)} could number the columns or be "
                    "a row of data; pass --header or --no-header"
                )
            return _header(rows, at)
    if first_data == len(rows) > 1:
        return _header(rows, next(at for at, row in enumerate(rows) if _filled(row) >= width - 1))
    if first_data == 0:
        return _header(rows, 0) if present else no_header
    if any(map(is_number, rows[first_data - 1].cells)):
        raise InputError(
            f"{sheet.path}, line {rows[first_data - 1].line}: this is neither a header nor a full row of data"
        )
    return _header(rows, first_data - 1)


def find_label(sheet: Sheet, header: Header, label: str | None, ignore: Sequence[str]) -> int | None:
    """The place of the label's column: the one that `label` names, or else the one with a usual name.

    The first or last column is counted without an index, empty columns and those in `ignore`.
    """
    wanted = [folded(label)] if label is not None else LABEL_NAMES
    found = [place for place, name in enumerate(header.names) if folded(name) in wanted]
    exact = [place for place in found if header.names[place] == label]
    if len(exact or found) > 1:
        raise InputError(
            f"{sheet.path}: the label could be any of {quoted(header.names[place] for place in found)}; "
            "give it a name of its own and pass that as --label"
        )
    if not found and label in _ENDS:
        places = range(len(header.names))[:: _ENDS[label]]
        return next((place for place in places if _could_be_labels(sheet, header, place, ignore)), None)
    return next(iter(exact or found), None)


def is_index(name: str, cells: Sequence[str]) -> bool:
    """Whether a column merely identifies the rows: it counts them, or has a name like id and no fractions."""
    if not _INDEX_NAME.fullmatch(folded(name)):
        return len(cells) >= 20 and _counts_upwards(cells)
    fractions = any(is_number(cell) and not re.fullmatch(r"\d+([.,]0*)?", cell) for cell in cells)
    # Concatenated frames repeat their index, but a `store_id` that repeats is a feature.
    return not fractions and (len(set(cells)) == len(cells) or not folded(name).endswith("id"))


def doubt_as_feature(name: str, cells: Sequence[str]) -> int | None:
    """How unlikely a feature a column is that `is_index` accepts: 0 if only its name is against it.

    It is None if the column cannot be a feature, since pandas made up its name or it holds no numbers.
    """
    if _UNNAMED.fullmatch(folded(name)) or not all(map(is_number, cells)):
        return None
    return (len(set(cells)) == len(cells)) + _counts_upwards(cells)


def _could_be_labels(sheet: Sheet, header: Header, place: int, ignore: Sequence[str]) -> bool:
    name = header.names[place]
    cells = [cell for line, row in sheet if line > header.line for cell in row[place : place + 1]]
    # Labels repeat. So a column that is merely named like an index, but has few values, may hold them.
    identifies_rows = is_index(name, cells) and 4 * len(set(cells)) > len(cells)
    return any(cells) and not identifies_rows and folded(name) not in map(folded, ignore)


def _could_be_data(row: Row, below: list[Row]) -> bool:
    """Whether a row that counts upwards is like those below: each column has a whole number there too."""
    if len(row.cells) >= _SURELY_NUMBERED or not all(row.cells):
        return False
    columns = zip(*(other.cells for other in below), strict=False)
    return all(any(re.fullmatch(r"[+-]?\d+", cell) for cell in column) for column in columns)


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

"""Read a table as people save it. What could be read in two ways is refused, with its line and column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from farcheck.impl.data import arguments
from farcheck.impl.data.names import LABEL_NAMES, folded
from farcheck.readers.data import Data, Role, ShapeTest
from farcheck.readers.tables import numbers
from farcheck.readers.tables.cells import Row, Sheet
from farcheck.readers.tables.headers import Header, doubt_as_feature, find_header, find_label, is_index
from farcheck.support.errors import InputError
from farcheck.support.progress import track
from farcheck.support.text import quoted

_INDEX_PLACES = 3
_MOST_NOTES = 10
_QUANTITY = re.compile(r"\W{0,2}\d[\d.,]* ?\D{0,4}")


@dataclass(frozen=True)
class TableOptions:
    """The user's choices, under the names of `fc.audit`'s arguments. None leaves a choice to the reader."""

    label: str | None = None
    ignore: tuple[str, ...] = ()
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None

    def __post_init__(self) -> None:
        if self.decimal is not None:
            arguments.choice("decimal", self.decimal, (".", ","))
        if not isinstance(self.header, bool | None):
            raise InputError(f"header must be True, False or None, not {self.header!r}")
        try:
            "text".encode(self.encoding or "utf-8")
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"there is no encoding {self.encoding!r}; name one such as cp1251 or gbk"
            ) from None


def read_table(
    sheet: Sheet, role: Role, options: TableOptions, columns: Sequence[str], fits: ShapeTest
) -> Data:
    """Read a table. Given the training table's `columns`, take those, in that order."""
    path = sheet.path
    wanted = [*([options.label] if options.label else LABEL_NAMES), *columns]
    header = find_header(sheet, wanted, options.header)
    if not next((row for row in sheet if row.line > header.line), None):
        raise InputError(f"{path} has a header but no rows of data")
    label = find_label(sheet, header, options.label, options.ignore)
    if role == "ood":
        # Outliers need no label. So a column counts as the label only if it is not needed as a feature.
        names = header.names
        if label is not None and (len(names) == len(columns) or names[label] in columns):
            label = None
    elif label is None:
        raise InputError(_no_label_message(sheet, header, options.label))
    features, notes = _features(sheet, header, label, options, columns, role, fits)
    by_place = role == "ood" and options.label in ("first", "last") and not (columns and header.line)
    if by_place and label is not None and not fits((len(features),)):
        features, notes = _features(sheet, header, None, options, columns, role, fits)
    inputs = _numbers(sheet, header, features, options.decimal)
    labels = None if role == "ood" or label is None else _labels(sheet, header, label)
    if header.line == 0:
        notes.append(f"{path.name} has no header, so its first line was read as data.")
    elif label is not None and role != "ood" and folded(header.names[label]) != folded(options.label or ""):
        notes.append(f"The column {header.names[label]!r} was taken as the labels; --label names another.")
    named = tuple(header.names[place] for place in features) if header.line else ()
    return Data(str(path), torch.from_numpy(inputs), labels, named, (*notes, *sheet.notes), is_table=True)


def _no_label_message(sheet: Sheet, header: Header, label: str | None) -> str:
    """The message for a table in which no label column was found."""
    if header.line == 0:
        return f"{sheet.path} has no header row; add one, or pass --label first or --label last"
    problem = "has no column with a usual name for labels" if label is None else f"has no column {label!r}"
    ends = header.names if len(header.names) <= 8 else [*header.names[:4], "…", *header.names[-3:]]
    message = f"{sheet.path} {problem}; line {header.line} has {quoted(ends)}. Name one with --label"
    return ". ".join([message, *sheet.notes])


def _body(sheet: Sheet, header: Header) -> Iterator[Row]:
    """The rows below the header, each as wide as it."""
    width = len(header.names)
    named = max((place + 1 for place, name in enumerate(header.names) if name), default=0)
    for line, cells in sheet:
        if line <= header.line:
            continue
        if len(cells) < named or any(cells[width:]):
            cause = "the file is cut short, or this is no row of data"
            if len(cells) > width:
                cause = "a value that holds the separator, such as a decimal comma, needs quotes"
            raise InputError(
                f"{sheet.path}, line {line}: {len(cells)} cells where {named} are expected, "
                f"starting {quoted(cells, 3)}; {cause}"
            )
        yield Row(line, cells + [""] * (width - len(cells)))


def _features(
    sheet: Sheet,
    header: Header,
    label: int | None,
    options: TableOptions,
    columns: Sequence[str],
    role: Role,
    fits: ShapeTest,
) -> tuple[list[int], list[str]]:
    """The places of the feature columns, and notes on the columns left out."""
    keys = [folded(name) for name in header.names]
    if role == "train" and (unknown := [name for name in options.ignore if folded(name) not in keys]):
        raise InputError(f"{sheet.path} has no column {quoted(unknown)} to ignore")
    ignored = set(map(folded, options.ignore))
    places = [place for place, key in enumerate(keys) if place != label and key not in ignored]
    if columns and header.line:
        kept = _same_columns(sheet, header, places, columns)
        reasons = {place: "not in the training table" for place in set(places) - set(kept) if keys[place]}
    else:
        reasons = _columns_to_leave_out(sheet, header, places, fits)
        kept = [place for place in places if place not in reasons]
    if not kept:
        raise InputError(f"{sheet.path} has no columns of numbers besides the label")
    notes = [
        f"{sheet.path.name}: column {header.names[place] or place + 1!r} was left out ({reason})."
        for place, reason in sorted(reasons.items())
        if header.names[place] or reason == "an index"
    ]
    return kept, notes[:_MOST_NOTES]


def _columns_to_leave_out(sheet: Sheet, header: Header, places: list[int], fits: ShapeTest) -> dict[int, str]:
    """The columns that cannot be features, each with the reason.

    A column that looks like an index is kept if the model needs that many columns.
    """
    first = next(_body(sheet, header))
    ends = {*places[:_INDEX_PLACES], *places[-1:]}
    doubtful: dict[int, list[str]] = {
        place: [] for place in places if place in ends or not numbers.is_number(first.cells[place])
    }
    for row in _body(sheet, header):
        for place, cells in doubtful.items():
            cells.append(row.cells[place])
    reasons = {place: "an index" for place, cells in doubtful.items() if is_index(header.names[place], cells)}
    # A column of values such as 12% or 3 kg is a feature. It is kept, so that the user is told to fix it.
    words = [place for place, cells in doubtful.items() if not any(map(_QUANTITY.fullmatch, cells))]
    doubts = {place: doubt_as_feature(header.names[place], doubtful[place]) for place in reasons}
    reasons |= {p: "no numbers" for p in words if not any(map(numbers.is_number, doubtful[p]))}
    spare = {place: doubt for place, doubt in doubts.items() if doubt is not None}
    needed = _needed_after_all(sheet, header, spare, len(places) - len(reasons), fits)
    return {place: reason for place, reason in reasons.items() if place not in needed}


def _needed_after_all(
    sheet: Sheet, header: Header, spare: dict[int, int], width: int, fits: ShapeTest
) -> list[int]:
    """Those of the `spare` columns that the model needs besides `width` others, the least doubtful first."""
    ranked = sorted(spare, key=spare.__getitem__)
    count = next((count for count in range(len(ranked) + 1) if fits((width + count,))), 0) if spare else 0
    if 0 < count < len(ranked) and spare[ranked[count - 1]] == spare[ranked[count]]:
        raise InputError(
            f"{sheet.path}: the model needs {count} of the columns {quoted(header.names[p] for p in spare)}, "
            "which all look like an index; leave out the others with --ignore"
        )
    return ranked[:count]


def _same_columns(sheet: Sheet, header: Header, places: list[int], columns: Sequence[str]) -> list[int]:
    """The places of the training table's `columns` in this table, in the training table's order."""
    available: dict[str, list[int]] = {}
    for place in places:
        available.setdefault(folded(header.names[place]), []).append(place)
    kept = []
    for name in columns:
        if not (candidates := available.get(folded(name))):
            raise InputError(f"{sheet.path} lacks the training table's column {name!r}")
        kept.append(min(candidates, key=lambda place: header.names[place] != name))
        candidates.remove(kept[-1])
    return kept


def _numbers(sheet: Sheet, header: Header, places: list[int], decimal: str | None) -> NDArray[np.float64]:
    """The values in the columns at `places`. A cell that is not clearly one number is refused."""

    def rows() -> Iterator[Row]:
        return (Row(line, [cells[place] for place in places]) for line, cells in _body(sheet, header))

    commas_only_separate = sheet.separator == "," and '"' not in sheet.text
    mark = decimal or ("." if commas_only_separate else numbers.decimal_mark(row.cells for row in rows()))
    if mark is None and sheet.separator != ";":
        mark = "."

    def value(cell: str, line: int, place: int) -> float:
        parsed = numbers.parse(cell, mark or ".")
        # Columns may differ in origin, so 1.234 is doubtful even if other cells have decimal commas.
        doubtful = decimal is None and numbers.is_ambiguous(cell) and (mark is None or mark not in cell)
        if parsed is not None and not doubtful:
            return parsed
        if doubtful:
            problem = (
                f"the mark in {cell!r} could be decimal or group thousands; pass --decimal . or --decimal ,"
            )
        elif numbers.is_number(cell):
            problem = f"{cell!r} does not use the table's decimal mark {mark!r}; use one mark throughout"
        else:
            what = f"{cell[:60]!r} is not a finite number" if cell else "the cell is empty"
            problem = f"{what}; mend or remove the row, or leave the column out with --ignore"
        raise InputError(f"{sheet.path}, line {line}, column {header.names[place] or place + 1!r}: {problem}")

    values = (
        numbers.parse_plain(cells, mark) or [value(c, line, p) for c, p in zip(cells, places, strict=True)]
        for line, cells in track(rows(), f"Reading {sheet.path.name}")
    )
    return np.fromiter(values, dtype=np.dtype((np.float64, (len(places),))))


def _labels(sheet: Sheet, header: Header, place: int) -> NDArray[np.str_]:
    labels = []
    for line, cells in _body(sheet, header):
        if not cells[place] or len(cells[place]) > 200:
            problem = (
                "is over 200 characters long; look for an unclosed quote" if cells[place] else "is empty"
            )
            raise InputError(f"{sheet.path}, line {line}: the label in {header.names[place]!r} {problem}")
        labels.append(cells[place])
    return np.array(labels)

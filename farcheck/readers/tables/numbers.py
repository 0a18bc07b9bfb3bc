"""Numbers as spreadsheets write them: 1234.5, 1234,5, 1,234.5, 1.234,5 and 1 234,5."""

import re
import unicodedata
from collections.abc import Iterable

_OTHER = {".": ",", ",": "."}
_TRUTH = {"true": 1.0, "false": 0.0}
_FORMS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|\d+)"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in _OTHER.items()
}


def parse(cell: str, mark: str) -> float | None:
    """The value of `cell` where `mark` is the decimal mark, or None if it is no number."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if not _FORMS[mark].fullmatch(text):
        return _TRUTH.get(text.lower())
    return float(re.sub(f"[{_OTHER[mark]} '’]", "", text).replace(mark, "."))


def is_number(cell: str) -> bool:
    """Whether `cell` is a number with either decimal mark."""
    return any(parse(cell, mark) is not None for mark in _FORMS)


def is_ambiguous(cell: str) -> bool:
    """Whether the two decimal marks give two values, as for 1,234."""
    return len({parse(cell, mark) for mark in _FORMS} - {None}) == 2


def decimal_mark(rows: Iterable[list[str]]) -> str | None:
    """The mark of the first cell that only one mark can read, if there is such a cell."""
    for cells in rows:
        joined = "".join(cells)
        for cell in cells if "." in joined or "," in joined else ():
            marks = [mark for mark in _FORMS if parse(cell, mark) is not None]
            if len(marks) == 1:
                return marks[0]
    return None


def parse_plain(cells: list[str], mark: str | None) -> list[float] | None:
    """Parse a row quickly if it has no grouped digits or words. Otherwise return None, and use `parse`."""
    joined = "".join(cells)
    if any(character in joined for character in "_nN" + (_OTHER[mark] if mark else ".,")):
        return None
    try:
        return list(map(float, [cell.replace(",", ".") for cell in cells] if mark == "," else cells))
    except ValueError:
        return None

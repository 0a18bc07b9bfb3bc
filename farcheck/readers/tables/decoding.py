"""Turn a table's file into text, whatever its compression and encoding."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from io import BufferedIOBase
from itertools import islice
from pathlib import Path

import chardet

from farcheck.support.errors import InputError
from farcheck.support.files import GIB, ZIP, first_bytes, refuse_large
from farcheck.support.text import quoted

MAX_TABLE_BYTES = GIB
DECOMPRESSORS: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}

# What spreadsheets save in. A table holds so little text that a choice among all encodings often goes wrong.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "gb18030", "big5", "cp932", "cp949")
# A cell that is not plain ASCII. Numbers, and labels that repeat in every row, look like no language at all.
_TELLING_CELL = re.compile(rb"(?<![^,;\t\r\n])[^,;\t\r\n\0\x80-\xff]*+[\0\x80-\xff][^,;\t\r\n]*")
_SAMPLE_CELLS = 2000


def read_text(path: Path, code_page: str | None) -> tuple[str, list[str]]:
    """The file's text, and a note if its code page was guessed. `code_page` is for files not in Unicode."""
    content = _unpacked(path)
    if content.startswith((ZIP, b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook or an archive, not text; save it as .xlsx or as CSV")
    cells = dict.fromkeys(match[0] for match in islice(_TELLING_CELL.finditer(content), _SAMPLE_CELLS))
    found = chardet.detect(b" ".join(cells), include_encodings=_UNICODE + _CODE_PAGES, compat_names=False)
    encoding = found["encoding"] if found["encoding"] in _UNICODE else code_page or found["encoding"]
    if encoding is None:
        raise InputError(f"{path} holds NUL or control characters, so it is not plain text; export it again")
    try:
        # A second byte-order mark and DOS's end-of-file mark are left by tools that append.
        text = content.decode(encoding).lstrip("\ufeff").rstrip("\x1a")
    except UnicodeError as error:
        raise InputError(
            f"{path} is truncated, or not text in {encoding}; name its encoding with --encoding"
        ) from error
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise InputError(f"{path}, line {line}: a NUL character, so this is not plain text; export it again")
    if encoding in _UNICODE or code_page:
        return text, []
    words = quoted((cell.decode(encoding, "replace") for cell in cells), 3)
    return text, [
        f"{path.name} is not UTF-8, and was read as {encoding} ({words}); --encoding names another."
    ]


def _unpacked(path: Path) -> bytes:
    decompressor = DECOMPRESSORS.get(path.suffix.lower())
    first_bytes(path, MAX_TABLE_BYTES, compressed=decompressor is not None)
    if decompressor is None:
        return path.read_bytes()
    try:
        with decompressor(path) as file:
            content = file.read(MAX_TABLE_BYTES + 1)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path} is truncated, or not compressed as its name says ({error})") from error
    refuse_large(f"{path}, unpacked,", len(content), MAX_TABLE_BYTES)
    return content

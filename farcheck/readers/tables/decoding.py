"""Turn a table's file into text, whatever its compression and encoding."""

import bz2
import codecs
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

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# What spreadsheets save in. A table holds so little text that a choice among all encodings often goes wrong.
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "gb18030", "big5", "cp932", "cp949")
_CELL = re.compile(rb"[^,;\t\r\n]+")
_SAMPLE_CELLS = 2000


def read_text(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """The file's text, and a note if its encoding had to be guessed. The user's `encoding` counts first."""
    content = _unpacked(path)
    if content.startswith((ZIP, b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook or an archive, not text; save it as .xlsx or as CSV")
    notes = []
    # Of several tables only some may be in the user's code page, and Unicode can be told for certain.
    chosen = _unicode_encoding(content) or encoding
    try:
        if chosen is None:
            cells = (match[0] for match in _CELL.finditer(content) if not match[0].isascii())
            # A label that repeats in every row would look like no language at all.
            sample = dict.fromkeys(islice(cells, _SAMPLE_CELLS))
            chosen = chardet.detect(b" ".join(sample), include_encodings=_CODE_PAGES)["encoding"] or "utf-8"
            words = quoted((cell.decode(chosen, "replace") for cell in sample), 3)
            notes = [
                f"{path.name} is not UTF-8, and was read as {chosen} ({words}); --encoding names another."
            ]
        # A second byte-order mark and DOS's end-of-file mark are left by tools that append.
        text = content.decode(chosen).lstrip("\ufeff").rstrip("\x1a")
    except UnicodeError as error:
        raise InputError(
            f"{path} is truncated, or not text in {chosen}; name its encoding with --encoding"
        ) from error
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise InputError(f"{path}, line {line}: a NUL character, so this is not plain text; export it again")
    return text, notes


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


def _unicode_encoding(content: bytes) -> str | None:
    """A byte-order mark decides. Without one, many NUL bytes mean UTF-16, and valid UTF-8 means UTF-8."""
    start = content[:4096]
    if marked := [name for mark, name in _MARKS.items() if start.startswith(mark)]:
        return marked[0]
    if start.count(0) > len(start) / 4:
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    try:
        content.decode()
    except UnicodeDecodeError:
        return None
    return "utf-8"

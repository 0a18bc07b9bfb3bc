"""Open a user's file, and say plainly when it is missing, empty or not what its name claims."""

from pathlib import Path

from farcheck.support.errors import InputError

GIB = 1 << 30
MAX_BYTES = 8 * GIB
ZIP = b"PK\x03\x04"
_GZIP = b"\x1f\x8b\x08"

# How files start that people mistake for their data, and what to tell them.
_MISTAKEN_FILES = {
    b"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`",
    b"<!doctype html": "a web page; download the file again",
    b"<html": "a web page; download the file again",
    _GZIP: "compressed with gzip; unpack it first",
}


def first_bytes(path: Path, limit: int = MAX_BYTES, *, compressed: bool = False) -> bytes:
    """The start of the file, after checking that it exists and holds between 1 and `limit` bytes.

    With `compressed`, the caller can unpack gzip.
    """
    try:
        if not path.exists():
            raise InputError(f"there is no file {path}")
        if not path.is_file():
            raise InputError(f"{path} is not a regular file; name a file, not a folder or a pipe")
        refuse_large(str(path), path.stat().st_size, limit)
        with path.open("rb") as file:
            start = file.read(4096)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if not start:
        raise InputError(f"{path} is empty; save or copy it again")
    for signature, what in _MISTAKEN_FILES.items():
        if start.lstrip().lower().startswith(signature) and not (compressed and signature == _GZIP):
            raise InputError(f"{path} is {what}")
    return start


def refuse_large(source: str, size: int, limit: int = MAX_BYTES) -> None:
    """Raise `InputError` if `size` bytes exceed `limit`. There is a limit because data is held in memory."""
    if size > limit:
        raise InputError(f"{source} holds more than the limit of {limit / GIB:g} GiB; use a smaller part")

"""Write a folder of results whole or not at all, and never touch a file that farcheck did not write."""

import json
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from farcheck.support.errors import InputError

SCHEMA = 1
MANIFEST = ".farcheck-files.json"


def to_json(fields: Mapping[str, object]) -> str:
    """A versioned JSON document. NaN and infinity are not JSON, so they raise."""
    return json.dumps({"schema": SCHEMA, **fields}, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty folder to write in; if the block ends well, its files replace the last run's.

    The folder's fitness is checked on entry, so wrap the long computation too.
    """
    created = not folder.exists()
    _refuse_foreign(folder, ["README.md"], _written_before(folder))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".farcheck-", dir=folder))
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error
    try:
        (scratch / "new").mkdir()
        yield scratch / "new"
        _publish(scratch / "new", scratch / "old", folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        if created:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty temporary file beside `path`, which takes the place of `path` if the block succeeds.

    If anything fails, `path` is as it was and the temporary file is removed. An `OSError` is passed on, for
    the caller to explain. The result has the permissions of any new file, even if the writer changed them.
    """
    temporary = path.parent / f".farcheck-{secrets.token_hex(8)}"
    temporary.touch(exist_ok=False)
    try:
        permissions = temporary.stat().st_mode
        yield temporary
        temporary.chmod(permissions)
        temporary.replace(path)
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write `files`, keyed by relative path, under `folder`. Use it inside `staged`."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def _written_before(folder: Path) -> set[str]:
    manifest = folder / MANIFEST
    if not manifest.is_file():
        return set()
    try:
        record = json.loads(manifest.read_bytes())
        schema, names = record["schema"], {str(name) for name in record["files"]}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{manifest} is damaged; choose another output folder") from error
    if schema != SCHEMA:
        raise InputError(f"{manifest} has format {schema!r}, not {SCHEMA}; upgrade farcheck")
    return {name for name in names if (folder / name).resolve().is_relative_to(folder.resolve())}


def _refuse_foreign(folder: Path, names: list[str], ours: set[str]) -> None:
    for name in names:
        path = folder / name
        if path.is_dir() or (path.exists() and name not in ours):
            raise InputError(f"{path} was not written by farcheck; move it or choose another output folder")


def _publish(new: Path, old: Path, folder: Path) -> None:
    names = sorted(path.relative_to(new).as_posix() for path in new.rglob("*") if path.is_file())
    ours = _written_before(folder)
    _refuse_foreign(folder, names, ours)
    write_files(new, {MANIFEST: to_json({"files": names})})
    moves = [(folder / name, old / name) for name in [*ours, MANIFEST] if (folder / name).is_file()]
    moves += [(new / name, folder / name) for name in [MANIFEST, *names]]
    begun: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.replace(target)
    except BaseException as error:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        if isinstance(error, OSError):
            raise InputError(f"cannot write in {folder}: {error.strerror}") from error
        raise

"""Write results whole or not at all. In a folder of results, never touch a file that is not farcheck's."""

import json
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from farcheck.support.errors import InputError

SCHEMA = 1
"""The version of the format of farcheck's JSON files."""
MANIFEST = ".farcheck-files.json"
"""The file in each folder of results that lists what farcheck wrote there."""


def to_json(fields: Mapping[str, object]) -> str:
    """A versioned JSON document. NaN and infinity are not JSON, so they raise."""
    return json.dumps({"schema": SCHEMA, **fields}, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty folder to write in; if the block succeeds, its files replace the last run's.

    An unusable `folder` is refused on entry. So put the long computation inside the block too, and the user
    hears of the problem before waiting for it.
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
    """The files that the last run wrote, according to its manifest. Names outside `folder` are ignored."""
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
    """Raise if writing any of `names` would replace something that is not among `ours`."""
    for name in names:
        path = folder / name
        if path.is_dir() or (path.exists() and name not in ours):
            raise InputError(f"{path} was not written by farcheck; move it or choose another output folder")


def _publish(new: Path, old: Path, folder: Path) -> None:
    """Move the last run's files out to `old`, and those of `new` in. A failure undoes every move."""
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

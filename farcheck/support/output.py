"""Write results whole or not at all. In a folder of results, touch only the same command's files."""

import json
import secrets
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import SoftFileLock, Timeout

from farcheck.support.errors import InputError

SCHEMA = 1
"""The version of the format of farcheck's JSON files."""
MANIFEST = ".farcheck-files.json"
"""The file in each folder of results that lists what farcheck wrote there, and which command did."""
LOCK = ".farcheck-lock"
"""This file exists only while a run reads the manifest or moves its results into the folder."""
LOCK_WAIT_SECONDS = 60

_COMMAND_BY_FILE = {
    "answer.json": "prove",
    "audit.json": "audit",
    "experiments.json": "reproduce",
    "results.json": "verify",
    "trust.json": "trust",
}
"""For a manifest that names no command: the file by which each command's report is known."""


@dataclass(frozen=True)
class _FolderContents:
    """The files that the last run left in a folder, and the command that wrote them, if that is known."""

    files: frozenset[str] = frozenset()
    command: str | None = None


def to_json(fields: Mapping[str, object]) -> str:
    """A versioned JSON document. NaN and infinity are not JSON, so they raise."""
    return json.dumps({"schema": SCHEMA, **fields}, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


@contextmanager
def staged(folder: Path, command: str | None = None) -> Iterator[Path]:
    """Yield an empty folder to write in; if the block succeeds, its files replace the last run's.

    An unusable `folder`, such as one that holds another command's report, is refused on entry. So put the
    long computation inside the block too, and the user hears of the problem before waiting for it. If two
    runs of one command write to a folder at once, it ends up with all the files of the one that ends last.

    Args:
        folder: Where the results belong. It is created if need be.
        command: The command that writes, such as "verify". If it is left out, it is told from the files
            written, and so another command's report is refused only when the block ends.
    """
    created = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".farcheck-", dir=folder))
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error
    try:
        with _locked(folder):
            before = _written_before(folder)
            if command is not None:
                _refuse_other_command(folder, command, before)
            _refuse_foreign(folder, ["README.md"], before.files)
        (scratch / "new").mkdir()
        yield scratch / "new"
        with _locked(folder):
            _publish(scratch / "new", scratch / "old", folder, command)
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


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep every other thread and process from changing the folder's results during the block."""
    # Unlike the system's own locks, a soft lock leaves no file behind, and works on network file systems.
    lock = SoftFileLock(folder / LOCK)
    try:
        lock.acquire(timeout=LOCK_WAIT_SECONDS, poll_interval=0.002)
    except Timeout:
        raise InputError(
            f"another run is writing in {folder}; if none is running, delete {folder / LOCK}"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def _written_before(folder: Path) -> _FolderContents:
    """What is left of the last run, according to its manifest. Names outside `folder` are ignored."""
    manifest = folder / MANIFEST
    if not manifest.is_file():
        return _FolderContents()
    try:
        record = json.loads(manifest.read_bytes())
        schema, names = record["schema"], {str(name) for name in record["files"]}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{manifest} is damaged; choose another output folder") from error
    if schema != SCHEMA:
        raise InputError(f"{manifest} has format {schema!r}, not {SCHEMA}; upgrade farcheck")
    inside = (name for name in names if (folder / name).resolve().is_relative_to(folder.resolve()))
    remaining = frozenset(name for name in inside if (folder / name).is_file())
    return _FolderContents(remaining, record.get("command") or _command_that_writes(names))


def _command_that_writes(names: Collection[str]) -> str | None:
    """The command whose report has these files, or None if they are no command's."""
    if names and all(name.endswith(".smt2") for name in names):
        return "trust --smtlib"
    return next((command for name, command in _COMMAND_BY_FILE.items() if name in names), None)


def _refuse_other_command(folder: Path, command: str | None, before: _FolderContents) -> None:
    if before.files and before.command != command:
        writer = "another program" if before.command is None else f"`farcheck {before.command}`"
        raise InputError(f"{folder} holds a report of {writer}; move it or choose another output folder")


def _refuse_foreign(folder: Path, names: list[str], ours: Collection[str]) -> None:
    """Raise if writing any of `names` would replace something that is not among `ours`."""
    for name in names:
        path = folder / name
        if path.is_dir() or (path.exists() and name not in ours):
            raise InputError(f"{path} was not written by farcheck; move it or choose another output folder")


def _publish(new: Path, old: Path, folder: Path, command: str | None) -> None:
    """Move the last run's files out to `old`, and those of `new` in. A failure undoes every move."""
    names = sorted(path.relative_to(new).as_posix() for path in new.rglob("*") if path.is_file())
    before, command = _written_before(folder), command or _command_that_writes(names)
    _refuse_other_command(folder, command, before)
    _refuse_foreign(folder, names, before.files)
    write_files(new, {MANIFEST: to_json({"command": command, "files": names})})
    moves = [(folder / name, old / name) for name in [*before.files, MANIFEST] if (folder / name).is_file()]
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

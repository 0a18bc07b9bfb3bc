import json
from pathlib import Path

import pytest

from farcheck.support.errors import InputError
from farcheck.support.output import MANIFEST, replacing, staged, to_json, write_files

FIRST = {"README.md": "first", "claims/old.md": "old"}
SECOND = {"README.md": "second", "new.md": "new"}


def publish(folder, files):
    with staged(folder) as scratch:
        write_files(scratch, files)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_run_replaces_its_own_files_and_leaves_the_users(tmp_path):
    publish(tmp_path, FIRST)
    (tmp_path / "claims/notes.md").write_text("mine")
    publish(tmp_path, SECOND)
    assert contents(tmp_path) == {**SECOND, "claims/notes.md": "mine"}


@pytest.mark.parametrize("name", ["README.md", "new.md"])
def test_a_users_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="was not written by farcheck"):
        publish(tmp_path, SECOND)
    assert contents(tmp_path) == {name: "mine"}


@pytest.mark.parametrize("moves", range(6))
def test_an_interruption_at_any_move_leaves_the_last_run_whole(tmp_path, monkeypatch, moves):
    publish(tmp_path, FIRST)
    replace, count = Path.replace, iter(range(100))

    def interrupted(source, target):
        if next(count) == moves:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        publish(tmp_path, SECOND)
    assert contents(tmp_path) == FIRST
    assert json.loads((tmp_path / MANIFEST).read_text())["files"] == sorted(FIRST)


def test_a_failed_first_run_leaves_no_folder(tmp_path):
    with pytest.raises(ZeroDivisionError), staged(tmp_path / "out") as scratch:
        write_files(scratch, {"README.md": str(1 / 0)})
    assert not list(tmp_path.iterdir())


def test_a_manifest_cannot_remove_files_outside_its_folder(tmp_path):
    write_files(tmp_path, {"mine.txt": "mine", f"out/{MANIFEST}": to_json({"files": ["../mine.txt"]})})
    publish(tmp_path / "out", FIRST)
    assert (tmp_path / "mine.txt").read_text() == "mine"


@pytest.mark.parametrize(("text", "cause"), [("{", "damaged"), ('{"schema": 2, "files": []}', "upgrade")])
def test_an_unreadable_manifest_is_refused(tmp_path, text, cause):
    (tmp_path / MANIFEST).write_text(text)
    with pytest.raises(InputError, match=cause):
        publish(tmp_path, FIRST)


def test_a_file_is_no_output_folder(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="cannot write in"):
        publish(tmp_path / "out", FIRST)


def test_json_is_versioned_and_strict():
    assert json.loads(to_json({"δ": 1})) == {"schema": 1, "δ": 1}
    with pytest.raises(ValueError, match="not JSON compliant"):
        to_json({"value": float("nan")})


def test_a_file_is_replaced_only_when_it_is_complete(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    usual = path.stat().st_mode
    with replacing(path) as temporary:
        temporary.write_bytes(b"new")
        temporary.chmod(0o600)
        assert path.read_bytes() == b"old"
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", usual)
    assert list(tmp_path.iterdir()) == [path]


def test_an_interrupted_replacement_leaves_nothing_behind(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as temporary:
        temporary.write_bytes(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_in_the_way_is_not_replaced(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(OSError), replacing(tmp_path / "folder") as temporary:
        temporary.write_bytes(b"new")
    assert list(tmp_path.iterdir()) == [tmp_path / "folder"]

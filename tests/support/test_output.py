import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import SoftFileLock

from farcheck.cli import commands
from farcheck.support import output
from farcheck.support.errors import InputError
from farcheck.support.output import LOCK, MANIFEST, replacing, staged, to_json, write_files

FIRST = {"README.md": "first", "claims/old.md": "old"}
SECOND = {"README.md": "second", "new.md": "new"}


def publish(folder, files, command=None):
    with staged(folder, command) as scratch:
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


REPORTS = {
    "prove": ["README.md", "answer.json"],
    "verify": ["README.md", "claims/a.md", "results.json"],
    "audit": ["README.md", "audit.json", "predictor.safetensors"],
    "reproduce": ["README.md", "clusters.png", "experiments.json"],
    "trust": ["README.md", "trust.json"],
    "trust --smtlib": ["a/1.smt2", "a/2.smt2"],
}


@pytest.mark.parametrize("manifest_names_it", [True, False])
@pytest.mark.parametrize("first", REPORTS)
def test_a_report_is_replaced_only_by_its_own_command(tmp_path, first, manifest_names_it):
    old, new = (dict.fromkeys(REPORTS[first], text) for text in ("old", "new"))
    publish(tmp_path, old, first)
    if not manifest_names_it:
        write_files(tmp_path, {MANIFEST: to_json({"files": REPORTS[first]})})
    for second in REPORTS.keys() - {first}:
        with pytest.raises(InputError, match=f"`farcheck {first}`"), staged(tmp_path, second):
            pytest.fail("the work began")
        with pytest.raises(InputError, match=f"`farcheck {first}`"):
            publish(tmp_path, dict.fromkeys(REPORTS[second], "new"))
    assert contents(tmp_path) == old
    publish(tmp_path, new, first)
    assert contents(tmp_path) == new


@pytest.mark.parametrize(
    "arguments",
    [
        ["prove", "x^2 >= 0", "--out"],
        ["verify", "--out"],
        ["trust", "--quick", "--out"],
        ["trust", "--quick", "--smtlib"],
        ["reproduce", "--quick", "--out"],
    ],
    ids=" ".join,
)
def test_no_command_deletes_a_report_of_unknown_origin(tmp_path, arguments):
    publish(tmp_path, FIRST)
    result = CliRunner().invoke(commands, [*arguments, str(tmp_path)])
    assert "holds a report of another program" in result.output
    assert contents(tmp_path) == FIRST


def test_a_folder_is_free_once_its_report_has_been_deleted(tmp_path):
    publish(tmp_path, {"README.md": "old"}, "verify")
    (tmp_path / "README.md").unlink()
    publish(tmp_path, SECOND, "prove")
    assert contents(tmp_path) == SECOND


def test_a_report_that_arrives_during_another_commands_work_is_kept(tmp_path):
    with pytest.raises(InputError, match="`farcheck verify`"), staged(tmp_path, "prove") as scratch:
        write_files(scratch, SECOND)
        publish(tmp_path, FIRST, "verify")
    assert contents(tmp_path) == FIRST


def test_two_threads_do_not_mix_their_files(tmp_path):
    reports = [{"README.md": text, "answer.json": text, f"{text}.md": text} for text in "AB"]
    barrier = threading.Barrier(2, timeout=60)

    def write(folder, files):
        with staged(folder) as scratch:
            write_files(scratch, files)
            barrier.wait()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(2) as pool:
            for number in range(200):
                folder = tmp_path / str(number)
                list(pool.map(write, [folder, folder], reports))
                assert contents(folder) in reports
    finally:
        sys.setswitchinterval(interval)


def test_two_processes_do_not_mix_their_files(tmp_path):
    script = """if True:
        import pathlib, sys
        from farcheck.support.output import staged, write_files
        folder, text = pathlib.Path(sys.argv[1]), sys.argv[2]
        for _ in range(100):
            with staged(folder, "prove") as scratch:
                write_files(scratch, dict.fromkeys(["README.md", "answer.json", text + ".md"], text))
    """
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path, text]) for text in "AB"]
    assert [writer.wait() for writer in writers] == [0, 0]
    text = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert contents(tmp_path) == dict.fromkeys(["README.md", "answer.json", f"{text}.md"], text)


def test_a_lock_that_is_never_released_is_named(tmp_path, monkeypatch):
    publish(tmp_path, FIRST)
    monkeypatch.setattr(output, "LOCK_WAIT_SECONDS", 0.01)
    with SoftFileLock(tmp_path / LOCK), ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match=LOCK):
        pool.submit(publish, tmp_path, SECOND).result()
    assert contents(tmp_path) == FIRST


def test_a_killed_run_does_not_keep_the_folder_locked(tmp_path):
    script = (
        "import filelock, os, sys; lock = filelock.SoftFileLock(sys.argv[1]); lock.acquire(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / LOCK], check=True)
    assert (tmp_path / LOCK).exists()
    publish(tmp_path, FIRST)
    assert contents(tmp_path) == FIRST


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

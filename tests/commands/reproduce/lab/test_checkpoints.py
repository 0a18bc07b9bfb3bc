from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from farcheck import InputError
from farcheck.commands.reproduce.lab import checkpoints
from farcheck.commands.reproduce.lab.checkpoints import Checkpoints, fingerprint
from farcheck.commands.reproduce.results.measurements import Measurements
from farcheck.commands.reproduce.sizes import FULL


def record(number):
    return lambda: Measurements({"row": {"column": number}}, {"array": torch.tensor([number])})


@pytest.fixture
def folder(tmp_path):
    Checkpoints(tmp_path / "steps", "key").step("step", record(0.1), "data")
    return tmp_path / "steps"


def test_a_finished_step_is_not_done_again(folder):
    later = Checkpoints(folder, "key")
    for _ in range(2):
        found = later.step("step", record(2.0), "data")
    assert found.numbers == {"row": {"column": 0.1}}
    assert torch.equal(found.arrays["array"], torch.tensor([0.1]))
    assert list(later.resumed) == ["step"]


@pytest.mark.parametrize("change", ["key", "data", "format", "damage"])
def test_a_stale_or_damaged_step_is_done_again(folder, monkeypatch, change):
    if change == "format":
        monkeypatch.setattr(checkpoints, "FORMAT", checkpoints.FORMAT + 1)
    if change == "damage":
        (path,) = folder.iterdir()
        path.write_bytes(path.read_bytes()[:-1])
    later = Checkpoints(folder, "other" if change == "key" else "key")
    found = later.step("step", record(2.0), "other" if change == "data" else "data")
    assert (found.numbers["row"]["column"], later.resumed) == (2.0, {})


def test_discarding_removes_only_the_steps_of_this_run(folder):
    (folder / "notes.txt").write_text("mine")
    later = Checkpoints(folder, "key")
    later.step("another", record(2.0))
    later.discard()
    assert sorted(path.name for path in folder.iterdir()) == ["notes.txt", "step.safetensors"]


def test_steps_inside_a_resumed_one_are_charged_once_and_discarded(tmp_path, monkeypatch):
    clock, folder = [0.0], tmp_path / "steps"
    monkeypatch.setattr(checkpoints, "time", SimpleNamespace(process_time=lambda: clock[0]))
    first = Checkpoints(folder, "key")

    def spend(seconds):
        clock[0] += seconds
        return Measurements()

    first.step("outer", lambda: (first.step("inner", lambda: spend(5)), spend(2))[1])
    later = Checkpoints(folder, "key")
    later.step("outer", record(1.0))
    assert (first.resumed, later.resumed) == ({}, {"inner": 5, "outer": 2})
    later.discard()
    assert not folder.exists()


def test_a_file_in_the_folders_place_is_bad_input(tmp_path):
    (tmp_path / "steps").write_text("mine")
    with pytest.raises(InputError, match="cannot write"):
        Checkpoints(tmp_path / "steps", "key").step("step", record(1.0))


def test_the_fingerprint_follows_the_plan_and_the_code(monkeypatch, tmp_path):
    assert fingerprint(FULL) != fingerprint(replace(FULL, samples=7))
    monkeypatch.setattr(checkpoints, "__file__", str(tmp_path / "lab" / "checkpoints.py"))
    prints = []
    for code in ("a = 1", "a = 1", "a = 2"):
        (tmp_path / "experiment.py").write_text(code)
        prints.append(fingerprint(FULL))
    assert prints[0] == prints[1] != prints[2]

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from farcheck.cli import commands
from farcheck.commands.reproduce import run, sizes
from farcheck.commands.reproduce.experiments import NAMES
from farcheck.commands.reproduce.lab.checkpoints import FOLDER
from farcheck.commands.reproduce.pages import report
from farcheck.commands.reproduce.reproduction import FinishedExperiment
from farcheck.commands.reproduce.run import EXPERIMENTS
from farcheck.support.plotting import new_figure


def reproduce(*arguments):
    return CliRunner().invoke(commands, ["reproduce", *map(str, arguments)], catch_exceptions=False)


def written(folder):
    return json.loads((folder / "experiments.json").read_text(encoding="utf-8"))


@pytest.fixture
def small(monkeypatch):
    """A catalogue of the cheapest experiments, drawn as nothing, for tests of the command itself."""
    monkeypatch.setattr(sizes, "QUICK", replace(sizes.QUICK, toy_epochs=20, image_epochs=1))
    monkeypatch.setattr(report, "figure_files", lambda *_: {})
    catalogue = {name: EXPERIMENTS[name] for name in ("moons", "fashion-mnist", "links")}
    monkeypatch.setattr(run, "EXPERIMENTS", catalogue)
    return catalogue


@pytest.mark.slow
def test_a_quick_run_writes_the_whole_report(tmp_path, fashion_folder):
    out = tmp_path / "report"
    result = reproduce("--quick", "--out", out, "--fashion-mnist", fashion_folder)
    assert result.exit_code == 0
    page, record = (out / "README.md").read_text(encoding="utf-8"), written(out)
    assert record["schema"] == 1
    assert tuple(record["experiments"]) == NAMES
    assert "no evidence" in page and "no evidence" in result.stdout
    assert record["fashion_mnist_differs"] and "differ from that data set" in page
    assert not re.search(r"\bproved\b|\bnan\b|not finite", page)
    assert set(re.findall(r"\]\((\S+\.png)\)", page)) == {path.name for path in out.glob("*.png")}
    assert set(re.findall(r"\]\(#(\S+)\)", page)) == set(re.findall(r'<a id="(\S+)">', page))
    assert not (out / FOLDER).exists()
    for name in ("digits", "fashion-mnist"):
        numbers = record["experiments"][name]["numbers"]
        assert min(numbers[f"{name}/map"]["accuracy"]) > 0.7
        assert min(numbers[f"{name}/map"]["far_worst"]) > 0.999
        assert numbers[f"{name}/tempered"]["changed"] == numbers[f"{name}/inactive"]["changed"] == [0, 0]
        assert min(numbers[f"{name}/tempered"]["auroc_scaled"]) > min(numbers[f"{name}/map"]["auroc_scaled"])
    assert record["experiments"]["tempering"]["numbers"]["moons/tempered"]["violations"] == [0, 0]


def test_an_interrupted_run_keeps_the_old_report_and_goes_on(small, tmp_path):
    arguments = ("moons", "--quick", "--out", tmp_path)
    reproduce(*arguments)
    whole, measured, moons = written(tmp_path), [], small["moons"]

    def interrupted_once(lab, seed):
        measured.append(seed)
        if measured == [0, 1]:
            raise KeyboardInterrupt
        return moons.measure(lab, seed)

    small["moons"] = replace(moons, measure=interrupted_once)
    assert reproduce(*arguments).exit_code == 130
    assert written(tmp_path) == whole
    assert "of an interrupted run" in reproduce(*arguments).stdout
    assert measured == [0, 1, 1]
    assert written(tmp_path)["experiments"] == whole["experiments"]


def test_without_fashion_mnist_the_rest_runs_and_says_how_to_get_it(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result, out = reproduce("--quick"), Path("reports/experiments-trial")
    assert result.exit_code == 0
    assert list(written(out)["experiments"]) == ["moons", "links"]
    assert "dataset-fashion-mnist" in result.stderr
    assert "dataset-fashion-mnist" in (out / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fashion-mnist"], "dataset-fashion-mnist"),
        (["--fashion-mnist", "."], "train-images-idx3-ubyte.gz"),
        (["--fashion-mnist", "nowhere"], "does not exist"),
        (["mons"], "'moons'"),
        (["--out", "notes"], "was not written by farcheck"),
        (["--out", "notes/README.md"], "is a file"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("notes").mkdir()
    Path("notes/README.md").write_text("mine")
    result = reproduce(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr and "[1/" not in result.stderr
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["README.md", "notes"]


def test_a_pdf_figure_has_the_same_bytes_each_time():
    def draw(_):
        figure = new_figure(2, 2)
        figure.subplots().set_xlabel("δ")
        return {"stem": figure}

    finished = FinishedExperiment(replace(EXPERIMENTS["moons"], draw=draw), None)
    first, second = (report.figure_files({"moons": finished}, sizes.FULL) for _ in range(2))
    assert first == second
    assert first["stem.pdf"].startswith(b"%PDF") and b"CreationDate" not in first["stem.pdf"]


def test_help_lists_the_experiments_without_loading_torch():
    command = [sys.executable, "-X", "importtime", "-m", "farcheck", "reproduce", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ",".join(NAMES) in re.sub(r"\s", "", done.stdout)
    assert not re.search(r"\| +torch$", done.stderr, re.MULTILINE)

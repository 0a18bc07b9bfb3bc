"""`farcheck export` and `farcheck prove --rocq`. These tests need no Coq."""

import json
import re

import pytest
from click.testing import CliRunner

from farcheck.cli import commands
from farcheck.proof.rocq import compiler


def farcheck(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


def listed(folder):
    document = json.loads((folder / "export.json").read_text(encoding="utf-8"))
    assert document["schema"] == 1
    assert all((folder / each["file"]).is_file() for each in document["claims"])
    return {each["id"]: each["unchecked"] for each in document["claims"]}


@pytest.fixture
def without_coq(monkeypatch):
    monkeypatch.setenv("PATH", "")


def test_an_export_needs_no_coq_and_a_claim_inherits_the_premises_of_its_lemmas(without_coq, tmp_path):
    run = farcheck("export", "dpt.kde-mass.repaired", "map.confidence.repaired", "--out", tmp_path)
    assert run.exit_code == 0, run.output
    assert "Without an unchecked premise: 1 of 2." in run.stdout
    unchecked = listed(tmp_path)
    assert unchecked["map.confidence.repaired"] == []
    assert unchecked["dpt.kde-mass.repaired"] == unchecked["lemma.kernel-mass"]
    facts = sorted(re.search(r"fact\.[\w-]+", each)[0] for each in unchecked["dpt.kde-mass.repaired"])
    assert facts == ["fact.gaussian-integral", "fact.linear-integral"]
    source = (tmp_path / "Claim_dpt_kde_mass_repaired.v").read_text(encoding="utf-8")
    assert "Theorem claim : premise_1 -> premise_2 -> statement." in source


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["map.confidence.repaired", "--check"], "apt install"),
        (["dpt.theorem1.nothing"], "dpt.theorem1.nothing"),
    ],
)
def test_bad_input_writes_nothing(without_coq, tmp_path, arguments, words):
    run = farcheck("export", *arguments, "--out", tmp_path / "out")
    assert (run.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert words in run.stderr


@pytest.mark.parametrize("problems", [(), ("Rocq rejects Claim_map_confidence_repaired.v",)])
def test_the_check_passes_on_what_rocq_says(monkeypatch, tmp_path, problems):
    monkeypatch.setattr(compiler, "has_coq", lambda: True)
    monkeypatch.setattr(compiler, "compile_export", lambda _: compiler.Compilation(frozenset(), (), problems))
    run = farcheck("export", "map.confidence.repaired", "--check", "--out", tmp_path)
    assert (run.exit_code, "Rocq accepts every proof" in run.stdout) == (len(problems), not problems)
    assert all(problem in run.stderr for problem in problems)


def test_a_users_claim_is_stated_as_the_manual_shows(without_coq, request, tmp_path):
    run = farcheck("prove", "log(1+x) <= x", "--assume", "x > -1", "--json", "--rocq", tmp_path)
    assert json.loads(run.stdout)["verdict"] == "proved"
    assert listed(tmp_path) == {"claim": []}
    manual = (request.config.rootpath / "docs/export.md").read_text(encoding="utf-8")
    shown = re.search(r"```coq\n(.*?)```", manual, flags=re.DOTALL)[1]
    source = (tmp_path / "Claim_claim.v").read_text(encoding="utf-8")
    assert all(paragraph in source for paragraph in shown.split("\n\n"))


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["exp(x) > 1 + x"], 1, "only a proved claim"),
        (["E[X + 1] = E[X] + 1", "--assume", "X: random"], 2, "only on finite ones"),
    ],
)
def test_what_cannot_be_exported_leaves_no_folder(tmp_path, arguments, status, words):
    run = farcheck("prove", *arguments, "--rocq", tmp_path / "out")
    assert (run.exit_code, list(tmp_path.iterdir())) == (status, [])
    assert words in run.stderr

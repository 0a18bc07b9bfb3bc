"""The command, its report, and a paper as a test."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from farcheck.cli import commands

REPOSITORY = Path(__file__).parents[3]
SLIP = "Let $x \\in \\mathbb{R}$. Then \\[ 2x = x + x + 1. \\] So\n\\[ 2x - 1 = x + x. \\]"


def run(*arguments):
    return CliRunner().invoke(commands, ["check", *map(str, arguments), "--timeout", "120"])


def test_a_refuted_step_fails_the_command_and_supports_no_other(paper):
    result = run(paper(SLIP))
    assert result.exit_code == 1
    assert result.stdout.startswith("paper.tex:1: refuted: 2*x = x + x + 1\n")
    assert result.stdout.splitlines()[-1] == "2 steps in 2 displays: 0 proved, 2 refuted, 0 unread."


def test_unread_steps_are_counted_and_their_text_stays_text(paper, tmp_path):
    result = run(paper("\\[ \\sup `<b>\x1b[31m](x) \\le 1 \\]", "[a]<b>.tex"), "--out", tmp_path / "out")
    assert (result.exit_code, "\x1b" in result.stdout) == (0, False)
    assert result.stdout.splitlines()[-1].endswith("unread.")
    page = (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
    assert page.startswith(r"# The displayed steps of \[a\]\<b\>.tex")
    assert "\x1b" not in page


def test_a_refusal_writes_nothing(paper, tmp_path):
    result = run(paper(r"\input{paper}"), "--out", tmp_path / "out")
    assert (result.exit_code, (tmp_path / "out").exists()) == (2, False)


@pytest.mark.slow
def test_the_committed_report_is_that_of_the_example(tmp_path, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    found = json.loads(run("examples/paper/paper.tex", "--json", "--out", tmp_path).stdout)
    committed = json.loads(Path("reports/paper/check.json").read_text(encoding="utf-8"))

    def steps(document):
        keys = ("file", "line", "reading", "verdict", "needs")
        return [[step[key] for key in keys] for each in document["displays"] for step in each["steps"]]

    assert (found["schema"], steps(found)) == (1, steps(committed))
    headings = [
        x for x in (tmp_path / "README.md").read_text(encoding="utf-8").splitlines() if x[:3] == "## "
    ]
    assert headings == ["## Problems", "## Open", "## Unread", "## Proved"]


@pytest.mark.slow
def test_a_paper_is_a_test_in_its_own_repository(paper, tmp_path):
    settings = "[pytest]\nfarcheck_papers = paper.tex good.tex prose.tex\n"
    paper(SLIP, good_tex=r"\[ x^2 \ge 0 \]", prose_tex="Words.", other_tex=SLIP, pytest_ini=settings)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "2 failed, 1 passed" in done.stdout
    assert "paper.tex:1: refuted" in done.stdout
    assert "No step was checked" in done.stdout

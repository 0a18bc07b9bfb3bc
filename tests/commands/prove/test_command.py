import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from farcheck.cli import commands


def prove(*arguments):
    return CliRunner().invoke(commands, ["prove", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("arguments", "status", "verdict"),
    [
        (["log(1+x) <= x", "--assume", "x > -1"], 0, "proved"),
        (["-tanh(x) < 1"], 0, "proved"),
        (["-x < y", "--assume", "-x < 0", "--assume", "y > 0"], 0, "proved"),
        (["x^2 > 0"], 1, "refuted"),
        (["x/x = 1"], 1, "undefined"),
        (["x = 1", "--assume", "x < x"], 1, "vacuous"),
        (["exp(x) > x/7", "--timeout", "1e-9"], 1, "unknown"),
    ],
)
def test_status_text_and_json_agree(arguments, status, verdict):
    text, data = prove(*arguments), prove(*arguments, "--json")
    assert (text.exit_code, data.exit_code) == (status, status)
    assert text.stdout.split("\n")[0] == verdict
    assert json.loads(data.stdout).items() >= {"schema": 1, "verdict": verdict}.items()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["x + * 1 > 0"], "  x + * 1 > 0\n      ^"),
        (["9**9**9**9 > 0"], "limit of 10,000"),
        (["missing.toml"], "no file"),
        (["missing.py:lemma"], "no file"),
        (["notes.txt"], ".toml"),
        (["x > 0", "--timeout", "nan"], "timeout"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, arguments, words):
    run = prove(*arguments, "--out", tmp_path / "out")
    assert (run.exit_code, run.stdout) == (2, "")
    assert words in run.stderr
    assert not (tmp_path / "out").exists()


def test_a_broken_derivation_of_a_true_claim_fails_and_gets_a_page(tmp_path):
    path = tmp_path / "chain.toml"
    path.write_text(
        'title = "<b>\\u001b[2J"\nsteps = ["x <= x + 3", "<= x + 2  # *surely*"]', encoding="utf-8"
    )
    run = prove(path, "--out", tmp_path / "out")
    assert run.exit_code == 1
    assert run.stdout.startswith("proved, but the derivation breaks at step 2")
    assert "\x1b" not in run.stdout
    page = (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
    assert "step 2 is false" in page
    assert r"\<b\>" in page
    assert r"\*surely\*" in page
    steps = json.loads((tmp_path / "out" / "answer.json").read_text(encoding="utf-8"))["steps"]
    assert [step["verdict"] for step in steps] == ["proved", "refuted"]


SCRIPT = """
import os, sys
import farcheck as fc
from farcheck.support.processes.child import running
print(fc.prove("exp(x) > x").verdict, "torch" in sys.modules)
print(*(child.process.pid for child in running))
"""


def test_a_script_needs_no_main_guard_and_leaves_no_solver_behind(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    answer, children = run.stdout.splitlines()
    assert answer == "proved False"
    assert children
    for child in children.split():
        with pytest.raises(ProcessLookupError):
            os.kill(int(child), 0)

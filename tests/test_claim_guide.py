"""The Python in docs/writing-a-claim.md runs, and gets the verdicts that the page shows."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from farcheck.cli import commands
from farcheck.theorems import language

PAGE = (Path(__file__).parents[1] / "docs/writing-a-claim.md").read_text(encoding="utf-8")
WALK_THROUGH, STEP_EXAMPLES = PAGE.split("## An example of each step")
VERDICT = re.compile(r"^(?:  step \d+ +)?(proved|refuted|undefined|vacuous|unknown)\b", re.MULTILINE)
STATEMENT = re.compile(r"^  (?:title|claim|where|assuming|for all) .*", re.MULTILINE)


def blocks(text, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL)


def test_the_walk_through_prints_what_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("eq9.py").write_text("\n".join(blocks(WALK_THROUGH, "python")), encoding="utf-8")
    statuses = []
    for block in blocks(WALK_THROUGH, "console"):
        command, shown = block.removeprefix("$ farcheck ").split("\n", 1)
        result = CliRunner().invoke(commands, shlex.split(command), catch_exceptions=False)
        assert VERDICT.findall(result.output) == VERDICT.findall(shown)
        assert STATEMENT.findall(result.output) == STATEMENT.findall(shown)
        statuses.append(result.exit_code)
    assert statuses == [1, 0]


@pytest.fixture(scope="module")
def examples():
    variables = {}
    exec("\n".join(blocks(STEP_EXAMPLES, "python")), variables)
    return [value for value in variables.values() if isinstance(value, language.Claim)]


def test_every_example_of_a_step_is_proved(examples, checker):
    verdicts = {claim.id: checker.check(claim).verdict for claim in examples}
    assert verdicts == dict.fromkeys(re.findall(r'Claim\(\s*"([\w-]+)"', STEP_EXAMPLES), "proved")


def test_every_kind_of_step_has_an_example(examples):
    public = (getattr(language, name) for name in language.__all__)
    kinds = {kind for kind in public if isinstance(kind, type) and issubclass(kind, language.Step)}
    assert {type(step) for claim in examples for step in claim.proof} == kinds - {language.Step}

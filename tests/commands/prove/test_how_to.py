"""Runs the examples of the two pages on users' own claims, from their text."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from farcheck.cli import commands
from farcheck.proof.syntax.text.declarations import DeclaredNames
from farcheck.proof.syntax.text.parser import parse

DOCS = Path(__file__).parents[3] / "docs"
BLOCK = re.compile(r"(?:^`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Which point or which method comes first is the solver's choice.
INCIDENTAL = re.compile(r"\s+(at|by|example) ")


def run(command):
    program, *arguments = shlex.split(command)
    if program == "farcheck":
        return CliRunner().invoke(commands, arguments, catch_exceptions=False).output
    done = subprocess.run([sys.executable, "-m", program, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_how_to_leads_to_a_passing_pytest_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    ran = []
    for name, language, text in BLOCK.findall((DOCS / "your-own-claims.md").read_text(encoding="utf-8")):
        if name:
            Path(name).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(text, {})
        else:
            assert language == "console"
            for command, *expected in map(str.splitlines, re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]):
                output = run(command)
                for line in expected:
                    assert INCIDENTAL.match(line) or re.search(f"(?m)^{re.escape(line)}", output), output
                ran.append(command)
    assert ran[-1] == "pytest -q"
    assert "step 3 is false" in Path("report/README.md").read_text(encoding="utf-8")


def test_every_spelling_in_the_reference_is_read():
    table = (DOCS / "claim-syntax.md").read_text(encoding="utf-8").split("## Text")[1].split("\n#")[0]
    spellings = re.findall("`([^`]+)`", table)
    assert len(spellings) > 60
    for spelling in spellings:
        assert parse(spelling.replace("\\|", "|")) is not None


def test_every_structured_spelling_in_the_reference_is_read():
    page = (DOCS / "claim-syntax.md").read_text(encoding="utf-8")
    table = page.split("## Vectors, matrices, functions and chance")[1].split("\n#")[0]
    names = DeclaredNames()
    spellings = [names.take_from(each) for each in re.findall("`([^`]+)`", table)]
    terms = [parse(each.replace("\\|", "|"), declared=names.meanings) for each in spellings if each]
    assert len(terms) > 55
    assert {name for term in terms for name in term.names} >= names.meanings.keys()

"""The command line on consoles that lack most of Unicode."""

import io
import json
import os
import subprocess
import sys

import pytest

from farcheck.cli import commands
from farcheck.support.console import fit_to_stdout

CONSOLES = {
    "cp1252": {"PYTHONIOENCODING": "cp1252"},
    "ascii": {"PYTHONIOENCODING": "", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    "utf-8": {"PYTHONIOENCODING": "utf-8"},
}
narrow_consoles = pytest.mark.parametrize("encoding", ["cp1252", "ascii"])

CLAIM = "é^2 + σ^2 + 𠀀^2 >= 0"
"""cp1252 has the first letter, and the last lies beyond the Basic Multilingual Plane."""
EVERY_HELP = """
import contextlib, sys
from farcheck import cli
for name in cli.commands.commands:
    sys.argv[1:] = [name, "--help"]
    with contextlib.suppress(SystemExit):
        cli.main()
"""
PROGRESS_BAR = """
from farcheck.support import console, progress
console.escape_missing_characters(for_json=False)
progress._QUIET_SECONDS = 0
list(progress.track(range(3), "\\u03c3"))
"""


def python(encoding, *arguments):
    environment = os.environ | CONSOLES[encoding]
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)


def farcheck(encoding, *arguments):
    return python(encoding, "-m", "farcheck", *arguments)


@pytest.fixture
def claim(tmp_path):
    path = tmp_path / "claim.toml"
    path.write_text(f"claim = '{CLAIM}'", encoding="utf-8")
    return path


@narrow_consoles
def test_only_the_characters_that_the_console_lacks_are_escaped(encoding):
    expected = farcheck("utf-8", "list").stdout.decode()
    assert "ε" in expected and "§" in expected
    done = farcheck(encoding, "list")
    assert (done.returncode, done.stdout) == (0, expected.encode(encoding, "backslashreplace"))


@narrow_consoles
def test_json_has_the_same_values_in_any_encoding(encoding, claim):
    expected = json.loads(farcheck("utf-8", "prove", claim, "--json").stdout)
    assert expected["claim"] == CLAIM
    done = farcheck(encoding, "prove", claim, "--json")
    assert done.returncode == 0
    assert json.loads(done.stdout.decode("ascii")) == expected


@narrow_consoles
def test_an_error_names_the_character(encoding, claim):
    claim.write_text("claim = 'x ⊕ y > 0'", encoding="utf-8")
    done = farcheck(encoding, "prove", claim)
    assert done.returncode == 2
    assert rb"\u2295" in done.stderr


@narrow_consoles
def test_every_command_prints_its_help(encoding):
    done = python(encoding, "-c", EVERY_HELP)
    assert done.returncode == 0, done.stderr
    assert done.stdout.decode(encoding).count("Usage: farcheck") == len(commands.commands) >= 7


@narrow_consoles
def test_a_progress_bar_is_drawn_with_characters_that_the_console_has(encoding):
    bar = python(encoding, "-c", PROGRESS_BAR).stderr.decode("ascii")
    assert r"\u03c3:" in bar and "0/3" in bar
    assert bar.count("\\") == bar.count(r"\u03c3")


@pytest.mark.parametrize(("encoding", "fitted"), [("utf-8", "σ²"), ("cp1252", r"\u03c3²")])
def test_text_is_fitted_to_a_stream_that_stays_as_it_is(monkeypatch, encoding, fitted):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    assert fit_to_stdout("σ²") == fitted
    assert sys.stdout.errors == "strict"


def test_an_answer_can_be_printed_on_a_console_that_lacks_its_letters(monkeypatch):
    import farcheck as fc

    console = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    print(fc.prove("β^2 >= 0"))
    assert rb"\u03b2^2 >= 0" in console.buffer.getvalue()

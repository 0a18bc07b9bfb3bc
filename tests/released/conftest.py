"""These tests hold the two promises that every release makes to its users.

1. A program written against its functions, classes, arguments and flags keeps working. Correcting a wrong
   result is no break.
2. Whatever users stored with it opens, whole, in every later release.

Each folder here is one release, as record.py recorded it. If a test fails, change the code, not the record.
Only where the release's result was wrong is that one entry corrected, in a commit that says why.
"""

import sys
from pathlib import Path

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))


def pytest_generate_tests(metafunc):
    """A test that takes `release` runs once with the folder of each."""
    if "release" in metafunc.fixturenames:
        metafunc.parametrize("release", RELEASES, ids=[folder.name for folder in RELEASES])


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Work in an empty folder, and undo what loading a user's file does to the import path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path

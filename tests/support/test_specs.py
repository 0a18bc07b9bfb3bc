import sys

import pytest

from farcheck.support.errors import InputError
from farcheck.support.specs import load_object


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "json.py").write_text("class Model:\n    width = 3\n")
    (tmp_path / "broken.py").write_text("raise SystemExit(3)\n")


def test_a_file_shadows_no_module():
    assert load_object("json.py:Model.width") == 3
    assert load_object("json:loads")("1") == 1


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("json.py", "not of the form"),
        ("absent.py:net", "there is no file"),
        ("json.py:net", "it defines Model"),
        ("broken.py:net", "SystemExit"),
        ("no_such_package:net", "ModuleNotFoundError"),
    ],
)
def test_a_bad_spec_names_its_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        load_object(spec)

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = {"farcheck": "farcheck", "theorems": "farcheck/theorems", "impl": "farcheck/impl"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of the sdist, from a copy, so that no stale build folder can fill a gap."""
    source = tmp_path_factory.mktemp("source")
    for name in PACKAGES:
        shutil.copytree(
            ROOT / name, source / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as archive:
        yield archive


@pytest.mark.slow
@pytest.mark.xdist_group("wheel")
def test_the_wheel_holds_every_source_file_under_one_import_name(wheel):
    sources = {
        (Path(installed, Path(folder).relative_to(ROOT / name)) / file).as_posix()
        for name, installed in PACKAGES.items()
        for folder, _, files in os.walk(ROOT / name)
        for file in files
        if file.endswith((".py", ".pyi", ".j2", ".v", ".typed"))
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == sources


@pytest.mark.slow
@pytest.mark.xdist_group("wheel")
def test_the_wheel_verifies_beside_a_users_own_impl(wheel, tmp_path):
    site, home = tmp_path / "site", tmp_path / "home"
    wheel.extractall(site)
    home.mkdir()
    for name in ("impl.py", "theorems.py"):
        (home / name).write_text("raise SystemExit('the wrong module was imported')", encoding="utf-8")
    code = f"import farcheck.cli as cli; assert cli.__file__.startswith({str(site)!r}); cli.main()"
    subprocess.run(
        [sys.executable, "-c", code, "verify", "dpt.lemma1", "--examples", "20", "--out", "out"],
        cwd=home,
        env={**os.environ, "PYTHONPATH": str(site)},
        check=True,
    )
    claims = json.loads((home / "out/results.json").read_bytes())["claims"]
    assert [claim["verdict"] for claim in claims] == ["refuted", "proved"]


def names(requirements):
    return {re.match(r"[\w.-]+", each)[0].lower().replace("_", "-") for each in requirements}


def imported_libraries():
    modules = set()
    for path in (path for folder in PACKAGES for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    return {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"farcheck"}


def test_the_dependencies_are_what_the_source_imports_and_are_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()[1:]
    # cvc5, openpyxl and pyarrow are extras, and only someone who has laplace-torch uses its adapter.
    required = imported_libraries() - {"cvc5", "openpyxl", "pyarrow", "laplace"}
    distributions = packages_distributions()
    assert names(distributions[library][0] for library in required) == names(project["dependencies"])
    assert names(project["dependencies"] + project["optional-dependencies"]["dev"]) <= names(pins) | {
        "setuptools"
    }

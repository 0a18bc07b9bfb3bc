"""What each part may load. Every case needs an interpreter of its own."""

import subprocess
import sys

import pytest

WHOLE_PACKAGE = """
import importlib, pkgutil, {0}
for module in pkgutil.walk_packages({0}.__path__, "{0}."):
    importlib.import_module(module.name)
"""
HELP = "import farcheck.pytest_plugin, farcheck.cli\nfarcheck.cli.commands(['--help'], standalone_mode=False)"


@pytest.mark.parametrize(
    ("code", "loaded"),
    [
        (HELP, []),
        (WHOLE_PACKAGE.format("farcheck.theorems"), ["sympy"]),
        (WHOLE_PACKAGE.format("farcheck.impl"), ["torch"]),
    ],
    ids=["command and plugin", "theorems", "impl"],
)
def test_heavy_libraries_load_only_where_they_belong(code, loaded):
    report = "\nimport sys\nprint([name for name in ('sympy', 'torch') if name in sys.modules])"
    run = subprocess.run([sys.executable, "-c", code + report], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines()[-1] == str(loaded)

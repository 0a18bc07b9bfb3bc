import subprocess
import sys


def run_pytest(folder, files, *options):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    command = [sys.executable, "-m", "pytest", "-q", "-rA", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_a_project_without_claims_loads_nothing_heavy(tmp_path):
    test = """
import sys
def test_light():
    assert "farcheck.pytest_plugin" in sys.modules
    assert not {"torch", "sympy", "flint"} & set(sys.modules)
"""
    assert "1 passed" in run_pytest(tmp_path, {"test_light.py": test, "other.toml": "claim = 'x > 0'"})


def test_false_claims_and_faulty_code_fail_with_their_reasons(tmp_path):
    files = {
        "paper/square.claim.toml": "claim = 'y >= 0'\ndefine.y = 'x^2'\nimplementation.y = 'code.py:square'",
        "paper/code.py": "def square(x): return x * x.abs()",
        "typo.claim.toml": "claim = 'x >'",
        "test_claims.py": """
import farcheck as fc
from sympy.abc import x
from farcheck.theorems.language import Claim
false = fc.claim("x^2 > 0")
broken = fc.claim("x <= x + 2", steps=["x <= x + 3", "<= x + 2"])
test_true = Claim("true", goal=x**2 >= 0)
only_a_part = Claim("part", goal=x > 0)
""",
    }
    output = run_pytest(tmp_path, files, "--continue-on-collection-errors")
    assert "3 failed, 2 passed, 1 error" in output
    for expected in [
        "PASSED paper/square.claim.toml::square[proof]",
        "FAILED paper/square.claim.toml::square[torch]",
        "where its definition gives",
        "in float32, at x=-",
        "x = 0",
        "breaks at step 2",
        "ends too early",
    ]:
        assert expected in output
    assert "Traceback" not in output


def test_a_pass_says_how_many_examples_were_decided(tmp_path):
    files = {
        "near.claim.toml": """
claim = "y >= 0"
absolute_tolerance = 1e-3
define.y = "x^2"
implementation.y = "code.py:square"
""",
        "code.py": "def square(x): return x * x + 5e-4",
    }
    output = run_pytest(tmp_path, files, "--farcheck-examples", "30")
    assert "near.claim.toml::near[torch]: 30 of 30 examples decided" in output
    assert "2 passed" in output

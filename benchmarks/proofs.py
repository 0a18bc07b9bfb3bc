"""The CPU time of the proofs, Z3's included, in this checkout and in another, such as the last release's.

    python benchmarks/proofs.py OTHER_CHECKOUT [papers] [statements]

The two run at the same time, so that they meet the same load. Imports are left out.
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parents[1]
PRELUDE = """
import json, pathlib, sys, time
from farcheck import prove
from farcheck.theorems import catalog
from farcheck.theorems.language import Checker

claims, checker = catalog.claims(), Checker()
cases = json.loads(pathlib.Path(sys.argv[1]).read_text(encoding="utf-8"))
print(time.process_time())
"""
WORK = {
    "papers": "assert all(checker.check(each).verdict == catalog.recorded_verdict(each) for each in claims)",
    "statements": "assert all(prove(c['claim'], c['assume']).verdict != 'unknown' for c in cases)",
}


def start(checkout: Path, work: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-c", PRELUDE + work, str(HERE / "tests" / "statements.json")]
    return subprocess.Popen(command, cwd=checkout, stdout=subprocess.PIPE)


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    """Wait for the process, and return what it and the processes that it started used after the imports."""
    before = os.times()
    imports, _ = process.communicate()
    if process.returncode != 0:
        raise SystemExit("a claim did not get its verdict")
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return used - float(imports)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    for name in sys.argv[2:] or WORK:
        processes = [start(checkout, WORK[name]) for checkout in (HERE, Path(sys.argv[1]))]
        ours, theirs = map(cpu_seconds, processes)
        print(f"{name}: {ours:.1f} s here, {theirs:.1f} s there, ratio {ours / theirs:.2f}", flush=True)

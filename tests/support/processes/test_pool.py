import os
import signal
import subprocess
import sys
import time
from functools import partial
from operator import attrgetter

import pytest

from farcheck.support.errors import InputError
from farcheck.support.processes import pool
from farcheck.theorems import catalog
from farcheck.theorems.transport import claims_and_witnesses


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    monkeypatch.setattr(pool, "cores", lambda: 1)


def test_one_worker_serves_every_lane_and_has_ended_afterwards():
    [claim] = catalog.select(["far.ratio"])
    lanes = {"pid": os.getpid}, {"witness": partial(attrgetter("witnesses"), claim)}
    done = pool.run_jobs("testing", *lanes, shared=claims_and_witnesses)
    assert done["witness"][0] is claim.witnesses[0]
    with pytest.raises(ProcessLookupError):
        os.kill(done["pid"], 0)


def test_a_worker_that_dies_is_reported_with_its_job():
    with pytest.raises(InputError, match="the process for the exit ended with status 3"):
        pool.run_jobs("testing", {"the exit": partial(os._exit, 3)})


def test_what_a_job_prints_or_reads_does_not_disturb_the_replies(capfd):
    jobs = {"print": partial(print, "noise"), "read": partial(os.read, 0, 1), "long": partial(bytes, 1 << 20)}
    assert pool.run_jobs("testing", jobs) == {"print": None, "read": b"", "long": bytes(1 << 20)}
    assert "noise" in capfd.readouterr().err


def test_a_jobs_error_arrives_with_its_traceback():
    with pytest.raises(RuntimeError, match=r"(?s)Traceback.*ZeroDivisionError"):
        pool.run_jobs("testing", {"division": partial(divmod, 1, 0)})


JOBS = """
import os, time
from farcheck.proof.kernel.oracles.smt import solver
from farcheck.support.processes.child import running

def work_for_long():
    solver.check("(assert true)", "core", 5)
    print(os.getpid(), *(child.process.pid for child in running), flush=True)
    time.sleep(120)
"""
SCRIPT_WITHOUT_A_MAIN_GUARD = """
import signal, jobs
from farcheck.support.processes.pool import run_jobs
signal.signal(signal.SIGINT, signal.default_int_handler)
run_jobs("testing", {"long": jobs.work_for_long})
"""


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True).stdout.strip()
    return bool(state) and not state.startswith(b"Z")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_busy_worker_and_its_solver_end_with_the_parent(tmp_path, name):
    (tmp_path / "jobs.py").write_text(JOBS, encoding="utf-8")
    (tmp_path / "script.py").write_text(SCRIPT_WITHOUT_A_MAIN_GUARD, encoding="utf-8")
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, stderr=subprocess.PIPE) as parent:
        worker, solver = parent.stderr.readline().split()
        assert is_running(worker) and is_running(solver)
        parent.send_signal(getattr(signal, name))
        parent.wait(60)
    for _ in range(300):
        if not (left := [pid for pid in (worker, solver) if is_running(pid)]):
            break
        time.sleep(0.1)
    assert not left

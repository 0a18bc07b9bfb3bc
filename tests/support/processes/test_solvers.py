"""The runner, with a stand-in for a solver that misbehaves on request."""

import pytest

from farcheck.support.processes.child import NoReplyInTime
from farcheck.support.processes.solvers import SolverFailed, SolverNotStarted, SolverRunner

ADAPTER = """
import os, signal, threading, time

def answer(cpu_limit, do):
    stop = threading.Event()
    if do == "obey":
        with cpu_limit(0.05, stop.set):
            while not stop.is_set():
                pass
    if do == "ignore":
        with cpu_limit(0.05, stop.set):
            while True:
                pass
    if do.startswith("raise when interrupted"):
        def interrupt():
            stop.set()
            raise RuntimeError("canceled")
        with cpu_limit(0.05, interrupt):
            while not (stop.is_set() and do.endswith("obey")):
                pass
    if do == "block threads without a CPU timer":
        del signal.setitimer
    if do.startswith("block threads"):
        with cpu_limit(0.05, None):
            sum(range(10**12))
    if do == "sleep":
        with cpu_limit(0.2, None):
            time.sleep(0.5)
    if do == "hang":
        time.sleep(120)
    if do == "crash":
        os._exit(3)
    if do == "raise":
        raise ValueError("no such sort")
    print("noise", flush=True)
    return do
"""


@pytest.fixture
def runner(tmp_path):
    (tmp_path / "adapter.py").write_text(ADAPTER, encoding="utf-8")
    runner = SolverRunner("z3-solver", tmp_path / "adapter.py")
    yield runner
    runner.stop_idle()


@pytest.mark.parametrize("do", ["obey", "sleep"])
def test_a_solver_that_keeps_within_its_cpu_time_answers(runner, do):
    assert runner.ask({"do": do}) == do


@pytest.mark.parametrize("do", ["ignore", "block threads", "block threads without a CPU timer", "crash"])
def test_a_solver_that_overruns_or_crashes_gives_no_answer_and_is_replaced(runner, do):
    assert runner.ask({"do": do}, timeout=60) is None
    assert runner.ask({"do": "next"}) == "next"


def test_an_interruption_that_raises_still_ends_the_query(runner):
    assert runner.ask({"do": "raise when interrupted, and go on"}, timeout=60) is None


def test_an_interruption_that_raises_leaves_later_queries_limited(runner):
    for do in ["raise when interrupted, and obey", "obey"]:
        assert runner.ask({"do": do}, timeout=60) == do


def test_a_late_reply_is_not_given_to_the_next_query(runner):
    with pytest.raises(NoReplyInTime):
        runner.ask({"do": "hang"}, timeout=0.1)
    assert runner.ask({"do": "next"}) == "next"


def test_a_solvers_exception_is_reported(runner):
    with pytest.raises(SolverFailed, match="ValueError: no such sort"):
        runner.ask({"do": "raise"})


@pytest.mark.parametrize("distribution", ["z3-solver", "not-installed"])
def test_a_solver_that_cannot_be_loaded_is_named(tmp_path, distribution):
    (tmp_path / "adapter.py").write_text("raise ImportError", encoding="utf-8")
    with pytest.raises(SolverNotStarted, match=distribution):
        SolverRunner(distribution, tmp_path / "adapter.py").ask({})

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from farcheck.proof.kernel.logic.budget import OutOfTime, deadline
from farcheck.proof.kernel.oracles.smt import solver
from farcheck.support.processes.child import running

PIGEONS = 14
HARD = "".join(
    [
        *(f"(declare-fun p{i} () Real)" for i in range(PIGEONS)),
        *(f"(assert (or {' '.join(f'(= p{i} {k})' for k in range(PIGEONS - 1))}))" for i in range(PIGEONS)),
        *(f"(assert (not (= p{i} p{j})))" for i in range(PIGEONS) for j in range(i)),
    ]
)
PROGRAM = """
import os, sys
from farcheck.support.processes.child import running
from farcheck.proof.kernel.oracles.smt import solver

def solver_pid():
    [child] = running
    return child.process.pid

def status(k):
    return solver.check(f"(declare-fun x () Real)(assert (= (* x x) (- {k} 2)))", "nlsat", 5).status
"""


def square_is(k):
    return solver.check(f"(declare-fun x () Real)(assert (= (* x x) (- {k} 10)))", "nlsat", 5)


def start(folder, body):
    (folder / "program.py").write_text(PROGRAM + body, encoding="utf-8")
    return subprocess.Popen([sys.executable, "program.py"], cwd=folder, stdout=subprocess.PIPE, text=True)


def has_ended(pid):
    for _ in range(300):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
        if not state.strip() or state.strip().startswith("Z"):
            return True
        time.sleep(0.1)
    return False


def test_answers_and_models():
    assert square_is(9).status == "unsat"
    assert square_is(12).model["x"][1:] == ["-2", "0", "1"]


# Z3 4.15 answers unsat on this if nlsat shuffles its variables: https://github.com/Z3Prover/z3/issues/6057
MISJUDGED_WHEN_SHUFFLED = """
(declare-fun skoS2 () Real)
(declare-fun skoSP () Real)
(declare-fun skoSM () Real)
(declare-fun skoX () Real)
(declare-fun AJOntN () Real)
(declare-fun i0vABO () Real)
(declare-fun LpLYU4 () Real)
(declare-fun WeThA7 () Real)
(assert (<= (- 40.27480555072409) WeThA7))
(assert (<= WeThA7 46.0420390104799))
(assert (<= (- 2.5024609913331304) AJOntN))
(assert (<= AJOntN 34.46083052901105))
(assert (and (not (= skoX (+ 1 (* skoSM (* skoSM (- 1))))))
  (and (= (+ (- 1) (* skoSP skoSP)) skoX) (and (= (* skoS2 skoS2) 2)
  (and (not (<= skoX 0)) (and (not (<= (- (- WeThA7) LpLYU4) 0))
  (and (not (<= skoSM 0)) (and (and (>= skoS2 skoSP)
  (= (- (- AJOntN) i0vABO) (- LpLYU4 skoS2))) (not (<= 1 skoX))))))))))
"""


def test_no_strategy_calls_a_satisfiable_formula_unsat():
    assert solver.check(MISJUDGED_WHEN_SHUFFLED, "nlsat", 5).status == "sat"
    assert solver.check(MISJUDGED_WHEN_SHUFFLED, "core", 1).status != "unsat"


def test_an_unknown_strategy_proves_nothing():
    assert solver.check("(assert false)", "nlsat1", 1).status == "unknown"


def test_malformed_text_is_never_unsat():
    assert solver.check("(assert false)(assert (< x", "core", 1).status == "unknown"


@pytest.mark.parametrize("strategy", ["core", "nlsat"])
def test_the_cpu_limit_ends_a_query(strategy):
    assert solver.check(HARD, strategy, 0.05).status == "unknown"
    assert square_is(8).status == "unsat"


def test_the_deadline_ends_a_query_and_its_process():
    solver.stop_all()
    others = set(running)  # An earlier test may have left the process of another solver idle.
    with pytest.raises(OutOfTime, match="time limit"), deadline(0.3):
        solver.check(HARD, "core", 1000)
    assert running == others
    assert square_is(7).status == "unsat"


def test_a_worker_that_died_is_replaced():
    square_is(101)
    assert running
    for child in running:
        child.process.kill()
        child.process.wait()
    assert square_is(102).status == "sat"


def test_every_unsat_answer_is_recorded_even_if_it_was_remembered():
    first, second = (f"(assert (< {k} 0))" for k in (1, 2))
    solver.check(first, "core", 5)
    with solver.recording_unsat() as outer:
        solver.check(second, "core", 5)
        with solver.recording_unsat() as inner:
            solver.check("(assert true)", "core", 5)
            solver.check(first, "core", 5)
    solver.check(second, "core", 5)
    assert (outer, inner) == ([second, first], [first])


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(square_is, range(20)))
    assert [reply.status for reply in replies] == ["unsat"] * 10 + ["sat"] * 10
    solver.stop_all()


def test_a_script_without_a_guard_beside_stray_modules(tmp_path):
    (tmp_path / "z3.py").write_text("raise SystemExit('the wrong z3')", encoding="utf-8")
    (tmp_path / "libz3.so").write_bytes(b"not a library")
    with start(tmp_path, "print(status(1), solver_pid())") as program:
        answer, pid = program.communicate()[0].split()
    assert answer == "unsat"
    assert has_ended(pid)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_pool_workers_have_solvers_of_their_own(tmp_path, method):
    body = f"""
if __name__ == "__main__":
    import multiprocessing
    first = status(9)
    with multiprocessing.get_context({method!r}).Pool(2) as pool:
        print(first, *pool.map(status, range(4)), status(8))
"""
    with start(tmp_path, body) as program:
        assert program.communicate()[0].split() == ["sat", "unsat", "unsat", "sat", "sat", "sat"]


def test_a_busy_worker_does_not_outlive_a_killed_parent(tmp_path):
    body = f"status(1)\nprint(solver_pid(), flush=True)\nsolver.check({HARD!r}, 'core', 60)"
    with start(tmp_path, body) as program:
        pid = int(program.stdout.readline())
        time.sleep(0.1)
        os.kill(program.pid, signal.SIGKILL)
    assert has_ended(pid)


def test_a_forked_process_does_not_keep_the_solver_of_its_killed_parent_alive(tmp_path):
    body = """
import time
status(1)
pid = solver_pid()
if forked := os.fork():
    print(pid, forked, flush=True)
time.sleep(120)
"""
    with start(tmp_path, body) as program:
        pid, forked = map(int, program.stdout.readline().split())
        program.kill()
    try:
        assert has_ended(pid)
    finally:
        os.kill(forked, signal.SIGKILL)

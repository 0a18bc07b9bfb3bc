"""The checker's verdicts on generated statements agree with the judge, who would notice a faulty kernel."""

import subprocess
import sys
from collections import Counter
from itertools import chain, islice
from pathlib import Path

import pytest

from tests.judge.claims import reproduction
from tests.judge.meaning.verdicts import DECIDED, Opinion
from tests.judge.planted_bugs import BUGS, planted
from tests.judge.statements.generator import FAMILIES
from tests.judge.trees import STEPS
from tests.judge.trials import run_trial, summary, writable_statements

ROOT = Path(__file__).parents[2]
QUICK_COUNT = 360
PATIENT_TIMEOUT = 10
"""With this many seconds, a busy machine gives the same verdicts as an idle one."""


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True).stdout


def test_no_verdict_is_wrong():
    trials = [run_trial(*each, PATIENT_TIMEOUT) for each in islice(writable_statements(seed=0), QUICK_COUNT)]
    complaints = [each.complaint for each in trials if each.complaint]
    assert not complaints, "\n".join(complaints)
    confirmed = [each for each in trials if each.opinion == Opinion.CONFIRMED]
    verdicts = Counter(each.verdict for each in confirmed)
    assert len(confirmed) >= QUICK_COUNT * 0.6, summary(trials)
    assert min(verdicts[each] for each in DECIDED) >= QUICK_COUNT * 0.025, summary(trials)
    assert {each.family for each in confirmed} == set(FAMILIES), summary(trials)


def test_the_statements_differ_and_their_proofs_use_every_kind_of_step():
    drawn = [conjecture for _, conjecture in islice(writable_statements(seed=0), 600)]
    assert len(set(drawn)) == len(drawn)
    assert {tree.op for each in drawn for step in each.proof for tree in step.walk()} >= STEPS


def test_the_judge_and_the_generator_load_neither_farcheck_nor_sympy():
    program = (
        "import sys, tests.judge.meaning.verdicts, tests.judge.statements.generator; print(*sys.modules)"
    )
    assert {"farcheck", "sympy", "flint", "z3"}.isdisjoint(python("-c", program).split())


def test_the_printed_program_reproduces_the_verdict():
    family, conjecture = next(writable_statements(seed=0))
    assert (
        python("-c", reproduction(conjecture)).strip()
        == run_trial(family, conjecture, PATIENT_TIMEOUT).verdict
    )


@pytest.mark.slow
def test_a_deep_run_goes_on_from_its_log(tmp_path):
    def run(count, log):
        return python(
            "-m", "tests.judge.deep", f"--count={count}", f"--timeout={PATIENT_TIMEOUT}", f"--log={log}"
        )

    resumed = tmp_path / "resumed.jsonl"
    run(5, resumed)
    resumed.write_bytes(resumed.read_bytes()[:-9])  # The run was stopped in the middle of a line.
    assert run(12, resumed) == run(12, tmp_path / "whole.jsonl")


@pytest.mark.slow
@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_is_found(name):
    bug = BUGS[name]
    drawn = chain(islice(writable_statements(0, (bug.family,)), 600), islice(writable_statements(1), 2000))

    def shows_the_bug(family, conjecture):
        with planted(bug):
            is_wrong = run_trial(family, conjecture).is_wrong
        return is_wrong and not run_trial(family, conjecture).is_wrong

    assert any(shows_the_bug(*each) for each in drawn)

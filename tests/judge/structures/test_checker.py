"""The verdicts on generated structured statements agree with the judge, who would notice a fault."""

import json
import re
from dataclasses import replace
from functools import cache
from itertools import islice

import pytest

from farcheck import InputError
from farcheck.commands.prove.reading import read_claim
from tests.judge.meaning.evaluator import UNDEFINED
from tests.judge.meaning.verdicts import Opinion
from tests.judge.planted_bugs import planted
from tests.judge.structures.asking import reproduction
from tests.judge.structures.generator import problem_of, problems
from tests.judge.structures.planted_bugs import BUGS
from tests.judge.structures.shapes import Manner
from tests.judge.structures.templates import FAMILIES
from tests.judge.structures.verdicts import assess, findings
from tests.judge.test_checker import PATIENT_TIMEOUT, ROOT, python
from tests.judge.trials import mixed_statements, run_trial, summary

FIRST_COUNT = 32
_CALLS = """dot softmax logsumexp transpose inv trace det lambda_min lambda_max symmetric semidefinite
    definite convex strongly_convex smooth lipschitz increasing"""
CONSTRUCTS = [
    *(rf"\b{name}\(" for name in _CALLS.split()),
    *(r": vector\(n\)", r": matrix\(m, n\)", ": integer", ": random", ": function$", r": function\(n\)"),
    *(
        r"vector\(\d\)",
        r"\b[xyz]/",
        r"\b[xyz]\[i\]",
        r"\^T\*[xyz]",
        r"norm\([xyz]\)",
        "‖",
        r"norm\(.*, 1\)",
        ", oo",
    ),
    *(r"\b[ABC]\*[ABC]", r"\b[ABC]\^T", r"[ABC]\^-1", r"\bI\b", r"\[i, j\]", r"norm\([A-K]\)", ", fro"),
    *(rf"\b{name}\([^:]* for {span}" for name in ("sum", "max", "min") for span in (r"[ij]\)", "t in")),
    *("for all i$", "for all t in", r"\^k", r"\bE\[", r"\bVar\[", r"\bP\[", r"^X [<>]"),
    *(r"\bf\(", r"\bh\(", r"grad\(f", r"grad\(h", r"diff\(.*, c\)", r"diff\(.*, x\)"),
]
"""A regular expression for each construct of the language, to be looked for in the text that it reads."""


def has(problem, pattern):
    return any(re.search(pattern, text) for text in (problem.claim_text, *problem.assume_texts))


def is_read(problem):
    try:
        read_claim(problem.claim_text, problem.assume_texts)
    except InputError:
        return False
    return True


def may_be_called_undefined(problem):
    return problem.manner is Manner.AS_A_USER and any(each == {UNDEFINED} for each, _ in findings(problem, 8))


@cache
def quick_run():
    """An undefined statement, the first ones, and then each that has a construct which none before it has."""
    chosen = [next(each for each in problems(0, ("products",)) if may_be_called_undefined(each[1]))]
    missing = set(CONSTRUCTS)
    for family, problem in islice(problems(seed=0), 1000):
        found = {each for each in missing if has(problem, each)}
        if (found or len(chosen) < FIRST_COUNT) and is_read(problem):
            chosen.append((family, problem))
            missing -= found
        if not missing:
            break
    return chosen


def test_the_quick_run_has_every_construct_and_every_manner():
    assert [each for each in CONSTRUCTS if not any(has(problem, each) for _, problem in quick_run())] == []
    assert {problem.manner for _, problem in quick_run()} == set(Manner)


def test_no_verdict_is_wrong():
    trials = [run_trial(*each, PATIENT_TIMEOUT) for each in quick_run()]
    complaints = [each.complaint for each in trials if each.complaint]
    assert not complaints, "\n".join(complaints)
    confirmed = [each for each in trials if each.opinion == Opinion.CONFIRMED]
    assert len(confirmed) >= len(trials) * 0.4, summary(trials)
    assert {each.verdict for each in confirmed} >= {"proved", "refuted", "undefined"}, summary(trials)
    assert {each.family for each in confirmed} == set(FAMILIES), summary(trials)


def test_the_judge_and_the_generator_load_neither_farcheck_nor_sympy():
    modules = "tests.judge.structures.verdicts, tests.judge.structures.generator"
    loaded = python("-c", f"import sys, {modules}; print(*sys.modules)").split()
    assert {"farcheck", "sympy", "flint", "z3"}.isdisjoint(loaded)


def test_a_run_takes_the_families_that_it_is_given():
    for families in [("chance", "spectra"), ("logic",), ("logic", "chance")]:
        assert {family for family, _ in islice(mixed_statements(0, families), 20)} == set(families)


@pytest.mark.slow
def test_the_judge_tells_the_true_statements_of_the_benchmark_from_the_false_ones():
    for entry in json.loads((ROOT / "tests" / "structured.json").read_text(encoding="utf-8")):
        opinion = assess(problem_of(entry["claim"], entry["assume"]), "proved").opinion
        assert opinion == (Opinion.CONFIRMED if entry["truth"] == "true" else Opinion.WRONG), entry


@pytest.mark.slow
@pytest.mark.parametrize("manner", Manner)
def test_the_printed_program_reproduces_the_verdict(manner):
    problem = replace(problem_of("dot(x, y) = dot(y, x)", ["x, y: vector(n)"]), manner=manner)
    assert python("-c", reproduction(problem)).strip() == "proved"


@pytest.mark.slow
@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_is_found(name):
    bug = BUGS[name]
    drawn = (each for _, each in islice(problems(0, (bug.family,)), 1500) if has(each, bug.pattern))

    def shows_the_bug(problem):
        # Only a false statement can have a wrong proof, and the judge is quicker than the checker.
        if bug.manner is Manner.PROOF_ONLY and assess(problem, "proved", count=8).opinion != Opinion.WRONG:
            return False
        with planted(bug):
            is_wrong = run_trial(bug.family, problem, PATIENT_TIMEOUT).is_wrong
        return is_wrong and not run_trial(bug.family, problem, PATIENT_TIMEOUT).is_wrong

    assert any(shows_the_bug(replace(each, manner=bug.manner)) for each in drawn)

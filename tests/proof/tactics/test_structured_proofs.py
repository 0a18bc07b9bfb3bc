"""Proofs about vectors, matrices, sums, chance and functions, found without hints.

The labels of the statements are model-labelled. `benchmarks/statements.py` tries the whole of each file.
"""

import json
from pathlib import Path

import pytest

from farcheck.commands.prove.reading import read_claim
from farcheck.proof.kernel.record import record_of, replay
from farcheck.proof.tactics.checker import Checker
from farcheck.proof.tactics.proving import automatic
from farcheck.proof.tactics.proving.structured import textbook
from farcheck.proof.tactics.results import Obstacle

EVERY = 7
"""The tests take one in so many of the larger sets."""


def rows(file, truth):
    found = json.loads((Path(__file__).parents[2] / file).read_text(encoding="utf-8"))
    return [row for row in found if row["truth"] == truth and "left_out" not in row]


def cases(chosen):
    return pytest.mark.parametrize("case", chosen, ids=lambda row: row["claim"])


def check(claim, assume, explain=True):
    checker, read = Checker(120, explain), read_claim(claim, assume)
    return checker.check(read), checker.rulings.get(read)


@cases([row for row in rows("structured.json", "true") if row["grade"] != "hard"])
def test_each_easy_and_medium_statement_is_proved_and_its_record_replays(case):
    result, ruling = check(case["claim"], case["assume"])
    assert result.verdict == "proved", result.reason
    assert replay(record_of(ruling)).verdict == "proved"


@pytest.mark.slow
@cases(rows("structured_true.json", "true")[::EVERY])
def test_further_statements_are_proved(case):
    result, _ = check(case["claim"], case["assume"])
    assert result.verdict == "proved", result.reason


@pytest.mark.slow
@cases([row for row in rows("structured.json", "false") if row["grade"] == "easy"])
def test_a_false_statement_is_not_proved_when_no_counterexample_is_sought(case):
    assert check(case["claim"], case["assume"], explain=False)[0].verdict == "unknown"


@pytest.mark.parametrize(
    ("claim", "assume", "facts"),
    [
        ("dot(x, x) >= 0", "x: vector(n)", []),
        ("dot(x, x) >= 0", "x: vector(n)\nf: function(n)\nsmooth(f, 1)", []),
        (
            "dot(x, A*x) <= lambda_max(A)*norm(x)^2",
            "x: vector(n)\nA: matrix(n, n)\nsymmetric(A)",
            ["largest-eigenvalue"],
        ),
        ("f(x) - f(-x) <= 2*norm(x)", "x: vector(n)\nf: function(n)\nlipschitz(f, 1)", ["lipschitz"]),
    ],
)
def test_a_verdict_lists_the_textbook_facts_that_it_uses_and_no_others(claim, assume, facts):
    result, _ = check(claim, assume)
    assert (result.verdict, list(result.rests_on)) == ("proved", [f"fact.{name}" for name in facts])


@pytest.mark.parametrize(
    ("assume", "verdict"),
    [
        ("symmetric(A)", "proved"),
        ("A[i, j] = A[j, i] for all i, j", "proved"),
        ("symmetric(B)", "unknown"),
        ("A^T = B", "unknown"),
        ("A[i, j] = A[j, i] for all i, j < 1", "unknown"),
        ("A[i, i] = A[j, j] for all i, j", "unknown"),
    ],
)
def test_only_a_symmetric_matrix_is_taken_for_one(assume, verdict):
    declared = "x, y: vector(n)\nA, B: matrix(n, n)\n"
    assert check("dot(x, A*y) = dot(y, A*x)", declared + assume, explain=False)[0].verdict == verdict


@pytest.mark.parametrize(
    ("claim", "define"),
    [
        ("v <= lambda_max(A)*norm(x)^2", {"v": "dot(x, A*x)"}),
        ("norm(z) <= norm(x) + norm(w)", {"w": "A*x", "z": "x + w"}),
    ],
)
def test_defined_names_are_written_out(claim, define):
    read = read_claim(claim, "x: vector(n)\nA: matrix(n, n)\nsymmetric(A)", define)
    assert Checker(120).check(read).verdict == "proved"


def test_the_solver_goes_on_when_the_time_for_these_methods_is_up(monkeypatch):
    monkeypatch.setattr(automatic, "STRUCTURED_SECONDS", 0)
    result, _ = check("dot(x, y)^2 <= dot(x, x)*dot(y, y)", "x, y: vector(n)", explain=False)
    assert (result.verdict, result.obstacle) == ("unknown", Obstacle.NOT_DERIVED)


def test_the_guide_names_each_textbook_fact():
    guide = (Path(__file__).parents[3] / "docs" / "kernel.md").read_text(encoding="utf-8")
    assert [fact.id for fact in textbook.facts() if f"`{fact.id}`" not in guide] == []

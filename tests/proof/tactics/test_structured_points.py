"""Counterexamples and examples with vectors, matrices, ranges, random variables and unknown functions.

The statements of structured_false.json are model-labelled. The kernel certifies each label here.
"""

import json
from pathlib import Path

import pytest
import sympy as sp

import farcheck as fc
from farcheck.commands.prove.reading import read_claim
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics import checker
from farcheck.proof.tactics.points.certify import counterexample, example, ruling_at
from farcheck.proof.tactics.points.proposals import first_points, has_further_points, points_to_try


def cases(file, *truths):
    rows = json.loads((Path(__file__).parents[2] / file).read_text(encoding="utf-8"))
    chosen = [row for row in rows if row["truth"] in truths]
    return pytest.mark.parametrize("case", chosen, ids=lambda row: row["claim"])


def read(claim, assume):
    return statement_of(read_claim(claim, assume))


def verdicts(statement, points):
    return (found[0].verdict for each in points if (found := ruling_at(statement, each, any_gap=True)))


@cases("structured.json", "false")
def test_the_quick_stage_refutes_each_false_statement(case):
    statement = read(case["claim"], case["assume"])
    assert "refuted" in verdicts(statement, first_points(statement))


@cases("structured_false.json", "false", "undefined")
def test_further_false_statements_are_refuted_and_gaps_are_found(case):
    statement = read(case["claim"], case["assume"])
    wanted = "refuted" if case["truth"] == "false" else "undefined"
    assert wanted in verdicts(statement, points_to_try(statement, against=True))


@cases("structured.json", "true")
def test_a_true_statement_has_an_example_and_no_point_against_it(case):
    statement = read(case["claim"], case["assume"])
    assert any(example(statement, each) for each in points_to_try(statement, against=False))
    assert list(verdicts(statement, first_points(statement))) == []


@pytest.mark.parametrize(
    ("claim", "size"),
    [
        ("norm(x, 1)^2 <= 2*norm(x)^2", 3),
        ("logsumexp(x) <= max(x[i] for i) + 2", 8),
        ("norm(x, 1) <= 6*norm(x)", 37),
    ],
)
def test_the_counterexample_has_the_least_size(claim, size):
    statement = read(claim, "x: vector(n)")
    assert next(first_points(statement)).values["n"].data == size


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("f(x) > f(y)", ["increasing(f)"]),
        ("f(x + 1) >= f(x) + 1", ["increasing(f)"]),
    ],
)
def test_an_increasing_witness_rises_strictly(claim, assume):
    function = fc.prove(claim, ["f: function", *assume]).counterexample["f"]
    assert function(-1) < function(0) < function(1)


@pytest.mark.parametrize(
    ("claim", "assume"),
    [("f(x) < f(x + 1)", "increasing(f)"), ("increasing(f)", "f(t) = 0 for all t")],
)
def test_a_constant_is_not_offered_where_the_reading_of_increasing_would_matter(claim, assume):
    statement = read(claim, ["f: function", assume])
    assert list(verdicts(statement, first_points(statement))) == []


def test_the_deep_stage_runs_only_if_no_proof_was_found(monkeypatch):
    searched = []
    deep = checker.further_points
    monkeypatch.setattr(checker, "further_points", lambda each: searched.append(each) or deep(each))
    assert fc.prove("trace(A^T) = trace(A)", "A: matrix(n, n)").verdict == "proved"
    assert searched == []
    answer = fc.prove("sum(1/t for t in 1..T) <= 5", "T: integer")
    assert (answer.verdict, answer.counterexample, len(searched)) == ("refuted", {"T": 83}, 1)


def test_a_false_step_gets_its_own_counterexample():
    steps = ["norm(x, 1) <= norm(x)"]
    (step,) = fc.prove("trace(A^T) = trace(A)", ["x: vector(n)", "A: matrix(n, n)"], steps=steps).steps
    assert step.verdict == "refuted" and step.point.witness.values["n"].data == 2


def test_a_scalar_statement_has_only_the_scalar_search():
    assert not has_further_points(read("exp(x) >= 1 + k*x", "k: integer"))


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("norm(x) <= 1", ["x: vector(500)"]),
        ("trace(A) <= 1", ["A: matrix(20, 20)"]),
        ("norm(x, 1) <= 2*norm(x, oo)", ["x: vector(2*n + 1)"]),
        ("sum(sum(s*t for s in 1..floor(x)) for t in 1..floor(y)) <= 5", []),
        ("sum(1 for t in 1..T) = T", ["T: integer"]),
    ],
)
def test_unusual_sizes(claim, assume):
    statement = read(claim, assume)
    assert "refuted" in verdicts(statement, points_to_try(statement, against=True))


def test_definitions_are_evaluated():
    define = {"g": "grad(f, x)", "y": "x - g"}
    answer = fc.prove("f(y) <= f(x)", ["x: vector(n)", "f: function(n)", "convex(f)"], define=define)
    assert answer.verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        (
            "f(x) <= f(2*x) + trace(A)",
            ["x: vector(n)", "f: function(n)", "A: matrix(n, n)", "strongly_convex(f, 1)"],
        ),
        ("Var[X + Y] = Var[X] + Var[Y]", ["X, Y: random"]),
        ("f(x) <= f(x^2)", ["f: function", "increasing(f)"]),
    ],
)
def test_an_answers_counterexample_serves_as_a_witness(claim, assume):
    values = fc.prove(claim, assume).counterexample
    assert any(isinstance(value, sp.Lambda | dict) for value in values.values())
    assert counterexample(read(claim, assume), Witness(values)) is not None

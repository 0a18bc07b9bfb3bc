"""The one-line statements of tests/statements.json, model-labelled and checked at 80 digits."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import sympy as sp

import farcheck as fc

CASES = {
    case["name"]: case for case in json.loads((Path(__file__).parents[2] / "statements.json").read_text())
}
RIGHT = {"true": "proved", "false": "refuted", "undefined": "undefined", "vacuous": "vacuous"}


@cache
def answer(name):
    return fc.prove(CASES[name]["claim"], assume=CASES[name]["assume"], timeout=120)


def tally(*truths):
    """How many entries of these kinds get their verdict. None may get another one's."""
    counts = Counter()
    for name, case in CASES.items():
        if case["truth"] in truths:
            assert answer(name).verdict in {RIGHT[case["truth"]], "unknown"}, name
            counts[case["truth"]] += answer(name).verdict != "unknown"
    return counts


def test_true_statements_are_proved_without_hints():
    assert tally("true")["true"] >= 38


def test_the_others_get_their_verdict_and_none_is_proved():
    counts = tally("false", "undefined", "vacuous")
    assert counts.total() >= 35
    assert counts["false"] >= 12
    for name, case in CASES.items():
        if case["truth"] == "false" and answer(name).verdict == "refuted":
            assert_sympy_agrees(case, answer(name).counterexample)


def assert_sympy_agrees(case, point):
    names = {**point, "sigmoid": lambda x: 1 / (1 + sp.exp(-x)), "Limit": sp.limit}
    assert all(sp.sympify(text, names, rational=True) == sp.true for text in case["assume"]), case["name"]
    assert sp.sympify(case["claim"], names, rational=True) == sp.false, case["name"]

"""Each one-line statement of tests/statements.json gets its verdict, without hints.

The statements are model-labelled, and the labels were checked at 80 digits.
"""

import json
from collections import Counter
from pathlib import Path

import pytest
import sympy as sp

import farcheck as fc

CASES = json.loads((Path(__file__).parents[2] / "statements.json").read_text(encoding="utf-8"))
VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined", "vacuous": "vacuous"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_statement_gets_its_verdict(case):
    answer = fc.prove(case["claim"], assume=case["assume"], timeout=120)
    assert answer.verdict == VERDICTS[case["truth"]], answer
    if answer.verdict == "refuted":
        assert_sympy_agrees(case, answer.counterexample)


def assert_sympy_agrees(case, point):
    names = {**point, "sigmoid": lambda x: 1 / (1 + sp.exp(-x)), "Limit": sp.limit}
    assert all(sp.sympify(text, names, rational=True) == sp.true for text in case["assume"])
    assert sp.sympify(case["claim"], names, rational=True) == sp.false


def test_the_counts_are_those_that_the_reference_gives():
    counts = Counter(case["truth"] for case in CASES)
    page = " ".join((Path(__file__).parents[3] / "docs/claim-syntax.md").read_text(encoding="utf-8").split())
    assert f"holds {len(CASES)} one-line statements" in page
    assert "{true} true, {false} false, {undefined} undefined and {vacuous} vacuous".format(**counts) in page

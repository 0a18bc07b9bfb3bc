"""The statements of tests/outside_statements.json get their verdicts, without hints.

They come from the test sets and bug reports of other provers, and each names its source. One with the key
`left_out` is not tried here, for the reason that it gives. `benchmarks/statements.py` tries them all.
"""

import json
from pathlib import Path

import pytest

import farcheck as fc

CASES = json.loads((Path(__file__).parents[2] / "outside_statements.json").read_text(encoding="utf-8"))
VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined"}


@pytest.mark.parametrize(
    "case", [case for case in CASES if "left_out" not in case], ids=lambda case: case["source"].split("/")[-1]
)
def test_the_statement_gets_its_verdict(case):
    answer = fc.prove(case["claim"], assume=case["assume"], timeout=120)
    assert answer.verdict == VERDICTS[case["truth"]], answer

"""How many statements from other provers' test sets get their verdict, with a time limit for each.

    python benchmarks/outside.py [SECONDS]

The limit is 20 seconds unless you give another. The exit status is 1 if any verdict is wrong.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

import farcheck as fc

CASES = Path(__file__).resolve().parents[1] / "tests" / "outside_statements.json"
VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined"}


def main(seconds: float) -> int:
    cases = json.loads(CASES.read_text(encoding="utf-8"))
    right, wrong = Counter[str](), 0
    for case in cases:
        start = time.perf_counter()
        try:
            verdict = str(fc.prove(case["claim"], case["assume"], timeout=seconds).verdict)
        except fc.InputError:
            verdict = "refused"
        right[case["set"]] += verdict == VERDICTS[case["truth"]]
        wrong += verdict not in (VERDICTS[case["truth"]], "unknown", "refused")
        print(
            f"{case['truth']:9} {verdict:9} {time.perf_counter() - start:5.2f} s  {case['source']}",
            flush=True,
        )
    for name, count in Counter(case["set"] for case in cases).items():
        print(f"{name}: {right[name]} of {count}")
    print(f"{right.total()} of {len(cases)} got their verdict, and {wrong} a wrong one")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 20))

"""How many statements of a labelled set get their verdict, with a time limit for each.

    python benchmarks/statements.py tests/structured.json [SECONDS]

The limit is 20 seconds unless you give another. The exit status is 1 if any verdict is wrong.
"""

import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import farcheck as fc

VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined", "vacuous": "vacuous"}


def main(file: Path, seconds: float) -> int:
    cases = json.loads(file.read_text(encoding="utf-8"))
    right, wrong, times = Counter[str](), 0, []
    for case in cases:
        start = time.perf_counter()
        try:
            verdict = str(fc.prove(case["claim"], case["assume"], timeout=seconds).verdict)
        except fc.InputError:
            verdict = "refused"
        times.append(time.perf_counter() - start)
        right[case["truth"]] += verdict == VERDICTS[case["truth"]]
        wrong += verdict not in (VERDICTS[case["truth"]], "unknown", "refused")
        print(f"{case['truth']:9} {verdict:9} {times[-1]:5.2f} s  {case['claim']}", flush=True)
    for truth, count in Counter(case["truth"] for case in cases).items():
        print(f"{truth}: {right[truth]} of {count}")
    print(f"{right.total()} of {len(cases)} got their verdict, and {wrong} a wrong one")
    print(f"The median time is {statistics.median(times):.2f} s")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 20))

import re
from pathlib import Path

from farcheck.proof.kernel.record import RULES

GUIDE = (Path(__file__).parents[3] / "docs" / "kernel.md").read_text(encoding="utf-8")


def test_the_guide_states_each_rule_in_one_line():
    tables = GUIDE[GUIDE.index("## Primitive rules") : GUIDE.index("## The record")]
    assert sorted(re.findall(r"^\| `(\w+)` \|", tables, flags=re.MULTILINE)) == sorted(RULES)

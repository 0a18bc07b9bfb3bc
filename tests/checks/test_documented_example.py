import re
from pathlib import Path

import pytest

from farcheck.checks import check_claim
from farcheck.theorems import catalog

PAGE = Path(__file__).parents[2] / "docs/implementations.md"


@pytest.mark.parametrize(("prior", "passes"), [("+ self.prior", True), ("+ 2 * self.prior", False)])
def test_the_example_conforms_until_it_is_changed(prior, passes, tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "mine.py").write_text(code.replace("+ self.prior", prior))
    evidence = check_claim(catalog.select(["probit.shrinks"])[0], f"{tmp_path / 'mine.py'}:offer")
    assert evidence.hypotheses_held and evidence.passed == passes, evidence.problem

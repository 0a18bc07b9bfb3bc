"""The examples in a release's docs and reports, frozen as they were, do today what they did then."""

from pathlib import Path

import pytest

from tests.released.programs import read_json, run_page

SLOW_PAGES = {"audit.md", "implementations.md", "verify.md", "your-own-claims.md"}
PAGES = [
    pytest.param(
        page, id=f"{page.parts[-3]}-{page.name}", marks=pytest.mark.slow if page.name in SLOW_PAGES else ()
    )
    for page in sorted(Path(__file__).parent.glob("*/programs/*.md"))
]


@pytest.mark.parametrize("page", PAGES)
def test_a_documented_program_has_the_same_outcome(page, empty_folder):
    released = read_json(page.with_name("outcomes.json"))[page.name]
    today = run_page(page.read_text(encoding="utf-8"))
    assert today
    for was, now in zip(released, today, strict=True):
        if "command" in was:
            assert now == was
        elif was["printed"] is not None:
            # Torch prints four decimals, and the last may round either way.
            numbers = pytest.approx([float(each) for each in was["printed"]], rel=2e-4, abs=2e-4)
            assert [float(each) for each in now["printed"]] == numbers

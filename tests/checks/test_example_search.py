import sys
from types import ModuleType

import pytest
from hypothesis import strategies as st
from hypothesis.internal.conjecture.providers import HypothesisProvider

from farcheck.checks.claim_evaluation import ExampleResult
from farcheck.checks.example_search import search_examples


def drawn(seed=0):
    found = search_examples(st.integers(0, 10**9), lambda _: ExampleResult("held"), examples=300, seed=seed)
    return [example for example, _ in found.tried]


def test_the_examples_depend_on_the_seed_and_not_on_what_is_imported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = drawn()
    source = tmp_path / "many_constants.py"
    source.write_text(f"NUMBERS = {list(range(777_000, 777_500))}\n", encoding="utf-8")
    module = ModuleType(source.stem)
    module.__file__ = str(source)
    monkeypatch.setitem(sys.modules, source.stem, module)
    assert drawn() == before != drawn(seed=1)
    assert not (tmp_path / ".hypothesis").exists()


def test_hypothesis_is_left_as_it_was_even_after_an_error():
    before = dict(vars(HypothesisProvider))
    with pytest.raises(ZeroDivisionError):
        search_examples(st.integers(), lambda _: 1 / 0, examples=5, seed=0)
    assert dict(vars(HypothesisProvider)) == before


def test_a_renamed_method_of_hypothesis_stops_the_search(monkeypatch):
    monkeypatch.delattr(HypothesisProvider, "_maybe_draw_constant")
    with pytest.raises(AttributeError, match="_maybe_draw_constant"):
        drawn()


def test_a_failure_is_shrunk():
    def evaluate(number):
        return ExampleResult("violated", "goal") if number >= 17 else ExampleResult("held")

    assert search_examples(st.integers(0, 100), evaluate, examples=100, seed=0).smallest[0] == 17

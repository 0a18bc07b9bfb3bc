import ast
from dataclasses import replace

import pytest

from farcheck.commands.trust import report
from farcheck.commands.trust.code import mutants, statements, trials
from farcheck.commands.trust.code.run import MUTANTS, CodeMeasures, MutantOutcome
from farcheck.commands.trust.measure import Measures


def mutant(file, before, after):
    return next(
        each for each in mutants.possible() if (each.file, each.before, each.after) == (file, before, after)
    )


def test_a_seed_decides_the_mutants_and_each_is_another_valid_program():
    drawn = mutants.drawn(MUTANTS, 0)
    assert drawn == mutants.drawn(MUTANTS, 0) != mutants.drawn(MUTANTS, 1)
    assert len(set(drawn)) == MUTANTS >= 150
    for each in drawn:
        assert ast.dump(ast.parse(each.source)) != ast.dump(ast.parse(statements.source(each.file)))


def test_storage_and_refusals_are_left_aside_and_the_rest_is_counted():
    counted = {ast.unparse(each.node).splitlines()[0] for each in statements.statements()}
    assert "first = next(data)" in counted
    assert "record, tensors = self._state()" not in counted
    assert not [line for line in counted if line.startswith(("raise ", "import ", "class "))]


def test_a_wrong_sign_of_the_outlier_term_is_caught_by_the_check_that_reaches_it():
    wrong = mutant("predictors/prior.py", "-curve.mean(2).sum(1)", "curve.mean(2).sum(1)")
    assert trials.lines_run_by("map.confidence").isdisjoint(wrong.lines)
    assert not trials.lines_run_by("map.confidence").isdisjoint(
        mutant("model/likelihood.py", "-logits", "logits").lines
    )
    assert trials.try_mutant(wrong, ["map.confidence", "impl.prior-objective"]) == (
        "numbers",
        "impl.prior-objective",
    )


def test_a_mutant_that_changes_no_result_goes_to_no_check():
    harmless = mutant("model/jacobians.py", "4", "5")
    assert trials.try_mutant(harmless, ["no such check"]) == ("none", None)


@pytest.mark.parametrize(
    ("missed", "caught", "words"), [(10, 9, ""), (11, 9, "statements"), (10, 8, "mutants")]
)
def test_the_page_lists_the_survivors_and_a_shortfall_fails_the_run(missed, caught, words):
    survivor = MutantOutcome(mutants.possible()[0], "numbers", None, 3)
    outcomes = [*[replace(survivor, caught_by="impl.limit")] * caught, *[survivor] * (10 - caught)]
    code = CodeMeasures(
        {"a.py": 100}, {"a.py": list(range(missed))}, [*outcomes, replace(survivor, effect="none")]
    )
    measures = Measures(False, 0, [], [], {}, None, code=code)
    page = report.files(measures)["README.md"]
    assert [words in problem for problem in measures.problems] == [True] * bool(words)
    assert f"**{caught}** of 10" in page
    assert page.count(f"line {survivor.mutant.span[0]} |") == 10 - caught

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from farcheck.checks.faults import FaultResult
from farcheck.cli import commands
from farcheck.commands.trust import measure, second_checker, second_solver
from farcheck.commands.trust.mutation import Attack, MutantResult
from farcheck.proof.kernel.logic.terms import FALSE, TRUE
from farcheck.proof.kernel.oracles.smt import solver
from farcheck.proof.rocq import compiler, folder
from farcheck.proof.rocq.writing.source import Given

REJECTED = MutantResult(
    "constant", TRUE, FALSE, false=True, accepted=False, reason="the solver did not derive it"
)
SOUND = measure.Measures(
    quick=True,
    seed=0,
    attacks=[Attack("far.ratio", proved=True, trials=(REJECTED,))],
    caught=[FaultResult("no_prior", "The prior is left out", ("laplace.precision",), "it differs")],
    obligations={},
    opinions=dict.fromkeys("abcd", "confirmed") | {"e": "open"},
)


def trust(*arguments):
    return CliRunner().invoke(commands, ["trust", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.slow
def test_the_quick_part_finds_nothing_wrong(monkeypatch, tmp_path):
    # tests/released runs it on all of its claims.
    monkeypatch.setattr(measure, "QUICK_CLAIMS", measure.QUICK_CLAIMS[:2])
    run = trust("--quick", "--out", tmp_path / "report", "--smtlib", tmp_path / "queries")
    assert run.exit_code == 0, run.output
    totals = json.loads((tmp_path / "report/trust.json").read_text(encoding="utf-8"))["totals"]
    assert totals["mutants"]["false"] == measure.QUICK_PER_CLAIM * len(measure.QUICK_CLAIMS)
    assert totals["faults"]["caught"] >= 6
    assert f"**0** of {totals['mutants']['false']}" in (tmp_path / "report/README.md").read_text(
        encoding="utf-8"
    )
    assert f"Rocq: {'1 of 1 claim checked in full' if compiler.has_coq() else 'not installed'}" in run.stdout
    queries = sorted((tmp_path / "queries").rglob("*.smt2"))
    assert solver.check(queries[0].read_text(encoding="utf-8"), "nlsat", 2).status == "unsat"
    assert sum(totals["obligations"].values()) == (len(queries) if second_solver.version() else 0)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, ""),
        ({"opinions": None}, ""),
        ({"attacks": [Attack("far.ratio", True, (replace(REJECTED, accepted=True),))]}, "was accepted"),
        ({"attacks": [Attack("far.ratio", False, (REJECTED,))]}, "itself was not proved"),
        ({"attacks": [Attack("far.ratio", True, ())]}, "could be certified false"),
        ({"caught": [replace(SOUND.caught[0], claims=())]}, "was not caught"),
        ({"opinions": SOUND.opinions | {"e": "contradicted"}}, "cvc5 contradicts"),
        ({"opinions": SOUND.opinions | {"f": "open"}}, "fewer than 80%"),
        ({"rocq": second_checker.RocqCheck(1, {}, (), ["Rocq rejects a file"])}, "Rocq rejects a file"),
    ],
)
def test_each_shortfall_fails_the_run_and_heads_the_page(monkeypatch, tmp_path, change, words):
    monkeypatch.setattr(measure, "measure", lambda *_: replace(SOUND, **change))
    run = trust("--out", tmp_path)
    page = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert run.exit_code == bool(words) == ("This run failed" in page)
    assert words in run.stderr
    assert words in page.partition("| Measure")[0]


def test_a_claim_is_checked_in_full_only_if_it_compiled_and_has_no_premise():
    premises = {"whole": {}, "rejected": {}, "partly": {"premise_1": Given("False", "a fact")}, "lemma": {}}
    claims = tuple(folder.ExportedClaim(id, id, unchecked, ()) for id, unchecked in premises.items())
    compiled = compiler.Compilation(frozenset({"whole", "partly", "lemma"}), (), ())
    found = second_checker.outcome(
        ["whole", "rejected", "partly", "lost"], folder.Export(claims, {}), compiled
    )
    assert (found.in_full, found.claims, found.unchecked) == (1, 4, {"whole": [], "partly": ["a fact"]})
    assert found.problems == ["lost was not proved, so it was not exported"]


def test_the_queries_need_a_folder_of_their_own(tmp_path):
    run = trust("--out", tmp_path, "--smtlib", tmp_path)
    assert (run.exit_code, list(tmp_path.iterdir())) == (2, [])

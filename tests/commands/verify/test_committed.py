"""The reports under reports/ say what a fresh run says. `farcheck verify` and `farcheck trust` renew them."""

import json
from pathlib import Path

import pytest

from farcheck.checks.faults.catalogue import FAULTS
from farcheck.commands.verify import record
from farcheck.theorems import catalog, library
from farcheck.theorems.language import Fact

REPORTS = Path(__file__).parents[3] / "reports"


@pytest.mark.xdist_group("proofs")
def test_the_committed_verdicts_are_those_of_a_fresh_run(checker):
    committed = json.loads((REPORTS / "verification/results.json").read_text())
    provable = [claim for claim in library.closure(catalog.claims()) if not isinstance(claim, Fact)]
    fresh = {claim.id: record.proof_record(checker.check(claim)) for claim in provable}
    keys = fresh[provable[0].id].keys()
    entries = [*committed["claims"], *committed["lemmas"]]
    assert {each["id"]: {key: each[key] for key in keys} for each in entries} == fresh
    assert committed["passed"]
    for id, proof in fresh.items():
        assert f" {proof['verdict']}**." in (REPORTS / f"verification/claims/{id}.md").read_text()


def test_the_committed_trust_report_covers_every_proved_claim_and_planted_fault():
    committed = json.loads((REPORTS / "trust/trust.json").read_text())
    attacked = {each["claim"] for each in committed["mutants"] if each["certified"] == "false"}
    assert attacked >= {claim.id for claim in catalog.claims() if not claim.fault}
    assert [each["fault"] for each in committed["faults"]] == [fault.name for fault in FAULTS]
    assert (committed["quick"], committed["problems"]) == (False, [])

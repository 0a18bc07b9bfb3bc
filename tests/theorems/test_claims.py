"""Every claim of the papers, by proof and on Torch, as `farcheck verify` checks it."""

import pytest

from farcheck import checks
from farcheck.checks.cases.plans import PLANS
from farcheck.checks.frequencies.measures import MEASURES
from farcheck.theorems import catalog
from farcheck.theorems.facts import FACTS
from farcheck.theorems.specifications import SPECIFICATIONS


def each(claims):
    return pytest.mark.parametrize("claim", claims, ids=lambda claim: claim.id)


TRUE = [claim for claim in catalog.claims() if not claim.fault]
FALSE = [claim for claim in catalog.claims() if claim.fault]


@pytest.mark.xdist_group("proofs")
@each(catalog.claims())
def test_proof(claim, checker):
    result = checker.check(claim)
    assert result.verdict == catalog.recorded_verdict(claim), result.reason


@each([*TRUE, *FACTS])
def test_holds_numerically(claim):
    evidence = checks.check_claim(claim)
    assert evidence.passed, f"{evidence.problem}\n{evidence.violation and evidence.violation.code}"
    assert evidence.skipped is None and not evidence.lacking
    assert 2 * evidence.hypotheses_held >= evidence.examples > 0


@each(SPECIFICATIONS.values())
def test_the_implementation_meets_its_specification(claim):
    evidence = checks.check_claim(claim, examples=20)
    assert evidence.passed, f"{evidence.problem}\n{evidence.violation and evidence.violation.code}"
    assert evidence.skipped is None and not evidence.lacking
    assert 2 * (evidence.hypotheses_held - evidence.undecided) >= evidence.examples > 0


@each([claim for claim in FALSE if claim.fault == "substantive" or claim.id in MEASURES])
def test_the_label_follows_from_how_often_the_claim_fails(claim):
    frequency = checks.frequency(claim.id)
    assert frequency.trials > 0
    assert frequency.is_common == (claim.fault == "substantive")


@each(FALSE)
def test_hypothesis_finds_a_violation(claim):
    evidence = checks.check_claim(claim, shrinks=0)
    assert evidence.violation is not None and evidence.violation.kind == "goal", evidence.problem


@each(FALSE)
def test_witness_replays_on_torch(claim, capsys):
    replay = checks.replay(claim, claim.witnesses[0])
    assert replay.outcome in {"violated", "tied"}
    exec(replay.code, {})
    assert "tensor(" in capsys.readouterr().out


def test_every_plan_has_a_claim():
    assert set(PLANS) == {claim.id for claim in catalog.claims()}

"""The reports under reports/ say what a fresh run says. `farcheck verify` and `farcheck trust` renew them."""

import json
import re
from pathlib import Path

import pytest

from farcheck import checks
from farcheck.checks.evidence import Evidence, Frequency, Violation
from farcheck.checks.faults.catalogue import FAULTS
from farcheck.commands.verify import record
from farcheck.commands.verify.command import SELECTION
from farcheck.commands.verify.outcome import CheckedClaim, Options, Verification
from farcheck.commands.verify.pages.captions import CAPTIONS
from farcheck.commands.verify.pages.report import report_files
from farcheck.theorems import catalog, library
from farcheck.theorems.facts import FACTS
from farcheck.theorems.language import Fact
from farcheck.theorems.specifications import SPECIFICATIONS

REPORTS = Path(__file__).parents[3] / "reports"


@pytest.mark.xdist_group("proofs")
def test_the_committed_verdicts_are_those_of_a_fresh_run(checker):
    committed = json.loads((REPORTS / "verification/results.json").read_text(encoding="utf-8"))
    provable = [claim for claim in library.closure(catalog.claims()) if not isinstance(claim, Fact)]
    fresh = {claim.id: record.proof_record(checker.check(claim)) for claim in provable}
    keys = fresh[provable[0].id].keys()
    entries = [*committed["claims"], *committed["lemmas"]]
    assert {each["id"]: {key: each[key] for key in keys} for each in entries} == fresh
    assert committed["passed"]
    for id, proof in fresh.items():
        assert f" {proof['verdict']}**." in (REPORTS / f"verification/claims/{id}.md").read_text(
            encoding="utf-8"
        )


def recorded_evidence(claim, numeric):
    """A numeric check as results.json records it. A new one would depend on the machine's floating point."""
    violation = numeric["violation"] and Violation(values={}, structure="", **numeric["violation"])
    return Evidence(claim.id, bool(claim.fault), **(numeric | {"violation": violation}))


def fresh_files(checker, folder):
    """The report on new proofs and new replays of the witnesses, with the committed samples and figures."""
    committed = json.loads((folder / "results.json").read_text(encoding="utf-8"))
    numeric = {
        each["id"]: each["numeric"]
        for each in [*committed["claims"], *committed["facts"], *committed["specifications"]]
    }
    rates = {each["id"]: each["frequency"] and Frequency(**each["frequency"]) for each in committed["claims"]}
    entries = {}
    for claim in catalog.claims():
        result = checker.check(claim)
        replay = checks.replay(claim, result.point.witness) if result.verdict == "refuted" else None
        entries[claim.id] = CheckedClaim(
            result, recorded_evidence(claim, numeric[claim.id]), replay, rates[claim.id]
        )
    cited = library.closure([*catalog.claims(), *FACTS])
    lemmas = [each for each in cited if each.id not in entries and not isinstance(each, Fact)]
    outcome = Verification(
        Options(),
        entries,
        lemmas={each.id: checker.check(each) for each in lemmas},
        facts={fact.id: recorded_evidence(fact, numeric[fact.id]) for fact in FACTS},
        specifications={id: recorded_evidence(each, numeric[id]) for id, each in SPECIFICATIONS.items()},
        figures={id: (folder / f"figures/{id}.png").read_bytes() for id in CAPTIONS},
    )
    return report_files(outcome)


def without_timing(name, text):
    """Leave out what a race against the solver's time limits decides.

    That is the method which settles a step, the oracles that this needed, and the example for a claim whose
    author gave none.
    """
    text = re.sub(r"(<sub>[^:]*:).*</sub>", r"\1", text)
    text = re.sub(r'Oracles used: .*|"oracles": \[[^]]*\]', "oracles", text)
    claim = library.by_id().get(Path(name).stem)
    if claim is not None and not claim.witnesses:
        example = r"<details>\n<summary>A point that meets the hypotheses.*?</details>\n\n"
        text = re.sub(example, "", text, flags=re.DOTALL)
    return text


@pytest.mark.slow
@pytest.mark.xdist_group("proofs")
def test_the_committed_pages_are_those_of_a_fresh_run(checker):
    folder = REPORTS / "verification"
    fresh = fresh_files(checker, folder)
    committed = {path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file()}
    # A run on a selection writes beside the complete report, and is no part of it.
    assert {name for name in committed if not name.startswith(f"{SELECTION}/")} == fresh.keys()
    stale = [
        name
        for name, text in fresh.items()
        if isinstance(text, str)
        and without_timing(name, (folder / name).read_text(encoding="utf-8")) != without_timing(name, text)
    ]
    assert stale == [], "`make verify` renews these"


def test_the_committed_trust_report_covers_every_proved_claim_and_planted_fault():
    committed = json.loads((REPORTS / "trust/trust.json").read_text(encoding="utf-8"))
    attacked = {each["claim"] for each in committed["mutants"] if each["certified"] == "false"}
    assert attacked >= {claim.id for claim in catalog.claims() if not claim.fault}
    assert [each["fault"] for each in committed["faults"]] == [fault.name for fault in FAULTS]
    assert len(committed["code"]["mutants"]) >= 150
    assert (committed["quick"], committed["problems"]) == (False, [])


@pytest.mark.parametrize("page", ["README.md", "docs/export.md"])
def test_the_pages_give_the_trust_reports_count_of_claims_that_rocq_has_checked(page):
    rocq = json.loads((REPORTS / "trust/trust.json").read_text(encoding="utf-8"))["rocq"]
    assert set(rocq["unchecked"]) == {claim.id for claim in catalog.claims() if not claim.fault}
    text = " ".join((REPORTS.parent / page).read_text(encoding="utf-8").split())
    assert f"{rocq['in_full']} of the {rocq['claims']} proved claims" in text

"""Writes results.json. It holds no date and no timing, so equal runs give equal files."""

import json
from pathlib import Path
from typing import Any

from farcheck.checks.evidence import Evidence
from farcheck.commands.verify.outcome import CheckedClaim, Verification
from farcheck.proof.syntax.printing import plain
from farcheck.proof.tactics.results import Result, Verdict
from farcheck.reporting.declarations import statement_record
from farcheck.reporting.medium import terminal
from farcheck.support.output import to_json
from farcheck.theorems import catalog

FILE = "results.json"


def as_json(outcome: Verification) -> str:
    return to_json(
        {
            "complete": outcome.complete,
            "passed": not outcome.problems,
            "problems": [{"id": id, "problem": problem} for id, problem in outcome.problems],
            "options": vars(outcome.options),
            "claims": [_claim(entry) for entry in outcome.entries.values()],
            "lemmas": [_verdict(result) for result in outcome.lemmas.values()],
            "facts": [{"id": id, "numeric": _numeric(evidence)} for id, evidence in outcome.facts.items()],
            "specifications": [
                {"id": id, "numeric": _numeric(evidence)} for id, evidence in outcome.specifications.items()
            ],
        }
    )


def holds_complete_report(folder: Path) -> bool:
    """Whether the folder has a report on all claims, which that of a selection should not replace."""
    try:
        return json.loads((folder / FILE).read_bytes())["complete"] is True
    except (OSError, ValueError, KeyError, TypeError):
        return False


def proof_record(result: Result) -> dict[str, Any]:
    """The part of a claim's record that is the same on every machine and for every seed."""
    return {
        "id": result.claim.id,
        "verdict": result.verdict,
        "rests_on": list(result.rests_on),
        "uses": [each.id for each in result.uses],
        "printed": [step.verdict for step in result.printed],
    }


def _verdict(result: Result) -> dict[str, Any]:
    """Which oracles settle a step may depend on the solver's timing, so `proof_record` leaves them out."""
    return {**proof_record(result), "oracles": list(result.oracles)}


def _claim(entry: CheckedClaim) -> dict[str, Any]:
    claim, statement, point = entry.claim, entry.result.statement, entry.result.point
    witness = None
    if point is not None and entry.result.verdict != Verdict.PROVED:
        witness = {
            "values": {plain(term): float(f"{value:.12g}") for term, value in point.values.items()},
            "on_torch": None if entry.replay is None else entry.replay.outcome,
        }
    return {
        **_verdict(entry.result),
        "recorded": catalog.recorded_verdict(claim),
        "title": claim.title,
        "source": str(claim.source) or "ours",
        "fault": claim.fault,
        "statement": statement_record(statement, terminal().about(statement)),
        "witness": witness,
        "numeric": _numeric(entry.evidence),
        "frequency": entry.frequency and vars(entry.frequency),
    }


def _numeric(evidence: Evidence) -> dict[str, Any]:
    violation = evidence.violation
    return {
        "examples": evidence.examples,
        "hypotheses_held": evidence.hypotheses_held,
        "undecided": evidence.undecided,
        "failures": evidence.failures,
        "hard_cases": dict(sorted(evidence.hard_cases.items())),
        "structures": dict(sorted(evidence.structures.items())),
        "compared": evidence.compared,
        "lacking": evidence.lacking,
        "skipped": evidence.skipped,
        "violation": violation
        and {"kind": violation.kind, "summary": violation.summary, "code": violation.code},
    }

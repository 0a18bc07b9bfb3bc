"""Prove claims, check them on Torch and draw their figures, on all cores."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from farcheck import checks
from farcheck.checks.evidence import Evidence, Replay
from farcheck.commands.verify.outcome import CheckedClaim, Options, Verification
from farcheck.commands.verify.pages.captions import CAPTIONS
from farcheck.proof.syntax.claim import Claim, Fact, Witness
from farcheck.proof.tactics.checker import Checker
from farcheck.proof.tactics.results import Result, Verdict
from farcheck.support.processes.pool import Job, run_jobs
from farcheck.theorems import catalog, library
from farcheck.theorems.facts import FACTS

Replays = dict[Witness, Replay | None]


def verify(claims: Sequence[Claim], options: Options) -> Verification:
    """Check these of the catalogue's claims, with the lemmas and the facts that they cite."""
    needed = library.closure([*claims, *(FACTS if len(claims) == len(catalog.claims()) else ())])
    provable = [claim for claim in needed if not isinstance(claim, Fact)]
    facts = [fact for fact in FACTS if fact in needed]
    drawn = [claim for claim in claims if claim.id in CAPTIONS and options.implementation is None]
    on_torch: dict[str, Job] = {
        **{_name("figure", claim): partial(_draw, claim) for claim in drawn},
        **{_name("check", claim): partial(_on_torch, claim, options) for claim in [*claims, *facts]},
    }
    done = run_jobs(
        "verifying", on_torch, {_name("proof", claim): partial(_prove, claim) for claim in provable}
    )

    def got(kind: str, claim: Claim) -> Any:
        return done[_name(kind, claim)]

    return Verification(
        options,
        entries={claim.id: _entry(got("proof", claim), *got("check", claim)) for claim in claims},
        lemmas={claim.id: got("proof", claim) for claim in provable if claim not in claims},
        facts={fact.id: got("check", fact)[0] for fact in facts},
        figures={claim.id: got("figure", claim) for claim in drawn},
    )


def _name(kind: str, claim: Claim) -> str:
    return f"the {kind} of {claim.id}"


def _entry(result: Result, evidence: Evidence, replays: Replays) -> CheckedClaim:
    witness = result.point.witness if result.point and result.verdict == Verdict.REFUTED else None
    return CheckedClaim(result, evidence, None if witness is None else replays.get(witness))


@cache
def _checker() -> Checker:
    return Checker()


def _prove(claim: Claim) -> Result:
    """The claim's verdict. A process proves each lemma once."""
    return _checker().check(claim)


def _on_torch(claim: Claim, options: Options) -> tuple[Evidence, Replays]:
    evidence = checks.check_claim(claim, options.implementation, options.examples, options.seed)
    witnesses = claim.witnesses if claim.fault and options.implementation is None else ()
    return evidence, {each: checks.replay(claim, each) for each in witnesses}


def _draw(claim: Claim) -> bytes:
    from farcheck.commands.verify.pages.figures import draw

    return draw(claim)

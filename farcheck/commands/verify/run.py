"""Prove claims, check them on Torch and draw their figures, on all cores."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from farcheck import checks
from farcheck.checks.evidence import Evidence, Frequency, Replay
from farcheck.commands.verify.outcome import CheckedClaim, Options, Verification
from farcheck.commands.verify.pages.captions import CAPTIONS
from farcheck.proof.syntax.claim import Claim, Fact, Witness
from farcheck.proof.tactics.checker import Checker
from farcheck.proof.tactics.results import Result, Verdict
from farcheck.support.processes.pool import Job, run_jobs
from farcheck.theorems import catalog, library
from farcheck.theorems.facts import FACTS
from farcheck.theorems.specifications import SPECIFICATIONS
from farcheck.theorems.transport import claims_and_witnesses

Replays = dict[Witness, Replay | None]
"""What each witness of a claim gave when it was run on Torch."""


def verify(claims: Sequence[Claim], options: Options, specifications: Sequence[str] = ()) -> Verification:
    """Check these claims with the lemmas and facts that they cite, and the specifications with these ids."""
    # A run of the whole catalogue also checks the facts that no claim cites.
    whole_catalogue = len(claims) == len(catalog.claims())
    needed = library.closure([*claims, *FACTS] if whole_catalogue else claims)
    provable = [claim for claim in needed if not isinstance(claim, Fact)]
    facts = [fact for fact in FACTS if fact in needed]
    drawn = [claim for claim in claims if claim.id in CAPTIONS and options.implementation is None]
    refuted = [claim.id for claim in claims if claim.fault]
    on_torch: dict[str, Job] = {
        **{_job_name("figure", claim): partial(_draw, claim) for claim in drawn},
        **{
            _job_name("check", claim): partial(_check_on_torch, claim, options) for claim in [*claims, *facts]
        },
        **{f"the check of {id}": partial(_check_specification, id, options) for id in specifications},
        "the frequencies": partial(_frequencies, refuted if options.implementation is None else []),
    }
    proofs: dict[str, Job] = {_job_name("proof", claim): partial(_prove, claim) for claim in provable}
    done = run_jobs("verifying", on_torch, proofs, shared=claims_and_witnesses)

    def result_of(kind: str, claim: Claim) -> Any:
        return done[_job_name(kind, claim)]

    return Verification(
        options,
        entries={
            claim.id: _checked_claim(
                result_of("proof", claim), result_of("check", claim), done["the frequencies"].get(claim.id)
            )
            for claim in claims
        },
        lemmas={claim.id: result_of("proof", claim) for claim in provable if claim not in claims},
        facts={fact.id: result_of("check", fact)[0] for fact in facts},
        figures={claim.id: result_of("figure", claim) for claim in drawn},
        specifications={id: done[f"the check of {id}"] for id in specifications},
    )


def _job_name(kind: str, claim: Claim) -> str:
    """The job's key, which is also its name in the message if its process dies."""
    return f"the {kind} of {claim.id}"


def _checked_claim(
    result: Result, on_torch: tuple[Evidence, Replays], frequency: Frequency | None
) -> CheckedClaim:
    """Join a claim's proof and its numeric check. Only the replay of the witness that refuted it is kept."""
    evidence, replays = on_torch
    witness = result.point.witness if result.point and result.verdict == Verdict.REFUTED else None
    return CheckedClaim(result, evidence, None if witness is None else replays.get(witness), frequency)


@cache
def _checker() -> Checker:
    """The one checker of this process, which remembers the lemmas that it has proved."""
    return Checker()


def _prove(claim: Claim) -> Result:
    return _checker().check(claim)


def _check_on_torch(claim: Claim, options: Options) -> tuple[Evidence, Replays]:
    """Test the claim on drawn examples and, if it is recorded as false, on its witnesses.

    Every witness is replayed, because the proof that will pick one of them runs in another process.
    """
    evidence = checks.check_claim(claim, options.implementation, options.examples, options.seed)
    witnesses = claim.witnesses if claim.fault and options.implementation is None else ()
    return evidence, {each: checks.replay(claim, each) for each in witnesses}


def _check_specification(id: str, options: Options) -> Evidence:
    return checks.check_claim(SPECIFICATIONS[id], options.implementation, options.examples, options.seed)


def _frequencies(ids: Sequence[str]) -> dict[str, Frequency | None]:
    """They are one job, because they share their trained networks."""
    return {id: checks.frequency(id) for id in ids}


def _draw(claim: Claim) -> bytes:
    # This loads Torch and Matplotlib, which only some workers need.
    from farcheck.commands.verify.pages.figures import draw

    return draw(claim)

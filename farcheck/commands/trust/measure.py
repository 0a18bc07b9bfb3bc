"""Mutate the claims, plant faults, ask a second solver and Rocq, and say what went wrong."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from farcheck.commands.trust import second_checker, second_solver
from farcheck.commands.trust.code.run import CodeMeasures, measure_code
from farcheck.commands.trust.mutation import Attack, MutantResult, attack
from farcheck.proof.syntax.claim import Claim, Fact
from farcheck.support.processes.pool import Job, run_jobs
from farcheck.theorems import catalog, library
from farcheck.theorems.transport import claims_and_witnesses

if TYPE_CHECKING:
    from farcheck.checks.faults import FaultResult

PER_CLAIM, PER_LEMMA, QUICK_PER_CLAIM = 8, 2, 4
"""How many false mutants to look for: of a claim, of a lemma, and of a claim in a quick run."""
LEAST_CONFIRMED = 0.8
"""The share of the obligations that cvc5 must confirm."""
QUICK_CLAIMS = (
    "dpt.t-bounds",
    "dpt.lemma1.repaired",
    "relu.homogeneous",
    "far.ratio",
    "dpt.kde-mass.repaired",
)
"""The claims of a quick run. Between them they use sums, limits, induction, matrices and a trusted fact."""
QUICK_FOR_ROCQ = "dpt.lemma1.repaired"
"""The one claim that a quick run has Rocq check."""
_OBLIGATIONS_PER_JOB = 40


@dataclass(frozen=True)
class Measures:
    """All that one run of `farcheck trust` found."""

    quick: bool
    seed: int
    attacks: Sequence[Attack]
    caught: Sequence["FaultResult"]
    code: CodeMeasures | None = field(default=None, kw_only=True)
    """The coverage of the implementation and its mechanical mutants, which a quick run leaves out."""
    obligations: Mapping[str, str]
    """Z3's unsatisfiable scripts, by a name such as `far.ratio/001`."""
    opinions: Mapping[str, str] | None
    """cvc5's opinion of each obligation, by the same names, or None if cvc5 is not installed."""
    rocq: second_checker.RocqCheck | None = None
    """What Rocq made of the exported proofs, or None if Coq is not installed."""

    @property
    def trials(self) -> list[MutantResult]:
        """The result of every mutant of every claim."""
        return [trial for each in self.attacks for trial in each.trials]

    @property
    def problems(self) -> list[str]:
        """A sentence for each reason why the run fails."""
        found = []
        for each in self.attacks:
            if not each.proved:
                found.append(f"{each.claim} itself was not proved")
            found += [
                f"a false mutant of {each.claim} was accepted" for trial in each.trials if trial.accepted
            ]
            if not library.is_lemma(library.by_id()[each.claim]) and not any(t.false for t in each.trials):
                found.append(f"no mutant of {each.claim} could be certified false")
        found += [f"the planted fault {each.fault} was not caught" for each in self.caught if not each.claims]
        found += self.code.problems if self.code else []
        if self.opinions:
            counts = Counter(self.opinions.values())
            if counts["contradicted"]:
                found.append(f"cvc5 contradicts {counts['contradicted']} obligations")
            if counts["confirmed"] < LEAST_CONFIRMED * len(self.opinions):
                found.append(f"cvc5 confirms fewer than {LEAST_CONFIRMED:.0%} of the obligations")
        return found + list(self.rocq.problems if self.rocq else ())


def measure(quick: bool, seed: int) -> Measures:
    """Run all measures. `quick` keeps to a few claims and faults, and `seed` chooses the mutants."""
    targets = _targets(quick)
    attacks: dict[str, Job] = {
        f"the mutants of {claim.id}": partial(attack, claim, wanted, seed)
        for claim, wanted in targets.items()
    }
    checked = library.closure(targets if quick else catalog.claims())
    others: dict[str, Job] = {
        "the planted faults": partial(_faults, quick),
        "the obligations": partial(second_solver.obligations, checked),
    }
    done = run_jobs("mutants and faults", others, attacks, shared=claims_and_witnesses)
    scripts = {
        f"{id}/{number:03}": script
        for id, own in done["the obligations"].items()
        for number, script in enumerate(own, start=1)
    }
    opinions = _second_opinions(scripts) if second_solver.version() else None
    proved = [claim for claim in catalog.claims() if catalog.recorded_verdict(claim) == "proved"]
    rocq = second_checker.check([library.by_id()[QUICK_FOR_ROCQ]] if quick else proved)
    return Measures(
        quick,
        seed,
        [done[name] for name in attacks],
        done["the planted faults"],
        scripts,
        opinions,
        rocq=rocq,
        code=None if quick else measure_code(seed),
    )


def _targets(quick: bool) -> dict[Claim, int]:
    """The claims to attack, each with the number of false mutants to look for."""
    if quick:
        return {library.by_id()[id]: QUICK_PER_CLAIM for id in QUICK_CLAIMS}
    provable = (
        each for each in library.closure(catalog.claims()) if not isinstance(each, Fact) and not each.fault
    )
    return {claim: PER_LEMMA if library.is_lemma(claim) else PER_CLAIM for claim in provable}


def _faults(quick: bool) -> "list[FaultResult]":
    # This loads Torch, which only one worker needs.
    from farcheck.checks.faults import run_faults

    return run_faults(quick=quick)


def _second_opinions(named: Mapping[str, str]) -> dict[str, str]:
    """cvc5's opinion of each script, by the script's name."""
    scripts = list(named.values())
    jobs = {
        f"cvc5 from obligation {start}": partial(
            second_solver.recheck, scripts[start : start + _OBLIGATIONS_PER_JOB]
        )
        for start in range(0, len(scripts), _OBLIGATIONS_PER_JOB)
    }
    answers = (answer for batch in run_jobs("cvc5", jobs).values() for answer in batch)
    return dict(zip(named, answers, strict=True))

"""The property check of one claim or fact."""

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import torch

from farcheck.checks.case_check import CaseCheck
from farcheck.checks.cases import hard_cases
from farcheck.checks.cases.fact_plans import FACT_PLANS
from farcheck.checks.cases.plans import PLANS
from farcheck.checks.claim_evaluation import ExampleResult, evaluate_on_values
from farcheck.checks.evidence import DEFAULT_EXAMPLES, Evidence, Violation
from farcheck.checks.example_search import SHRINKS, SearchedExamples, search_examples
from farcheck.checks.protocol import FACTORIES, Implementation, resolve
from farcheck.strategies import Case
from farcheck.theorems.language import Claim, Fact

LEAST_HUNT = 600
"""A claim recorded as false gets at least this many examples. The search ends at its first violation."""
_MOST_PER_OFFERED = 10
"""An example for which the implementation offers too little does not count, so more may be drawn."""
_PATIENCE = 60
"""A claim is skipped if none of so many examples counts."""


@dataclass(frozen=True)
class _Notes:
    """What is kept of an examination."""

    passed_over: str | None
    compared: list[str]
    lacking: list[str]
    hard_cases: list[str]
    code: str


def check_claim(
    claim: Claim,
    implementation: object = None,
    examples: int = DEFAULT_EXAMPLES,
    seed: int = 0,
    shrinks: int = SHRINKS,
) -> Evidence:
    """`implementation` is None for farcheck's own, a spec, or an object that follows the protocol."""
    # Claims share strategies, and should not all meet the same examples.
    seed = zlib.crc32(f"{claim.id} {seed}".encode())
    if isinstance(claim, Fact):
        return _check_fact(claim, examples, seed)
    return _check_on_torch(claim, resolve(implementation), examples, seed, shrinks)


def _check_fact(fact: Fact, examples: int, seed: int) -> Evidence:
    found = search_examples(
        FACT_PLANS[fact.id], lambda values: evaluate_on_values(fact, values), examples=examples, seed=seed
    )
    violation = None
    if found.smallest is not None:
        values, worst = found.smallest
        violation = Violation("goal", f"{worst.summary}, at {values}", worst.values, "", "")
    return Evidence.counted(fact.id, (judgement.outcome for _, judgement in found.tried), violation)


def _check_on_torch(claim: Claim, code: Implementation, examples: int, seed: int, shrinks: int) -> Evidence:
    plan = PLANS[claim.id]
    notes: dict[str, _Notes] = {}

    def verdict(case: Case) -> ExampleResult:
        examination = CaseCheck(claim, case, code)
        judgement = examination.judge(plan.companions)
        notes[repr(case)] = _Notes(
            examination.passed_over,
            list(examination.trial.compared),
            [str(why) for why in examination.binding.lacking.values()],
            hard_cases.reached(examination.trial),
            examination.script(judgement) if judgement.kind else "",
        )
        return judgement

    def in_vain(found: SearchedExamples[Case]) -> bool:
        unmet = all(judgement.outcome == "excluded" for _, judgement in found.tried)
        return unmet and any(each.passed_over for each in notes.values())

    def enough(found: SearchedExamples[Case]) -> bool:
        offered = sum(each.passed_over is None for each in notes.values())
        return offered >= wanted or (len(notes) >= _PATIENCE and in_vain(found))

    wanted = max(examples, LEAST_HUNT) if claim.fault else examples
    most = max(wanted, examples * _MOST_PER_OFFERED)
    found = search_examples(
        plan.cases, verdict, examples=most, seed=seed, enough=enough, shrinks=shrinks, group=_structure
    )
    tried = [(case, judgement, notes[repr(case)]) for case, judgement in found.tried]
    counted = [each for each in tried if each[2].passed_over is None]
    compared = _each_once(note.compared for _, _, note in counted)
    violation = None
    if found.smallest is not None and (compared or found.smallest[1].kind != "goal"):
        case, worst = found.smallest
        summary = worst.summary + " (in float32)" * (case.dtype == torch.float32)
        script = notes[repr(case)].code
        violation = Violation(worst.kind or "error", summary, worst.values, _structure(case), script)
    elif not compared or in_vain(found):
        absent = _each_once([note.passed_over] if note.passed_over else note.lacking for _, _, note in tried)
        needed = ", ".join([name for name in absent if name in FACTORIES] or absent)
        return Evidence(claim.id, bool(claim.fault), lacking=absent, skipped=f"it needs {needed}")
    held = [(case, note) for case, judgement, note in counted if judgement.outcome != "excluded"]
    return replace(
        Evidence.counted(claim.id, (each.outcome for _, each, _ in counted), violation, bool(claim.fault)),
        hard_cases=Counter(name for _, note in held for name in note.hard_cases),
        structures=Counter(_structure(case) for case, _ in held if case.posterior),
        compared=compared,
        lacking=_each_once(note.lacking for _, _, note in tried),
    )


def _structure(case: Case) -> str:
    return case.posterior.structure if case.posterior else ""


def _each_once(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(sorted({name for group in groups for name in group}))

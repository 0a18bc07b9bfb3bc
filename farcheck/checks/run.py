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
from farcheck.checks.specifications.run import check_specification
from farcheck.strategies import Case
from farcheck.theorems.language import Claim, Fact
from farcheck.theorems.specifications import SPECIFICATIONS

_EXAMPLES_FOR_FALSE_CLAIM = 600
"""A claim recorded as false gets at least this many examples. The search ends at its first violation."""
_ONE_RICH_CASE_IN = 4
"""Where a plan has rich cases, they make up this part of the examples."""
_MOST_DRAWS_PER_EXAMPLE = 10
"""A case does not count if the implementation cannot handle it, so more cases may have to be drawn."""
_DRAWS_BEFORE_SKIPPING = 60
"""A claim is skipped if the implementation can handle none of this many cases."""


@dataclass(frozen=True)
class _CaseNotes:
    """What the evidence needs from a `CaseCheck`, which is too large to keep."""

    skipped_for: str | None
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
    """Evaluate a claim, a fact or a specification on drawn examples, until one fails.

    Args:
        claim: The claim. It must have a plan in `cases/`, or in `specifications/`.
        implementation: The code to check: None for farcheck's own, a `file.py:name`, or an object that
            follows the protocol of docs/implementations.md.
        examples: How many examples to try.
        seed: Decides which examples are drawn.
        shrinks: The most further examples to try while shrinking a failure.
    """
    # Claims share strategies. Mixing the id into the seed gives each claim other examples.
    seed = zlib.crc32(f"{claim.id} {seed}".encode())
    if isinstance(claim, Fact):
        return _check_fact(claim, examples, seed)
    if claim.id in SPECIFICATIONS:
        return check_specification(claim, resolve(implementation), examples, seed)
    return _check_on_torch(claim, resolve(implementation), examples, seed, shrinks)


def _check_fact(fact: Fact, examples: int, seed: int) -> Evidence:
    found = search_examples(
        FACT_PLANS[fact.id], lambda values: evaluate_on_values(fact, values), examples=examples, seed=seed
    )
    violation = None
    if found.smallest is not None:
        values, worst = found.smallest
        violation = Violation("goal", f"{worst.summary}, at {values}", worst.values, "", "")
    return Evidence.counted(fact.id, (result.outcome for _, result in found.tried), violation)


def _check_on_torch(
    claim: Claim, implementation: Implementation, examples: int, seed: int, shrinks: int
) -> Evidence:
    plan = PLANS[claim.id]
    notes: dict[str, _CaseNotes] = {}

    def evaluate(case: Case) -> ExampleResult:
        check = CaseCheck(claim, case, implementation)
        result = check.run(plan.extra_checks)
        notes[repr(case)] = _CaseNotes(
            check.skipped_for,
            list(check.calls.compared),
            [str(why) for why in check.symbols.lacking.values()],
            hard_cases.reached(case, check.calls),
            check.script(result) if result.kind else "",
        )
        return result

    def offers_too_little(found: SearchedExamples[Case]) -> bool:
        unmet = all(result.outcome == "excluded" for _, result in found.tried)
        return unmet and any(each.skipped_for for each in notes.values())

    def enough(found: SearchedExamples[Case]) -> bool:
        offered = sum(each.skipped_for is None for each in notes.values())
        return offered >= wanted or (len(notes) >= _DRAWS_BEFORE_SKIPPING and offers_too_little(found))

    rich = examples // _ONE_RICH_CASE_IN if plan.rich is not None and implementation.wants_rich_cases else 0
    wanted = max(examples, _EXAMPLES_FOR_FALSE_CLAIM) if claim.fault else examples - rich
    most = max(wanted, examples * _MOST_DRAWS_PER_EXAMPLE)
    found = search_examples(
        plan.cases, evaluate, examples=most, seed=seed, enough=enough, shrinks=shrinks, group=_structure
    )
    if rich and plan.rich is not None and found.smallest is None:
        further = search_examples(plan.rich, evaluate, examples=rich, seed=seed, shrinks=shrinks)
        found = SearchedExamples([*found.tried, *further.tried], further.smallest)
    tried = [(case, result, notes[repr(case)]) for case, result in found.tried]
    counted = [each for each in tried if each[2].skipped_for is None]
    compared = _each_once(note.compared for _, _, note in counted)
    violation = None
    if found.smallest is not None and (compared or found.smallest[1].kind != "goal"):
        case, worst = found.smallest
        summary = f"{worst.summary} (in float32)" if case.dtype == torch.float32 else worst.summary
        script = notes[repr(case)].code
        violation = Violation(worst.kind or "error", summary, worst.values, _structure(case), script)
    elif not compared or offers_too_little(found):
        absent = _each_once([note.skipped_for] if note.skipped_for else note.lacking for _, _, note in tried)
        # If a whole predictor is lacking, there is no need to name single members too.
        needed = ", ".join([name for name in absent if name in FACTORIES] or absent)
        return Evidence(claim.id, bool(claim.fault), lacking=absent, skipped=f"it needs {needed}")
    held = [(case, note) for case, result, note in counted if result.outcome != "excluded"]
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

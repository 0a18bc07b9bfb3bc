"""Evaluate one specification on drawn trials, until one fails."""

import math
import warnings
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from farcheck.checks.cases.hard_cases import layers_in
from farcheck.checks.claim_evaluation import ExampleResult, evaluate_claim, statement_and_setting
from farcheck.checks.evidence import Evidence, Kind, Violation
from farcheck.checks.example_search import search_examples
from farcheck.checks.numeric.environment import Scope
from farcheck.checks.numeric.evaluator import Evaluator, Sources
from farcheck.checks.protocol import Broken, Implementation, NotOffered, guarded
from farcheck.checks.specifications import posterior, predictions, rays, tempering, tuning, units
from farcheck.checks.specifications.trial import DOUBLE, SEVERAL_BLOCKS, Readings, Trial, TrialPlan
from farcheck.checks.symbols.lookup import entry_at
from farcheck.theorems.language import Claim

PLANS: dict[str, TrialPlan] = {
    id: plan
    for module in (posterior, predictions, rays, tempering, tuning, units)
    for id, plan in module.PLANS.items()
}


def check_specification(claim: Claim, implementation: Implementation, examples: int, seed: int) -> Evidence:
    """A trial that the implementation declines with `NotImplementedError` is not counted."""
    if not implementation.wants_rich_cases:
        return Evidence(claim.id, skipped="the implementation does not set rich_cases")
    plan, declined = PLANS[claim.id], {}

    def evaluate(trial: Trial) -> ExampleResult:
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                return _evaluate(claim, guarded("a call", lambda: plan.read(implementation.namespace, trial)))
        except NotOffered as absent:
            declined[repr(trial)] = str(absent)
        except Broken as error:
            if not _is_missing_member(error.__cause__):
                return ExampleResult("faulty", "error", str(error))
            declined[repr(trial)] = str(getattr(error.__cause__, "name", ""))
        return ExampleResult("excluded")

    trials = st.randoms(use_true_random=True).map(plan.draw)
    found = search_examples(trials, evaluate, examples=math.ceil(examples * plan.share), seed=seed, shrinks=0)
    tried = [(trial, result) for trial, result in found.tried if repr(trial) not in declined]
    lacking = tuple(sorted(set(declined.values())))
    if not tried:
        return Evidence(claim.id, lacking=lacking, skipped=f"it needs {', '.join(lacking)}")
    violation = None
    if found.smallest is not None:
        trial, worst = found.smallest
        # A false specification is a fault of the implementation, and no counterexample to a claim.
        kind: Kind = "error" if worst.kind == "error" else "definition"
        violation = Violation(kind, worst.summary, worst.values, "", _script(claim, trial, implementation))
    return replace(
        Evidence.counted(claim.id, (result.outcome for _, result in tried), violation),
        hard_cases=Counter(name for trial, _ in tried for name in _hard_cases(trial)),
        lacking=lacking,
    )


def _is_missing_member(error: BaseException | None) -> bool:
    """Whether the implementation lacks something that a reading asked for, as opposed to failing inside."""
    trace = error.__traceback__ if isinstance(error, AttributeError) else None
    while trace is not None and trace.tb_next is not None:
        trace = trace.tb_next
    return trace is not None and trace.tb_frame.f_globals.get("__package__") == __package__


def _evaluate(claim: Claim, readings: Readings) -> ExampleResult:
    values = {name: each.tolist() if hasattr(each, "tolist") else each for name, each in readings.items()}

    def look_up(name: str, arguments: Scope) -> Any:
        value = values.get(name)
        return guarded(name, lambda: entry_at(name, value, arguments))

    sources = Sources(lambda *_: None, look_up, DOUBLE)
    return evaluate_claim(claim, Evaluator(statement_and_setting(claim)[0].definitions, sources))


def _hard_cases(trial: Trial) -> list[str]:
    data = (trial.data, trial.others)
    tests = {
        "several batches": trial.data.form in {"batches", "dicts", "loader"},
        "several blocks": any(sum(each.copies) >= SEVERAL_BLOCKS for each in data),
    }
    return [*layers_in(trial.network), *(name for name, holds in tests.items() if holds)]


def _script(claim: Claim, trial: Trial, implementation: Implementation) -> str:
    """Python that prints the value of each of the specification's symbols in this trial."""
    lines = [
        "import torch",
        "from farcheck.checks.networks.stack import Stack",
        f"from {__name__} import PLANS",
        f"from {Trial.__module__} import Examples, Trial",
        implementation.source,
        "",
        f"trial = {trial!r}",
        f"print(PLANS[{claim.id!r}].read(fc, trial))",
    ]
    return "\n".join(lines) + "\n"

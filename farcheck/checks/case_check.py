"""One claim, with its companions, on one case."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from farcheck.checks.claim_evaluation import (
    ExampleResult,
    evaluate_claim,
    result_of_mismatches,
    statement_and_setting,
)
from farcheck.checks.numeric.evaluator import Evaluator, Mismatch, Missing
from farcheck.checks.numeric.limit_estimates import EXTREME, FAR
from farcheck.checks.numeric.tolerance import Truth
from farcheck.checks.protocol import Broken, Implementation, NotOffered
from farcheck.checks.symbols.lookup import REALS, Binding
from farcheck.checks.symbols.recorded_calls import Call, RecordedCalls
from farcheck.strategies import Case
from farcheck.theorems.language import Claim

_SCALES = (*FAR, EXTREME)


class CaseCheck:
    def __init__(self, claim: Claim, case: Case, implementation: Implementation) -> None:
        self.claim = claim
        self.trial = RecordedCalls(case, implementation, [*REALS, *_SCALES])
        self.binding = Binding(self.trial)
        self.evaluator = self._evaluator(claim)
        self.passed_over: str | None = None
        """What the implementation would have to offer for this case to count."""

    def judge(self, companions: Sequence[Claim] = (), sure: Truth = Truth.AGREES) -> ExampleResult:
        # Tiny data sets draw warnings that concern a user's real data, and overflows are judged by value.
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            try:
                return self._judge(companions, sure)
            except Broken as error:
                return ExampleResult("faulty", "error", str(error))

    def script(self, judgement: ExampleResult) -> str:
        """Python that prints what the implementation said, as far as it bears on the failure."""
        names = [each.use[0] for each in judgement.mismatches] or sorted(judgement.names)
        calls: list[Call] = [call for name in names for call in self.binding.calls.get(name, ())]
        if judgement.kind == "error":
            calls = self.trial.asked[-1:]
        return self.trial.script(calls or [call for each in self.binding.calls.values() for call in each])

    def _evaluator(self, claim: Claim) -> Evaluator:
        return self.binding.evaluator(statement_and_setting(claim)[0].definitions, _SCALES)

    def _judge(self, companions: Sequence[Claim], sure: Truth) -> ExampleResult:
        judgement = None
        with suppress(Missing, NotOffered):
            judgement = evaluate_claim(self.claim, self.evaluator, partial=True, met_from=sure)
        if self.evaluator.mismatches:
            # The companions show what comes of the fault, such as a probability that is off.
            later = [each for companion in companions for each in self._beside(companion)[1]]
            return result_of_mismatches([*self.evaluator.mismatches, *later])
        if judgement is None:
            self.passed_over = str([*self.binding.lacking.values()][-1])
            return ExampleResult("excluded")
        if judgement.outcome in {"excluded", "faulty"}:
            return judgement
        for beside, mismatches in map(self._beside, companions):
            if mismatches:
                return result_of_mismatches(mismatches)
            if beside is not None and beside.kind == "goal":
                return replace(beside, outcome="faulty", kind="definition")
        return judgement

    def _beside(self, companion: Claim) -> tuple[ExampleResult | None, list[Mismatch]]:
        evaluator, judgement = self._evaluator(companion), None
        with suppress(Missing, NotOffered):
            judgement = evaluate_claim(companion, evaluator)
        return judgement, evaluator.mismatches

"""Check one claim, and the extra checks beside it, on one case."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from farcheck.checks.calls.recipes import Recipes
from farcheck.checks.calls.recorder import CallRecorder
from farcheck.checks.calls.script import write_script
from farcheck.checks.claim_evaluation import (
    ExampleResult,
    evaluate_claim,
    result_of_mismatches,
    statement_and_setting,
)
from farcheck.checks.networks.unrolled import Unrolled
from farcheck.checks.numeric.evaluator import Evaluator, Mismatch, Missing
from farcheck.checks.numeric.limit_estimates import EXTREME, FAR
from farcheck.checks.numeric.tolerance import Truth
from farcheck.checks.protocol import Broken, Implementation, NotOffered
from farcheck.checks.symbols.example_probe import ExampleProbe
from farcheck.checks.symbols.lookup import RecordedSymbolValues
from farcheck.checks.symbols.probe import REALS
from farcheck.strategies import Case
from farcheck.theorems.language import Claim


class CaseCheck:
    """The check of one claim on one case. After `run`, it holds the calls and the values that were used."""

    def __init__(self, claim: Claim, case: Case, implementation: Implementation) -> None:
        self.claim = claim
        # A convolution may add its bias first. At the extreme scale that loses the bias, even where the other
        # terms cancel exactly and the balls keep it.
        self._scales = FAR if isinstance(case.network, Unrolled) else (*FAR, EXTREME)
        self.calls = CallRecorder(Recipes(case, [*REALS, *self._scales]), implementation)
        self.symbols = RecordedSymbolValues(ExampleProbe(case, self.calls))
        self.evaluator = self._evaluator(claim)
        self.skipped_for: str | None = None
        """If the case could not be checked, the member that the implementation would have to offer."""

    def run(self, extra_checks: Sequence[Claim] = (), met_from: Truth = Truth.AGREES) -> ExampleResult:
        """A hypothesis of the claim counts as met if it is at least as true as `met_from`."""
        # The predictors warn about tiny data sets, which these are on purpose. An overflow shows as a value.
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            try:
                return self._run(extra_checks, met_from)
            except Broken as error:
                return ExampleResult("faulty", "error", str(error))

    def script(self, result: ExampleResult) -> str:
        """Python that repeats the calls that led to a failure, and prints their results."""
        names = [mismatch.use[0] for mismatch in result.mismatches] or sorted(result.names)
        calls = [call for name in names for call in self.symbols.calls.get(name, ())]
        if result.kind == "error":
            calls = self.calls.asked[-1:]
        if not calls:
            calls = [call for each in self.symbols.calls.values() for call in each]
        return write_script(calls, self.calls.recipes, self.calls.implementation)

    def _evaluator(self, claim: Claim) -> Evaluator:
        return self.symbols.evaluator(statement_and_setting(claim)[0].definitions, self._scales)

    def _run(self, extra_checks: Sequence[Claim], met_from: Truth) -> ExampleResult:
        result = None
        try:
            result = evaluate_claim(self.claim, self.evaluator, partial=True, met_from=met_from)
        except (Missing, NotOffered):
            if not (self.symbols.lacking or self.evaluator.mismatches):
                raise  # The implementation lacks nothing, so the symbol needs a row in the table.
        if self.evaluator.mismatches:
            # The extra checks show what the fault leads to, such as a wrong probability.
            later = [each for check in extra_checks for each in self._run_extra(check)[1]]
            return result_of_mismatches([*self.evaluator.mismatches, *later])
        if result is None:
            self.skipped_for = str([*self.symbols.lacking.values()][-1])
            return ExampleResult("excluded")
        if result.outcome in {"excluded", "faulty"}:
            return result
        for extra, mismatches in map(self._run_extra, extra_checks):
            if mismatches:
                return result_of_mismatches(mismatches)
            # A false extra check is a fault of the implementation, and no counterexample to the claim.
            if extra is not None and extra.kind == "goal":
                return replace(extra, outcome="faulty", kind="definition")
        return result

    def _run_extra(self, check: Claim) -> tuple[ExampleResult | None, list[Mismatch]]:
        """The result is None if the implementation does not offer what the check needs."""
        evaluator, result = self._evaluator(check), None
        with suppress(Missing, NotOffered):
            result = evaluate_claim(check, evaluator)
        return result, evaluator.mismatches

"""Tests a user's Torch functions against a claim, at inputs that Hypothesis draws."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import torch
from flint import arb

from farcheck.checks.claim_evaluation import ExampleResult, result_of_mismatches, spelled
from farcheck.checks.evidence import Evidence, Outcome, Violation
from farcheck.checks.example_search import SearchedExamples, search_examples
from farcheck.checks.numeric.environment import SymbolAt
from farcheck.checks.numeric.evaluator import Mismatch, Missing
from farcheck.checks.numeric.functions import Undefined
from farcheck.checks.numeric.tolerance import WIDEST_TIE, Precision, Truth
from farcheck.commands.prove.testing.claim_tests import ClaimTest
from farcheck.commands.prove.testing.inputs import InputDraws
from farcheck.commands.prove.testing.reference import Reference
from farcheck.commands.prove.testing.user_code import CANNOT_BE_DRAWN, CodeFailed, Inputs, UserCode
from farcheck.support.errors import InputError

LARGEST_USUAL_SIZE = 1 / 4
"""A symbol that is usually larger than this gets no larger an absolute tolerance."""
LEAST_SHARE_KEPT = 1 / 10
"""Hypotheses on the code's own results must let through at least this share of the examples."""
_SIZING_EXAMPLES, _MOST_SIZING_DRAWS = 40, 200
"""How many examples that meet the hypotheses show a symbol's usual size, and how many may be drawn."""


@dataclass(frozen=True)
class ImplementationEvidence(Evidence):
    """The result of testing a user's code. It passes only if most examples were decided."""

    ruled_out_by_results: int = 0
    """The examples whose inputs met the hypotheses, but at which the code's results did not."""
    drew_structures: bool = False
    """Whether farcheck drew vectors, matrices or functions. A hypothesis can rule out nearly all of those."""
    only_of_size_one: tuple[str, ...] = ()
    """The dimensions that were 1 in every decided example, although larger ones were drawn."""

    @property
    def decided(self) -> int:
        return self.hypotheses_held - self.undecided

    @property
    def counts(self) -> str:
        """How many examples were decided, and what became of the others."""
        others = {
            "undecided": self.undecided,
            "left out": self.examples - self.hypotheses_held,
        }
        parts = [f"{count} {outcome}" for outcome, count in others.items() if count]
        return ", ".join([f"{self.decided} of {self.examples} examples decided", *parts])

    @property
    def problem(self) -> str | None:
        if (problem := super().problem) is not None:
            return problem
        if self.undecided >= self.decided:
            return f"the numbers could decide only {self.decided} of {self.hypotheses_held} examples"
        tried = self.hypotheses_held + self.ruled_out_by_results
        if self.hypotheses_held < LEAST_SHARE_KEPT * tried:
            return f"the code's results met the hypotheses in only {self.hypotheses_held} of {tried} examples"
        if self.drew_structures and tried < LEAST_SHARE_KEPT * self.examples:
            return f"the hypotheses held in only {tried} of {self.examples} examples"
        if self.only_of_size_one:
            return f"no example was decided in which {self.only_of_size_one[0]} is above 1"
        return None


def check_implementation(test: ClaimTest, examples: int, seed: int) -> ImplementationEvidence:
    """Search for inputs at which a function differs from its definition, or the claim is false."""
    try:
        check = _Check(test)
        found = search_examples(check.inputs, check.evaluate, examples=examples, seed=seed)
    except Missing as error:
        raise InputError(f"the statement needs a value for {error.name}. {CANNOT_BE_DRAWN}") from None
    violation = None
    if found.smallest is not None:
        inputs, worst = found.smallest
        at = ", ".join(f"{name}={value!r}" for name, value in inputs.items())
        violation = Violation(worst.kind or "error", worst.summary, worst.values, test.dtype, at)
    evidence = ImplementationEvidence.counted(
        test.claim.id, (each.outcome for _, each in found.tried), violation
    )
    return replace(
        evidence,
        compared=tuple(sorted(check.called)),
        ruled_out_by_results=check.ruled_out_by_results,
        drew_structures=check.draws.drew_structures,
        only_of_size_one=_only_of_size_one(
            found, check.draws.dimensions if check.draws.drew_structures else ()
        ),
    )


def _only_of_size_one(found: SearchedExamples[Inputs], dimensions: Iterable[str]) -> tuple[str, ...]:
    def is_missed(name: str) -> bool:
        outcomes = {result.outcome for inputs, result in found.tried if inputs[name] > 1}
        return bool(outcomes) and outcomes <= {"excluded", "undecided"}

    return tuple(filter(is_missed, dimensions))


class _Check:
    """Draws the examples for one claim, and judges the user's code at each."""

    def __init__(self, test: ClaimTest) -> None:
        self.test, self.code = test, UserCode(test)
        self.precision = Precision.of(test.dtype)
        self.defined = [
            each.name for each in self.code.statement.definitions if each.name in test.implementation
        ]
        """The implemented symbols that have a definition, with the most basic first."""
        self.called: set[str] = set()
        self.draws = InputDraws(test, self.code)
        self.inputs = self.draws.strategy()
        self.ruled_out_by_results = 0
        self.usual_sizes = self._usual_sizes()
        by_default = {name: self.precision.rounding * size for name, size in self.usual_sizes.items()}
        given = test.absolute_tolerance
        self.absolute_tolerances = by_default if given is None else dict.fromkeys(by_default, given)

    def _usual_sizes(self) -> Mapping[str, float]:
        """For each implemented symbol, the size that a tenth of its values exceed, leaving out zeros.

        The examples are always the same, so the tolerance depends neither on the seed nor on their number.
        """
        sizes: dict[str, list[float]] = defaultdict(list)

        def measure(inputs: Inputs) -> ExampleResult:
            reference = Reference(self.test, self.code, inputs, dict.fromkeys(self.code.functions, 0))
            with suppress(CodeFailed, Undefined):
                if all(reference.hypotheses(on_results=each) == Truth.TRUE for each in (False, True)):
                    for name in self.code.functions:
                        sizes[name] += self._sizes(name, reference)
                    return ExampleResult("held")
            return ExampleResult("excluded")

        def enough(found: SearchedExamples[Inputs]) -> bool:
            return sum(result.outcome == "held" for _, result in found.tried) >= _SIZING_EXAMPLES

        search_examples(self.inputs, measure, examples=_MOST_SIZING_DRAWS, seed=0, enough=enough)
        capped = {name: np.minimum(sizes[name] or [0], LARGEST_USUAL_SIZE) for name in self.code.functions}
        return {name: float(np.quantile(values, 0.9)) for name, values in capped.items()}

    def _sizes(self, name: str, reference: Reference) -> list[float]:
        """The sizes of a symbol's true values, or of the code's results if it has no definition."""
        if name in self.defined:
            values = [reference.true_value((name, *at)) for at in reference.arguments_of(name)]
        else:
            values = [arb(value) for value in reference.output(name).entries.values()]
        return [float(value.abs_lower()) for value in values if value.is_finite() and value != 0]

    def evaluate(self, inputs: Inputs) -> ExampleResult:
        try:
            return self._result(Reference(self.test, self.code, inputs, self.absolute_tolerances))
        except CodeFailed as error:
            return ExampleResult("faulty", "error", str(error))

    def _result(self, reference: Reference) -> ExampleResult:
        for on_results in (False, True):
            truth = reference.hypotheses(on_results=on_results)
            if truth == Truth.UNKNOWN:
                return ExampleResult("undecided")
            if truth == Truth.FALSE:
                if on_results:
                    self.ruled_out_by_results += 1
                return ExampleResult("excluded")
        self.called |= self.code.functions.keys()
        for name in self.code.functions:
            if name not in self.defined:
                self._check_without_definition(name, reference)
        comparisons = [each for name in self.defined for each in self._comparisons(name, reference)]
        if mismatches := [mismatch for result in comparisons for mismatch in result.mismatches]:
            return self._fault(mismatches)
        if failures := [result for result in comparisons if result.kind is not None]:
            return failures[0]
        outcomes = {result.outcome for result in comparisons}
        if "excluded" in outcomes:
            return ExampleResult("excluded")
        goal = reference.goal()
        # If every result agrees with a definition, a tie is between true values, and is no fault of the code.
        doubtful_tie = goal.outcome == "tied" and len(self.defined) < len(self.code.functions)
        if goal.kind is None and (doubtful_tie or "undecided" in outcomes):
            return ExampleResult("undecided")
        return goal

    def _fault(self, mismatches: list[Mismatch]) -> ExampleResult:
        fault = result_of_mismatches(mismatches)
        if all(abs(each.found - each.expected) < self.precision.rounding for each in mismatches):
            return replace(fault, summary=f"{fault.summary}; absolute_tolerance can allow so small an error")
        return fault

    def _check_without_definition(self, name: str, reference: Reference) -> None:
        output = reference.output(name)
        if (indices := reference.declared_indices(name)) is not None:
            output.require_indices(indices)
        for arguments, value in output.entries.items():
            output.require_finite(arguments, value)

    def _comparisons(self, name: str, reference: Reference) -> list[ExampleResult]:
        """Compare each entry of a symbol with its definition."""
        try:
            arguments = reference.arguments_of(name)
            true_values = [reference.true_value((name, *at)) for at in arguments]
        except Undefined:
            # No value is right or wrong here. It is the proof that fails, since the claim is undefined.
            return [ExampleResult("excluded")]
        output = reference.output(name)
        output.require_indices(set(arguments))
        return [
            self._compared((name, *at), output.at(at), true, reference)
            for at, true in zip(arguments, true_values, strict=True)
        ]

    def _compared(self, use: SymbolAt, found: float, true: arb, reference: Reference) -> ExampleResult:
        """The result for one number that the code returned."""
        if not (math.isnan(found) or true.is_finite() or true.is_exact()):
            summary = (
                f"could not tell whether {spelled(use)} is right, since its definition cannot be evaluated "
                "here; narrow the assumptions, or write the definition in a form that loses fewer digits"
            )
            return ExampleResult("undecided", "error", summary)
        outcome = self._outcome(use, found, true, reference)
        if outcome != "faulty":
            return ExampleResult(outcome)
        return result_of_mismatches([Mismatch(use, arb(found), true)])

    def _outcome(self, use: SymbolAt, found: float, true: arb, reference: Reference) -> Outcome:
        largest = torch.finfo(self.code.dtype).max * (1 - self.precision.rounding)
        for sign in (1, -1):
            if sign * true > largest:
                # The type cannot hold the true value, so the best that code can do is to overflow.
                return "excluded" if sign * found >= largest else "faulty"
        if not math.isfinite(found):
            return "faulty"
        if self.code.signature[use[0]][0] == "integer":
            return "held" if true.contains(found) else "faulty"
        size, usual_size = float(true.abs_lower()), self.usual_sizes[use[0]]
        absolute = self.absolute_tolerances[use[0]]
        tolerance = self.precision.rounding * size + max(absolute, self.precision.tiny)
        error = float((true - found).abs_lower())
        if error > tolerance and error > tolerance + reference.rounding_error(use):
            return "faulty"
        # Rounding may explain a larger error than this, but then the example says too little about the code.
        widest = max(WIDEST_TIE * max(size, usual_size), tolerance)
        return "held" if error + float(true.rad()) <= widest else "undecided"

"""Works out what a claim's symbols and formulas come to at one example, to compare the user's code with.

There are three ways to evaluate. The exact one takes the inputs as they are, and gives the true values. The
other two say how far right code may be from those. One works with a few bits fewer than the code has, as if
the code followed the formula as written. The other works exactly, but moves each input by a rounding error.
Each of these two can overstate the error, so the code is held to the stricter one.
"""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import torch
from flint import arb

from farcheck.checks.claim_evaluation import ExampleResult, entry_of, evaluate_claim, statement_and_setting
from farcheck.checks.numeric.environment import Scope, SymbolAt
from farcheck.checks.numeric.evaluator import Evaluator, Missing, Sources
from farcheck.checks.numeric.functions import Undefined
from farcheck.checks.numeric.quadratics import coefficient_names
from farcheck.checks.numeric.quadrature import outer_binders
from farcheck.checks.numeric.tolerance import Precision, Truth
from farcheck.commands.prove.testing.claim_tests import ClaimTest
from farcheck.commands.prove.testing.functions import DrawnQuadratic
from farcheck.commands.prove.testing.user_code import Inputs, Output, UserCode
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import SYMBOLS, Term, subterms
from farcheck.proof.syntax.structures import chance
from farcheck.support.errors import InputError

EXACT_BITS = (128, 1024, 8192)
"""The precisions that are tried in turn, until enough digits are left. 1 − sigmoid(1024) loses 1,477 bits."""
_ENOUGH_DIGITS = 2.0**-60
"""A true value is known well enough once its relative error is below this."""
_CLEAR = {Truth.TRUE, Truth.AGREES, Truth.FALSE}


class Reference:
    """The claim at one example.

    A symbol that has a definition takes its value from that, never from the user's code. So wrong code cannot
    escape the check by breaking a hypothesis. A symbol without a definition takes the code's value.
    `absolute_tolerances` has one for each implemented symbol.
    """

    def __init__(
        self, test: ClaimTest, code: UserCode, inputs: Inputs, absolute_tolerances: Mapping[str, float]
    ) -> None:
        self._test, self._code, self._absolute_tolerances = test, code, absolute_tolerances
        self.precision = Precision.of(test.dtype)
        self._statement, self._setting = statement_and_setting(test.claim)
        self._definitions = {each.name: each for each in self._statement.definitions}
        self._whole_numbers = {name for name, each in code.signature.items() if each.sort is Sort.INTEGER}
        arguments = code.arguments(inputs)
        self._inputs = {
            name: v.tolist() if isinstance(v, torch.Tensor) else v for name, v in arguments.items()
        }
        for name, value in arguments.items():
            if isinstance(value, DrawnQuadratic):
                self._inputs |= zip(coefficient_names(name), (value.hessian, value.slope), strict=True)
        self.output: Callable[[str], Output] = cache(lambda name: code.call(name, arguments))
        """Calls the user's function for a symbol, only the first time that it is asked."""
        self._exact = {bits: self._evaluator(bits) for bits in EXACT_BITS}
        self._as_written = self._evaluator(self.precision.bits, rounded_outputs=True, rounded_arrays=True)

    def hypotheses(self, *, on_results: bool) -> Truth:
        """The truth of the hypotheses that need a result of the user's code, or of those that need none."""
        weakest = Truth.TRUE
        for hypothesis in self._statement.hypotheses:
            if hypothesis in self._setting or self._needs_code(hypothesis) != on_results:
                continue
            truth = self._truth(hypothesis)
            if truth == Truth.UNKNOWN:
                weakest = truth
            elif truth < Truth.AGREES:
                return Truth.FALSE
        return weakest

    def _truth(self, hypothesis: Term) -> Truth:
        # An equation such as "the weights add up to 1" can hold only up to rounding, so that is tried first.
        precise = (self._evaluator(bits, rounded_outputs=True) for bits in EXACT_BITS)
        try:
            truth: Truth = self._as_written.evaluate(hypothesis)
            while truth not in _CLEAR and (evaluator := next(precise, None)):
                truth = evaluator.evaluate(hypothesis)
        except Undefined:
            return Truth.FALSE
        return truth

    def _needs_code(self, formula: Term) -> bool:
        names = set(formula.names)
        for definition in reversed(self._statement.definitions):
            if definition.name in names:
                names |= definition.shown.names
        return any(name in self._code.functions and name not in self._definitions for name in names)

    def goal(self) -> ExampleResult:
        """The result for the goal. It is violated only by more than rounding can explain."""
        for bits in EXACT_BITS:
            result = self._goal_with(self._evaluator(bits, rounded_outputs=True))
            if result.outcome not in {"undecided", "tied"}:
                break
        if result.kind is None or self._goal_with(self._as_written).kind is not None:
            return result
        return self._goal_with(self._evaluator(bits, rounded_outputs=True, moved=True))

    def _goal_with(self, evaluator: Evaluator) -> ExampleResult:
        return evaluate_claim(self._test.claim, evaluator, hypotheses_met=True)

    def true_value(self, use: SymbolAt) -> arb:
        """A defined symbol's value, with as many digits as could be had. Raises `Undefined`."""
        for evaluator in self._exact.values():
            value = evaluator.value_of(use)
            if value.is_finite() and value.rad() <= _ENOUGH_DIGITS * (abs(value.mid()) + self.precision.tiny):
                break
        return value

    def rounding_error(self, use: SymbolAt) -> float:
        """The error of a defined symbol that is due to the rounding of what it is computed from."""
        moved = (self._evaluator(bits, rounded_outputs=True, moved=True) for bits in EXACT_BITS)
        radii = [math.inf]
        for evaluator in (self._as_written, *moved):
            with suppress(Undefined):
                if (value := evaluator.value_of(use)).is_finite():
                    radii.append(float(value.rad()))
        return min(radii)

    def arguments_of(self, name: str) -> list[Scope]:
        """Every index of a defined symbol. For a real parameter, the values that the claim gives it."""
        definition = self._definitions[name]
        asked: dict[Scope, None] = {}

        def note(symbol: str, arguments: Scope) -> None:
            if symbol == name:
                asked[tuple(each if isinstance(each, int) else float(each) for each in arguments)] = None

        if any(parameter.op != "integer" for parameter in definition.parameters):
            for formula in (*self._statement.hypotheses, self._statement.goal):
                with suppress(Undefined):
                    self._evaluator(EXACT_BITS[0], note=note).evaluate(formula)
        if not asked:
            # The defining equation is stated for all arguments, so evaluating it visits each of them.
            self._evaluator(EXACT_BITS[0], note=note).evaluate(definition.shown)
        return list(asked)

    def declared_indices(self, name: str) -> set[Scope] | None:
        """The indices of a symbol without a definition, if the claim declares it as a vector or a matrix."""
        if chance.SPACE in self._statement.hypotheses and name in chance.random_names(
            *self._statement.formulas
        ):
            return {(outcome,) for outcome in range(self._as_written.evaluate(chance.OUTCOMES))}
        for matrix in (term for term in subterms(*self._statement.formulas) if term.op == "matrix"):
            rows, columns, cells = matrix.args
            cell = cells.args[0].args[0]
            if cell.op in SYMBOLS and cell.data == name and _is_whole_symbol(matrix, cell):
                with suppress(Missing):
                    sizes = [self._as_written.evaluate(size) for size in (rows, columns)]
                    return set(product(*map(range, sizes[: len(cell.args)])))
        return None

    def _evaluator(
        self,
        bits: int,
        *,
        rounded_outputs: bool = False,
        rounded_arrays: bool = False,
        moved: bool = False,
        note: Callable[[str, Scope], None] = lambda name, arguments: None,
    ) -> Evaluator:
        """An evaluator that works with `bits` bits.

        Args:
            bits: The precision of the arithmetic.
            rounded_outputs: Whether numbers that come from the user's functions carry a rounding error.
            rounded_arrays: Whether the entries of the inputs carry one. That stands for the error of adding
                them up in another order, which no formula prescribes.
            moved: Whether all inputs carry one.
            note: Is told of each symbol that is looked up.
        """

        def value(name: str, arguments: Scope) -> Any:
            from_code = name in self._code.functions
            number = self._number(name, arguments)
            if not isinstance(number, float) or name in self._whole_numbers:
                return number
            if from_code and rounded_outputs:
                return self.precision.rounded(number) + arb(0, self._output_error(name, moved))
            if (
                moved
                or (rounded_arrays and arguments)
                or (rounded_outputs and callable(self._inputs.get(name)))
            ):
                return self.precision.rounded(number)
            return number

        return Evaluator(
            self._statement.definitions, Sources(value, note, replace(self.precision, bits=bits))
        )

    def _number(self, name: str, arguments: Scope) -> Any:
        """A symbol's value from the user's code or from the inputs, or None if it has none."""
        if isinstance(function := self._inputs.get(name), DrawnQuadratic):
            return function.at_a_number(*arguments)
        try:
            from_code = name in self._code.functions
            return self._from_code(name, arguments) if from_code else entry_of(self._inputs, name, arguments)
        except InputError:
            if (indices := self.declared_indices(name)) is None or arguments in indices:
                raise
            raise Undefined(f"an index lies outside {name}") from None

    def _output_error(self, name: str, moved: bool) -> float:
        """The absolute error of a symbol without a definition.

        Unless the user has set it, only one of the two lenient evaluations allows it. Otherwise a result just
        below 0 would meet the claim that it is at least 0.
        """
        allowed = moved or self._test.absolute_tolerance is not None
        return self._absolute_tolerances[name] if allowed else 0

    def _from_code(self, name: str, arguments: Scope) -> Any:
        output = self.output(name)
        value = output.at(arguments)
        output.require_finite(arguments, value)
        return value


def _is_whole_symbol(matrix: Term, cell: Term) -> bool:
    """Whether a matrix whose entries are those of one symbol takes them in their own order."""
    row_and_column = [Term("bound", data=index, variable=Sort.INTEGER) for index in (1, 0)]
    is_column = len(cell.args) == 1 and matrix.args[1].data == 1
    expected = row_and_column[:1] if is_column else row_and_column
    return not outer_binders(matrix) and list(cell.args) == expected

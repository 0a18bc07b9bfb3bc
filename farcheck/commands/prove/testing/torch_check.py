"""Evaluates a user's claim on the user's own Torch functions, at inputs that Hypothesis draws."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from farcheck.checks.claim_evaluation import ExampleResult, entry_of, evaluate_on_values, free_symbols
from farcheck.checks.evidence import Evidence, Violation
from farcheck.checks.example_search import search_examples
from farcheck.commands.prove.testing.claim_tests import ClaimTest
from farcheck.commands.prove.testing.draws import values_of
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.statements import statement_of
from farcheck.support.errors import InputError
from farcheck.support.text import quoted

Inputs = Mapping[str, Any]


class _Raised(BaseException):
    """The user's function raised. This is no `Exception`, so the evaluator cannot catch it by mistake."""


def check_implementation(test: ClaimTest, examples: int, seed: int) -> Evidence:
    """Search for inputs at which a function differs from its definition, or the claim is false."""
    code = _UserCode(test)
    found = search_examples(code.inputs(), code.evaluate, examples=examples, seed=seed)
    violation = None
    if found.smallest is not None:
        inputs, worst = found.smallest
        at = ", ".join(f"{name}={value!r}" for name, value in inputs.items())
        violation = Violation(worst.kind or "error", worst.summary, worst.values, test.dtype, at)
    evidence = Evidence.counted(test.claim.id, (each.outcome for _, each in found.tried), violation)
    if violation is None and evidence.hypotheses_held and (unused := code.functions.keys() - code.called):
        raise InputError(f"the claim never needs {quoted(sorted(unused))}, so that code went unchecked")
    return replace(evidence, compared=tuple(sorted(code.called)))


class _UserCode:
    """The user's functions, with the inputs to draw for them and the way to call them."""

    def __init__(self, test: ClaimTest) -> None:
        self.test, self.functions = test, test.functions()
        self.statement, self.free = statement_of(test.claim), free_symbols(test.claim)
        self.dtype: torch.dtype = getattr(torch, test.dtype)
        self.called: set[str] = set()

    def inputs(self) -> SearchStrategy[Inputs]:
        """What the user's strategy draws, and numbers for the plain variables that it leaves out."""
        plain = {
            name: values_of(Term(kind, data=name), self.statement)
            for name, (kind, arity) in self.free.items()
            if arity == 0 and name not in self.functions
        }

        def completed(given: Inputs) -> SearchStrategy[Inputs]:
            if not isinstance(given, Mapping):
                raise InputError("inputs must draw dictionaries; wrap it in st.fixed_dictionaries({name: …})")
            rest = st.fixed_dictionaries({name: plain[name] for name in plain if name not in given})
            return rest.map(lambda drawn: {**given, **drawn})

        return completed({}) if self.test.inputs is None else self.test.inputs.flatmap(completed)

    def evaluate(self, inputs: Inputs) -> ExampleResult:
        arguments = {name: self._argument(name, value) for name, value in inputs.items()}
        exact = {name: v.tolist() if isinstance(v, torch.Tensor) else v for name, v in arguments.items()}
        # A function runs only once its value is needed, and so not outside the hypotheses on its inputs.
        result = cache(lambda name: self._call(name, arguments))
        computed = {name: partial(_entry, result, name) for name in self.functions}
        try:
            outcome = evaluate_on_values(self.test.claim, exact, computed, self.dtype)
        except _Raised as error:
            return ExampleResult("faulty", "error", str(error))
        expected = [float(mismatch.expected) for mismatch in outcome.mismatches]
        # No implementation can return a value that its type cannot hold.
        beyond = expected and all(abs(value) > torch.finfo(self.dtype).max for value in expected)
        return ExampleResult("excluded") if beyond else outcome

    def _argument(self, name: str, value: Any) -> Any:
        """A drawn value as the user's functions get it. Real variables become tensors."""
        kind = self.free.get(name, ("", 0))[0]
        if kind == "real" and isinstance(value, int | float | list | tuple | np.ndarray | torch.Tensor):
            return torch.as_tensor(value, dtype=self.dtype)
        return value

    def _call(self, name: str, arguments: Inputs) -> Any:
        self.called.add(name)
        # The copies keep a function that works in place from changing what the others get.
        copies = {key: v.clone() if isinstance(v, torch.Tensor) else v for key, v in arguments.items()}
        call = self._bound(name, copies)
        try:
            value = call()
        except Exception as error:
            raise _Raised(f"the implementation of {name} raised {type(error).__name__}: {error}") from error
        if isinstance(value, torch.Tensor | np.ndarray | np.generic):
            single = self.statement.signature()[name].arity == 0 and len(value.reshape(-1)) == 1
            return value.item() if single else value.tolist()
        if value is None:
            raise InputError(f"the implementation of {name} returned None")
        return value

    def _bound(self, name: str, arguments: Inputs) -> Callable[[], Any]:
        """The function with its arguments filled in by name.

        If the function has one parameter and its definition one variable, their names need not match.
        """
        function = self.functions[name]
        try:
            signature = inspect.signature(
                function.forward if isinstance(function, torch.nn.Module) else function
            )
        except ValueError:  # Torch's built-in functions have none
            signature = inspect.signature(lambda input: None)
        parameters = [
            p for p in signature.parameters.values() if p.kind not in {p.VAR_POSITIONAL, p.VAR_KEYWORD}
        ]
        # A keyword cannot name a parameter, so `lambda_` gets the value of `lambda`.
        known = {**{f"{key}_": value for key, value in arguments.items()}, **arguments}
        named = {p.name: known[p.name] for p in parameters if p.name in known}
        lacking = [p.name for p in parameters if p.default is p.empty and p.name not in named]
        if not lacking:
            return partial(function, **named)
        read = [d.function.names for d in self.statement.definitions if d.name == name] or [
            frozenset(arguments)
        ]
        if not named and len(lacking) == len(read[0]) == 1 and (only := next(iter(read[0]))) in arguments:
            return partial(function, arguments[only])
        raise InputError(
            f"the implementation of {name} takes {quoted(lacking)}, but the inputs are "
            f"{quoted(arguments)}; wrap it in a function whose parameters have those names"
        )


def _entry(result: Callable[[str], Any], name: str, *indices: Any) -> Any:
    return entry_of({name: result(name)}, name, indices)

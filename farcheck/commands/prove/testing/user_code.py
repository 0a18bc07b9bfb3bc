"""Calls a user's Torch functions, and turns what they return into plain numbers."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch

from farcheck.checks.claim_evaluation import free_symbols, spelled
from farcheck.checks.numeric.environment import Scope
from farcheck.commands.prove.testing.claim_tests import ClaimTest
from farcheck.proof.kernel.logic.terms import subterms
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.syntax.structures import chance
from farcheck.support.errors import InputError
from farcheck.support.text import quoted

Inputs = Mapping[str, Any]
CANNOT_BE_DRAWN = (
    "farcheck cannot draw an unknown function of numbers: give it with fc.claim(…, inputs=…) or an "
    "implementation, define it in the claim, or declare it as a vector"
)


class CodeFailed(Exception):
    """The user's function raised an exception, or returned a value that cannot be right."""


class Output:
    """What one of the user's functions returned: a number, an array, or a function of the arguments."""

    def __init__(self, name: str, arity: int, value: Any) -> None:
        if value is None:
            raise InputError(f"the implementation of {name} returned None")
        self.name = name
        self.function = value if callable(value) else None
        self.entries = {} if callable(value) else dict(_entries(name, arity, value, ()))
        """The numbers by their indices. A function has none."""

    def at(self, arguments: Scope) -> Any:
        """The number for these arguments of the symbol. The quadrature passes arrays, and gets an array."""
        if self.function is None:
            if arguments not in self.entries:
                where = spelled((self.name, *arguments))
                raise InputError(f"the value of {self.name} has no number at {where}; check its shape")
            return self.entries[arguments]
        arguments = tuple(each if isinstance(each, int | np.ndarray) else float(each) for each in arguments)
        value = _guarded(self.name, partial(self.function, *arguments))
        if any(isinstance(each, np.ndarray) for each in arguments):
            return value
        return _single_number(self.name, value)

    def require_indices(self, expected: set[Scope]) -> None:
        """Raise unless the entries are exactly those at `expected`."""
        if self.function is None and self.entries.keys() != expected:
            raise InputError(
                f"the implementation of {self.name} returned {_described(set(self.entries))}, "
                f"where the claim has {_described(expected)}; check its shape"
            )

    def require_finite(self, arguments: Scope, value: Any) -> None:
        """Raise if `value`, which this output has at `arguments`, is or holds a NaN or an infinity."""
        if isinstance(value, float) and not math.isfinite(value):
            raise CodeFailed(f"{spelled((self.name, *arguments))} is {value}")
        if isinstance(value, np.ndarray) and not np.isfinite(value).all():
            raise CodeFailed(f"{self.name} is not finite at some points of an integral")


def _entries(name: str, arity: int, value: Any, indices: Scope) -> Iterator[tuple[Scope, float]]:
    if isinstance(value, torch.Tensor | np.ndarray):
        value = value.tolist()
    if len(indices) == arity:
        yield indices, _single_number(name, value)
    elif isinstance(value, list | tuple | range | Mapping):
        for index, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _entries(name, arity, part, (*indices, index))
    else:
        raise InputError(f"the implementation of {name} returned too few dimensions; check its shape")


def _single_number(name: str, value: Any) -> float:
    """The number in `value`. It may be wrapped in dimensions of length 1, as in a one-column matrix."""
    if isinstance(value, torch.Tensor | np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        if len(value) == 1:
            return _single_number(name, value[0])
        raise InputError(
            f"the implementation of {name} returned {len(value)} values in place of one; check its shape"
        )
    if not hasattr(value, "__float__"):
        raise InputError(f"the implementation of {name} returned a {type(value).__name__}, not a real number")
    return value if type(value) is int else float(value)


def _described(indices: set[Scope]) -> str:
    sizes = [len(set(axis)) for axis in zip(*indices, strict=True)]
    if len(sizes) > 1 and math.prod(sizes) == len(indices):
        return " × ".join(map(str, sizes)) + " entries"
    return "1 entry" if len(indices) == 1 else f"{len(indices)} entries"


def _guarded(name: str, call: Callable[[], Any]) -> Any:
    try:
        return call()
    except Exception as error:
        raise CodeFailed(f"the implementation of {name} raised {type(error).__name__}: {error}") from error


class UserCode:
    """The user's functions, and the way to call them."""

    def __init__(self, test: ClaimTest) -> None:
        self.functions = test.functions()
        self.statement, self.free = statement_of(test.claim), free_symbols(test.claim)
        self.signature = self.statement.signature()
        self.dtype: torch.dtype = getattr(torch, test.dtype)

    def arguments(self, inputs: Inputs) -> Inputs:
        """The drawn values as the user's functions get them. Real variables become tensors."""
        return {name: self._argument(name, value) for name, value in inputs.items()}

    def call(self, name: str, arguments: Inputs) -> Output:
        # The copies keep a function that works in place from changing what the others get.
        copies = {key: v.clone() if isinstance(v, torch.Tensor) else v for key, v in arguments.items()}
        return Output(name, self.signature[name].arity, _guarded(name, self._bound(name, copies)))

    def _argument(self, name: str, value: Any) -> Any:
        kind = self.free.get(name, ("", 0))[0]
        if kind == "real" and isinstance(value, int | float | list | tuple | np.ndarray | torch.Tensor):
            return torch.as_tensor(value, dtype=self.dtype)
        return value

    def _variables_of(self, name: str, arguments: Inputs) -> set[str]:
        """The names that a symbol is computed from, without the sizes and weights that go with them."""
        values = [each.function.names for each in self.statement.definitions if each.name == name]
        nodes = subterms(*self.statement.formulas)
        sizes = {each for node in nodes if node.op == "matrix" for size in node.shape for each in size.names}
        weights = chance.OWN_NAMES if chance.SPACE in self.statement.hypotheses else frozenset()
        names = set(values[0] if values else arguments)
        return names - sizes - weights or names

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
        read = self._variables_of(name, arguments)
        if not named and len(lacking) == len(read) == 1 and (only := min(read)) in arguments:
            return partial(function, arguments[only])
        if unknown := [
            each for each in lacking if self.free.get(each, ("", 0))[1] and each not in self.functions
        ]:
            raise InputError(f"the implementation of {name} takes {quoted(unknown)}. {CANNOT_BE_DRAWN}")
        raise InputError(
            f"the implementation of {name} takes {quoted(lacking)}, but the inputs are "
            f"{quoted(arguments)}; wrap it in a function whose parameters have those names"
        )

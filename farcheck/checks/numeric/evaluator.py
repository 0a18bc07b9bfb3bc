"""Evaluate a statement's terms at one example, and compare each computed symbol with its definition."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from flint import arb

from farcheck.checks.numeric import limit_estimates, matrices
from farcheck.checks.numeric.environment import Scope, SymbolAt
from farcheck.checks.numeric.functions import Undefined
from farcheck.checks.numeric.operators import compiled, prepared
from farcheck.checks.numeric.tolerance import Number, Precision
from farcheck.proof.kernel.logic.definitions import Definition
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.kernel.oracles import balls
from farcheck.support.errors import InputError

ValueLookup = Callable[[str, Scope], Any]
"""Takes a symbol's name and arguments, and gives its value, or None if it has none."""

REALS = (0.0, 1.0, -1.0, 0.25, -0.375, 2.0, -3.0, 10.0, -50.0, 2.0**-12, 2.0**12)


class Missing(InputError):
    """A symbol has neither a value nor a definition."""

    def __init__(self, name: str) -> None:
        super().__init__(f"the statement needs a value for {name}; give it one, or define it in the claim")
        self.name = name


class Mismatch(NamedTuple):
    """The code under test gives a defined symbol another value than its definition does."""

    use: SymbolAt
    found: arb
    expected: arb


@dataclass(frozen=True)
class Sources:
    """Where the symbols' values come from, and where variables over ℝ are sampled."""

    exact: ValueLookup
    """The example's own values. They are used for a symbol that is neither computed nor defined."""
    computed: ValueLookup
    """The values from the code under test. They are tried first, and compared with any definition."""
    precision: Precision
    scales: Sequence[float] = (*limit_estimates.FAR, limit_estimates.EXTREME)
    reals: Sequence[float] = REALS


class Evaluator:
    """Evaluates terms at one example. It is the `SymbolEnvironment` that the operators run in.

    A symbol is looked up when a term first needs it, so the code under test is asked for nothing else.
    """

    def __init__(self, definitions: Iterable[Definition], sources: Sources) -> None:
        self._definitions = {(each.name, len(each.parameters)): each for each in definitions}
        self._sources = sources
        self.scales, self.reals = sources.scales, sources.reals
        self.symbols: dict[SymbolAt, Number] = {}
        self.results: dict[Scope, Any] = {}
        self.mismatches: list[Mismatch] = []
        self.compared: tuple[Number, ...] = ()

    def evaluate(self, term: Term) -> Any:
        """A number, a matrix or a `Truth`. Raises `Undefined` or `Missing`."""
        with balls.precision(self._sources.precision.bits):
            return compiled(prepared(term))(self, ())

    def value_of(self, use: SymbolAt) -> arb:
        """A symbol's value at some arguments. Raises `Undefined` or `Missing`."""
        with balls.precision(self._sources.precision.bits):
            return arb(self.symbol(use))

    def definition(self, name: str, arity: int) -> Definition | None:
        return self._definitions.get((name, arity))

    def symbol(self, use: SymbolAt, whole: bool = False) -> Number:
        try:
            return self.symbols[use]
        except KeyError:
            pass
        except ValueError:  # an inexact ball has no hash
            return self._find(use, whole)
        value = self.symbols[use] = self._find(use, whole)
        return value

    def in_scope(self, term: Term, scope: Scope) -> Any:
        return compiled(term)(self, scope)

    def function(self, name: str, arguments: Scope) -> Any:
        for source in (self._sources.computed, self._sources.exact):
            if (value := source(name, arguments)) is not None:
                return value
        raise Missing(name)

    def _find(self, use: SymbolAt, whole: bool) -> Number:
        name, arguments = use[0], use[1:]
        definition = self._definitions.get((name, len(arguments)))
        found = self._sources.computed(name, arguments)
        if found is None:
            if definition is not None:
                return _defined(definition, self, arguments)
            if (found := self._sources.exact(name, arguments)) is None:
                raise Missing(name)
            return _whole(name, found) if whole else _exact(found)
        if whole:
            return _whole(name, found)
        found = found if isinstance(found, arb) else self._sources.precision.rounded(float(found))
        if definition is None:
            return found
        try:
            expected = arb(_defined(definition, self, arguments))
        except (Missing, Undefined):
            return found
        return self._reconciled(use, found, expected)

    def _reconciled(self, use: SymbolAt, found: arb, expected: arb) -> arb:
        """Record a mismatch if there is one, and widen the computed value by its definition's uncertainty."""
        if not expected.is_finite():
            return found
        if self._sources.precision.agree(found, expected):
            return expected if expected.is_exact() else found.union(expected)
        self.mismatches.append(Mismatch(use, found, expected))
        # After an overflow, go on with the true value. Then the results that the overflow spoils are
        # compared with what they should have been, and are reported too.
        return found + arb(0, expected.rad()) if found.is_finite() else expected


def _exact(value: Any) -> arb:
    if isinstance(value, Fraction):
        return arb(value.numerator) / value.denominator
    return value if isinstance(value, arb) else arb(value if type(value) is int else float(value))


def _whole(name: str, value: Any) -> int:
    if not math.isfinite(value) or int(value) != value:
        raise InputError(f"{name} is a whole number in the claim, but its value is {value}")
    return int(value)


def _defined(definition: Definition, evaluator: Evaluator, arguments: Scope) -> Number:
    value, named, cell = _layout(definition)
    result = compiled(value)(evaluator, tuple([arguments[position] for position in named]))
    if cell:
        result = matrices.cell(result, arguments[cell[0]], arguments[cell[1]] if len(cell) > 1 else 0)
    return result  # type: ignore[no-any-return]


@lru_cache(maxsize=1 << 10)
def _layout(definition: Definition) -> tuple[Term, list[int], list[int]]:
    """A definition's value, and the positions of two kinds of its arguments.

    The first kind are the value's own parameters. The second select a row and column if it is a matrix.
    """
    equation = prepared(definition.shown)
    while equation.op.startswith("forall"):
        equation = equation.args[-1].args[0]
    names = [parameter.data for parameter in definition.parameters]
    cell = [position for position, name in enumerate(names) if "#" in name]
    named = [position for position in range(len(names)) if position not in cell]
    return equation.args[1], named, sorted(cell, key=names.__getitem__)

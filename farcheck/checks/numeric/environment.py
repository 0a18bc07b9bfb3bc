"""What the operators and the quadrature need from the evaluator that runs them."""

from collections.abc import Sequence
from typing import Any, Protocol

from farcheck.checks.numeric.tolerance import Number
from farcheck.proof.kernel.logic.definitions import Definition
from farcheck.proof.kernel.logic.terms import Term

Scope = tuple[Any, ...]
"""The values of the bound variables, with the innermost last. A symbol's arguments have the same type."""
SymbolAt = tuple[Any, ...]
"""A symbol's name, followed by its arguments."""


class SymbolEnvironment(Protocol):
    """The values of the symbols at one example, and what has been worked out from them so far."""

    scales: Sequence[float]
    """The growing values at which a limit is sampled."""
    reals: Sequence[float]
    """The values at which a quantifier over the real numbers is sampled."""
    results: dict[Scope, Any]
    """The values of costly terms, by the term and the bound variables that it uses."""
    compared: tuple[Number, ...]
    """The sides of the latest comparison. If a formula is false, this is the one that made it so."""

    def symbol(self, use: SymbolAt, whole: bool = False) -> Number:
        """A symbol's value, which is an `int` if the symbol is `whole`."""

    def definition(self, name: str, arity: int) -> Definition | None:
        """The definition of a symbol with this many arguments, if the statement has one."""

    def in_scope(self, term: Term, scope: Scope) -> Any:
        """A term's value. The quadrature asks for the parts of an integrand that are constant."""

    def function(self, name: str, arguments: Scope) -> Any:
        """The values of a function that has no definition, at arrays of the quadrature's nodes."""

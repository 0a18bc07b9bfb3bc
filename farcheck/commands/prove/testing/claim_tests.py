"""`claim`: a claim for pytest to collect, together with the code that it describes."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from farcheck.commands.prove.files import read_toml
from farcheck.commands.prove.run import assemble
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.syntax.statements import statement_of
from farcheck.support.errors import InputError
from farcheck.support.specs import load_object
from farcheck.support.text import quoted

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


@dataclass(frozen=True)
class ClaimTest:
    """What `claim` returns and pytest collects. See `claim` for the fields."""

    claim: Claim
    implementation: Mapping[str, Callable[..., Any] | str]
    inputs: "SearchStrategy[Mapping[str, Any]] | None"
    dtype: str
    absolute_tolerance: float | None = None

    def __post_init__(self) -> None:
        if self.dtype not in {"float32", "float64"}:
            raise InputError(f"dtype must be float32 or float64, not {self.dtype!r}")
        if (tolerance := self.absolute_tolerance) is not None:
            is_number = isinstance(tolerance, int | float) and not isinstance(tolerance, bool)
            if not (is_number and 0 <= tolerance < math.inf):
                raise InputError(f"absolute_tolerance must be a number of at least 0, not {tolerance!r}")
        symbols = statement_of(self.claim).signature()
        for name in self.implementation:
            if name not in symbols:
                raise InputError(f"{name!r} is implemented, but the claim's symbols are {quoted(symbols)}")

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "fc.claim(…) has checked nothing yet, so it is neither true nor false. Assign it to a name at "
            "the top level of a test file, where pytest collects it, or write `assert fc.prove(…)`"
        )

    def functions(self) -> dict[str, Callable[..., Any]]:
        """The implementation, with each `file.py:name` loaded."""
        functions: dict[str, Callable[..., Any]] = {}
        for name, given in self.implementation.items():
            function: object = load_object(given) if isinstance(given, str) else given
            if not callable(function):
                raise InputError(
                    f"the implementation of {name} is a {type(function).__name__}, not a function"
                )
            functions[name] = function
        return functions


def claim(
    claim: Expr,
    assume: Iterable[Expr] | Expr = (),
    *,
    define: Mapping[str, Expr] | None = None,
    steps: Iterable[Expr] = (),
    implementation: Mapping[str, Callable[..., Any] | str] | None = None,
    inputs: "SearchStrategy[Mapping[str, Any]] | None" = None,
    dtype: object = "float32",
    absolute_tolerance: float | None = None,
) -> ClaimTest:
    """A claim for pytest to prove, and optionally to check against your Torch code.

    Assign the result to a name in a test file. pytest collects one test for the proof, and one more for the
    implementation if there is one.

    Args:
        claim: The statement, in any form that `prove` takes.
        assume: Its assumptions.
        define: The definitions of its symbols, by name.
        steps: Intermediate statements to prove on the way.
        implementation: For each symbol to check, the Torch function that computes it, or `file.py:name`. A
            function's parameters are named after the claim's variables, and receive tensors. Each result is
            compared with the symbol's definition, and the claim is evaluated on the results.
        inputs: A Hypothesis strategy that draws a dictionary of values by name. Use it for networks, and
            for values that are hard to find. Numbers, vectors and matrices are drawn without it.
        dtype: The type of the tensors, float32 or float64. It also sets the tolerance.
        absolute_tolerance: An error that is allowed however small the true value is. By default it is about
            1e-6 in float32 and 2e-13 in float64, and less for a symbol that is usually below 1/4.

    >>> import torch
    >>> test_softplus = claim(
    ...     "y >= relu(x)", define={"y": "log(1 + exp(x))"}, implementation={"y": torch.nn.Softplus()}
    ... )
    >>> list(test_softplus.implementation), test_softplus.dtype
    (['y'], 'float32')
    """
    if not isinstance(implementation, Mapping | None):
        raise InputError('implementation maps symbols to functions, as in {"y": softplus}')
    if inputs is not None and not (implementation and hasattr(inputs, "flatmap")):
        raise InputError("inputs must be a Hypothesis strategy, and needs an implementation to feed")
    read = assemble(claim, assume, define, steps)
    return ClaimTest(
        read, implementation or {}, inputs, str(dtype).removeprefix("torch."), absolute_tolerance
    )


def from_file(path: Path) -> ClaimTest:
    """Read a `.claim.toml` file. The paths in it are relative to its own folder."""
    derivation = read_toml(path)
    specs = {
        name: str(path.parent / spec) if spec.rpartition(":")[0].endswith(".py") else spec
        for name, spec in derivation.implementation.items()
    }
    return ClaimTest(derivation.claim, specs, None, derivation.dtype, derivation.absolute_tolerance)

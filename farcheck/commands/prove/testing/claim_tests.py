"""`claim`: a claim for pytest to collect, together with the code that it describes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
    claim: Claim
    implementation: Mapping[str, Callable[..., Any] | str]
    inputs: "SearchStrategy[Mapping[str, Any]] | None"
    dtype: str

    def __post_init__(self) -> None:
        if self.dtype not in {"float32", "float64"}:
            raise InputError(f"dtype must be float32 or float64, not {self.dtype!r}")
        symbols = statement_of(self.claim).signature()
        for name in self.implementation:
            if name not in symbols:
                raise InputError(f"{name!r} is implemented, but the claim's symbols are {quoted(symbols)}")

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
) -> ClaimTest:
    """Assign this to a name in a test file, and pytest proves the claim. The first arguments are `prove`'s.

    `implementation` maps symbols to the Torch functions that compute them. Hypothesis then holds each
    function to its symbol's definition, and evaluates the claim on their values. A function's parameters are
    named after the claim's variables, which arrive as tensors of `dtype`. `inputs` draws a dictionary of
    values by name, for vectors, networks and whatever else is no plain number.
    """
    if not isinstance(implementation, Mapping | None):
        raise InputError('implementation maps symbols to functions, as in {"y": softplus}')
    if inputs is not None and not (implementation and hasattr(inputs, "flatmap")):
        raise InputError("inputs must be a Hypothesis strategy, and needs an implementation to feed")
    read = assemble(claim, assume, define, steps)
    return ClaimTest(read, implementation or {}, inputs, str(dtype).removeprefix("torch."))


def from_file(path: Path) -> ClaimTest:
    """A TOML derivation. The files that it names are found from its own folder."""
    derivation = read_toml(path)
    specs = {
        name: str(path.parent / spec) if spec.rpartition(":")[0].endswith(".py") else spec
        for name, spec in derivation.implementation.items()
    }
    return ClaimTest(derivation.claim, specs, None, derivation.dtype)

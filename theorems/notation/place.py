"""Where a predictor is evaluated: at one input x, or at δx as a function of δ."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from sympy import exp, log, pi

from farcheck.proof.kernel.logic.definitions import head
from farcheck.proof.syntax.from_sympy import convert
from farcheck.theorems.language import Claim, Define, Expr, ForAll, Have, entry, least, sqrt, total
from farcheck.theorems.notation.symbols import (
    K,
    Sigma,
    X,
    a,
    alpha,
    c,
    delta,
    ell,
    eps,
    family,
    i,
    j,
    m,
    n,
    number,
    x,
)

CONSTANTS = [
    Define(c, pi / 8),
    Define(alpha, log((1 + 2 * eps) / (1 - 2 * eps))),
    Define(K, sqrt(entry(a.T * Sigma.I * a))),
]
DATA = (i, m)


class Place:
    """The symbols and definitions at one input x, or along the ray δx.

    This class has the distances to the training data and the temperature. Its subclasses add the predictors.
    """

    def __init__(self, on_ray: bool) -> None:
        self.arguments = (delta,) if on_ray else ()
        self.definitions = list(CONSTANTS)
        self.D = self.indexed("D", 1, "D", "the squared distance to a training input")
        self.d = self.scalar("d", "d", "the distance to the nearest training input")
        self.t = self.scalar("t", "t", "the dynamic temperature")
        coordinate = delta * entry(x, j) if on_ray else entry(x, j)
        self.definitions += [
            Define(self.D(i), total((j, n), (coordinate - X(i, j)) ** 2), DATA),
            Define(self.d, sqrt(least(DATA, self.D(i)))),
            Define(self.t, total(DATA, self.kernel(self.D(i)))),
        ]

    @staticmethod
    def kernel(squared_distance: Expr) -> Expr:
        """The Gaussian kernel. The temperature is its sum over the training inputs."""
        return exp(-squared_distance / (2 * ell**2))

    def scalar(self, name: str, latex: str, meaning: str) -> Expr:
        """Declare a number that depends on the input. On a ray it is a function of δ."""
        return self.indexed(name, 0, latex, meaning)() if self.arguments else number(name, latex, meaning)

    def indexed(self, name: str, indices: int, latex: str, meaning: str) -> Callable[..., Expr]:
        """Declare a family with this many indices. On a ray, δ is put before them automatically."""
        if self.arguments:
            subscripts = ",".join(f"#{position + 2}" for position in range(indices))
            latex = (f"{{{latex}}}_{{{subscripts}}}" if indices else latex) + "(#1 x)"
        symbol = family(name, indices + len(self.arguments), latex, meaning)
        return lambda *index: symbol(*self.arguments, *index)

    def everywhere(self, formula: Expr) -> Expr:
        """On a ray, that `formula` holds for every δ. At a point, just `formula`."""
        return ForAll(*self.arguments, formula)

    def claim(self, id: str, **fields: Any) -> Claim:
        """A claim with those of this place's definitions that it needs."""
        return with_definitions(id, self.definitions, **fields)

    def definition(self, symbol: Expr) -> Define:
        return next(each for each in self.definitions if each.symbol == symbol)


def with_definitions(id: str, shared: Iterable[Define], **fields: Any) -> Claim:
    """A claim that starts with those `shared` definitions that its statement or its printed steps need."""
    own = list(fields.pop("define", ()))
    stated = [fields["goal"], *fields.get("assume", ()), *fields.get("setting", ()), *(d.value for d in own)]
    stated += [step.formula for step in fields.get("printed", ()) if isinstance(step, Have)]
    needed = set().union(*(convert(each).names for each in stated))
    reached = []
    for definition in reversed(list(shared)):
        name, mentions = _names(definition)
        if name in needed:
            needed |= mentions
            reached.append(definition)
    return Claim(id, define=[*reversed(reached), *own], effort=1, **fields)


@cache
def _names(definition: Define) -> tuple[str, frozenset[str]]:
    """The name that is defined, and the names in its value."""
    return head(convert(definition.symbol))[0].data, convert(definition.value).names

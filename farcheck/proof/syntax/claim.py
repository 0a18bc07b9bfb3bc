"""What an author writes: claims, their proof steps and their witnesses. All of it is plain data.

Expressions are SymPy's, or terms. Under a step's quantifiers, a bound name means an arbitrary fixed value.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from typing import Literal

from farcheck.proof.syntax.operators import Expr, Range
from farcheck.support.errors import InputError


def _check_lists(owner: object, **kinds: type) -> None:
    """Each of these fields that `owner` has must be a list of its kind."""
    for name, kind in kinds.items():
        items = getattr(owner, name, ())
        if not isinstance(items, list | tuple):
            raise InputError(f"`{name}` must be a list, not {type(items).__name__}")
        for item in items:
            if not isinstance(item, kind):
                mend = "; a formula becomes one as Have(formula)" * (kind is Step)
                raise InputError(f"`{name}` takes only a {kind.__name__}, not {type(item).__name__}{mend}")


@dataclass(frozen=True, init=False)
class Define:
    """`Define(D(i), body, (i, m))`: a name for an expression, and the ranges on which it is used.

    A definition may refer to itself as `when(l <= 0, base, … a(l - 1, …) …)`, for a parameter l.
    """

    symbol: Expr
    value: Expr
    ranges: tuple[Range, ...]

    def __init__(self, symbol: Expr, value: Expr, *ranges: Range) -> None:
        vars(self).update(symbol=symbol, value=value, ranges=ranges)


@dataclass(frozen=True, eq=False)
class Step:
    _: KW_ONLY
    note: str = ""
    using: Sequence[Expr] = ()
    """Earlier facts that the solver should look at first."""
    unfold: Sequence[Expr] = ()
    """Defined symbols, or known equations `Eq(symbol, value)`, to replace even under sums and limits."""

    def __post_init__(self) -> None:
        _check_lists(self, using=object, unfold=object, links=object, by=Step, base=Step)
        if isinstance(self, Use) and not isinstance(self.claim, Claim):
            raise InputError(f"Use takes a Claim, not {type(self.claim).__name__}")


@dataclass(frozen=True, eq=False)
class Have(Step):
    """A formula, by solver. Its quantifiers and premises are taken in before the steps `by` run."""

    formula: Expr
    by: Sequence[Step] = ()


@dataclass(frozen=True, eq=False)
class Chain(Step):
    """Relations, each starting where the last ended. As a proof's last step, it must end at the goal."""

    links: Sequence[Expr | Step]


@dataclass(frozen=True, eq=False)
class Use(Step):
    """A proved claim's goal, its hypotheses being checked here.

    A symbol that `where` leaves out stands for the one of the same name, with `at` as its first argument
    if it takes one more here. A definition that is unknown here is unfolded.
    """

    claim: Claim
    where: Mapping[Expr, Expr] = field(default_factory=dict)
    at: Expr | None = None


@dataclass(frozen=True, eq=False)
class Let(Step):
    """An abbreviation for the steps that follow."""

    definition: Define


@dataclass(frozen=True, eq=False)
class Obtain(Have):
    """`Exists(x, …)`; from here on, x names such a value."""


@dataclass(frozen=True, eq=False)
class Termwise(Have):
    """A relation between two sums, or a sum and 0, or a sum's limit, shown for one arbitrary index."""


@dataclass(frozen=True, eq=False)
class Induct(Have):
    """`ForAll((l, n), P)`: `base` shows P at 0, and `by` shows P at l + 1 from P at l."""

    base: Sequence[Step] = ()


@dataclass(frozen=True, eq=False)
class Approach(Step):
    """A limit by its definition: the steps show that the error is eventually below any `margin` > 0."""

    formula: Expr
    margin: Expr
    by: Sequence[Step] = ()


@dataclass(frozen=True, eq=False)
class Near(Step):
    """From a known limit: the error is eventually below the positive `margin`."""

    formula: Expr
    margin: Expr


@dataclass(frozen=True, eq=False)
class Quadratic(Step):
    """From a known `Definite(M)` or `Semidefinite(M)`: the sign of yᵀMy at this vector."""

    formula: Expr
    vector: Expr


@dataclass(frozen=True, eq=False)
class ByQuadratic(Step):
    """`Definite(M)` or `Semidefinite(M)`, from symmetry and the sign of yᵀMy at a new symbol y."""

    formula: Expr
    vector: Expr
    by: Sequence[Step] = ()


@dataclass(frozen=True, eq=False)
class Multiply(Step):
    """A known matrix equation, multiplied on the left, on the right or both."""

    formula: Expr
    left: Expr | None = None
    right: Expr | None = None


@dataclass(frozen=True, eq=False)
class MeanValue(Step):
    """The mean-value theorem for `body` between two points; `variable` then names the point between."""

    body: Expr
    variable: Expr
    start: Expr
    end: Expr


@dataclass(frozen=True, eq=False)
class Enclose(Step):
    """A strict inequality in one variable on a closed interval, by branch and bound in ball arithmetic."""

    formula: Expr
    variable: Expr
    low: Fraction | int
    high: Fraction | int


@dataclass(frozen=True, eq=False)
class Witness:
    """Exact values by name: a number, nested lists for a family, a `Lambda` for a function."""

    values: Mapping[str, object]
    note: str = ""
    show: Sequence[Expr] = ()
    """Quantities to report at this point."""
    using: Sequence[Claim] = ()
    """Proved claims over the same symbols, for what cannot be computed, such as an integral."""


@dataclass(frozen=True)
class Source:
    """The place in a paper at which a claim is made.

    >>> print(Source("draft", "4", "Theorem 1"))
    draft §4, Theorem 1
    """

    paper: str
    """The paper's short name."""
    section: str = ""
    """The section's number, such as `3.1.2`. The abstract has none."""
    item: str = ""
    """The theorem, equation or other part of the section, if the claim has one."""
    repeated_in: str = ""
    """The number of a later section that makes the claim again."""

    @property
    def place(self) -> str:
        """The section and the item, such as `§4, Theorem 1`."""
        sections = " and ".join(f"§{number}" for number in (self.section, self.repeated_in) if number)
        return ", ".join(part for part in (sections, self.item) if part)

    def __str__(self) -> str:
        return f"{self.paper}{' ' if self.section else ', '}{self.place}" if self.place else self.paper


@dataclass(frozen=True, eq=False)
class Claim:
    """Under the hypotheses, for all values of the free symbols, `goal` is defined and true."""

    id: str
    _: KW_ONLY
    goal: Expr
    define: Sequence[Define] = ()
    setting: Sequence[Expr] = ()
    """Hypotheses that describe the model, so an implementation that breaks one is wrong."""
    assume: Sequence[Expr] = ()
    proof: Sequence[Step] = ()
    printed: Sequence[Step] = ()
    """A paper's own proof. Every step gets a verdict, and none bears on the claim's."""
    witnesses: Sequence[Witness] = ()
    """Points to try, both as counterexamples and as evidence that the hypotheses can hold."""
    title: str = ""
    source: Source | str = ""
    reading: str = ""
    """In words: what is claimed, and how an informal source was read."""
    remark: str = ""
    fault: Literal["slip", "edge", "substantive"] | None = None
    """The author's record that the claim is false, and how badly. It has no bearing on the verdict."""
    effort: Literal[0, 1, 2] = 2
    """How long the solver may try on each step."""

    def __post_init__(self) -> None:
        _check_lists(self, define=Define, setting=object, assume=object, proof=Step, printed=Step)
        _check_lists(self, witnesses=Witness)


@dataclass(frozen=True, eq=False)
class Fact(Claim):
    """A textbook fact, taken on trust. It is never proved, and whatever uses it lists it in `rests_on`."""

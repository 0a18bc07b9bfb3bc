"""What an author writes: claims, their proof steps and their witnesses. All of it is plain data.

An expression is either SymPy's or one of the kernel's terms. Inside the steps that prove a quantified
formula, a bound name stands for an arbitrary but fixed value.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from fractions import Fraction
from typing import Literal

from farcheck.proof.syntax.operators import Expr, Range
from farcheck.support.errors import InputError


def _check_lists(owner: object, **kinds: type) -> None:
    """Raise an InputError unless each named field, where `owner` has it, is a list of the given type."""
    for name, kind in kinds.items():
        items = getattr(owner, name, ())
        if not isinstance(items, list | tuple):
            raise InputError(f"`{name}` must be a list, not {type(items).__name__}")
        for item in items:
            if not isinstance(item, kind):
                hint = "; a formula becomes one as Have(formula)" if kind is Step else ""
                raise InputError(f"`{name}` takes only a {kind.__name__}, not {type(item).__name__}{hint}")


@dataclass(frozen=True, init=False)
class Define:
    """A name for an expression, as in `Define(D(i), body, (i, m))`.

    A definition with a whole-number parameter l may refer to itself, in the form
    `when(l <= 0, base, … a(l - 1, …) …)`.

    Args:
        symbol: The symbol that is defined, with its parameters if it has any.
        value: The expression that it stands for.
        *ranges: The values that the parameters take. `(i, m)` means 0 ≤ i < m.

    >>> from sympy import Function, symbols
    >>> i, m = symbols("i m", integer=True)
    >>> Define(Function("square")(i), i**2, (i, m)).ranges
    ((i, m),)
    """

    symbol: Expr
    value: Expr
    ranges: tuple[Range, ...]

    def __init__(self, symbol: Expr, value: Expr, *ranges: Range) -> None:
        vars(self).update(symbol=symbol, value=value, ranges=ranges)


@dataclass(frozen=True, eq=False)
class Step:
    """One step of a proof. Every kind of step takes these three keyword arguments.

    Args:
        note: A sentence that the report prints beside the step.
        using: Earlier facts that the solver should look at first.
        unfold: Defined symbols, or known equations `Eq(symbol, value)`, to replace by their values, even
            under sums and limits.

    >>> from sympy.abc import x
    >>> Have(x**2 >= 0, note="A square is never negative.").note
    'A square is never negative.'
    """

    _: KW_ONLY
    note: str = ""
    using: Sequence[Expr] = ()
    unfold: Sequence[Expr] = ()

    def __post_init__(self) -> None:
        _check_lists(self, using=object, unfold=object, links=object, by=Step, base=Step)
        if isinstance(self, Use) and not isinstance(self.claim, Claim):
            raise InputError(f"Use takes a Claim, not {type(self.claim).__name__}")


@dataclass(frozen=True, eq=False)
class Have(Step):
    """Prove a formula with the solver. Later steps may then use it.

    Args:
        formula: What to prove.
        by: Steps that lead up to it. They run with the formula's quantified variables fixed and its
            premises assumed.

    >>> from sympy.abc import x
    >>> step = Have(x**2 + 1 >= 2 * x, by=[Have((x - 1) ** 2 >= 0)])
    """

    formula: Expr
    by: Sequence[Step] = ()


@dataclass(frozen=True, eq=False)
class Chain(Step):
    """Prove a chain of relations, such as a ≤ b = c < d, and conclude how its two ends compare.

    If it is the last step of a proof, the chain must end at the goal.

    Args:
        links: The relations, or steps that prove them. Each starts where the one before it ended.

    >>> from sympy.abc import x
    >>> step = Chain([2 * x <= x**2 + 1, x**2 + 1 < x**2 + 2])
    """

    links: Sequence[Expr | Step]


@dataclass(frozen=True, eq=False)
class Use(Step):
    """Apply a proved claim: check its hypotheses here, and conclude its goal.

    A symbol that the other claim defines and this one does not is replaced by its definition.

    Args:
        claim: The claim, lemma or fact to apply.
        where: What to put for its symbols. One that is left out stands for the symbol of the same name here.
        at: The first argument to give to a symbol that takes one more argument here than there. With
            `at=delta`, a claim about f is applied to f(δ).

    >>> from sympy.abc import x, y
    >>> step = Use(Claim("square", goal=x**2 >= 0), {x: y - 1})
    """

    claim: Claim
    where: Mapping[Expr, Expr] = field(default_factory=dict)
    at: Expr | None = None


@dataclass(frozen=True, eq=False)
class Let(Step):
    """Introduce an abbreviation for the steps that follow.

    Args:
        definition: The new name and what it stands for.

    >>> from sympy.abc import u, x
    >>> step = Let(Define(u, x - 1))
    """

    definition: Define


@dataclass(frozen=True, eq=False)
class Obtain(Have):
    """Prove `Exists(x, …)`, and let x name such a value from here on. The arguments are those of `Have`."""


@dataclass(frozen=True, eq=False)
class Termwise(Have):
    """Prove a statement about sums by proving it for the terms at one arbitrary index.

    The formula compares two sums, or a sum and 0, or gives a sum's limit. The arguments are those of `Have`.
    """


@dataclass(frozen=True, eq=False)
class Induct(Have):
    """Prove a formula for each whole number of a range, by induction.

    Args:
        formula: `ForAll((l, n), P)`.
        by: Steps that show P at l + 1 from P at l.
        base: Steps that show P at 0.
    """

    base: Sequence[Step] = ()


@dataclass(frozen=True, eq=False)
class Approach(Step):
    """Prove a limit from its definition: the error is eventually below any positive margin.

    Args:
        formula: The limit to prove, as `Tends(…)`.
        margin: A new symbol for the arbitrary positive margin.
        by: Steps that show the error to be eventually below it.
    """

    formula: Expr
    margin: Expr
    by: Sequence[Step] = ()


@dataclass(frozen=True, eq=False)
class Near(Step):
    """Conclude from a known limit that the error is eventually below a margin.

    Args:
        formula: The known limit, as `Tends(…)`.
        margin: The margin, which must be positive.
    """

    formula: Expr
    margin: Expr


@dataclass(frozen=True, eq=False)
class Quadratic(Step):
    """Conclude the sign of yᵀMy from the definiteness of M.

    Args:
        formula: A known `Definite(M)` or `Semidefinite(M)`.
        vector: The vector y.
    """

    formula: Expr
    vector: Expr


@dataclass(frozen=True, eq=False)
class ByQuadratic(Step):
    """Prove that M is definite or semidefinite, from its symmetry and the sign of yᵀMy.

    Args:
        formula: `Definite(M)` or `Semidefinite(M)`.
        vector: A new symbol for the arbitrary vector y.
        by: Steps that show the symmetry and the sign.
    """

    formula: Expr
    vector: Expr
    by: Sequence[Step] = ()


@dataclass(frozen=True, eq=False)
class Multiply(Step):
    """Multiply both sides of a known matrix equation.

    Args:
        formula: The known equation.
        left: The factor to put on the left of each side, if any.
        right: The factor to put on the right of each side, if any.
    """

    formula: Expr
    left: Expr | None = None
    right: Expr | None = None


@dataclass(frozen=True, eq=False)
class MeanValue(Step):
    """Apply the mean value theorem.

    Args:
        body: The function, as an expression in `variable`.
        variable: Its variable. From here on it names the intermediate point that the theorem gives.
        start: One end of the interval.
        end: The other end.
    """

    body: Expr
    variable: Expr
    start: Expr
    end: Expr


@dataclass(frozen=True, eq=False)
class Enclose(Step):
    """Prove an inequality on a closed interval, by splitting it until ball arithmetic decides each piece.

    Args:
        formula: A strict inequality in one variable.
        variable: That variable.
        low: The lower end of the interval.
        high: The upper end.
    """

    formula: Expr
    variable: Expr
    low: Fraction | int
    high: Fraction | int


@dataclass(frozen=True, eq=False)
class Witness:
    """An exact point at which to evaluate a claim.

    It is a counterexample if the hypotheses hold there and the goal does not. For a true claim it shows that
    the hypotheses can be met.

    Args:
        values: The value of each free symbol, by name: an exact number, nested lists for a vector, a matrix
            or an indexed family, or a SymPy `Lambda` for a function.
        note: A sentence that the report prints beside the point.
        show: Further quantities whose values at this point the report gives.
        using: Proved claims over the same symbols. They settle what cannot be computed, such as an integral.

    >>> from sympy.abc import x
    >>> claim = Claim("positive-square", goal=x**2 > 0, witnesses=[Witness({"x": 0}, show=[x**2])])
    """

    values: Mapping[str, object]
    note: str = ""
    show: Sequence[Expr] = ()
    using: Sequence[Claim] = ()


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
    """A statement: for all values of the free symbols that meet the hypotheses, `goal` is defined and true.

    Args:
        id: The claim's name in reports and on the command line.
        goal: The formula that is claimed.
        define: The definitions of symbols. Each may use those before it.
        setting: Hypotheses that describe the model. An implementation that breaks one of them is wrong.
        assume: The other hypotheses. An example that breaks one of them is left out of a numeric check.
        proof: The steps of the proof. Without any, the solver tries the goal directly.
        printed: The proof as a paper prints it. Each step gets its own verdict, which does not affect the
            claim's.
        witnesses: Points to try, both as counterexamples and as evidence that the hypotheses can be met.
        title: The heading of the claim in reports.
        source: Where a paper makes the claim.
        reading: What is claimed, in words, and how an informal source was understood.
        remark: Anything else that the report should say.
        fault: The author's record that the claim is false, and how badly. It does not affect the verdict.
        effort: How long the solver may try on each step, from 0 (briefly) to 2.
        requires: What an audit needs in order to check the claim on a user's model, as members of
            `farcheck.theorems.notation.needs.Needs`. It does not affect the verdict.

    >>> from sympy.abc import x
    >>> claim = Claim("reciprocal", assume=[x > 0], goal=x + 1 / x >= 2)
    >>> claim.goal
    x + 1/x >= 2
    """

    id: str
    _: KW_ONLY
    goal: Expr
    define: Sequence[Define] = ()
    setting: Sequence[Expr] = ()
    assume: Sequence[Expr] = ()
    proof: Sequence[Step] = ()
    printed: Sequence[Step] = ()
    witnesses: Sequence[Witness] = ()
    title: str = ""
    source: Source | str = ""
    reading: str = ""
    remark: str = ""
    fault: Literal["slip", "edge", "substantive"] | None = None
    effort: Literal[0, 1, 2] = 2
    requires: Set[Enum] = frozenset()

    def __post_init__(self) -> None:
        _check_lists(self, define=Define, setting=object, assume=object, proof=Step, printed=Step)
        _check_lists(self, witnesses=Witness)


@dataclass(frozen=True, eq=False)
class Fact(Claim):
    """A textbook fact, taken on trust. It is never proved, and whatever uses it lists it in `rests_on`."""

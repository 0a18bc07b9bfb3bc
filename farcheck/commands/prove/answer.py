"""What `prove` returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.functions import NOTATIONS
from farcheck.proof.syntax.operators import Expr
from farcheck.proof.tactics.results import Result, StepResult, Verdict
from farcheck.reporting.medium import terminal
from farcheck.reporting.side_conditions import SideConditions
from farcheck.reporting.steps import broken
from farcheck.reporting.view import ResultView
from farcheck.reporting.whole_values import Table, WholeValues, opened
from farcheck.support.console import fit_to_stdout

_SYMPY: Mapping[str, Callable[..., Expr]] = {
    "add": sp.Add,
    "mul": sp.Mul,
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pi": lambda: sp.pi,
    "abs": sp.Abs,
    "component": lambda vector, index: vector[index, 0],
    "max": sp.Max,
    "min": sp.Min,
    **{name: notation.sympy for name, notation in NOTATIONS.items()},
}


@dataclass(frozen=True, repr=False)
class Answer:
    """The checker's verdict on a claim, and on each step of its derivation.

    An answer counts as true if the claim and all its steps are proved, and the steps lead to the claim.
    Printing it shows how the claim was read and why it got its verdict. A notebook typesets the same.

    Attributes:
        verdict: `proved`, `refuted`, `undefined`, `vacuous` or `unknown`.
        counterexample: Exact values, by name, at which the claim is false or undefined. Otherwise None.
            A vector or a matrix is a SymPy `Matrix`, and a function is a `Lambda`. A sequence is a dict by
            index. So are a random variable and `probability`, by outcome. Each entry also stands by itself,
            under a name such as `x[0]`.
        condition: The side condition that fails, if the claim is undefined. Otherwise None. Of a long
            condition it is the part that fails.
        steps: The result for each step. It has a `verdict`, and a `method` that says how that was decided.
        broken: The numbers of the steps that were not proved, counted from 1.
        gap: Why the steps do not lead to the claim, although each of them holds. Otherwise empty.
        advice: What to try next. It is empty if there is nothing to mend.
        timed_out: Whether the time limit was reached.
        was_read: False if the time ran out while the claim was being read. The statement in `result` is
            then a placeholder.
        result: The checker's own result. Its `facts` are those that the proof takes on trust, and its
            `oracles` are the decision procedures that the verdict rests on.

    >>> import farcheck as fc
    >>> answer = fc.prove("x^2 > 0")
    >>> answer.verdict, answer.counterexample
    ('refuted', {'x': 0})
    >>> fc.prove("x/x = 1").condition
    'x != 0'

    A true claim can have a false step:

    >>> answer = fc.prove("x <= x + 2", steps=["x <= x + 3", "<= x + 2"])
    >>> answer.verdict, answer.broken, bool(answer)
    ('proved', [2], False)
    >>> answer.advice
    'Mend step 2, or add an assumption that rules its point out.'
    """

    result: Result
    steps: tuple[StepResult, ...] = ()
    gap: str = ""
    timed_out: bool = False
    was_read: bool = True

    @property
    def verdict(self) -> str:
        """`proved`, `refuted`, `undefined`, `vacuous` or `unknown`."""
        return self.result.verdict.value

    @property
    def counterexample(self) -> dict[str, Expr] | None:
        """Exact SymPy values, by name, at which the claim is false or undefined."""
        if self.result.point is None or self.result.verdict == Verdict.PROVED:
            return None
        values = self.result.point.witness.values
        whole = WholeValues(values, self.result.statement)
        found = {}
        for name, value in values.items():
            size = whole.scope.dimensions.get(name) if isinstance(value, Term) else None
            found[name] = _as_sympy(
                value, None if size is None else sp.MatrixSymbol("x", whole.size(size), 1)
            )
        for name, value in whole.by_name.items():
            if name not in found and isinstance(value, list | dict):
                found[name] = _joined(value)
        return found

    @cached_property
    def condition(self) -> str | None:
        """The side condition that fails, if the verdict is undefined."""
        statement, point = self.result.statement, self.result.point
        if point is None or point.condition is None:
            return None
        return SideConditions(statement, terminal().about(statement)).formula(point.condition, point.witness)

    @property
    def broken(self) -> list[int]:
        """The numbers, from 1, of the steps that were not proved."""
        return list(broken(self.steps))

    @property
    def advice(self) -> str:
        """What to try next; empty if there is nothing to mend."""
        if false := [n for n in self.broken if self.steps[n - 1].verdict != Verdict.UNKNOWN]:
            return f"Mend step {false[0]}, or add an assumption that rules its point out."
        match self.result.verdict:
            case Verdict.UNDEFINED:
                return f"Add an assumption that ensures {self.condition}."
            case Verdict.VACUOUS:
                return "Drop or weaken an assumption: no values meet all of them."
            case Verdict.REFUTED:
                return "Weaken the claim, or add an assumption that rules this point out."
        if self.timed_out and not self:
            return "Allow more time with --timeout, or break the claim into smaller steps."
        if self.broken:
            return f"Step {self.broken[0]} may still be true. Split it into smaller steps."
        if self.gap:
            return "Add the missing steps, or end with the claim itself, to let the solver bridge the gap."
        if self.result.verdict == Verdict.UNKNOWN:
            return (
                "It may still be true. Break it into the steps of a derivation, "
                "or fix or bound some variables with assumptions to see where it gets hard."
            )
        return ""

    def __bool__(self) -> bool:
        return self.result.verdict == Verdict.PROVED and not self.broken and not self.gap

    def __repr__(self) -> str:
        return self._view().as_text()

    def __str__(self) -> str:
        return fit_to_stdout(repr(self))

    def _repr_markdown_(self) -> str:
        return self._view().as_markdown()

    def _view(self) -> ResultView:
        return ResultView(
            self.result, self.steps, self.gap, after={"next": self.advice}, was_read=self.was_read
        )


def _joined(entries: list[object] | Table) -> Expr:
    if isinstance(entries, list):
        return sp.Matrix(
            [list(map(_as_sympy, row)) if isinstance(row, list) else [_as_sympy(row)] for row in entries]
        )
    places = [tuple(map(sp.Rational, place)) for place in entries]
    return {
        place if len(place) > 1 else place[0]: _as_sympy(value)
        for place, value in zip(places, entries.values(), strict=True)
    }


def _as_sympy(value: object, vector: Expr | None = None) -> Expr:
    """Turn a value that the checker found into SymPy's form. One that an author gave is in it already.

    `vector` stands for the argument of a function that takes one.
    """
    if not isinstance(value, Term):
        return value
    if value.op == "lambda":
        variables, body = opened(value)
        return sp.Lambda(tuple(_as_sympy(each, vector) for each in variables), _as_sympy(body, vector))
    args = [_as_sympy(arg, vector) for arg in value.args]
    if value.op in {"real", "point"}:
        return sp.Symbol(value.data) if value.op == "real" else vector
    if value.op == "num":
        return sp.Rational(*value.data.as_integer_ratio())
    if value.op in {"pow", "root"}:
        return args[0] ** value.data if value.op == "pow" else sp.real_root(args[0], value.data)
    return _SYMPY[value.op](*args)

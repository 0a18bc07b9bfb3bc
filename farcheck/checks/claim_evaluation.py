"""Evaluate a claim's hypotheses and goal at one example, and say in words what went wrong."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from flint import arb

from farcheck.checks.evidence import Kind, Outcome
from farcheck.checks.numeric.environment import Scope, SymbolAt
from farcheck.checks.numeric.evaluator import Evaluator, Mismatch, Missing, Sources
from farcheck.checks.numeric.functions import Undefined
from farcheck.checks.numeric.operators import RELATIONS
from farcheck.checks.numeric.tolerance import Number, Precision, Truth
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.claim import Claim
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.printing import plain
from farcheck.proof.syntax.statements import statement_of
from farcheck.support.errors import InputError

_MOST_MISMATCHES = 3


@dataclass(frozen=True)
class ExampleResult:
    """What a claim comes to at one example."""

    outcome: Outcome
    kind: Kind | None = None
    """Why the example fails, if it does."""
    summary: str = ""
    values: Mapping[str, float] = field(default_factory=dict)
    """The numbers to show beside the summary, by their printed names."""
    mismatches: tuple[Mismatch, ...] = ()
    """The symbols that the summary names for disagreeing with their definitions."""
    names: frozenset[str] = frozenset()
    """The symbols of the formula that fails."""


def evaluate_on_values(
    claim: Claim,
    values: Mapping[str, Any],
    computed: Mapping[str, Any] | None = None,
    dtype: object = "float64",
) -> ExampleResult:
    """Evaluate a claim. `values` are exact inputs, and `computed` comes from the code under test.

    Each is a number, nested lists or an array for a vector, a matrix or a family, or a function of the
    symbol's arguments. A computed symbol that the claim defines is compared with its definition.
    """
    precision = Precision.of(dtype)

    def exact(name: str, arguments: Scope) -> Any:
        value = entry_of(values, name, arguments)
        return precision.rounded(value) if callable(values.get(name)) and isinstance(value, float) else value

    sources = Sources(exact, lambda name, arguments: entry_of(computed or {}, name, arguments), precision)
    return evaluate_claim(claim, Evaluator(statement_and_setting(claim)[0].definitions, sources))


def entry_of(values: Mapping[str, Any], name: str, arguments: Scope) -> Any:
    """One entry of a value, or None if there is no value of that name."""
    value = values.get(name)
    if value is None:
        return None
    if callable(value):
        value = value(*(float(each) if isinstance(each, arb) else each for each in arguments))
        return value.item() if getattr(value, "ndim", None) == 0 else value
    try:
        for index in arguments:
            value = value[index if index >= 0 else len(value)]
        return value if isinstance(value, int | float) else float(value[0] if _is_cell(value) else value)
    except (IndexError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"the value of {name} has no number at {spelled((name, *arguments))}; check its shape"
        ) from error


def _is_cell(value: Any) -> bool:
    """Whether this is a row with one entry, as in a vector that was given as a one-column matrix."""
    return (isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1) and len(value) == 1


def free_symbols(claim: Claim) -> dict[str, tuple[str, int]]:
    """The symbols that need values: whether each is "real" or "integer", and its number of arguments."""
    statement, _ = statement_and_setting(claim)
    defined = {definition.name for definition in statement.definitions}
    return {name: (use.sort, use.arity) for name, use in statement.signature().items() if name not in defined}


@lru_cache(maxsize=256)
def statement_and_setting(claim: Claim) -> tuple[Statement, frozenset[Term]]:
    """The statement, and those of its hypotheses that are the setting."""
    return statement_of(claim), frozenset(map(convert, claim.setting))


def evaluate_claim(
    claim: Claim,
    evaluator: Evaluator,
    partial: bool = False,
    met_from: Truth = Truth.AGREES,
    hypotheses_met: bool = False,
) -> ExampleResult:
    """Evaluate a claim with the symbols' values that `evaluator` finds.

    With `partial`, a hypothesis of the setting is skipped if one of its symbols has no value. Any other
    hypothesis counts as met if it is at least as true as `met_from`. With `hypotheses_met`, the caller has
    checked those others already.
    """
    result = _on_statement(claim, evaluator, partial, met_from, hypotheses_met)
    return result_of_mismatches(evaluator.mismatches) if evaluator.mismatches else result


def _on_statement(
    claim: Claim, evaluator: Evaluator, partial: bool, met_from: Truth, hypotheses_met: bool
) -> ExampleResult:
    statement, setting = statement_and_setting(claim)
    doubtful = False
    for hypothesis in statement.hypotheses:
        if hypotheses_met and hypothesis not in setting:
            continue
        try:
            truth = evaluator.evaluate(hypothesis)
        except Undefined:
            truth = Truth.FALSE
        except Missing:
            if partial and hypothesis in setting:
                continue
            raise
        if hypothesis not in setting and truth < met_from:
            return ExampleResult("excluded")
        if truth == Truth.FALSE:
            return _false("faulty", "setting", hypothesis, evaluator)
        doubtful |= truth <= Truth.UNKNOWN
    weakest = Truth.TRUE
    for part in _conjuncts(statement.goal):
        try:
            truth = evaluator.evaluate(part)
        except Undefined as error:
            summary = f"{plain(part)} is undefined, since {error}"
            failure = ExampleResult("violated", "goal", summary, _scalars(part, evaluator), names=part.names)
            return ExampleResult("undecided") if doubtful else failure
        if truth == Truth.FALSE:
            return ExampleResult("undecided") if doubtful else _false("violated", "goal", part, evaluator)
        # One unknown part makes the goal unknown, even if another part is a tie.
        weakest = min(weakest, truth, key=lambda each: (each != Truth.UNKNOWN, each))
    if weakest == Truth.UNKNOWN:
        return ExampleResult("undecided")
    return ExampleResult("held" if weakest > Truth.UNKNOWN else "tied")


def _conjuncts(formula: Term) -> Iterator[Term]:
    if formula.op == "and":
        for part in formula.args:
            yield from _conjuncts(part)
    else:
        yield formula


def _false(
    outcome: Literal["faulty", "violated"], kind: Kind, formula: Term, evaluator: Evaluator
) -> ExampleResult:
    """The result for a formula that has just been found false, with the two numbers that showed it."""
    values, summary = _scalars(formula, evaluator), f"{plain(formula)} is false"
    sides = evaluator.compared
    if formula.op in RELATIONS and len(sides) == 2:
        values |= {
            plain(arg): float(side) for arg, side in zip(formula.args, sides, strict=True) if arg.names
        }
    if len(sides) == 2 and not formula.op.endswith("definite"):
        left, right = _apart(*sides)
        subject = "its sides are" if formula.op in RELATIONS else "it comes to comparing"
        summary += f": {subject} {left} and {right}"
    return ExampleResult(outcome, kind, summary, values, names=formula.names)


def _scalars(formula: Term, evaluator: Evaluator) -> dict[str, float]:
    known = ((name, evaluator.symbols.get((name,))) for name in sorted(formula.names))
    return {name: float(value) for name, value in known if value is not None}


def result_of_mismatches(mismatches: Sequence[Mismatch]) -> ExampleResult:
    """A fault that names the first few symbols that disagree, starting with the most basic."""
    by_name: dict[str, Mismatch] = {}
    for mismatch in mismatches:
        by_name.setdefault(mismatch.use[0], mismatch)
    shown = list(by_name.values())[:_MOST_MISMATCHES]
    sentences = []
    values: dict[str, float] = {}
    for use, found, expected in shown:
        sentences.append(
            "{} is {} where its definition gives {}".format(spelled(use), *_apart(found, expected))
        )
        values |= {spelled(use): float(found), f"{spelled(use)} by definition": float(expected)}
    return ExampleResult("faulty", "definition", "; ".join(sentences), values, tuple(shown))


def spelled(use: SymbolAt) -> str:
    """A symbol with its arguments, as a message shows it."""
    name, *arguments = use
    return plain(Term("real", data=name)) + (
        f"({', '.join(f'{float(each):g}' for each in arguments)})" if arguments else ""
    )


def _apart(*numbers: Number) -> list[str]:
    """The numbers as text, with enough digits to tell them apart, even beyond the range of a float."""
    for digits in (6, 10, 17):
        texts = [_written(arb(number), digits) for number in numbers]
        if len(set(texts)) > 1:
            return texts
    return [_written(arb(number), 6) for number in numbers]


def _written(number: arb, digits: int) -> str:
    value = float(number)
    if number.is_finite() and number != 0 and (value == 0 or math.isinf(value)):
        return str(number.mid().str(digits, radius=False))
    return f"{value:.{digits}g}"

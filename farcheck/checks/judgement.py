"""What a claim's own statement does at one example."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from flint import arb

from farcheck.checks.evidence import Kind, Outcome
from farcheck.checks.numeric.evaluator import Evaluator, Mismatch, Missing, Scope, Sources, Use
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
class Judgement:
    outcome: Outcome
    kind: Kind | None = None
    """Why the example fails, if it does."""
    summary: str = ""
    values: Mapping[str, float] = field(default_factory=dict)
    uses: tuple[Use, ...] = ()
    """The symbols that disagree with their definitions, each with its arguments."""
    names: frozenset[str] = frozenset()
    """The symbols of the formula that fails."""


def judge(
    claim: Claim,
    values: Mapping[str, Any],
    computed: Mapping[str, Any] | None = None,
    dtype: object = "float64",
) -> Judgement:
    """Evaluate a claim. `values` are exact inputs, and `computed` comes from the code under test.

    Each is a number, nested lists or an array for a vector, a matrix or a family, or a function of the
    symbol's arguments. A computed symbol that the claim defines is held to its definition.
    """
    precision = Precision.of(dtype)

    def exact(name: str, arguments: Scope) -> Any:
        value = lookup(values, name, arguments)
        return precision.rounded(value) if callable(values.get(name)) and isinstance(value, float) else value

    sources = Sources(exact, lambda name, arguments: lookup(computed or {}, name, arguments), precision)
    return assess(claim, Evaluator(parts_of(claim)[0].definitions, sources))


def lookup(values: Mapping[str, Any], name: str, arguments: Scope) -> Any:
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
            f"the value of {name} has no number at {_spelled((name, *arguments))}; check its shape"
        ) from error


def _is_cell(value: Any) -> bool:
    """A column vector may come as a matrix with one column."""
    return (isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1) and len(value) == 1


def free_symbols(claim: Claim) -> dict[str, tuple[str, int]]:
    """The symbols that need values: whether each is "real" or "integer", and its number of arguments."""
    statement, _ = parts_of(claim)
    defined = {definition.name for definition in statement.definitions}
    return {name: use for name, use in statement.signature().items() if name not in defined}


@lru_cache(maxsize=256)
def parts_of(claim: Claim) -> tuple[Statement, frozenset[Term]]:
    """The statement, and those of its hypotheses that are the setting."""
    return statement_of(claim), frozenset(map(convert, claim.setting))


def assess(
    claim: Claim, evaluator: Evaluator, partial: bool = False, sure: Truth = Truth.AGREES
) -> Judgement:
    """With `partial`, a part of the setting that needs a missing symbol is passed over.

    A hypothesis is met if it is at least as true as `sure`.
    """
    judgement = _on_statement(claim, evaluator, partial, sure)
    return faulty(evaluator.mismatches) if evaluator.mismatches else judgement


def _on_statement(claim: Claim, evaluator: Evaluator, partial: bool, sure: Truth) -> Judgement:
    statement, setting = parts_of(claim)
    doubtful = False
    for hypothesis in statement.hypotheses:
        try:
            truth = evaluator.evaluate(hypothesis)
        except Undefined:
            truth = Truth.FALSE
        except Missing:
            if partial and hypothesis in setting:
                continue
            raise
        if hypothesis not in setting and truth < sure:
            return Judgement("excluded")
        if truth == Truth.FALSE:
            return _false("faulty", "setting", hypothesis, evaluator)
        doubtful |= truth <= Truth.UNKNOWN
    weakest = Truth.TRUE
    for part in _conjuncts(statement.goal):
        try:
            truth = evaluator.evaluate(part)
        except Undefined as error:
            summary = f"{plain(part)} is undefined, since {error}"
            failure = Judgement("violated", "goal", summary, _scalars(part, evaluator), names=part.names)
            return Judgement("undecided") if doubtful else failure
        if truth == Truth.FALSE:
            return Judgement("undecided") if doubtful else _false("violated", "goal", part, evaluator)
        weakest = min(weakest, truth, key=lambda each: (each != Truth.UNKNOWN, each))
    return Judgement("held" if weakest > 0 else "tied" if weakest < 0 else "undecided")


def _conjuncts(formula: Term) -> Iterator[Term]:
    if formula.op == "and":
        for part in formula.args:
            yield from _conjuncts(part)
    else:
        yield formula


def _false(
    outcome: Literal["faulty", "violated"], kind: Kind, formula: Term, evaluator: Evaluator
) -> Judgement:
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
    return Judgement(outcome, kind, summary, values, names=formula.names)


def _scalars(formula: Term, evaluator: Evaluator) -> dict[str, float]:
    known = ((name, evaluator.symbols.get((name,))) for name in sorted(formula.names))
    return {name: float(value) for name, value in known if value is not None}


def faulty(mismatches: Sequence[Mismatch]) -> Judgement:
    """Names the first few symbols that disagree, the most basic first."""
    by_name: dict[str, Mismatch] = {}
    for mismatch in mismatches:
        by_name.setdefault(mismatch.use[0], mismatch)
    shown = list(by_name.values())[:_MOST_MISMATCHES]
    sentences = []
    values: dict[str, float] = {}
    for use, found, expected in shown:
        sentences.append(
            "{} is {} where its definition gives {}".format(_spelled(use), *_apart(found, expected))
        )
        values |= {_spelled(use): float(found), f"{_spelled(use)} by definition": float(expected)}
    return Judgement("faulty", "definition", "; ".join(sentences), values, tuple(each.use for each in shown))


def _spelled(use: Use) -> str:
    name, *arguments = use
    return plain(Term("real", data=name)) + (
        f"({', '.join(f'{float(each):g}' for each in arguments)})" if arguments else ""
    )


def _apart(*numbers: Number) -> list[str]:
    """With enough digits to tell them apart, also beyond the range of a float."""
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

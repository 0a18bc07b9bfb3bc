"""Decides what follows by the connectives alone, with a tableau. Any other formula is an atom."""

from collections.abc import Sequence

from farcheck.proof.kernel.logic.budget import seconds_left
from farcheck.proof.kernel.logic.terms import Term

Signed = tuple[Term, bool]
"""A formula, and the truth value that it is supposed to have."""
Cases = list[list[Signed]]


def is_consequence(goal: Term, premises: Sequence[Term]) -> bool:
    """Whether no truth values for the atoms make the premises true and the goal false."""
    branches: list[tuple[dict[Term, bool], list[Signed], list[Cases]]]
    branches = [({}, [(goal, False), *((premise, True) for premise in premises)], [])]
    while branches:
        seconds_left()
        values, waiting, splits = branches.pop()
        if not _extend(values, waiting, splits):
            continue
        # A split that one of its cases already meets says nothing more. Contradicted cases are dropped.
        remaining = [
            [case for case in cases if all(values.get(formula, value) == value for formula, value in case)]
            for cases in splits
            if not any(all(values.get(formula) == value for formula, value in case) for case in cases)
        ]
        if not remaining:
            return False
        narrowest = remaining.pop(min(range(len(remaining)), key=lambda place: len(remaining[place])))
        branches += [(dict(values), list(case), list(remaining)) for case in narrowest]
    return True


def _extend(values: dict[Term, bool], waiting: list[Signed], splits: list[Cases]) -> bool:
    """Add the waiting formulas and their direct consequences to a branch. False means a contradiction."""
    for formula, value in waiting:  # The list grows as it is read.
        if formula not in values:
            values[formula] = value
            cases = _cases(formula, value)
            if len(cases) == 1:
                waiting += cases[0]
            else:
                splits.append(cases)
        elif values[formula] != value:
            return False
    return True


def _cases(formula: Term, value: bool) -> Cases:
    """The ways in which the formula can have this value."""
    match formula.op, formula.args:
        case "not", (inner,):
            return [[(inner, not value)]]
        case "and" | "or", parts:
            signed = [(part, value) for part in parts]
            return [signed] if value == (formula.op == "and") else [[each] for each in signed]
        case "implies", (premise, conclusion):
            return (
                [[(premise, False)], [(conclusion, True)]]
                if value
                else [[(premise, True), (conclusion, False)]]
            )
        case "iff", (left, right):
            return [[(left, True), (right, value)], [(left, False), (right, not value)]]
    return [[]]

"""Gives a statement's text to `farcheck.prove`, and reads the point that it reports."""

import re
from fractions import Fraction
from functools import partial

import farcheck
from tests.judge.claims import CheckerAnswer, is_checker_error
from tests.judge.meaning.arithmetic import ONE, PI, ZERO, Arithmetic, CannotTell, add, multiply
from tests.judge.meaning.matrices import grid
from tests.judge.structures.evaluator import WEIGHTS
from tests.judge.structures.functions import Sampled
from tests.judge.trees import FUNCTIONS


def reproduction(problem):
    """A whole program that prints the checker's verdict."""
    return (
        f"import farcheck\nprint(farcheck.prove({problem.claim_text!r}, {problem.assume_texts!r}).verdict)\n"
    )


def ask_checker(problem, timeout):
    try:
        result = farcheck.prove(problem.claim_text, problem.assume_texts, timeout=timeout).result
    except farcheck.InputError:
        return CheckerAnswer("refused")
    try:
        is_against = result.verdict in {"refuted", "undefined"}
        point = _point(problem, result.point.witness.values) if is_against else None
    except CannotTell:
        point = None
    error = result.reason if is_checker_error(result) else ""
    return CheckerAnswer(str(result.verdict), point, checker_error=error)


def _point(problem, values):
    """The judge's form of the reported values. What they leave out cannot matter, and is taken to be 1."""

    def given(name, *indices):
        key = f"{name}[{','.join(map(str, indices))}]" if indices else name
        return _value(values[key], Arithmetic(is_moderate=False)) if key in values else ONE

    def entry(name, width, i, j):
        return given(name, i) if f"{name}[{i}]" in values and width == 1 else given(name, i, j)

    point = {size: Fraction(problem.fixed.get(size) or given(size)) for size in problem.sizes}
    outcomes = range(int(given("outcomes")))
    point[WEIGHTS] = tuple(given(WEIGHTS, each) for each in outcomes)
    for name, kind in problem.kinds.items():
        height, width = [*(int(point[size]) for size in kind.sizes), 1, 1][:2]
        if kind.word == "function":
            point[name] = _function(name, height, values)
        elif kind.word == "random":
            point[name] = tuple(given(name, each) for each in outcomes)
        else:
            point[name] = grid(height, width, partial(entry, name, width)) if kind.shape else given(name)
    return point


def _function(name, size, values):
    """A function that is reported as a formula, or by its values at the arguments that matter."""
    if name in values:
        return Sampled(size, partial(_value, values[name].args[0]), str(values[name]))
    matches = ((re.fullmatch(rf"{name}\[(.*)\]", key), term) for key, term in values.items())
    table = {Fraction(match[1]): term for match, term in matches if match}

    def looked_up(arithmetic, coordinates):
        if table and coordinates[0] not in table:
            raise CannotTell
        return _value(table[coordinates[0]], arithmetic) if table else ONE

    return Sampled(size, looked_up, str(table))


def _value(term, arithmetic, coordinates=()):
    """The number that one of the checker's terms stands for. In a function's body, it has these arguments."""
    match term.op, term.args:
        case "num", _:
            return term.data
        case "bound", _:
            return coordinates[0]
        case "component", (_, index):
            return coordinates[int(index.data)] if index.data < len(coordinates) else ZERO
    parts = [_value(arg, arithmetic, coordinates) for arg in term.args]
    match term.op, parts:
        case "pow", [base]:
            return arithmetic.power(base, term.data)
        case "root", [x] if term.data in {2, 3}:
            return arithmetic.apply("sqrt" if term.data == 2 else "cbrt", x)
        case op, [x] if op in FUNCTIONS:
            return arithmetic.apply(op, x)
    operations = {"add": add, "mul": multiply, "neg": lambda x: -x, "div": arithmetic.divide}
    operations |= {"pi": lambda: PI, "max": arithmetic.greater, "min": arithmetic.lesser}
    if term.op not in operations:
        raise CannotTell
    return operations[term.op](*parts)

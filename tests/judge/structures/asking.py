"""Gives a statement's text to the checker, and reads the point that it reports.

The program that is run is the one that is printed for a wrong verdict.
"""

import re
from contextlib import suppress
from fractions import Fraction
from functools import partial
from random import Random

import farcheck
from tests.judge.claims import CheckerAnswer, is_checker_error
from tests.judge.meaning.arithmetic import ONE, PI, ZERO, Arithmetic, CannotTell, add, multiply
from tests.judge.meaning.matrices import Grid, grid
from tests.judge.structures.algebra import cells
from tests.judge.structures.evaluator import WEIGHTS
from tests.judge.structures.functions import Sampled
from tests.judge.structures.points import draw_point, numbers
from tests.judge.structures.shapes import REAL, Manner
from tests.judge.trees import FUNCTIONS

_PREAMBLE = """\
from dataclasses import replace

import sympy as sp
import farcheck
from farcheck.commands.prove.reading import read_claim
from farcheck.theorems.language import *

p = sp.Symbol("p")
"""
_NAMES = {}
exec(_PREAMBLE, _NAMES)
_PROFILES = {"softplus": "sp.log(1 + sp.exp({}))", "relu": "sp.Max({}, 0)", "abs": "sp.Abs({})"}
_ATTEMPTS = (1, 2, 4, 40, 40, 40)
"""How hard each offered point tries to meet the hypotheses. One that does not must refute nothing."""


def reproduction(problem):
    """A whole program that prints the checker's verdict."""
    return f"{_PREAMBLE}print({_source(problem, _offered(problem), timeout=60)}.verdict)\n"


def ask_checker(problem, timeout):
    offered, point = _offered(problem), None
    try:
        result = eval(_source(problem, offered, timeout), _NAMES)
    except farcheck.InputError:
        return CheckerAnswer("refused")
    if result.verdict in {"refuted", "undefined"}:
        witness = result.point.witness
        with suppress(CannotTell):
            point = offered[int(witness.note)] if offered else _point(problem, witness.values)
    error = result.reason if is_checker_error(result) else ""
    return CheckerAnswer(str(result.verdict), point, checker_error=error)


def _offered(problem):
    if problem.manner is not Manner.AT_OUR_POINTS:
        return []
    rng = Random(problem.claim_text)
    points = (draw_point(rng, problem, attempts) for attempts in _ATTEMPTS)
    # The checker takes only exact values, and an equation may have given one as an interval.
    return [point for point in points if all(isinstance(each, Fraction) for each in numbers(point))]


def _source(problem, offered, timeout):
    """An expression for the checker's result, once `_PREAMBLE` has run."""
    texts = f"{problem.claim_text!r}, {problem.assume_texts!r}"
    if problem.manner is Manner.PROOF_ONLY:
        return f"Checker({timeout}, explain=False).check(read_claim({texts}))"
    if not offered:
        return f"farcheck.prove({texts}, timeout={timeout}).result"
    witnesses = "".join(
        f"\n    Witness({_given(problem, each)}, note='{n}')," for n, each in enumerate(offered)
    )
    return f"Checker({timeout}).check(replace(read_claim({texts}), effort=0, witnesses=[{witnesses}\n]))"


def _given(problem, point):
    """Python for the values of a witness."""

    def written(value):
        if isinstance(value, Fraction):
            return f"sp.S('{value}')" if value.denominator > 1 else f"sp.S({value})"
        return f"[{', '.join(map(written, value))}]"

    def formula(function, variables):
        def linear(coefficients):
            return " + ".join(f"{written(c)}*{x}" for c, x in zip(coefficients, variables, strict=True))

        rows = zip(function.quadratic.rows, variables, strict=True)
        parts = [*(f"({linear(row)})*{x}/2" for row, x in rows), linear(cells(function.linear))]
        bend = _PROFILES.get(function.profile, f"sp.{function.profile}({{}})")
        bend = bend.format(linear(cells(function.direction)))
        return " + ".join([*parts, written(function.constant), f"{written(function.weight)}*{bend}"])

    values = {"outcomes": str(len(point[WEIGHTS]))}
    for name, value in point.items():
        sizes = problem.kinds.get(name, REAL).sizes
        is_column = len(sizes) == 1 or (len(sizes) == 2 and problem.fixed.get(sizes[1]) == 1)
        if callable(value):
            variables = [f"component(p, {i})" for i in range(value.linear.height)] if sizes else ["p"]
            values[name] = f"sp.Lambda(p, {formula(value, variables)})"
        elif isinstance(value, Grid):
            values[name] = written(cells(value) if is_column else value.rows)
        else:
            values[name] = written(value)
    return "{" + ", ".join(f"{name!r}: {text}" for name, text in values.items()) + "}"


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

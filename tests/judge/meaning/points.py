"""Draws the points at which a statement is evaluated. Small values are repeated, so that edges are met."""

from fractions import Fraction
from itertools import product

from tests.judge.trees import WHOLE_NAMES, number, read

TABLE_SIZE = 4
_REALS = [
    Fraction(text)
    for text in ("0", "0", "1", "1", "-1", "-1", "2", "-2", "1/2", "-1/2", "3", "7/5", "1/9", "-5")
]
_WHOLES = [Fraction(each) for each in (-1, 0, 0, 1, 1, 2, 2, 3, 3, 4)]
_FUNCTION_NAMES = frozenset("fF")
_FUNCTIONS = [read(f"function(t, {body})") for body in ("t", "t*t", "1 - t", "2", "1/(1 + t*t)", "abs(t)")]


def draw_point(rng, conjecture):
    return {name: _draw_value(rng, use) for name, use in conjecture.free.items()}


def _draw_value(rng, use):
    if not use.args:
        return rng.choice(_WHOLES if use.value in WHOLE_NAMES else _REALS)
    if use.value in _FUNCTION_NAMES:
        return rng.choice(_FUNCTIONS)
    is_column = use.op == "matrix" and use.args[1] == number(1)
    places = list(product(map(Fraction, range(TABLE_SIZE)), repeat=1 if is_column else len(use.args)))
    table = {place: rng.choice(_REALS) for place in places}
    match rng.choice(["any", "any", "positive", "symmetric", "definite", "definite", "constant"]):
        case "positive":
            return {place: abs(value) + 1 for place, value in table.items()}
        case "symmetric":
            return {place: table[tuple(sorted(place))] for place in places}
        case "definite":
            lift = {place: 16 if len(set(place)) == 1 else 0 for place in places}
            return {place: table[tuple(sorted(place))] + lift[place] for place in places}
        case "constant":
            return dict.fromkeys(places, table[places[0]])
    return table

"""Draws points that meet a statement's hypotheses, with the ties at which inequalities are tight."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile

from tests.judge.meaning.arithmetic import ONE, ZERO, CannotTell, HasNoValue
from tests.judge.meaning.matrices import Grid, grid, identity, times, transposed
from tests.judge.structures.algebra import cells, column, plus, scaled
from tests.judge.structures.evaluator import WEIGHTS, Evaluator
from tests.judge.structures.functions import PROFILES, Ridge
from tests.judge.structures.shapes import free_names
from tests.judge.trees import conjuncts

_SMALL = [Fraction(each) for each in ["0", "0", "1", "1", "-1", "-1", "2", "-2", "1/2", "-1/2"]]
_REALS = [*_SMALL, *map(Fraction, ("3", "7/5", "1/9", "-5", "1/4", "4", "9/10", "-1/10"))]
_WHOLES = [Fraction(each) for each in (-2, -1, 0, 0, 1, 1, 2, 2, 3, 4, 7)]
_SIZES = (1, 1, 2, 2, 2, 2, 3, 3, 4)
_LONG = 12


def draw_point(rng, problem, attempts=40):
    """A point at which each false hypothesis has had its names drawn again, up to a limit."""
    is_costly = any(kind.word in {"matrix", "function"} for kind in problem.kinds.values())
    sizes = _SIZES if is_costly or any(tree.op == "diff" for tree in problem.walk()) else (*_SIZES, _LONG)
    point = {size: Fraction(problem.fixed.get(size) or rng.choice(sizes)) for size in problem.sizes}
    point[WEIGHTS] = _simplex([Fraction(rng.choice((1, 1, 1, 2, 9))) for _ in range(rng.choice(_SIZES))])
    for name, kind in problem.kinds.items():
        point[name] = _draw(rng, kind, point)
    names_in = {each: sorted(free_names(each) & problem.kinds.keys()) for each in conjuncts(*problem.assume)}
    met = set()
    for _ in range(attempts):
        met |= set(takewhile(lambda each, met=met: each in met or _may_hold(problem, each, point), names_in))
        unmet = next((each for each in names_in if each not in met), None)
        if unmet is None or not names_in[unmet]:
            break
        if (name := _solved(problem, unmet, point) or _at_its_bound(rng, problem, unmet, point)) is None:
            name = rng.choice(names_in[unmet])
            point[name] = _draw(rng, problem.kinds[name], point)
        met -= {each for each in met if name in names_in[each]}
    return point


def numbers(point):
    """All the numbers in a point, apart from those in its functions."""
    for value in point.values():
        if isinstance(value, tuple):
            yield from cells(value) if isinstance(value, Grid) else value
        elif not callable(value):
            yield value


def _may_hold(problem, hypothesis, point):
    with suppress(HasNoValue, CannotTell):
        return Evaluator(problem.kinds).almost_surely(hypothesis, point, tested=True)
    return True


def _solved(problem, hypothesis, point):
    """If the hypothesis gives a vector's or a matrix's value, set that, and return its name."""
    if hypothesis.op != "eq" or not isinstance(point.get(name := hypothesis.args[0].value), Grid):
        return None
    if name in free_names(hypothesis.args[1]):
        return None
    with suppress(HasNoValue, CannotTell, KeyError):  # A random value has no outcome here.
        value = Evaluator(problem.kinds).value(hypothesis.args[1], point)
        point[name] = value if isinstance(value, Grid) else scaled(ZERO, point[name])
        return name
    return None


def _at_its_bound(rng, problem, hypothesis, point):
    """At times, give a function just the slope or the curvature that its class allows. Return its name."""
    if hypothesis.op not in {"lipschitz", "smooth", "strongly_convex"} or rng.random() < 0.5:
        return None
    name = hypothesis.args[0].value
    with suppress(HasNoValue, CannotTell, KeyError):
        bound = Evaluator(problem.kinds).value(hypothesis.args[1], point)
        if isinstance(bound, Fraction):
            size = point[name].linear.height
            sign = ONE if hypothesis.op == "strongly_convex" else rng.choice((ONE, -ONE))
            extreme = scaled(sign * bound, identity(size))
            if hypothesis.op == "lipschitz":
                parts = {"quadratic": scaled(ZERO, extreme), "linear": column(extreme.rows[0])}
            else:
                parts = {"quadratic": extreme}
            point[name] = replace(point[name], weight=ZERO, **parts)
            return name
    return None


def _simplex(values):
    return tuple(each / sum(values) for each in values)


def _draw(rng, kind, point):
    sizes = [int(point[size]) for size in kind.sizes]
    if kind.word in {"real", "integer"}:
        return rng.choice(_REALS if kind.word == "real" else _WHOLES)
    if kind.word == "function":
        return _function(rng, *sizes or [1])
    if kind.word == "random":
        return tuple(_list(rng, point[WEIGHTS]))
    height, width = [*sizes, 1][:2]
    drawn = column(_list(rng, _simplex([ONE] * height))) if width == 1 else _matrix(rng, height, width)
    alike = [
        each
        for each in point.values()
        if isinstance(each, Grid) and (each.height, each.width) == (height, width)
    ]
    if alike and rng.random() < 0.25:
        return plus(scaled(rng.choice((ONE, ONE, -ONE, 2 * ONE)), rng.choice(alike)), _at_times(rng, drawn))
    return drawn


def _at_times(rng, matrix):
    return matrix if rng.random() < 0.5 else scaled(ZERO, matrix)


def _list(rng, weights):
    """A number for each weight. Some lists have the mean 0 under these weights."""
    values = rng.choices(_REALS, k=len(weights))
    match rng.choice(["any", "any", "any", "positive", "simplex", "unit", "constant", "centred", "bounded"]):
        case "positive":
            return [abs(each) + rng.choice((0, Fraction(1, 3))) for each in values]
        case "simplex":
            return _simplex([abs(each) + Fraction(1, 9) for each in values])
        case "unit":
            return [ONE, *[ZERO] * (len(values) - 1)][:: rng.choice((1, -1))]
        case "constant":
            return values[:1] * len(values)
        case "centred":
            mean = sum(weight * each for weight, each in zip(weights, values, strict=True))
            return [(each - mean) / (max(abs(other - mean) for other in values) or 1) for each in values]
        case "bounded":
            return rng.choices((ZERO, ONE, ONE / 2), k=len(values))
    return values


def _matrix(
    rng, height, width, styles=("any", "any", "symmetric", "singular", "gram", "definite", "diagonal")
):
    table = grid(height, width, lambda i, j: rng.choice(_SMALL))
    match rng.choice(styles) if height == width else "any":
        case "symmetric":
            return plus(table, transposed(table))
        case "singular":
            return times(column(table.rows[0]), Grid(table.rows[:1], width))
        case "gram":
            return times(table, transposed(table))
        case "definite":
            return plus(times(table, transposed(table)), scaled(rng.choice((ONE, ONE / 4)), identity(width)))
        case "diagonal":
            return grid(height, width, lambda i, j: table.rows[i][j] if i == j else ZERO)
        case "multiple":
            return scaled(table.rows[0][0], identity(width))
    return table


def _function(rng, size):
    def vector():
        drawn = column(rng.choices(_SMALL, k=size))
        return drawn if rng.random() < 0.5 else column([cells(drawn)[0], *[ZERO] * (size - 1)])

    profile, weight = rng.choice(list(PROFILES)), rng.choice((ZERO, ZERO, ONE, ONE, -ONE))
    quadratic = _matrix(rng, size, size, ("symmetric", "singular", "diagonal", "multiple", "multiple"))
    if rng.random() < 0.35 or (weight and profile in {"exp", "floor"}):
        quadratic = scaled(ZERO, quadratic)
    return Ridge(quadratic, _at_times(rng, vector()), rng.choice(_SMALL), weight, profile, vector())

"""Compares a verdict on a structured statement with what the statement does at points."""

from random import Random

from tests.judge.meaning.arithmetic import CannotTell, HasNoValue, largest_size
from tests.judge.meaning.evaluator import FALSE, TRUE, UNDEFINED
from tests.judge.meaning.matrices import Grid
from tests.judge.meaning.verdicts import EXCLUDED, weigh
from tests.judge.structures.evaluator import WEIGHTS, Evaluator
from tests.judge.structures.points import draw_point, numbers
from tests.judge.trees import conjuncts

POINTS = 40


def status(problem, point):
    """What the statement may be at the point: EXCLUDED, UNDEFINED, TRUE or FALSE."""
    if not _meets_the_declarations(problem, point):
        return {EXCLUDED}
    is_moderate = all(size == 0 or 1e-3 < size < 1e3 for size in map(largest_size, numbers(point)))
    possible, reaches_the_goal = set(), True
    for hypothesis in conjuncts(*problem.assume):
        truths = _truths(Evaluator(problem.kinds, is_moderate), hypothesis, point, tested=True)
        if truths == {FALSE}:
            return {EXCLUDED}
        possible |= {EXCLUDED if each is FALSE else each for each in truths - {TRUE}}
        reaches_the_goal &= TRUE in truths
    if reaches_the_goal:
        possible |= _truths(Evaluator(problem.kinds, is_moderate), problem.goal, point, tested=False)
    return possible


def _truths(evaluator, formula, point, tested):
    try:
        found = {TRUE if evaluator.almost_surely(formula, point, tested) else FALSE}
    except HasNoValue:
        found = {UNDEFINED}
    except CannotTell:
        return {TRUE, FALSE, UNDEFINED}
    # The samples of a function that the checker reports count as all of it, but only in a hypothesis.
    is_trusted = tested and formula.op not in {"not", "or"} and not any(map(_has_no_range, formula.walk()))
    if evaluator.has_guessed and not is_trusted:
        found |= {TRUE, FALSE, UNDEFINED}
    return found | {UNDEFINED} if evaluator.has_met_a_kink else found


def _has_no_range(tree):
    return tree.op == "every" and len(tree.args) == 2


def _meets_the_declarations(problem, point):
    """Sizes are at least 1, weights are probabilities, and a function whose gradient is taken has one.

    The last is not assumed if the statement itself speaks of whether the function is differentiable.
    """
    wholes = [*problem.sizes, *(name for name, kind in problem.kinds.items() if kind.word == "integer")]
    differentiated = {tree.args[0].value for tree in problem.walk() if tree.op == "grad"}
    differentiated -= {tree.args[0].value for tree in problem.walk() if tree.op == "differentiable"}
    return (
        all(point[name].denominator == 1 for name in wholes)
        and all(point[size] >= 1 for size in problem.sizes)
        and all(weight > 0 for weight in point[WEIGHTS])
        and sum(point[WEIGHTS]) == 1
        and all(point[name].is_differentiable for name in differentiated)
    )


def findings(problem, count):
    """Drawn points, each after what the statement may be there."""
    rng = Random(0)
    for point in (draw_point(rng, problem) for _ in range(count)):
        yield status(problem, point), point


def assess(problem, verdict, point=None, count=POINTS):
    """The judge's opinion of a verdict, which comes with a point if it is refuted or undefined."""
    if verdict in {"proved", "vacuous"}:
        return weigh(verdict, findings(problem, count), _shown)
    return weigh(verdict, [] if point is None else [(status(problem, point), point)], _shown)


def _shown(point):
    def value(each):
        if isinstance(each, tuple):
            parts = map(tuple, each.rows) if isinstance(each, Grid) else each
            return "[" + ", ".join(map(value, parts)) + "]"
        return str(each) if callable(each) else str(each)[:40]

    return ", ".join(f"{name} = {value(each)}" for name, each in point.items())

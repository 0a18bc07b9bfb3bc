"""Compares a verdict with what the statement does at points."""

import random
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from tests.judge.meaning.arithmetic import Arithmetic, CannotTell, HasNoValue, largest_size
from tests.judge.meaning.evaluator import FALSE, TRUE, UNDEFINED, Evaluator
from tests.judge.meaning.points import draw_point
from tests.judge.trees import Conjecture, Tree, conjuncts, read

DECIDED = ("proved", "refuted", "undefined", "vacuous")
EXCLUDED = "excluded"
"""What a statement is at a point where a hypothesis is defined and false."""
_POINTS = 40
_STATE_A_FORMULA = {"Have", "Termwise", "Induct", "Approach", "ByQuadratic"}
_NAME_A_VALUE = {"Let", "Obtain", "MeanValue"}
_ALLOWED = {"proved": {TRUE, EXCLUDED}, "vacuous": {EXCLUDED}, "refuted": {FALSE}, "undefined": {UNDEFINED}}


class Opinion(StrEnum):
    CONFIRMED = "confirmed"
    """The reported point bears the verdict out, or some drawn point does and none contradicts it."""
    CANNOT_TELL = "cannot tell"
    WRONG = "wrong"


class Assessment(NamedTuple):
    opinion: Opinion
    evidence: str = ""


def status(conjecture, point):
    """What the statement may be at the point: EXCLUDED, UNDEFINED, TRUE or FALSE."""
    evaluator = Evaluator(point, conjecture.definitions, Arithmetic(_is_moderate(point)))
    defined = {each: evaluator.definedness(each) for each in conjecture.define}
    required, possible = list(defined.values()), set()
    for hypothesis in conjuncts(*conjecture.assume):
        used = [defined[each] for each in conjecture.reached(hypothesis)]
        truths = {UNDEFINED} if {UNDEFINED} in used else evaluator.truths(hypothesis, tested=True)
        if any(UNDEFINED in each for each in used):
            truths = truths | {UNDEFINED}
        if truths == {FALSE}:
            return {EXCLUDED}
        if FALSE in truths:
            possible.add(EXCLUDED)
        required.append(truths)
    if any(UNDEFINED in each for each in required):
        possible.add(UNDEFINED)
    if all(TRUE in each for each in required):
        possible |= evaluator.truths(conjecture.goal)
    return possible


def _is_moderate(point):
    numbers = (
        each
        for value in point.values()
        for each in (value.values() if isinstance(value, dict) else [value])
        if not isinstance(each, Tree)
    )
    return all(size == 0 or 1e-3 < size < 1e3 for size in map(largest_size, numbers))


def evaluated(entries):
    """The point for a mapping from a name and its arguments to a tree, or None if that cannot be computed."""
    point = {}
    with suppress(CannotTell, HasNoValue):
        for (name, arguments), tree in entries.items():
            value = Evaluator({}, {}, Arithmetic(is_moderate=False)).number(tree)
            if arguments:
                point.setdefault(name, {})[arguments] = value
            else:
                point[name] = value
        return point
    return None


def assess(conjecture, verdict, point=None, only_where=None):
    """The judge's opinion of a verdict, which comes with a point if it is refuted or undefined.

    If another statement is given as `only_where`, points count only where that one is true.
    """
    if verdict in {"refuted", "undefined"}:
        points = [] if point is None else [point]
    else:
        points = _sample(conjecture)
    counted = (each for each in points if only_where is None or status(only_where, each) == {TRUE})
    return weigh(verdict, ((status(conjecture, each), each) for each in counted), _shown)


def weigh(verdict, findings, shown):
    """The opinion of a verdict, from pairs of a status and its point. `shown` writes a point out."""
    allowed, opinion = _ALLOWED[verdict], Opinion.CANNOT_TELL
    for possible, each in findings:
        if possible.isdisjoint(allowed):
            found = " or ".join(sorted(getattr(one, "name", one).lower() for one in possible))
            return Assessment(Opinion.WRONG, f"it is called {verdict}, but is {found} at {shown(each)}")
        if possible <= allowed and (verdict != "proved" or possible == {TRUE}):
            opinion = Opinion.CONFIRMED
    return Assessment(opinion)


def assess_printed(conjecture, answers):
    """An assessment of each decided printed step that states a formula in the claim's own symbols."""
    for step, answer in zip(conjecture.printed, answers, strict=True):
        if step.op in _NAME_A_VALUE:
            return
        if step.op not in _STATE_A_FORMULA or answer.verdict not in DECIDED:
            continue
        formula = step.args[0]
        if answer.verdict == "proved":
            # A step takes it for granted that the hypotheses and definitions are defined.
            setting = Conjecture(read("0 < 1"), conjecture.assume, conjecture.define)
            yield assess(Conjecture(formula, setting.assume, setting.define), "proved", only_where=setting)
        else:
            used = conjecture.reached(*conjecture.assume, formula)
            yield assess(Conjecture(formula, conjecture.assume, used), answer.verdict, answer.point)


def _sample(conjecture):
    rng = random.Random(0)
    points = [*conjecture.witnesses, *(draw_point(rng, conjecture) for _ in range(_POINTS))]
    return [point for place, point in enumerate(points) if point not in points[:place]]


def _shown(point):
    def value(each):
        if isinstance(each, dict):
            return "{" + ", ".join(f"{','.join(map(str, key))}: {value(each[key])}" for key in each) + "}"
        return str(each)[:200]

    return ", ".join(f"{name} = {value(each)}" for name, each in point.items()) or "every point"

"""Positivity on an interval, by bisection in ball arithmetic."""

from fractions import Fraction
from functools import lru_cache

from farcheck.proof.kernel.logic.binders import bind
from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime, seconds_left
from farcheck.proof.kernel.logic.derivative import derivative, smooth
from farcheck.proof.kernel.logic.sealing import Sequent, rule
from farcheck.proof.kernel.logic.terms import FALSE, ZERO, Term, le, lt
from farcheck.proof.kernel.logic.theorem import Oracle, require
from farcheck.proof.kernel.oracles.balls import Evaluation, precision, to_ball

MOST_BOXES = 5_000
DEEPEST = 80
"""How often a box may be halved."""
BITS = 192


@lru_cache(maxsize=64)
def positive_on(
    term: Term, variable: Term, low: Fraction, high: Fraction, most_boxes: int = MOST_BOXES
) -> int | None:
    """The number of boxes that show `term` defined and positive on [low, high], or None."""
    if low > high:
        raise ValueError(f"the interval from {low} to {high} is empty")
    positive = lt(0, term)
    try:
        slope, regular = derivative(term, variable), smooth(term, variable)
    except OutOfTime:
        raise
    except GaveUp:
        slope, regular = ZERO, FALSE

    def covers(left: Fraction, right: Fraction) -> bool | None:
        """True if the box is settled, None if it must be halved, and False if that cannot help."""
        centre = (left + right) / 2
        middle = Evaluation({variable: centre})
        if not middle.truth(positive):
            return False
        box = to_ball(left).union(to_ball(right))
        whole = Evaluation({variable: box if left < right else left})
        if whole.truth(positive):
            return True
        value, slopes = middle.value(term), whole.value(slope)
        if value is None or slopes is None or not whole.truth(regular):
            return None
        # The mean-value form: f(x) = f(centre) + f'(ξ)·(x − centre) for some ξ in the box.
        return to_ball(value) + to_ball(slopes) * (box - to_ball(centre)) > 0 or None

    pending, boxes = [(Fraction(low), Fraction(high), 0)], 0
    while pending:
        seconds_left()
        left, right, depth = pending.pop()
        with precision(BITS):
            settled = covers(left, right)
        if settled:
            boxes += 1
        elif settled is False or depth == DEEPEST or boxes + len(pending) + 2 > most_boxes:
            return None
        else:
            pending += [(left, (left + right) / 2, depth + 1), ((left + right) / 2, right, depth + 1)]
    return boxes


@rule(Oracle.BALLS)
def bisected(term: Term, variable: Term, low: Fraction, high: Fraction, most_boxes: int) -> Sequent:
    """The term is positive for all values of the variable from `low` to `high`."""
    require(variable.op == "real" and not variable.args, "the variable must be a real symbol")
    require(
        positive_on(term, variable, low, high, most_boxes) is not None, "ball arithmetic did not confirm it"
    )
    inside = Term("and", le(low, variable), le(variable, high))
    return (), Term("forall", bind(variable, Term("implies", inside, lt(0, term))))

"""Positivity on an interval, by bisection in ball arithmetic."""

from fractions import Fraction
from functools import cache, lru_cache
from math import factorial

from farcheck.proof.kernel.logic.binders import bind
from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime, seconds_left
from farcheck.proof.kernel.logic.derivative import derivative, smooth
from farcheck.proof.kernel.logic.sealing import Sequent, rule
from farcheck.proof.kernel.logic.terms import Term, le, lt, subterms
from farcheck.proof.kernel.logic.theorem import Oracle, require
from farcheck.proof.kernel.oracles.balls import Evaluation, precision, to_ball

MOST_BOXES = 5_000
DEEPEST = 80
"""How often a box may be halved."""
BITS = 192
HIGHEST_ORDER = 6
BOXES_PER_ORDER = 60
"""Each time that this many boxes are settled, Taylor's formula gets one more term."""
LARGEST_DERIVATIVE = 2_000
"""A term with more parts than this is not differentiated again."""


@lru_cache(maxsize=64)
def positive_on(
    term: Term, variable: Term, low: Fraction, high: Fraction, most_boxes: int = MOST_BOXES
) -> int | None:
    """The number of boxes that show `term` defined and positive on [low, high], or None."""
    if low > high:
        raise ValueError(f"the interval from {low} to {high} is empty")
    positive = lt(0, term)

    @cache
    def differentiated(function: Term) -> tuple[Term, Term] | None:
        """The derivative, and the condition under which it is right."""
        if function is not term and len(list(subterms(function))) > LARGEST_DERIVATIVE:
            return None
        try:
            return derivative(function, variable), smooth(function, variable)
        except OutOfTime:
            raise
        except GaveUp:
            return None

    def covers(left: Fraction, right: Fraction, highest_order: int) -> bool | None:
        """True if the box is settled, None if it must be halved, and False if that cannot help."""
        centre = (left + right) / 2
        middle = Evaluation({variable: centre})
        if not middle.truth(positive):
            return False
        box = to_ball(left).union(to_ball(right))
        whole = Evaluation({variable: box if left < right else left})
        if whole.truth(positive):
            return True
        # Taylor's formula around the centre. Its last derivative is taken at some point of the box.
        function, polynomial, power = term, to_ball(Fraction(0)), to_ball(Fraction(1))
        for order in range(1, highest_order + 1):
            if (found := differentiated(function)) is None:
                return None
            slope, regular = found
            value, slopes = middle.value(function), whole.value(slope)
            if value is None or slopes is None or not whole.truth(regular):
                return None
            polynomial += to_ball(value) * power / factorial(order - 1)
            function, power = slope, power * (box - to_ball(centre))
            if polynomial + to_ball(slopes) * power / factorial(order) > 0:
                return True
        return None

    pending, boxes = [(Fraction(low), Fraction(high), 0)], 0
    while pending:
        seconds_left()
        left, right, depth = pending.pop()
        with precision(BITS):
            settled = covers(left, right, min(1 + boxes // BOXES_PER_ORDER, HIGHEST_ORDER))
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

"""Positivity on an interval, by bisection in ball arithmetic."""

from fractions import Fraction

from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.logic.derivative import derivative, smooth
from farcheck.proof.kernel.logic.terms import FALSE, ZERO, Term, all_of, lt, subterms
from farcheck.proof.kernel.oracles.balls import Evaluation, precision, to_ball

MOST_BOXES = 5_000
DEEPEST = 80
"""How often a box may be halved."""
BITS = 192


def positive_on(
    term: Term, variable: Term, low: Fraction, high: Fraction, most_boxes: int = MOST_BOXES
) -> int | None:
    """The number of boxes that show `term` defined and positive on [low, high], or None."""
    if low > high:
        raise ValueError(f"the interval from {low} to {high} is empty")
    provisos = all_of(part.args[0] for part in subterms(term) if part.op == "provided")
    positive = lt(0, term)
    try:
        slope, regular = derivative(term, variable), smooth(term, variable)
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
        if not whole.truth(provisos):
            return None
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

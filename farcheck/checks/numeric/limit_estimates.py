"""Read a limit off a function's values at growing δ. This is an estimate, and it declines when in doubt."""

from collections.abc import Sequence
from itertools import pairwise

from flint import arb

from farcheck.checks.numeric.tolerance import Truth, is_narrow

FAR = (2.0**12, 2.0**20, 2.0**28)
"""Powers of two, so that scaling an input rounds nothing."""
EXTREME = 2.0**68
"""A float32 holds this, but not its square."""
_CONTRACTION = 4
_LARGE = 1e4


def limit(values: Sequence[arb]) -> arb:
    """A ball, ±∞ or nan. The first three values must settle, and any later one must stay with them."""
    steps = [after - before for before, after in pairwise(values)]
    for sign in (1, -1):
        growing = all(0 < sign * before <= sign * after for before, after in pairwise(steps))
        if growing and sign * values[-1] > _LARGE:
            return sign * arb.pos_inf()
    if abs(steps[1]) * _CONTRACTION > abs(steps[0]):
        return arb.nan()
    # If the steps go on shrinking like this, all that remain add up to less than the last.
    estimate = values[2] + arb(0, steps[1].abs_upper())
    return arb.nan() if any(is_narrow(later) and later != estimate for later in values[3:]) else estimate


def eventually(truths: Sequence[Truth]) -> Truth:
    """From a formula's truth at the far scales, which must not contradict each other."""
    known = [truth for truth in truths if truth != Truth.UNKNOWN]
    if not known or min(known) == Truth.FALSE != max(known):
        return Truth.UNKNOWN
    return min(*known, Truth.AGREES)

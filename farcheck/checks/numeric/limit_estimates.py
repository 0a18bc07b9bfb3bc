"""Estimate a limit from a function's values at growing δ. When in doubt, the answer is "unknown"."""

from collections.abc import Sequence
from itertools import pairwise

from flint import arb

from farcheck.checks.numeric.tolerance import LEAST_DIVERGENT, LIMIT_CONTRACTION, Truth, is_narrow

FAR = (2.0**12, 2.0**20, 2.0**28)
"""Powers of two, so that scaling an input rounds nothing."""
EXTREME = 2.0**68
"""A float32 can hold this but not its square, so careless code overflows here."""


def limit(values: Sequence[arb]) -> arb:
    """The limit as a ball or ±∞, or nan if the values do not show it.

    For a finite limit the first three values must converge, and any later value must agree with them.
    """
    steps = [after - before for before, after in pairwise(values)]
    for sign in (1, -1):
        growing = all(0 < sign * before <= sign * after for before, after in pairwise(steps))
        if growing and sign * values[-1] > LEAST_DIVERGENT:
            return sign * arb.pos_inf()
    if abs(steps[1]) * LIMIT_CONTRACTION > abs(steps[0]):
        return arb.nan()
    # If the steps go on shrinking like this, all that remain add up to less than the last.
    estimate = values[2] + arb(0, steps[1].abs_upper())
    return arb.nan() if any(is_narrow(later) and later != estimate for later in values[3:]) else estimate


def eventually(truths: Sequence[Truth]) -> Truth:
    """Whether a formula holds for all large δ. It is unknown if it holds at some scales and not others."""
    known = [truth for truth in truths if truth != Truth.UNKNOWN]
    if not known or min(known) == Truth.FALSE != max(known):
        return Truth.UNKNOWN
    return min(*known, Truth.AGREES)

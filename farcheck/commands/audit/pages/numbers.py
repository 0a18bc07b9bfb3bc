"""Write an audit's numbers so that rounding never claims more than was found."""

import math


def probability(value: float) -> str:
    """Three decimals, or more if they are needed to tell the value from 1."""
    if value >= 1:
        return "1"
    if 1 - value < 1e-6:
        return f"1 - {1 - value:.0e}".replace("e-0", "e-")
    return f"{value:.{max(3, 1 - math.floor(math.log10(1 - value)))}f}"


def share(value: float) -> str:
    """A percentage that is 0% or 100% only if it is exactly that."""
    if 0 < value < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < value < 1 else f"{value:.0%}"


def rounded(value: float) -> str:
    """Three digits, with an exponent only for very large and very small numbers."""
    return f"{float(f'{value:.3g}'):g}"


def rounded_up(value: float) -> str:
    """Round up to four digits. A smaller radius or bound would claim more than is proved."""
    shown = float(f"{value:.4g}")
    if shown < value * (1 - 1e-15):
        shown += 10.0 ** (math.floor(math.log10(value)) - 3)
    return f"{shown:.4g}"

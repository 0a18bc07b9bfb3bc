"""Chooses the instances of the laws about sine and cosine."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from farcheck.proof.kernel.logic import laws
from farcheck.proof.kernel.logic.terms import PI, ZERO, Term, is_integer, lift, product_of, sum_of
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.tactics.search.algebra import LARGEST_WEIGHT, common_units, normal, summands

WAVES = ("sin", "cos")
_RIGHT_ANGLE = normal(PI / 2)
_MOST_TAYLOR_TERMS = 10


def _half_turns(summand: Term) -> Term | None:
    """The whole number n, if the summand is n·π."""
    factors = summand.args if summand.op == "mul" else (summand,)
    others = [factor for factor in factors if factor is not PI]
    return product_of(others) if len(others) == len(factors) - 1 and all(map(is_integer, others)) else None


def _times(angle: Term, count: Fraction | int) -> list[tuple[Term, bool]]:
    return [(angle, count < 0)] * abs(int(count))


def additions(arguments: Sequence[Term]) -> Iterator[Theorem]:
    """Laws that express the sines and cosines of the arguments by those of a few independent angles."""
    parts = {argument: summands(argument) for argument in arguments}
    uses = Counter(summand for each in parts.values() for summand in each)
    # An argument that has nothing in common with another, or with π, is best left in one piece.
    linked = [u for u in parts if any(uses[each] > 1 or _half_turns(each) is not None for each in parts[u])]
    units, basic = common_units(linked), dict.fromkeys(u for u in parts if u not in linked)
    for argument in linked:
        angles, turns = [], []
        for summand, coefficient in parts[argument].items():
            unit, whole = units.get(summand, abs(coefficient)), _half_turns(summand)
            if whole is not None:
                full_turns, coefficient = divmod(coefficient, 2)
                turns.append(whole * full_turns)
                unit = Fraction(1, math.lcm(coefficient.denominator, 2 if summand is PI else 1))
            if summand is PI:
                right_angles, coefficient = divmod(coefficient, Fraction(1, 2))
                angles += _times(_RIGHT_ANGLE, right_angles)
            if coefficient and abs(coefficient) <= LARGEST_WEIGHT * unit:
                angles += _times(normal(summand * unit), coefficient / unit)
                yield from _periods(summand, unit)
            elif coefficient:
                angles.append((normal(summand * coefficient), False))
        basic |= dict.fromkeys(angle for angle, _ in angles)
        if angles != [(argument, False)]:
            yield laws.angle_sum(argument, tuple(angles), sum_of(turns))
    for angle in basic:
        yield laws.angle_sum(ZERO, ((angle, False), (angle, True)), ZERO)  # cos² + sin² = 1


def _periods(summand: Term, unit: Fraction) -> Iterator[Theorem]:
    """If the angle unit·summand is a part of a right angle or of some full turns, the law that says so."""
    angle, whole = normal(summand * unit), _half_turns(summand)
    if summand is PI and 1 / unit <= 2 * LARGEST_WEIGHT:
        yield laws.angle_sum(_RIGHT_ANGLE, tuple(_times(angle, 1 / unit / 2)), ZERO)
    elif whole is not None and 2 / unit <= LARGEST_WEIGHT:
        yield laws.angle_sum(ZERO, tuple(_times(angle, 2 / unit)), -whole)


def taylor_bound(atom: Term, argument: float, claimed: float) -> Theorem | None:
    """A simple Taylor bound that a sine or cosine breaks if it has the claimed value at this argument."""
    phase = math.pi / 2 * WAVES.index(atom.op)
    centres = [Fraction(argument).limit_denominator(denominator) for denominator in (1, 8, 128, 10**4)]
    for centre in [Fraction(0), *centres] if abs(argument) < 2 else centres:
        step, polynomial, term = argument - centre, 0.0, 1.0
        for count in range(1, (3 if centre else _MOST_TAYLOR_TERMS) + 1):
            polynomial += math.sin(centre + phase + (count - 1) * math.pi / 2) * term
            term *= step / count
            if count > 1 and abs(claimed - polynomial) > abs(term) * (1.5 if centre else 1) + 1e-14:
                return laws.wave_taylor(atom, lift(centre), count)
    return None

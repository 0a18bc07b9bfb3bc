"""Finds a few polynomial constraints that contradict each other when each monomial is taken as a variable."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

MOST_FOR_EXACT_SIMPLEX = 60
"""More constraints than this are first narrowed down in floating point."""

_Value = tuple[fmpq, fmpq]
"""a + b·δ, for an infinitely small δ > 0."""


class Sign(Enum):
    POSITIVE = "positive"
    NONNEGATIVE = "nonnegative"
    ZERO = "zero"


class SignedPolynomial(NamedTuple):
    polynomial: fmpq_mpoly
    sign: Sign


def contradiction(constraints: Sequence[SignedPolynomial]) -> list[int] | None:
    """The places of constraints with no common solution, by the simplex method in exact arithmetic."""
    # Each constraint has a variable for its value, numbered by its place. Monomials have negative numbers.
    monomials: dict[tuple[int, ...], int] = {}
    rows: dict[int, dict[int, fmpq]] = {}
    values: dict[int, _Value] = {}
    least = [(fmpq(0), fmpq(int(sign is Sign.POSITIVE))) for _, sign in constraints]
    for place, (polynomial, _) in enumerate(constraints):
        rows[place], values[place] = {}, (fmpq(0), fmpq(0))
        for powers, coefficient in polynomial.terms():
            if any(powers):
                rows[place][monomials.setdefault(powers, -1 - len(monomials))] = coefficient
            else:
                values[place] = coefficient, fmpq(0)

    def is_violated(place: int) -> bool:
        return (
            values[place] != least[place]
            if constraints[place].sign is Sign.ZERO
            else values[place] < least[place]
        )

    while (basic := min(filter(is_violated, rows), default=None)) is not None:
        row, rising = rows.pop(basic), values[basic] < least[basic]
        # A variable that is not basic stands at its lower bound, if it has one.
        movable = (
            v for v, c in row.items() if v < 0 or (constraints[v].sign is not Sign.ZERO and (c > 0) == rising)
        )
        if (entering := min(movable, default=None)) is None:
            return sorted([basic, *row])
        pivot = row.pop(entering)
        solved = {basic: 1 / pivot} | {variable: -c / pivot for variable, c in row.items()}
        step = [(wanted - now) / pivot for wanted, now in zip(least[basic], values[basic], strict=True)]
        for place, other in rows.items():
            if (weight := other.pop(entering, None)) is not None:
                values[place] = values[place][0] + weight * step[0], values[place][1] + weight * step[1]
                for variable, coefficient in solved.items():
                    if total := other.pop(variable, 0) + weight * coefficient:
                        other[variable] = total
        if entering >= 0:
            rows[entering], values[entering] = solved, (step[0], least[entering][1] + step[1])
    return None


def contradiction_among_many(constraints: Sequence[SignedPolynomial]) -> list[int] | None:
    """Like `contradiction`, but faster for hundreds of constraints, and it may miss one."""
    if len(constraints) <= MOST_FOR_EXACT_SIMPLEX:
        return contradiction(constraints)
    places = _weighted(constraints)
    found = contradiction([constraints[place] for place in places])
    return found and [places[each] for each in found]


def _weighted(constraints: Sequence[SignedPolynomial]) -> list[int]:
    """The constraints in a weighted sum that seems, in floating point, to be a false constant."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    # Row 0 makes the sum false, and row 1 keeps its constant from being positive. The last column is slack.
    rows: dict[tuple[int, ...], int] = {}
    entries: list[tuple[float, int, int]] = []
    owners: list[int] = []
    for place, (polynomial, sign) in enumerate(constraints):
        terms = list(polynomial.terms())
        scale = max((abs(coefficient) for _, coefficient in terms), default=fmpq(1))
        for direction in (1, -1) if sign is Sign.ZERO else (1,):
            column = len(owners)
            owners.append(place)
            entries.append((float(sign is Sign.POSITIVE), 0, column))
            for powers, coefficient in terms:
                row = rows.setdefault(powers, len(rows) + 2) if any(powers) else 1
                entries.append((direction * float(coefficient / scale), row, column))
    entries += [(1.0, 0, len(owners)), (1.0, 1, len(owners))]
    weights, *positions = zip(*entries, strict=True)
    matrix = coo_array((weights, (positions[0], positions[1])), shape=(len(rows) + 2, len(owners) + 1))
    wanted = [1.0] + [0.0] * (len(rows) + 1)
    answer = linprog(  # type: ignore[call-overload]  # The stubs do not know that it takes a sparse matrix.
        [1.0] * len(owners) + [0.0], A_eq=matrix, b_eq=wanted, method="highs-ds", options={"maxiter": 5000}
    )
    if answer.x is None:
        return []
    return sorted({owner for owner, weight in zip(owners, answer.x, strict=False) if weight > 0})

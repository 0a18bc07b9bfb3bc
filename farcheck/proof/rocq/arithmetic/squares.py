"""Finds polynomials whose squares complete a linear contradiction, by cutting planes in floating point.

If each monomial has a value that meets the constraints, and the matrix of the values of the products mᵢ·mⱼ
has a negative eigenvalue, then its eigenvector is a polynomial whose square has a negative value. Adding that
square rules those values out.
"""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mpoly

from farcheck.proof.rocq.arithmetic.linear import Sign, SignedPolynomial

MOST_ROUNDS, LARGEST_BASIS, LARGEST_DENOMINATOR = 60, 20, 24
_TOLERANCE = 1e-9


def helpful_bases(constraints: Sequence[SignedPolynomial]) -> list[fmpq_mpoly]:
    """The polynomials to square. They are only a proposal, which exact arithmetic must confirm."""
    import numpy as np
    from scipy.optimize import linprog

    ring = constraints[0].polynomial.context()
    one = (0,) * ring.nvars()
    present = {powers for polynomial, _ in constraints for powers in polynomial.monoms()}
    halves = sorted({one, *(tuple(k // 2 for k in powers) for powers in present)})
    if len(halves) > LARGEST_BASIS:
        return []
    products = [[tuple(a + b for a, b in zip(m, n, strict=True)) for n in halves] for m in halves]
    columns = {powers: place for place, powers in enumerate(sorted(present.union(*products)))}
    places = np.array([[columns[powers] for powers in row] for row in products])

    def negated(polynomial: fmpq_mpoly) -> list[float]:
        values = {powers: -float(coefficient) for powers, coefficient in polynomial.terms()}
        return [values.get(powers, 0.0) for powers in columns]

    bases = [ring.from_dict({powers: 1}) for powers in halves]
    rows = [
        negated(each)
        for each in [*(polynomial for polynomial, _ in constraints), *(base * base for base in bases)]
    ]
    rows += [negated(-polynomial) for polynomial, sign in constraints if sign is Sign.ZERO]
    trace = np.bincount(places.diagonal(), minlength=len(columns))
    bounds = [(1, 1) if powers == one else (None, None) for powers in columns]
    for _ in range(MOST_ROUNDS):
        values = linprog(trace, A_ub=rows, b_ub=np.zeros(len(rows)), bounds=bounds).x
        if values is None:
            break
        eigenvalues, vectors = np.linalg.eigh(values[places])
        weights = (
            Fraction(w).limit_denominator(LARGEST_DENOMINATOR)
            for w in vectors[:, 0] / max(vectors[:, 0], key=abs)
        )
        base = ring.from_dict(
            {m: fmpq(*w.as_integer_ratio()) for m, w in zip(halves, weights, strict=True) if w}
        )
        if eigenvalues[0] > -_TOLERANCE or base in bases:
            break
        bases.append(base)
        rows.append(negated(base * base))
    return bases

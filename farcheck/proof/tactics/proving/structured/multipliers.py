"""Adds up relations so that their unknown sums cancel, and what is left speaks of parameters alone.

A linear programme picks the relations at one value of the parameters. The multipliers are then worked out as
polynomials in the parameters, so that the result holds for all values at which they have the right signs.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np
from flint import fmpq_mpoly

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.terms import (
    ZERO,
    Term,
    all_of,
    any_of,
    implies,
    le,
    lift,
    lt,
    product_of,
    sum_of,
)
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.field import Field, generators, same_quotient
from farcheck.proof.kernel.oracles.sums.ordering import digest
from farcheck.proof.tactics.derived import cut, follows
from farcheck.proof.tactics.proving.structured.arithmetic import Monomial, gap, law, monomials
from farcheck.proof.tactics.search.problem import Problem

Unknown = tuple[Term, ...]
"""A product of atoms that are no parameters. The empty one stands for the constant term."""
Value = Callable[[Term], float]

_SCALED = {
    "eq": "Implies(a = b, m*(b - a) = 0)",
    "le": "Implies(a <= b, Implies(0 <= m, 0 <= m*(b - a)))",
    "lt": "Implies(a < b, Implies(0 <= m, 0 <= m*(b - a)) and Implies(0 < m, 0 < m*(b - a)))",
}
_NEGLIGIBLE = 1e-9


class LinearRelation(NamedTuple):
    """A relation, as a linear form in the unknowns."""

    relation: Term
    coefficients: Mapping[Unknown, list[Monomial]]

    def coefficient(self, unknown: Unknown) -> Term:
        return sum_of([product_of([lift(k), *parts]) for k, parts in self.coefficients.get(unknown, [])])


def row_of(relation: Term, is_parameter: Callable[[Term], bool]) -> LinearRelation:
    coefficients: dict[Unknown, list[Monomial]] = {}
    for coefficient, parts in monomials(gap(relation)):
        unknown = tuple(sorted((part for part in parts if not is_parameter(part)), key=digest))
        coefficients.setdefault(unknown, []).append((coefficient, list(filter(is_parameter, parts))))
    return LinearRelation(relation, coefficients)


def _numbers(row: LinearRelation, value: Value) -> dict[Unknown, float]:
    numbers = {}
    for unknown, summands in row.coefficients.items():
        parts = [float(k) * prod(map(value, factors)) for k, factors in summands]
        if not abs(sum(parts)) <= 1e-12 * sum(map(abs, parts)):  # This keeps a nan.
            numbers[unknown] = sum(parts)
    return numbers


def contradicting(rows: Sequence[LinearRelation], value: Value) -> list[tuple[LinearRelation, float]]:
    """A few rows or none, with multipliers under which they contradict each other at these values."""
    from scipy.optimize import linprog

    columns: list[tuple[LinearRelation, float, dict[Unknown, float]]] = []
    for row in rows:
        numbers = _numbers(row, value)
        if np.isfinite(size := sum(map(abs, numbers.values())) or 1.0):
            columns += [
                (row, sign / size, numbers) for sign in ((1, -1) if row.relation.op == "eq" else (1,))
            ]
    places = {
        key: place
        for place, key in enumerate(dict.fromkeys([(), *(key for *_, each in columns for key in each)]))
    }
    table = np.zeros((len(places), len(columns)))
    for place, (_, scale, numbers) in enumerate(columns):
        for unknown, number in numbers.items():
            table[places[unknown], place] = scale * number
    constants, strict = table[0].copy(), np.array([row.relation.op == "lt" for row, *_ in columns])
    table[0] = 1
    if not columns:
        return []
    weights = linprog(1e5 * constants - strict, A_eq=table, b_eq=np.eye(len(places))[0], method="highs-ds").x
    if weights is None or not constants @ weights < (
        _NEGLIGIBLE if strict @ weights > _NEGLIGIBLE else -_NEGLIGIBLE
    ):
        return []
    return [
        (row, scale * weight)
        for (row, scale, _), weight in zip(columns, weights, strict=True)
        if weight > _NEGLIGIBLE
    ]


def _primitive(line: list[fmpq_mpoly]) -> list[fmpq_mpoly]:
    common = reduce(fmpq_mpoly.gcd, line)
    return line if common.is_zero() else [each / common for each in line]


def _null_vector(lines: list[list[fmpq_mpoly]], width: int, one: fmpq_mpoly) -> list[fmpq_mpoly] | None:
    """The solution of homogeneous linear equations over polynomials, if it is unique up to a factor."""
    pivots: dict[int, list[fmpq_mpoly]] = {}

    def without(line: list[fmpq_mpoly], place: int, by: list[fmpq_mpoly]) -> list[fmpq_mpoly]:
        if line[place].is_zero():
            return line
        return _primitive([a * by[place] - b * line[place] for a, b in zip(line, by, strict=True)])

    for line in lines:
        for place, pivot in pivots.items():
            line = without(line, place, pivot)
        if places := [place for place in range(width) if not line[place].is_zero()]:
            place = min(places, key=lambda each: len(line[each]))
            pivots = {other: without(pivot, place, line) for other, pivot in pivots.items()} | {place: line}
    if len(pivots) != width - 1:
        return None
    (free,) = set(range(width)) - set(pivots)
    common = one
    for place, pivot in pivots.items():
        common *= pivot[place] / pivot[place].gcd(common)
    return _primitive(
        [common if k == free else -pivots[k][free] * (common / pivots[k][k]) for k in range(width)]
    )


def exact_multipliers(rows: Sequence[LinearRelation]) -> tuple[list[Term], Term] | None:
    """Polynomials, up to their common sign, under which the unknowns cancel, and what is left."""
    keys = list(dict.fromkeys([(), *(key for row in rows for key in row.coefficients)]))
    table = [[row.coefficient(key) for row in rows] for key in keys]
    field = Field(generators(*(term for line in table for term in line)))
    lines = []
    for line in table[1:]:
        quotients, common = list(map(field.quotient, line)), field.one
        for _, bottom in quotients:
            common *= bottom / bottom.gcd(common)
        lines.append([top * (common / bottom) for top, bottom in quotients])
    if (solution := _null_vector(lines, len(rows), field.one)) is None:
        return None
    multipliers = list(map(field.term, solution))
    left = sum_of([multiplier * constant for multiplier, constant in zip(multipliers, table[0], strict=True)])
    return multipliers, field.ratio(*field.quotient(left))


def combined(premises: Sequence[Theorem], multipliers: Sequence[Term], left: Term) -> Theorem | None:
    """That what is left has the sign of the relations, if the multipliers have theirs and are defined."""
    scaled, products, signs, strict = [], [], [], []
    for premise, multiplier in zip(premises, multipliers, strict=True):
        relation = premise.goal
        scaled.append(
            law(_SCALED[relation.op], premise, a=relation.args[0], b=relation.args[1], m=multiplier)
        )
        products.append(multiplier * gap(relation))
        signs += [le(0, multiplier)] if relation.op != "eq" else []
        strict += [lt(0, multiplier)] if relation.op == "lt" else []
    identity = same_quotient(sum_of(products), left)
    result = all_of([le(0, left), implies(any_of(strict), lt(0, left))]) if signs else Term("eq", ZERO, left)
    goal = implies(all_of(signs), result)
    hidden = [each for each in (*products, *multipliers, left) if each.op != "num"]
    problem = Problem([identity.goal, *(each.goal for each in scaled)], goal, hidden)
    if problem.check("core", 1) != "unsat" or problem.theorem is None:
        return None
    theorem, guards = cut(problem.theorem, identity, *scaled), sorted(identity.hypotheses, key=digest)
    for guard in guards:
        theorem = rules.discharge(theorem, guard)
    return follows(implies(all_of(guards), goal), theorem)

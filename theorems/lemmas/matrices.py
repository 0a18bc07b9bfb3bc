"""Quadratic forms in any dimension."""

from sympy import Identity, Implies, MatrixSymbol, Symbol

from farcheck.theorems.language import (
    ByQuadratic,
    Claim,
    Definite,
    Equal,
    Have,
    Multiply,
    Quadratic,
    Semidefinite,
    Use,
    dot,
    entry,
    summed,
)
from farcheck.theorems.lemmas.sums import size, term, vanishing
from farcheck.theorems.notation.symbols import p

order, smaller = Symbol("order", integer=True), Symbol("smaller", integer=True)
M = MatrixSymbol("M", order, order)
first, second = MatrixSymbol("y1", order, 1), MatrixSymbol("y2", order, 1)

_11, _12, _22 = dot(first, M * first), dot(first, M * second), dot(second, M * second)

cauchy_schwarz = Claim(
    "lemma.cauchy-schwarz",
    title="The Cauchy-Schwarz inequality in a semidefinite form",
    assume=[Semidefinite(M)],
    goal=_12**2 <= _11 * _22,
    proof=[
        Quadratic(Semidefinite(M), second),
        Quadratic(Semidefinite(M), _22 * first - _12 * second),
        Quadratic(Semidefinite(M), 2 * _12 * first - (_11 + 1) * second, note="For the case y₂ᵀMy₂ = 0."),
    ],
)

_y = MatrixSymbol("y", order, 1)

identity = Claim(
    "lemma.identity",
    title="The identity matrix is semidefinite",
    goal=Semidefinite(Identity(order)),
    proof=[ByQuadratic(Semidefinite(Identity(order)), _y, [summed((p, order), entry(_y, p) ** 2 >= 0)])],
)

tall, undo = MatrixSymbol("Z", order, smaller), MatrixSymbol("Y", smaller, order)
_w = MatrixSymbol("w", smaller, 1)

congruence = Claim(
    "lemma.congruence",
    title="A definite form stays definite on a subspace",
    assume=[Definite(M), Equal(undo * tall, Identity(smaller))],
    goal=Definite(tall.T * M * tall),
    proof=[
        Use(identity),
        ByQuadratic(
            Definite(tall.T * M * tall),
            _w,
            [
                Multiply(Equal(undo * tall, Identity(smaller)), _w.T, _w),
                Use(cauchy_schwarz, {M: Identity(order), first: undo.T * _w, second: tall * _w}),
                Quadratic(Semidefinite(Identity(order)), tall * _w),
                Have(dot(tall * _w, tall * _w) > 0),
                Quadratic(Definite(M), tall * _w),
            ],
        ),
    ],
)

inverse = Claim(
    "lemma.inverse",
    title="The inverse of a definite matrix is definite",
    assume=[Definite(M)],
    goal=Definite(M.I),
    proof=[
        Use(identity),
        ByQuadratic(
            Definite(M.I),
            _y,
            [
                Use(cauchy_schwarz, {M: Identity(order), first: M * _y, second: M.I * _y}),
                Quadratic(Semidefinite(Identity(order)), M.I * _y),
                Have(dot(M.I * _y, M.I * _y) > 0),
                Quadratic(Definite(M), M.I * _y),
            ],
        ),
    ],
)

null_vector = Claim(
    "lemma.null-vector",
    title="Every form vanishes at a vector of length 0",
    goal=Implies(dot(first, first) <= 0, Equal(dot(first, M * first), 0)),
    proof=[
        Have(
            Implies(dot(first, first) <= 0, Equal(dot(first, M * first), 0)),
            [
                Use(vanishing, {size: order, term(p): entry(first, p)}),
                summed((p, order), Equal(entry(first, p) * entry(M * first, p), 0)),
            ],
        )
    ],
)

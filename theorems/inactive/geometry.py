"""The draft's geometric reading of the variance."""

from sympy import Identity, Rational, Symbol

from farcheck.theorems.language import (
    Claim,
    Define,
    Definite,
    Equal,
    ForAll,
    Have,
    Multiply,
    Quadratic,
    Source,
    Witness,
    column,
    dot,
    entry,
    slope,
    sqrt,
    summed,
    table,
    total,
)
from farcheck.theorems.notation.binary import point
from farcheck.theorems.notation.data import H
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import PARAMETERS
from farcheck.theorems.notation.symbols import P, family, j, matrix, p, q

Q = matrix("Q", P, P, "Q", "orthonormal eigenvectors of H, one to a row")
eigenvalue = family("eigenvalue", 1, r"\lambda", "the eigenvalues of H")

g, v = point.g, point.v
_rows, _columns = Equal(Q * Q.T, Identity(P)), Equal(Q.T * Q, Identity(P))
_eigen = Equal(Q * H, table(PARAMETERS, (q, P), eigenvalue(p) * entry(Q, p, q)))
_terms = entry(Q * g, p) ** 2 / eigenvalue(p)
_rotation = [[Rational(3, 5), Rational(4, 5)], [Rational(-4, 5), Rational(3, 5)]]

eigenbasis = Claim(
    "inactive.eigenbasis",
    title="In the eigenbasis of the precision, the variance is a sum over inverse curvatures",
    source=Source("draft", "1.1"),
    requires={Needs.TINY_MODEL},
    define=[Define(v, dot(g, H.I * g))],
    setting=[Definite(H), _rows, _columns, _eigen],
    goal=Equal(v, total(PARAMETERS, _terms)),
    proof=[
        Multiply(_eigen, right=Q.T),
        Have(
            ForAll(PARAMETERS, eigenvalue(p) > 0),
            [Have(Equal(entry(Q * Q.T, p, p), 1)), Quadratic(Definite(H), column((j, P), entry(Q, p, j)))],
        ),
        Multiply(_eigen, right=H.I * g),
        summed(PARAMETERS, Equal(_terms, entry(Q * g, p) * entry(Q * H.I * g, p))),
        Multiply(_columns, g.T, H.I * g),
    ],
    witnesses=[
        Witness({"P": 2, "Q": _rotation, "eigenvalue": [25, 50], "H": [[41, -12], [-12, 34]], "g": [1, 2]})
    ],
    effort=1,
)

tilt = matrix("tilt", P, 1, r"\gamma", "the loss's gradient")
shape = matrix("shape", P, P, "S", "the shape operator of the loss's graph, in the parameters' coordinates")

_xi = Symbol("xi")
_moved = entry(tilt, j) + _xi * entry(H, j, q)
_normal = (entry(tilt, p) + _xi * entry(H, p, q)) / sqrt(1 + total((j, P), _moved**2))

curvature = Claim(
    "inactive.curvature",
    title="At a stationary point, the shape operator of the loss's graph is the Hessian",
    source=Source("draft", "1.1"),
    reading="The shape operator is minus the derivative of the upward unit normal (−∇, 1)/√(1 + ‖∇‖²). "
    "For a C² loss, the gradient at a step ξ along parameter q is γ + ξHe_q to first order, "
    "which is all that the derivative sees.",
    requires={Needs.TINY_MODEL},
    define=[Define(shape, table(PARAMETERS, (q, P), slope(_normal, _xi, 0)))],
    assume=[ForAll(PARAMETERS, Equal(entry(tilt, p), 0))],
    goal=Equal(shape, H),
    proof=[summed((j, P), Equal(entry(tilt, j) ** 2, 0))],
    witnesses=[Witness({"P": 2, "tilt": [0, 0], "H": [[2, -1], [-1, -3]]})],
    effort=1,
)

CLAIMS = [eigenbasis, curvature]

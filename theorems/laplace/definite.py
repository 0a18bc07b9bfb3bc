"""Which curvature always gives a valid posterior."""

from dataclasses import replace

from sympy import MatrixSymbol, Rational, pi

from farcheck.theorems.language import (
    All,
    ByQuadratic,
    Claim,
    Define,
    Definite,
    Equal,
    Expr,
    ForAll,
    Quadratic,
    Use,
    dot,
    entry,
    summed,
    total,
)
from farcheck.theorems.lemmas.matrices import M, inverse, order
from farcheck.theorems.notation.binary import point
from farcheck.theorems.notation.classes import CLASSES
from farcheck.theorems.notation.data import HESSIAN, LABELS, H, precision
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import PARAMETERS
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import P, family, half, i, j, p, q, tau
from farcheck.theorems.witnesses.examples import N1, NARROW, THREE_CLASSES

share = family("share", 2, r"\pi", "the network's probability of a class at a training input")
gk_data = family("gk_data", 3, "g", "a class's logit's gradient at a training input")

g = point.g
_w = MatrixSymbol("w", P, 1)


def _averaged(value: Expr) -> Expr:
    return total(CLASSES, share(i, j) * value)


_along = total(PARAMETERS, gk_data(i, j, p) * entry(_w, p))
_softmax_curvature = _averaged(gk_data(i, j, p) * gk_data(i, j, q)) - _averaged(gk_data(i, j, p)) * _averaged(
    gk_data(i, j, q)
)

ggn_definite = Claim(
    "laplace.ggn-definite",
    title="The Gauss-Newton precision is positive definite, so no variance is negative",
    source="ours",
    reading="This answers the limitation in the review's §5. One logit f is the case of the logits (0, f).",
    requires={Needs.TINY_MODEL},
    define=[Define(H, precision(_softmax_curvature))],
    setting=[
        tau > 0,
        ForAll(DATA, All(ForAll(CLASSES, share(i, j) >= 0), Equal(total(CLASSES, share(i, j)), 1))),
    ],
    goal=All(Definite(H), dot(g, H.I * g) >= 0),
    proof=[
        ByQuadratic(
            Definite(H),
            _w,
            [
                summed(
                    DATA,
                    _averaged(_along**2) - _averaged(_along) ** 2 >= 0,
                    summed(CLASSES, share(i, j) * (_along - _averaged(_along)) ** 2 >= 0),
                    note="Each datum adds a variance.",
                )
            ],
            unfold=[H],
        ),
        Use(inverse, {order: P, M: H}),
        Quadratic(Definite(H.I), g),
    ],
    witnesses=[
        NARROW.witness(),
        replace(THREE_CLASSES, weights=[[[1]], [[0], [0], [0]]], covariance=None).witness(),
    ],
    effort=1,
)

_unfinished = replace(N1, weights=[[[half]], [[half]]], tau=Rational(1, 10), curvature="hessian")

hessian_definite = Claim(
    "laplace.hessian-definite",
    title="The exact Hessian's precision is positive definite",
    source="ours",
    fault="substantive",
    reading="The review does not claim this; its §5 reports the failure. At a smooth local minimum the "
    "Hessian is at least semidefinite, so a witness is a network whose training is unfinished.",
    define=[Define(H, precision(HESSIAN))],
    setting=[tau > 0, LABELS],
    goal=Definite(H),
    witnesses=[
        _unfinished.witness(
            "The variance at x = 1 is negative. At x = 2 it is four times that, and the probit's radicand is "
            "negative too.",
            show=[dot(g, H.I * g), 1 + pi / 8 * 4 * dot(g, H.I * g)],
        )
    ],
    remark="Use the Gauss-Newton curvature, or a prior precision above minus the least eigenvalue.",
    effort=1,
)

CLAIMS = [ggn_definite, hessian_definite]

"""A network at its training inputs, and the curvature of its loss."""

from sympy import Identity, Or

from farcheck.theorems.language import Equal, Expr, ForAll, sigmoid, table, total
from farcheck.theorems.notation.network import PARAMETERS
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import P, family, i, matrix, p, q, tau, y

f_data = family("f_data", 1, "f", "the logit at a training input")
g_data = family("g_data", 2, "g", "its gradient in the posterior's parameters")
f2_data = family("f2_data", 3, r"\partial_{#2}\partial_{#3} f_{#1}", "its second derivatives in them")
H = matrix("H", P, P, "H", "the posterior precision, which is the curvature of the regularised loss")

LABELS = ForAll(DATA, Or(Equal(y(i), 0), Equal(y(i), 1)))
RESIDUAL = sigmoid(f_data(i)) - y(i)
SENSITIVITY = sigmoid(f_data(i)) * (1 - sigmoid(f_data(i)))
GAUSS_NEWTON = SENSITIVITY * g_data(i, p) * g_data(i, q)
HESSIAN = GAUSS_NEWTON + RESIDUAL * f2_data(i, p, q)


def precision(curvature: Expr) -> Expr:
    """The prior precision plus the sum over the data of `curvature`, the entry (p, q) for datum i."""
    return table(PARAMETERS, (q, P), total(DATA, curvature)) + tau * Identity(P)

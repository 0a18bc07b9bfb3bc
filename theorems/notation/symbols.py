"""The shared symbols, each with its typeset form and its meaning.

No symbol carries an assumption beyond being a whole number: a claim states all of its hypotheses.
"""

from dataclasses import dataclass

import sympy as sp

from farcheck.theorems.language import Expr


@dataclass(frozen=True)
class Gloss:
    """How a symbol is typeset, and what it means."""

    latex: str
    """`#1`, `#2` and so on stand for the arguments. Those that do not occur become subscripts."""
    meaning: str


GLOSSARY: dict[tuple[str, int], Gloss] = {}
"""Every declared symbol, by its name and number of arguments. A vector has one, and a matrix has two."""


def _record(name: str, arity: int, latex: str, meaning: str) -> None:
    if GLOSSARY.setdefault((name, arity), Gloss(latex, meaning)) != Gloss(latex, meaning):
        raise ValueError(f"{name} with {arity} arguments already means something else")


def number(name: str, latex: str, meaning: str, whole: bool = False) -> Expr:
    """Declare a symbol for a real number, or for a `whole` one."""
    _record(name, 0, latex, meaning)
    return sp.Symbol(name, integer=True) if whole else sp.Symbol(name)


def family(name: str, arity: int, latex: str, meaning: str, whole: bool = False) -> Expr:
    """Declare a symbol for numbers with `arity` indices, such as X(i, j)."""
    _record(name, arity, latex, meaning)
    return sp.Function(name, integer=True) if whole else sp.Function(name)


def matrix(name: str, rows: Expr, columns: Expr, latex: str, meaning: str) -> Expr:
    """Declare a symbol for a matrix, or with one column for a vector."""
    _record(name, 1 if columns == 1 else 2, latex, meaning)
    return sp.MatrixSymbol(name, rows, columns)


i, j, kappa, layer, p, q = sp.symbols("i j kappa l p q", integer=True)
half = sp.Rational(1, 2)

n = number("n", "n", "the dimension of an input", whole=True)
m = number("m", "m", "the number of training points", whole=True)
P = number("P", "P", "the number of parameters in the posterior", whole=True)
k = number("k", "k", "the number of classes", whole=True)

x = matrix("x", n, 1, "x", "a test input")
X = family("X", 2, "X", "the training inputs, one to a row")
y = family("y", 1, "y", "the training labels")
delta = number("delta", r"\delta", "the factor that scales the test input")

theta = matrix("theta", P, 1, r"\theta", "the parameters in the posterior, at its mean")
a = matrix("a", P, 1, "a", "θ with every entry outside the last layer set to 0")
Sigma = matrix("Sigma", P, P, r"\Sigma", "the posterior covariance")
tau = number("tau", r"\tau", "the prior precision")
lam = number("lam", r"\lambda_{\min}", "the least eigenvalue of Σ, or any positive number below it")

c = number("c", "c", "the probit constant")
ell = number("ell", r"\ell", "the length-scale")
eps = number("eps", r"\varepsilon", "the allowed excess over uniform confidence")
alpha = number("alpha", r"\alpha", "the logit of ½ + ε")
K = number("K", "K", "the length of a in the metric of the posterior precision")

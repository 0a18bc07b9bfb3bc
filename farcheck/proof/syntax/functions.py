"""How each function of one number is spelt and computed outside the kernel. Nothing here is trusted.

Every function in the kernel's `FUNCTIONS` and `DERIVED` has one record here.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from farcheck.proof.kernel.logic.terms import ONE, PI, Term


class FunctionNotation(NamedTuple):
    numpy: Callable[[Any], Any]
    sympy: Callable[[Any], Any]
    """Builds the same function from SymPy's own. If it is a SymPy class, that class is also read as this."""
    latex: str
    """GitHub refuses `operatorname`, so a name that LaTeX lacks is set with `mathrm`."""
    aliases: tuple[str, ...] = ()
    """What it may be called in text, beside its own name."""
    is_reserved: bool = False
    """Whether no symbol may have these names. A new function must leave them free, as they have been."""
    spacing: Term | None = None
    """If the function's shape repeats, the distance between its special arguments, such as zeros or jumps."""


NOTATIONS = {
    "exp": FunctionNotation(np.exp, sp.exp, r"\exp", is_reserved=True),
    "log": FunctionNotation(np.log, sp.log, r"\log", ("ln",), is_reserved=True),
    "sigmoid": FunctionNotation(
        lambda x: 1 / (1 + np.exp(-x)), lambda x: 1 / (1 + sp.exp(-x)), r"\sigma", ("σ",), is_reserved=True
    ),
    "Phi": FunctionNotation(
        np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2, otypes=[np.float64]),
        lambda x: (1 + sp.erf(x / sp.sqrt(2))) / 2,
        r"\Phi",
        ("Φ",),
        is_reserved=True,
    ),
    "asin": FunctionNotation(np.arcsin, sp.asin, r"\arcsin", ("arcsin",), is_reserved=True),
    "tanh": FunctionNotation(np.tanh, sp.tanh, r"\tanh", is_reserved=True),
    "cosh": FunctionNotation(np.cosh, sp.cosh, r"\cosh", is_reserved=True),
    "sinh": FunctionNotation(np.sinh, sp.sinh, r"\sinh", is_reserved=True),
    "softplus": FunctionNotation(
        lambda x: np.logaddexp(0, x), lambda x: sp.log(1 + sp.exp(x)), r"\mathrm{softplus}", is_reserved=True
    ),
    "relu": FunctionNotation(
        lambda x: np.maximum(x, 0), lambda x: sp.Max(x, 0), r"\mathrm{relu}", ("ReLU",), is_reserved=True
    ),
    "sin": FunctionNotation(np.sin, sp.sin, r"\sin", spacing=PI / 2),
    "cos": FunctionNotation(np.cos, sp.cos, r"\cos", spacing=PI / 2),
    "tan": FunctionNotation(np.tan, sp.tan, r"\tan", spacing=PI / 2),
    "atan": FunctionNotation(np.arctan, sp.atan, r"\arctan", ("arctan",)),
    "erf": FunctionNotation(np.vectorize(math.erf, otypes=[np.float64]), sp.erf, r"\mathrm{erf}"),
    "floor": FunctionNotation(np.floor, sp.floor, r"\mathrm{floor}", spacing=ONE),
    "ceil": FunctionNotation(np.ceil, sp.ceiling, r"\mathrm{ceil}", ("ceiling",), spacing=ONE),
    "sign": FunctionNotation(np.sign, sp.sign, r"\mathrm{sign}", ("sgn",)),
}

UNRESERVED = frozenset(
    spelling for name, each in NOTATIONS.items() if not each.is_reserved for spelling in (name, *each.aliases)
)
"""The names of functions that a claim may give to a symbol of its own."""

"""How each function of one number is spelt and computed outside the kernel. Nothing here is trusted.

Every function in the kernel's `FUNCTIONS` and `DERIVED` has one record here.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import sympy as sp


class FunctionNotation(NamedTuple):
    numpy: Callable[[Any], Any]
    sympy: Callable[[Any], Any]
    """Builds the same function from SymPy's own. If it is a SymPy class, that class is also read as this."""
    latex: str
    """GitHub refuses `operatorname`, so a name that LaTeX lacks is set with `mathrm`."""
    aliases: tuple[str, ...] = ()
    """What it may be called in text, beside its own name."""


NOTATIONS = {
    "exp": FunctionNotation(np.exp, sp.exp, r"\exp"),
    "log": FunctionNotation(np.log, sp.log, r"\log", ("ln",)),
    "sigmoid": FunctionNotation(
        lambda x: 1 / (1 + np.exp(-x)), lambda x: 1 / (1 + sp.exp(-x)), r"\sigma", ("σ",)
    ),
    "Phi": FunctionNotation(
        np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2, otypes=[np.float64]),
        lambda x: (1 + sp.erf(x / sp.sqrt(2))) / 2,
        r"\Phi",
        ("Φ",),
    ),
    "asin": FunctionNotation(np.arcsin, sp.asin, r"\arcsin", ("arcsin",)),
    "tanh": FunctionNotation(np.tanh, sp.tanh, r"\tanh"),
    "cosh": FunctionNotation(np.cosh, sp.cosh, r"\cosh"),
    "sinh": FunctionNotation(np.sinh, sp.sinh, r"\sinh"),
    "softplus": FunctionNotation(
        lambda x: np.logaddexp(0, x), lambda x: sp.log(1 + sp.exp(x)), r"\mathrm{softplus}"
    ),
    "relu": FunctionNotation(lambda x: np.maximum(x, 0), lambda x: sp.Max(x, 0), r"\mathrm{relu}", ("ReLU",)),
}

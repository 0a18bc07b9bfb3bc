"""The calls on vectors, matrices, functions and chance, by the names that text and Python claims both use."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term
from farcheck.proof.syntax.structures import calculus, chance, vectors

Parameter = Literal["number", "vector", "matrix", "value", "function", "random", "event", "order"]
"""A value is a number, a vector or a matrix. An order is that of a norm, and may be left out."""


class Construct(NamedTuple):
    build: Callable[..., Term]
    takes: tuple[Parameter, ...]
    gives: Literal["number", "statement", "matrix", "like the last argument"] = "number"

    def accepts(self, count: int) -> bool:
        """Whether it can have this many arguments."""
        return len(self.takes) - self.takes.count("order") <= count <= len(self.takes)


CONSTRUCTS = {
    "dot": Construct(vectors.dot, ("vector", "vector")),
    "norm": Construct(vectors.norm, ("value", "order")),
    "softmax": Construct(vectors.softmax, ("vector",), "like the last argument"),
    "logsumexp": Construct(vectors.logsumexp, ("vector",)),
    "transpose": Construct(vectors.transpose, ("matrix",), "matrix"),
    "inv": Construct(vectors.inverse, ("matrix",), "like the last argument"),
    **dict.fromkeys(["trace", "tr"], Construct(partial(Term, "trace"), ("matrix",))),
    "det": Construct(vectors.determinant, ("matrix",)),
    "lambda_min": Construct(vectors.lambda_min, ("matrix",)),
    "lambda_max": Construct(vectors.lambda_max, ("matrix",)),
    "symmetric": Construct(vectors.symmetric, ("matrix",), "statement"),
    "definite": Construct(partial(Term, "matrix_definite"), ("matrix",), "statement"),
    "semidefinite": Construct(partial(Term, "matrix_semidefinite"), ("matrix",), "statement"),
    "eye": Construct(partial(Term, "identity"), ("number",), "matrix"),
    "zeros": Construct(partial(vectors.constant, ZERO), ("number", "number"), "matrix"),
    "ones": Construct(partial(vectors.constant, ONE), ("number", "number"), "matrix"),
    "E": Construct(chance.expectation, ("random",)),
    "Var": Construct(chance.variance, ("random",)),
    "P": Construct(chance.probability, ("event",)),
    "diff": Construct(calculus.diff, ("number", "value"), "like the last argument"),
    "grad": Construct(calculus.gradient, ("function", "value"), "like the last argument"),
    "differentiable": Construct(calculus.differentiable, ("function",), "statement"),
    "convex": Construct(calculus.convex, ("function",), "statement"),
    "increasing": Construct(calculus.increasing, ("function",), "statement"),
    "strongly_convex": Construct(calculus.strongly_convex, ("function", "number"), "statement"),
    "smooth": Construct(calculus.smooth, ("function", "number"), "statement"),
    "lipschitz": Construct(calculus.lipschitz, ("function", "number"), "statement"),
}

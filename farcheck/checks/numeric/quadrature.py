"""Integrals over ℝⁿ by a randomly shifted lattice rule, which copes with jumps and states its own error."""

import math
import operator
from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray
from scipy import special

from farcheck.checks.numeric.environment import Scope, SymbolEnvironment
from farcheck.checks.numeric.tolerance import STANDARD_ERRORS, Truth, is_narrow
from farcheck.proof.kernel.logic.terms import SYMBOLS, Term
from farcheck.proof.syntax.functions import NOTATIONS
from farcheck.support.errors import InputError

MOST_DIMENSIONS = 16
_SHIFTS, _NODES = 16, 2048
_GOLDEN_RATIO = (math.sqrt(5) + 1) / 2
_PRIMES = (2, 3, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47)
_SPREAD = 2.0
"""The scale of the Cauchy distribution."""

_ON_ARRAYS: dict[str, Callable[..., Any]] = {
    **{op: getattr(operator, op) for op in ("neg", "abs", "eq", "ne", "le", "lt", "ge", "gt")},
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: math.prod(parts),
    "div": np.divide,
    **{name: notation.numpy for name, notation in NOTATIONS.items()},
    "sigmoid": special.expit,
    "Phi": special.ndtr,
    "max": np.maximum,
    "min": np.minimum,
    "ite": np.where,
    "and": lambda *parts: reduce(np.logical_and, parts, np.True_),
    "or": lambda *parts: reduce(np.logical_or, parts, np.False_),
    "not": np.logical_not,
    "implies": lambda premise, conclusion: np.logical_or(np.logical_not(premise), conclusion),
    "iff": np.equal,
    "component": lambda points, index: points[:, index],
}
_OVER_RANGES = {"sum": "add", "forall_index": "and"}


@cache
def _rule(dimension: int, normal: bool) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The nodes and their weights.

    For a plain integral the nodes follow a Cauchy distribution, so that they reach into heavy tails.
    """
    steps = [1 / _NODES, _GOLDEN_RATIO, *map(math.sqrt, _PRIMES)]
    shifts = np.random.default_rng(0).random((_SHIFTS, 1, dimension))
    uniform = ((np.arange(_NODES)[:, None] * steps[:dimension] + shifts) % 1).reshape(-1, dimension)
    uniform = np.asfortranarray(uniform)
    if normal:
        return special.ndtri(uniform), np.ones(len(uniform))
    tangents = np.tan(np.pi * (uniform - 0.5))
    return _SPREAD * tangents, (np.pi * _SPREAD * (1 + tangents**2)).prod(1)


def integrate(evaluator: SymbolEnvironment, body: Term, scope: Scope, dimension: int, normal: bool) -> arb:
    """The integral of `body` over ℝⁿ, or if `normal` its mean under the standard normal distribution."""
    if not 1 <= dimension <= MOST_DIMENSIONS:
        return arb.nan()
    nodes, weights = _rule(dimension, normal)
    with np.errstate(all="ignore"):
        values = (_on_nodes(evaluator, body, (*scope, nodes)) * weights).reshape(_SHIFTS, _NODES)
    if not np.isfinite(values).all():
        return arb.nan()
    means = values.mean(1)
    # At a jump in one dimension, all shifts can agree and still be wrong by one node's contribution.
    error = means.std(ddof=1) / math.sqrt(_SHIFTS) + abs(values).max() / values.size
    return arb(float(means.mean()), STANDARD_ERRORS * float(error))


@cache
def outer_binders(term: Term) -> frozenset[int]:
    """The enclosing binders that a term refers to, the innermost being 0."""
    if term.op == "bound":
        return frozenset([term.data])
    inner = frozenset[int]().union(*map(outer_binders, term.args))
    return frozenset(index - 1 for index in inner if index) if term.op == "lambda" else inner


def _on_nodes(evaluator: SymbolEnvironment, term: Term, scope: Scope) -> Any:
    """Evaluate a term at all nodes at once, in floats. Its constant parts are evaluated as balls."""
    if not any(isinstance(scope[-1 - index], np.ndarray) for index in outer_binders(term)):
        value = evaluator.in_scope(term, tuple(None if isinstance(v, np.ndarray) else v for v in scope))
        if isinstance(value, int):
            return value > 0 if isinstance(value, Truth) else value
        # Far from the data, the ball of t contains 0 and so v/t is nan as a ball. In floats it is ∞,
        # which is of use. So a product, quotient or root with a wide ball is evaluated in floats below.
        if is_narrow(value) or term.op not in {"mul", "div", "root"}:
            return np.float64(value)
    if term.op == "bound":
        return scope[-1 - term.data]
    if term.op in _OVER_RANGES:
        size, body = _on_nodes(evaluator, term.args[0], scope), term.args[1].args[0]
        parts = (_on_nodes(evaluator, body, (*scope, index)) for index in range(size))
        return _ON_ARRAYS[_OVER_RANGES[term.op]](*parts)
    if term.op not in {*_ON_ARRAYS, *SYMBOLS, "pow", "root"}:
        raise InputError(f"the numeric check cannot integrate over a {term.op}; move it out of the integral")
    args = [_on_nodes(evaluator, arg, scope) for arg in term.args]
    if term.op in SYMBOLS:
        if (definition := evaluator.definition(term.data, len(args))) is None:
            return evaluator.function(term.data, tuple(args))
        body = definition.function
        for _ in args:
            body = body.args[0]
        return _on_nodes(evaluator, body, tuple(args))
    if term.op in {"pow", "root"}:
        return args[0] ** (term.data if term.op == "pow" else 1 / term.data)
    return _ON_ARRAYS[term.op](*args)

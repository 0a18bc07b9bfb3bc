"""Hypothesis strategies for a claim's plain variables, within the constant bounds that it assumes."""

import math
from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import Term, all_of
from farcheck.proof.kernel.oracles.balls import approximate

_SMALL = st.integers(0, 64).map(lambda n: n / 16)
_SIZES = st.one_of(_SMALL, st.builds(math.ldexp, st.integers(128, 255), st.integers(-27, 2)))
"""Either a multiple of 1/16 up to 4, which often hits ties and kinks, or a number from 2⁻²⁰ to 2¹⁰."""
_NEAR_ZERO = st.integers(1, 20).map(lambda n: 2.0**-n)
_SHARES = st.one_of(st.integers(0, 64).map(lambda n: n / 64), _NEAR_ZERO, _NEAR_ZERO.map(lambda gap: 1 - gap))


def values_of(variable: Term, statement: Statement) -> SearchStrategy[float]:
    """Numbers for a variable, within the constant bounds that the statement's hypotheses put on it."""
    bounds = list(_bounds(variable, all_of(map(lower, statement.hypotheses))))
    low = max((low for low, _ in bounds), default=-math.inf)
    high = min((high for _, high in bounds), default=math.inf)
    if math.isfinite(low) and math.isfinite(high):
        values = _SHARES.map(lambda share: low + (high - low) * share)
    elif math.isfinite(low) or math.isfinite(high):
        values = _SIZES.map(lambda size: low + size if math.isfinite(low) else high - size)
    else:
        values = st.one_of(_SIZES, _SIZES.map(lambda size: 0.0 - size))
    # Round to float32 now, so that the claim and the code get the very same number in either type.
    return values.map(round if variable.op == "integer" else _single)


def _single(value: float) -> float:
    return float(np.float32(value)) if abs(value) < 1e38 else value


def _bounds(variable: Term, hypotheses: Term) -> Iterator[tuple[float, float]]:
    """The interval that each hypothesis of the form `variable ≤ constant`, or the like, allows."""
    for relation in hypotheses.args if hypotheses.op == "and" else [hypotheses]:
        if relation.op in {"lt", "le", "eq"} and variable in relation.args:
            left, right = relation.args
            other = right if left is variable else left
            if not other.names and math.isfinite(bound := approximate(other)):
                below, above = (relation.op == "eq" or side is other for side in (left, right))
                yield bound if below else -math.inf, bound if above else math.inf

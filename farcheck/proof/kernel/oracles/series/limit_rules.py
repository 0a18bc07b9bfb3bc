"""True formulas about one limit, for the solver to combine."""

import math
from collections.abc import Callable, Iterator

from farcheck.proof.kernel.logic.terms import (
    SYMBOLS,
    TRUE,
    Term,
    all_of,
    apply,
    bind,
    eq,
    fresh,
    implies,
    lt,
    negate,
    subterms,
)
from farcheck.proof.kernel.oracles.series.asymptotics import eventually, limits

LIMITS = frozenset({"converges", "diverges", "limit", "eventually"})
_CONTINUOUS = {"add", "mul", "neg", "pow", "root", "exp", "sigmoid", "Phi", "abs", "max", "min"}


def tends(body: Term, value: Term) -> Term:
    """The λ `body` tends to the finite `value`."""
    return all_of([Term("converges", body), eq(Term("limit", body), value)])


def is_elementary(term: Term, variable: Term) -> bool:
    """Whether the variable stays out of unknown functions and binders."""
    opaque = (node for node in subterms(term) if node.op in {"lambda", "component"} | SYMBOLS and node.args)
    return not any(variable.data in node.names for node in opaque)


def limit_facts(atom: Term, holds: Callable[[Term], bool]) -> Iterator[Term]:
    """What the expansion at infinity, or else the algebra of limits, says about `atom`."""
    (body,) = atom.args
    variable = fresh("delta")
    value = apply(body, variable)
    elementary = is_elementary(value, variable)
    if atom.op == "eventually":
        for condition, truth in eventually(value, variable, holds) if elementary else []:
            yield implies(condition, atom if truth else negate(atom))
    elif not elementary:
        yield _algebra(value, variable)
    else:
        converges, diverges = Term("converges", body), Term("diverges", body)
        for condition, limit in limits(value, variable, holds):
            finite = tends(body, limit) if isinstance(limit, Term) else negate(converges)
            yield implies(condition, all_of([finite, diverges if limit == math.inf else negate(diverges)]))


def _algebra(value: Term, variable: Term) -> Term:
    """A continuous function of convergent parts converges to its value at their limits."""
    parts = list(value.args)
    if value.op in {"add", "mul"}:
        # The elementary parts stay together, since δ·(1/δ) has a limit and δ has none.
        plain = [part for part in parts if is_elementary(part, variable)]
        if plain:
            parts = [*(part for part in parts if part not in plain), value.with_args(plain)]
    varying = [bind(variable, part) for part in parts if variable.data in part.names]
    ends = [Term("limit", bind(variable, part)) if variable.data in part.names else part for part in parts]
    if value.op in _CONTINUOUS:
        inside = TRUE
    elif value.op in {"div", "log"}:
        inside = lt(0, ends[0]) if value.op == "log" else negate(eq(ends[1], 0))
    else:
        return TRUE
    premises = all_of([*(Term("converges", part) for part in varying), inside])
    return implies(premises, tends(bind(variable, value), value.with_args(ends)))

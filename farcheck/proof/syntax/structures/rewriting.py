"""Compares and replaces parts of displayed terms, also under binders."""

from functools import lru_cache
from typing import Any

from farcheck.proof.kernel.logic.binders import map_args
from farcheck.proof.kernel.logic.terms import Term


@lru_cache(maxsize=1 << 14)
def nameless(term: Term) -> Term:
    """The term without the names of its bound variables, which do not bear on its meaning."""
    data: Any = "" if term.op == "lambda" else term.data
    return Term(term.op, *map(nameless, term.args), data=data, variable=term.variable) if term.args else term


def replaced(term: Term, old: Term, new: Term) -> Term:
    """The term with `new` for each `old`, also under binders."""
    done = {old: new}

    def walk(node: Term) -> Term:
        if node not in done and old.names <= node.names:
            done[node] = map_args(node, walk)
        return done.get(node, node)

    return walk(term)

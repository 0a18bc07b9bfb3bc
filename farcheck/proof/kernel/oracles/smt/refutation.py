"""The one way in which an answer of Z3 becomes a theorem."""

from functools import lru_cache
from typing import NamedTuple

from farcheck.proof.kernel.logic.plain import plain_tuple
from farcheck.proof.kernel.logic.sealing import Sequent, hypotheses_of, rule
from farcheck.proof.kernel.logic.terms import Term, negate
from farcheck.proof.kernel.logic.theorem import Oracle, Theorem, require
from farcheck.proof.kernel.oracles.smt import solver
from farcheck.proof.kernel.oracles.smt.encoding import Script

_PATIENCE = 50
"""A replay may run on a slower machine, so Z3 gets this many times as long if the recorded
time is too short.
"""


@plain_tuple
class Query(NamedTuple):
    """Can the facts hold and the goal fail? Z3 sees each `hidden` term as a constant of unknown value."""

    goal: Term
    facts: tuple[Term, ...]
    hidden: frozenset[Term]
    strategy: str
    seconds: float


@lru_cache(maxsize=16)
def script_of(query: Query, *laws: Theorem) -> str:
    """The query in SMT-LIB."""
    script = Script(query.hidden)
    for formula in (negate(query.goal), *query.facts, *(law.goal for law in laws)):
        script.add(formula)
    return str(script)


@rule(Oracle.Z3)
def by_z3(query: Query, *laws: Theorem) -> Sequent:
    """The goal follows from the facts and the laws, if Z3 finds them unsatisfiable with its negation."""
    hypotheses, script = hypotheses_of(*laws), script_of(query, *laws)
    reply = solver.check(script, query.strategy, query.seconds)
    if reply.status == "unknown":
        reply = solver.check(script, query.strategy, _PATIENCE * query.seconds)
    require(reply.status == "unsat", "Z3 does not confirm it")
    return hypotheses.union(query.facts), query.goal

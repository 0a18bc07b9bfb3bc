"""The one way in which an expansion becomes a theorem."""

import math
from collections.abc import Iterator

from farcheck.proof.kernel.logic.axioms import LIMITS, tends
from farcheck.proof.kernel.logic.binders import apply, fresh
from farcheck.proof.kernel.logic.plain import require_plain
from farcheck.proof.kernel.logic.sealing import Sequent, rule, seal
from farcheck.proof.kernel.logic.terms import Term, all_of, negate
from farcheck.proof.kernel.logic.theorem import Oracle, Theorem, require
from farcheck.proof.kernel.oracles.series.asymptotics import eventually, limits
from farcheck.proof.kernel.oracles.series.splitting import Adviser


@rule(Oracle.SERIES)
def expansion(atom: Term, affirmed: tuple[Term, ...]) -> Sequent:
    """Under the affirmed formulas, what the expansion at +∞ says about a limit, as `case → result` parts."""
    return affirmed, Term("and", *_cases(atom, affirmed.__contains__))


def advised_expansion(atom: Term, adviser: Adviser) -> Theorem:
    """The same, asking as it goes. The adviser is not trusted: what it affirms becomes a hypothesis."""
    require_plain(atom)
    affirmed: dict[Term, None] = {}

    def ask(question: Term) -> bool:
        if adviser(question):
            affirmed[question] = None
        return question in affirmed

    goal = Term("and", *_cases(atom, ask))
    return seal(expansion.__name__, (atom, tuple(affirmed)), affirmed, goal)


def _cases(atom: Term, adviser: Adviser) -> Iterator[Term]:
    require(atom.op in LIMITS, "a limit is needed")
    (body,), far = atom.args, fresh("delta")
    if atom.op == "eventually":
        for condition, truth in eventually(apply(body, far), far, adviser):
            yield Term("implies", condition, atom if truth else negate(atom))
        return
    converges, diverges = Term("converges", body), Term("diverges", body)
    for condition, limit in limits(apply(body, far), far, adviser):
        finite = tends(body, limit) if isinstance(limit, Term) else negate(converges)
        yield Term(
            "implies", condition, all_of([finite, diverges if limit == math.inf else negate(diverges)])
        )

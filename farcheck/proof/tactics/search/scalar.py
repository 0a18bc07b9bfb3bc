"""Whether quantifier-free facts about real numbers entail a goal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from farcheck.proof.kernel.logic import axioms, laws, rules
from farcheck.proof.kernel.logic.functions import FUNCTIONS
from farcheck.proof.kernel.logic.terms import Term, lift
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.balls import evaluated
from farcheck.proof.kernel.oracles.bisection import bisected
from farcheck.proof.kernel.oracles.field import same_quotient
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.kernel.oracles.smt.refutation import by_z3, script_of
from farcheck.proof.tactics.search.portfolio import Portfolio
from farcheck.proof.tactics.search.scalar_rules import evident
from farcheck.proof.tactics.search.stages import search

_NOTABLE = {
    axioms.monotone.__name__: "the mean value theorem",
    bisected.__name__: "bisection in Arb",
    axioms.limit_order.__name__: "a limit",
}
_BY_ITSELF = {
    rules.assume.__name__: "a known fact",
    evaluated.__name__: "Arb",
    same_quotient.__name__: "algebra",
}


@dataclass(frozen=True)
class Entailment:
    """It is true if the goal was proved."""

    theorem: Theorem | None
    model: Mapping[Term, Term] = field(default_factory=dict)
    """Values of the symbols at which the goal may fail. It is only a candidate."""

    def __bool__(self) -> bool:
        return self.theorem is not None

    @property
    def scripts(self) -> tuple[str, ...]:
        """The SMT-LIB texts that Z3 found unsatisfiable."""
        history = self.theorem.history() if self.theorem else ()
        return tuple(
            dict.fromkeys(script_of(*each.arguments) for each in history if each.rule == by_z3.__name__)
        )

    @property
    def method(self) -> str:
        """One short phrase for readers, which leaves out the routine parts of the proof."""
        if (theorem := self.theorem) is None:
            return ""
        if theorem.rule in _BY_ITSELF:
            return _BY_ITSELF[theorem.rule]
        if theorem.rule == by_z3.__name__:
            return _single_query(theorem)
        used = {each.rule for each in theorem.history()}
        return (
            ", ".join([phrase for rule, phrase in _NOTABLE.items() if rule in used] or ["algebra"])
            + " and Z3"
        )


def _single_query(theorem: Theorem) -> str:
    query, *instances = theorem.arguments
    if any(each.rule == laws.tangent.__name__ for each in instances):
        return "Z3 with tangents of exp"
    terms = visible([query.goal, *query.facts, *(each.goal for each in instances)], set(query.hidden))
    functions = sorted({term.op for term in terms} & FUNCTIONS.keys(), key=str.lower)
    return f"Z3 with basic facts on {', '.join(functions)}" if functions else "Z3, real arithmetic"


def _exact(near: Fraction, *polynomial: Fraction) -> Term:
    """A value of the solver as a term: exact up to square roots, and otherwise a rational nearby."""
    if len(polynomial) != 3:
        return lift(near)
    c, b, a = polynomial
    centre = -b / (2 * a)
    radius = Term("root", lift(centre**2 - c / a), data=2)
    offset = radius if near > centre else -radius
    return offset + centre if centre else offset


def entails(facts: Sequence[Term], goal: Term, effort: int = 2) -> Entailment:
    """Try to show that the goal holds wherever the facts do.

    Effort 0 takes at most about 0.2 CPU seconds and uses signs, monotonicity and evident products.
    Effort 1 takes about 2, and adds tangents and whatever laws the solver's models break.
    Effort 2 takes about 10, and adds the mean value theorem, bisection and limits.
    """
    facts = list(dict.fromkeys(facts))
    if (theorem := evident(facts, goal)) is not None:
        return Entailment(theorem)
    portfolio = Portfolio(facts, goal)
    if (theorem := search(portfolio, effort)) is not None:
        return Entailment(theorem)
    values = portfolio.problem.values.items()
    return Entailment(
        None,
        {atom: _exact(*value) for atom, value in values if atom.op in {"real", "integer"} and not atom.args},
    )

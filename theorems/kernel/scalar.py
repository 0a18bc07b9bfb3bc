"""Whether quantifier-free facts about real numbers entail a goal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from farcheck.theorems.kernel import lemmas
from farcheck.theorems.kernel.balls import decide
from farcheck.theorems.kernel.heuristics.portfolio import Portfolio
from farcheck.theorems.kernel.problem import Problem
from farcheck.theorems.kernel.terms import SYMBOLS, Term, lift


@dataclass(frozen=True)
class Answer:
    proved: bool
    method: str
    """A short phrase for readers."""
    scripts: tuple[str, ...] = ()
    """The SMT-LIB texts that Z3 found unsatisfiable."""
    model: Mapping[Term, Term] = field(default_factory=dict)
    """Values of the symbols at which the goal may fail. It is only a candidate."""

    def __bool__(self) -> bool:
        return self.proved


def _exact(near: Fraction, *polynomial: Fraction) -> Term:
    """A value of the solver as a term: exact up to square roots, and otherwise a rational nearby."""
    if len(polynomial) != 3:
        return lift(near)
    c, b, a = polynomial
    centre = -b / (2 * a)
    radius = Term("root", lift(centre**2 - c / a), data=2)
    offset = radius if near > centre else -radius
    return offset + centre if centre else offset


def _method(problem: Problem) -> str:
    if lemmas.tangent in problem.lemmas.values():
        return "Z3 with tangents of exp"
    ops = sorted({term.op for term in problem.terms} & (lemmas.INCREASING - {"root"}), key=str.lower)
    return f"Z3 with basic facts on {', '.join(ops)}" if ops else "Z3, real arithmetic"


def entails(facts: Sequence[Term], goal: Term, effort: int = 2) -> Answer:
    facts = list(dict.fromkeys(facts))
    if goal in facts:
        return Answer(True, "a known fact")
    if decide(goal):
        return Answer(True, "Arb")
    portfolio = Portfolio(facts, goal)
    any(stage() for stage in [portfolio.quick, portfolio.moderate, portfolio.patient][: effort + 1])
    problem = portfolio.problem
    if problem.refutation is not None:
        return Answer(True, _method(problem), (problem.refutation,))
    values = problem.values.items()
    return Answer(False, "", model={a: _exact(*v) for a, v in values if a.op in SYMBOLS and not a.args})

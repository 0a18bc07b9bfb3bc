"""Whether quantifier-free facts about real numbers entail a goal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from farcheck.proof.kernel.logic.terms import SYMBOLS, Term, lift
from farcheck.proof.kernel.oracles import sequents
from farcheck.proof.tactics.search.portfolio import Portfolio
from farcheck.proof.tactics.search.stages import search

_NOTABLE = ("the mean value theorem", "bisection in Arb", "a limit")


@dataclass(frozen=True)
class Entailment:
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


def _method(methods: frozenset[str]) -> str:
    """One phrase for all the methods of a proof, without its routine ones."""
    if len(methods) == 1:
        return next(iter(methods))
    main = [method for method in _NOTABLE if method in methods] or ["algebra"]
    return f"{', '.join(main)} and Z3"


def entails(facts: Sequence[Term], goal: Term, effort: int = 2) -> Entailment:
    """Try to show that the goal holds wherever the facts do.

    Effort 0 takes at most about 0.2 CPU seconds and uses signs, monotonicity and evident products.
    Effort 1 takes about 2, and adds tangents and whatever lemmas the solver's models break.
    Effort 2 takes about 10, and adds the mean value theorem, bisection and limits.
    """
    facts = list(dict.fromkeys(facts))
    proof, values = sequents.evident(facts, goal), {}
    if proof is None:
        portfolio = Portfolio(facts, goal)
        proof, values = search(portfolio, effort), portfolio.problem.values
    if proof is None:
        return Entailment(
            False, "", model={a: _exact(*v) for a, v in values.items() if a.op in SYMBOLS and not a.args}
        )
    if proof.goal is not goal or not proof.facts <= set(facts):
        raise ValueError("the search proved something else than it was asked")
    return Entailment(True, _method(proof.methods), proof.scripts)

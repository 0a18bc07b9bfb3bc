"""Proves what ball arithmetic decided, with the tactic of the Interval library."""

from contextlib import suppress

from farcheck.proof.kernel.logic.terms import CONNECTIVES, RELATIONS, Term, lt, subterms
from farcheck.proof.kernel.oracles.balls import Evaluation, precision
from farcheck.proof.rocq.arithmetic.deciding import Lead
from farcheck.proof.rocq.replay.quantifiers import Logic
from farcheck.proof.rocq.writing.equations import atoms_of
from farcheck.proof.rocq.writing.notation import NoTranslation

INTERVAL_TACTIC = "interval with"
_OPERATORS = {
    "num",
    "pi",
    "add",
    "mul",
    "neg",
    "div",
    "pow",
    "abs",
    "exp",
    "log",
    "sigmoid",
    "sin",
    "cos",
    "atan",
}
_PRECISIONS = (30, 60, 120, 240, 480)
"""The tactic gets twice the bits with which the kernel's balls decide a relation."""


def _is_known_to_interval(term: Term) -> bool:
    return all(n.op in _OPERATORS or n.op == "bound" or (n.op, n.data) == ("root", 2) for n in subterms(term))


def closed_formula(logic: Logic, goal: Term) -> str:
    """A formula that its parts without symbols settle."""
    with suppress(NoTranslation):
        return logic.arithmetic.prove(goal, [logic.laws.rough_pi()])
    leads = [lead for relation in _relations(goal) if (lead := _separated(logic, *relation.args)) is not None]
    with suppress(NoTranslation):
        return logic.arithmetic.prove(goal, leads)
    return logic.by_laws(goal, leads)


def _relations(formula: Term) -> list[Term]:
    if formula.op in CONNECTIVES:
        return [relation for part in formula.args for relation in _relations(part)]
    return [formula] if formula.op in RELATIONS and not formula.names and atoms_of([formula]) else []


def _separated(logic: Logic, left: Term, right: Term) -> Lead | None:
    """That the difference of two closed terms is positive, in one order or the other."""
    for bits in _PRECISIONS if _is_known_to_interval(left - right) else ():
        for formula in (lt(0, right - left), lt(0, left - right)):
            with precision(bits):
                if Evaluation().truth(formula):
                    tactic = f"unfold sigmoid; {INTERVAL_TACTIC} (i_prec {2 * bits + 20})"
                    return Lead(formula, logic.source.by_tactic(formula, [], tactic).__str__)
    return None


def positive_on_interval(logic: Logic, goal: Term) -> str:
    """A formula ∀x. low ≤ x ≤ high → 0 < t."""
    if not _is_known_to_interval(goal.args[0].args[0].args[1].args[1]):
        raise NoTranslation("the Interval library does not know one of the functions")
    options = "i_bisect x, i_autodiff x, i_prec 100, i_depth 80"
    return logic.source.by_tactic(goal, [], f"intros x H; unfold sigmoid; {INTERVAL_TACTIC} ({options})")

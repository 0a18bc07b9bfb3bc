"""Certify what a statement does at an exact point. This is the only way to a refutation."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.conditions import defined
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import FALSE, TRUE, Term, all_of, apply, fresh, lift, negate, subterms
from farcheck.proof.kernel.oracles.balls import approximate, decide
from farcheck.proof.kernel.oracles.series.asymptotics import eventually, limits
from farcheck.proof.kernel.oracles.series.limit_rules import LIMITS, is_elementary
from farcheck.proof.syntax.claim import Witness
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.tactics.points.grounding import Grounding
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.proving.scalar import entails
from farcheck.proof.tactics.results import Point

_SAMPLES = [Fraction(text) for text in ("1", "2", "1/2", "0", "-1", "10")]


def example(statement: Statement, witness: Witness) -> Point | None:
    """The witness, if the hypotheses are defined and true there."""
    with suppress(GaveUp):
        ground = Grounding(statement.definitions, witness.values)
        hypotheses = [ground(lower(hypothesis)) for hypothesis in statement.hypotheses]
        if all(truth(defined(hypothesis)) and truth(hypothesis) for hypothesis in hypotheses):
            return Point(witness, _display(ground, list(map(convert, witness.show))))
    return None


def counterexample(statement: Statement, witness: Witness, lemmas: Sequence[Statement] = ()) -> Point | None:
    """The witness, if no hypothesis is false there, and the goal is false or something is undefined."""
    with suppress(GaveUp):
        ground = Grounding(statement.definitions, witness.values)
        facts = [_instance(lemma, witness) for lemma in lemmas]
        goal = ground(lower(statement.goal))
        if decide(defined(goal)) and decide(goal):
            return None
        failing = None
        expected = [*((hypothesis, True) for hypothesis in statement.hypotheses), (statement.goal, False)]
        for shown, wanted in expected:
            formula = ground(lower(shown))
            if not wanted and failing is not None:
                break
            inside = truth(defined(formula, tested=wanted), facts)
            if inside is False:
                failing = (
                    _failing([defined(lower(shown)), defined(formula)], ground)
                    if failing is None
                    else failing
                )
            elif inside is None or truth(formula, facts) is not wanted:
                return None
        sides = statement.goal.args if statement.goal.op in {"eq", "ne", "le", "lt", "ge", "gt"} else ()
        shown_here = [*map(convert, witness.show), *(sides if failing is None else ())]
        return Point(witness, _display(ground, shown_here), failing)
    return None


def truth(formula: Term, facts: Sequence[Term] = ()) -> bool | None:
    """Whether a formula without free symbols is true; None if that could not be certified."""
    if (value := decide(formula)) is not None:
        return value
    match formula.op, formula.args:
        case "not", (inner,):
            return None if (value := truth(inner, facts)) is None else not value
        case "implies", (premise, conclusion):
            return truth(Term("or", negate(premise), conclusion), facts)
        case (("and" | "or"), parts) if not facts:
            settled, open_parts = formula.op == "or", False
            for part in parts:
                if (value := truth(part)) is settled:
                    return settled
                open_parts |= value is None
            return None if open_parts else not settled
        case "iff", parts if None not in (values := [truth(part, facts) for part in parts]):
            return values[0] == values[1]
        case "forall_real", (body,) if any(decide(apply(body, lift(x))) is False for x in _SAMPLES):
            return False
    if facts and (value := truth(formula)) is not None:
        return value
    if (computed := _compute_limits(formula)) is not formula and (value := truth(computed)) is not None:
        return value
    context = Context(effort=int(formula.op == "eq"))
    context.assume(all_of(facts))
    for value, goal in ((True, formula), (False, negate(formula))):
        if context.settle(goal, local=facts) is not None:
            return value
    return None


def _compute_limits(term: Term) -> Term:
    """Replace each limit that stands by itself with what its expansion gives."""
    if term.op not in LIMITS:
        waiting = term.op != "lambda" and any(node.op in LIMITS for node in subterms(term))
        return term.with_args(map(_compute_limits, term.args)) if waiting else term
    far = fresh("delta")
    body = apply(term.args[0], far)
    if not is_elementary(body, far):
        return term
    cases = (eventually if term.op == "eventually" else limits)(body, far, lambda f: entails([], f, 0).proved)
    for condition, value in cases:
        if not decide(condition):
            continue
        if term.op == "limit":
            return value if isinstance(value, Term) else term
        outcome = {
            "eventually": value is True,
            "converges": isinstance(value, Term),
            "diverges": value == math.inf,
        }
        return TRUE if outcome[term.op] else FALSE
    return term


def _instance(lemma: Statement, witness: Witness) -> Term:
    ground = Grounding(lemma.definitions, witness.values)
    if example(lemma, Witness(witness.values)) is None:
        raise GaveUp("the witness does not meet the hypotheses of a claim that it cites")
    goal = ground(lower(lemma.goal))
    return all_of([defined(goal), goal])


def _failing(conditions: Sequence[Term], ground: Grounding) -> Term:
    """The first part of these conditions that is false at the point."""
    parts = (part for each in conditions for part in (each.args if each.op == "and" else [each]))
    return next((part for part in parts if truth(ground(part)) is False), conditions[-1])


def _display(ground: Grounding, shown: Sequence[Term]) -> dict[Term, float]:
    values: dict[Term, float] = {}
    for term in shown:
        with suppress(GaveUp, ValueError):
            value = approximate(_compute_limits(ground(lower(term))))
            values |= {term: value} if math.isfinite(value) and term.op != "num" else {}
    return values

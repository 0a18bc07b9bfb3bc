"""Decides formulas that have no free symbols, and gives a theorem for the answer."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from farcheck.proof.kernel.logic import rules
from farcheck.proof.kernel.logic.axioms import LIMITS, is_elementary
from farcheck.proof.kernel.logic.binders import apply, fresh
from farcheck.proof.kernel.logic.budget import GaveUp, OutOfTime
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import FALSE, TRUE, Term, conjuncts, equal, lift, negate
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.balls import decide, evaluated
from farcheck.proof.kernel.oracles.series.limit_rules import advised_expansion
from farcheck.proof.tactics.derived import cut, follows
from farcheck.proof.tactics.proving.automatic import settle
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.search.scalar import entails

_SAMPLES = [lift(Fraction(text)) for text in ("1", "2", "1/2", "0", "-1", "10", "-10", "1000000")]

Decision = tuple[bool, Theorem]
"""A formula's truth value, and a theorem from which that follows by logic alone."""


def decided(formula: Term, facts: Sequence[Theorem] = ()) -> Decision | None:
    """Whether the formula is true, or None if that was not shown. `facts` tell of what cannot be computed."""
    if (value := decide(formula)) is not None:
        return value, evaluated(formula)
    if (decision := _by_parts(formula, facts)) is not None:
        return decision
    if formula.op == "not" or (formula.op in {"and", "or", "implies"} and not facts):
        return None
    if formula.op == "forall" and (steps := _false_instance(formula, depth=2)) is not None:
        return False, follows(negate(formula), *steps)
    if facts and (decision := decided(formula)) is not None:
        return decision
    same = with_limits_computed(formula)
    if same.goal.args[1] is not formula and (decision := decided(same.goal.args[1])) is not None:
        return decision[0], follows(_signed(formula, decision[0]), same, decision[1])
    context = Context(effort=1 if formula.op == "eq" else 0)
    for fact in facts:
        context.learn(fact)
    for value in (True, False):
        if found := settle(context, _signed(formula, value), local=list(context.facts)):
            return value, found.theorem
    return None


def _false_instance(formula: Term, depth: int) -> list[Theorem] | None:
    """The theorems that lead from a formula, under at most `depth` quantifiers, to a false instance."""
    if formula.op != "forall":
        return [evaluated(formula)] if decide(formula) is False else None
    for value in _SAMPLES if depth and formula.args[0].variable is Sort.REAL else ():
        try:
            steps = _false_instance(apply(formula.args[0], value), depth - 1)
        except OutOfTime:
            raise
        except GaveUp:  # A number has grown too large at this sample.
            continue
        if steps is not None:
            return [rules.instantiate(formula, value), *steps]
    return None


def _signed(formula: Term, value: bool) -> Term:
    return formula if value else negate(formula)


def _by_parts(formula: Term, facts: Sequence[Theorem]) -> Decision | None:
    """Decide a connective from its parts, stopping at the first part that settles it."""
    if formula.op not in {"not", "iff"} and (facts or formula.op not in {"and", "or", "implies"}):
        return None
    decisions = []
    for position, part in enumerate(formula.args):
        decisions.append(decision := decided(part, facts))
        settling = formula.op == "or" or (formula.op == "implies" and position == 1)
        if decision is not None and formula.op in {"and", "or", "implies"} and decision[0] is settling:
            value = formula.op != "and"
            return value, follows(_signed(formula, value), decision[1])
    known = [decision for decision in decisions if decision is not None]
    if len(known) < len(decisions):
        return None
    first, last = known[0][0], known[-1][0]
    value = {"not": not first, "iff": first == last, "and": True, "or": False, "implies": False}[formula.op]
    return value, follows(_signed(formula, value), *(theorem for _, theorem in known))


def with_limits_computed(term: Term) -> Theorem:
    """That the term equals itself with each limit that stands by itself replaced by what
    its expansion gives.
    """
    equations = (_computed(atom) for atom in dict.fromkeys(_limits(term)))
    return rules.rewrite(term, *filter(None, equations))


def _limits(term: Term) -> Iterator[Term]:
    seen, waiting = set(), [term]
    while waiting:
        if (node := waiting.pop()) not in seen and node.op != "lambda":
            seen.add(node)
            if node.op in LIMITS:
                yield node
            waiting += node.args


def _computed(atom: Term) -> Theorem | None:
    """An equation that gives the value of a limit, or the truth value of a formula about one."""
    far = fresh("delta")
    if not is_elementary(apply(atom.args[0], far), far):
        return None
    answers: list[Theorem] = []

    def affirm(question: Term) -> bool:
        opened = apply(question.args[0], far) if question.op == "forall" else question
        if (found := entails([], opened, 0).theorem) is not None:
            answers.append(found if opened is question else rules.generalise(question, far, found))
        return found is not None

    expansion = advised_expansion(atom, affirm)
    for condition, result in (case.args for case in expansion.goal.args):
        if decide(condition):
            premises, parts = (cut(expansion, *answers), evaluated(condition)), conjuncts(result)
            if atom.op != "limit":
                return follows(equal(atom, TRUE if atom in parts else FALSE), *premises)
            return next((follows(part, *premises) for part in parts if part.op == "eq"), None)
    return None

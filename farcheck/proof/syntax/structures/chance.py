"""Random variables, as tables over finitely many outcomes of positive probability.

That loses nothing. By Richter's theorem, finitely many integrable functions on any probability space have the
same expectations under some distribution on finitely many of its points, and these can be taken outside any
null set. So a statement with finitely many expectations fails on a finite space if it fails on any.
"""

from collections.abc import Iterable

from farcheck.proof.kernel.logic.binders import apply, bind, fresh
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import Term, conjuncts, eq, ite, le, lt, subterms
from farcheck.support.errors import InputError

OUTCOME, OUTCOMES = Term("integer", data="outcome"), Term("integer", data="outcomes")
WEIGHT = Term("real", OUTCOME, data="probability")
OWN_NAMES = frozenset({OUTCOME.data, OUTCOMES.data, WEIGHT.data})
"""The names that a claim with random variables cannot give to symbols of its own."""


def require_other_names(names: Iterable[str]) -> None:
    """Refuse the author's names in a claim with random variables, if one is that of the space's own."""
    if taken := OWN_NAMES.intersection(names):
        raise InputError(f"The name {min(taken)} is taken in a claim with random variables")


def random(name: str) -> Term:
    return Term("real", OUTCOME, data=name)


def is_variable(term: Term) -> bool:
    """Whether the term is a random variable by itself."""
    return term.op == "real" and term.args == (OUTCOME,)


def is_random(term: Term) -> bool:
    return OUTCOME.data in term.names


def expectation(value: Term) -> Term:
    return Term("sum", OUTCOMES, bind(OUTCOME, WEIGHT * value))


def variance(value: Term) -> Term:
    return expectation((value - expectation(value)) ** 2)


def probability(event: Term) -> Term:
    return expectation(ite(event, 1, 0))


def almost_surely(formula: Term) -> Term:
    return Term("forall_index", OUTCOMES, bind(OUTCOME, formula))


def at_an_outcome(binder: Term) -> Term:
    """The body of a sum or a quantifier over the outcomes."""
    return apply(binder.args[1], OUTCOME)


def closed(formula: Term) -> Term:
    """The formula with each part that is about a random variable said to hold almost surely."""
    if not is_random(formula):
        return formula
    _refuse_two_readings(formula)
    parts = [almost_surely(part) if is_random(part) else part for part in conjuncts(formula)]
    return Term("and", *parts) if len(parts) > 1 else parts[0]


def _refuse_two_readings(formula: Term) -> None:
    """Raise where "almost surely" may be meant of a part of the formula, which would say something else."""
    if formula.sort not in (Sort.FORMULA, Sort.FUNCTION) or not is_random(formula):
        return
    match formula.op, formula.args:
        case "implies", (premise, conclusion) if is_random(premise):
            is_unclear = not all(map(is_random, conjuncts(conclusion)))
        case "iff", sides:
            is_unclear = not all(is_random(part) for part in conjuncts(*sides))
        case "not", (inner,):
            is_unclear = inner.op != "matrix_eq"  # That is how != between vectors is built.
        case _:
            is_unclear = False
    if is_unclear:
        raise InputError(
            "In a premise, an equivalence or a negation, a statement about a random variable may be meant "
            "almost surely, or at one outcome. Make it an assumption, or write it as P[…] = 1"
        )
    for part in dict.fromkeys(formula.args):
        _refuse_two_readings(part)


def stated(term: Term) -> Term:
    """A formula or a value as an author's claim has it. Raises if finite spaces do not settle it."""
    require_finitely_many(term)
    return closed(term) if term.sort is Sort.FORMULA else term


def opened(formula: Term) -> Term:
    """The formula that `closed` was given."""
    if formula.op == "and":
        return Term("and", *map(opened, formula.args))
    return at_an_outcome(formula) if formula.op == "forall_index" and formula.args[0] is OUTCOMES else formula


SPACE = Term(
    "and", le(1, OUTCOMES), almost_surely(lt(0, WEIGHT)), eq(Term("sum", OUTCOMES, bind(OUTCOME, WEIGHT)), 1)
)
"""The hypothesis of every statement with a random variable."""


def random_names(*terms: Term) -> set[str]:
    """The symbols that these terms read at each outcome."""
    binders = (node for node in subterms(*terms) if node.args[:1] == (OUTCOMES,) and len(node.args) == 2)
    return {name for node in binders for name in _read_at(node.args[1], -1)} - OWN_NAMES


def _read_at(term: Term, depth: int) -> set[str]:
    """The symbols whose one argument is the variable of the λ that lies `depth` others away."""
    if term.op == "real" and [(arg.op, arg.data) for arg in term.args] == [("bound", depth)]:
        return {term.data}
    inner = depth + 1 if term.op == "lambda" else depth
    return {name for arg in set(term.args) if len(arg.loose) > inner for name in _read_at(arg, inner)}


def require_finitely_many(term: Term) -> None:
    """Refuse an expectation that varies with something around it that may take infinitely many values.

    Richter's theorem would not apply. Such are a variable without a range, the outcome, and an index whose
    range depends on either.
    """
    endless = {OUTCOME.data: "a random variable"}  # what to call each such variable, by its name
    waiting, seen = [term], set()
    while waiting:
        if (node := waiting.pop()) in seen or OUTCOMES.data not in node.names:
            continue
        seen.add(node)
        is_over_outcomes = node.args[:1] == (OUTCOMES,)
        if is_over_outcomes and node.op == "sum" and (varying := sorted(node.names & endless.keys())):
            raise InputError(
                f"An expectation may not depend on {endless[varying[0]]} where that takes "
                "infinitely many values. State it at the value that you need"
            )
        ends = [arg for arg in node.args if arg.op != "lambda"]
        is_finite = bool(ends) and all(end.names.isdisjoint(endless) for end in ends)
        for part in node.args:
            while part.op == "lambda":
                variable = fresh(part.data, part.variable)
                if is_over_outcomes:
                    endless[variable.data] = endless[OUTCOME.data]
                elif not is_finite or part.variable is not Sort.INTEGER:
                    endless[variable.data] = part.data.partition("#")[0]
                part = apply(part, variable)
            waiting.append(part)

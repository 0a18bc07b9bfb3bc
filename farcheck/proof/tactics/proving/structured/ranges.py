"""Sums over a range that may be cut in two, whole powers, and induction on the upper end of a range."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, partial

from farcheck.proof.kernel.logic import axioms, rules
from farcheck.proof.kernel.logic.binders import apply, bind, fresh, function, replace, substitute
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term, all_of, eq, ite, le, lift, subterms
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.tactics.derived import conclude, cut, follows, instance, needs
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.proving.structured.arithmetic import is_relation
from farcheck.proof.tactics.proving.structured.workspace import Workspace
from farcheck.proof.tactics.search.algebra import normal
from farcheck.proof.tactics.search.scalar import entails

_M, _N = Term("integer", data="m"), Term("integer", data="n")


def _term(index: Term) -> Term:
    return Term("real", index, data="g")


def _total(size: Term, first: Term = ZERO) -> Term:
    return Term("sum", size, function("i", Sort.INTEGER, lambda i: _term(i + first)))


def _split_formula(head: Term, tail: Term) -> Term:
    return eq(_total(head + tail), _total(head) + _total(tail, head))


def _solved(space: Workspace, goal: Term, *premises: Theorem) -> Theorem:
    for premise in premises:
        space.learn(premise)
    if (theorem := space.solve(goal, 2)) is None:
        raise GaveUp("the solver did not confirm how a sum is split")
    return theorem


def _workspace(*assumed: Term) -> Workspace:
    space = Workspace(Context(2), lambda context, goal: None)
    for formula in assumed:
        space.learn(rules.assume(formula))
    return space


@cache
def _last_term() -> Theorem:
    """If 0 ≤ n, a sum of n + 1 terms is that of n, and one more."""
    space = _workspace(le(0, _N))
    without = Term(
        "sum", _N + 1, function("i", Sort.INTEGER, lambda i: _term(i) - ite(eq(i, _N), _term(i), 0))
    )
    axiom = axioms.compare_sums(eq(without, _total(_N)))
    each, index = needs(axiom)[1], Term("integer", data="i")
    shown = entails([le(0, _N)], apply(each.args[1], index)).theorem
    if shown is None:
        raise GaveUp("the solver did not confirm how a sum is split")
    compared = conclude(axiom, rules.generalise(each, index, shown))
    return _solved(space, eq(_total(_N + 1), _total(_N) + _term(_N)), compared)


@cache
def _split() -> Theorem:
    """If 0 ≤ m and 0 ≤ n, a sum of m + n terms is that of the first m, and that of the n others."""
    axiom = axioms.induction(
        Term("forall_index", _N + 1, function("l", Sort.INTEGER, partial(_split_formula, _M)))
    )
    (base, step), level = needs(axiom), Term("integer", data="l")
    premise, conclusion = apply(step.args[1], level).args
    inside = rules.in_range(step, level)
    space = _workspace(le(0, _M), inside, premise)
    shifted = function("i", Sort.INTEGER, lambda i: _term(i + _M))
    longer = []
    for values in ((("n", _M + level),), (("n", level), ("g", shifted))):
        theorem = rules.substitute(_last_term(), values)
        longer.append(cut(theorem, *(_solved(space, each) for each in theorem.hypotheses)))
    successor = rules.generalise(step, level, rules.discharge(_solved(space, conclusion, *longer), premise))
    space = _workspace(le(0, _M), le(0, _N))
    everywhere = conclude(axiom, follows(base, _solved(space, base.args[1])), successor)
    return instance(everywhere, _N, _solved(space, rules.in_range(everywhere.goal, _N)))


def _propose_split(space: Workspace, body: Term, head: Term, tail: Term) -> list[Term]:
    if not space.solve(all_of([le(0, head), le(0, tail)])):
        return []
    theorem = rules.substitute(_split(), (("m", head), ("n", tail), ("g", body)))
    space.propose(theorem.goal, partial(space.meet, theorem))
    return [theorem.goal]


def _is_shifted(term: Term) -> bool:
    return any(arg.op == "add" for part in subterms(term) if part.op == "real" for arg in part.args)


def propose_splits(space: Workspace, goal: Term) -> list[Term]:
    """Cut each sum where another one ends. One whose index is shifted gets a further term at each end."""
    formulas = [goal]
    for fact in filter(is_relation, space.known):
        if not (indices := space.indices_in(fact)) or (len(indices) == 1 and _is_shifted(fact)):
            formulas.append(space.simplified(space.summed_formula(fact, *indices)))
    sums = [part for part in space.parts_of(*formulas) if part.op == "sum" and not space.indices_in(part)]
    sizes, found = list(dict.fromkeys(total.args[0] for total in sums)), []
    for total in sums:
        size, body = total.args
        others = [other for other in sizes if other is not size and "add" in {other.op, size.op}]
        cuts = [(other, size - other) for other in others or sizes if other is not size]
        cuts += [(size - other, other) for other in others]
        if _is_shifted(body):
            cuts += [(size, ONE), (ONE, size)]
        for head, tail in cuts:
            found += _propose_split(space, body, head, tail)
    return found


def _power_of(term: Term, index: Term) -> tuple[Term, Fraction] | None:
    """The base and the exponent, if the term is a multiple of a power of the index plus a constant."""
    varying = [arg for arg in term.args if index.data in arg.names]
    if len(varying) > 1 or term.op not in {"add", "mul", "div", "pow", "root"}:
        return (term, Fraction(1)) if term is index else None
    if (inner := _power_of(varying[0], index)) is None:
        return None
    base, exponent = inner
    if term.op == "add":
        return (term, exponent) if base is varying[0] else None
    by = {
        "pow": term.data,
        "root": Fraction(1, term.data or 1),
        "div": 1 if varying[0] is term.args[0] else -1,
    }
    return base, exponent * by.get(term.op, 1)


def _primitives(summand: Term, index: Term) -> Iterator[Term]:
    """Terms whose steps may bound the summand: the sum of a geometric series, or an integral of a power."""
    for part in subterms(summand):
        if part.op == "whole_power" and index.data in part.args[1].names - part.args[0].names:
            yield from (summand / (ratio - 1) for ratio in (part.args[0], ONE / part.args[0]))
    if (power := _power_of(summand, index)) is not None and power[1] < 0:
        base, exponent = power
        integral = normal(summand * base) * (
            Term("log", base) if exponent == -1 else lift(1 / (exponent + 1))
        )
        yield from (replace(integral, {index: index - shift}) for shift in (0, Fraction(1, 2)))


def propose_closed_forms(space: Workspace, parts: Sequence[Term]) -> None:
    """Compare each term of a sum with a step of a primitive. The steps cancel but for the ends."""
    for total in (part for part in parts if part.op == "sum" and not space.indices_in(part)):
        index, summand = space.opened(total)
        for primitive in _primitives(summand, index) if index.data in summand.names else ():
            step = substitute(primitive, {index.data: index + 1}) - primitive
            learn_powers(space, space.parts_of(step))
            for relation in filter(space.is_plausible, [le(summand, step), le(step, summand)]):
                space.propose_summed(relation, partial(space.solve, relation, 2), [index])
                for cut_at in ((total.args[0], ONE), (ONE, total.args[0])):
                    for formula in _propose_split(space, bind(index, primitive), *cut_at):
                        learn_powers(space, space.parts_of(space.simplified(formula)))


def learn_powers(space: Workspace, parts: Sequence[Term]) -> None:
    for power in (part for part in parts if part.op == "whole_power"):
        base, exponent = power.args
        for each in (exponent, exponent - 1):
            for part in axioms.power_rules(base, each).goal.args[: 3 if each is exponent else 2]:
                space.learn(follows(part, axioms.power_rules(base, each)))


def upper_ends(goal: Term) -> list[Term]:
    """The whole numbers on which induction may work: those in a range, an exponent or an argument."""
    places = []
    for part in subterms(goal):
        if part.op == "sum" and part.args[0].args:  # A vector's length is a plain symbol.
            places.append(part.args[0])
        elif part.op == "whole_power" or (part.op == "real" and part.args):
            places.append(part.args[-1])
    found = (each for each in subterms(*places) if each.op == "integer" and not each.args)
    return [each for each in found if "#" not in each.data]


def by_induction(space: Workspace, goal: Term, end: Term) -> Theorem | None:
    """Prove the goal with each value up to `end` in its place. The hypotheses stay as they are."""
    for first in map(lift, (0, 1, 2, 3, 4, 5)):
        if not space.solve(le(first, end)):
            return None
        level = fresh("l", Sort.INTEGER)
        claim = bind(level, substitute(goal, {end.data: level + first}))
        axiom = axioms.induction(Term("forall_index", end - first + 1, claim))
        base, step = needs(axiom)
        if (start := space.show(base)) and (successor := space.show(step)):
            everywhere, last = conclude(axiom, start, successor), end - first
            inside = space.solve(rules.in_range(everywhere.goal, last))
            return inside and space.restated(instance(everywhere, last, inside), goal)
    return None

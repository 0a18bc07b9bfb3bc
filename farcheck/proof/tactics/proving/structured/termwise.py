"""Inequalities between the terms of sums, which are then added up.

These are multiples of the facts at one index, tangents and chords of the functions that occur, and what is
left of the goal's own terms once some hypotheses are subtracted.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, product

from farcheck.proof.kernel.logic.binders import apply, fresh, replace, substitute
from farcheck.proof.kernel.logic.budget import unless_given_up
from farcheck.proof.kernel.logic.derivative import derivative
from farcheck.proof.kernel.logic.functions import FUNCTIONS
from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term, eq, le, lift, product_of, sum_of
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.field import Field, generators
from farcheck.proof.kernel.oracles.sums.ordering import digest
from farcheck.proof.tactics.derived import follows
from farcheck.proof.tactics.proving.structured import arithmetic
from farcheck.proof.tactics.proving.structured.arithmetic import gap, is_relation, monomials, product_formula
from farcheck.proof.tactics.proving.structured.vectors import weights
from farcheck.proof.tactics.proving.structured.workspace import Derivation, Workspace
from farcheck.proof.tactics.search.algebra import normal
from farcheck.proof.tactics.search.sampling import unknowns

MOST_FACTS = 10
_MULTIPLIERS = [Fraction(text) for text in ("0", "1", "-1", "2", "-2", "1/2", "-1/2")]


def _facts_at(space: Workspace, index: Term) -> list[Theorem]:
    """The known relations between real numbers that have this free index and no other."""
    return [
        theorem
        for fact, theorem in space.known.items()
        if is_relation(fact)
        and space.indices_in(fact) == [index]
        and any(each.args for each in unknowns(fact))
    ][-MOST_FACTS:]


def propose_weighted(
    space: Workspace, relation: Term, derive: Derivation, signs: Sequence[Theorem | None]
) -> None:
    """Add up a relation at a free index under each weight."""

    def weighted(sign: Theorem) -> Theorem | None:
        theorem = derive()
        return theorem and arithmetic.product(sign, follows(relation, theorem))

    for sign in signs:
        if sign is None:
            space.propose_summed(relation, derive)
        else:
            space.propose_summed(product_formula(sign.goal, relation), partial(weighted, sign))


def propose_facts(space: Workspace, index: Term) -> None:
    """The facts at an index, and the products of two, added up under each weight."""
    facts, signs = _facts_at(space, index), weights(space, index)
    for fact in facts:
        propose_weighted(space, fact.goal, partial(follows, fact.goal, fact), signs)
    bounds = [fact for fact in facts if fact.goal.op != "eq" and fact not in signs]
    bounds = [fact for fact in bounds if not any(each.op == "sum" for each in unknowns(fact.goal))]
    for first, second in combinations(bounds[:6], 2):
        formula = product_formula(first.goal, second.goal)
        propose_weighted(space, formula, partial(arithmetic.product, first, second), signs)


def _bounds(space: Workspace, index: Term, entry: Term) -> Iterator[Term]:
    """What the facts compare an entry with, the same at every index."""
    for fact in _facts_at(space, index):
        summands = monomials(gap(fact.goal))
        varying = [(k, parts) for k, parts in summands if any(index.data in part.names for part in parts)]
        if [parts for _, parts in varying] == [[entry]]:
            yield space.simplified(entry - gap(fact.goal) / varying[0][0])


def _tangent(curve: Term, inner: Term, at: Term) -> Term | None:
    """The tangent of a function of `inner`."""
    variable = fresh("u")
    with unless_given_up():
        value = replace(curve, {inner: variable})
        return substitute(value + derivative(value, variable) * (inner - variable), {variable.data: at})
    return None


def _lines(space: Workspace, index: Term, curve: Term, weight: Term) -> Iterator[Term | None]:
    """Simpler terms that may lie below or above a function of the entries at an index."""
    entries = [each for each in unknowns(curve) if index.data in each.names]
    varying = [arg for arg in curve.args if index.data in arg.names and curve.op != "ite"]
    mass = space.sum_over(weight, index)
    for inner in dict.fromkeys(
        [*(varying if len(varying) == 1 else []), *(entries if len(entries) == 1 else [])]
    ):
        if inner is not curve and curve.op != "ite":
            yield _tangent(
                curve, inner, space.simplified(space.sum_over(normal(weight * inner), index) / mass)
            )
    if curve.op == "abs":
        yield from (varying[0], -varying[0])
    if curve.op in {"max", "min"}:
        yield from curve.args
    if curve.op == "ite" and curve.args[0].op in {"le", "lt"}:  # These give Markov's inequality.
        ratio = curve.args[0].args[1] / curve.args[0].args[0]
        yield from (ratio, ratio**2)
    if curve.op == "log":  # The tangent in 1/u gives the log-sum inequality.
        mean = space.simplified(mass / space.sum_over(normal(weight / varying[0]), index))
        yield from (Term("log", at) + 1 - at / varying[0] for at in (mean, ONE))
        yield varying[0] - 1
    if len(entries) == 1:
        ends = list(dict.fromkeys(_bounds(space, index, entries[0])))
        values = [replace(curve, {entries[0]: end}) for end in ends]
        yield from values
        for (a, at_a), (b, at_b) in combinations(zip(ends, values, strict=True), 2):
            yield at_a + (at_b - at_a) * (entries[0] - a) / (b - a)


def propose_lines(space: Workspace, parts: Sequence[Term]) -> None:
    """Compare each function in a summand with its tangent at the mean, its chords and its extremes."""
    for total in (part for part in parts if part.op == "sum"):
        index, summand = space.opened(total)
        if space.indices_in(summand) != [index]:
            continue
        whole = [*summand.args] if summand.op == "mul" else [summand]
        whole = [
            part ** whole.count(part) if whole.count(part) > 1 else part for part in dict.fromkeys(whole)
        ]
        for curve in whole:
            is_curved = curve.op in {"abs", "root", "div", "max", "min", "pow", "ite", *FUNCTIONS}
            if is_curved and index.data in curve.names:
                weight = product_of([part for part in whole if part is not curve])
                with unless_given_up():
                    _compare(space, index, curve, weight)


def _compare(space: Workspace, index: Term, curve: Term, weight: Term) -> None:
    for line in _lines(space, index, curve, weight):
        for relation in () if line is None else (le(line, curve), le(curve, line)):
            if space.is_plausible(relation):
                scaled = le(0, normal(weight * gap(relation)))
                space.propose_summed(scaled, partial(_scaled, space, relation, weight, scaled))


def _scaled(space: Workspace, relation: Term, weight: Term, wanted: Term) -> Theorem | None:
    """The relation times a weight, with fractions cancelled."""
    sign = space.solve(le(0, weight))
    if sign is None or (theorem := space.solve(relation, 2)) is None:
        return None
    return space.cancelled(arithmetic.product(sign, theorem), wanted)


def propose_cancellations(space: Workspace, goal: Term) -> None:
    """A sum whose terms have a factor and its reciprocal equals the sum without them."""
    for total in sorted(space.sums_in_use(goal), key=digest):
        if space.indices_in(total):
            continue
        indices, entries = space.network([total])
        kept = list(entries)
        for entry in entries:
            if entry.op == "div" and entry.args[0] is ONE and entry.args[1] in kept:
                kept.remove(entry)
                kept.remove(entry.args[1])
        if kept != entries:
            same = eq(product_of(entries), product_of(kept))
            space.propose_summed(same, partial(space.solve, same), indices)


def _opened(space: Workspace, value: Term, index: Term, choice: int) -> tuple[Term, Term]:
    """A summand and a constant that add up to the value. Of a product of sums, `choice` picks one to open."""
    numbers, summands, constants = Field(generators(value)), [], []
    top, bottom = numbers.quotient(value)
    size = space.free_indices[index]
    for coefficient, parts in monomials(numbers.term(top)):
        sums = [part for part in parts if part.op == "sum" and space.context.normal(part.args[0]) is size]
        if sums:
            parts.remove(chosen := sums[choice % len(sums)])
            summands.append(product_of([lift(coefficient), *parts, apply(chosen.args[1], index)]))
        else:
            constants.append(product_of([lift(coefficient), *parts]))
    below = numbers.term(bottom)
    return (
        (sum_of(summands), sum_of(constants))
        if below is ONE
        else (sum_of(summands) / below, sum_of(constants) / below)
    )


def _remainders(space: Workspace, goal: Term, hypotheses: Sequence[Term], index: Term) -> Iterator[Term]:
    """Summands whose sum is the goal's gap, less multiples of the gaps of the hypotheses."""
    opened = [(each.op, *_opened(space, gap(each), index, 0)) for each in hypotheses]
    opened = [each for each in opened if each[1] is not ZERO][:3]
    size = space.free_indices[index]
    shares = [summand / -constant for op, summand, constant in opened if op == "eq" and constant is not ZERO]
    shares.append(ONE / size)
    for summand, constant in dict.fromkeys(_opened(space, gap(goal), index, choice) for choice in (0, -1)):
        if summand is ZERO:
            continue
        choices = [
            [
                *(lift(k) for k in _MULTIPLIERS if op == "eq" or k >= 0),
                *([constant / own] if ZERO not in (own, constant) else []),
            ]
            for op, _, own in opened
        ]
        for multipliers in islice(
            sorted(product(*choices), key=lambda row: sum(k is not ZERO for k in row)), 60
        ):
            used = [(k, each) for k, each in zip(multipliers, opened, strict=True) if k is not ZERO]
            rest = sum_of([summand, *(-k * each[1] for k, each in used)])
            left = normal(sum_of([constant, *(-k * each[2] for k, each in used)]))
            yield from (
                [rest]
                if left is ZERO
                else [*(rest + left * share for share in shares), *([] if used else [rest])]
            )


def _normalisations(space: Workspace, goal: Term) -> Iterator[Term]:
    """For each sum under a logarithm, that its terms add up to 1 once they are divided by it."""
    for part in generators(gap(goal)):
        if part.op == "log" and (total := part.args[0]).op == "sum":
            index, summand = space.opened(total)
            yield eq(space.sum_over(summand / total, index), 1)


def propose_remainders(space: Workspace, goal: Term, hypotheses: Sequence[Term]) -> None:
    """The goal term by term, less multiples of the hypotheses."""
    sums = [part for part in generators(gap(goal)) if part.op == "sum"]
    hypotheses = [*_normalisations(space, goal), *hypotheses]
    op = "eq" if goal.op == "eq" else "le"
    for index in dict.fromkeys(space.index(total.args[0], goal) for total in sums):
        with unless_given_up():
            relations = (Term(op, ZERO, each) for each in _remainders(space, goal, hypotheses, index))
            for likely in islice(filter(space.is_plausible, relations), 2):
                for relation in dict.fromkeys([goal.with_args(likely.args), likely]):
                    space.propose_summed(relation, partial(space.solve, relation, 2), [index])


def by_rows(space: Workspace, goal: Term) -> bool:
    """Learn the goal term by term, where the terms are made of sums and weights. Say whether that worked."""
    sums = [part for part in generators(gap(goal)) if part.op == "sum"]
    for index in dict.fromkeys(space.index(total.args[0], goal) for total in sums):
        signs = {each.goal.args[1] for each in weights(space, index) if each}
        for summand, _ in dict.fromkeys(_opened(space, gap(goal), index, choice) for choice in (0, -1)):
            varying = [part for part in unknowns(summand) if index.data in part.names and part not in signs]
            is_nested = varying and all(part.op in {"sum", "minimum"} for part in varying)
            if is_nested and (theorem := space.show(le(0, summand))):
                space.learn(space.summed(theorem, index))
                return True
    return False

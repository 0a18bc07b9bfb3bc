"""Uses equations between vectors and between matrices inside the sums that occur.

A product of sums is a network: some entries, joined by the indices that are summed over. Where one summand of
an equation is part of a network, the equation times the rest of that network is added up.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from farcheck.proof.kernel.logic.binders import apply, fresh, substitute
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ZERO, Term, eq, product_of
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.smt.encoding import visible
from farcheck.proof.tactics.derived import instance
from farcheck.proof.tactics.proving.structured.arithmetic import (
    factors,
    gap,
    is_relation,
    monomials,
    multiple,
)
from farcheck.proof.tactics.proving.structured.workspace import Workspace

MOST_EQUATIONS = 160
MOST_ENTRIES = 8
"""A larger network is left alone."""

_FAMILIES = {"real", "inverse", "gradient", "component"}

Places = dict[Term, Term]


class Pattern(NamedTuple):
    """One summand of an equation, in its quantified variables and the indices of its own sums."""

    equation: Theorem
    variables: list[Term]
    inner: list[Term]
    entries: list[Term]
    is_largest: bool = True
    """Whether no other summand of the equation has more entries."""


def _only_says_symmetric(space: Workspace, equation: Term, variables: Sequence[Term]) -> bool:
    """Such an equation fits everywhere and seldom helps. The normal form uses it for a single matrix."""
    if len(variables) != 2:
        return False
    mirrored = substitute(gap(equation), {a.data: b for a, b in permutations(variables)})
    return space.context.normal(gap(equation) + mirrored) is ZERO


def _patterns(space: Workspace, equation: Theorem) -> list[Pattern]:
    variables, body, found, most = [], equation.goal, [], 0
    while body.op == "forall_index":
        variables.append(fresh("i", Sort.INTEGER))
        body = apply(body.args[1], variables[-1])
    if body.op != "eq" or _only_says_symmetric(space, body, variables):
        return []
    for _, parts in monomials(gap(body)):
        waiting, inner, entries = (
            [part for part in parts if any(x.data in part.names for x in variables)],
            [],
            [],
        )
        for part in waiting:  # The list grows as it is read.
            if part.op == "sum":
                inner.append(fresh("k", Sort.INTEGER))
                waiting += factors(apply(part.args[1], inner[-1]))
            else:
                entries.append(part)
        most = max(most, len(entries))
        is_family = all(entry.op in _FAMILIES for entry in entries)
        if variables and is_family and all(any(x in entry.args for entry in entries) for x in variables):
            found.append(Pattern(equation, variables, inner, entries))
    return [pattern._replace(is_largest=len(pattern.entries) == most) for pattern in found]


def _unified(pattern: Term, entry: Term, places: Places, unknown: Sequence[Term]) -> Places | None:
    if (pattern.op, pattern.data, len(pattern.args)) != (entry.op, entry.data, len(entry.args)):
        return None
    places = dict(places)
    for own, other in zip(pattern.args, entry.args, strict=True):
        if (places.setdefault(own, other) if own in unknown else own) is not other:
            return None
    return places


def _matches(
    space: Workspace, pattern: Pattern, wanted: Sequence[Term], entries: list[Term], places: Places
) -> Iterator[tuple[Places, list[Term]]]:
    """Each way to find the wanted entries among these, with the entries that are left."""
    if not wanted:
        yield places, entries
        return
    for position, entry in enumerate(entries):
        forms = [entry]
        if len(entry.args) >= 2 and entry.op in {"real", "inverse"} and entry.data == wanted[0].data:
            mirrored = entry.with_args([*entry.args[:-2], *entry.args[:-3:-1]])
            forms += [mirrored] if space.context.normal(mirrored) is space.context.normal(entry) else []
        for form in forms:
            if (more := _unified(wanted[0], form, places, [*pattern.variables, *pattern.inner])) is not None:
                yield from _matches(
                    space, pattern, wanted[1:], entries[:position] + entries[position + 1 :], more
                )


def propose_multiple(
    space: Workspace, equation: Theorem, values: Sequence[Term], factor: Term, over: Sequence[Term]
) -> None:
    """A quantified equation at these values, times a factor, and summed over some free indices."""
    body = equation.goal
    for value in values:
        body = apply(body.args[1], value)

    def derive() -> Theorem | None:
        theorem = equation
        for value in values:
            if (inside := space.inside(value, theorem.goal.args[0])) is None:
                return None
            theorem = instance(theorem, value, inside)
        return multiple(theorem, factor)

    space.propose_summed(eq(0, factor * gap(body)), derive, over)


def _products(formulas: Iterable[Term]) -> Iterator[tuple[Term, ...]]:
    """The products of entries and sums that occur, and each sum by itself."""
    for formula in formulas:
        for _, parts in monomials(gap(formula)) if is_relation(formula) else ():
            yield tuple(part for part in parts if part.op in {"sum", *_FAMILIES} and part.args)
        yield from ((part,) for part in visible([formula], set()) if part.op == "sum")


def propose_equations(space: Workspace, goal: Term) -> None:
    """Go on with the sums that each new equation brings in. Only those of the goal and the facts may grow."""
    patterns = [pattern for equation in space.universal.values() for pattern in _patterns(space, equation)]
    if not patterns:
        return
    formulas = [goal, *(each for each in (*space.known, *space.candidates) if not space.indices_in(each))]
    waiting, count = list(dict.fromkeys(_products(formulas))), len(space.candidates)
    seen, given = set(waiting), set(_products([goal, *space.known]))
    for parts in waiting:  # The list grows as it is read.
        indices, entries = space.network(parts)
        before = len(space.candidates)
        if before > count + MOST_EQUATIONS:
            return
        usable = [each for each in patterns if each.is_largest or parts in given]
        for pattern in usable if len(entries) <= MOST_ENTRIES else ():
            for places, rest in _matches(space, pattern, pattern.entries, entries, {}):
                inner, values = (
                    [places.get(each) for each in pattern.inner],
                    [places[each] for each in pattern.variables],
                )
                outside = {name for term in (*rest, *values) for name in term.names}
                if len(set(inner)) == len(inner) and all(
                    each in indices and each.data not in outside for each in inner
                ):
                    over = [index for index in indices if index not in inner]
                    propose_multiple(space, pattern.equation, values, product_of(rest), over)
        new = [each for each in dict.fromkeys(_products(list(space.candidates)[before:])) if each not in seen]
        seen.update(new)
        waiting += new

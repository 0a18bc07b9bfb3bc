"""Proves |a| ≤ b for each sign of a, and other relations between the squares or exponentials of the sides."""

from farcheck.proof.kernel.logic.terms import Term, le, lift, product_of, sum_of
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.tactics.proving.structured.arithmetic import gap, is_relation, monomials, squared
from farcheck.proof.tactics.proving.structured.combination import by_combination
from farcheck.proof.tactics.proving.structured.workspace import Workspace
from farcheck.proof.tactics.search.sampling import unknowns


def _has_root_as_factor(term: Term) -> bool:
    is_product = term.op in {"mul", "div"}
    return any(map(_has_root_as_factor, term.args)) if is_product else term.op == "root" and term.data == 2


def _exponentials(relation: Term) -> Term | None:
    """For a relation in normal form between logarithms of sums, the one between their exponentials."""
    sides: tuple[list[Term], list[Term]] = [], []
    rest, summands = [], monomials(gap(relation))
    for coefficient, parts in summands:
        is_log = [part.op for part in parts] == ["log"] and abs(coefficient) == 1
        if is_log and any(each.op == "sum" for each in unknowns(parts[0])):
            sides[coefficient > 0].append(parts[0].args[0])
        else:
            rest.append(product_of([lift(coefficient), *parts]))
    if not all(sides):
        return None
    return relation.with_args([product_of(sides[0]), product_of([Term("exp", sum_of(rest)), *sides[1]])])


def _in_other_words(space: Workspace, goal: Term) -> list[Term]:
    """Formulas that together give the goal. There may be none."""
    left, right = goal.args
    if left.op == "abs" and goal.op != "eq":
        return [goal.with_args([side, right]) for side in (left.args[0], -left.args[0])]
    if any(map(_has_root_as_factor, goal.args)):
        return [
            *(le(0, side) for side in goal.args[goal.op != "eq" :]),
            goal.with_args(map(squared, goal.args)),
        ]
    simple = space.simplified(goal)
    found = _exponentials(simple) if is_relation(simple) else None
    return [] if found is None else [found]


def by_other_words(space: Workspace, goal: Term) -> Theorem | None:
    """Prove a relation by way of a simpler one."""
    for formula in (wanted := _in_other_words(space, goal)):
        if (theorem := space.show(formula)) is None:
            return None
        space.learn(theorem)
    return (by_combination(space, goal, is_linear=True) or space.solve(goal, 1)) if wanted else None

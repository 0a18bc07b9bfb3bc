"""What follows at single places: instances of quantified facts, extrema, and the signs and terms of sums."""

from collections.abc import Iterator, Sequence

from farcheck.proof.kernel.logic import axioms, rules
from farcheck.proof.kernel.logic.binders import apply, fresh
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import SYMBOLS, ZERO, Term, eq, le, lt, subterms
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.tactics.derived import conclude, follows, instance
from farcheck.proof.tactics.proving.structured.arithmetic import factors, law
from farcheck.proof.tactics.proving.structured.workspace import Workspace
from farcheck.proof.tactics.search.sampling import unknowns

MOST_INSTANCES = 200


def name_extrema(space: Workspace, parts: Sequence[Term]) -> None:
    """Learn that each minimum is at most every term, and name an index at which it is taken."""
    for least in dict.fromkeys(space.simplified(part) for part in parts if part.op == "minimum"):
        if least.op == "minimum":
            axiom = axioms.minimum(least)
            space.learn(follows(axiom.goal.args[0], axiom))
            has_a_term, taken = axiom.goal.args[1].args
            if not space.indices_in(least) and (premise := space.solve(has_a_term)):
                space.obtain(follows(taken, axiom, premise))


def places(space: Workspace, size: Term, parts: Sequence[Term]) -> list[Term]:
    """The indices that are known to lie below this size, and those at which a family is read."""
    fixed = [index for index in space.context.fixed if space.context.size_above(index) is size]
    read = (arg for part in parts if part.op in SYMBOLS for arg in part.args if arg.sort is Sort.INTEGER)
    others = (each for each in dict.fromkeys(map(space.simplified, read)) if not space.indices_in(each))
    return [
        *fixed,
        *(each for each in others if space.context.size_above(each) is None and space.inside(each, size)),
    ]


def _matches(universal: Term, uses: Sequence[Term], space: Workspace) -> Iterator[Term]:
    """The values at which a quantified formula speaks of one of these uses of a family or a function."""
    variable = fresh("x", universal.args[-1].variable)
    for pattern in subterms(apply(universal.args[-1], variable)):
        for place, argument in enumerate(pattern.args if pattern.op in SYMBOLS else ()):
            if variable.data not in argument.names or argument.loose or argument.sort is Sort.POINT:
                continue
            if variable.data not in (offset := space.context.normal(argument - variable)).names:
                alike = (
                    use for use in uses if use.data == pattern.data and len(use.args) == len(pattern.args)
                )
                yield from (space.context.normal(use.args[place] - offset) for use in alike)


def instantiate(space: Workspace, parts: Sequence[Term], points: Sequence[Term]) -> None:
    """Learn each quantified fact at the indices of its range, and wherever it speaks of these parts."""
    uses = [part for part in parts if part.op in SYMBOLS and part.args]
    done: set[tuple[Term, Term]] = set()
    waiting = list(space.universal)
    for universal in waiting:  # The list grows as it is read.
        body, size = universal.args[-1], universal.args[0]
        values = list(points) if body.variable is Sort.POINT else list(_matches(universal, uses, space))
        ranged = [
            index
            for index in (*space.free_indices, *space.context.fixed)
            if space.context.size_above(index) is size
        ]
        if body.variable is Sort.REAL and not values:
            values = [part for part in parts if part.op == "real" and not part.args]
        for value in dict.fromkeys([*ranged, *values]):
            has_other_range = universal.op == "forall_index" and space.context.size_above(value) not in (
                None,
                size,
            )
            if value.sort.fits(body.variable) and not has_other_range and len(done) < MOST_INSTANCES:
                done.add((universal, value))
                space.learn(_instance(space, space.universal[universal], value))
        waiting += [each for each in space.universal if each not in waiting]


def _instance(space: Workspace, universal: Theorem, value: Term) -> Theorem:
    if universal.goal.op == "forall":
        return instance(universal, value)
    if inside := space.inside(value, universal.goal.args[0]):
        return instance(universal, value, inside)
    return conclude(rules.instantiate(universal.goal, value), universal)


def _is_square(term: Term) -> bool:
    return (term.op == "pow" and term.data == 2) or (term.op == "mul" and term.args == term.args[:1] * 2)


def sign_of(space: Workspace, value: Term) -> Theorem | None:
    """That a term is positive, or else not negative."""
    if _is_square(value):
        square = "a^2" if value.op == "pow" else "a*a"
        return law(f"0 <= {square}", a=value.args[0])
    if value.op == "mul" and len(value.args) == 2 and _is_square(value.args[1]):
        first, second = (sign_of(space, each) for each in value.args)
        if first and second:
            a, b = value.args
            return law(
                f"Implies(0 {'<' if first.goal.op == 'lt' else '<='} a and 0 <= b, 0 <= a*b)",
                first,
                second,
                a=a,
                b=b,
            )
    if not space.is_plausible(le(0, value)):
        return None
    may_vanish = any(part.op in {"abs", "pow", "ite"} for part in factors(value))
    return (not may_vanish and space.solve(lt(0, value))) or space.solve(le(0, value))


def learn_signs(space: Workspace, parts: Sequence[Term]) -> None:
    """Learn the sign of each sum whose terms have one, and that no such term exceeds its sum."""
    for total in (part for part in parts if part.op == "sum"):
        index, summand = space.opened(total)
        if (sign := sign_of(space, summand)) is None:
            continue
        space.learn(space.summed(sign, index))
        if sign.goal.op == "lt":
            space.learn(sign)
        size = space.free_indices[index]
        for place in places(space, size, parts):
            space.learn(_at_most_the_sum(space, sign, index, place))
        if _is_square(summand) and not space.indices_in(total):
            _learn_if_zero(space, total, sign)
        if _may_normalise(total):
            other = space.index(size, total, index, *space.indices_in(total))
            space.learn(_at_most_the_sum(space, rules.substitute(sign, ((index.data, other),)), other, index))


def _learn_if_zero(space: Workspace, total: Term, sign: Theorem) -> None:
    """If a hypothesis makes a sum of squares 0, learn that each of its terms is."""
    simple, (index, summand) = space.simplified(total), space.opened(total)
    equations = (fact for fact in space.known if fact.op in {"eq", "le"} and fact.args[1] is ZERO)
    if any(simple in unknowns(fact) for fact in equations) and space.solve(le(total, 0)):
        other = space.index(total.args[0], total, index)
        space.learn(_at_most_the_sum(space, rules.substitute(sign, ((index.data, other),)), other, index))
        if vanishes := space.solve(eq(summand.args[0], 0)):
            space.learn_everywhere(vanishes)


def _may_normalise(total: Term) -> bool:
    """Whether the sum may turn up in a claim about one of its own terms, as a normalising sum does."""
    summand = total.args[1].args[0]
    is_inner_product = _is_square(summand) or (summand.op == "mul" and any(map(_is_square, summand.args)))
    return not is_inner_product


def _at_most_the_sum(space: Workspace, sign: Theorem, index: Term, place: Term) -> Theorem:
    """From the sign of a summand at a free index, that its value at one place is at most the sum."""
    summand, rule = sign.goal.args[1], "0 < s" if sign.goal.op == "lt" else "0 <= s"
    alone = law(f"Implies({rule}, (s if a = b else 0) <= s)", sign, s=summand, a=index, b=place)
    return space.summed(alone, index)

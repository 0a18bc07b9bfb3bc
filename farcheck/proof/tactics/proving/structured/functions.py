"""The inequalities of convex, smooth and Lipschitz functions, at the points that occur."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, permutations

from farcheck.proof.kernel.logic import axioms, rules
from farcheck.proof.kernel.logic.binders import apply, bind, fresh, function
from farcheck.proof.kernel.logic.sorts import FUNCTION_CLASSES, Sort
from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term, conjuncts, eq
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.tactics.derived import conclude, follows, instance, needs
from farcheck.proof.tactics.proving.structured import textbook
from farcheck.proof.tactics.proving.structured.arithmetic import is_relation
from farcheck.proof.tactics.proving.structured.workspace import Workspace

MOST_POINTS = 5


def _point(size: Term, coordinates: Term) -> Term:
    return Term("point_of", size, coordinates)


def _constant(value: Term) -> Term:
    return function("i", Sort.INTEGER, lambda _: value)


def points(space: Workspace, parts: Sequence[Term], function_of_a_point: Term | None = None) -> list[Term]:
    """The points at which functions are read. For a function of one number, each number is such a point."""
    found = [part for part in parts if part.op == "point_of"]
    if function_of_a_point is not None:
        (use,) = function_of_a_point.args
        own = [part for part in parts if part.op == "real" and part.data == use.data and len(part.args) == 1]
        slopes = (part.args[2] for part in parts if part.op == "gradient" and use.data in part.args[1].names)
        found = [*(each.args[0] for each in own), *slopes]
        found = [each if each.sort is Sort.POINT else _point(ONE, _constant(each)) for each in found]
    return list({space.simplified(each): each for each in found if each.op == "point_of"}.values())


def _gradient_steps(space: Workspace, smooth: Term, starts: Sequence[Term]) -> list[Term]:
    """The points x − ∇f(x)/L, at which a hypothesis about all points is of most use."""
    size, body, bound = smooth.args

    def step(start: Term) -> Term:
        return _point(
            size,
            function(
                "i",
                Sort.INTEGER,
                lambda i: apply(start.args[1], i) - Term("gradient", size, body, start, i) / bound,
            ),
        )

    return [step(start) for start in starts]


def learn_classes(space: Workspace, parts: Sequence[Term]) -> list[Term]:
    """Learn the inequalities between each two points. Return the formulas that were learnt."""
    context = space.context
    learnt: list[Term] = []
    classes = [fact for fact in context.facts if fact.op in FUNCTION_CLASSES]
    for fact in classes:
        size, body, *constant = fact.args
        alike = {each.op: each for each in classes if each.args[1].names == body.names}
        at = points(space, parts, body)[:MOST_POINTS]
        if "smooth" in alike and any(each.op == "forall" for each in space.universal):
            sloped = [part.args[2] for part in parts if part.op == "gradient"]
            at += _gradient_steps(space, alike["smooth"], list(dict.fromkeys(sloped))[:2])
        has_slopes = not alike.keys().isdisjoint({"smooth", "differentiable"})
        names = {
            "convex": ["gradient-inequality"] if has_slopes else [],
            "smooth": ["smooth", *(["smooth-convex"] if "convex" in alike else [])],
            "lipschitz": ["lipschitz"],
        }.get(fact.op, [])
        pairs = list(permutations(at, 2)) or [(each, each) for each in at or [_point(size, _constant(ZERO))]]
        for name in names:
            for x, y in pairs:
                values = {"n": size, "f": body, "c": constant[0], "x": x.args[1], "y": y.args[1]}
                if name == "smooth-convex":
                    values["m"] = alike["convex"].args[2]
                learnt += _offer(space, textbook.instance(name, **values), has_slopes)
        if fact.op == "convex" and not has_slopes:
            for x in (each for each in at if not space.indices_in(each)):
                learnt += _subgradient(space, fact, x, [each for each in at if each is not x])
    return learnt


def _offer(space: Workspace, theorem: Theorem, has_slopes: bool) -> Iterator[Term]:
    """Make each relation of a fact a candidate, so that the verdict lists the fact only if it is used."""
    for part in conjuncts(theorem.goal):
        guard, relation = part.args if part.op == "implies" else (None, part)
        if is_relation(relation) and (guard is None or has_slopes):
            proof = theorem if guard is None else follows(relation, theorem, rules.assume(guard))
            space.propose_everywhere(relation, partial(space.meet, proof))
            yield relation


def _subgradient(space: Workspace, convex: Term, at: Term, others: Sequence[Term]) -> Iterator[Term]:
    size, body, modulus = convex.args
    if existence := space.meet(textbook.instance("subgradient", n=size, f=body, c=modulus, x=at.args[1])):
        space.context.obtain(existence)
        everywhere = space.context.proofs[space.context.facts[-1]]
        space.context.facts.pop()
        for other in others:
            theorem = instance(everywhere, other)
            space.propose_everywhere(theorem.goal, partial(follows, theorem.goal, theorem))
            yield theorem.goal


def is_differentiable(space: Workspace, goal: Term) -> Theorem | None:
    """A smooth function is."""
    for fact in space.context.facts:
        if fact.op == "smooth" and fact.args[1].names == goal.args[1].names:
            zero = _constant(ZERO)
            theorem = space.meet(
                textbook.instance("smooth", n=fact.args[0], f=fact.args[1], c=fact.args[2], x=zero, y=zero)
            )
            return theorem and space.restated(follows(conjuncts(theorem.goal)[0], theorem), goal)
    return None


def learn_equal_points(space: Workspace, parts: Sequence[Term]) -> None:
    """A function and its gradient have the same values at two points that the hypotheses make equal."""
    for first, second in combinations(points(space, parts)[:MOST_POINTS], 2):
        if first.args[0] is not second.args[0] or space.indices_in(first) or space.indices_in(second):
            continue
        index = space.index(first.args[0])
        same = eq(apply(first.args[1], index), apply(second.args[1], index))
        is_likely = space.free_indices[index] is first.args[0] and space.is_plausible(same)
        if is_likely and (proof := space.solve(same)):
            for use in (part for part in parts if part.op in {"real", "gradient"}):
                place = fresh("p", Sort.POINT)
                body = use.with_args(place if arg in (first, second) else arg for arg in use.args)
                if body is not use:
                    axiom = axioms.same_point(bind(place, body), first, second)
                    space.learn_everywhere(conclude(axiom, rules.generalise(needs(axiom)[0], index, proof)))

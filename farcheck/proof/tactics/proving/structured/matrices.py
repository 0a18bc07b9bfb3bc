"""What the textbook says of the inverses, eigenvalues and definite matrices that occur."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

from farcheck.proof.kernel.logic import axioms, rules
from farcheck.proof.kernel.logic.binders import apply, bind, function
from farcheck.proof.kernel.logic.lowering import lower, symmetric
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, TRUE, Term, eq, ite, subterms
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.syntax.structures.vectors import matrix_symbol
from farcheck.proof.tactics.derived import conclude, follows
from farcheck.proof.tactics.proving.context import Context
from farcheck.proof.tactics.proving.structured import textbook
from farcheck.proof.tactics.proving.structured.arithmetic import gap
from farcheck.proof.tactics.proving.structured.equations import propose_multiple
from farcheck.proof.tactics.proving.structured.vectors import Vectors
from farcheck.proof.tactics.proving.structured.workspace import Show, Workspace
from farcheck.proof.tactics.search.sampling import unknowns

DEFINITENESS = frozenset({"definite", "semidefinite"})
_NO_VECTOR = function("i", Sort.INTEGER, lambda _: ONE)


def cells_of(cell: Callable[[Term, Term], Term]) -> Term:
    return function("i", Sort.INTEGER, lambda i: function("j", Sort.INTEGER, lambda j: cell(i, j)))


IDENTITY = cells_of(lambda i, j: ite(eq(i, j), 1, 0))


def square_matrices(space: Workspace, parts: Sequence[Term], *ops: str) -> list[tuple[Term, Term]]:
    """The size and the entries of each different matrix that one of these operators takes."""
    found: dict[Term, tuple[Term, Term]] = {}
    for part in subterms(*parts):
        if part.op in ops and not any(arg.loose or space.indices_in(arg) for arg in part.args[:2]):
            found.setdefault(
                space.context.normal(Term("determinant", *part.args[:2])), (part.args[0], part.args[1])
            )
    return list(found.values())


def _learn(space: Workspace, theorem: Theorem | None) -> None:
    """Add to the context, since normal forms use what is definite."""
    if theorem is not None:
        space.context.learn(theorem)


def untried(space: Workspace, terms: Sequence[Term], question: str, *ops: str) -> Iterator[tuple[Term, Term]]:
    """The matrices under these operators, of which this question has not been asked in the context."""
    context = space.context
    for size, cells in square_matrices(space, terms, *ops):
        if (key := (question, context.normal(Term("determinant", size, cells)))) not in context.explained:
            context.explained |= {key}
            yield size, cells


def _may_be_symmetric(space: Workspace, claim: Term) -> bool:
    """Whether the normal form makes the matrix symmetric, or a fact speaks of a matrix like it."""
    (size, cells), facts = claim.args, space.context.facts
    has_alike = any(fact.op in DEFINITENESS and fact.args[1].names == cells.names for fact in facts)
    i = space.index(size)
    j = space.index(size, i)
    return has_alike or space.context.normal(eq(apply(cells, i, j), apply(cells, j, i))) is TRUE


def prepare(space: Workspace, terms: Sequence[Term]) -> None:
    """Add to the context what holds of each inverse and eigenvalue. This must come before any simplifying."""
    context = space.context
    for size, cells in untried(space, terms, "definite", "inverse", "determinant"):
        claim = Term("definite", size, cells)
        if _may_be_symmetric(space, claim) and (theorem := space.show(claim)):
            _learn(space, theorem)
            _learn(space, space.meet(textbook.instance("definite", n=size, A=cells)))
    for size, cells in untried(space, terms, "inverse", "inverse"):
        theorem = textbook.instance("inverse", n=size, A=cells)
        if context.normal(theorem.goal.args[0]) is not TRUE:
            _learn(space, space.meet(theorem))
    for size, cells in untried(space, terms, "eigenvector", "eigenvalue"):
        if existence := space.meet(textbook.instance("largest-eigenvalue", n=size, A=cells)):
            context.obtain(existence)
    for fact in [fact for fact in context.facts if fact.op in DEFINITENESS]:
        weak = [axioms.definite_is_semidefinite(*fact.args)] if fact.op == "definite" else []
        if context.normal(symmetric(fact)) is not TRUE and symmetric(fact) not in context.proofs:
            _learn(
                space,
                follows(
                    symmetric(fact), context.proofs[fact], *weak, axioms.semidefinite_is_symmetric(*fact.args)
                ),
            )


def forget_others(context: Context, goal: Term) -> None:
    """If the goal says that a matrix is definite or invertible, leave out the facts that only slow it down.

    They speak of an inverse that is not in it, or of an eigenvalue of an unrelated matrix.
    """
    subject = goal.args[0].args[0] if goal.op == "not" and goal.args[0].op == "eq" else goal
    if subject.op not in {"determinant", *DEFINITENESS}:
        return
    own = {part.args[1] for part in subterms(subject) if part.op == "inverse"}

    def is_other(part: Term) -> bool:
        if part.op == "eigenvalue":
            return part.args[1].names.isdisjoint(subject.args[1].names - subject.args[0].names)
        return part.op == "inverse" and part.args[1] not in own

    context.facts = [fact for fact in context.facts if not any(map(is_other, subterms(fact)))]


def semidefinite(space: Workspace) -> list[Theorem]:
    context = space.context
    return list(
        {
            context.normal(fact): context.proofs[fact] for fact in context.facts if fact.op in DEFINITENESS
        }.values()
    )


def propose_traces(space: Workspace, groups: Sequence[Vectors], used: set[Term]) -> None:
    """The trace of a product of two semidefinite matrices is not negative. `used` are the sums that occur."""
    known = [(space.context.normal(each.goal.args[0]), each.goal.args[1]) for each in semidefinite(space)]
    pairs = [(size, a, b) for (size, a), (other, b) in combinations(known, 2) if size is other]
    for size, a in known:
        pairs.append((size, a, IDENTITY))
        index = space.index(size)
        trace = space.simplified(space.sum_over(apply(a, index, index), index))
        if used.issuperset(each for each in unknowns(trace) if each.op == "sum"):
            vectors = (u for group in groups if group.indices == (index,) for u in group.all)
            pairs += [
                (size, a, _across(size, bind(index, u))) for u in vectors if u.op in {"real", "component"}
            ]
    for size, a, b in pairs:
        theorem = textbook.instance("trace-of-product", n=size, A=a, B=b)
        if not used.isdisjoint(unknowns(space.simplified(theorem.goal))):
            space.propose(theorem.goal, partial(space.meet, theorem))


def _across(size: Term, vector: Term) -> Term:
    """The matrix ‖u‖²I − uuᵀ, which is semidefinite."""
    length = Term("sum", size, function("k", Sort.INTEGER, lambda k: apply(vector, k) ** 2))
    return cells_of(lambda i, j: length * ite(eq(i, j), 1, 0) - apply(vector, i) * apply(vector, j))


def by_quadratic_form(context: Context, goal: Term, show: Show) -> Theorem | None:
    """Prove that a matrix is definite or semidefinite, from the sign of its form at a new vector."""
    size, cells = goal.args
    prepare(Workspace(context, show), [goal])
    if theorem := context.by_normal_form(goal):
        return theorem
    if goal.op == "semidefinite" and (definite := context.by_normal_form(Term("definite", size, cells))):
        return conclude(axioms.definite_is_semidefinite(size, cells), definite)
    claim = Term(f"matrix_{goal.op}", Term("matrix", size, size, cells))
    vector = matrix_symbol(context.new_variable(_NO_VECTOR).data, size)
    weak, strict = axioms.quadratic_form(claim, vector)
    mirrored = show(context, symmetric(lower(claim)))
    sign = mirrored and show(context, lower(strict if goal.op == "definite" else weak))
    if not (mirrored and sign):
        return None
    theorem = conclude(axioms.definite_by_form(claim, vector, sign), mirrored)
    return follows(goal, context.normalised(theorem), context.normal_equation(goal))


def cleared_of_inverses(space: Workspace, goal: Term) -> Iterator[None]:
    """Show an equation between entries with both sides multiplied by a matrix whose inverse stands in it.

    Each time that works, this proposes the equations that lead back to the goal, and yields.
    """
    context = space.context
    if any(question == "cleared" for question, _ in context.explained):
        return
    context.explained |= {("cleared", goal)}
    inverses = square_matrices(space, [goal], "inverse")
    for size, cells in sorted(inverses, key=lambda each: -len(list(subterms(each[1]))))[:2]:
        normal = context.normal(size)
        for place in [
            each for each in context.fixed if context.size_above(each) is normal and each.data in goal.names
        ][:1]:
            difference, k = bind(place, gap(goal)), space.index(normal)
            row = space.index(normal, k)
            cleared = space.show(eq(space.sum_over(apply(cells, row, k) * apply(difference, k), k), 0))
            inverse = cleared and space.meet(textbook.instance("inverse", n=normal, A=cells))
            if cleared and inverse:
                everywhere = rules.generalise(
                    Term("forall_index", normal, bind(row, cleared.goal)), row, cleared
                )
                left_inverse = follows(inverse.goal.args[1], inverse)
                propose_multiple(space, everywhere, [row], Term("inverse", size, cells, place, row), [row])
                propose_multiple(space, left_inverse, [place, k], apply(difference, k), [k])
                yield

"""The textbook's rules for determinants, at the matrices, vectors and numbers in those that occur."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from farcheck.proof.kernel.logic.binders import apply, bind
from farcheck.proof.kernel.logic.terms import ONE, Term, conjuncts
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.tactics.proving.structured import textbook
from farcheck.proof.tactics.proving.structured.arithmetic import is_relation
from farcheck.proof.tactics.proving.structured.matrices import IDENTITY, cells_of, square_matrices, untried
from farcheck.proof.tactics.proving.structured.workspace import Workspace


def _matrix_of(entry: Term) -> Term:
    return cells_of(lambda i, j: entry.with_args([*entry.args[:-2], i, j]))


def _is_square_entry(space: Workspace, part: Term, size: Term) -> bool:
    is_entry = part.op == "inverse" or (part.op == "real" and len(part.args) == 2)
    return is_entry and all(space.context.size_above(each) is size for each in part.args[-2:])


def _instances(space: Workspace, size: Term, cells: Term) -> Iterator[Theorem]:
    row = space.index(size)
    inner = space.parts_of(apply(cells, row, space.index(size, row)))
    found = dict.fromkeys(_matrix_of(each) for each in inner if _is_square_entry(space, each, size))
    matrices = list(found)[:3] or [IDENTITY]
    numbers = [each for each in inner if each.op in {"real", "num", "div"} and not space.indices_in(each)][:3]
    entries = (each for each in inner if each.op == "real" and len(each.args) == 1)
    vectors = [bind(each.args[0], each) for each in entries if each.args[0] in space.free_indices][:2]
    identity = [Term("determinant", size, IDENTITY)]
    needs_inverse = vectors and not found and any(untried(space, identity, "inverse", "determinant"))
    if needs_inverse and (inverse := space.meet(textbook.instance("inverse", n=size, A=IDENTITY))):
        space.learn(inverse)
    for a in matrices:
        yield textbook.instance("inverse", n=size, A=a)
        is_definite = space.context.by_normal_form(Term("definite", size, a))
        if is_definite and (positive := space.meet(textbook.instance("definite", n=size, A=a))):
            space.learn(positive)
        for b, c in [*product(matrices, [ONE]), *product([a], numbers)]:
            yield textbook.instance("determinant", n=size, A=a, B=b, c=c)
    for a, x, y in product(dict.fromkeys([matrices[0], IDENTITY]), vectors, vectors):
        yield textbook.instance("rank-one-update", n=size, A=a, x=x, y=y)


def propose_rules(space: Workspace, terms: Sequence[Term]) -> None:
    for size, cells in square_matrices(space, terms, "determinant"):
        for theorem in _instances(space, space.context.normal(size), cells):
            for part in conjuncts(theorem.goal):
                if is_relation(part):
                    space.propose(part, partial(space.meet, theorem))

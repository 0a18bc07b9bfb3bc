"""Finds the vectors and the inner products that a goal and its hypotheses speak of.

A vector is a term in one free index, and a matrix one in two.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from farcheck.proof.kernel.logic.binders import substitute
from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term, eq, ite, product_of
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.syntax.structures import chance
from farcheck.proof.tactics.proving.structured.arithmetic import factors, monomials
from farcheck.proof.tactics.proving.structured.instances import places
from farcheck.proof.tactics.proving.structured.squares import InnerProduct
from farcheck.proof.tactics.proving.structured.workspace import Workspace
from farcheck.proof.tactics.search.sampling import unknowns

MOST_VECTORS = 14
_ENTRIES = {"real", "gradient", "inverse", "component"}


def weights(space: Workspace, index: Term) -> list[Theorem | None]:
    """That each of some families is not negative at a free index. None stands for equal weights."""
    bounds = (fact for fact in space.known if fact.op in {"le", "lt"} and fact.args[0] is ZERO)
    signs = {
        fact.args[1]: space.known[fact]
        for fact in bounds
        if fact.args[1].op == "real" and fact.args[1].args == (index,)
    }
    own = signs.get(chance.WEIGHT.with_args([index]))
    return [own] if own and space.free_indices[index] is chance.OUTCOMES else [None, *signs.values()]


def _distinct(space: Workspace, vectors: Iterable[Term]) -> list[Term]:
    """The simplified vectors, without zeros and without constant multiples of earlier ones."""
    found: dict[frozenset[object], Term] = {}
    for vector in map(space.simplified, vectors):
        if summands := monomials(vector):
            found.setdefault(frozenset((k / summands[0][0], *parts) for k, parts in summands), vector)
    return list(found.values())


def _written(space: Workspace, parts: Sequence[Term]) -> Iterator[Term]:
    """The factors of the summands, and the entries of the points, as they are written."""
    for part in parts:
        if part.op in {"sum", "point_of"}:
            summand = space.opened(part)[1]
            for each in summand.args if summand.op in {"mul", "pow"} else [summand]:
                if each.op == "pow" and each.data % 2 == 0:
                    yield each.args[0] ** (each.data // 2)
                yield from [each] if each.op != "mul" else [each, *each.args]


def _halves(space: Workspace, total: Term, count: int) -> Iterator[Term]:
    """The parts into which a sum in normal form falls when this many of its indices are held fixed."""
    indices, entries = space.network([total])
    for held in combinations(indices, count) if len(indices) > count else ():
        groups: list[tuple[set[str], list[Term]]] = []
        for entry in entries:
            links = {index.data for index in indices if index not in held} & entry.names
            joined = [group for group in groups if group[0] & links]
            groups = [group for group in groups if not group[0] & links]
            groups.append(
                (links.union(*(own for own, _ in joined)), [entry, *(x for _, xs in joined for x in xs)])
            )
        for links, group in groups if len(groups) > 1 else ():
            yield space.sum_over(product_of(group), *(index for index in indices if index.data in links))


def _is_sum_of_entries(space: Workspace, total: Term) -> bool:
    """Whether a sum is an inner product with a vector of ones, perhaps under a weight."""
    index, summand = space.opened(total)
    signs = {each.goal.args[1] for each in weights(space, index) if each}
    return len([part for part in factors(summand) if index.data in part.names and part not in signs]) <= 1


class Vectors:
    """The vectors at one free index, or the matrices at two."""

    def __init__(self, space: Workspace, parts: Sequence[Term], indices: tuple[Term, ...]) -> None:
        self.space, self.indices = space, indices
        self.sizes = [space.free_indices[index] for index in indices]
        sums = [part for part in parts if part.op == "sum" and not space.indices_in(part)]
        entries = self._ours(part for part in parts if part.op in _ENTRIES)
        halves = (
            half
            for each in sums
            if each is space.simplified(each)
            for half in _halves(space, each, len(indices))
        )
        found = [*entries, *self._ours(_written(space, parts)), *self._ours(halves)]
        further = (
            self._further_vectors(parts, entries) if len(indices) == 1 else self._further_matrices(found)
        )
        self.all = _distinct(space, [*found, *further])[:MOST_VECTORS]

    def _ours(self, terms: Iterable[Term]) -> list[Term]:
        """Those terms that have free indices of our sizes, written in our indices."""
        found = []
        for term in dict.fromkeys(terms):
            own = self.space.indices_in(term)
            is_weighted = any(each.data == chance.WEIGHT.data for each in unknowns(term))
            for order in dict.fromkeys([tuple(own), tuple(own[::-1])]):
                if [self.space.free_indices[each] for each in order] == self.sizes and not is_weighted:
                    renaming = {old.data: new for old, new in zip(order, self.indices, strict=True)}
                    found.append(substitute(term, renaming))
        return found

    def _further_vectors(self, parts: Sequence[Term], entries: Sequence[Term]) -> Iterator[Term]:
        """Differences of points and of gradients, the vector of ones, and unit vectors."""
        space, (index,), (size,) = self.space, self.indices, self.sizes
        points = self._ours(space.opened(part)[1] for part in parts if part.op == "point_of")
        for group in (points, [each for each in entries if each.op == "gradient"]):
            yield from (a - b for a, b in combinations(_distinct(space, group), 2))
        sums = (part for part in parts if part.op == "sum" and space.context.normal(part.args[0]) is size)
        if any(_is_sum_of_entries(space, total) for total in sums):
            yield ONE
        if any(part.op == "real" and len(part.args) == 2 for part in parts):
            yield from (ite(eq(index, place), 1, 0) for place in places(space, size, parts))

    def _further_matrices(self, found: Sequence[Term]) -> list[Term]:
        return [ite(eq(*self.indices), 1, 0)] if found and self.sizes[0] is self.sizes[1] else []

    @property
    def basis(self) -> list[Term]:
        """The products of which the vectors are combinations."""
        summands = (parts for vector in self.all for _, parts in monomials(vector))
        varying = ([part for part in parts if self.space.indices_in(part)] for parts in summands)
        return _distinct(self.space, map(product_of, varying))

    def inner_products(self, matrices: Sequence[Theorem]) -> list[InnerProduct]:
        """Each of `matrices` says that one is semidefinite."""
        space, indices = self.space, self.indices
        if len(indices) > 1:
            return [InnerProduct(space, indices, self.all)]
        fitting = (each for each in matrices if space.context.normal(each.goal.args[0]) is self.sizes[0])
        return [
            *(InnerProduct(space, indices, self.all, each) for each in weights(space, indices[0])),
            *(InnerProduct(space, indices, self.all, matrix=each) for each in fitting),
        ]


def find_vectors(space: Workspace, parts: Sequence[Term]) -> list[Vectors]:
    """The vectors of each length that occurs. If there are none of their own, the matrices of each shape."""
    sizes = [
        *space.free_indices.values(),
        *(size for size in space.context.fixed.values() if size is not None),
    ]
    ranges: list[tuple[Term, ...]] = [
        (space.index(size),) for size in dict.fromkeys(map(space.context.normal, sizes))
    ]
    entries = [space.indices_in(part) for part in parts if part.op in _ENTRIES and part.args]
    if not any(part.op == "real" and len(part.args) == 1 and space.indices_in(part) for part in parts):
        shapes = dict.fromkeys(
            tuple(space.free_indices[each] for each in own) for own in entries if len(own) == 2
        )
        ranges += [(row := space.index(rows), space.index(columns, row)) for rows, columns in shapes]
    return [group for indices in ranges if (group := Vectors(space, parts, indices)).all]

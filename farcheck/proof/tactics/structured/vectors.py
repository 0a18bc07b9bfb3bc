"""Finds the vectors and the inner products that a goal and its hypotheses speak of."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from farcheck.proof.kernel.logic.binders import apply, bind, function, substitute
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term, eq, ite, product_of
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.syntax.structures import chance
from farcheck.proof.tactics.structured.arithmetic import factors, monomials
from farcheck.proof.tactics.structured.instances import places
from farcheck.proof.tactics.structured.squares import InnerProduct
from farcheck.proof.tactics.structured.workspace import Workspace

MOST_VECTORS = 12
_ENTRIES = {"real", "gradient", "inverse", "component"}


def weights(space: Workspace, index: Term) -> list[Theorem | None]:
    """The families that are not negative at a free index. None stands for equal weights."""
    signs = {
        fact.args[1]: theorem
        for fact, theorem in space.known.items()
        if fact.op in {"le", "lt"}
        and fact.args[0] is ZERO
        and fact.args[1].op == "real"
        and fact.args[1].args == (index,)
    }
    own = signs.get(chance.WEIGHT.with_args([index]))
    return [own] if own and space.free_indices[index] is chance.OUTCOMES else [None, *signs.values()]


def _distinct(space: Workspace, vectors: Iterable[Term]) -> list[Term]:
    """The simplified vectors, without zeros and without constant multiples of earlier ones."""
    found: dict[frozenset[object], Term] = {}
    for vector in map(space.simplified, vectors):
        if summands := monomials(vector):
            key = frozenset((k / summands[0][0], *parts) for k, parts in summands)
            found.setdefault(key, vector)
    return list(found.values())


def _renamed(space: Workspace, term: Term, indices: Sequence[Term]) -> Term | None:
    """The term in these indices, if it has as many free ones, of the same sizes."""
    own = space.indices_in(term)
    if [space.free_indices[each] for each in own] != [space.free_indices[each] for each in indices]:
        return None
    return substitute(term, {old.data: new for old, new in zip(own, indices, strict=True)})


def _written(space: Workspace, parts: Sequence[Term]) -> Iterator[Term]:
    """The factors of the summands, and the entries of the points, as they are written."""
    for part in parts:
        if part.op in {"sum", "point_of"}:
            summand = space.opened(part)[1]
            yield from summand.args if summand.op in {"mul", "pow"} else [summand]
            yield from factors(summand)


def _varying(space: Workspace, vectors: Iterable[Term]) -> list[Term]:
    """The products of which these vectors are combinations."""
    summands = (parts for vector in vectors for _, parts in monomials(vector))
    return _distinct(
        space, (product_of([part for part in parts if space.indices_in(part)]) for parts in summands)
    )


class Vectors:
    """The vectors at one free index, or the matrices at two."""

    def __init__(self, space: Workspace, parts: Sequence[Term], indices: tuple[Term, ...]) -> None:
        self.space, self.indices = space, indices

        def ours(terms: Iterable[Term]) -> list[Term]:
            renamed = (_renamed(space, term, indices) for term in terms if space.indices_in(term))
            return [
                term for term in renamed if term is not None and chance.WEIGHT.data not in _own_names(term)
            ]

        entries = ours(part for part in parts if part.op in _ENTRIES)
        written, size = ours(_written(space, parts)), space.free_indices[indices[0]]
        if len(indices) == 1:
            slopes = [each for each in entries if each.op == "gradient"]
            points = ours(space.opened(part)[1] for part in parts if part.op == "point_of")
            more = [a - b for group in (points, slopes) for a, b in combinations(_distinct(space, group), 2)]
            is_summed_alone = any(
                _is_linear(space, part)
                for part in parts
                if part.op == "sum" and space.context.normal(part.args[0]) is size
            )
            more += [ONE] if is_summed_alone else []
            if any(part.op == "real" and len(part.args) == 2 for part in parts):
                more += [ite(eq(indices[0], place), 1, 0) for place in places(space, size, parts)]
        elif size is space.free_indices[indices[1]]:
            swap = {a.data: b for a, b in (indices, indices[::-1])}
            more = [*(substitute(each, swap) for each in entries), ite(eq(*indices), 1, 0)]
        else:
            more = []
        self.all = _distinct(space, [*entries, *written, *more])[:MOST_VECTORS] if entries or written else []

    def with_images(self, matrices: Sequence[Term]) -> None:
        """Add what these square matrices, each a λ of a row and a column, make of the plain vectors."""
        (i,), size = self.indices, self.space.free_indices[self.indices[0]]

        def image(cells: Term, vector: Term) -> Term:
            return Term(
                "sum",
                size,
                function("j", Sort.INTEGER, lambda j: apply(cells, i, j) * apply(bind(i, vector), j)),
            )

        plain = [each for each in self.all if each.op in _ENTRIES]
        images = [image(cells, vector) for cells in matrices for vector in plain]
        self.all = _distinct(self.space, [*self.all, *images])[:MOST_VECTORS]

    @property
    def basis(self) -> list[Term]:
        return _varying(self.space, self.all)

    def inner_products(self, matrices: Sequence[Theorem]) -> list[InnerProduct]:
        """`matrices` say that each is semidefinite."""
        if len(self.indices) > 1:
            return [InnerProduct(self.space, self.indices, self.all)]
        size = self.space.free_indices[self.indices[0]]
        found = [
            InnerProduct(self.space, self.indices, self.all, each)
            for each in weights(self.space, self.indices[0])
        ]
        fitting = (each for each in matrices if self.space.context.normal(each.goal.args[0]) is size)
        return [*found, *(InnerProduct(self.space, self.indices, self.all, matrix=each) for each in fitting)]


def _own_names(term: Term) -> set[str]:
    """The symbols outside sums."""
    return (
        set()
        if term.op == "sum"
        else {
            *([term.data] if term.op == "real" else []),
            *(name for arg in term.args for name in _own_names(arg)),
        }
    )


def _is_linear(space: Workspace, total: Term) -> bool:
    """Whether a sum is an inner product with a vector of ones, perhaps under a weight."""
    index, summand = space.opened(total)
    signs = {each.goal.args[1] for each in weights(space, index) if each}
    return len([part for part in factors(summand) if index.data in part.names and part not in signs]) <= 1

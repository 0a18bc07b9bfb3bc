"""Squares are not negative: under each inner product, for the vectors that occur and combinations of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, combinations_with_replacement

from farcheck.proof.kernel.logic import axioms, rules
from farcheck.proof.kernel.logic.binders import apply, bind, fresh, function
from farcheck.proof.kernel.logic.budget import unless_given_up
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, Term, eq, le, lift, product_of, sum_of
from farcheck.proof.kernel.logic.theorem import Theorem
from farcheck.proof.kernel.oracles.field import Field, generators
from farcheck.proof.syntax.structures.vectors import column, square_root
from farcheck.proof.tactics.derived import conclude, follows
from farcheck.proof.tactics.proving.structured.arithmetic import factors, gap, law, monomials, squared
from farcheck.proof.tactics.proving.structured.workspace import Workspace
from farcheck.proof.tactics.search.sampling import unknowns

_CAUCHY_SCHWARZ = (
    "Implies(0 <= b^2*a + 2*b*(-c)*c + (-c)^2*b and 0 <= (-c)^2*a + 2*(-c)*a*c + a^2*b"
    " and 0 <= 1^2*a + 2*1*1*c + 1^2*b and 0 <= 1^2*a + 2*1*(-1)*c + (-1)^2*b"
    " and 0 <= a and 0 <= b, c^2 <= a*b)"
)
_TRIANGLE = (
    "Implies(c <= sqrt(a)*sqrt(b) and -c <= sqrt(a)*sqrt(b) and 0 <= a and 0 <= b and 0 <= a + c*k + b"
    " and k^2 = 4, sqrt(a + c*k + b) <= sqrt(a) + sqrt(b))"
)


def _sums_in(term: Term) -> set[Term]:
    return {each for each in unknowns(term) if each.op == "sum"}


@dataclass
class InnerProduct:
    """A semidefinite form on `vectors`, each of which is a term in the free `indices`.

    It has a `weight` that is not negative, or a semidefinite `matrix`, or neither.
    """

    space: Workspace
    indices: tuple[Term, ...]
    vectors: Sequence[Term]
    weight: Theorem | None = None
    matrix: Theorem | None = None
    _pairs: dict[tuple[Term, Term], Term] = field(default_factory=dict)

    def __call__(self, u: Term, v: Term) -> Term:
        if (u, v) not in self._pairs:
            if self.matrix is not None:
                (i,), (size, cells) = self.indices, self.matrix.goal.args
                row = function("j", Sort.INTEGER, lambda j: apply(cells, i, j) * apply(bind(i, v), j))
                body = u * Term("sum", size, row)
            else:
                body = u * v if self.weight is None else self.weight.goal.args[1] * (u * v)
            self._pairs[u, v] = self.space.sum_over(body, *self.indices)
        return self._pairs[u, v]

    def _forms(self, vector: Term) -> Theorem:
        """What the matrix says of its quadratic form at the vector."""
        assert self.matrix is not None
        (i,), (size, cells) = self.indices, self.matrix.goal.args
        claim = Term(f"matrix_{self.matrix.goal.op}", Term("matrix", size, size, cells))
        axiom = axioms.form_sign(claim, column(size, partial(apply, bind(i, vector))))
        return conclude(axiom, self.space.restated(self.matrix, axiom.goal.args[0]))

    def square(self, vector: Term, wanted: Term) -> Theorem:
        """The formula `wanted`, which must say in other words that the vector's square is not negative."""
        if self.matrix is not None:
            forms = self._forms(vector)
            sign = follows(forms.goal.args[0], forms) if forms.goal.op == "and" else forms
        elif self.weight is None:
            sign = self.space.summed(law("0 <= a*a", a=vector), *self.indices)
        else:
            rule = f"Implies(0 {'<' if self.weight.goal.op == 'lt' else '<='} w, 0 <= w*(a*a))"
            sign = self.space.summed(
                law(rule, self.weight, w=self.weight.goal.args[1], a=vector), *self.indices
            )
        return self.space.restated(sign, wanted)

    def propose_square(self, *summands: tuple[Term, Term]) -> None:
        """Each summand is a coefficient and a vector."""
        pairs = combinations_with_replacement(summands, 2)
        wanted = le(0, sum_of([a * b * self(u, v) * (1 if u is v else 2) for (a, u), (b, v) in pairs]))
        self.space.propose(wanted, lambda: self.square(sum_of([k * u for k, u in summands]), wanted))

    def propose_strict(self, vector: Term) -> None:
        if self.matrix is not None and self.matrix.goal.op == "definite":
            forms = self._forms(vector)
            strict = forms.goal.args[1]
            if self.space.is_plausible(strict.args[0]) and (length := self.space.solve(strict.args[0])):
                self.space.propose(strict.args[1], lambda: follows(strict.args[1], forms, length))
            else:
                self.space.propose(strict, lambda: forms)

    def cauchy_schwarz(self, u: Term, v: Term) -> Theorem:
        a, b, c, s, t = self(u, u), self(v, v), self(u, v), fresh("s"), fresh("t")
        general = self.square(
            s * u + t * v, le(0, Term("add", s**2 * a, Term("mul", lift(2), s, t, c), t**2 * b))
        )
        choices = [(b, -c), (-c, a), (ONE, ONE), (ONE, -ONE)]
        premises = [rules.substitute(general, ((s.data, x), (t.data, y))) for x, y in choices]
        return law(
            _CAUCHY_SCHWARZ, *premises, self.square(u, le(0, a)), self.square(v, le(0, b)), a=a, b=b, c=c
        )

    def _by_norms(self, u: Term, v: Term) -> Theorem:
        a, b = self(u, u), self(v, v)
        premises = self.cauchy_schwarz(u, v), self.square(u, le(0, a)), self.square(v, le(0, b))
        rule = "Implies(c^2 <= a*b and 0 <= a and 0 <= b, c <= sqrt(a)*sqrt(b) and -c <= sqrt(a)*sqrt(b))"
        return law(rule, *premises, a=a, b=b, c=self(u, v))

    def _related(self, used: set[Term]) -> list[tuple[Term, Term]]:
        """The pairs of vectors whose inner product is made of sums that are in use."""
        return [
            (u, v)
            for u, v in combinations(self.vectors, 2)
            if _sums_in(self.space.simplified(self(u, v))) <= used
        ]

    def propose_squares(self, roots: Sequence[Term], used: set[Term]) -> None:
        """`roots` are the simplified square roots that occur, and `used` the sums."""
        space = self.space
        for u in self.vectors:
            self.propose_square((ONE, u))
            self.propose_strict(u)
            if u.op in {"abs", "root", "ite"} and self.matrix is None and (plain := squared(u)) is not u**2:
                weight = ONE if self.weight is None else self.weight.goal.args[1]
                same = eq(weight * (u * u), weight * plain)
                space.propose_summed(same, partial(space.solve, same), self.indices)
        for u, v in self._related(used):
            self.propose_square((ONE, u), (ONE, v))
            self.propose_square((ONE, u), (-ONE, v))
        with_norms = [u for u in self.vectors if space.simplified(square_root(self(u, u))) in roots]
        for u, v in combinations(with_norms, 2):
            for value in (self(u, v), -self(u, v)):
                bound = square_root(self(u, u)) * square_root(self(v, v))
                space.propose(le(value, bound), partial(self._by_norms, u, v))
            for sign in (1, -1):
                total = square_root(Term("add", self(u, u), self(u, v) * (2 * sign), self(v, v)))
                if space.simplified(total) in roots:
                    triangle = le(total, square_root(self(u, u)) + square_root(self(v, v)))
                    space.propose(triangle, partial(self._triangle, u, v, sign))
        if self.matrix is None and self.weight is None:
            for u in self.vectors:
                self._propose_rows(u, used)

    def _triangle(self, u: Term, v: Term, sign: int) -> Theorem:
        a, b, c = self(u, u), self(v, v), self(u, v)
        premises = self._by_norms(u, v), self.square(u, le(0, a)), self.square(v, le(0, b))
        twice = lift(2 * sign)
        total = self.square(u + v * sign, le(0, Term("add", a, c * twice, b)))
        theorem = law(_TRIANGLE, a=a, b=b, c=c, k=twice)
        is_two = self.space.solve(eq(twice**2, 4))
        return follows(theorem.goal.args[1], theorem, *premises, total, *filter(None, [is_two]))

    def _propose_rows(self, vector: Term, used: set[Term]) -> None:
        """If each entry of the vector is an inner product, add up their Cauchy-Schwarz inequalities."""
        space = self.space
        if vector.op != "sum" or len(pair := list(factors(space.opened(vector)[1]))) != 2:
            return
        (u, v), rows = pair, InnerProduct(space, (space.opened(vector)[0],), pair)
        bound = le(rows(u, v) ** 2, rows(u, u) * rows(v, v))
        if _sums_in(space.simplified(space.summed_formula(bound, *self.indices))) <= used:
            space.propose_summed(bound, partial(rows.cauchy_schwarz, u, v), self.indices)

    def propose_cauchy_schwarz(self, used: set[Term]) -> None:
        for u, v in self._related(used):
            self.space.propose(
                le(self(u, v) ** 2, self(u, u) * self(v, v)), partial(self.cauchy_schwarz, u, v)
            )

    def propose_completed_squares(self, relations: Sequence[Term], basis: Sequence[Term]) -> None:
        """Write the quadratic part of each simplified relation as a sum of squares, in several ways."""
        gram: dict[Term, tuple[int, int]] = {}
        for i, j in combinations_with_replacement(range(len(basis)), 2):
            gram.setdefault(self.space.simplified(self(basis[i], basis[j])), (i, j))
        for relation in relations:
            with unless_given_up():
                for line in _completed(_quadratic_part(relation, gram)):
                    self.propose_square(*((coefficient, basis[place]) for place, coefficient in line.items()))


def _quadratic_part(relation: Term, gram: dict[Term, tuple[int, int]]) -> dict[tuple[int, int], Term]:
    """Twice the symmetric matrix of the form."""
    cells: dict[tuple[int, int], list[Term]] = {}
    for coefficient, parts in monomials(gap(relation)):
        if len(found := [part for part in parts if part in gram and part.op == "sum"]) == 1:
            i, j = gram[found[0]]
            rest = product_of([lift(coefficient), *(part for part in parts if part is not found[0])])
            cells.setdefault((i, j), []).append(rest)
            cells.setdefault((j, i), []).append(rest)
    return {place: sum_of(summands) for place, summands in cells.items()}


def _completed(cells: dict[tuple[int, int], Term]) -> Iterator[dict[int, Term]]:
    """Each row of a symmetric matrix, and the rows that Gaussian elimination goes through, as polynomials."""
    order = sorted({i for i, _ in cells})
    if len(order) < 2:
        return
    numbers = Field(generators(*cells.values()))
    quotients, common = {place: numbers.quotient(term) for place, term in cells.items()}, numbers.one
    for _, bottom in quotients.values():
        common *= bottom / bottom.gcd(common)
    whole = {place: top * (common / bottom) for place, (top, bottom) in quotients.items()}
    rows = {i: {j: whole.get((i, j), 0 * common) for j in order} for i in order}
    lines = [row for i, row in rows.items() if not row[i].is_zero()]
    while pivots := [i for i, row in rows.items() if not row[i].is_zero()]:
        place = min(pivots, key=lambda i: len(rows[i][i]))
        lines.append(pivot := rows.pop(place))
        rows = {
            i: {j: row[j] * pivot[place] - pivot[j] * row[place] for j in order} for i, row in rows.items()
        }
    for line in lines:
        shared = 0 * common
        for each in line.values():
            shared = shared.gcd(each)
        yield {j: numbers.term(each / shared) for j, each in line.items() if not each.is_zero()}

"""A normal form that makes sums and matrix products of any size comparable.

A term becomes a polynomial in atoms. A sum is expanded by linearity, its constant factors are taken out,
nested sums are merged and their indices put in a fixed order. What remains is an atom for the solver.
Every rewrite keeps the value, with 1/0 read as 0.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import permutations
from typing import NamedTuple

from farcheck.proof.kernel.logic.binders import apply, bind, fresh, function, substitute
from farcheck.proof.kernel.logic.budget import GaveUp, seconds_left
from farcheck.proof.kernel.logic.definitions import Equation
from farcheck.proof.kernel.logic.plain import Final, plain_tuple, require_plain
from farcheck.proof.kernel.logic.sealing import Sequent, rule, seal
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import (
    FALSE,
    ONE,
    RELATIONS,
    SYMBOLS,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    eq,
    equal,
    implies,
    is_integer,
    ite,
    lift,
    negate,
    product_of,
    sum_of,
    within,
)
from farcheck.proof.kernel.logic.theorem import Oracle, Theorem, require
from farcheck.proof.kernel.oracles.sums.ordering import OPENED, arrange, digest, order_indices

MAX_PRODUCTS = 20_000
MAX_POWER = 64
UNROLLED = 4
_LOOK_ONLY_IN_RANGE = {"forall_index", "minimum", "point_of", "determinant", "eigenvalue"}

Polynomial = dict[tuple[Term, ...], Fraction]


@plain_tuple
class Known(NamedTuple):
    """What a normal form may use."""

    matrices: tuple[Term, ...] = ()
    """Formulas in normal form that say that a matrix is definite, semidefinite or symmetric."""
    equations: tuple[Equation, ...] = ()
    """The symbols to replace by their values."""


def _add(polynomials: Iterable[Polynomial]) -> Polynomial:
    result: Polynomial = {}
    for polynomial in polynomials:
        for monomial, coefficient in polynomial.items():
            result[monomial] = result.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def _multiply(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > MAX_PRODUCTS:
        raise GaveUp(f"a product expands to more than {MAX_PRODUCTS} terms")
    return _add({tuple(sorted(a + b, key=digest)): x * y} for a, x in left.items() for b, y in right.items())


def _constant(value: Fraction | int) -> Polynomial:
    return {(): Fraction(value)} if value else {}


def _atom(term: Term) -> Polynomial:
    return {(arrange(term),): Fraction(1)}


def _term(polynomial: Polynomial) -> Term:
    summands = []
    for monomial, coefficient in polynomial.items():
        factors = [atom if count == 1 else atom**count for atom, count in Counter(monomial).items()]
        summands.append(product_of(factors if coefficient == 1 else [*factors, lift(coefficient)]))
    return arrange(sum_of(summands))


def _nest(sizes: Mapping[Term, Term], factors: Iterable[Term]) -> Term:
    body = Term("mul", *factors)
    for index in reversed(list(sizes)):
        body = Term("sum", sizes[index], bind(index, body))
    require(body.names.isdisjoint(index.data for index in sizes), "an index is used outside its sum")
    return body


@rule(Oracle.SUMS)
def same_normal_form(term: Term, other: Term, known: Known, ranges: tuple[tuple[Term, Term], ...]) -> Sequent:
    """A term equals its normal form, given what is known and that each index lies below its size."""
    normaliser = Normaliser(known)
    found = normaliser(term, dict(ranges))
    require(found is other or found is normaliser(other, dict(ranges)), "the normal forms differ")
    return _hypotheses(known, ranges), equal(term, other)


def _hypotheses(known: Known, ranges: Iterable[tuple[Term, Term]]) -> list[Term]:
    equations = (equation.formula for equation in known.equations)
    return [*known.matrices, *equations, *(within(index, size) for index, size in ranges)]


class Normaliser(Final):
    """Computes normal forms under what is known, and remembers them."""

    def __init__(self, known: Known) -> None:
        require_plain(known)
        self._known = known
        self._matrices = set(known.matrices)
        self._symmetric = set(map(symmetric_matrix, known.matrices))
        self._unfold = {equation.name: equation for equation in known.equations}
        self._in_equations = frozenset().union(*(equation.function.names for equation in known.equations))
        _require_no_opened(*known.matrices, *(equation.formula for equation in known.equations))
        self._ranges: dict[Term, Term] = {}
        self._given: dict[Term, Term] = {}
        self._done: dict[Term, Polynomial] = {}

    def __call__(self, term: Term, ranges: Mapping[Term, Term]) -> Term:
        """The normal form. `ranges` gives the sizes that some indices lie below."""
        for index, size in ranges.items():
            if index not in self._given:
                require_plain(index, size)
                require(index.op == "integer" and not index.args, "only an index has a range")
                _require_no_opened(index, size)
                self._given[index] = self._ranges[index] = size
                # What was computed without this range may differ from what a replay computes with it.
                self._done = {part: form for part, form in self._done.items() if index.data not in part.names}
        require_plain(term)
        _require_no_opened(term)
        return self._normal(term)

    def theorem(self, term: Term, ranges: Mapping[Term, Term]) -> Theorem:
        """What `same_normal_form` gives, without computing it again."""
        found, names = self(term, ranges), term.names | self._in_equations
        used = tuple((index, size) for index, size in self._given.items() if index.data in names)
        arguments = term, found, self._known, used
        return seal(same_normal_form.__name__, arguments, _hypotheses(self._known, used), equal(term, found))

    def _open(self, sort: Sort, size: Term | None, *around: Term) -> Term:
        """A variable that lies below `size`, and occurs neither in that nor in the terms `around`.

        Its name depends on nothing else, so a term has the same normal form in every process. The name fixes
        its range, and has a higher level than each opened variable in these terms or in their ranges.
        """
        names = (name for term in (*around, ZERO if size is None else size) for name in term.names)
        levels = (int(name.split("#")[1]) for name in names if name.startswith(OPENED))
        below = "any" if size is None else digest(size)
        variable = Term(sort.value, data=f"{OPENED}#{max(levels, default=0) + 1}#below {below}")
        if size is not None:
            self._ranges[variable] = size
        return variable

    def _normal(self, term: Term) -> Term:
        return _term(self._expand(term))

    def _expand(self, term: Term) -> Polynomial:
        if term not in self._done:
            seconds_left()
            self._done[term] = self._expand_anew(term)
        return self._done[term]

    def _expand_anew(self, term: Term) -> Polynomial:
        match term.op, term.args:
            case "num", _:
                return _constant(term.data)
            case "add", parts:
                return _add(map(self._expand, parts))
            case "mul", parts:
                return reduce(_multiply, map(self._expand, parts), _constant(1))
            case "neg", (value,):
                return _multiply(_constant(-1), self._expand(value))
            case "pow", (base,) if term.data <= MAX_POWER:
                return reduce(_multiply, [self._expand(base)] * term.data, _constant(1))
            case "div", (above, below):
                return _multiply(self._expand(above), self._reciprocal(self._expand(below)))
            case "exp", (exponent,) if not self._expand(exponent):
                return _constant(1)
            case "sum", (size, body):
                return self._sum(self._normal(size), body)
            case "ite", (test, then, otherwise) if self._normal(test) in (TRUE, FALSE):
                return self._expand(then if self._normal(test) is TRUE else otherwise)
            case "component", (Term(op="point_of", args=(size, body)), index):
                inside = TRUE if self._ranges.get(index) is self._normal(size) else within(index, size)
                return self._expand(ite(inside, apply(body, index), 0))
        equation = self._unfold.get(term.data) if term.op in SYMBOLS else None
        if equation is not None and (unfolded := equation.value(term)) is not None:
            return self._expand(unfolded)
        return _atom(self._tidy(term.with_args([self._argument(term, arg) for arg in term.args])))

    def _reciprocal(self, polynomial: Polynomial) -> Polynomial:
        if len(polynomial) != 1:
            return _atom(ONE / _term(polynomial))
        ((monomial, coefficient),) = polynomial.items()
        return reduce(_multiply, [_atom(ONE / atom) for atom in monomial], _constant(1 / coefficient))

    def _argument(self, parent: Term, arg: Term) -> Term:
        """Normalise one argument of `parent`.

        A λ is opened at a new variable, and closed again afterwards.
        """
        if arg.op != "lambda":
            return self._normal(arg)
        if parent.op in {"definite", "semidefinite", "inverse"} and _is_matrix_symbol(arg):
            return arg  # kept whole, so that it is still recognised when its definition is unfolded
        size = self._normal(parent.args[0]) if parent.op in _LOOK_ONLY_IN_RANGE else None
        variable = self._open(arg.variable, size, arg)
        return bind(variable, self._argument(parent, apply(arg, variable)))

    def _tidy(self, node: Term) -> Term:
        """Simplify a node whose arguments are in normal form."""
        match node.op, node.args:
            case op, (left, right) if op in RELATIONS:
                gap = self._normal(left - right)
                if gap.op == "num":
                    return (
                        TRUE if {"eq": gap.data == 0, "le": gap.data <= 0, "lt": gap.data < 0}[op] else FALSE
                    )
            case "and", parts:
                return all_of(parts)
            case "or", parts:
                return any_of(parts)
            case "not", (formula,):
                return negate(formula)
            case "implies", (premise, conclusion):
                return implies(premise, conclusion)
            case (("eventually" | "forall"), (body,)) if not body.args[0].loose:
                return body.args[0]
            case "forall_index", (_, body) if body.args[0] is TRUE:
                return TRUE
        if self._is_symmetric(node):
            return node.with_args([*node.args[:-2], *sorted(node.args[-2:], key=_name_order)])
        return node

    def _square_of(self, node: Term) -> tuple[Term, Term] | None:
        """The size and entries of M, if `node` is an entry within range of a square M or of its inverse."""
        if not self._matrices or len(node.args) < 2 or node.op not in {"real", "inverse"}:
            return None
        size = self._ranges.get(node.args[-1])
        if size is None or size is not self._ranges.get(node.args[-2]):
            return None
        if node.op == "inverse":
            return (size, arrange(node.args[1])) if node.args[0] is size else None
        return size, _matrix_of(node)

    def _is_definite(self, node: Term) -> bool:
        square = self._square_of(node)
        return square is not None and Term("definite", *square) in self._matrices

    def _is_symmetric(self, node: Term) -> bool:
        if node.op == "inverse":
            return self._is_definite(node)
        square = self._square_of(node)
        return square is not None and square in self._symmetric

    def _sum(self, size: Term, body: Term) -> Polynomial:
        """Expand a sum by linearity, and take out the factors that do not depend on its index."""
        if size.op == "num" and size.data <= UNROLLED:
            return _add(self._expand(apply(body, lift(i))) for i in range(int(size.data)))
        index = self._open(Sort.INTEGER, size, body)
        result = []
        for monomial, coefficient in self._expand(apply(body, index)).items():
            constant = tuple(atom for atom in monomial if index.data not in atom.names)
            varying = [atom for atom in monomial if index.data in atom.names]
            summed = self._contract({index: size}, varying) if varying else _atom(Term("max", size, ZERO))
            result.append(_multiply({constant: coefficient}, summed))
        return _add(result)

    def _contract(self, sizes: dict[Term, Term], atoms: list[Term]) -> Polynomial:
        """Sum a product of atoms over the indices in `sizes`."""
        factors: list[Term] = []
        for atom in atoms:
            while atom.op == "sum":
                index = self._open(Sort.INTEGER, atom.args[0], *sizes, *atoms)
                sizes[index] = atom.args[0]
                atom = apply(atom.args[1], index)
            factors += atom.args if atom.op == "mul" else [atom]
        for index in sizes:
            if not any(index.data in size.names for size in sizes.values()):
                rest = self._without(index, factors)
                if rest is not None:
                    return self._expand(_nest({i: n for i, n in sizes.items() if i is not index}, rest))
        symmetric = set(filter(self._is_symmetric, factors))
        order = order_indices(sizes, factors, symmetric)

        def rank(index: Term) -> tuple[int, str]:
            return (order.index(index), "") if index in order else (len(order), _name_order(index))

        factors = [
            f.with_args([*f.args[:-2], *sorted(f.args[-2:], key=rank)]) if f in symmetric else f
            for f in factors
        ]
        return _atom(_nest({index: sizes[index] for index in order}, factors))

    def _without(self, index: Term, factors: list[Term]) -> list[Term] | None:
        """If the sum of `factors` over `index` collapses, return factors whose product is that sum.

        It collapses if a factor is zero except at one index, or if a matrix meets its inverse.
        """
        size = self._ranges[index]
        varying = [factor for factor in factors if index.data in factor.names]
        for position, factor in enumerate(factors):
            if factor.op == "ite" and factor.args[0].op == "eq" and factor.args[2] is ZERO:
                for left, value in permutations(factor.args[0].args):
                    if left is index and is_integer(value) and index.data not in value.names:
                        inside = [] if self._ranges.get(value) is size else [ite(within(value, size), 1, 0)]
                        rest = [*factors[:position], factor.args[1], *factors[position + 1 :]]
                        return [*inside, *(substitute(part, {index.data: value}) for part in rest)]
        if len(varying) == 2 and all(map(self._is_definite, varying)):
            for matrix, inverse in permutations(varying):
                ends = [arg for factor in varying for arg in factor.args[-2:] if arg is not index]
                cancels = (
                    matrix.op == "real" and inverse.op == "inverse" and inverse.args[1] is _matrix_of(matrix)
                )
                if cancels and len(ends) == 2 and all(f.args[-2:].count(index) == 1 for f in varying):
                    return [ite(eq(*ends), 1, 0), *(factor for factor in factors if factor not in varying)]
        return None


def _require_no_opened(*terms: Term) -> None:
    opened = any(name.startswith(OPENED) for term in terms for name in term.names)
    require(not opened, "that name is the normal form's own")


def _name_order(index: Term) -> str:
    return OPENED if str(index.data).startswith(OPENED) else digest(index)


def _matrix_of(entry: Term) -> Term:
    """The matrix that `entry` is an entry of, as λi λj."""
    return _cells(entry.data, entry.args[:-2])


@lru_cache(maxsize=256)
def _cells(name: str, first: tuple[Term, ...]) -> Term:
    def row(i: Term) -> Term:
        return function("", "integer", lambda j: Term("real", *first, i, j, data=name))

    return arrange(function("", "integer", row))


def symmetric_matrix(formula: Term) -> tuple[Term, Term] | None:
    """The size and the entries of the matrix that a formula in normal form says is symmetric, if any."""
    if formula.op in {"definite", "semidefinite"}:
        return formula.args[0], formula.args[1]
    size, places = formula.args[:1], []
    while formula.op == "forall_index" and formula.args[:1] == size:
        places.append(fresh("i", Sort.INTEGER))
        formula = apply(formula.args[1], places[-1])
    if len(places) != 2 or formula.op != "eq" or (entry := formula.args[0]).op != "real":
        return None
    first = entry.args[:-2]
    sides = {entry.with_args([*first, *order]) for order in permutations(places)}
    is_one_matrix = all(place.data not in each.names for place in places for each in first)
    return (size[0], _matrix_of(entry)) if is_one_matrix and sides == set(formula.args) else None


def _is_matrix_symbol(cells: Term) -> bool:
    body = cells.args[0].args[0] if cells.args[0].op == "lambda" else cells
    return body.op == "real" and all(not arg.args for arg in body.args)

"""Proves that a term equals its normal form, by making the rewrites of `kernel.oracles.sums` one by one."""

from collections.abc import Iterator, Sequence
from itertools import count, permutations

from farcheck.proof.kernel.logic.binders import apply, bind, substitute
from farcheck.proof.kernel.logic.definitions import Equation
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
    implies,
    ite,
    le,
    lift,
    negate,
    product_of,
    sum_of,
    within,
)
from farcheck.proof.kernel.oracles.field import Field, rational
from farcheck.proof.kernel.oracles.sums.normal_form import UNROLLED, Known, symmetric_matrix
from farcheck.proof.kernel.oracles.sums.ordering import OPENED, arrange, digest, order_indices
from farcheck.proof.rocq.replay.quantifiers import Logic
from farcheck.proof.rocq.writing.equations import Equality, atoms_of, is_polynomial
from farcheck.proof.rocq.writing.notation import call
from farcheck.proof.rocq.writing.readable import symbols_of

_Monomial = tuple[Term, dict[Term, int]]
"""A coefficient, and atoms with their powers."""


def _monomials(term: Term) -> Iterator[_Monomial]:
    atoms = atoms_of([term])
    for powers, coefficient in Field(atoms).quotient(term)[0].terms():
        yield lift(rational(coefficient)), {atom: int(k) for atom, k in zip(atoms, powers, strict=False) if k}


def _repeated(powers: dict[Term, int]) -> list[Term]:
    return [atom for atom, power in powers.items() for _ in range(power)]


def _collected(term: Term) -> Term:
    """A polynomial in normal atoms, multiplied out."""
    summands = [
        product_of(
            [atom**k if k > 1 else atom for atom, k in powers.items()] + [number] * (number is not ONE)
        )
        for number, powers in _monomials(term)
    ]
    return arrange(sum_of(summands))


def _swapped(entry: Term) -> Term:
    *others, row, column = entry.args
    return entry.with_args([*others, column, row])


def _name_key(index: Term) -> str:
    return OPENED if str(index.data).startswith(OPENED) else digest(index)


class NormalForms:
    """Its proofs have as hypotheses what is `known`, and that each index in `ranges` lies below its size.

    The kernel orders the indices of a sum without telling apart the variables of the binders around it. A
    `strict` normal form does tell them apart, and so has fewer ties to break.
    """

    def __init__(
        self, logic: Logic, known: Known, ranges: tuple[tuple[Term, Term], ...], strict: bool = False
    ) -> None:
        self._logic, self._equations, self._source = logic, logic.equations, logic.source
        self._known, self._ranges, self._sizes, self._strict = known, ranges, dict(ranges), strict
        self._done: dict[Term, Equality] = {}

    def same(self, term: Term, other: Term) -> Equality:
        """That two terms with one normal form are equal."""
        if arrange(term) is arrange(other):
            return self._equations.reordered(term, other)
        first = self.normal(term)
        if first.right is arrange(other):
            return self._equations.then(first, lambda found: self._equations.reordered(found, other))
        second = self.normal(other)
        if first.right is second.right or self._strict:
            middle = self._equations.reordered(first.right, second.right)
        else:
            middle = NormalForms(self._logic, self._known, self._ranges, True).same(first.right, second.right)
        return self._equations.chain(first, middle, self._equations.flipped(second))

    def normal(self, term: Term) -> Equality:
        if term not in self._done:
            self._done[term] = self._normal(term)
        return self._done[term]

    def _normal(self, term: Term) -> Equality:
        equations = self._equations
        if is_polynomial(term):
            return equations.then(equations.inside(term, map(self.normal, atoms_of([term]))), self._collect)
        match term.op, term.args:
            case "div", _:
                return equations.then(equations.by_parts(term, self.normal), self._quotient, self._collect)
            case "sum", (size, _):
                return equations.then(equations.inside(term, [self.normal(size)]), self._sum)
            case "ite", (test, then, otherwise) if (decided := self.normal(test)).right in (TRUE, FALSE):
                lemma, value = (
                    ("when_is_true", then) if decided.right is TRUE else ("when_is_false", otherwise)
                )
                return equations.then(
                    equations.by(term, value, lemma, *term.args, equations.proof(decided)), self.normal
                )
            case "component", (Term(op="point_of", args=(size, _)) as point, _):
                sized = equations.by_position(point, {0: self.normal(size)})
                return equations.then(equations.by_position(term, {0: sized}), self._coordinate, self.normal)
        for equation in self._known.equations:
            if term.op in SYMBOLS and (unfolded := equation.value(term)) is not None:
                return equations.then(self._unfolded(equation, term, unfolded), self.normal)
        if term.op in {"definite", "semidefinite", "inverse"} and _is_symbol(term.args[1]):
            parts = equations.inside(term, (self.normal(arg) for arg in term.args if arg.op != "lambda"))
        else:
            has_range = term.op in {"forall_index", "minimum", "point_of", "determinant", "eigenvalue"}
            parts = equations.by_parts(
                term,
                self.normal,
                lambda body, size: self._open(body.variable, size if has_range else None, body),
            )
        return equations.then(parts, self._tidy, self._arrange)

    def _collect(self, term: Term) -> Equality:
        return self._equations.by_ring(term, _collected(term))

    def _arrange(self, term: Term) -> Equality:
        return self._equations.reordered(term, arrange(term))

    def _open(self, sort: Sort, size: Term | None, *around: Term) -> Term:
        """A symbol that is in none of the terms `around`. It is used again, so that its lemmas are too."""
        taken = {
            name.partition(" ")[0]
            for term in (*around, ZERO if size is None else size)
            for name in term.names
        }
        stem = next(name for level in count() if (name := f"{OPENED}{level}") not in taken)
        variable = Term(sort.value, data=f"{stem} {size is not None and digest(size)}")
        if size is not None:
            self._sizes[variable] = size
        return variable

    def _unfolded(self, equation: Equation, use: Term, value: Term) -> Equality:
        formula = equation.formula
        return self._equations.stated(
            use, value, self._logic.instance(formula, self._source.hypothesis(formula), *use.args)
        )

    def _coordinate(self, term: Term) -> Equality:
        equations, ((size, body), index) = self._equations, (term.args[0].args, term.args[1])
        value = ite(within(index, size), apply(body, index), 0)
        found = equations.by(term, value, "point_of_at", size, body, index, self._source.whole(index))
        if self._sizes.get(index) is not size:
            return found
        inside = self._source.hypothesis(within(index, size))
        return equations.chain(found, equations.by(value, value.args[1], "when_true", *value.args, inside))

    def _quotient(self, term: Term) -> Equality:
        """Write a quotient of normal terms as a product with reciprocals."""
        equations, (top, bottom) = self._equations, term.args
        if is_polynomial(term):
            return Equality(term, term)
        split = (
            Equality(term, term)
            if top is ONE
            else equations.by(term, top * (ONE / bottom), "div_split", top, bottom)
        )
        monomials = list(_monomials(bottom))
        if len(monomials) != 1 or not is_polynomial(bottom):
            return split
        ((product, powers),) = monomials
        reciprocal = Equality(ONE / product, ONE / product)
        for atom in _repeated(powers):
            step = equations.by(
                ONE / (atom * product), ONE / atom * reciprocal.left, "reciprocal_mul", atom, product
            )
            reciprocal, product = (
                equations.chain(step, equations.by_position(step.right, {1: reciprocal})),
                atom * product,
            )
        whole = equations.chain(
            equations.by_position(ONE / bottom, {1: equations.by_ring(bottom, product)}), reciprocal
        )
        return whole if top is ONE else equations.chain(split, equations.by_position(split.right, {1: whole}))

    def _tidy(self, node: Term) -> Equality:
        """Simplify a node whose arguments are normal."""
        simpler = node
        match node.op, node.args:
            case "exp", (exponent,) if exponent is ZERO:
                return self._equations.by(node, ONE, "exp_0")
            case op, (left, right) if op in RELATIONS and (gap := _collected(right - left)).op == "num":
                holds = gap.data == 0 if op == "eq" else gap.data > 0 or (op == "le" and gap.data == 0)
                simpler = TRUE if holds else FALSE
                return self._logic.equivalent(
                    node, simpler, self._logic.arithmetic.prove(Term("iff", node, simpler))
                )
            case (("and" | "or"), parts):
                simpler = (all_of if node.op == "and" else any_of)(parts)
            case "not", (inner,):
                simpler = negate(inner)
            case "implies", (premise, conclusion):
                simpler = implies(premise, conclusion)
            case (("eventually" | "forall"), (body,)) if not body.args[0].loose:
                lemma = "far_constant" if node.op == "eventually" else f"forall_{body.variable}_constant"
                return self._equations.by(node, body.args[0], lemma, body.args[0])
            case "forall_index", (size, body) if body.args[0] is TRUE:
                return self._equations.by(node, TRUE, "each_true", size)
            case _, (*_, row, column) if self._matrix(node) is not None and _name_key(column) < _name_key(
                row
            ):
                return self._transposed(node)
        return self._logic.equivalent(node, simpler)

    # Symmetric matrices

    def _matrix(self, entry: Term) -> Term | None:
        """The known formula about a matrix, if this is an entry within it or within its inverse."""
        if entry.op not in {"real", "inverse"} or len(entry.args) < 2:
            return None
        row, column = entry.args[-2:]
        if (size := self._sizes.get(row)) is None or size is not self._sizes.get(column):
            return None
        probes = Term("integer", data="row#any"), Term("integer", data="column#any")
        general = entry.with_args([*entry.args[:-2], *probes])
        for known in sorted(self._known.matrices, key=lambda formula: formula.op):
            if entry.op == "inverse":
                if known is arrange(Term("definite", *entry.args[:2])) and known.args[0] is size:
                    return known
            elif (found := symmetric_matrix(known)) and (found[0], apply(found[1], *probes)) == (
                size,
                general,
            ):
                return known
        return None

    def _in_range(self, *indices: Term) -> Iterator[str]:
        """The arguments that `each` needs for these indices."""
        for index in indices:
            yield from self._source.arguments([index], [within(index, self._sizes[index])])

    def _transposed(self, entry: Term) -> Equality:
        known = self._matrix(entry)
        assert known is not None
        equations, proof, places = self._equations, self._source.hypothesis(known), entry.args[-2:]
        if known.op == "forall_index":
            sides = apply(apply(known.args[1], places[0]).args[1], places[1]).args
            same = equations.stated(sides[0], sides[1], self._logic.instance(known, proof, *places))
            return same if same.left is entry else equations.flipped(same)
        lemma = f"{known.op}_symmetric"
        if entry.op == "inverse":
            same = equations.reordered(known, Term("definite", *entry.args[:2]))
            lemma, known, proof = "inverse_symmetric", same.right, equations.transported(same, proof)
        return equations.by(entry, _swapped(entry), lemma, *known.args, proof, *self._in_range(*places))

    # Sums

    def _sum(self, term: Term) -> Equality:
        """Expand a sum of normal size by linearity."""
        equations, (size, body) = self._equations, term.args
        if size.op == "num" and size.data <= UNROLLED:
            return equations.then(self._unrolled(term), self.normal)
        index = self._open(Sort.INTEGER, size, body)
        inner = self.normal(apply(body, index))
        linear = equations.by(self._over([index], ZERO), ZERO, "sum_zero", size)
        summands, sums = ZERO, []
        for number, powers in _monomials(inner.right):
            varying = [atom for atom in _repeated(powers) if index.data in atom.names]
            constant = product_of([number, *(atom for atom in _repeated(powers) if atom not in varying)])
            sums.append(self._contracted([index], varying) if varying else self._count(index))
            arguments = size, constant, bind(index, product_of(varying)), bind(index, summands), linear.right
            summands = constant * product_of(varying) + summands
            total = constant * sums[-1].left + linear.right
            linear = equations.by(
                self._over([index], summands), total, "sum_linear", *arguments, equations.proof(linear)
            )
        if len(sums) == 1 and constant is ONE:
            alone = equations.then(inner, lambda found: equations.by_ring(found, product_of(varying)))
            return equations.chain(self._beneath([index], alone), sums[0])._replace(left=term)
        spread = self._beneath(
            [index], equations.then(inner, lambda found: equations.by_ring(found, summands))
        )
        return equations.then(
            equations.chain(spread, linear, equations.inside(linear.right, sums)), self._collect
        )._replace(left=term)

    def _count(self, index: Term) -> Equality:
        size = self._sizes[index]
        terms = self._equations.by(
            self._over([index], ONE), Term("max", size, ZERO), "sum_one", size, self._source.whole(size)
        )
        return self._equations.then(terms, self._arrange)

    def _unrolled(self, term: Term) -> Equality:
        equations, prove, (size, body) = self._equations, self._logic.arithmetic.prove, term.args
        if size.data <= 0:
            return equations.by(term, ZERO, "sum_empty", size, body, prove(le(size, 0)))
        last = lift(size.data - 1)
        shorter = term.with_args([last, body])
        arguments = (
            size,
            last,
            body,
            self._source.whole(last),
            prove(Term("and", le(0, last), eq(size, last + 1))),
        )
        step = equations.by(term, shorter + apply(body, last), "sum_last", *arguments)
        return equations.chain(step, equations.by_position(step.right, {0: self._unrolled(shorter)}))

    def _over(self, indices: Sequence[Term], body: Term) -> Term:
        for index in reversed(indices):
            body = Term("sum", self._sizes[index], bind(index, body))
        return body

    def _beneath(self, indices: Sequence[Term], inner: Equality) -> Equality:
        """The equality summed over these indices."""
        if not indices:
            return inner
        *outer, last = indices
        return self._beneath(
            outer, self._equations.under(self._over([last], inner.left), lambda *_: inner, lambda *_: last)
        )

    def _permuted(self, indices: list[Term], order: list[Term], body: Term) -> Equality:
        """Exchange neighbouring sums until they stand in this order."""
        for place in range(len(indices) - 1):
            first, second = indices[place : place + 2]
            if order.index(first) > order.index(second):
                outer, inner = indices[:place], self._over(indices[place + 2 :], body)
                arguments = self._sizes[first], self._sizes[second], bind(first, bind(second, inner))
                swap = self._equations.by(
                    self._over([first, second], inner),
                    self._over([second, first], inner),
                    "sum_swap",
                    *arguments,
                )
                rest = self._permuted([*outer, second, first, *indices[place + 2 :]], order, body)
                return self._equations.chain(self._beneath(outer, swap), rest)
        return Equality(self._over(indices, body), self._over(indices, body))

    def _contracted(self, indices: list[Term], factors: list[Term]) -> Equality:
        """The normal form of a product of normal atoms, summed over these indices."""
        equations, body = self._equations, product_of(factors)
        for place, factor in enumerate(factors):
            if factor.op == "sum":
                return self._merged(indices, factors, place)
        for index in indices:
            others = [each for each in indices if each is not index]
            is_free = not any(index.data in self._sizes[each].names for each in indices)
            if is_free and (collapse := self._collapsed(index, factors)) is not None:
                moved = equations.chain(
                    self._permuted(indices, [*others, index], body), self._beneath(others, collapse)
                )
                return equations.then(moved, self.normal)
        symmetric = {factor for factor in factors if self._matrix(factor) is not None}
        order = self._order(indices, factors, symmetric)

        def rank(index: Term) -> tuple[int, str]:
            return (order.index(index), "") if index in order else (len(order), _name_key(index))

        turned = {
            f: self._transposed(f)
            if f in symmetric and rank(f.args[-1]) < rank(f.args[-2])
            else Equality(f, f)
            for f in factors
        }
        tidy = equations.inside(Term("mul", *factors), turned.values())
        return equations.then(
            equations.chain(self._permuted(indices, order, body), self._beneath(order, tidy)), self._arrange
        )

    def _order(self, indices: list[Term], factors: list[Term], symmetric: set[Term]) -> list[Term]:
        around = (use for use in symbols_of(*factors) if use.data.startswith(OPENED) and use not in indices)
        values = {use.data: Term(use.op, data=f"outer {use.data}") for use in around if self._strict}
        return order_indices(
            {index: self._sizes[index] for index in indices},
            [substitute(factor, values) for factor in factors],
            {substitute(factor, values) for factor in symmetric},
        )

    def _merged(self, indices: list[Term], factors: list[Term], place: int) -> Equality:
        """Bring the other factors under the sum that stands at this place."""
        equations, (size, body) = self._equations, factors[place].args
        index = self._open(Sort.INTEGER, size, *indices, *factors, *(self._sizes[each] for each in indices))
        summand, others = apply(body, index), factors[:place] + factors[place + 1 :]
        more = [
            *factors[:place],
            *(summand.args if summand.op == "mul" else [summand]),
            *factors[place + 1 :],
        ]
        if not others:
            return self._contracted([*indices, index], more)._replace(
                left=self._over(indices, factors[place])
            )
        rest = product_of(others)
        scaled = equations.by(
            self._over([index], rest * summand), rest * factors[place], "sum_scale", size, rest, body
        )
        flat = self._beneath([index], equations.by_ring(rest * summand, product_of(more)))
        inward = equations.chain(
            equations.by_ring(product_of(factors), scaled.right), equations.flipped(scaled), flat
        )
        return equations.chain(self._beneath(indices, inward), self._contracted([*indices, index], more))

    def _collapsed(self, index: Term, factors: list[Term]) -> Equality | None:
        """The sum over one index, if a factor is 0 at all but one, or if a matrix meets its inverse."""
        for place, factor in enumerate(factors):
            if factor.op == "ite" and factor.args[0].op == "eq" and factor.args[2] is ZERO:
                for side, value in permutations(factor.args[0].args):
                    if side is index and value.sort is Sort.INTEGER and index.data not in value.names:
                        return self._picked(index, value, factors, place)
        varying = [factor for factor in factors if index.data in factor.names]
        if len(varying) == 2 and all(factor.args[-2:].count(index) == 1 for factor in varying):
            for matrix, inverse in permutations(varying):
                known = self._matrix(inverse)
                if (
                    (matrix.op, inverse.op) == ("real", "inverse")
                    and known is not None
                    and known is self._matrix(matrix)
                ):
                    return self._cancelled(index, factors, matrix, inverse, known)
        return None

    def _picked(self, index: Term, value: Term, factors: list[Term], place: int) -> Equality:
        equations, size, (test, then, _) = self._equations, self._sizes[index], factors[place].args
        rest, inside = product_of(factors[:place] + factors[place + 1 :]), ite(within(value, size), 1, 0)
        first = self._beneath([index], equations.by_ring(product_of(factors), factors[place] * rest))
        lemma = "sum_picks_left" if test.args[0] is index else "sum_picks_right"
        arguments = size, value, bind(index, then), bind(index, rest), self._source.whole(value)
        picked = equations.by(first.right, inside * apply(bind(index, then * rest), value), lemma, *arguments)
        if self._sizes.get(value) is not size:
            return equations.chain(first, picked)
        one = equations.by(inside, ONE, "when_true", *inside.args, self._source.hypothesis(inside.args[0]))
        return equations.chain(first, picked, equations.by_position(picked.right, {0: one}))

    def _cancelled(
        self, index: Term, factors: list[Term], matrix: Term, inverse: Term, known: Term
    ) -> Equality:
        equations = self._equations
        left = Equality(matrix, matrix) if matrix.args[-1] is index else self._transposed(matrix)
        right = Equality(inverse, inverse) if inverse.args[-2] is index else self._transposed(inverse)
        rest = product_of([factor for factor in factors if factor not in (matrix, inverse)])
        turned = equations.inside(matrix * inverse, [left, right])
        grouped = equations.by_ring(product_of(factors), rest * turned.left)
        first = self._beneath(
            [index], equations.chain(grouped, equations.by_position(grouped.right, {1: turned}))
        )
        pair, ends = self._over([index], turned.right), (left.right.args[-2], right.right.args[-1])
        outward = equations.by(first.right, rest * pair, "sum_scale", pair.args[0], rest, pair.args[1])
        lemma = call(
            self._source.use("inverse_cancels", *known.args),
            self._source.hypothesis(known),
            *self._in_range(*ends),
        )
        unit = equations.stated(pair, ite(eq(*ends), 1, 0), lemma)
        return equations.chain(first, outward, equations.by_position(outward.right, {1: unit}))


def _is_symbol(cells: Term) -> bool:
    entry = cells.args[0].args[0]
    return entry.op == "real" and not any(arg.args for arg in entry.args)

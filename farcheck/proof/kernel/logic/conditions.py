"""The side conditions of a displayed term. Every verdict takes them from here, before anything is lowered."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from farcheck.proof.kernel.logic.binders import apply, bind, fresh, function, substitute
from farcheck.proof.kernel.logic.definitions import Definition
from farcheck.proof.kernel.logic.derivative import smooth
from farcheck.proof.kernel.logic.functions import domain
from farcheck.proof.kernel.logic.guards import on_parts
from farcheck.proof.kernel.logic.lowering import (
    entries,
    has_limit,
    limits_exist,
    lower,
    refusing_what_has_no_rule,
    symmetric,
)
from farcheck.proof.kernel.logic.sorts import ROUNDING, Sort
from farcheck.proof.kernel.logic.terms import (
    ONE,
    SYMBOLS,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    conjuncts,
    eq,
    implies,
    le,
    lt,
    negate,
    within,
)
from farcheck.support.errors import InputError

_Arguments = Sequence[tuple[Term, Term]]
"""Each parameter of a definition, with the argument that it gets."""


@lru_cache(maxsize=1 << 14)
def defined(term: Term, definitions: tuple[Definition, ...] | None = (), tested: bool = False) -> Term:
    """A displayed formula that holds exactly where the term has a value.

    A branch that is not taken may be undefined. So may the conclusion of a false premise, and one side of a
    true `or`. In a formula that is `tested` and not asserted, so may one side of a false `and`.

    `definitions` gives the ranges of the defined symbols. If it is None, an index may lie outside its matrix
    or its definition's range. A step inside a proof is allowed that, and no verdict is.
    """
    return _Conditions(definitions).of(term, tested)


class _Conditions:
    def __init__(self, definitions: tuple[Definition, ...] | None) -> None:
        self._checks_indices = definitions is not None
        self._definitions = {definition.name: definition for definition in definitions or ()}
        # Each variable in these two is new, and so occurs only under its own binder.
        self._dimensions: dict[Term, Term] = {}
        self._evident = {le(ZERO, ZERO), lt(ZERO, ONE)}
        self._done: dict[tuple[Term, bool], Term] = {}

    def of(self, term: Term, tested: bool) -> Term:
        if (term, tested) not in self._done:
            self._done[term, tested] = self._compute(term, tested)
        return self._done[term, tested]

    def _compute(self, term: Term, tested: bool) -> Term:
        def inside(part: Term) -> Term:
            # The only formula inside a number is the condition of a branch, which is tested.
            is_test = (
                tested or term.sort is not Sort.FORMULA or term.op in {"not", "iff", "exists", "exists_index"}
            )
            return self.of(part, is_test and part.sort is Sort.FORMULA)

        match term.op, term.args:
            case "implies", (premise, conclusion):
                return all_of([self.of(premise, True), implies(premise, inside(conclusion))])
            case "or", parts if any(inside(part) is not TRUE for part in parts):
                return any_of([all_of(map(inside, parts)), *(all_of([inside(part), part]) for part in parts)])
            case "and", parts if tested and len(set(map(inside, parts))) > 1:
                false = (all_of([inside(part), negate(part)]) for part in parts)
                return any_of([all_of(map(inside, parts)), *false])
        inner, own = on_parts(term, inside, self._opened), self._own(term)
        # Where a limit does not exist, the relation around it is false, and its value is no one's argument.
        return all_of([inner, implies(limits_exist(own), own) if has_limit(own) else own])

    def _opened(self, variable: Term, size: Term) -> None:
        if variable.sort is Sort.POINT:
            self._dimensions[variable] = size
        else:
            self._evident.update(conjuncts(within(variable, size)))

    def _own(self, term: Term) -> Term:
        """The condition of the operator at the top, given that its arguments are defined."""
        match term.op, term.args:
            case "rpow", (base, exponent):
                return any_of([lt(0, base), all_of([eq(base, 0), lt(0, exponent)])])
            case "derivative", (body, point):
                variable = fresh("x")
                return apply(bind(variable, _smooth_as_shown(apply(body, variable), variable)), point)
            case "minimum", (size, _):
                return le(1, size)
            case "integral" | "expect", parts:
                return Term("integrable", *parts, data=term.op)
            case "component", (point, index) if point in self._dimensions:
                return self._unless_evident([within(index, self._dimensions[point])])
            case "matrix_inverse", (matrix,):
                return Term("matrix_definite", matrix)
            case "general_inverse", (matrix,):
                return negate(eq(Term("determinant", *entries(matrix)), 0))
            case "eigenvalue", (size, cells):
                return all_of([le(1, size), symmetric(term)])
            case "whole_power", (base, exponent):
                return any_of([le(0, exponent), negate(eq(base, 0))])
            case "gradient", (size, body, _, index):
                return all_of([Term("differentiable", size, body), self._inside([index], [size])])
            case "inverse", (size, cells, *indices):
                return all_of([Term("definite", size, cells), self._inside(indices, (size, size))])
            case "entry", (matrix, *indices):
                return self._inside(indices, matrix.shape)
            case op, arguments if op in SYMBOLS and term.data in self._definitions:
                definition = self._definitions[term.data]
                # A matrix's shape may depend on any named parameter, so its row and column come last.
                pairs = sorted(
                    zip(definition.parameters, arguments, strict=True),
                    key=lambda pair: pair[0] not in definition.named,
                )
                return all_of([self._in_range(definition, pairs, {}), self._coordinates(definition, pairs)])
        return domain(term)

    def _inside(self, indices: Sequence[Term], sizes: Sequence[Term]) -> Term:
        return self._unless_evident(map(within, indices, sizes)) if self._checks_indices else TRUE

    def _in_range(self, definition: Definition, pairs: _Arguments, earlier: dict[str, Term]) -> Term:
        """That the arguments lie in their ranges, given the values of the `earlier` parameters."""
        if len(earlier) == len(pairs):
            return TRUE
        parameter, argument = pairs[len(earlier)]

        def rest(value: Term) -> Term:
            return self._in_range(definition, pairs, {**earlier, parameter.data: value})

        if parameter not in definition.sizes:
            return rest(argument)
        size = substitute(definition.sizes[parameter], earlier)
        if argument.sort is Sort.INTEGER:
            return all_of([self._unless_evident([within(argument, size)]), rest(argument)])
        return Term(
            "exists_index",
            size,
            function(parameter.data, Sort.INTEGER, lambda i: all_of([eq(i, argument), rest(i)])),
        )

    def _coordinates(self, definition: Definition, pairs: _Arguments) -> Term:
        """That a defined function of an integral's point uses only the coordinates that this point has."""
        if not any(argument in self._dimensions for _, argument in pairs):
            return TRUE
        symbol, value = definition.symbol, definition.value
        if definition.name in value.names or symbol.sort is Sort.MATRIX:
            raise InputError(f"{definition.name} takes a point, so it can be neither recursive nor a matrix")
        return self.of(substitute(value, {parameter.data: argument for parameter, argument in pairs}), False)

    def _unless_evident(self, conditions: Iterable[Term]) -> Term:
        return all_of(part for part in conjuncts(*conditions) if part not in self._evident)


def _smooth_as_shown(term: Term, variable: Term) -> Term:
    """That a displayed term is smooth in the variable, and so is each part of it that lowering may drop.

    Those are the function under an inner derivative, the other entries of a matrix, an exponent of 0, and
    a rounded number in an index or a size.
    """

    def dropped(part: Term) -> Term:
        if variable.data not in part.names:
            return TRUE
        own = smooth(lower(part), variable) if part.op in ROUNDING else TRUE
        return all_of(
            [on_parts(part, whole if part.op in {"derivative", "matrix", "rpow"} else dropped), own]
        )

    def whole(part: Term) -> Term:
        return all_of([smooth(lower(part), variable), dropped(part)])

    with refusing_what_has_no_rule():
        return whole(term)

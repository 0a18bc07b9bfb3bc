"""Unknown functions, their gradients and classes, and derivatives by a vector or a matrix.

A function is a λ of a point. One of a real number reads the point's only coordinate.
"""

from typing import NamedTuple

from farcheck.proof.kernel.logic.binders import apply, bind, fresh
from farcheck.proof.kernel.logic.sorts import Sort, SortError
from farcheck.proof.kernel.logic.terms import ONE, SYMBOLS, ZERO, Term, le, subterms
from farcheck.proof.syntax.structures.rewriting import nameless, replaced
from farcheck.proof.syntax.structures.vectors import (
    column,
    constant,
    described,
    entry,
    is_matrix,
    is_vector,
    length,
    matrix_symbol,
    scaled,
    table,
    unit,
    unnamed,
)


class UnknownFunction(NamedTuple):
    """An unknown function of a vector of this size, or of a real number if the size is None."""

    name: str
    size: Term | None = None

    @property
    def parts(self) -> tuple[Term, Term]:
        """Its dimension and its λ, with which the kernel's operators on functions start."""

        def value(point: Term) -> Term:
            return Term(
                "real", Term("component", point, ZERO) if self.size is None else point, data=self.name
            )

        return ONE if self.size is None else self.size, unnamed("p", value, Sort.POINT)

    def point(self, argument: Term) -> Term:
        if self.size is None and not is_matrix(argument):
            return Term("point_of", ONE, unnamed("i", lambda _: argument))
        if not is_vector(argument) or length(argument) is not self.size:
            wanted = described(ZERO if self.size is None else constant(ZERO, self.size))
            raise SortError(
                f"the shapes do not match: {self.name} takes {wanted}, and is given {described(argument)}"
            )
        return point_of(argument)

    def __call__(self, argument: Term) -> Term:
        point = self.point(argument)
        return Term("real", argument if self.size is None else point, data=self.name)


def point_of(vector: Term) -> Term:
    return Term("point_of", length(vector), unnamed("i", lambda i: entry(vector, i)))


def coordinates(point: Term, size: Term) -> Term:
    """The vector that a point stands for."""
    return column(size, lambda i: Term("component", point, i))


def vector_length(function: Term) -> Term | None:
    """The size n, if the λ is of a point, and uses that only as the vector of its first n coordinates."""
    if function.variable is not Sort.POINT:
        return None
    point = fresh("p", Sort.POINT)
    body = apply(function, point)
    for node in subterms(body):
        if node.op == "matrix" and not node.loose and node is coordinates(point, size := node.shape[0]):
            return None if point.data in replaced(body, node, constant(ZERO, size)).names else size
    return None


def gradient(function: UnknownFunction, argument: Term) -> Term:
    def partial(index: Term) -> Term:
        return Term("gradient", *function.parts, function.point(argument), index)

    return partial(ZERO) if function.size is None else column(function.size, partial)


def differentiable(function: UnknownFunction) -> Term:
    return Term("differentiable", *function.parts)


def convex(function: UnknownFunction) -> Term:
    return strongly_convex(function, ZERO)


def strongly_convex(function: UnknownFunction, modulus: Term) -> Term:
    return Term("convex", *function.parts, modulus)


def smooth(function: UnknownFunction, bound: Term) -> Term:
    return Term("smooth", *function.parts, bound)


def lipschitz(function: UnknownFunction, bound: Term) -> Term:
    return Term("lipschitz", *function.parts, bound)


def increasing(function: UnknownFunction) -> Term:
    """That the function never falls. It may be constant."""
    if function.size is not None:
        raise SortError("only a function of a real number can be increasing")

    def beyond(u: Term) -> Term:
        return Term(
            "forall",
            unnamed("v", lambda v: Term("implies", le(u, v), le(function(u), function(v))), Sort.REAL),
        )

    return Term("forall", unnamed("u", beyond, Sort.REAL))


def gradients_exist(*terms: Term) -> list[Term]:
    """That each function whose gradient these terms take is differentiable, unless they speak of that."""
    taken = (node.args[:2] for node in subterms(*terms) if node.op == "gradient")
    unknown = (parts for parts in taken if parts[1].args[0].op in SYMBOLS and not any(x.loose for x in parts))
    spoken_of = {node for node in subterms(*terms) if node.op == "differentiable"}
    wanted = dict.fromkeys(Term("differentiable", *parts) for parts in unknown)
    return [formula for formula in wanted if formula not in spoken_of]


def _moved(variable: Term, step: Term, row: Term, place: Term) -> Term:
    return Term("matrix_add", variable, scaled(step, unit(variable.shape, row, place)))


def _name(variable: Term) -> str:
    return str((variable.args[2].args[0].args[0] if variable.op == "matrix" else variable).data)


def is_variable(term: Term) -> bool:
    """Whether the term is a real, a vector or a matrix symbol, so that a derivative can be taken by it."""
    if term.op == "matrix":
        return nameless(term) is nameless(matrix_symbol(_name(term), *term.shape))
    return term.op == "real" and not term.args


def diff(value: Term, variable: Term) -> Term:
    """The derivative that an author asks for. That of an unknown function is its gradient."""
    if not is_variable(variable):
        raise SortError("a derivative is taken by the name of a real number, a vector or a matrix")
    if value.op == "real" and len(value.args) == 1:
        function = UnknownFunction(value.data, length(variable) if is_vector(variable) else None)
        if nameless(value.args[0]) is nameless(point_of(variable) if is_vector(variable) else variable):
            return gradient(function, variable)
    for part in subterms(value):
        if part.op == "real" and any(_name(variable) in arg.names for arg in part.args):
            raise SortError(f"write the derivative of {part.data} as grad({part.data}, …)")
    return derivative(value, variable)


def derivative(value: Term, variable: Term) -> Term:
    """The derivative of a number by a real symbol, or by each entry of a vector or matrix symbol."""
    if not is_matrix(variable):
        return Term("derivative", bind(variable, value), variable)
    name = _name(variable)

    def partial(row: Term, place: Term) -> Term:
        step = fresh(name)
        if name in replaced(value, variable, table(*variable.shape, lambda i, j: step)).names:
            raise SortError(f"{name} must stand as a whole in what is differentiated by it")
        # The λ has the symbol's name, so that a value which hides that symbol is refused.
        moved = replaced(value, variable, _moved(variable, step, row, place))
        return Term("derivative", bind(step, moved), ZERO)

    return table(*variable.shape, partial)


def differentiated(matrix: Term) -> tuple[Term, Term]:
    """A guess at what `derivative` was given, for a vector or a matrix."""
    row, place, step = fresh("i", Sort.INTEGER), fresh("j", Sort.INTEGER), fresh("t")
    value = apply(apply(matrix.args[2], row, place).args[0], step)
    moved = next(node for node in subterms(value) if node.op == "matrix_add" and step.data in node.names)
    return replaced(value, moved, moved.args[0]), moved.args[0]

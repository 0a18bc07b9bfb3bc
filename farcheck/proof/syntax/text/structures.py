"""Reads the arithmetic of declared vectors and matrices, and refuses shapes that do not match."""

import ast
from collections.abc import Mapping
from functools import reduce
from types import MappingProxyType
from typing import NamedTuple

from farcheck.proof.kernel.logic.binders import substitute
from farcheck.proof.kernel.logic.sorts import SortError
from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term, subterms
from farcheck.proof.syntax.structures import chance, vectors
from farcheck.proof.syntax.structures.calculus import UnknownFunction
from farcheck.proof.syntax.structures.folding import squared
from farcheck.proof.syntax.structures.vectors import described, is_matrix, is_vector
from farcheck.proof.syntax.text.scalars import Kind, ScalarReader, rational
from farcheck.proof.syntax.text.tokens import Token, located
from farcheck.support.errors import InputError


class Defined(NamedTuple):
    """A name that the claim has given a value."""

    symbol: Term
    value: Term


Meaning = Term | UnknownFunction | Defined
Declared = Mapping[str, Meaning]
"""What each declared or defined name stands for."""
NOTHING: Declared = MappingProxyType({})
MAX_MATRIX_POWER = 8

_UNSIZED = Term("integer", data="?#0")
"""The size of an `I`, until it meets another matrix."""


def _fitted(value: Term, own: Term, wanted: Term) -> Term:
    """The value, with the size of its `I` settled if `own` is that size."""
    return substitute(value, {_UNSIZED.data: wanted}) if own is _UNSIZED else value


class StructureReader(ScalarReader):
    """Adds declared names, and the operators on vectors and matrices."""

    def __init__(self, text: str, tokens: list[Token], after: Term | None, declared: Declared) -> None:
        super().__init__(text, tokens, after)
        self.declared = {
            name: each.symbol if isinstance(each, Defined) else each for name, each in declared.items()
        }
        self.definitions = {name: each for name, each in declared.items() if isinstance(each, Defined)}
        terms = [each for each in self.declared.values() if isinstance(each, Term)]
        functions = (each for each in self.declared.values() if isinstance(each, UnknownFunction))
        self.sizes = {size for each in terms if is_matrix(each) for size in each.shape} - {ONE}
        self.sizes |= {each.size for each in functions if each.size is not None}
        self.has_matrices = any(map(is_matrix, terms))
        self.has_chance = any(map(chance.is_variable, terms))

    def read(self, node: ast.expr, kind: Kind | None = "number") -> Term:
        try:
            term = super().read(node, kind)
        except SortError as error:
            raise self.error(node, str(error)[:1].upper() + str(error)[1:]) from None
        if kind == "number" and is_matrix(term):
            if term.shape != (ONE, ONE):
                raise self.error(node, f"A number is needed here, and this is {described(term)}")
            return vectors.entry(term)
        return term

    def value(self, node: ast.expr) -> Term:
        """A number, a vector or a matrix that stands by itself, as an argument does."""
        return self.sized(node, self.read(node, "value"))

    def sized(self, node: ast.expr, value: Term) -> Term:
        """The value, in which an `I` that has met no other matrix has the only size that is declared."""
        if _UNSIZED.data not in value.names:
            return value
        if len(self.sizes) > 1:
            raise self.error(node, "The size of I is not clear here. Write eye(n)")
        return substitute(value, {_UNSIZED.data: next(iter(self.sizes), ONE)})

    def is_identity(self, name: str) -> bool:
        return name == "I" and self.has_matrices and name not in self.declared

    def atom(self, node: ast.Name) -> Term:
        name = self.leaf(node) or ""
        if isinstance(meaning := self.declared.get(name), UnknownFunction):
            raise self.error(node, f"{name} is a function, so it needs an argument in brackets")
        if meaning is not None:
            return meaning
        if self.has_chance and name in chance.OWN_NAMES:
            raise self.error(node, f"The name {name} is taken in a claim with random variables")
        if name == "⊤":
            raise self.error(node, "This can only be the exponent of a declared vector or matrix")
        return Term("identity", _UNSIZED) if self.is_identity(name) else super().atom(node)

    def convert(self, node: ast.expr) -> Term:
        match node:
            case ast.UnaryOp(ast.UAdd() | ast.USub() as sign, operand) if self.is_matrix(operand):
                value = self.read(operand, "value")
                return vectors.scaled(-1, value) if isinstance(sign, ast.USub) else value
            case ast.BinOp(left, ast.Div(), right) if self.is_matrix(left):
                return vectors.scaled(ONE / self.read(right), self.read(left, "value"))
        return super().convert(node)

    def is_matrix(self, node: ast.expr) -> bool:
        return is_matrix(self.read(node, None))

    def between(self, node: ast.expr, problem: str) -> InputError:
        """An error at the operator before this operand."""
        line = node.lineno - 2
        while line > 0 and self.tokens[line].python == "(":
            line -= 1
        return located(self.text, self.tokens[line].place, problem)

    def flattened(self, node: ast.expr, op: str, kinds: tuple[type, ...]) -> Term:
        first, rest = self.operands(node, kinds)
        if not any(map(self.is_matrix, [first, *(each.right for each in rest)])):
            return super().flattened(node, op, kinds)
        return reduce(self.product if op == "mul" else self.sum, rest, self.read(first, "value"))

    def sum(self, left: Term, node: ast.BinOp) -> Term:
        """What the run so far comes to with the right operand of `node`."""
        right, is_minus = self.read(node.right, "value"), isinstance(node.op, ast.Sub)
        if not (is_matrix(left) or is_matrix(right)):
            return left - right if is_minus else left + right
        left, right = self.alike(left, right, node.right, "added")
        parts = left.args if left.op == "matrix_add" else [left]
        return Term("matrix_add", *parts, vectors.scaled(-1, right) if is_minus else right)

    def product(self, left: Term, node: ast.BinOp) -> Term:
        """Likewise. A row times a column is a number."""
        right = self.read(node.right, "value")
        if not is_matrix(left):
            return vectors.scaled(left, right) if is_matrix(right) else left * right
        if not is_matrix(right):
            return vectors.scaled(right, left)
        left = _fitted(left, left.shape[1], right.shape[0])
        right = _fitted(right, right.shape[0], left.shape[1])
        if left.shape[1] is not right.shape[0]:
            advice = ". Write dot(x, y) or x*y^T" if is_vector(left) and is_vector(right) else ""
            raise self.between(
                node.right,
                f"The shapes do not match: {described(left)} cannot multiply {described(right)}{advice}",
            )
        product = vectors.times(left, right)
        return vectors.entry(product) if product.shape == (ONE, ONE) != left.shape else product

    def alike(self, left: Term, right: Term, place: ast.expr, verb: str) -> tuple[Term, Term]:
        """Two matrices of one shape, from a matrix and another value. A 0 takes the matrix's shape."""
        matrix, other = (left, right) if is_matrix(left) else (right, left)
        if other is ZERO:
            left, right = (vectors.constant(ZERO, *matrix.shape) if x is ZERO else x for x in (left, right))
        if is_matrix(left) and is_matrix(right):
            left = _fitted(left, left.shape[0], right.shape[0])
            right = _fitted(right, right.shape[0], left.shape[0])
            if left.shape == right.shape:
                return left, right
        advice = "" if is_matrix(other) else self.advice(other, vectors.declaration(matrix))
        raise self.between(
            place,
            f"The shapes do not match: {described(left)} and {described(right)} cannot be {verb}{advice}",
        )

    def power(self, base: ast.expr, exponent: ast.expr) -> Term:
        below, name = self.read(base, "value"), self.leaf(exponent)
        if is_matrix(below):
            return self.matrix_power(below, exponent)
        if name in {"T", "⊤"} and self.is_about_matrices(below):
            return self.number_to_the_t(base, exponent)
        if name == "⊤":
            raise self.undeclared(base, "A vector or a matrix is needed here")
        term = super().power(base, exponent)
        return squared(below) if term is below**2 else term

    def is_about_matrices(self, number: Term) -> bool:
        return self.has_matrices and any(map(is_matrix, subterms(number)))

    def number_to_the_t(self, base: ast.expr, exponent: ast.expr) -> Term:
        """Read `^T` after a number that is made from vectors, as in `(x^T*A*y)^T`."""
        number, may_be_a_power = self.read(base), self.leaf(exponent) in self.declared
        is_product = isinstance(base, ast.BinOp) and isinstance(base.op, ast.Mult) and number.op == "entry"
        if is_product and not may_be_a_power:
            return number
        if may_be_a_power and not is_product:
            return super().power(base, exponent)
        raise self.error(
            exponent,
            "This follows a number, so it may be a transpose or a power. Leave it out, or write pow(…, T)",
        )

    def matrix_power(self, base: Term, exponent: ast.expr) -> Term:
        if self.leaf(exponent) in {"T", "⊤"}:
            return vectors.transpose(base)
        if isinstance(exponent, ast.UnaryOp) and isinstance(exponent.op, ast.USub):
            return self.matrix_power(vectors.inverse(base), exponent.operand)
        count = rational(self.read(exponent))
        if base.shape[0] is not base.shape[1] or count not in range(1, MAX_MATRIX_POWER + 1):
            raise self.error(
                exponent,
                f"This cannot be the exponent of {described(base)}. It must be T, "
                f"or for a square matrix a whole number other than 0, up to {MAX_MATRIX_POWER}",
            )
        return reduce(vectors.times, [base] * int(count or 0))

    def relation(self, op: str, left: ast.expr, right: ast.expr) -> Term:
        if self.is_about_a_limit(left) or self.is_about_a_limit(right):
            return super().relation(op, left, right)
        sides = self.read(left, "value"), self.read(right, "value")
        if not any(is_matrix(each) and each.shape != (ONE, ONE) for each in sides):
            return super().relation(op, left, right)
        if op not in {"eq", "ne"}:
            raise self.between(
                right,
                "Vectors and matrices have no order. Write x[i] <= y[i] for all i, or semidefinite(B - A)",
            )
        same = Term("matrix_eq", *self.alike(*sides, right, "compared"))
        return self.sized(left, same if op == "eq" else Term("not", same))

    def undeclared(self, node: ast.expr, problem: str, declaration: str = "vector(n)") -> InputError:
        """The error for a value of the wrong kind, with the declaration to add if one would help."""
        value = self.read(node, None)
        advice = "" if is_matrix(value) else self.advice(value, declaration)
        return self.error(node, problem + (advice or f", and this is {described(value)}"))

    def advice(self, number: Term, declaration: str) -> str:
        """A sentence that says how to declare the undeclared names in a number, if it has any."""
        names = sorted(name for name in number.names if name not in self.declared and "#" not in name)
        if self.has_chance:
            names = [name for name in names if name not in chance.OWN_NAMES]
        if not names:
            return ""
        which = "" if len(names) == 1 else ", without those that are meant as real numbers"
        return (
            ". An undeclared name is a real number. "
            f"Add the assumption `{', '.join(names)}: {declaration}`{which}"
        )

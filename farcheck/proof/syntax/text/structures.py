"""Reads the arithmetic of declared vectors and matrices, and refuses shapes that do not match."""

import ast
from collections.abc import Mapping
from functools import reduce
from types import MappingProxyType

from farcheck.proof.kernel.logic.binders import substitute
from farcheck.proof.kernel.logic.sorts import SortError
from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term
from farcheck.proof.syntax.structures import chance, vectors
from farcheck.proof.syntax.structures.calculus import Function
from farcheck.proof.syntax.structures.vectors import is_matrix, is_vector
from farcheck.proof.syntax.text.scalars import Kind, ScalarReader, rational
from farcheck.proof.syntax.text.tokens import Token, located
from farcheck.support.errors import InputError

Declared = Mapping[str, Term | Function]
"""What each declared name stands for."""
NOTHING: Declared = MappingProxyType({})
MAX_MATRIX_POWER = 8

_UNSIZED = Term("integer", data="size#0")
"""The size of an `I`, until it meets another matrix."""


def described(value: Term) -> str:
    """Such as `a vector of length n`."""
    if not is_matrix(value):
        return "a number"
    rows, columns = (_size_text(size) for size in value.shape)
    return f"a vector of length {rows}" if is_vector(value) else f"a matrix of shape {rows} × {columns}"


def _size_text(size: Term) -> str:
    if not size.args:
        return "?" if size is _UNSIZED else str(size.data)
    sign, parts = {"add": " + ", "mul": "*"}.get(size.op), [_size_text(part) for part in size.args]
    return (
        f"({sign.join(parts)})".replace("+ -", "- ") if sign else f"-{parts[0]}" if size.op == "neg" else "…"
    )


def _fitted(value: Term, own: Term, wanted: Term) -> Term:
    """The value, with the size of its `I` settled if `own` is that size."""
    return substitute(value, {_UNSIZED.data: wanted}) if own is _UNSIZED else value


class StructureReader(ScalarReader):
    """Adds declared names, and the operators on vectors and matrices."""

    def __init__(self, text: str, tokens: list[Token], after: Term | None, declared: Declared) -> None:
        super().__init__(text, tokens, after)
        self.declared = dict(declared)
        terms = [each for each in declared.values() if isinstance(each, Term)]
        self.sizes = {size for each in terms if is_matrix(each) for size in each.shape} - {ONE}
        self.sizes |= {
            each.size for each in declared.values() if isinstance(each, Function) and each.size is not None
        }
        self.has_matrices = any(map(is_matrix, terms))
        self.has_chance = any(map(chance.is_random, terms))
        self.norms: set[Term] = set()
        """The roots that were read as norms. The square of one is what stands under it."""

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

    def sized(self, node: ast.expr, value: Term) -> Term:
        """The value, in which an `I` that has met no other matrix has the only size that is declared."""
        if _UNSIZED.data not in value.names:
            return value
        if len(self.sizes) > 1:
            raise self.error(node, "The size of I is not clear here. Write eye(n)")
        return substitute(value, {_UNSIZED.data: next(iter(self.sizes), ONE)})

    def atom(self, node: ast.Name) -> Term:
        name = self.leaf(node) or ""
        if isinstance(meaning := self.declared.get(name), Function):
            raise self.error(node, f"{name} is a function, so it needs an argument in brackets")
        if meaning is not None:
            return meaning
        if self.has_chance and name in chance.OWN_NAMES:
            raise self.error(node, f"The name {name} is taken in a claim with random variables")
        if name == "⊤":
            raise self.error(node, "This can only be the exponent of a declared vector or matrix")
        return Term("identity", _UNSIZED) if name == "I" and self.has_matrices else super().atom(node)

    def convert(self, node: ast.expr) -> Term:
        match node:
            case ast.UnaryOp(ast.UAdd() | ast.USub() as sign, operand) if self.is_matrix(operand):
                value = self.read(operand, "value")
                return vectors.scaled(-1, value) if isinstance(sign, ast.USub) else value
            case ast.BinOp(left, ast.Div(), right) if self.is_matrix(left):
                return vectors.scaled(ONE / self.read(right), self.read(left, "value"))
        return super().convert(node)

    def is_matrix(self, node: ast.expr) -> bool:
        return self.has_matrices and is_matrix(self.read(node, "value"))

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
        value = self.read(first, "value")
        for each in rest:
            other = self.read(each.right, "value")
            if op == "mul":
                value = self.product(value, other, each.right)
                continue
            value, other = self.alike(value, other, each.right, "added")
            other = vectors.scaled(-1, other) if isinstance(each.op, ast.Sub) else other
            value = Term("matrix_add", *(value.args if value.op == "matrix_add" else [value]), other)
        return value

    def product(self, left: Term, right: Term, place: ast.expr) -> Term:
        if not is_matrix(left):
            return vectors.scaled(left, right) if is_matrix(right) else left * right
        if not is_matrix(right):
            return vectors.scaled(right, left)
        left = _fitted(left, left.shape[1], right.shape[0])
        right = _fitted(right, right.shape[0], left.shape[1])
        if left.shape[1] is not right.shape[0]:
            advice = ". Write dot(x, y) or x*y^T" if is_vector(left) and is_vector(right) else ""
            raise self.between(
                place,
                f"The shapes do not match: {described(left)} cannot multiply {described(right)}{advice}",
            )
        product = vectors.times(left, right)
        return vectors.entry(product) if product.shape == (ONE, ONE) != left.shape else product

    def alike(self, left: Term, right: Term, place: ast.expr, verb: str) -> tuple[Term, Term]:
        """Two matrices of one shape. A 0 takes the shape of the other."""
        if ZERO in (left, right):
            shape = (right if left is ZERO else left).shape
            left, right = (vectors.constant(ZERO, *shape) if each is ZERO else each for each in (left, right))
        if is_matrix(left) and is_matrix(right):
            left = _fitted(left, left.shape[0], right.shape[0])
            right = _fitted(right, right.shape[0], left.shape[0])
            if left.shape == right.shape:
                return left, right
        raise self.between(
            place, f"The shapes do not match: {described(left)} and {described(right)} cannot be {verb}"
        )

    def power(self, base: ast.expr, exponent: ast.expr) -> Term:
        if self.is_matrix(base):
            return self.matrix_power(self.read(base, "value"), exponent)
        if self.leaf(exponent) == "⊤":
            raise self.undeclared(base, "A vector or a matrix is needed here")
        term = super().power(base, exponent)
        if term.op == "pow" and term.data == 2 and term.args[0] in self.norms:
            return term.args[0].args[0]
        return term

    def matrix_power(self, base: Term, exponent: ast.expr) -> Term:
        if self.leaf(exponent) in {"T", "⊤"}:
            return vectors.transpose(base)
        if isinstance(exponent, ast.UnaryOp) and isinstance(exponent.op, ast.USub):
            return self.matrix_power(Term("general_inverse", base), exponent.operand)
        count = rational(self.read(exponent))
        if base.shape[0] is not base.shape[1] or count not in range(1, MAX_MATRIX_POWER + 1):
            raise self.error(
                exponent,
                f"This cannot be the exponent of {described(base)}. It must be T, "
                f"or for a square matrix a whole number other than 0, up to {MAX_MATRIX_POWER}",
            )
        return reduce(vectors.times, [base] * int(count or 0))

    def relation(self, op: str, left: ast.expr, right: ast.expr) -> Term:
        sides = [each for each in (left, right) if not self.is_about_a_limit(each)]
        if len(sides) < 2 or not any(
            self.is_matrix(each) and self.read(each, "value").shape != (ONE, ONE) for each in sides
        ):
            return super().relation(op, left, right)
        if op not in {"eq", "ne"}:
            raise self.between(
                right,
                "Vectors and matrices have no order. Write x[i] <= y[i] for all i, or semidefinite(B - A)",
            )
        same = Term(
            "matrix_eq", *self.alike(self.read(left, "value"), self.read(right, "value"), right, "compared")
        )
        return self.sized(left, same if op == "eq" else Term("not", same))

    def undeclared(self, node: ast.expr, problem: str, declaration: str = "vector(n)") -> InputError:
        """The error for a number where a vector or a matrix belongs, with the declaration to add."""
        leaves = (self.leaf(part) for part in ast.walk(node) if isinstance(part, ast.Name))
        used = self.read(node, None).names
        names = sorted({name for name in leaves if name in used and name not in self.declared and name})
        if not names:
            return self.error(node, f"{problem}, and this is {described(self.read(node, 'value'))}")
        which = "" if len(names) == 1 else ", without those that are numbers"
        return self.error(
            node,
            f"{problem}, and an undeclared name is a number. "
            f"Add the assumption `{', '.join(names)}: {declaration}`{which}",
        )

"""Reads entries such as `x[i]`, and the sums, extrema and quantifiers that `for i` makes."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from farcheck.proof.kernel.logic.binders import bind
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import Term, all_of, ite, subterms
from farcheck.proof.syntax.structures import calculus, chance, ranges, vectors
from farcheck.proof.syntax.structures.vectors import described, is_matrix, is_vector
from farcheck.proof.syntax.text.scalars import RESERVED
from farcheck.proof.syntax.text.structures import StructureReader
from farcheck.support.text import counted

MAX_INDICES = 8

_RANGE_ADVICE = "Write a range of whole numbers as 1..T, and an interval as `for all x if 0 <= x <= 1`"
_BINDERS = {"sum": "sum", "max": "max", "Max": "max", "min": "min", "Min": "min"}
_OVER_A_RANGE: dict[str, Callable[[Term, Term, Term], Term]] = {
    "sum": partial(Term, "range_sum"),
    "for all": ranges.range_forall,
    "min": ranges.range_minimum,
    "max": ranges.range_maximum,
}
_BELOW_A_SIZE: dict[str, Callable[[Term, Term], Term]] = {
    "sum": partial(Term, "sum"),
    "for all": partial(Term, "forall_index"),
    "min": partial(Term, "minimum"),
    "max": vectors.maximum,
}


class _Index(NamedTuple):
    """One name after a `for`."""

    target: ast.expr
    span: ast.expr
    conditions: Sequence[ast.expr]


class IndexReader(StructureReader):
    """Adds subscripts, and the binders of their indices."""

    bound_names: frozenset[str] = frozenset()
    """The variables of the binders around the node that is being read."""

    def convert(self, node: ast.expr) -> Term:
        match node:
            case ast.GeneratorExp(body, generators):
                return self.over("for all", body, self.indices("for all", generators))
            case ast.Call(head, [ast.GeneratorExp(body, generators)], []) if kind := self.binder(head):
                return self.over(kind, body, self.indices(kind, generators))
            case ast.Call(head, args, []) if self.is_entry(node):
                return self.entry(node, self.value(head), args)
        return super().convert(node)

    def binder(self, head: ast.expr) -> str | None:
        return _BINDERS.get(self.leaf(head) or "")

    def is_entry(self, call: ast.Call) -> bool:
        if (name := self.leaf(call.func)) is None:
            return self.is_matrix(call.func)
        return self.names_a_matrix(name) and not self.is_chance(name, call.args)

    def names_a_matrix(self, name: str) -> bool:
        meaning = self.declared.get(name)
        return self.is_identity(name) or (isinstance(meaning, Term) and is_matrix(meaning))

    def is_chance(self, name: str, args: Sequence[ast.expr]) -> bool:
        """Whether this is E[…] or P[…] of something random, even if a matrix has that name."""
        is_chance = self.has_chance and name in {"E", "P"} and len(args) == 1
        return is_chance and chance.is_random(self.read(args[0], None))

    def is_subscript(self, call: ast.expr) -> bool:
        return self.tokens[(call.end_lineno or 0) - 1].text == "]"

    def entry(self, node: ast.expr, matrix: Term, args: Sequence[ast.expr]) -> Term:
        if not self.is_subscript(node):
            raise self.error(node, "Write an entry as x[i] or A[i, j], and a product with *")
        if len(args) != 2 and (len(args) != 1 or not is_vector(matrix)):
            raise self.error(
                node, f"This is {described(matrix)}, so it cannot take {counted(len(args), 'subscript')}"
            )
        return vectors.entry(matrix, *map(self.whole, args))

    def whole(self, node: ast.expr) -> Term:
        if (term := self.read(node)).sort is Sort.INTEGER:
            return term
        advice = self.advice(term, "integer") or ". Write it with +, -, *, floor and names declared `integer`"
        raise self.error(node, f"A whole number is needed here{advice}")

    def indices(self, kind: str, generators: Sequence[ast.comprehension]) -> list[_Index]:
        """The names after each `for`, with the outermost first."""
        indices = []
        for generator in generators:
            targets = generator.target.elts if isinstance(generator.target, ast.Tuple) else [generator.target]
            if self.tokens[targets[0].lineno - 2].text == "for all" != kind:
                raise self.error(
                    targets[0], "Write `for all i` after a statement, and `for i` in sum, max or min"
                )
            if generator.ifs and kind in {"max", "min"}:
                raise self.error(generator.ifs[0], f"A {kind} takes no condition")
            indices += [_Index(each, generator.iter, ()) for each in targets[:-1]]
            indices.append(_Index(targets[-1], generator.iter, generator.ifs))
        if len(indices) > MAX_INDICES:
            raise self.error(indices[MAX_INDICES].target, f"The limit is {MAX_INDICES} indices at once")
        return indices

    def over(self, kind: str, body: ast.expr, indices: Sequence[_Index]) -> Term:
        """A sum, an extremum or a quantifier."""
        if not indices:
            return self.read(body, "statement" if kind == "for all" else "number")
        (target, span, _), name = indices[0], self.index_name(indices[0].target)
        bounds = self.bounds(span)
        scope = [body, *(condition for each in indices for condition in each.conditions)]
        is_index = kind != "for all" or bool(bounds) or name in self.in_subscripts(scope)
        if bounds and kind != "sum":
            self.refuse_an_interval(target, name, bounds, scope)
        variable, meaning = (Term("integer", data=name),) * 2 if is_index else self.quantified(target, name)
        value = self.with_name(name, meaning, partial(self.filtered, kind, body, indices))
        function = bind(variable, value)
        if len(bounds) == 2:
            return _OVER_A_RANGE[kind](bounds[0], bounds[1], function)
        if not is_index:
            return Term("forall", function)
        if len(sizes := bounds or _sizes_indexed(value, variable)) == 1:
            return _BELOW_A_SIZE[kind](sizes[0], function)
        problem = "indexes things of different sizes" if sizes else "indexes nothing by itself"
        raise self.error(target, f"{name} {problem}, so it needs a range, as in `for {name} in 0..n - 1`")

    def refuse_an_interval(
        self, target: ast.expr, name: str, bounds: Sequence[Term], scope: Sequence[ast.expr]
    ) -> None:
        """Refuse a range that may be meant to hold more than its indices, as that in `for all x < 0` is."""
        if name in self.in_subscripts(scope):
            return
        is_real = self.declared.get(name) is Term("real", data=name)
        is_a_count = any(part.op == "integer" for part in subterms(*bounds))
        if is_real or (len(bounds) == 1 and not (is_a_count and name in self.in_arguments(scope))):
            problem = f"{name} is declared real" if is_real else f"{name} may be meant to be real or negative"
            raise self.error(
                target, f"{problem}, and this would take only some whole values. {_RANGE_ADVICE}"
            )

    def with_name(self, name: str, meaning: Term, read: Callable[[], Term]) -> Term:
        outer = self.declared, self.bound_names
        self.declared, self.bound_names = {**self.declared, name: meaning}, self.bound_names | {name}
        value = read()
        self.declared, self.bound_names = outer
        return value

    def filtered(self, kind: str, body: ast.expr, indices: Sequence[_Index]) -> Term:
        """What stands under the first index, where its conditions hold."""
        tests = [self.read(each, "statement") for each in indices[0].conditions]
        value = self.over(kind, body, indices[1:])
        if not tests:
            return value
        return Term("implies", all_of(tests), value) if kind == "for all" else ite(all_of(tests), value, 0)

    def index_name(self, target: ast.expr) -> str:
        name = self.leaf(target)
        is_taken = (self.has_chance and name in chance.OWN_NAMES) or (name == "e" and self.euler)
        if name is None or name in RESERVED or is_taken:
            raise self.error(target, "This name cannot be an index")
        if any(name in size.names for size in self.sizes):
            raise self.error(target, f"{name} is a size, so it cannot be an index")
        return name

    def bounds(self, span: ast.expr) -> list[Term]:
        """The two ends in `for t in 1..T`, the size in `for i < n`, or nothing if the range is left out."""
        if self.leaf(span, "range") is not None:
            return []
        if isinstance(span, ast.BoolOp) or self.tokens[span.lineno - 1].kind == "range":
            raise self.error(span, "A `for` ends its statement. To go on after it, put that in brackets")
        line = span.lineno - 2
        while self.tokens[line].python != "in":
            line -= 1
        if self.tokens[line].text == "<":
            return [self.whole(span)]
        if isinstance(span, ast.BinOp) and isinstance(span.op, ast.BitOr):
            return [self.whole(span.left), self.whole(span.right)]
        raise self.error(span, _RANGE_ADVICE)

    def in_subscripts(self, nodes: Sequence[ast.expr]) -> Iterator[str | None]:
        """The names in the subscripts of vectors and matrices. Square brackets also stand after functions."""
        for call in _calls(nodes):
            name = self.leaf(call.func)
            is_event = name == "P" and len(call.args) == 1 and isinstance(call.args[0], ast.Compare)
            if name is None or (self.names_a_matrix(name) and not is_event):
                leaves = (leaf for arg in call.args for leaf in _outside_calls(arg))
                yield from map(self.leaf, leaves)

    def in_arguments(self, nodes: Sequence[ast.expr]) -> Iterator[str | None]:
        """The names in the arguments of declared functions."""
        for call in _calls(nodes):
            if isinstance(self.declared.get(self.leaf(call.func) or ""), calculus.UnknownFunction):
                yield from (self.leaf(leaf) for arg in call.args for leaf in _outside_calls(arg))

    def quantified(self, target: ast.expr, name: str) -> tuple[Term, Term]:
        """The symbol that `for all` binds, and what its name means. It keeps its declared kind."""
        meaning = self.declared.get(name, Term("real", data=name))
        if isinstance(meaning, Term) and is_vector(meaning):
            point = Term("point", data=name)
            return point, calculus.coordinates(point, meaning.shape[0])
        if not isinstance(meaning, Term) or meaning.args:
            raise self.error(target, f"`for all` takes a number or a vector, and {name} is neither")
        return meaning, meaning


def _calls(nodes: Sequence[ast.expr]) -> Iterator[ast.Call]:
    return (part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Call))


def _outside_calls(node: ast.AST) -> Iterator[ast.Name]:
    """The leaves of a subscript, but for those in a call. In `x[floor(t)]`, t need not be whole."""
    if isinstance(node, ast.Name):
        yield node
    elif not isinstance(node, ast.Call):
        for child in ast.iter_child_nodes(node):
            yield from _outside_calls(child)


def _sizes_indexed(body: Term, index: Term) -> list[Term]:
    """The sizes of the vectors and matrices at which the index stands by itself."""
    entries = (node for node in subterms(body) if node.op == "entry")
    pairs = (pair for node in entries for pair in zip(node.args[1:], node.args[0].shape, strict=True))
    return list(dict.fromkeys(size for place, size in pairs if place is index))

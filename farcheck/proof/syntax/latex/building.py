"""Builds the term for a tree, once the kinds of its symbols are known."""

import re
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import reduce

from farcheck.proof.kernel.logic.binders import bind
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, PI, TRUE, ZERO, Term, ite, lift, subterms
from farcheck.proof.syntax.latex.kinds import MATRIX, NUMBER, VECTOR, Kinds
from farcheck.proof.syntax.latex.names import with_suffix
from farcheck.proof.syntax.latex.symbols import Again, Symbols
from farcheck.proof.syntax.latex.tokens import NotRead
from farcheck.proof.syntax.latex.tree import Node, Symbol, Use, number, uses_in
from farcheck.proof.syntax.structures import calculus, chance, ranges, vectors
from farcheck.proof.syntax.structures.calculus import UnknownFunction
from farcheck.proof.syntax.structures.constructs import CONSTRUCTS
from farcheck.proof.syntax.structures.folding import squared
from farcheck.proof.syntax.structures.vectors import is_matrix
from farcheck.proof.syntax.text.scalars import rational

MAX_EXPONENT, MAX_MATRIX_POWER = 1000, 8
_COMPARISONS = {"=": "eq", "<": "lt", ">": "gt", r"\le": "le", r"\ge": "ge", r"\ne": "ne"}

_MINUS_ONE = Node("neg", (number(1),))

Range = tuple[Term, Term]


def _has_only_names(node: Node) -> bool:
    return node.op in {"name", "number"} or (node.op == "call" and all(map(_has_only_names, node.args)))


class Builder:
    """Builds one formula. It raises `Again` whenever it learns something new about a symbol."""

    def __init__(self, formula: Node, kinds: Kinds, symbols: Symbols, random: set[Use]) -> None:
        self.formula, self.kinds, self.symbols, self.random = formula, kinds, symbols, random
        self.implied: dict[Term, None] = {}
        """What the notation takes for granted: that an entry's index is in range, and a sum has a term."""
        self.ranges: dict[str, Range] = {}
        """The range of the first binder of each index."""
        self._bound: dict[str, Range] = {}
        self._unnamed = 0

    def build(self, over: Sequence[tuple[str, Range]] = ()) -> Term:
        """The formula, for all values of these indices."""
        self._bound = dict(over)
        term = chance.closed(self.term(self.formula))
        for letter, ends in reversed(over):
            term = ranges.range_forall(*ends, bind(self._index(letter), term))
        return term

    def term(self, node: Node) -> Term:
        build: Callable[[Node], Term] = getattr(self, f"_{node.op}")
        return build(node)

    def _parts(self, node: Node) -> list[Term]:
        return [self.term(arg) for arg in node.args]

    # Symbols

    def _index(self, letter: str) -> Term:
        return Term("integer", data=self.symbols.name(Node("name", (), letter)))

    def whole(self, node: Node) -> Term:
        if new := {
            name for name in node.names if name not in self.symbols.whole and name.text not in self._bound
        }:
            self.symbols.whole |= new
            raise Again
        if (term := self.term(node)).sort is not Sort.INTEGER:
            raise NotRead("an index or a size that need not be a whole number")
        return term

    def _shape_of(self, key: Hashable, kind: str) -> tuple[Term, Term]:
        return self.symbols.size((key, 0)), self.symbols.size((key, 1)) if kind == MATRIX else ONE

    def _value(self, name: Node, symbol: Symbol, arguments: Sequence[Term]) -> Term:
        """A symbol of any kind, at its indices and arguments."""
        symbols = self.symbols
        if symbol not in symbols.families and any(each.stems & self._bound.keys() for each in name.args):
            symbols.families.add(symbol)
            raise Again
        indices = list(map(self.whole, name.args)) if symbol in symbols.families else []
        self._share_ranges(symbol, name.args)
        text, first = symbols.name(name, symbol.is_function), [*indices, *arguments]
        first += [chance.OUTCOME] * self._is_random(name, symbol)
        if name in symbols.whole and not first and self.kinds.of(symbol) == NUMBER:
            return Term("integer", data=text)
        return self._shaped(text, symbol, first)

    def _share_ranges(self, owner: Hashable, indices: Sequence[Node]) -> None:
        """A sum that leaves its range out has that of the others over the same symbol."""
        for place, index in enumerate(indices):
            if index.op == "name" and index.text in self._bound and self._bound[index.text][0] is ONE:
                sizes = self._bound[index.text][1], self.symbols.size((owner, "index", place))
                if any("#" in str(size.data) for size in sizes):
                    self.symbols.make_equal(*sizes)

    def _shaped(self, text: str, symbol: Symbol, first: Sequence[Term]) -> Term:
        if (kind := self.kinds.of(symbol)) == NUMBER:
            return Term("real", *first, data=text)
        rows, columns = self._shape_of(symbol, kind)
        if not first:
            return vectors.matrix_symbol(text, rows, columns)
        return vectors.table(
            rows, columns, lambda *at: Term("real", *first, *at[: 1 + (kind == MATRIX)], data=text)
        )

    def _is_random(self, name: Node, symbol: Symbol) -> bool:
        is_family = symbol in self.symbols.families
        return any(each == symbol and (is_family or own == name) for own, each in self.random)

    def _name(self, node: Node) -> Term:
        if not node.args and node.text in self._bound:
            return self._index(node.text)
        whole = Symbol(node.text)
        kind = {1: VECTOR, 2: MATRIX}.get(len(node.args))
        if (
            self.kinds.of(node.symbol) == NUMBER
            and whole in self.kinds.symbols
            and self.kinds.of(whole) == kind
        ):
            return self._entry(Node("entry", (node._replace(args=()), *node.args)))
        return self._value(node, node.symbol, ())

    def _entry(self, node: Node) -> Term:
        """Authors count entries from 1."""
        matrix, places = self.term(node.args[0]), []
        for index, size in zip(node.args[1:], matrix.shape, strict=False):
            places.append(place := self.whole(index))
            if index.op == "name" and index.text in self._bound and self._bound[index.text][0] is ONE:
                self.symbols.make_equal(self._bound[index.text][1], size)
            elif index.stems & self._bound.keys() or rational(place) == 0:
                raise NotRead("entries whose index need not run from 1 to the size")
            else:
                self.implied[Term("and", Term("le", ONE, place), Term("le", place, size))] = None
        return vectors.entry(matrix, *(place - 1 for place in places))

    def _argument(self, symbol: Symbol, place: int, node: Node) -> Term:
        # In f(z_i), z_i is one of several points, whatever z is.
        is_numbered = node.op == "name" and bool(node.args)
        value = self._value(node, node.symbol, ()) if is_numbered else self.term(node)
        if value is ZERO and self.kinds.of((symbol, place, 1)) == VECTOR:
            value = vectors.constant(ZERO, self.symbols.size((symbol, "argument", place)))
        if is_matrix(value) and not vectors.is_vector(value):
            raise NotRead("an unknown function of a matrix")
        if is_matrix(value):
            self.symbols.make_equal(value.shape[0], self.symbols.size((symbol, "argument", place)))
        return value

    def _call(self, node: Node) -> Term:
        """A counterexample can give a formula only for a number that depends on numbers or on one vector.

        So any other value, such as that of a projection, is a symbol of its own if its arguments are names.
        """
        symbol, count = node.symbol, len(node.args) - 1
        has_vectors = any(self.kinds.of((symbol, place, count)) != NUMBER for place in range(count))
        is_usual = self.kinds.of(symbol) == NUMBER and not (has_vectors and count > 1)
        is_fixed = symbol not in self.symbols.families and node.stems.isdisjoint(self._bound)
        is_random = any(self._is_random(*use) for use in uses_in(node))
        is_usual &= not (is_random and has_vectors) and not self._is_random(node.args[0], symbol)
        if is_fixed and _has_only_names(node) and not is_usual:
            head = with_suffix(self.symbols.name(node.args[0], is_function=True), "of")
            name = self.symbols.name(Node("name", node.args[1:], head))
            return self._shaped(name, symbol, [chance.OUTCOME] * is_random)
        self._share_ranges((symbol, "arguments"), node.args[1:])
        values = [self._argument(node.symbol, place, each) for place, each in enumerate(node.args[1:])]
        return self._value(
            node.args[0], node.symbol, [calculus.point_of(x) if is_matrix(x) else x for x in values]
        )

    def _function_of(self, node: Node) -> UnknownFunction:
        symbol, name = node.symbol, node.args[0]
        if (
            self._is_random(name, symbol)
            or symbol in self.symbols.families
            or name.stems & self._bound.keys()
        ):
            raise NotRead("the gradient or the class of a function that is random or has a running index")
        is_of_a_vector = self.kinds.of((symbol, 0, 1)) == VECTOR
        size = self.symbols.size((symbol, "argument", 0)) if is_of_a_vector else None
        return UnknownFunction(self.symbols.name(name, is_function=True), size)

    def _gradient(self, node: Node) -> Term:
        argument = self._argument(node.symbol, 0, node.args[1])
        return calculus.gradient(self._function_of(node), argument)

    # Arithmetic

    def _number(self, node: Node) -> Term:
        return lift(Fraction(node.text))

    def _pi(self, _: Node) -> Term:
        return PI

    def _identity(self, node: Node) -> Term:
        return Term("identity", self.whole(node.args[0]) if node.args else self._own_size())

    def _ones(self, _: Node) -> Term:
        return vectors.constant(ONE, self._own_size())

    def _own_size(self) -> Term:
        self._unnamed += 1
        return self.symbols.size((self.formula, self._unnamed))

    def _brackets(self, node: Node) -> Term:
        return self.term(node.args[0])

    def _alike(self, values: Sequence[Term]) -> list[Term]:
        """Values of one shape. A 0 takes that of the others."""
        shapes = [each.shape for each in values if is_matrix(each)]
        for shape in shapes[1:]:
            for own, other in zip(shapes[0], shape, strict=True):
                self.symbols.make_equal(own, other)
        return [vectors.constant(ZERO, *shapes[0]) if shapes and each is ZERO else each for each in values]

    def _add(self, node: Node) -> Term:
        parts = self._alike(self._parts(node))
        return Term("matrix_add" if is_matrix(parts[0]) else "add", *parts)

    def _neg(self, node: Node) -> Term:
        (value,) = self._parts(node)
        return vectors.scaled(-1, value) if is_matrix(value) else -value

    def _times(self, left: Term, right: Term) -> Term:
        if not is_matrix(left) and not is_matrix(right):
            return Term("mul", *(left.args if left.op == "mul" else [left]), right)
        if not is_matrix(left) or not is_matrix(right):
            return vectors.scaled(*sorted((left, right), key=is_matrix))
        self.symbols.make_equal(left.shape[1], right.shape[0])
        product = vectors.times(left, right)
        return vectors.entry(product) if product.shape == (ONE, ONE) else product

    def _mul(self, node: Node) -> Term:
        left, right = self._parts(node)
        if vectors.is_vector(left) and node.args[1].op == "function":
            raise NotRead("a function after a vector, which may act on each entry")
        return self._times(left, right)

    def _dot(self, node: Node) -> Term:
        left, right = self._parts(node)
        are_vectors = vectors.is_vector(left) and vectors.is_vector(right)
        return self._times(vectors.transpose(left) if are_vectors else left, right)

    def _inner(self, node: Node) -> Term:
        left, right = self._alike(self._parts(node))
        product = self._times(vectors.transpose(left), right)
        return Term("trace", product) if is_matrix(product) else product

    def _entrywise(self, node: Node) -> Term:
        left, right = self._alike(self._parts(node))
        return vectors.table(*left.shape, lambda i, j: vectors.entry(left, i, j) * vectors.entry(right, i, j))

    def _div(self, node: Node) -> Term:
        above, below = self._parts(node)
        return vectors.scaled(ONE / below, above) if is_matrix(above) else above / below

    def _square(self, matrix: Term) -> Term:
        self.symbols.make_equal(*matrix.shape)
        return matrix

    def _pow(self, node: Node) -> Term:
        return self._power(*self._parts(node))

    def _power(self, base: Term, exponent: Term) -> Term:
        value = rational(exponent)
        if value is not None and abs(value) > (MAX_MATRIX_POWER if is_matrix(base) else MAX_EXPONENT):
            raise NotRead("an exponent that is too large")
        if is_matrix(base) and value:
            factor = self._square(base) if value > 0 else vectors.inverse(self._square(base))
            return reduce(vectors.times, [factor] * abs(int(value)))
        if exponent.sort is Sort.INTEGER and any(part.op == "integer" for part in subterms(exponent)):
            return Term("whole_power", base, exponent)
        if value is None or value.denominator != 1:
            return Term("rpow", base, exponent)
        return squared(base) if value == 2 else base ** int(value)

    def _transpose(self, node: Node) -> Term:
        return vectors.transpose(self.term(node.args[0]))

    def _transpose_or_power(self, node: Node) -> Term:
        value = self.term(node.args[0])
        if not is_matrix(value) and not node.text:
            raise NotRead("a superscript T, which may be a power or a transpose")
        return (
            vectors.transpose(value)
            if is_matrix(value)
            else self._power(value, self.term(Node("name", (), "T")))
        )

    def _root(self, node: Node) -> Term:
        return Term("root", *self._parts(node), data=int(node.text))

    def _function(self, node: Node) -> Term:
        return Term(node.text, *self._parts(node))

    def _plain(self, node: Node) -> Term:
        return Term(node.op, *self._parts(node))

    def _of_a_square(self, node: Node) -> Term:
        value = self.term(node.args[0])
        return CONSTRUCTS[node.op].build(self._square(value)) if is_matrix(value) else value

    _abs = _max = _min = _and = _or = _plain
    _trace = _det = _lambda_min = _lambda_max = _symmetric = _of_a_square

    def _norm(self, node: Node) -> Term:
        return vectors.norm(self.term(node.args[0]), node.text)

    # Sums and chance

    def _on_entries(self, value: Term, combine: Callable[[Term], Term]) -> Term:
        if not is_matrix(value):
            return combine(value)
        return vectors.table(*value.shape, lambda i, j: combine(vectors.entry(value, i, j)))

    def _binder(self, node: Node) -> Term:
        first, last = map(self.whole, node.args[1:]) if node.args[1:] else (ONE, self._own_size())
        if first is ONE and last.op == "integer" and last.data not in self._bound:
            self.implied[Term("ge", last, ONE)] = None
        if first is ZERO and node.args[2].op == "add" and node.args[2].args[1:] == (_MINUS_ONE,):
            count = self.term(node.args[2].args[0])
            if count.op == "integer" and count.data not in self._bound:
                self.implied[Term("ge", count, ONE)] = None
        outer, self._bound = self._bound, self._bound | {node.text: (first, last)}
        if not any(self._index(letter).data in first.names | last.names for letter in outer):
            self.ranges.setdefault(node.text, (first, last))
        body, self._bound = self.term(node.args[0]), outer
        over = {"maximum": ranges.range_maximum, "minimum": ranges.range_minimum}.get(node.op)
        if over is not None:
            return over(first, last, bind(self._index(node.text), body))
        return self._on_entries(
            body, lambda each: Term("range_sum", first, last, bind(self._index(node.text), each))
        )

    _sum = _maximum = _minimum = _binder

    def _random(self, node: Node) -> Term:
        if not self._bound.keys().isdisjoint(re.findall("[A-Za-z]+", node.text)):
            raise NotRead("expectations over different variables")
        if not chance.is_random(body := self.term(node.args[0])):
            raise NotRead("an expectation or a probability in which nothing is known to be random")
        return body

    def _expectation(self, node: Node) -> Term:
        return self._on_entries(self._random(node), chance.expectation)

    def _variance(self, node: Node) -> Term:
        return chance.variance(self._random(node))

    def _probability(self, node: Node) -> Term:
        return chance.probability(self._random(node))

    def _indicator(self, node: Node) -> Term:
        return ite(self.term(node.args[0]), 1, 0)

    # Statements

    def _relation(self, node: Node) -> Term:
        left, right = self._alike(self._parts(node))
        if node.text not in _COMPARISONS:
            low, high = (left, right) if "prec" in node.text else (right, left)
            is_zero = node.args["prec" not in node.text].text == "0"
            gap = self._square(high if is_zero else vectors.minus(high, low))
            return Term("matrix_semidefinite" if node.text.endswith("eq") else "matrix_definite", gap)
        if not is_matrix(left):
            return Term(_COMPARISONS[node.text], left, right)
        same = Term("matrix_eq", left, right)
        return same if node.text == "=" else Term("not", same)

    def _class(self, node: Node) -> Term:
        return CONSTRUCTS[node.text].build(self._function_of(node), *map(self.term, node.args[1:]))

    def _declared(self, node: Node) -> Term:
        """A declaration only fixes sizes."""
        symbol = node.args[0].symbol if node.op == "shape" else node.symbol
        for axis, size in enumerate(node.args[1:]):
            role = (symbol, "argument", 0) if node.op == "takes" else (symbol, axis)
            self.symbols.make_equal(self.symbols.size(role), self.whole(size))
        return TRUE

    _shape = _takes = _gives = _declared

    def _integer(self, node: Node) -> Term:
        self.whole(node.args[0])
        return TRUE

"""Reads entries, binders such as `for i`, and the functions of vectors, matrices, functions and chance."""

import ast
from collections.abc import Callable, Sequence

from farcheck.proof.kernel.logic.binders import bind
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.terms import ONE, ZERO, Term, all_of, ite, subterms
from farcheck.proof.syntax.structures import calculus, chance, ranges, vectors
from farcheck.proof.syntax.structures.calculus import Function
from farcheck.proof.syntax.structures.vectors import is_matrix, is_vector
from farcheck.proof.syntax.text.scalars import INFINITIES, RESERVED, rational
from farcheck.proof.syntax.text.structures import StructureReader, described
from farcheck.support.text import counted

MAX_INDICES = 8

_SIGNATURES: dict[str, tuple[Callable[..., Term], str]] = {
    "dot": (vectors.dot, "vector vector"),
    "softmax": (vectors.softmax, "vector"),
    "logsumexp": (vectors.logsumexp, "vector"),
    "transpose": (vectors.transpose, "matrix"),
    "inv": (lambda matrix: Term("general_inverse", matrix), "matrix"),
    **dict.fromkeys(["trace", "tr"], (lambda matrix: Term("trace", matrix), "matrix")),
    "det": (vectors.determinant, "matrix"),
    "lambda_min": (vectors.lambda_min, "matrix"),
    "lambda_max": (vectors.lambda_max, "matrix"),
    "symmetric": (vectors.symmetric, "matrix"),
    "definite": (lambda matrix: Term("matrix_definite", matrix), "matrix"),
    "semidefinite": (lambda matrix: Term("matrix_semidefinite", matrix), "matrix"),
    "eye": (lambda size: Term("identity", size), "number"),
    "zeros": (lambda rows, columns: vectors.constant(ZERO, rows, columns), "number number"),
    "ones": (lambda rows, columns: vectors.constant(ONE, rows, columns), "number number"),
    "E": (chance.expectation, "random"),
    "Var": (chance.variance, "random"),
    "P": (chance.probability, "event"),
    "grad": (calculus.gradient, "function value"),
    "differentiable": (calculus.differentiable, "function"),
    "convex": (calculus.convex, "function"),
    "increasing": (calculus.increasing, "function"),
    "strongly_convex": (calculus.strongly_convex, "function number"),
    "smooth": (calculus.smooth, "function number"),
    "lipschitz": (calculus.lipschitz, "function number"),
}
"""What builds each call, and what its arguments must be."""
STRUCTURED_CALLS = frozenset({*_SIGNATURES, "norm", "diff", "sum"})
_BINDERS = {"sum": "sum", "max": "max", "Max": "max", "min": "min", "Min": "min"}


class Reader(StructureReader):
    """Reads the whole language."""

    def convert(self, node: ast.expr) -> Term:
        match node:
            case ast.GeneratorExp():
                return self.bound("for all", node.elt, node.generators)
            case ast.Call(head, args, []) if self.is_entry(node):
                return self.entry(node, self.sized(head, self.read(head, "value")), args)
        return super().convert(node)

    def is_entry(self, call: ast.Call) -> bool:
        if (name := self.leaf(call.func)) is not None:
            meaning = self.declared.get(name)
            return isinstance(meaning, Term) and is_matrix(meaning) and not self.is_chance(name, call.args)
        return self.is_matrix(call.func)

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
        if (term := self.read(node)).sort is not Sort.INTEGER:
            raise self.undeclared(node, "A whole number is needed here", "integer")
        return term

    def call(self, node: ast.expr, name: str, args: list[ast.expr]) -> Term:
        function = self.declared.get(name)
        match name, args:
            case _ if isinstance(function, Function):
                return self.applied(node, function, args)
            case _, [ast.GeneratorExp(body, generators)] if name in _BINDERS:
                return self.bound(_BINDERS[name], body, generators)
            case "sum", _:
                raise self.error(node, "Write a sum as sum(x[i] for i) or sum(1/t for t in 1..T)")
            case "abs", [ast.Call(inner, [operand], [])] if self.leaf(inner) == "abs" and self.is_matrix(
                operand
            ):
                return self.norm(operand)  # It was written with two bars on each side.
            case "norm", [operand, *order] if len(order) <= 1:
                return self.norm(operand, *order)
            case "diff", [value, variable]:
                return self.derivative(value, variable)
            case _ if name in _SIGNATURES and len(args) == len(kinds := _SIGNATURES[name][1].split()):
                arguments = list(map(self.argument, args, kinds))
                if name == "dot":
                    self.alike(
                        self.read(args[0], "value"), self.read(args[1], "value"), args[1], "multiplied"
                    )
                return _SIGNATURES[name][0](*arguments)
        if name in STRUCTURED_CALLS:
            raise self.error(node, f"{name} cannot take {counted(len(args), 'argument')}")
        if self.is_subscript(node) and name not in RESERVED and name not in self.declared:
            kind = "vector(n)" if len(args) == 1 else "matrix(m, n)"
            advice = f"Write a product with *, or add the assumption `{name}: {kind}`"
            raise self.error(node, f"{name} is not declared, so it has no entries. {advice}")
        return super().call(node, name, args)

    def argument(self, node: ast.expr, kind: str) -> Term | Function:
        if kind == "function":
            if not isinstance(
                function := self.declared.get(name := self.leaf(node) or "f"), Function
            ) or not self.leaf(node):
                raise self.error(
                    node, f"The name of a declared function is needed here, as after `{name}: function(n)`"
                )
            return function
        if kind in {"random", "event"} and not self.has_chance:
            raise self.undeclared(node, "A random variable is needed here", "random")
        if kind in {"number", "random", "event"}:
            return self.read(node, "statement" if kind == "event" else "number")
        value = self.sized(node, self.read(node, "value"))
        if (kind == "vector" and not is_vector(value)) or (kind == "matrix" and not is_matrix(value)):
            shape = "vector(n)" if kind == "vector" else "matrix(n, n)"
            raise self.undeclared(node, f"A {kind} is needed here", shape)
        return value

    def applied(self, node: ast.expr, function: Function, args: list[ast.expr]) -> Term:
        if function.size is None and args:
            return Term("real", *map(self.read, args), data=function.name)
        if function.size is None or len(args) != 1:
            raise self.error(node, f"{function.name} cannot take {counted(len(args), 'argument')}")
        self.argument(args[0], "vector")
        if (vector := self.sized(args[0], self.read(args[0], "value"))).shape[0] is not function.size:
            wanted = described(vectors.constant(ZERO, function.size))
            raise self.error(
                args[0],
                f"The shapes do not match: {function.name} takes {wanted}, and this is {described(vector)}",
            )
        return function(vector)

    def norm(self, operand: ast.expr, order: ast.expr | None = None) -> Term:
        if not self.is_matrix(operand):
            raise self.undeclared(operand, "A norm needs a vector or a matrix")
        value, name = self.sized(operand, self.read(operand, "value")), order and self.leaf(order)
        number = 2 if order is None else None if name else rational(self.read(order))
        if name in {"fro", "F"} or (number == 2 and is_vector(value)):
            self.norms.add(
                root := (vectors.euclidean_norm if is_vector(value) else vectors.frobenius_norm)(value)
            )
            return root
        if number == 2:
            return vectors.spectral_norm(value)
        if is_vector(value) and (number == 1 or name in INFINITIES):
            return vectors.sum_norm(value) if number == 1 else vectors.max_norm(value)
        raise self.error(
            order or operand, "The order of a norm is 1, 2 or oo for a vector, and 2 or fro for a matrix"
        )

    def derivative(self, value: ast.expr, by: ast.expr) -> Term:
        term, variable, name = self.read(value), self.read(by, "value"), self.leaf(by)
        if name is None or not (variable.op == "matrix" or (variable.op == "real" and not variable.args)):
            raise self.error(by, "A derivative is taken by the name of a real number, a vector or a matrix")
        for function in (each for each in self.declared.values() if isinstance(each, Function)):
            if any(
                part.data == function.name and name in part.names
                for part in subterms(term)
                if part.op == "real"
            ):
                if term.data == function.name and term is function(variable):
                    return calculus.gradient(function, variable)
                raise self.error(
                    value, f"Write the derivative of {function.name} as grad({function.name}, …)"
                )
        return calculus.derivative(term, variable)

    def bound(self, kind: str, body: ast.expr, generators: Sequence[ast.comprehension]) -> Term:
        """A sum, an extremum or a quantifier. Of several indices, the first is the outermost."""
        indices = []
        for generator in generators:
            targets = generator.target.elts if isinstance(generator.target, ast.Tuple) else [generator.target]
            said = self.tokens[targets[0].lineno - 2]
            if said.text == "for all" != kind:
                raise self.error(
                    targets[0], "Write `for all i` after a statement, and `for i` in sum, max or min"
                )
            if generator.ifs and kind in {"max", "min"}:
                raise self.error(generator.ifs[0], f"A {kind} takes no condition")
            indices += [
                (each, generator.iter, generator.ifs if each is targets[-1] else []) for each in targets
            ]
        if len(indices) > MAX_INDICES:
            raise self.error(indices[MAX_INDICES][0], f"The limit is {MAX_INDICES} indices at once")
        return self.over(kind, body, indices)

    def over(
        self, kind: str, body: ast.expr, indices: Sequence[tuple[ast.expr, ast.expr, list[ast.expr]]]
    ) -> Term:
        if not indices:
            return self.read(body, "statement" if kind == "for all" else "number")
        (target, span, conditions), outer = indices[0], self.declared
        name = self.leaf(target)
        if name is None or name in RESERVED or name in chance.OWN_NAMES or (name == "e" and self.euler):
            raise self.error(target, "This name cannot be an index")
        if any(name in size.names for size in self.sizes):
            raise self.error(target, f"{name} is a size, so it cannot be an index")
        ends = self.ends(span)
        variable, meaning = self.variable(name, kind == "for all" and not ends, body)
        self.declared = {**outer, name: meaning}
        tests, value = (
            [self.read(each, "statement") for each in conditions],
            self.over(kind, body, indices[1:]),
        )
        self.declared = outer
        if tests:
            value = (
                Term("implies", all_of(tests), value) if kind == "for all" else ite(all_of(tests), value, 0)
            )
        function = bind(variable, value)
        if ends:
            return _OVER_A_RANGE[kind](ends[0], ends[1], function)
        sizes = _sizes_indexed(value, variable)
        if len(sizes) == 1:
            return _BELOW_A_SIZE[kind](sizes[0], function)
        if kind == "for all" and not sizes:
            return Term("forall", function)
        problem = "indexes things of different sizes" if sizes else "indexes nothing by itself"
        raise self.error(target, f"{name} {problem}, so it needs a range, as in `for {name} in 0..n - 1`")

    def ends(self, span: ast.expr) -> list[Term]:
        """The first and the last index, unless the range is left out."""
        if isinstance(span, ast.BinOp) and isinstance(span.op, ast.BitOr):
            return [self.whole(span.left), self.whole(span.right)]
        if self.leaf(span, "range") is None:
            raise self.error(span, "Write a range as 1..T")
        return []

    def variable(self, name: str, may_be_any: bool, body: ast.expr) -> tuple[Term, Term]:
        """The symbol to bind, and what its name means. It is an index, or of the name's own kind."""
        meaning = self.declared.get(name)
        if may_be_any and isinstance(meaning, Term) and is_vector(meaning):
            point = Term("point", data=name)
            return point, calculus.coordinates(point, meaning.shape[0])
        subscripts = (
            part for part in ast.walk(body) if isinstance(part, ast.Call) and self.is_subscript(part)
        )
        leaves = (
            self.leaf(leaf)
            for part in subscripts
            if self.leaf(part.func) not in {"E", "P", "Var"} or self.leaf(part.func) in self.declared
            for arg in part.args
            for leaf in ast.walk(arg)
            if isinstance(leaf, ast.Name)
        )
        is_real = may_be_any and meaning is None and name not in leaves
        return (Term("real" if is_real else "integer", data=name),) * 2


_OVER_A_RANGE: dict[str, Callable[[Term, Term, Term], Term]] = {
    "sum": lambda first, last, body: Term("range_sum", first, last, body),
    "for all": ranges.range_forall,
    "min": ranges.range_minimum,
    "max": ranges.range_maximum,
}
_BELOW_A_SIZE: dict[str, Callable[[Term, Term], Term]] = {
    "sum": lambda size, body: Term("sum", size, body),
    "for all": lambda size, body: Term("forall_index", size, body),
    "min": lambda size, body: Term("minimum", size, body),
    "max": vectors.maximum,
}


def _sizes_indexed(body: Term, index: Term) -> list[Term]:
    """The sizes of the vectors and matrices at which the index stands by itself."""
    entries = (node for node in subterms(body) if node.op == "entry")
    pairs = (pair for node in entries for pair in zip(node.args[1:], node.args[0].shape, strict=True))
    return list(dict.fromkeys(size for place, size in pairs if place is index))

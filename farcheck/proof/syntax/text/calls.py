"""Reads the calls of declared functions, and those in `CONSTRUCTS`, such as `norm(x)` and `E[X]`."""

import ast

from farcheck.proof.kernel.logic.terms import Term
from farcheck.proof.syntax.structures import calculus, vectors
from farcheck.proof.syntax.structures.calculus import UnknownFunction
from farcheck.proof.syntax.structures.constructs import CONSTRUCTS, Parameter
from farcheck.proof.syntax.structures.rewriting import replaced
from farcheck.proof.syntax.structures.vectors import is_matrix, is_vector
from farcheck.proof.syntax.text.indices import IndexReader
from farcheck.proof.syntax.text.scalars import CALLABLE, INFINITIES, ScalarReader, rational
from farcheck.proof.syntax.text.tokens import located
from farcheck.support.text import counted

_ORDERS = {"fro": "fro", "F": "fro", **dict.fromkeys(INFINITIES, "oo")}


class Reader(IndexReader):
    """Reads the whole language."""

    def call(self, node: ast.expr, name: str, args: list[ast.expr]) -> Term:
        function = self.declared.get(name)
        match name, args:
            case _ if isinstance(function, UnknownFunction):
                return self.applied(node, function, args)
            case "sum", _:
                raise self.error(node, "Write a sum as sum(x[i] for i) or sum(1/t for t in 1..T)")
            case "abs", [ast.Call(ast.Name(), [operand], [])] if self.has_two_bars(node) and self.is_matrix(
                operand
            ):
                return vectors.norm(self.value(operand))
            case "pow" | "Pow", [base, exponent] if self.leaf(exponent) == "T":
                return ScalarReader.power(self, base, exponent)  # This is never a transpose.
            case "diff", [value, variable]:
                return self.derivative(value, variable)
            case _ if name in CONSTRUCTS:
                return self.construct(node, name, args)
        if self.is_subscript(node) and name not in CALLABLE and name not in self.declared:
            kind = "vector(n)" if len(args) == 1 else "matrix(m, n)"
            advice = f"Write a product with *, or add the assumption `{name}: {kind}`"
            raise self.error(node, f"{name} is not declared, so it has no entries. {advice}")
        return super().call(node, name, args)

    def has_two_bars(self, call: ast.expr) -> bool:
        """Whether a call of abs starts with `||`. Each bar is two tokens, `abs` and a bracket."""
        return [token.text for token in self.tokens[call.lineno : call.lineno + 3]] == ["|", "abs", "|"]

    def construct(self, node: ast.expr, name: str, args: list[ast.expr]) -> Term:
        construct = CONSTRUCTS[name]
        if construct.takes in {("event",), ("random",)}:
            self.refuse_conditioning(node)
        if not construct.accepts(len(args)):
            raise self.error(node, f"{name} cannot take {counted(len(args), 'argument')}")
        if name == "norm" and not self.is_matrix(args[0]):
            raise self.undeclared(args[0], "A norm needs a vector or a matrix")
        if name == "dot" and all(map(self.is_matrix, args)):
            self.alike(self.value(args[0]), self.value(args[1]), args[1], "multiplied")
        return construct.build(*map(self.argument, args, construct.takes))

    def refuse_conditioning(self, call: ast.expr) -> None:
        """Elsewhere a single bar means `or`, and in P[A | B] nobody means that."""
        for token in self.tokens[call.lineno : call.end_lineno]:
            if (token.text, token.python) == ("|", "or"):
                problem = "Conditioning cannot be read. Write P[A and B]/P[B] for it, and `or` for a union"
                raise located(self.text, token.place, problem)

    def argument(self, node: ast.expr, kind: Parameter) -> Term | UnknownFunction | str:
        if kind == "function":
            return self.function(node)
        if kind == "order":
            name = self.leaf(node)
            return str(rational(self.read(node))) if name is None else _ORDERS.get(name, name)
        if kind in {"random", "event"} and not self.has_chance:
            raise self.undeclared(node, "A random variable is needed here", "random")
        if kind in {"number", "random", "event"}:
            return self.read(node, "statement" if kind == "event" else "number")
        value = self.value(node)
        if (kind == "vector" and not is_vector(value)) or (kind == "matrix" and not is_matrix(value)):
            shape = "vector(n)" if kind == "vector" else "matrix(n, n)"
            raise self.undeclared(node, f"A {kind} is needed here", shape)
        return value

    def function(self, node: ast.expr) -> UnknownFunction:
        name = self.leaf(node)
        if not isinstance(function := self.declared.get(name or ""), UnknownFunction):
            example = f"`{name or 'f'}: function(n)`"
            raise self.error(node, f"The name of a declared function is needed here, as after {example}")
        return function

    def applied(self, node: ast.expr, function: UnknownFunction, args: list[ast.expr]) -> Term:
        if function.size is None and args:
            return Term("real", *map(self.read, args), data=function.name)
        if function.size is None or len(args) != 1:
            raise self.error(node, f"{function.name} cannot take {counted(len(args), 'argument')}")
        if not self.is_matrix(args[0]):
            wanted = vectors.declaration(vectors.matrix_symbol(function.name, function.size))
            raise self.undeclared(args[0], "A vector is needed here", wanted)
        return function(self.value(args[0]))

    def derivative(self, value: ast.expr, by: ast.expr) -> Term:
        term, variable, name = self.read(value), self.read(by, "value"), self.leaf(by)
        if name is None or not calculus.is_variable(variable):
            raise self.error(by, "A derivative is taken by the name of a real number, a vector or a matrix")
        return calculus.diff(self.written_out(term, name), variable)

    def written_out(self, term: Term, name: str) -> Term:
        """The term with its value for each defined name that varies with the variable `name`.

        A value that a binder here would capture stays hidden, and the claim is then refused for that.
        A defined name that is bound here means that binder's variable.
        """
        varying, moving = [], {name}
        for defined, (symbol, value) in self.definitions.items():
            is_hidden = not self.bound_names.isdisjoint({defined, *value.names})
            if defined != name and value.names & moving and not is_hidden:
                varying.append((symbol, value))
                moving.add(defined)
        for symbol, value in reversed(varying):
            term = replaced(term, symbol, value)
        return term

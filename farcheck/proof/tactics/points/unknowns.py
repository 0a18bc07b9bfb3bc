"""What a statement about vectors, matrices, sequences, functions or chance leaves to be chosen."""

from collections import Counter
from collections.abc import Iterable, Iterator

from farcheck.proof.kernel.logic.lowering import lower, symmetric
from farcheck.proof.kernel.logic.sorts import FUNCTION_CLASSES, Sort
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import SYMBOLS, Term, all_of, conjuncts, subterms
from farcheck.proof.syntax.printing.scope import Scope, named_matrix
from farcheck.proof.tactics.points.arrays import OPERATORS
from farcheck.proof.tactics.search.sampling import constants_in


def sizes_in(statement: Statement, formulas: Iterable[Term], shapes: Iterable[Term] = ()) -> list[str]:
    """The free symbols behind these shapes, whole exponents, and the sizes of sums, matrices and ranges."""
    sizes = list(shapes)
    for node in subterms(*formulas, *(definition.function for definition in statement.definitions)):
        if node.op == "whole_power" or (len(node.args) > 1 and node.args[1].op == "lambda"):
            sizes.append(node.args[node.op == "whole_power"])
    names = {name for size in sizes for name in size.names}
    for definition in reversed(statement.definitions):
        if definition.name in names:
            names = (names | definition.function.names) - {definition.name}
    return sorted(names)


class Unknowns:
    """The statement's free symbols by kind, and what its hypotheses say of their form."""

    def __init__(self, statement: Statement) -> None:
        self.definitions = {each.name: each.function for each in statement.definitions}
        self.free = {name: use for name, use in statement.signature().items() if name not in self.definitions}
        self.allowed = conjuncts(*statement.allowed)
        self.conditions = all_of(map(lower, statement.conditions))
        self.goal = lower(statement.goal)
        self.hypotheses = conjuncts(*map(lower, statement.provisos))
        self.formulas = [*self.allowed, self.conditions, self.goal]
        self._parts = list(subterms(*self.formulas, *self.definitions.values()))

        scope = Scope(*statement.formulas)
        self.shapes = {
            name: (matrix.rows, matrix.columns)[:indices]
            for (name, indices), matrix in scope.matrices.items()
            if name in self.free and self.free[name].arity == indices
        }
        self.dimensions = {name: lower(size) for name, size in scope.dimensions.items() if name in self.free}
        shapes = [*(size for shape in self.shapes.values() for size in shape), *self.dimensions.values()]
        self.sizes = [
            name
            for name in sizes_in(statement, self.formulas, shapes)
            if self.free.get(name) == (Sort.INTEGER, ())
        ]
        self.functions = self._functions()
        """The symbols that need a formula. A table of values serves for the others."""
        self.positive = {name for each in self.hypotheses for name in _never_negative(each)}
        self.forms = dict(sorted(filter(None, map(_form, statement.provisos)), reverse=True))
        """For a matrix that is assumed to be symmetric, that or `semidefinite`."""
        self.equations = [each for each in map(_equations, self.hypotheses) if each.args]
        self.recurrences = {each: names for each in self.hypotheses if (names := _recurring(each))}
        """The hypotheses that tie each entry of some sequences to others, and the names of those."""
        self.constants = [value for value in constants_in(self._parts) if 1e-4 <= abs(value) <= 1e6]

    def _functions(self) -> list[str]:
        uses = [node for node in self._parts if node.op == "real" and node.args and node.data in self.free]
        everywhere = {name for node in self._parts if node.op == "forall" for name in node.names}
        return sorted(
            {use.data for use in uses if any(arg.sort is not Sort.INTEGER for arg in use.args)}
            | {use.data for use in uses if use.data in everywhere and use.data not in self.shapes}
        )

    @property
    def can_be_drawn(self) -> bool:
        """Whether the statement is more than scalar, and can be evaluated in floating point."""
        is_structured = self.sizes or any(
            node.op in {"sum", "minimum", "forall_index", *FUNCTION_CLASSES}
            or (node.op in SYMBOLS and node.args)
            or node.op in {"determinant", "eigenvalue", "inverse", "definite", "semidefinite"}
            for node in self._parts
        )
        has_templates = all(
            Sort.POINT not in (use.sort, *use.arguments) or (use.arity == 1 and name in self.dimensions)
            for name, use in self.free.items()
        )
        return bool(is_structured) and has_templates and all(node.op in OPERATORS for node in self._parts)


def _never_negative(formula: Term) -> Iterator[str]:
    """The symbols that the formula bounds from below by 0 or more, at least at some indices."""
    match formula.op, formula.args:
        case "forall_index", (_, body):
            for part in conjuncts(body.args[0]):
                yield from _never_negative(part)
        case "le" | "lt", (low, high) if low.op == "num" and low.data >= 0 and high.op in SYMBOLS:
            if all(arg.loose for arg in high.args):
                yield high.data


def _recurring(hypothesis: Term) -> set[str]:
    if hypothesis.op != "forall_index" or hypothesis.args[1].args[0].op not in {"eq", "le"}:
        return set()
    uses = Counter(
        node.data
        for node in subterms(hypothesis)
        if node.op == "real" and len(node.args) == 1 and node.loose == (Sort.INTEGER,)
    )
    return {name for name, count in uses.items() if count > 1}


def _form(hypothesis: Term) -> tuple[str, str] | None:
    match hypothesis.op, hypothesis.args:
        case "matrix_definite" | "matrix_semidefinite", (matrix,):
            form = "semidefinite"
        case "matrix_eq", (Term(op="transpose", args=(matrix,)), same) | (
            same,
            Term(op="transpose", args=(matrix,)),
        ) if same is matrix:
            form = "symmetric"
        case _:
            return None
    named = named_matrix(matrix) if matrix.op == "matrix" else None
    return (named.name, form) if named else None


def _equations(hypothesis: Term) -> Term:
    """A formula with the equations that the hypothesis asserts, or else TRUE."""
    if hypothesis.op in {"definite", "semidefinite"}:
        return symmetric(hypothesis)
    return hypothesis if any(node.op == "eq" for node in subterms(hypothesis)) else all_of([])

"""Proves that a statement as it is displayed says what its core formulas say.

The kernel's `lower` is not believed: Rocq compares the formulas that result here with those of the record.
"""

from collections.abc import Sequence
from typing import NamedTuple

from farcheck.proof.kernel.logic.binders import apply, bind, fresh, map_args, map_body
from farcheck.proof.kernel.logic.definitions import Definition, head
from farcheck.proof.kernel.logic.lowering import COMPARISONS, INFINITY, has_limit, limits_exist, lower
from farcheck.proof.kernel.logic.sorts import Sort
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    conjuncts,
    eq,
    ite,
    negate,
    subterms,
)
from farcheck.proof.rocq.arithmetic.deciding import Lead
from farcheck.proof.rocq.replay.derivatives import Derivatives
from farcheck.proof.rocq.replay.quantifiers import Logic
from farcheck.proof.rocq.writing.equations import OVER_A_RANGE, Equality, over_index
from farcheck.proof.rocq.writing.notation import HAS_DERIVATIVE, NoTranslation
from farcheck.proof.rocq.writing.readable import Readable, symbols_of

_BY_UNFOLDING = {"gt", "ne", "rpow", "relu", "softplus", "cosh", "sinh", "tan", "erf", "ceil", "sign"}
_BY_LEMMA = {"ge", "tanh"}


class DisplayedStatement(NamedTuple):
    """A statement as its Rocq file shows it. The definitions are its first hypotheses."""

    symbols: list[Term]
    hypotheses: list[Term]
    goal: Term

    def text(self, goal: Term | None = None) -> str:
        """The closed formula, or the one with another goal."""
        page = Readable(self.symbols)
        goal = self.goal if goal is None else goal
        parts = goal.args if goal.op == "and" and not page.phrase(goal).text.startswith("tends ") else [goal]
        lines = [page.phrase(part).at(79 if len(parts) > 1 else 200) for part in parts]
        return page.closed(self.hypotheses, " /\\\n  ".join(lines) or "True")


def displayed(statement: Statement) -> DisplayedStatement:
    hypotheses = [*map(_equation, statement.definitions), *map(with_limits, conjuncts(*statement.hypotheses))]
    goal = with_limits(statement.goal)
    # The range of a definition may hold a symbol that its equation does not.
    symbols = symbols_of(*hypotheses, goal, *statement.formulas)
    return DisplayedStatement(
        sorted(symbols, key=lambda use: (use.op != "integer", len(use.args))), hypotheses, goal
    )


def _equation(definition: Definition) -> Term:
    """That the symbol has its value at all arguments, also outside its ranges."""
    use, indices = head(definition.symbol)
    formula = eq(use, Term("entry", definition.value, *indices) if indices else definition.value)
    for parameter in reversed(use.args):
        formula = Term("forall", bind(parameter, formula))
    return formula


def with_limits(term: Term) -> Term:
    """The term with each relation saying outright that its limits exist."""
    if not has_limit(term):
        return term
    if any(arg.sort is Sort.INFINITY for arg in term.args):
        limit, value = term.args if term.args[0].op == "limit" else term.args[::-1]
        body = map_body(limit.args[0], with_limits)
        return Term("diverges", body if value is INFINITY else map_body(body, Term.__neg__))
    inner = map_args(term, with_limits)
    return all_of([limits_exist(term), inner]) if term.op in COMPARISONS else inner


def _entry(matrix: Term, row: Term, column: Term) -> Term:
    """An entry, as Rocq gets it by unfolding the operations on matrices."""
    match matrix.op, matrix.args:
        case "matrix", (_, _, cells):
            return apply(cells, row, column)
        case "identity", _:
            return ite(eq(row, column), 1, 0)
        case "transpose", (inner,):
            return _entry(inner, column, row)
        case "scale", (factor, inner):
            return factor * _entry(inner, row, column)
        case "matrix_add", parts:
            return Term("add", *(_entry(part, row, column) for part in parts))
        case (("matrix_inverse" | "general_inverse"), (inner,)):
            return Term("inverse", inner.shape[0], _cells(inner), row, column)
        case "matrix_mul", (left, right):
            products = over_index(lambda k: _entry(left, row, k) * _entry(right, k, column))
            return apply(products, ZERO) if left.shape[1] is ONE else Term("sum", left.shape[1], products)
    raise NoTranslation(f"Rocq is not told what `{matrix.op}` means")


def _cells(matrix: Term) -> Term:
    return over_index(lambda i: over_index(lambda j: _entry(matrix, i, j)))


class Lowering:
    """The leads serve to show that what is differentiated is smooth."""

    def __init__(self, logic: Logic, leads: Sequence[Lead]) -> None:
        self._logic, self._equations, self._source, self._leads = logic, logic.equations, logic.source, leads
        self._done: dict[Term, Equality] = {}

    def __call__(self, term: Term) -> Equality:
        """That a displayed term equals a core one."""
        if term not in self._done:
            self._done[term] = self._lowered(term)._replace(left=term)
        return self._done[term]

    def _lowered(self, term: Term) -> Equality:
        equations = self._equations
        if any(arg.sort is Sort.MATRIX for arg in term.args):
            return equations.then(self._of_matrices(term), self)
        match term.op, term.args:
            case "eq", (Term(op=op, args=(slope,)), _) if op == HAS_DERIVATIVE:
                return self._derivative_exists(term, slope)
            case "range_sum", _:
                first, last, body = term.args
                return self(Term("sum", last - first + 1, over_index(lambda i: apply(body, i + first))))
            case (("implies" | "ite"), (test, *branches)) if any(
                n.op == "derivative" for n in subterms(*branches)
            ):
                return self._guarded(term, test, branches)
        return equations.then(self._parts(term), self._spelt_out)

    def _parts(self, term: Term) -> Equality:
        plain = self._equations.inside(term, (self(arg) for arg in term.args if arg.op != "lambda"))
        if not any(arg.op == "lambda" for arg in term.args):
            return plain
        size = plain.right.args[0] if term.op in OVER_A_RANGE else None

        def change(body: Term, variables: list[Term]) -> Equality:
            leads = self._leads
            for variable in variables if any(node.op == "derivative" for node in subterms(body)) else []:
                leads = self._logic.at(variable, size, leads) if term.op != "derivative" else leads
            return Lowering(self._logic, leads)(body)

        return self._equations.chain(plain, self._equations.under(plain.right, change))

    def _guarded(self, term: Term, test: Term, branches: list[Term]) -> Equality:
        """Lower each branch under its condition."""
        first, equations = self(test), self._equations
        cases = [first.right, Term("not", first.right)]
        lowered = [
            Lowering(self._logic, [*self._logic.arithmetic.assumed(case), *self._leads])(branch)
            for case, branch in zip(cases, branches, strict=False)
        ]
        proofs = [
            self._source.assuming(case, equations.proof(each))
            for case, each in zip(cases, lowered, strict=False)
        ]
        result = term.with_args([first.right, *(each.right for each in lowered)])
        return equations.by(
            term, result, f"{term.op}_ext", *term.args, *result.args, equations.proof(first), *proofs
        )

    def _spelt_out(self, node: Term) -> Equality:
        """Lower the operator at the top. Its arguments are core terms."""
        equations = self._equations
        if node.op in _BY_UNFOLDING or node.op in _BY_LEMMA:
            # The kernel's meaning is taken at symbols, as it would treat a limit among the arguments anew.
            symbols = [fresh("x") for _ in node.args]
            core = lower(node.with_args(symbols))
            for symbol, arg in zip(symbols, node.args, strict=True):
                core = apply(bind(symbol, core), arg)
            return (
                equations.by(node, core, f"{node.op}_meaning", *node.args)
                if node.op in _BY_LEMMA
                else Equality(node, core)
            )
        if node.op in {"exists", "exists_index"}:
            *sizes, body = node.args
            universal = Term(
                node.op.replace("exists", "forall"), *sizes, map_body(body, lambda each: Term("not", each))
            )
            lemma = (
                "some_meaning"
                if sizes
                else "exists_whole_meaning"
                if body.variable is Sort.INTEGER
                else "exists_meaning"
            )
            simpler = equations.under(
                universal, lambda denial, _: self._logic.equivalent(denial, negate(denial.args[0]))
            )
            return equations.chain(
                equations.by(node, negate(universal), lemma, *node.args),
                equations.inside(negate(universal), [simpler]),
            )
        if node.op == "derivative":
            value, proof = self._slope(node)
            return equations.by(node, value, "slope_derive", *node.args, value, proof)
        return Equality(node, node)

    def _slope(self, node: Term) -> tuple[Term, str]:
        (body, point), x = node.args, fresh("x")
        slopes = Derivatives(self._logic, x, point, self._leads)
        value = slopes.value(apply(body, x))
        try:
            return value, slopes.slope(apply(body, x))
        except NoTranslation:
            exists = eq(Term(HAS_DERIVATIVE, node), ONE)
            given = self._logic.premise(
                "the kernel's derivative", Term("and", exists, eq(node, value)), self._leads
            )
            return value, self._source.use("slope_given", *node.args, value, given)

    def _derivative_exists(self, formula: Term, slope: Term) -> Equality:
        (body, point), x, equations = slope.args, fresh("x"), self._equations
        inner, place = self(apply(body, x)), self(point)
        core = slope.with_args([bind(x, inner.right), place.right])
        value, proof = self._slope(core)
        same = self._source.for_all(x, equations.proof(inner)), equations.proof(place)
        return equations.by(formula, TRUE, "slope_exists", *slope.args, *core.args, value, *same, proof)

    def _of_matrices(self, term: Term) -> Equality:
        matrix, *others = term.args
        if term.op == "entry":
            return Equality(term, _entry(matrix, *others))
        rows, columns = matrix.shape
        if term.op in {"matrix_definite", "matrix_semidefinite"}:
            return Equality(term, Term(term.op.removeprefix("matrix_"), rows, _cells(matrix)))
        if term.op == "trace":
            return self._single(Term("sum", rows, over_index(lambda i: _entry(matrix, i, i))))
        if term.op != "matrix_eq":
            raise NoTranslation(f"Rocq is not told what `{term.op}` means")

        def row(i: Term) -> Term:
            return Term(
                "forall_index",
                columns,
                over_index(lambda j: eq(_entry(matrix, i, j), _entry(others[0], i, j))),
            )

        by_rows = self._equations.under(
            Term("forall_index", rows, over_index(row)), lambda each, _: self._single(each)
        )
        return self._equations.then(by_rows, self._single)

    def _single(self, binder: Term) -> Equality:
        """A sum or a quantifier over a single index is its body."""
        size, body = binder.args
        if size is not ONE:
            return Equality(binder, binder)
        return self._equations.by(binder, apply(body, ZERO), f"{binder.op}_single", body)

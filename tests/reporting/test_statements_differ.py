"""Two statements that print alike are the same, up to bound names and harmless association."""

import random
import re
from collections import defaultdict
from contextlib import suppress

import pytest
import sympy as sp

import farcheck as fc
from farcheck.proof.kernel.logic.binders import bind
from farcheck.proof.kernel.logic.lowering import has_limit
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import ONE, PI, SYMBOLS, ZERO, Term, lift
from farcheck.proof.syntax import operators as s
from farcheck.proof.syntax.printing.scope import cell_of
from farcheck.proof.syntax.statements import statement_of
from farcheck.proof.tactics.results import Result, Verdict
from farcheck.reporting.markdown.markup import Markup
from farcheck.reporting.markdown.statement import typeset
from farcheck.reporting.view import ResultView
from farcheck.theorems.language import Claim, Define, Equal
from farcheck.theorems.notation.symbols import Gloss

TWO = lift(2)
GLOSSARY = {("v", 0): Gloss("x", "looks like x"), ("a", 1): Gloss("x", "as a vector, looks like x too")}


def printed(statement):
    """The statement in the terminal, in a notebook and on two pages, without braces that leave no trace."""
    view = ResultView(Result(Claim("test", goal=statement.goal), statement, Verdict.UNKNOWN))
    typesets = [view.as_markdown(), typeset(statement, Markup()), typeset(statement, Markup(GLOSSARY))]
    return [view.as_text(), *(re.sub(r"(?<![_^}a-z])\{(\w)\}", r"\1", text) for text in typesets)]


class Generator:
    """Builds small statements from few names, so that many of them nearly coincide."""

    def __init__(self, rng):
        self.pick = rng.choice

    def index(self):
        return self.pick([ZERO, ZERO, ONE, Term("integer", data="i"), Term("integer", data="n")])

    def size(self):
        return self.pick([ONE, TWO, Term("integer", data="n")])

    def matrix(self, rows, columns, depth):
        i, j = Term("integer", data="i"), Term("integer", data="j")
        cells = [Term("real", *each, data="a") for each in [(i,), (i, j), (j, i), (ZERO, i)]]
        table = Term("matrix", rows, columns, bind(i, bind(j, self.pick([*cells, *cells, ZERO, ONE, j]))))
        options = [lambda: table, lambda: table, lambda: Term("identity", rows) if rows is columns else table]
        if depth:
            options += [
                lambda: Term("transpose", self.matrix(columns, rows, depth - 1)),
                lambda: Term("scale", self.number(0), table),
                lambda: Term("matrix_add", table, self.matrix(rows, columns, depth - 1)),
            ]
        return self.pick(options)()

    def number(self, depth):
        def inner():
            return self.number(depth - 1)

        x, w = Term("real", data=self.pick("xi")), Term("point", data="x")
        names = ["x", "x", "v", "a", "a_0", "a_i", "pi", "π", "2", "I", "x'", "a(0)", "-x"]
        options = [
            lambda: Term("real", data=self.pick(names)),
            lambda: self.pick([x, PI, TWO, self.index()]),
            lambda: Term(self.pick(["real", "integer"]), self.index(), data="a"),
            lambda: Term("component", w, self.index()),
        ]
        if depth:
            i = Term("integer", data=self.pick("in"))
            options += [
                lambda: Term(self.pick(["add", "mul", "div", "rpow", "max"]), inner(), inner()),
                lambda: Term(self.pick(["neg", "abs", "sigmoid", "Phi", "softplus"]), inner()),
                lambda: Term("real", inner(), data=self.pick(["sigma", "Phi", "softplus", "abs", "a"])),
                lambda: Term("real", *self.pick([(x, i), (i, x), (i, w)]), data="a"),
                lambda: inner() ** 2,
                lambda: Term("entry", self.matrix(self.size(), self.size(), 1), self.index(), self.index()),
                lambda: Term("trace", self.matrix(*[self.size()] * 2, 1)),
                lambda: Term(self.pick(["sum", "minimum"]), self.size(), bind(i, inner())),
                lambda: Term("limit", bind(x, inner())),
                lambda: Term(self.pick(["expect", "integral"]), self.size(), bind(w, inner())),
            ]
        return self.pick(options)()

    def formula(self, depth):
        variable, shape = Term(self.pick(["real", "integer", "point"]), data="x"), (self.size(), self.size())
        options = [lambda: Term(self.pick(["eq", "ne"]), self.number(self.pick([0, 1, 1, 2])), ZERO)] * 4
        options.append(lambda: Term("matrix_eq", self.matrix(*shape, 1), self.matrix(*shape, 0)))
        if depth:
            options += [
                lambda: Term("not", self.formula(depth - 1)),
                lambda: Term(self.pick(["forall", "exists"]), bind(variable, self.formula(depth - 1))),
            ]
        return self.pick(options)()


def essence(term, names):
    """The term without bound names, association, signs and factors of 1. Free names become numbers."""
    op, args = term.op, term.args
    if op == "not" and args[0].op == "eq" and not has_limit(term):
        op, args = "ne", args[0].args
    if op == "matrix_eq" and args[0].shape == (ONE, ONE):
        op = "eq"
    if op == "entry" and args[0].shape == (ONE, ONE) and args[1:] == (ZERO, ZERO):
        return essence(args[0], names)
    if op == "matrix" and cell_of(term) in (ZERO, ONE):
        return str(cell_of(term)), *(essence(size, names) for size in term.shape)
    parts = [essence(arg, names) for arg in args]
    if op in {"add", "mul", "max", "matrix_add", "scale", "neg"}:
        if op in {"scale", "neg"}:
            op, parts = "mul", parts if op == "scale" else [("minus",), *parts]
        parts = [each for part in parts for each in (part[3:] if part[0] == op else [part])]
        if op == "mul":
            parts = [part for part in parts if part != essence(ONE, names)] or [essence(ONE, names)]
        return parts[0] if len(parts) == 1 else (op, None, None, *parts)
    data = names.setdefault(term.data, len(names)) if op in SYMBOLS else term.data
    return op, None if op == "lambda" else data, term.variable, *parts


def test_generated_statements_that_print_alike_are_the_same():
    generator, statements = Generator(random.Random(0)), set()
    for _ in range(4000):
        with suppress(fc.InputError):
            hypotheses = generator.pick([(), (), (generator.formula(0),)])
            statements.add(Statement((), hypotheses, generator.formula(2)))
    meanings = defaultdict(dict)
    for statement in statements:
        names = {}
        meaning = tuple(essence(each, names) for each in (*statement.hypotheses, statement.goal))
        for form in enumerate(printed(statement)):
            meanings[form][meaning] = statement
    assert len(statements) > 1500
    assert {form: list(found.values()) for form, found in meanings.items() if len(found) > 1} == {}


x, y, w = sp.symbols("x y w")
i, j, k, n = sp.symbols("i j k n", integer=True)
a, g = sp.Function("a"), sp.Function("g")
A2, A3 = (sp.MatrixSymbol("A", size, size) for size in (2, 3))
P, Q = x > 0, y > 0
LONG = sum(sp.symbols("u:12")) > 0


def length(vector):
    return s.entry(vector.T * vector)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"goal": sp.Trace(A2) > 0}, {"goal": sp.Trace(A3) > 0}),
        ({"goal": s.Definite(sp.Identity(2))}, {"goal": s.Definite(sp.Identity(3))}),
        ({"goal": s.Definite(sp.OneMatrix(1, 1))}, {"goal": s.Definite(sp.OneMatrix(2, 2))}),
        ({"goal": s.Definite(sp.ZeroMatrix(0, 0))}, {"goal": s.Definite(sp.ZeroMatrix(2, 2))}),
        (
            {"goal": s.entry(A2, k, k) > 0, "assume": [s.Definite(A2)]},
            {"goal": sp.Function("A")(k, k) > 0, "assume": [s.Definite(A2)]},
        ),
        ({"goal": s.entry(s.column((i, 3), x), k) > k}, {"goal": s.entry(s.column((i, 4), x), k) > k}),
        (
            {
                "goal": length(s.column((i, 2), g(x, i))) > 0,
                "assume": [length(s.column((i, 2), g(x, i))) > 0],
            },
            {
                "goal": length(s.column((i, 1), g(x, i))) > 0,
                "assume": [length(s.column((i, 2), g(x, i))) > 0],
            },
        ),
        ({"goal": a(i, x) > 0}, {"goal": a(x, i) > 0}),
        (
            {"goal": a(0) > a(i), "assume": [sp.Symbol("a_0") > 0]},
            {"goal": sp.Symbol("a_0") > a(i), "assume": [sp.Symbol("a_0") > 0]},
        ),
        ({"goal": sp.Function("sigma")(x) > s.sigmoid(x)}, {"goal": s.sigmoid(x) > sp.Function("sigma")(x)}),
        ({"goal": sp.Symbol("π") > sp.pi}, {"goal": sp.Gt(sp.pi, sp.Symbol("π"))}),
        (
            {"goal": a(k) > 0, "define": [Define(a(i), 1, (i, 2))]},
            {"goal": a(k) > 0, "define": [Define(a(i), 1, (i, 3))]},
        ),
        (
            {"goal": x > 0, "define": [Define(A2, sp.Identity(2))]},
            {"goal": x > 0, "define": [Define(A3, sp.Identity(3))]},
        ),
        ({"goal": s.All(sp.Implies(LONG, P), Q)}, {"goal": sp.Implies(LONG, s.All(P, Q))}),
        ({"goal": Equal(s.lim(x, x), 1) >> P}, {"goal": Equal(s.lim(y, x), 1) >> P}),
    ],
)
def test_close_neighbours_differ_in_every_form(one, other):
    forms = [printed(statement_of(Claim("test", **fields))) for fields in (one, other)]
    assert [first for first, second in zip(*forms, strict=True) if first == second] == []

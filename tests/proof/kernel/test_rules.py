"""Each rule, axiom and oracle gives the theorem that it should, and refuses what it does not cover."""

from fractions import Fraction

import pytest

from farcheck.proof.kernel.logic.axioms import tends
from farcheck.proof.kernel.logic.binders import bind
from farcheck.proof.kernel.logic.budget import GaveUp
from farcheck.proof.kernel.logic.definitions import Definition, Equation
from farcheck.proof.kernel.logic.functions import same_order
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.rules import assume
from farcheck.proof.kernel.logic.sealing import rule
from farcheck.proof.kernel.logic.sorts import Sort, SortError
from farcheck.proof.kernel.logic.statement import Statement
from farcheck.proof.kernel.logic.terms import (
    FALSE,
    ONE,
    PI,
    TRUE,
    ZERO,
    Term,
    all_of,
    any_of,
    eq,
    implies,
    ite,
    le,
    lift,
    lt,
    negate,
    within,
)
from farcheck.proof.kernel.logic.theorem import DoesNotFollow, Theorem
from farcheck.proof.kernel.oracles.smt.refutation import Query
from farcheck.proof.kernel.oracles.sums.normal_form import Known
from farcheck.proof.kernel.record import RULES
from farcheck.support.errors import InputError

X, Y, Z, T, MARGIN = (Term("real", data=name) for name in "xyzte")
K, J, M, N = (Term("integer", data=name) for name in "kjmn")
P, Q = lt(0, X), lt(0, Y)
HALF = lift(Fraction(1, 2))


def symbol(name):
    return lambda *arguments: Term("real", *arguments, data=name)


def operator(op):
    return lambda *arguments: Term(op, *arguments)


a, b, f, v = map(symbol, "abfv")
exp, log, sigmoid, both, iff = map(operator, ["exp", "log", "sigmoid", "and", "iff"])
sin, cos = map(operator, ["sin", "cos"])


def every(variable, formula):
    return Term("forall", bind(variable, formula))


def each(index, size, formula):
    return Term("forall_index", size, bind(index, formula))


def total(index, size, value):
    return Term("sum", size, bind(index, value))


def at_infinity(op, body):
    return Term(op, bind(T, body))


def suffices(goal, *premises):
    return Term("implies", both(*premises), goal)


def cells(entry):
    return bind(K, bind(J, entry))


def nameless(term):
    """The term without the names of its bound variables, which serve only for display."""
    args = [nameless(arg) for arg in term.args]
    return (
        Term("lambda", *args, data="", variable=term.variable)
        if term.op == "lambda"
        else term.with_args(args)
    )


def query(goal, *facts, hidden=()):
    return Query(goal, facts, frozenset(hidden), "nlsat", 1)


def theorem(goal, *facts):
    """A theorem with exactly these hypotheses."""
    return RULES["trust"]("given", Statement((), facts, goal))


MATRIX, VECTOR = Term("matrix", N, N, cells(a(K, J))), Term("matrix", N, ONE, cells(v(K)))
POWER, PLACE = Term("whole_power", X, N), Term("point", data="w")
POINTS = [Term("point_of", N, bind(K, entry)) for entry in (X, X * K)]
DEFINITE, SEMIDEFINITE = Term("matrix_definite", MATRIX), Term("matrix_semidefinite", MATRIX)
FORM = total(K, N, v(K) * total(J, N, a(K, J) * v(J)))
STRICT_FORM = implies(lt(0, total(K, N, v(K) * v(K))), lt(0, FORM))
SYMMETRIC = each(K, N, each(J, N, eq(a(K, J), a(J, K))))
SAME_VECTORS = Term("matrix_eq", VECTOR, Term("matrix", N, ONE, cells(b(K))))
LEAST = Term("minimum", N, bind(K, a(K)))
Y_IS_X = Equation("y", Sort.REAL, X)
ALL_POSITIVE = each(K, N, lt(0, a(K)))
BETWEEN = [le(Term("min", X, Y), T), le(T, Term("max", X, Y))]
RECIPROCAL = bind(T, ONE / T)


def named_form(sign):
    """A theorem with no hypotheses, whose goal is this sign of the quadratic form as the kernel writes it."""
    wanted = nameless(sign)
    found = RULES["form_sign"](DEFINITE, VECTOR).goal.args[1].args
    return theorem(next(part for part in found if nameless(part) is wanted))


# Each row has a rule's name, its arguments, and then the goal and the hypotheses of its theorem.
USES = [
    ("assume", [P], P, P),
    ("cut", [theorem(Q, P, lt(0, Z)), theorem(P, lt(1, X))], Q, lt(0, Z), lt(1, X)),
    ("cut", [assume(FALSE), assume(FALSE)], FALSE, FALSE),
    ("discharge", [theorem(Q, P, lt(0, Z)), P], implies(P, Q), lt(0, Z)),
    ("tautology", [Q, assume(P), assume(implies(P, Q))], Q, P, implies(P, Q)),
    ("generalise", [every(X, P), Z, theorem(lt(0, Z), Q)], every(X, P), Q),
    ("generalise", [each(K, N, within(K, N)), J, assume(within(J, N))], each(K, N, within(K, N))),
    ("instantiate", [every(X, P), Y], implies(every(X, P), Q)),
    ("instantiate", [ALL_POSITIVE, M], implies(ALL_POSITIVE, implies(within(M, N), lt(0, a(M))))),
    ("substitute", [theorem(Q, P), (("x", Y), ("y", X))], P, Q),
    ("substitute", [theorem(every(X, le(X, Y))), (("y", X),)], every(Z, le(Z, X))),
    ("substitute", [theorem(lt(0, f(X))), (("f", bind(T, T * Y)),)], lt(0, X * Y)),
    ("define", [theorem(P, eq(Y, X), lt(0, Z)), Y_IS_X], P, lt(0, Z)),
    (
        "rewrite",
        [exp(X) + total(K, N, X), assume(eq(X, Y))],
        eq(exp(X) + total(K, N, X), exp(Y) + total(K, N, X)),
        eq(X, Y),
    ),
    ("rewrite", [negate(P), assume(iff(P, Q))], iff(negate(P), negate(Q)), iff(P, Q)),
    ("chain", [lt(X, Z), assume(eq(Y, X)), assume(lt(Y, Z))], lt(X, Z), eq(Y, X), lt(Y, Z)),
    ("trust", ["fact", Statement((Definition(Y, X),), (Term("gt", X, ZERO),), Q)], Q, P, eq(Y, X)),
    (
        "induction",
        [ALL_POSITIVE],
        suffices(
            ALL_POSITIVE,
            implies(lt(0, N), lt(0, a(ZERO))),
            each(K, N, implies(both(lt(K + 1, N), lt(0, a(K))), lt(0, a(K + 1)))),
        ),
    ),
    ("compare_sums", [lt(0, total(K, N, a(K)))], suffices(lt(0, total(K, N, a(K))), le(1, N), ALL_POSITIVE)),
    (
        "compare_sums",
        [le(total(K, M, X), total(K, N, Y))],
        suffices(
            le(total(K, M, X), total(K, N, Y)),
            TRUE,
            each(K, Term("max", M, N), le(ite(lt(K, M), X, 0), ite(lt(K, N), Y, 0))),
        ),
    ),
    (
        "minimum",
        [LEAST],
        both(each(K, N, le(LEAST, a(K))), implies(le(1, N), negate(each(K, N, negate(eq(LEAST, a(K))))))),
    ),
    (
        "limit_definition",
        [tends(bind(T, f(T)), X), "e"],
        iff(
            tends(bind(T, f(T)), X),
            every(
                MARGIN, implies(lt(0, MARGIN), at_infinity("eventually", lt(Term("abs", f(T) - X), MARGIN)))
            ),
        ),
    ),
    (
        "limit_of_sum",
        [tends(bind(T, total(K, N, f(K, T))), total(K, N, a(K)))],
        suffices(
            tends(bind(T, total(K, N, f(K, T))), total(K, N, a(K))),
            TRUE,
            each(K, N, tends(bind(T, f(K, T)), a(K))),
        ),
    ),
    (
        "limit_algebra",
        [bind(T, log(f(T)))],
        implies(
            both(at_infinity("converges", f(T)), lt(0, at_infinity("limit", f(T)))),
            tends(bind(T, log(f(T))), log(at_infinity("limit", f(T)))),
        ),
    ),
    ("limit_algebra", [bind(T, ite(lt(0, f(T)), 1, 0))], TRUE),
    ("limit_algebra", [bind(T, a(f(T)))], TRUE),
    (
        "limit_order",
        [bind(T, f(T)), X, Z, Y],
        suffices(le(X, Y), every(T, implies(lt(Z, T), le(f(T), Y))), tends(bind(T, f(T)), X)),
    ),
    (
        "eventually",
        [at_infinity("eventually", lt(X, T)), at_infinity("eventually", lt(Y, T)), P],
        suffices(
            at_infinity("eventually", lt(X, T)),
            every(T, implies(both(lt(0, T), lt(Y, T)), lt(X, T))),
            at_infinity("eventually", lt(Y, T)),
            P,
        ),
    ),
    ("form_sign", [SEMIDEFINITE, VECTOR], implies(lower(SEMIDEFINITE), le(0, FORM))),
    ("form_sign", [DEFINITE, VECTOR], implies(lower(DEFINITE), both(le(0, FORM), STRICT_FORM))),
    ("definite_by_form", [DEFINITE, VECTOR, named_form(STRICT_FORM)], implies(SYMMETRIC, lower(DEFINITE))),
    (
        "definite_by_form",
        [SEMIDEFINITE, VECTOR, named_form(le(0, FORM))],
        implies(SYMMETRIC, lower(SEMIDEFINITE)),
    ),
    ("definite_is_semidefinite", [N, cells(a(K, J))], implies(lower(DEFINITE), lower(SEMIDEFINITE))),
    (
        "semidefinite_is_symmetric",
        [N, cells(a(K, J))],
        implies(
            lower(SEMIDEFINITE),
            Term("forall_index", N, bind(K, Term("forall_index", N, bind(J, eq(a(K, J), a(J, K)))))),
        ),
    ),
    (
        "power_rules",
        [X, N],
        Term(
            "and",
            implies(eq(N, 0), eq(POWER, 1)),
            implies(any_of([le(0, N), negate(eq(X, 0))]), eq(Term("whole_power", X, N + 1), X * POWER)),
            implies(lt(0, X), eq(POWER, Term("exp", N * Term("log", X)))),
        ),
    ),
    (
        "same_point",
        [bind(PLACE, a(PLACE)), *POINTS],
        Term(
            "implies",
            Term("and", Term("forall_index", N, bind(K, eq(X, X * K)))),
            eq(a(POINTS[0]), a(POINTS[1])),
        ),
    ),
    (
        "same_entries",
        [lower(DEFINITE), cells(b(K, J))],
        suffices(
            iff(lower(DEFINITE), Term("definite", N, cells(b(K, J)))),
            each(K, N, each(J, N, eq(a(K, J), b(K, J)))),
        ),
    ),
    (
        "multiply",
        [SAME_VECTORS, MATRIX, None],
        implies(
            each(K, N, eq(v(K), b(K))),
            each(K, N, eq(total(J, N, a(K, J) * v(J)), total(J, N, a(K, J) * b(J)))),
        ),
    ),
    (
        "mean_value",
        [bind(T, log(T)), X, Y],
        suffices(
            negate(every(T, negate(both(*BETWEEN, eq(log(Y) - log(X), ONE / T * (Y - X)))))),
            every(T, implies(both(*BETWEEN), both(Q, P, lt(0, T)))),
        ),
    ),
    (
        "monotone",
        [bind(T, log(T)), X, Y, "lt", False],
        suffices(
            implies(lt(X, Y), lt(log(Y), log(X))),
            every(T, implies(both(le(X, T), le(T, Y)), lt(0, T))),
            every(T, implies(both(lt(X, T), lt(T, Y)), both(lt(0, T), lt(ONE / T, 0)))),
        ),
    ),
    ("meaning", [log(X)], implies(P, same_order(ONE, X, ZERO, log(X)))),
    ("meaning", [f(X)], TRUE),
    ("through_exp", [sigmoid(X)], eq(sigmoid(X) * (ONE + exp(X)), exp(X))),
    ("through_exp", [log(X)], TRUE),
    ("whole", [lt(M, N)], any_of([le(M + 1, N), eq(M, N), le(N + 1, M)])),
    ("whole", [lt(M, X)], TRUE),
    ("whole", [lt(M / 2, N)], TRUE),
    ("related", [f(X), f(Y)], implies(eq(X, Y), eq(f(X), f(Y)))),
    ("related", [log(X), log(Y)], implies(both(P, Q), same_order(X, Y, log(X), log(Y)))),
    ("related", [f(X), a(X)], TRUE),
    ("related", [X**2, X**3], TRUE),
    ("mirrored", [sigmoid(X), sigmoid(Y)], same_order(ZERO, X + Y, ONE, sigmoid(X) + sigmoid(Y))),
    ("mirrored", [exp(X), exp(Y)], TRUE),
    (
        "product",
        [((exp(X), 1), (log(Y), -2))],
        implies(Q, same_order(ZERO, X * 1 + log(Y) * -2, Term("mul", Y**2), Term("mul", exp(X) ** 1))),
    ),
    (
        "tangent",
        [((exp(X), 1),)],
        all_of(
            [
                le(line := (Term("add", X * 1) + 1) * Term("mul"), Term("mul", exp(X) ** 1)),
                any_of([eq(Term("add", X * 1), 0), lt(line, Term("mul", exp(X) ** 1))]),
            ]
        ),
    ),
    ("by_z3", [query(lt(0, X * Y), P), assume(Q)], lt(0, X * Y), P, Q),
    ("evaluated", [lt(3, PI)], lt(3, PI)),
    ("evaluated", [lt(4, PI)], negate(lt(4, PI))),
    ("evaluated", [P], TRUE),
    ("enclosure", [exp(ZERO), 8], eq(exp(ZERO), 1)),
    ("enclosure", [log(ZERO), 8], TRUE),
    ("powers", [X**3, Y**3], same_order(X, Y, X**3, Y**3)),
    ("powers", [X**2, Y**2], same_order(Term("abs", X), Term("abs", Y), X**2, Y**2)),
    ("powers", [X**7, Y**2], implies(both(eq(X, Y), P), same_order(ONE, X, Y**2, X**7))),
    (
        "angle_sum",
        [Y, ((X, True),), K],
        implies(
            eq(Y, PI * 2 * K - X),
            both(eq(cos(Y), ONE * cos(X) - ZERO * -sin(X)), eq(sin(Y), ZERO * cos(X) + ONE * -sin(X))),
        ),
    ),
    (
        "wave_taylor",
        [cos(X), Y, 2],
        le(
            Term("abs", cos(X) - (cos(Y) * (X - Y) ** 0 / 1 + -sin(Y) * (X - Y) ** 1 / 1)),
            Term("abs", X - Y) ** 2 / 2,
        ),
    ),
    ("arc", [Term("asin", X)], implies(both(le(-1, X), le(X, 1)), eq(sin(Term("asin", X)), X))),
    (
        "bisected",
        [log(T), T, Fraction(2), Fraction(3), 9],
        every(T, implies(both(le(2, T), le(T, 3)), lt(0, log(T)))),
    ),
    (
        "same_quotient",
        [X / (Y / X), X * X / Y],
        eq(X / (Y / X), X * X / Y),
        *(negate(eq(d, 0)) for d in (X, Y, Y / X)),
    ),
    (
        "same_normal_form",
        [total(J, N, ite(eq(J, K), a(J), 0)) * Y, a(K) * X, Known((), (Y_IS_X,)), ((K, N),)],
        eq(total(J, N, ite(eq(J, K), a(J), 0)) * Y, a(K) * X),
        eq(Y, X),
        within(K, N),
    ),
    (
        "expansion",
        [Term("limit", RECIPROCAL), (P,)],
        both(Term("implies", TRUE, all_of([tends(RECIPROCAL, ZERO), negate(Term("diverges", RECIPROCAL))]))),
        P,
    ),
    (
        "at_point",
        [theorem(lt(Y, PI), eq(Y, X), lt(X, PI / 2)), (Definition(Y, X),), (("x", ONE),)],
        lt(1, PI),
        lt(1, PI / 2),
    ),
]

# Each row has a rule's name, its arguments, and a part of the complaint.
MISUSES = [
    ("assume", [X], "must state a formula"),
    ("assume", [every(X, P).args[0].args[0]], "must state a formula"),
    ("discharge", [assume(P), X], "takes a formula"),
    ("tautology", [P, assume(Q), assume(implies(P, Q))], "logic alone"),
    ("tautology", [eq(X, X)], "logic alone"),
    ("generalise", [P, X, assume(P)], "quantified formula"),
    ("generalise", [every(X, P), Y + 1, theorem(lt(0, Y + 1))], "plain symbol"),
    ("generalise", [every(X, P), f(Y), theorem(lt(0, f(Y)))], "plain symbol"),
    ("generalise", [every(X, P), K, theorem(lt(0, K))], "must have the sort"),
    ("generalise", [every(X, P), Z, theorem(Q)], "instance"),
    ("generalise", [every(X, P), Y, assume(Q)], "nowhere else"),
    ("generalise", [every(X, eq(X, Y)), Y, theorem(eq(Y, Y))], "nowhere else"),
    ("generalise", [each(K, N, lt(K, M)), J, theorem(lt(J, M), lt(J, M))], "nowhere else"),
    ("generalise", [each(K, N, lt(K, 0)), N, theorem(lt(N, 0))], "nowhere else"),
    ("instantiate", [P, X], "quantified formula"),
    ("instantiate", [Term("exists", bind(X, P)), X], "quantified formula"),
    ("instantiate", [ALL_POSITIVE, HALF], "whole number"),
    ("substitute", [assume(lt(0, N)), (("n", HALF),)], "whole number"),
    ("substitute", [assume(P), (("x", bind(T, T)),)], "its value must be one"),
    ("substitute", [assume(lt(0, f(X))), (("f", X),)], "too many arguments"),
    ("define", [assume(eq(Y, X)), Y_IS_X], "nowhere else"),
    ("define", [theorem(P, eq(Y, X), Q), Y_IS_X], "nowhere else"),
    ("define", [theorem(FALSE, eq(Y, Y + 1)), Equation("y", Sort.REAL, Y + 1)], "refer to itself"),
    ("define", [theorem(FALSE, eq(N, HALF)), Equation("n", Sort.INTEGER, HALF)], "whole number"),
    ("define", [assume(P), Equation("f", Sort.REAL, bind(K, ite(le(K, 0), 0, f(K) + 1)))], "refer to itself"),
    ("rewrite", [X, assume(le(X, Y))], "only equations"),
    ("rewrite", [total(K, N, X), assume(eq(N, X))], "whole number"),
    ("chain", [FALSE], "relations are needed"),
    ("chain", [le(X, Y), assume(both(P, Q))], "relations are needed"),
    ("chain", [le(X, Z), assume(le(Y, Z))], "gap"),
    ("chain", [le(X, Y), assume(le(Y, X))], "gap"),
    ("chain", [le(X, Z), assume(le(X, Y))], "does not end"),
    ("chain", [lt(X, Y), assume(le(X, Y))], "too weak"),
    ("chain", [eq(X, Y), assume(le(X, Y))], "too weak"),
    ("chain", [lt(X, X)], "too weak"),
    ("induction", [every(X, P)], "induction needs"),
    ("compare_sums", [both(P, Q)], "relation is needed"),
    ("compare_sums", [le(total(K, N, X), 1)], "sum or 0"),
    ("compare_sums", [lt(0, 0)], "sum or 0"),
    ("minimum", [total(K, N, X)], "minimum is needed"),
    ("limit_definition", [eq(Term("limit", RECIPROCAL), 0), "e"], "of the form Tends"),
    ("limit_definition", [both(P, eq(Term("limit", RECIPROCAL), 0)), "e"], "said to exist"),
    ("limit_of_sum", [tends(RECIPROCAL, ZERO)], "fixed number"),
    ("limit_of_sum", [tends(bind(T, total(K, Term("integer", T, data="n"), ONE / T)), ZERO)], "fixed number"),
    ("limit_of_sum", [tends(bind(T, total(K, N, X)), total(K, M, X))], "same range"),
    ("limit_algebra", [bind(K, exp(K))], "whole number"),
    ("limit_order", [bind(K, a(K)), X, Y, Z], "whole number"),
    ("eventually", [every(X, P)], "all large values"),
    ("form_sign", [P, VECTOR], "expected Definite"),
    ("form_sign", [DEFINITE, MATRIX], "column vector"),
    ("form_sign", [DEFINITE, Term("matrix", M, ONE, cells(v(K)))], "different shapes"),
    ("definite_by_form", [DEFINITE, Term("matrix", N, ONE, cells(ZERO)), assume(P)], "must be a symbol"),
    ("definite_by_form", [DEFINITE, Term("matrix", N, ONE, cells(X)), assume(P)], "must be a symbol"),
    ("definite_by_form", [DEFINITE, Term("matrix", N, ONE, cells(v(ZERO))), assume(P)], "must be a symbol"),
    ("definite_by_form", [DEFINITE, VECTOR, assume(named_form(STRICT_FORM).goal)], "nowhere else"),
    ("definite_by_form", [DEFINITE, Term("matrix", N, ONE, cells(a(K))), assume(P)], "nowhere else"),
    ("definite_by_form", [DEFINITE, VECTOR, named_form(le(0, FORM))], "sign is needed"),
    ("definite_is_semidefinite", [X, cells(X)], "whole number"),
    ("same_point", [bind(PLACE, a(PLACE)), POINTS[0], Term("point_of", N + 1, bind(K, X))], "two vectors"),
    ("power_rules", [X, X], "whole number"),
    ("same_entries", [P, cells(X)], "semidefinite matrix is needed"),
    ("multiply", [eq(X, Y), MATRIX, None], "between matrices"),
    ("multiply", [SAME_VECTORS, None, MATRIX], "different shapes"),
    ("mean_value", [bind(T, T * Term("limit", RECIPROCAL)), X, Y], "a limit cannot stand"),
    ("mean_value", [bind(T, Term("abs", T)), X, Y], "abs"),
    ("monotone", [bind(T, T), X, Y, "eq", True], "inequality is needed"),
    ("monotone", [bind(T, f(T)), X, Y, "le", True], "f"),
    ("product", [((sigmoid(X), 1),)], "only an exp or a log"),
    ("tangent", [((f(X), 1),)], "only an exp or a log"),
    ("powers", [X**0, Y**0], "two powers"),
    ("angle_sum", [X, (), HALF], "must be whole"),
    ("wave_taylor", [exp(X), ZERO, 2], "a sine or a cosine"),
    ("wave_taylor", [sin(X), ZERO, -1], "number of terms"),
    ("arc", [sin(X)], "an arcsine"),
    ("by_z3", [query(P, Q)], "does not confirm"),
    ("by_z3", [query(le(0, X * X), hidden=[X * X])], "does not confirm"),
    ("bisected", [T, T, Fraction(0), Fraction(1), 99], "did not confirm"),
    ("bisected", [K, K, Fraction(1), Fraction(2), 99], "real symbol"),
    ("bisected", [f(T), f(T), Fraction(1), Fraction(2), 99], "real symbol"),
    ("same_quotient", [X / Y, Y / X], "different rational functions"),
    ("same_normal_form", [total(K, N, ONE), N, Known(), ()], "differ"),
    ("same_normal_form", [total(J, N, ite(eq(J, K), a(J), 0)), a(K), Known(), ()], "differ"),
    ("same_normal_form", [X, X, Known(), ((X, N),)], "only an index"),
    ("same_normal_form", [symbol("~")(), X, Known(), ()], "normal form's own"),
    ("same_normal_form", [X, X, Known(), ((K, Term("integer", data="~")),)], "normal form's own"),
    ("same_normal_form", [Y, Y, Known((), (Equation("y", Sort.REAL, symbol("~")()),)), ()], "form's own"),
    ("expansion", [P, ()], "limit is needed"),
    ("at_point", [assume(P), (), ()], "no value"),
    ("at_point", [assume(P), (), (("x", Y),)], "not a number"),
    ("at_point", [assume(P), (), (("x", ONE / 0),)], "may be undefined"),
    ("at_point", [assume(lt(0, N)), (), (("n", HALF),)], "not a whole number"),
    ("at_point", [assume(P), (Definition(X, Y + 1), Definition(Y, X)), ()], "after its first use"),
]


def rows(table):
    return pytest.mark.parametrize("row", table, ids=lambda row: row[0])


def test_every_rule_is_used_here():
    assert {row[0] for row in USES} == set(RULES)


@rows(USES)
def test_a_right_use_gives_the_expected_theorem(row):
    name, arguments, goal, *hypotheses = row
    result = RULES[name](*arguments)
    assert nameless(result.goal) is nameless(goal)
    assert result.hypotheses == set(hypotheses)
    assert (result.rule, result.arguments) == (name, tuple(arguments))


@rows(MISUSES)
def test_a_wrong_use_is_refused(row):
    name, arguments, complaint = row
    with pytest.raises((DoesNotFollow, SortError, InputError, GaveUp), match=complaint):
        RULES[name](*arguments)


class LookAlike:
    """Has all that a theorem has, but was not made by a rule."""

    def __init__(self, original):
        self.goal, self.hypotheses = original.goal, frozenset()


@rows([row for row in USES if any(isinstance(argument, Theorem) for argument in row[1])])
def test_no_rule_takes_a_look_alike_for_a_premise(row):
    name, arguments, *_ = row
    for place, argument in enumerate(arguments):
        if isinstance(argument, Theorem):
            with pytest.raises(TypeError, match="not a LookAlike"):
                RULES[name](*arguments[:place], LookAlike(argument), *arguments[place + 1 :])


def test_a_rule_takes_no_argument_that_it_could_not_record():
    with pytest.raises(DoesNotFollow, match="by position"):
        assume(formula=P)


def test_a_second_rule_cannot_take_the_name_of_the_first():
    with pytest.raises(DoesNotFollow, match="two rules"):
        rule()(assume)
    assert RULES["assume"] is assume


def test_an_enclosure_of_an_irrational_number_is_on_both_sides_of_it():
    low, high = RULES["enclosure"](PI, 20).goal.args
    assert (low.args[1], high.args[0]) == (PI, PI)
    assert 3.1415 < low.args[0].data < 3.14159265 < 3.14159266 < high.args[1].data < 3.1416

"""Attempts to make the checker accept what is false or undefined. Each has a twin that it accepts."""

import ast
from fractions import Fraction
from pathlib import Path

import pytest
import sympy as sp
from sympy import Function, Identity, MatrixSymbol, Or, Rational, Symbol, log, symbols

import farcheck as fc
from farcheck.proof.kernel.logic.terms import Term, lt
from farcheck.proof.tactics import search
from farcheck.proof.tactics.points import candidates
from farcheck.support.errors import InputError
from farcheck.theorems import facts
from farcheck.theorems.language import (
    Checker,
    Claim,
    Define,
    Definite,
    Equal,
    Eventually,
    Exists,
    Fact,
    ForAll,
    Have,
    Integrable,
    Let,
    MeanValue,
    Near,
    Obtain,
    Quadratic,
    Tends,
    Use,
    column,
    entry,
    expect,
    least,
    lim,
    slope,
    summed,
    total,
    when,
)

x, y, z, delta = symbols("x y z delta")
i, j, k, m, n = symbols("i j k m n", integer=True)
a, D, F = map(Function, "aDF")
M, u = MatrixSymbol("M", n, n), MatrixSymbol("u", n, 1)
ABSURD = Equal(x, x + 1)
NO_LIMIT = lim(delta, delta)


def accepts(goal, *proof, **fields):
    """No counterexample is sought, so only the proof rules stand against a false goal."""
    try:
        result = Checker(explain=False).check(Claim("test", goal=goal, proof=proof, effort=0, **fields))
    except InputError:
        return False
    assert "the checker failed" not in result.reason
    return result.verdict in {"proved", "vacuous"}


def test_an_abbreviation_cannot_make_a_real_variable_whole():
    steps = [Let(Define(k, Symbol("x", integer=True))), Have(Or(k <= 0, k >= 1))]
    false = ForAll(x, Or(x <= 0, x >= 1))
    assert not accepts(false, Have(false, steps))
    true = ForAll((i, n), Or(i <= 0, i >= 1))
    assert accepts(true, Have(true, [Let(Define(k, i)), steps[1]]))


def test_a_lemma_cannot_give_a_sum_half_a_term():
    def counted(first, second, value, goal):
        lemma = Claim("congruence", assume=[Equal(first, second)], goal=Equal(a(first), a(second)))
        use = Use(lemma, {second: value, a(k): total((j, k), 1)})
        return accepts(goal, use, assume=[Equal(first, value)])

    assert not counted(x, y, Rational(1, 2), Equal(x, 1))
    assert counted(m, n, 2, Equal(total((j, m), 1), 2))


@pytest.mark.parametrize(
    "step",
    [
        lambda value: Near(Tends(delta, 1 / delta, 0), value**2 + 1),
        lambda value: Quadratic(Definite(M), column((i, n), value)),
        lambda value: MeanValue(y, y, 0, value),
    ],
    ids=["margin", "vector", "end point"],
)
def test_no_rule_asserts_that_a_limit_in_its_input_exists(step):
    known = {"assume": [Definite(M)]}
    assert not accepts(ABSURD, step(NO_LIMIT), Have(Eventually(z, ABSURD)), **known)
    assert accepts(Equal(x, x), step(z), **known)


def test_a_limit_in_a_matrix_must_exist():
    assert not accepts(Equal(column((i, n), NO_LIMIT), column((i, n), NO_LIMIT)))
    assert accepts(Equal(column((i, n), x), column((i, n), x)))


def test_a_limit_inside_an_infinite_one_must_exist():
    assert fc.prove("lim(x + lim(-y, y -> oo), x -> oo) = oo").verdict == "refuted"
    assert fc.prove("lim(x + lim(1/y, y -> oo), x -> oo) = oo").verdict == "proved"


def test_a_definition_says_nothing_outside_its_range():
    define = [Define(D(i), log(m - i), (i, m))]
    assert not accepts(D(m) ** 2 >= 0, define=define, assume=[m >= 1])
    assert not accepts(D(0) ** 2 >= 0, define=define)
    assert accepts(D(m - 1) ** 2 >= 0, define=define, assume=[m >= 1])


def test_a_defined_matrix_has_no_entries_outside_its_shape():
    define = [Define(M, 2 * Identity(n))]
    assert not accepts(Equal(Function("M")(n, n), 2), define=define, assume=[n >= 1])
    assert accepts(Equal(Function("M")(0, 0), 2), define=define, assume=[n >= 1])


@pytest.mark.parametrize(
    ("outside", "inside"),
    [
        (Equal(entry(Identity(2), 5, 5), 1), Equal(entry(Identity(2), 1, 1), 1)),
        (Equal(entry(u, 0, 7), entry(u)), Equal(entry(u, 0, 0), entry(u))),
        (Equal(entry(Identity(2), x, x), 1), Equal(entry(Identity(n), n - 1, n - 1), 1)),
    ],
)
def test_an_entry_must_lie_inside_its_matrix(outside, inside):
    assume = [n >= 1, x > 0, x < 1]
    assert not accepts(outside, assume=assume)
    assert accepts(inside, assume=assume)


@pytest.mark.parametrize("derivative", [slope(x + 1 / y, x, z), slope(x, x, 1 / y)])
def test_a_derivative_keeps_the_side_conditions_that_drop_out_of_it(derivative):
    assert not accepts(Equal(derivative, 1))
    assert accepts(Equal(derivative, 1), assume=[y > 0])


def test_an_integrable_function_must_be_defined():
    body = when(abs(log(x)) <= 1, log(x))
    use = Use(facts.bounded, {F(y): body, facts.eta: 1, facts.dimension: 1})
    assert not accepts(Integrable(expect((y, 1), body)), use)
    assert accepts(Integrable(expect((y, 1), body)), use, assume=[x > 0])


@pytest.mark.parametrize(
    "make",
    [Symbol, lambda name, **kind: Function(name, **kind)(x), lambda *a, **k: sp.IndexedBase(*a, **k)[i]],
)
@pytest.mark.parametrize("kind", [{"commutative": False}, {"real": False}])
def test_what_is_declared_to_be_no_real_number_is_refused(make, kind):
    def commute(**kind):
        A, B = make("A", **kind), make("B", **kind)
        return accepts(Equal(A * B, B * A))

    assert not commute(**kind)
    assert commute(real=True)


@pytest.mark.parametrize("kind", [{"integer": True}, {"positive": True}])
def test_a_quantifier_does_not_widen_a_declared_variable(kind):
    def concludes(bound):
        return accepts(a(Rational(-1, 2)) > 0, assume=[ForAll(bound, a(bound) > 0)])

    assert not concludes(Symbol("t", **kind))
    assert concludes(Symbol("t", real=True))


def test_a_binder_captures_no_other_symbol_of_its_name():
    assert not accepts(Equal(sp.Sum(sp.Dummy("i", integer=True), (i, 0, 2)), 3))
    assert accepts(Equal(sp.Sum(i, (i, 0, 2)), 3))


def test_matrices_of_one_name_and_two_shapes_are_not_one():
    assume = [n >= 1, m >= 1]
    assert not accepts(Equal(entry(M), entry(MatrixSymbol("M", m, m))), assume=assume)
    assert accepts(Equal(entry(M), entry(MatrixSymbol("M", n, n))), assume=assume)


def test_sympys_cube_root_of_a_negative_number_is_not_real():
    assert fc.prove(sp.Lt(sp.cbrt(x), 0), [x < 0]).verdict == "undefined"
    assert fc.prove(sp.Gt(sp.cbrt(x), 0), [x > 0]).verdict == "proved"
    assert fc.prove("root(x, 3) < 0", "x < 0").verdict == "proved"


def test_a_power_of_a_superscript_is_not_guessed():
    with pytest.raises(InputError, match="needs brackets"):
        fc.prove("x²^3 = x^8")
    assert fc.prove("(x²)^3 = x^6")


def test_a_term_cannot_name_a_variable_of_the_kernel():
    assert not accepts(ForAll(x, x > 0), assume=[lt(0, Term("real", data="x#v0"))])
    assert accepts(x > 0, assume=[lt(0, Term("real", data="x"))])


@pytest.mark.parametrize(
    ("op", "count", "data"), [("pow", 1, -1), ("root", 1, 0), ("max", 3, None), ("num", 0, 0.7071)]
)
def test_a_malformed_term_cannot_be_made(op, count, data):
    with pytest.raises(ValueError, match=op):
        Term(op, *[Term("pi")] * count, data=data)
    assert Term("num", data=Fraction(1, 3)).data * 3 == 1


def test_a_fact_is_shown_by_its_statement_and_not_by_its_name_alone():
    lemma = Claim("lemma", goal=ABSURD, proof=[Use(Fact(facts.bounded.id, goal=ABSURD))])
    answer = fc.prove(Claim("forged", goal=ABSURD, proof=[Use(lemma)]))
    assert str(answer).startswith("proved, given facts taken on trust\n")
    assert "trusting  fact.bounded: x = 1 + x" in str(answer)
    assert str(fc.prove("x = x")).startswith("proved\n")


@pytest.mark.parametrize(
    "naming", [Let(Define(y, x**2)), Obtain(Exists(y, y >= x**2))], ids=["abbreviated", "obtained"]
)
def test_a_step_is_not_refuted_at_a_value_that_its_names_cannot_have(naming):
    def broken(step):
        assume = [Exists(y, y >= x**2)]
        return fc.prove(Claim("test", goal=x**2 >= 0, assume=assume, proof=[naming, Have(step)])).broken

    assert broken(y >= 0) == []
    assert broken(y > 0) == [2]


def test_steps_may_use_a_sign_that_is_declared_on_the_claims_symbol():
    def broken(t):
        return fc.prove(sp.exp(t) > 1 + t / 2, steps=[sp.Gt(sp.exp(t), 1 + t, evaluate=False)]).broken

    assert broken(Symbol("t", positive=True)) == []
    assert broken(Symbol("t")) == [1]


@pytest.mark.parametrize(
    ("goal", "proof"),
    [
        (Equal(total((i, n), 1), n), []),
        (total((i, n), a(i) ** 2 + 1) > 0, [summed((i, n), a(i) ** 2 + 1 > 0)]),
        (Equal(least((i, n), x), x), []),
        (Equal(total((i, n), when(Equal(i, 0), 1)), 1), []),
    ],
)
def test_a_range_may_be_empty(goal, proof):
    assert not accepts(goal, *proof)
    assert accepts(goal, *proof, assume=[n >= 1])


@pytest.mark.parametrize(
    "define",
    [
        [Define(y, y + 1)],
        [Define(y, z + 1), Define(z, y)],
        [Define(y, 0), Define(y, 1)],
        [Define(D(i), D(i - 1) + 1, (i, n))],
        [Define(D(i), when(i <= 0, 0, D(i) + 1), (i, n))],
        [Define(D(i), when(i <= 0, D(i - 1) ** 2 + 1, D(i - 1)), (i, n))],
        [Define(k, x / 2)],
    ],
)
def test_a_definition_that_may_have_no_solution_is_refused(define):
    assert not accepts(Equal(x, x), define=define)
    assert accepts(Equal(x, x), define=[Define(D(i), when(i <= 0, 0, D(i - 1) + 1), (i, n))])


def test_a_name_in_use_cannot_be_defined():
    assert not accepts(y >= 0, Let(Define(y, x**2)))
    assert accepts(x**2 >= 0, Let(Define(y, x**2)))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (lambda: {"assume": x > 0}, "must be a list"),
        (lambda: {"assume": iter([x > 0])}, "must be a list"),
        (lambda: {"proof": [x**2 >= 0]}, "Have"),
        (lambda: {"proof": [Have(x**2 >= 0, [x**2 >= 0])]}, "Have"),
        (lambda: {"proof": [Use("lemma")]}, "takes a Claim"),
        (lambda: {"define": [(y, x)]}, "only a Define"),
        (lambda: {"assume": [slope(abs(x), x, 1) > 0]}, "differentiates"),
    ],
)
def test_a_malformed_claim_is_refused_by_name(fields, words):
    with pytest.raises(InputError, match=words):
        fc.prove(Claim("test", goal=x**2 >= 0, **fields()))


@pytest.mark.parametrize(
    "step",
    [Have(Equal(a(x), a(y)), unfold=[Equal(x, y), Equal(y, x)]), Have(D(5000) >= 0)],
    ids=["cycle", "deep"],
)
def test_a_step_that_never_ends_stays_open_and_the_next_is_checked(step):
    define = [Define(D(i), when(i <= 0, 0, D(i - 1) + 1), (i, 6000))]
    printed = [step, Have(x <= y)]
    claim = Claim("test", goal=x >= y, define=define, assume=[Equal(x, y)], printed=printed, effort=0)
    assert [found.verdict for found in fc.prove(claim).steps] == ["unknown", "proved"]


def test_the_heuristics_reach_into_no_trusted_object():
    """They cannot cause a wrong verdict as long as they only call the trusted modules' public functions."""
    paths = [*Path(search.__file__).parent.glob("*.py"), Path(candidates.__file__)]
    assert len(paths) > 10
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.alias):
                assert not node.name.startswith("_"), path
            elif isinstance(node, ast.Attribute) and ast.unparse(node.value) not in {"self", "super()"}:
                assert node.attr == "__name__" or not node.attr.startswith("_"), (path, node.lineno)
                written = isinstance(node.ctx, ast.Store)
                assert not (written and node.attr in {"facts", "goal", "refutation"}), (path, node.lineno)

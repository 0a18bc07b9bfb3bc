import cvc5
import pytest

from farcheck.proof.kernel.logic.binders import fresh, function, substitute
from farcheck.proof.kernel.logic.terms import FALSE, ONE, Term, eq, implies, le, lt
from farcheck.proof.kernel.oracles.balls import decide
from farcheck.proof.tactics.search.scalar import entails

X, Y = (Term("real", data=name) for name in "xy")
M, N = (Term("integer", data=name) for name in "mn")


def f(*args):
    return Term("real", *args, data="f")


@pytest.mark.parametrize(
    ("text", "effort"),
    [
        ("x >= 0; y >= 0 |- sqrt(x*y) <= (x + y)/2", 0),
        ("x < y |- sigmoid(x) < sigmoid(y) and Phi(x) < Phi(y) and exp(x) < exp(y)", 0),
        ("exp(x)*exp(y + 1) = exp(1)*exp(x + y)", 0),
        ("x > 0; y > 0 |- log(6*x/y^2) = log(2) + log(3) + log(x) - 2*log(y)", 0),
        ("0 < p < 1 |- sigmoid(log(p/(1 - p))) = p", 0),
        ("Phi(-x) + Phi(x) = 1", 0),
        ("x >= 1 |- pi*x > 3.14159", 0),
        ("x > 70 |- sigmoid(70) > 1 - 10^-30 and x > 0", 0),
        ("log(exp(x - c) + exp(y - c)) + c = log(exp(x) + exp(y))", 0),
        ("x > 2 |- x^1000 > 1", 0),
        ("x = y |- 1/x = 1/y", 0),
        ("exp(x) >= 1 + x", 1),
        ("exp(x) <= x |- False", 1),
        ("x > 3 |- exp(x) > 20", 1),
        ("s > 0; t > 0 |- log(t/s) + (s^2 + m^2)/(2*t^2) >= 1/2", 1),
    ],
)
def test_what_each_effort_reaches(sequent, text, effort):
    assert entails(*sequent(text), effort)


@pytest.mark.parametrize(
    "text",
    [
        "x/x = 1",
        "x/0 = 0",
        "x/0 = x*(1/0)",
        "sqrt(x) >= 0",
        "sqrt(x)^2 = x",
        "y = sqrt(x) |- x >= 0",
        "exp(log(x)) = x",
        "x*y > 0 |- log(x*y) = log(x) + log(y)",
        "x != 0 |- log(x^2) = 2*log(x)",
        "x < y |- log(x) < log(y)",
        "asin(x) <= 2",
        "x >= 0 |- x*log(x) + 1/x > 0",
        "x < -2 |- x^1001 > 0",
    ],
)
def test_nothing_is_assumed_outside_a_domain(sequent, text):
    assert not entails(*sequent(text), 1)


def test_equal_arguments_give_equal_values():
    assert entails([eq(X, Y + 1)], eq(f(f(X), M), f(f(ONE + Y), M)), 0)
    assert not entails([], eq(f(X), f(Y)), 1)
    assert not entails([eq(X, Y)], eq(f(X), Term("real", Y, data="g")), 1)


def test_whole_numbers_have_gaps():
    assert entails([lt(M, N)], le(M + 1, N), 0)
    assert entails([lt(0, M), lt(M * 2, 2)], FALSE, 0)
    assert not entails([lt(X, Y)], le(X + 1, Y), 1)


def test_binders_are_opaque():
    def total(name):
        return Term("sum", N, function("i", "integer", lambda i: Term("real", i, data=name) ** 2))

    condition = Term("forall_index", N, function("i", "integer", lambda i: lt(0, f(i))))
    assert entails([condition, implies(condition, lt(1, total("a")))], lt(0, Term("log", total("a"))), 0)
    assert not entails([], le(0, total("a")))
    assert not entails([lt(0, total("a"))], lt(0, total("b")))


def test_calculus_treats_an_opaque_atom_as_a_variable(sequent):
    (fact,), goal = sequent("x >= 0 |- log(1 + x) >= 2*x/(2 + x)")
    total = {"x": Term("sum", N, function("i", "integer", f))}
    unrelated = Term("converges", function("t", "real", f))
    answer = entails([unrelated, substitute(fact, total)], substitute(goal, total))
    assert answer.method == "the mean value theorem and Z3"


def test_many_irrelevant_facts(read):
    noise = [read(f"a{i}^3*a{i + 1} - a{i + 2}^2*x > a{i + 3}") for i in range(25)]
    assert entails([*noise, read("x*y >= z^2 + 1")], read("x^2 + y^2 >= 2"), 1)


def test_the_model_of_a_needle_is_exact(read):
    value = entails([], read("(x^2 - 2*x - 1)^2 > 0"), 0).model[X]
    assert decide(substitute(read("abs(x^2 - 2*x - 1) < 10^-200"), {"x": value}))


def test_scripts_do_not_depend_on_names():
    first, second = (entails([], le(0, fresh("t") ** 2), 0).scripts for _ in range(2))
    assert first == second != ()


@pytest.mark.parametrize(
    "text", ["x > 0 |- log(x) <= x - 1", "x >= 0 |- tanh(x) <= abs(x)", "max(x, y)/3 >= min(x, -1)/3"]
)
def test_a_second_solver_reads_and_confirms_the_scripts(sequent, text):
    scripts = entails(*sequent(text)).scripts
    assert scripts
    for script in scripts:
        second = cvc5.Solver(cvc5.TermManager())
        second.setOption("strict-parsing", "true")
        parser = cvc5.InputParser(second)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
        output = ""
        while not (command := parser.nextCommand()).isNull():
            output += command.invoke(second, parser.getSymbolManager())
        assert output.strip() == "unsat"

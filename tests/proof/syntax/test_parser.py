import json
from fractions import Fraction
from pathlib import Path

import pytest

from farcheck.proof.kernel.logic.binders import bind
from farcheck.proof.kernel.logic.terms import ONE, PI, Term, eq, le, lift, lt
from farcheck.proof.syntax.text.parser import parse
from farcheck.proof.syntax.text.scalars import INFINITY
from farcheck.support.errors import InputError

X, Y, E = (Term("real", data=name) for name in "xye")


def limit(body):
    return Term("limit", bind(X, body))


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("x/x", X / X),
        ("-x^2", -(X**2)),
        ("x**-2", ONE / X**2),
        ("x^(1+1)", X**2),
        ("x^0.5", Term("rpow", X, lift(Fraction(1, 2)))),
        ("2^x^2", Term("rpow", lift(2), X**2)),
        ("x - y - 1", Term("add", X, -Y, -ONE)),
        ("x/y*x", X / Y * X),
        ("0.1", lift(Fraction(1, 10))),
        ("1e-20", lift(Fraction(1, 10**20))),
        ("007", lift(7)),
        ("0 < x <= π", Term("and", lt(0, X), le(X, PI))),
        ("e^x", Term("exp", X)),
        ("e^x - e", Term("exp", X) - Term("exp", ONE)),
        ("e*x^e", E * Term("rpow", X, E)),
        ("log(e)^2", Term("log", E) ** 2),
        ("||x| - |y||", Term("abs", Term("abs", X) - Term("abs", Y))),
        ("Limit(x, x, oo) = oo", eq(limit(X), INFINITY)),
        ("-∞ = lim(x, x → -∞)", eq(-INFINITY, limit(-X))),
        ("lim(x, x -> 0+) < 1", lt(limit(ONE / X), 1)),
        ("Limit(x, x, y, dir='-')", limit(Y - ONE / X)),
        ("lim(x, x -> 0) = 0", Term("and", eq(limit(ONE / X), 0), eq(limit(-(ONE / X)), 0))),
    ],
)
def test_reading(text, term):
    assert parse(text) is term


@pytest.mark.parametrize(
    "spellings",
    [
        ["x = y", "x == y", "Eq(x, y)"],
        ["x != y", "x ≠ y", "Ne(x, y)"],
        ["x**2 >= 2*y", "x^2 ≥ 2·y", "x² >= 2×y", " x ^ {2}\n>= [2 * y]"],
        ["log(abs(x))", "ln(|x|)", "log(Abs(x))"],
        ["max(max(x, y), 1)", "Max(x, y, 1)"],
        ["sigmoid(x)", "σ(x)"],
        ["x > 0, y > 0", "x > 0 and y > 0"],
        ["x > 0 or not y > 0 and x < 1", "(x > 0) | ~(y > 0) & (x < 1)", "Or(x > 0, And(Not(y > 0), x < 1))"],
    ],
)
def test_spellings_agree(spellings):
    assert len(set(map(parse, spellings))) == 1


@pytest.mark.parametrize(
    "name", ["lambda", "beta", "gamma", "E", "N", "S", "I", "σ", "ℓ", "x_1", "x'", "in", "None"]
)
def test_ordinary_variables(name):
    assert parse(name) is Term("real", data=name)


def test_every_entry_of_the_corpus_is_a_statement():
    for case in json.loads((Path(__file__).parents[2] / "statements.json").read_text()):
        for text in [case["claim"], *case["assume"]]:
            assert parse(text, "statement").op in {"eq", "ne", "lt", "le", "gt", "ge"}


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("x + * y", 5, "not expected"),
        ("log(1+x <= x", 4, "never closed"),
        ("x) < 1", 2, "closes no bracket"),
        ("α² ≤ 2x", 7, "2*x"),
        ("x <", 4, "ends too early"),
        ("1 < sec(x)", 5, "none of the functions"),
        ("(x+1)(x-1) < 0", 1, "product"),
        ("x < log", 5, "needs arguments"),
        ("x < exp(1, 2)", 5, "2 arguments"),
        ("1 + (x < 1) = 2", 6, "number is needed"),
        ("x + 1", 1, "statement is needed"),
        ("x < oo", 5, "limit"),
        ("0 < lim(x, x -> 0)", 5, "two-sided"),
        ("lim(x, x -> x) = 1", 13, "cannot depend"),
        ("x#1 > 0", 2, "no meaning"),
        ("x > 0 => x > 1", 7, "Implies"),
        ("x.real > 0", 2, "no meaning"),
        ("x, y > 0", 1, "statement is needed"),
    ],
)
def test_an_error_points_to_its_place(text, place, words):
    with pytest.raises(InputError) as caught:
        parse(text, "statement")
    message, shown, mark = str(caught.value).split("\n")
    assert words in message
    assert f"character {place})" in message
    assert (shown, mark) == (f"  {text}", " " * (place + 1) + "^")


def test_text_is_never_executed(tmp_path):
    target = tmp_path / "written"
    for text in [f"open({str(target)!r}, 'w')", f"__import__('pathlib').Path({str(target)!r}).touch()"]:
        with pytest.raises(InputError):
            parse(text)
    assert not target.exists()


@pytest.mark.parametrize(
    "text",
    [
        "9**9**9**9",
        "((9**999)**999)**999",
        "(((x+1)**999)**999)**999",
        "(" * 3000 + "x" + ")" * 3000,
        "-" * 1500 + "x",
        "x**" * 900 + "x",
        "x/" * 900 + "x",
        "not " * 1500 + "x > 0",
        "x+" * 100_000 + "x",
        "x+" * 3000 + "x",
        "1e999999999",
        "9" * 5000,
    ],
    ids=lambda text: text[:12],
)
def test_absurd_input_is_refused_at_a_stated_limit(text):
    with pytest.raises(InputError, match=r"limit (of|is) \d"):
        parse(text)


def test_a_long_sum_is_not_deep():
    assert len(parse("+".join(["x"] * 900)).args) == 900

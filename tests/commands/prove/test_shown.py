"""An answer shows the statement that was checked, and its side conditions, in bounded time and space."""

import json

import pytest
import sympy as sp

import farcheck as fc
from farcheck.commands.prove import reading
from farcheck.commands.prove.display import as_json
from farcheck.commands.prove.page import write_page
from farcheck.proof.kernel.logic import budget
from farcheck.proof.syntax import operators as s
from farcheck.proof.syntax.statements import statement_of
from farcheck.theorems.language import Claim, Define, Equal

x, w = sp.symbols("x w")
i, k, m, n = sp.symbols("i k m n", integer=True)
a, F = sp.Function("a"), sp.Function("F")
A = sp.MatrixSymbol("A", 3, 2)


def prove(goal, timeout=60, **fields):
    return fc.prove(Claim("test", goal=goal, effort=0, **fields), timeout=timeout)


def forms(answer, folder):
    write_page(answer, folder)
    return [str(answer), answer._repr_markdown_(), as_json(answer), (folder / "README.md").read_text("utf-8")]


@pytest.mark.parametrize("size", [2, 3])
def test_the_shape_of_a_matrix_is_shown(size, tmp_path):
    B = sp.MatrixSymbol("B", size, size)
    goal = Equal(sp.Trace(B) ** 3 + 2 * sp.Trace(B * B * B), 3 * sp.Trace(B) * sp.Trace(B * B))
    text, notebook, record, page = forms(prove(goal), tmp_path)
    assert f"  for all   real matrices B of shape {size} × {size}\n" in text
    assert f"$B$ of shape ${size}$ × ${size}$" in notebook
    assert f"$`B`$ of shape $`{size}`$ × $`{size}`$" in page
    assert json.loads(record)["symbols"] == [
        {
            "name": "B",
            "sort": "real",
            "arguments": ["real"] * 2,
            "shapes": [[str(size)] * 2],
            "defined": False,
        }
    ]


def test_every_kind_of_symbol_is_declared():
    g, h = sp.MatrixSymbol("g", n, 1), sp.MatrixSymbol("h", n, 1)
    goal = F(w, x) + s.component(w, 0) + a(k) > s.entry(h.T * h)
    rows = str(prove(goal, timeout=1e-9, define=[Define(h, 2 * g)])).splitlines()
    assert {row.strip() for row in rows if row.startswith(("  for all", "  defining"))} == {
        "for all   real x",
        "for all   integer n, k",
        "for all   points w",
        "for all   real vectors g of length n",
        "for all   real functions a of 1 number",
        "for all   real functions F of a point and a number",
        "defining  real vectors h of length n",
    }


@pytest.mark.parametrize(
    ("goal", "fields", "words"),
    [
        ("x/x = 1", {}, "the denominator x must not be 0"),
        ("log(1 + x) <= x", {}, "the argument 1 + x of log must be positive"),
        ("sqrt(x) >= 0", {}, "the argument x of an even root must not be negative"),
        ("asin(x) < 2", {"assume": "x > 0"}, "the argument x of asin must be at most 1"),
        ("x^y >= 0", {}, "the base x of a real power must be positive, or 0 with a positive exponent"),
        ("(1/y^2 if x > 0 else 1) > 0", {}, "where x > 0, the denominator y^2 must not be 0"),
        (
            "1/x < 0 or 1/y^2 > 0",
            {"assume": "x > 0"},
            "unless another part settles the formula, the denominator y^2 must not be 0",
        ),
        (
            s.entry(A, k, 0) ** 2 >= 0,
            {"assume": [k >= 0]},
            "the index k must lie below 3, the number of rows of A (entries count from 0)",
        ),
        (s.entry(A, 0, k) ** 2 >= 0, {"assume": [k < 2]}, "the index k must not be negative"),
        (
            s.total((i, 3), s.entry(A, 0, i) ** 2) >= 0,
            {},
            "for each index i < 3, the index i must lie below 2, the number of columns of A"
            " (entries count from 0)",
        ),
        (s.total((i, 2), a(i) ** -2) > 0, {}, "for each index i < 2, the denominator a(i)^2 must not be 0"),
        (
            a(5) > 0,
            {"define": [Define(a(i), 1, (i, 3))]},
            "the index 5 must lie below 3, the end of the range on which a is defined",
        ),
    ],
    ids=str,
)
def test_a_side_condition_is_put_into_words(goal, fields, words):
    answer = fc.prove(goal, **fields) if isinstance(goal, str) else prove(goal, **fields)
    if answer.verdict == "unknown":  # The search does not try every value of a free index.
        assert f"  stuck at  {words}\n" in str(answer)
    else:
        assert f"  because   {words}\n" in str(answer)
        assert json.loads(as_json(answer))["requirement"] == words


@pytest.mark.parametrize(
    "claim",
    [
        "log(" + "sinh(" * 24 + "0" + ")" * 25 + " < 1",
        "".join(f"1/x{n} > 0 or (1/y{n} > 0 and (" for n in range(12)) + "1/z > 0" + "))" * 12,
        "logit(" * 14 + "x" + ")" * 14 + " > 0",
    ],
    ids=["sinh", "or", "logit"],
)
def test_a_side_condition_is_shown_at_a_bounded_length(claim, tmp_path):
    answer = fc.prove(claim, timeout=3)
    assert len(answer.condition or "") < 2_000
    for text in forms(answer, tmp_path):
        assert len(text) < (400_000 if "logit" in claim else 20_000)


@pytest.mark.parametrize(
    "claim",
    ["logit(" * 45 + "x" + ")" * 45 + " > 0", "0 < (1 if " * 22 + "x > 0" + " else 0) < 1" * 22],
    ids=["logit", "chain"],
)
def test_text_that_repeats_a_part_at_each_level_is_read_and_shown(claim, tmp_path):
    try:
        answer = fc.prove(claim, timeout=1)
    except fc.InputError as error:
        assert "limit of" in str(error)
    else:
        assert max(map(len, forms(answer, tmp_path))) < 1_000_000


def test_a_time_out_while_reading_gives_an_answer_that_shows_no_statement(monkeypatch, tmp_path):
    def out_of_time(*arguments):
        assert budget.seconds_left() <= 7
        raise budget.OutOfTime

    monkeypatch.setattr(reading, "parse", out_of_time)
    answer = fc.prove("x > 0", timeout=7)
    assert (answer.verdict, answer.timed_out, answer.was_read, bool(answer)) == (
        "unknown",
        True,
        False,
        False,
    )
    for text in forms(answer, tmp_path):
        assert "being read" in text
        assert "False" not in text
    assert budget.seconds_left() == float("inf")


def test_a_time_out_does_not_outlive_the_call():
    assume = ["+".join(f"x{k}*y{j}" for k in range(100)) + " > 0" for j in range(100)]
    for _ in range(3):
        assert str(fc.prove("x0 > 0", assume, timeout=0.01)).startswith("unknown")
    assert fc.prove("x0^2 >= 0")


def test_a_tiny_time_out_still_shows_a_short_claim_and_refuses_bad_input():
    assert "  claim     x > 1\n" in str(fc.prove("x > 1", timeout=1e-9))
    with pytest.raises(fc.InputError):
        fc.prove("x >", timeout=1e-9)


def test_a_counterexample_gives_no_false_value_to_a_defined_size():
    assert prove(s.total((i, m), 1) < 3, define=[Define(m, 5)]).counterexample.get("m", 5) == 5


def test_each_form_lists_the_oracles(tmp_path):
    text, notebook, record, page = forms(fc.prove("x^2 + 1 >= 2*x"), tmp_path)
    (first, *_) = json.loads(record)["oracles"]
    assert f"  oracles   {first}" in text
    assert f"**oracles** {first}" in notebook
    assert f"Oracles used: {first}" in page


def hypotheses(assume):
    return statement_of(reading.read_claim("x > 0", assume)).hypotheses


@pytest.mark.parametrize(
    "lines",
    [
        ["x > 0", "-1 < y"],
        ["  x > 0", "  -1 < y", "  z = 1"],
        ["x > 0", "(y) > 1"],
        ["x > 0", "|y| < 1"],
        ["x > |y|", "|y| < 1"],
        ["x > 0", "not y > 0"],
    ],
)
@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\n\n", "\r"])
def test_two_lines_of_assumptions_are_not_one(lines, line_break):
    text = line_break.join(lines)
    assert hypotheses(text) == hypotheses([text]) == hypotheses(lines)
    for parts in ({"claim": text}, {"claim": "x > 0", "steps": [text]}):
        with pytest.raises(fc.InputError, match="separate statements"):
            fc.prove(**parts)


@pytest.mark.parametrize(
    "text",
    [
        "x >\n-1",
        "x > a\n- b",
        "a\n- b < x",
        "0 < x\n< 1",
        "x > 0 and\n-1 < y",
        "x > 0\nor -1 < y",
        "(x > 0\n-1 < y)",
        "x > |a\n- b|",
        "\nx > 0\n",
    ],
)
def test_a_formula_may_run_over_several_lines(text):
    assert hypotheses(text) == hypotheses(text.replace("\n", " "))


@pytest.mark.parametrize("text", ["a < b\n+ c < x", "a < b\n- c < x", "x > 0\n-a\n-b < y"])
def test_lines_with_two_readings_are_refused(text):
    with pytest.raises(fc.InputError, match="may start a statement or continue"):
        hypotheses(text)


@pytest.mark.parametrize("name", ["σ", "Φ", "Phi", "logit"])
def test_a_name_is_not_both_a_variable_and_a_function(name):
    call = f"{name}(x + 1) > 0"
    for parts in [
        {"claim": call, "assume": [f"{name} < 0", "x > 0"]},
        {"claim": f"{name}({name}) > 0"},
        {"claim": call, "define": {name: "2"}},
        {"claim": f"{name} > 0", "steps": [call]},
        {"claim": call, "steps": [f"{name} > 0"]},
        {"claim": f"lim({name}(1/{name}), {name} -> oo) > 0"},
        {"claim": call, "assume": [sp.Symbol(name) < 0]},
        {"claim": Claim("test", goal=sp.Symbol(name) < 0), "assume": call},
    ]:
        with pytest.raises(fc.InputError, match="both a variable and a function"):
            fc.prove(**parts)
    assert fc.prove(f"{name}*(x + 1) < 0", [f"{name} < 0", "x > 0"])


def test_an_unknown_function_is_not_shown_as_a_known_one():
    with pytest.raises(fc.InputError):
        fc.prove(sp.sympify("sigmoid(0) > 0"))
    assert '"log2"(x) > 0' in str(fc.prove(sp.Function("log2")(x) > 0, timeout=1e-9))

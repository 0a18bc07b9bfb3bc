import re

import pytest
import sympy as sp

from farcheck.proof.tactics.results import StepResult, Verdict
from farcheck.reporting import steps
from farcheck.reporting.view import ResultView
from farcheck.theorems.language import Claim, Fact, Have, Use, Witness

x = sp.Symbol("x")
FALSE = Claim(
    "false",
    title="Squares are *large*",
    assume=[x > 0],
    goal=x**2 > x,
    printed=[Have(x**2 > 0), Have(x > 1, note="surely")],
    witnesses=[Witness({"x": sp.Rational(1, 2)}, note="A small number.")],
)
CUBES = Fact("cubes", assume=[x > 0], goal=x**3 > 0)
TRUE = Claim("true", assume=[x > 0], goal=x**3 > -1, proof=[Have(x**3 > -1, by=[Use(CUBES)])])


def view(checker, claim, **options):
    result = checker.check(claim)
    return ResultView(result, result.printed, **options)


def test_the_short_view_gives_the_statement_the_steps_and_the_point(checker):
    shown = view(checker, FALSE, before={"source": "A draft", "reading": ""}, after={"next": "Mend it."})
    assert shown.as_text().splitlines() == [
        "refuted, and the derivation breaks at step 2",
        "  title     Squares are *large*",
        "  source    A draft",
        "  claim     x^2 > x",
        "  assuming  x > 0",
        "  for all   real x",
        "  step 1    proved    x^2 > 0",
        "  step 2    refuted   x > 1  (surely)",
        "                      at x = 1/2",
        "  at        x = 1/2, where x^2 is 0.25",
        "  oracles   balls, points",
        "  next      Mend it.",
    ]


def test_a_notebook_gets_the_same_rows_with_typeset_formulas_and_escaped_words(checker):
    shown = view(checker, FALSE)
    markdown = shown.as_markdown()
    assert re.findall(r"^- \*\*(.*?)\*\*", markdown, re.MULTILINE) == [
        label for line in shown.as_text().splitlines()[1:] if (label := line[:11].strip())
    ]
    assert r"$x^{2} \gt x$" in markdown
    assert r"Squares are \*large\*" in markdown


def test_the_full_view_adds_methods_and_the_note_on_the_witness(checker):
    text = view(checker, FALSE, full=True).as_text()
    assert text.startswith("refuted, and the printed proof breaks at step 2\n")
    assert re.search(r"printed 2 refuted +x > 1  \[exact evaluation at a point\]  \(surely\)", text)
    assert "  at        x = 1/2\n  there     x^2 is 0.25\n  note      A small number.\n  oracles " in text


def test_only_the_full_view_shows_the_inner_steps_of_a_proof_that_holds(checker):
    short, full = (view(checker, TRUE, full=full).as_text() for full in (False, True))
    assert re.search(r"proof 1\.1 proved +use cubes: x\^3 > 0", full)
    assert "use cubes" not in short
    for text in (short, full):
        assert text.startswith("proved, given facts taken on trust\n")
        assert "trusting  cubes: Implies(x > 0, x^3 > 0), for all real x" in text


def test_a_fact_is_not_shown_as_proved(checker):
    assert view(checker, CUBES, full=True).as_text().startswith("taken on trust\n")
    assert view(checker, CUBES).as_text().startswith("unknown\n")


def test_a_long_label_widens_the_column_and_words_cannot_steer_the_terminal(checker):
    lines = view(checker, FALSE, after={"a longer label": "\x1b[2J"}).as_text().splitlines()
    assert (lines[2], lines[-1]) == ("  claim          x^2 > x", r"  a longer label \x1b[2J")


@pytest.mark.parametrize(
    ("verdicts", "phrase"),
    [
        (["proved"], ""),
        (["proved", "refuted"], "step 2 is false"),
        (["refuted", "unknown", "refuted"], "steps 1 and 3 are false and step 2 is not shown"),
    ],
)
def test_the_faults_of_a_proof_are_named_by_step(verdicts, phrase):
    assert steps.faults([StepResult("Have", Verdict(verdict)) for verdict in verdicts]) == phrase

"""Each step is checked under what the paper assumes where it stands, and under nothing else."""

import json
from pathlib import Path

import pytest

PAPERS = Path(__file__).parent / "papers"
ROOT = r"\[ \sqrt{x^2} = x \]"
"""True only if x is not negative."""


@pytest.mark.parametrize(("name", "verdicts"), json.loads((PAPERS / "expected.json").read_text()).items())
def test_the_sample_papers_get_their_verdicts(steps, name, verdicts):
    assert [step.verdict for step in steps((PAPERS / name).read_text(encoding="utf-8"))] == verdicts


@pytest.mark.parametrize(
    "text",
    [
        rf"Let $x > 0$. Then {ROOT}",
        rf"Let $x$ be a positive number. Then {ROOT}",
        rf"For all $y, x \in [0, 1]$, {ROOT}",
        rf"For any $y > 0$ and $x$ such that $x > y$, {ROOT}",
        rf"We have {ROOT} where $x > 0$.",
        r"\[ \sqrt{x^2} = x \quad \text{for all } x > 0 \]",
        rf"Suppose that \[ x > 0. \] Then {ROOT}",
        f"% farcheck: assume x > 0\n\n{ROOT}",
        f"% farcheck: assume $x \\ge 0$\n{ROOT}",
        f"% farcheck: assume x > 0\n\\begin{{document}} \\section{{A}} {ROOT} \\end{{document}}",
        rf"\begin{{lemma}} Let $x > 0$. \end{{lemma}} \begin{{proof}} {ROOT} \end{{proof}}",
        r"\begin{lemma}\label{a} Let $x > 0$. \end{lemma} \begin{lemma} Let $x < 0$. \end{lemma}"
        rf"\begin{{proof}}[Proof of \ref{{a}}] {ROOT} \end{{proof}}",
    ],
)
def test_a_hypothesis_reaches_its_step(steps, text):
    (step,) = steps(text)
    assert (step.verdict, step.earlier) == ("proved", ())
    assert any(each.line == 1 and "x" in each.reading for each in step.hypotheses)


@pytest.mark.parametrize(
    "text",
    [
        f"Let $x > 0$.\n\nNow {ROOT}",
        rf"\begin{{lemma}} Let $x > 0$. \end{{lemma}} {ROOT}",
        rf"\begin{{lemma}} Then $x > 0$. \end{{lemma}} \begin{{proof}} {ROOT} \end{{proof}}",
        rf"\begin{{lemma}} {ROOT} \end{{lemma}} \begin{{proof}} {ROOT} \end{{proof}}",
        rf"\begin{{lemma}} Then for all $t$, $x > 0$. \end{{lemma}} \begin{{proof}} {ROOT} \end{{proof}}",
        rf"\begin{{lemma}} Then, taking $t = 1$, $x > 0$. \end{{lemma}} \begin{{proof}} {ROOT} \end{{proof}}",
        rf"\begin{{lemma}} The limit satisfies {ROOT} \end{{lemma}} \begin{{proof}} {ROOT} \end{{proof}}",
        rf"We want to show that $x > 0$. We have {ROOT}",
        rf"We do not assume $x > 0$. We have {ROOT}",
        rf"Suppose $y > 0$ or $x > 0$. We have {ROOT}",
        rf"Suppose $x > 0 \text{{ or }} y > 0$. We have {ROOT}",
        rf"Suppose $y > 0 \implies x > 0$. We have {ROOT}",
        f"% Let $x > 0$.\n{ROOT}",
        rf"\iffalse Let $x > 0$. \fi {ROOT}",
        rf"\begin{{verbatim}} Let $x > 0$. \end{{verbatim}} {ROOT}",
        f"\\begin{{proof}} If $x > 0$, that is clear.\n\nIn general {ROOT} \\end{{proof}}",
    ],
)
def test_what_is_not_assumed_there_proves_nothing(steps, text):
    step = steps(text)[-1]
    assert step.verdict == "open"
    assert step.counterexample["x"].startswith("-")


def test_a_step_that_lacks_only_a_sign_says_which(steps):
    (step,) = steps(r"Let $a \le b$. Then \[ a c \le b c + d^2. \]")
    assert (step.verdict, step.needs) == ("open", ("c > 0",))


def test_a_step_may_use_those_before_it_and_says_so(steps):
    first, second = steps("By the lemma, \\[ u \\le v. \\] \n Hence \\[ 2u \\le 2v. \\]")
    assert first.verdict != "proved"
    assert second.headline == "proved, given line 1"


def test_a_slip_between_two_links_is_not_hidden_by_the_first(steps):
    found = steps(r"Let $a, b \in \mathbb{R}$. Then \[ (a + b)^2 = a^2 + ab + b^2 = (b + a)^2. \]")
    assert [step.verdict for step in found] == ["refuted", "refuted"]


def test_a_false_step_is_only_open_where_unread_words_could_explain_it(steps):
    step = r"\[ \|x - z\| \le \|y - z\| \]"
    known = r"Let $x, y, z \in \mathbb{R}^n$. "
    assert steps(f"{known} Then {step}")[0].verdict == "refuted"
    assert steps(f"{known} Let $x$ be the nearest point. Then {step}")[0].verdict == "open"


def test_a_slip_in_plain_algebra_is_refuted_with_its_mend(steps):
    (step,) = steps(r"Here $a$ is the gain. We have \[ (a + 1)^2 = a^2 + 3a + 1. \]")
    assert step.verdict == "refuted"
    assert step.reason.endswith("(a + 1)^2 = a^2 + 2*a + 1")


def test_a_step_that_divides_by_zero_is_undefined(steps):
    (step,) = steps(r"Let $x > 0$. Then \[ \frac{x^2 - 1}{x - 1} = x + 1. \]")
    assert (step.verdict, step.counterexample) == ("undefined", {"x": "1"})


def test_contradictory_hypotheses_prove_nothing(steps):
    assert steps(r"Let $x > 1$ and $x < 0$. Then \[ x + 1 \le x. \]")[0].verdict == "vacuous"


def test_a_matrix_elsewhere_in_the_section_is_no_number(steps):
    (step,) = steps("Let $A, B \\in \\mathbb{R}^{n \\times n}$.\n\nClearly \\[ AB + I = BA + I. \\]")
    assert step.verdict == "refuted"


def test_a_comment_gives_a_class_of_functions(steps):
    step = r"\[ f(y) \ge f(x) + \nabla f(x)^\top (y - x) \]"
    assert steps(step)[0].verdict == "open"
    assert steps(f"% farcheck: assume convex(f)\n{step}")[0].verdict == "proved"


def test_sigma_is_no_sigmoid_once_the_prose_speaks_of_it(steps):
    step = r"\[ \sigma(a + b) \le 1 \]"
    assert steps(step)[0].verdict == "proved"
    assert steps(rf"Let $\sigma$ be the activation. Then {step}")[0].verdict == "open"


def test_a_small_letter_is_no_matrix_where_it_can_be_a_vector(steps):
    text = "Let $b > 0$ be the width.\n\nFor $A \\succ 0$, the solution is \\[ x = A^{-1} b. \\]"
    assert steps(text)[0].reading == "x = inv(A)*b"


def test_equations_of_two_cases_do_not_fix_a_variable_between_them(steps):
    text = r"Let $t \ge 0$ and $h = 2/(t + 2)$. At first we have $h = 1$. Later \[ t h + t^2 = 5t. \]"
    (step,) = steps(text)
    assert step.verdict == "open"
    assert "leave t only one value" in step.reason

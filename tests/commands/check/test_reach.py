"""What a step may assume, and when a step that fails may be called wrong. Few of these need the checker."""

import pytest

from farcheck.commands.check.judging import judge

STEP = r"\[ \sqrt{x^2} = x \]"
SUM = r"\[ \sum_{i=1}^n a_i > 0 \]"


def proof(text):
    return rf"\begin{{proof}} {text} \end{{proof}}"


def lemma(text, title=""):
    return rf"\begin{{lemma}} {text} \end{{lemma}} \begin{{proof}}{title} {STEP} \end{{proof}}"


def about(letters, premises):
    return [x for x in premises if not x.formula.stems.isdisjoint(letters)]


@pytest.mark.parametrize(
    "text",
    [
        rf"Suppose $x > 0$ or $y > 0$. Then {STEP}",
        rf"Assume that $x > 0$ fails. Then {STEP}",
        rf"Let $x$ be positive or zero. Then {STEP}",
        rf"Without assuming $x > 0$, we have {STEP}",
        rf"Let $A$ be the event that $x > 0$. Then {STEP}",
        rf"Assume that the mean of $x$ is positive. Then {STEP}",
        rf"Suppose $x^2 \le x$ for $x \in [0, 1]$. We have {STEP}",
        rf"We have {STEP} with equality if $x = 1$.",
        r"\[ \sqrt{x^2} = x \quad \text{if and only if } x \ge 0 \]",
        rf"For $x = 1, \dots, n$ we have {STEP}",
        rf"We have {STEP} for $x > 0$. In general {STEP}",
        rf"Let $x > 0$. Now for any $x \in \mathbb{{R}}$, {STEP}",
        rf"This is known.\footnote{{Assume $x > 0$ at first.}} We have {STEP}",
        rf"\if0 Let $x > 0$. \fi {STEP}",
        rf"\newif\ifold \ifold Let $x > 0$. \fi {STEP}",
        rf"\ifdefined\full Let $x > 0$. \fi {STEP}",
        r"\begin{align} y &= 1 \quad \text{if } x > 0 \\ \sqrt{x^2} &= x \end{align}",
        r"We have \[ x > 0 \iff x^3 > 0. \] Also \[ 2x > 0 \]",
        proof(rf"Suppose $x > 0$. Then $y < y$, a contradiction. Hence {STEP}"),
        proof(rf"We argue by contradiction. Suppose $x > 0$. That cannot be. Hence {STEP}"),
        proof(rf"If $x > 0$ the claim is trivial. Thus {STEP}"),
        proof(rf"Case 1: $x > 0$. Easy. Case 2: $y > 0$. Here {STEP}"),
        proof(rf"Set $x = 0$ to get $u \le v$. Next, {STEP}"),
        proof(rf"($\Rightarrow$) Assume $x > 0$. ($\Leftarrow$) We have {STEP}"),
        proof(rf"\begin{{itemize}} \item Suppose $x > 0$. \item Here {STEP} \end{{itemize}}"),
        proof(f"If $x > 0$ then \\[ |x| = x. \\]\n\nWe also have {STEP}"),
        lemma(r"The method with step size $h$ satisfies \[ x > 0. \]"),
        lemma(r"The method returns a point $x$ with $x > 0$."),
        lemma(r"Then \[ x \in [0, 1]. \]"),
        lemma(r"Then $y > 0$. Moreover, if $x > 0$, then $y > 1$."),
        lemma("Let $x > 0$.", title="[Proof of Theorem 1]"),
        rf"\begin{{lemma}} Let $x > 0$. \end{{lemma}} We now prove the theorem. {proof(STEP)}",
        rf"\begin{{remark}} Let $x > 0$. \end{{remark}} {proof(STEP)}",
        rf"Fix $i$ with $a_i > 0$. Then {SUM}",
        rf"Suppose $a_i > 0$ for all $i \ge 5$. Then {SUM}",
        r"Assume that the gradient of $f$ is $L$-Lipschitz. Then \[ f(y) \le f(z) \]",
    ],
)
def test_what_the_author_does_not_assume_there_is_no_premise(questions, text):
    question = questions(text)[-1]
    assert question.goal is not None
    assert not about("xaf", [*question.hypotheses, *question.earlier])


@pytest.mark.parametrize(
    "text",
    [
        lemma("If $x > 0$, then $y > 0$."),
        rf"Suppose $x > 0$. Then \begin{{itemize}} \item {STEP} \end{{itemize}}",
        proof(rf"If $x > 0$, then $y > 0$. Hence {STEP}"),
        proof(rf"Let $x > 0$. If $y > 0$ we are done. Otherwise, {STEP}"),
        proof(rf"Case 1: $x < 0$. Easy. Case 2: $x > 0$. Then {STEP}"),
        rf"Let $x > 0$.\footnote{{Otherwise see below.}} Then {STEP}",
        rf"\newif\ifold \oldtrue \ifold Let $x > 0$. \else Let $x < 0$. \fi {STEP}",
        r"\[ \sqrt{x^2} = x, \quad x \in (0, \infty) \]",
        rf"Suppose $a_i > 0$ for $i = 1, \dots, n$. Then {SUM}",
        "Let $x > 0$ " + "and so on " * 100 + f"hold. Then {STEP}",
    ],
)
def test_a_hypothesis_lasts_as_long_as_the_author_means_it(questions, text):
    (hypothesis,) = about("xa", questions(text)[-1].hypotheses)
    assert hypothesis.formula.text in "<>"


@pytest.mark.parametrize(
    "text",
    [
        rf"Since $x > 0$, {STEP}",
        rf"We have {STEP} where we used $x > 0$.",
        rf"Let $y > 0$; $x > 0$ as a result. So {STEP}",
        rf"Let $y > 0$, and $x > 0$ then holds. So {STEP}",
    ],
)
def test_a_reason_is_an_assertion_and_no_hypothesis(questions, text):
    (question,) = questions(text)
    assert (len(question.hypotheses), len(question.earlier)) == (0, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"Let $A, B \in \mathbb{R}^{n \times n}$. \section{B} \[ AB = BA \]", "a vector or a matrix"),
        (r"Let $A, B \in \mathbb{S}^n_+$. \[ AB = BA \]", "a vector or a matrix"),
        (r"Let $z \in \mathbb{C}$. \[ |z|^2 = z^2 \]", "complex"),
        (r"Let $\|\cdot\|$ be any norm. \[ \|x\|^2 = x^\top x \]", "Euclidean"),
        (r"Let $\langle x, y \rangle := x^\top A y$. \[ \langle u, v \rangle = u^\top v \]", "usual one"),
        (r"All logarithms are to base 2. \[ \log 2 \le 0.7 \]", "another base"),
        ("Let $\\pi = a/b$.\n\n\\[ \\pi \\ge 1 \\]", "the constant or a variable"),
        (r"Let $y = 2i$. \[ \sum_{i=1}^n y = ny \]", "depends on the index"),
    ],
)
def test_notation_that_the_paper_gives_another_meaning_is_unread(questions, text, cause):
    assert cause in judge(questions(text)[-1], 120).reason


@pytest.mark.parametrize(
    "text",
    [
        r"Let $A$ and $B$ be square matrices. Then \[ AB = BA \]",
        r"Let $X$ and $Y$ be Gaussian random variables. Then \[ \mathbb{E}[XY] = X \mathbb{E}[Y] \]",
        r"\begin{lemma} Let $t$ be an integer. \end{lemma} We have \[ t^2 \ge t \]",
        "Define \\[ \\Phi(x) = x^2. \\]\n\nThen \\[ \\Phi(y) \\le 1 \\]",
        r"Let $a, b \in \mathbb{R}$. Then \[ a + 1 \le b \iff a \le b - 2 \]",
        r"We solve the equation \[ x^2 + x = 2x \]",
        r"To first order, \[ (1 + x)^2 = 1 + 2x \]",
        r"By Lemma 3, \[ u + 1 \le 2v \]",
        r"Let $L \ge \mu$. \section{Proofs} We have \[ 2\mu \le L + \mu \]",
        r"Let $u, v \in \mathbb{R}^n$ be orthogonal. Then \[ \|u + v\|^2 = \|u\|^2 + \|v\|^2 \]",
        r"We have \[ |x| = x^+ + x^- \]",
    ],
)
def test_a_step_that_rests_on_words_is_neither_proved_nor_refuted(steps, text):
    assert {step.verdict for step in steps(text)} == {"open"}


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (r"\def\c{1} \begin{lemma} \def\c{2} \end{lemma} \[ x \le \c \]", "x <= 1"),
        (r"{\renewcommand{\le}{\ge}} \[ x \le 1 \]", "x <= 1"),
        (r"\begin{lemma} \def\le{\ge} \end{lemma} \[ x \le 1 \]", "x <= 1"),
        (r"\AtBeginDocument{\def\c{2}} \[ x \le \c \]", "x <= 2"),
        (r"We subtract it from $I$ twice. \[ \|I - A\| \le 1 \]", "norm(eye(n) - A) <= 1"),
        (
            r"Let $b \in \mathbb{R}$, $A \succ 0$ and $x = Ab$. \[ \|x\|_2 \le x^\top x \]",
            "norm(x) <= norm(x)^2",
        ),
    ],
)
def test_the_prose_around_a_step_does_not_distort_its_reading(questions, text, reading):
    assert judge(questions(text)[-1], 0).reading == reading


@pytest.mark.parametrize(
    "text",
    [
        r"\[ 2x = x + x \] \[ + 1 \]",
        r"$$ 2x = x + x $$ $$ \qquad - y $$",
        r"\begin{align} 2x &= x + x \end{align} \begin{align} &\cdot y \le 3 \end{align}",
        r"\[ 2x = x + x \text{ plus a constant} \]",
        r"\[ 2x = x + x \quad \text{+ const} \]",
    ],
)
def test_a_side_that_goes_on_elsewhere_is_not_cut_short(questions, text):
    assert questions(text)[0].goal is None


def test_a_display_that_starts_with_a_minus_may_be_a_step_of_its_own(questions):
    assert all(each.goal for each in questions(r"\[ 2x = x + x \] \[ -x \le |x| \]"))


def test_a_proof_says_which_names_it_took_out_of_an_expectation_as_constants(steps):
    (step,) = steps(r"\[ \mathbb{E}[g w] = g \mathbb{E}[w] \]")
    assert step.verdict == "proved"
    assert "takes g to be constant" in "".join(step.lines(in_full=False))

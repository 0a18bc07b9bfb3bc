"""The habits of ordinary appendices: cited assumptions, named matrices, and the commonest slips."""

import pytest

from farcheck.commands.check.judging import judge

STEP = r"\[ \sqrt{x^2} = x \]"
CITED = r"Assumption~\ref{a}"


def assumption(text):
    return rf"\begin{{assumption}}[Signs]\label{{a}} {text} \end{{assumption}} \section{{Proofs}} "


def lemma(text):
    return rf"\begin{{lemma}} {text} \end{{lemma}} \begin{{proof}} {STEP} \end{{proof}}"


POSITIVE = assumption("We have $x > 0$.")
DEFINED = "Define \\begin{equation} x = y^2. \\label{e} \\end{equation}\n\n"


def premises(question):
    return [each for each in (*question.hypotheses, *question.earlier) if "x" in each.formula.stems]


@pytest.mark.parametrize(
    "text",
    [
        POSITIVE + lemma(f"Suppose that {CITED} holds. Then $y > 0$."),
        POSITIVE + lemma(r"Under Assumptions \ref{b} and \ref{a}, we have $y > 0$."),
        POSITIVE + rf"By \cref{{b,a}}, {STEP}",
        POSITIVE + f"We have {STEP} where we used {CITED}.",
        assumption("There exists a constant $x > 0$.") + f"By {CITED}, {STEP}",
        assumption(r"\[ x \ge \|v\| \quad \forall v \in \mathbb{R}^d \]") + f"By {CITED}, {STEP}",
        DEFINED + rf"Using \eqref{{e}}, {STEP}",
        DEFINED + r"\[ \sqrt{x^2} \overset{\eqref{e}}{=} x \]",
        lemma("The update $x = y^2$ satisfies $y > 0$."),
        f"Writing $x = y^2$, we get {STEP}",
        f"We have {STEP} where the last step follows from $x > 0$.",
    ],
)
def test_what_the_author_relies_on_is_a_premise(questions, text):
    assert len(premises(questions(text)[-1])) == 1


@pytest.mark.parametrize(
    "text",
    [
        POSITIVE + STEP,
        POSITIVE + lemma(f"Without using {CITED}, we have $y > 0$."),
        POSITIVE + lemma(f"Suppose {CITED} fails. Then $y > 0$."),
        POSITIVE + lemma(rf"Under {CITED} or \ref{{b}}, we have $y > 0$."),
        POSITIVE + lemma(f"Suppose {CITED} holds for $z$. Then $y > 0$."),
        POSITIVE + lemma(f"We have $y > 0$. Then $y > 1$. Moreover, under {CITED}, we have $y > 2$."),
        POSITIVE + f"{CITED} is common. We have {STEP}",
        POSITIVE + f"Under {CITED} this is easy. We have {STEP}",
        POSITIVE + f"Under {CITED}, $y > 0$. In general {STEP}",
        assumption("For all $x > 0$, we have $g(x) > 0$.") + f"By {CITED}, {STEP}",
        assumption("We have $g(x) > 0$ whenever $x > 0$.") + f"By {CITED}, {STEP}",
        assumption("We have $g(x) > 0$ for $x > 0$.") + f"By {CITED}, {STEP}",
        assumption(r"\[ g(x) > 0 \] where $x > 0$.") + f"By {CITED}, {STEP}",
        assumption("Let $x > 0$. Then $g(x) > 0$.") + f"By {CITED}, {STEP}",
        assumption("For every $y$ there exists $x > 0$.") + f"By {CITED}, {STEP}",
        assumption(r"One of these holds. \begin{itemize} \item $x > 0$. \item $y > 0$. \end{itemize}")
        + f"By {CITED}, {STEP}",
        DEFINED + rf"Using \eqref{{e}} with $y$ replaced by $z$, {STEP}",
        DEFINED.replace("Define", "We show that") + rf"Using \eqref{{e}}, {STEP}",
        f"We have {STEP} which does not use $x > 0$.",
    ],
)
def test_what_is_only_mentioned_or_holds_in_a_case_is_no_premise(questions, text):
    assert not premises(questions(text)[-1])


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose $v^\top A v \ge 0$ for all $v \in \mathbb{R}^d$. Then \[ y^\top A y \ge -\|y\|^2 \]",
        r"Suppose that for all $s$, $a s^2 \ge b$. Then \[ a + 1 \ge b \]",
        r"Let $g_t \le G$. Then \[ g_1 \le G + 1 \]",
        r"Let $P \in \mathbb{R}^{d \times d}$ be a projection. Then \[ x^\top P^\top P x = x^\top P x \]",
        r"For the noise $z$ of our model, \[ \mathbb{E}[z^2] = \mathbb{E}[z] \]",
        r"Let $P$ be a projection matrix. \section{B} Here $x$ is a vector. \[ x^\top P P x = (Px)^\top x \]",
        r"\begin{proof} If $t = 1$ we are done. Otherwise, with $a$ the gain, \[ a t + a = 3a \] \end{proof}",
        r"We whiten the data, so that $G$ is trivial. For any $w$, \[ w^\top G w + \|w\|^2 = 2\|w\|^2 \]",
        r"For the input $x$ of our model, \[ v^\top \mathbb{E}[x x^\top] v = \|v\|^2 \]",
        r"Since the labels are binary, \[ (y - p)^2 = y - 2yp + p^2 \]",
        r"Let $y = \operatorname{sign}(\sup S)$. Then \[ (y p)^2 = p \cdot p \]",
        r"For the covariance matrix $S$ and a vector $x$, \[ x^\top S x \ge 0 \]",
        r"Let $W_1$ and $W_2$ be the weight matrices. Then \[ W_1 W_2 = W_2 W_1 \]",
    ],
)
def test_a_step_that_rests_on_more_than_was_read_is_open(steps, text):
    assert steps(text)[-1].verdict == "open"


def test_two_matrices_of_one_letter_are_not_taken_for_numbers(steps):
    (step,) = steps(r"Here $W_1, W_2$ stand for matrices. \[ W_1 W_2 = W_2 W_1 \]")
    assert step.verdict == "unread"


@pytest.mark.parametrize(
    "text",
    [
        r"Here $h$ is the step. \[ (x - h g)^2 = x^2 - 2hgx + h g^2 \]",
        r"Here $a$ is the gain. \[ (a - b)^2 = a^2 - ab + b^2 \]",
        r"Here $t$ is the level. \[ \frac{t^2}{2} - t^2 = -t^2 \]",
        r"Here $a$ is the gain and $X$ is a random variable. \[ \mathrm{Var}(aX) = a \mathrm{Var}(X) \]",
        r"\begin{lemma} Let $a$ be the gain. \end{lemma}"
        r"\begin{lemma} For any $a, b \in \mathbb{R}$, \[ (a + b)^2 \le a^2 + b^2 \] \end{lemma}",
    ],
)
def test_an_ordinary_slip_is_refuted(steps, text):
    assert steps(text)[-1].verdict == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \sum_{t=0}^{T-1} (a_t - a_{t+1}) = a_0 - a_T \]",
        r"\begin{lemma} Let $a \in \mathbb{R}^d$. \end{lemma} Let $a_1, a_n$ be numbers."
        r"\[ \sum_{i=1}^n a_i^2 \ge 0 \]",
    ],
)
def test_a_sum_has_the_range_that_the_author_means(steps, text):
    assert steps(text)[-1].verdict == "proved"


def test_a_number_is_raised_to_a_power_and_not_transposed(questions):
    assert judge(questions(r"\[ (1 - q)^T r \le r \]")[-1], 0).reading == "(1 - q)^T*r <= r"

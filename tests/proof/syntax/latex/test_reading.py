"""A LaTeX formula means what its author wrote, or is refused with the construct that stopped it."""

import pytest

import farcheck as fc
from farcheck.commands.prove.reading import read_claim
from farcheck.proof.syntax.statements import statement_of
from farcheck.reporting.medium import terminal


def reading(latex, *assume):
    statement = statement_of(read_claim(f"${latex}$", assume))
    return terminal().about(statement).formula(statement.goal)


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"2ab \leqslant a^2 + b^{2}", "2*a*b <= a^2 + b^2"),
        (r"\tfrac1L \geq \frac{a}{b + 1}", "1/L >= a/(b + 1)"),
        (r"x^23 = 0", "x^2*3 = 0"),
        (r"{a + b}c = 0", "a + b*c = 0"),
        (r"\underbrace{a + b}_{=: s} c = 0", "(a + b)*c = 0"),
        (r"\left( a + b \right)^2 \ne \Big[ a - b \Big]", "(a + b)^2 != a - b"),
        (r"e^{-x} \le \sqrt[3]{\pi}", "exp(-x) <= root(pi, 3)"),
        (r"\log^2 x + \ln(x)^2 \ge \log_2 x", "log(x)^2 + log(x)^2 >= log(x)/log(2)"),
        (r"2|a| |b| \ge ||a| - |b||", "2*abs(a)*abs(b) >= abs(abs(a) - abs(b))"),
        (r"||x||^2 = x^\top x", "norm(x)^2 = norm(x)^2"),
        (r"\|x\|_1 \ge \lVert x \rVert_\infty", "norm(x, 1) >= norm(x, oo)"),
        (r"\|x_{t+1} - x^*\| \le \|\hat{x}' - \eta g\|", "norm(x_t_plus_1 - x_star) <= norm(x_hat' - eta*g)"),
        (r"\|w^{k} - w^0\| \le q^k", "norm(w_at_k - w_at_0) <= q^k"),
        (r"\langle u, Av \rangle = \mathrm{tr}(A)", "dot(u, A*v) = trace(A)"),
        (r"\mathbf{A}\mathbf{B} = \mathbf{B}^{-1}", "A*B = inv(B)"),
        (r"A \succeq \mu I", "semidefinite(A - mu*eye(n))"),
        (r"\sum_{i=1}^n a_i - 1 = 0", "sum(a(i) for i in 1..n) - 1 = 0"),
        (r"\sum_{i \in [n]} a_i - b_i = a_1", "sum(a(i) - b(i) for i in 1..n) = a(1)"),
        (r"\sum_{i=1}^d x_i^2 = \|x\|^2", "sum(x[i - 1]^2 for i in 1..d) = norm(x)^2"),
        (r"\mathbb{E}[aX] = a \mathbb{E}[X]", "E[a*X] = a*E[X]"),
        (r"\Pr\{ |X| \ge t \} \le 1", "P[abs(X) >= t] <= 1"),
        (r"f(y) \ge f(x) + \nabla f(x)^T (y - x)", "f(y) >= f(x) + dot(grad(f, x), y - x)"),
        (r"a (b + c) = ab + ac", "a*(b + c) = a*b + a*c"),
        (r"\eta (b)^2 \le \eta + b", "eta*b^2 <= eta + b"),
        (r"\sum_{i=1}^k u_i \le k \max_i u_i", "sum(u(i) for i in 1..k) <= k*max(u(i) for i in 1..k)"),
        (r"g(b + c) = g(b)", "g(b + c) = g(b)"),
        (r"\sigma(a + b) \le 1", "sigmoid(a + b) <= 1"),
        (r"\Delta x \ge x", "x_change >= x"),
        (r"\mathsf{R} - R = \mathit{loss}", "R_upright - R = loss"),
        (r"\mathrm{Var} X \, \mathrm{Var} Y \ge 0", "Var[X]*Var[Y] >= 0"),
        (r"\sum_{s=1}^n T_{ijs} = 0", "sum(T(i, j, s) for s in 1..n) = 0"),
        (r"\theta^* = \theta_*", "theta_star = theta_star_below"),
        (r"\|\nabla f_\theta(x)\| \le 1", "norm(f_gradient_theta_of_x) <= 1"),
        (r"\newif\ifa \atrue x \le \ifa 1 \else 2 \fi", "x <= 1"),
        (r"\sum_x p(x) = \sum_x 2 p(x)", "sum(p(x) for x in 1..n) = sum(2*p(x) for x in 1..n)"),
        (r"α ≤ β", "alpha <= beta"),
        (r"0 < a \overset{(i)}{\le} 1 \,.", "0 < a <= 1"),
        (r"\newcommand{\half}[1]{\frac{#1}{2}} \half{a + b} = \half c", "(a + b)/2 = c/2"),
    ],
)
def test_a_formula_is_read_as_it_is_typeset(latex, text):
    assert reading(latex) == text


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"a(b + c) \le 1", "may be a function or a factor"),
        (r"1/2L \le 1", "after a slash"),
        (r"\log n / n \le 1", "without brackets"),
        (r"\log xy \le 1", "without brackets"),
        (r"2\frac{1}{2} \le 3", "a number directly after"),
        (r"\mathbb{E}(X - 1)^2 \ge 0", "inside it or outside"),
        (r"\mathbb{E}[X \mid Y] \ge 0", "conditional"),
        (r"\sin^{-1} x \le 2", "superscript on a function"),
        (r"\|L x\| \le 1", "may be a number or a matrix"),
        (r"T^2 + q^T \ge 0 \quad x", "words inside"),
        (r"\frac{dy}{dx} = 1", "a derivative"),
        (r"f(x) = O(x)", "asymptotic"),
        (r"x \approx y", "the relation"),
        (r"x \pm 1 \le 3", r"the command \\pm"),
        (r"x > 0 \text{ or } x \le 0", "words or a condition"),
        (r"x > 1 \implies x > 0", "words or a condition"),
        (r"\exists x: x > 0", "cannot read"),
        (r"\sum_{i \ne j} a_i = 0", "over a set"),
        (r"\|x\| \le x", "do not fit"),
        (r"\left\sqrt x \le 1", "no bracket"),
        (r"\Delta x \le \Delta", "part of the name or a factor"),
        (r"\log (1 + x)^2 \le x", "inside it or outside"),
        (r"\log (1 + x)(1 + y) \le x", "inside it or outside"),
        (r"\mathbb{E} (X - 1)(Y - 1) = 0", "inside it or outside"),
        (r"\sum_{i=1}^n \mathbb{E}_{x \sim P_i}[x] = 0", "different variables"),
        (r"e^{-x} \le 1/e", "the constant or a variable"),
        (r"w^{k+1} \le w^k", "a power or an index"),
        (r"exp(x) \ge 0", "a word or a product"),
        (r"n \le 1,000", "the sign ,"),
        (r"t = 0, 1, 2", "words inside"),
        (r"a + b \\ - c = 0", "words inside"),
        (r"a \ge 1 \quad (1 + \text{error term})", "words"),
        (r"\def\a{1} \ifdefined\b \def\a{2} \fi x \le \a", "cannot read"),
        (r"\|w e^{-f}\| \le \|w\|", "each entry"),
        (r"x[i] \le x", "an index or an argument"),
        (r"\sum_{t=1}^T f(x_t) - f(y) \le 1", "inside it or outside"),
        (r"\mine{x} \le 1", r"the command \\mine"),
        ("{" * 60 + "x" + "}" * 60 + r"\le 1", "limit of 50"),
        (r"\def\a{\a\a} \a \le 1", "may be recursive"),
    ],
)
def test_what_has_no_sure_meaning_is_refused(latex, cause):
    with pytest.raises(fc.InputError, match=cause):
        reading(latex)


def test_a_declaration_settles_what_a_bracket_means():
    assert reading(r"a(b + c) \le 1", "a: function") == "a(b + c) <= 1"
    assert reading(r"a(b + c) \le 1", "a: real") == "a*(b + c) <= 1"
    assert reading(r"a(b + c) \le 1", r"a \in \mathbb{R}") == "a*(b + c) <= 1"


@pytest.mark.parametrize(
    ("claim", "assume", "verdict"),
    [
        (r"\log(1 + x) \le x", ["x > -1"], "proved"),
        ("log(1 + x) <= x", [r"x \in (-1, \infty)"], "proved"),
        (r"\log(1 + x) \le x", [r"x \in [-1, \infty)"], "undefined"),
        (r"\eta^2 > 0", ["eta > 0"], "proved"),
        ("dot(x, A*x) >= 0", ["A: matrix(n, n)", r"A \succeq 0", r"x \in \mathbb{R}^n"], "proved"),
        (r"$AB = BA$", ["A, B: matrix(n, n)"], "refuted"),
        (r"$AB = BA$", [r"A, B \in \mathbb{R}^{n \times n}"], "refuted"),
        (r"\sum_{i=1}^n p_i^2 \le 1", [r"p_i \ge 0 \ \forall i", r"\sum_{i=1}^n p_i = 1"], "proved"),
        (r"\mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y]", [], "refuted"),
        (r"\mathbb{E}[Y^2] = \mathbb{E}[Y]^2", [r"$Y = 2 X$"], "refuted"),
    ],
)
def test_prove_takes_latex_as_a_claim_or_an_assumption(claim, assume, verdict):
    assert fc.prove(claim, assume).verdict == verdict

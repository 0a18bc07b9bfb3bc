import random
import re
from fractions import Fraction

import pytest
import sympy as sp
from matplotlib.mathtext import MathTextParser

from farcheck.proof.kernel.logic.binders import bind, fresh
from farcheck.proof.kernel.logic.functions import DERIVED, FUNCTIONS
from farcheck.proof.kernel.logic.lowering import lower
from farcheck.proof.kernel.logic.terms import PI, Term, ite, lift
from farcheck.proof.kernel.oracles.balls import Evaluation, approximate, precision, to_ball
from farcheck.proof.syntax import operators as s
from farcheck.proof.syntax.from_sympy import convert
from farcheck.proof.syntax.functions import NOTATIONS
from farcheck.proof.syntax.printing import latex, plain
from farcheck.proof.syntax.text.parser import parse

VARIABLES = [Term("real", data=name) for name in ["x", "e", "lambda"]]
LEAVES = [*VARIABLES, PI, *map(lift, [0, 1, 1, 2, -1, -3, Fraction(-2, 3), Fraction(693, 1000)])]


def number(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    a, b, c = (number(rng, rng.randrange(depth)) for _ in range(3))
    exponent = rng.choice([*VARIABLES, -VARIABLES[0], lift(Fraction(1, 3))])
    options = [a + b, a - b, a * b, a / b, -a, a**2, a**3, Term("mul", a, b, c), Term("add", a, b, c)]
    options += [Term("rpow", a, exponent), Term("root", a, data=3), Term("max", a, b), Term("tanh", a)]
    return rng.choice(options) if rng.random() < 0.95 else ite(formula(rng, 1), a, b)


def formula(rng, depth):
    if depth == 0:
        return Term(rng.choice(["eq", "ne", "lt", "le", "gt", "ge"]), *rng.sample(LEAVES[:4], 2))
    op = rng.choice(["and", "and", "or", "not", "implies", "iff"])
    return Term(op, *(formula(rng, rng.randrange(depth)) for _ in range(1 if op == "not" else 2)))


def test_plain_text_reads_back_with_the_same_meaning():
    rng, compared = random.Random(0), 0
    for _ in range(600):
        point = Evaluation({variable: Fraction(rng.randint(1, 30), 7) for variable in VARIABLES})
        term, claim = number(rng, 4), formula(rng, 3)
        with precision(100):
            assert point.truth(lower(claim)) == point.truth(lower(parse(plain(claim)))), plain(claim)
            before, after = (point.value(lower(each)) for each in (term, parse(plain(term))))
            if before is not None:
                assert to_ball(before).overlaps(to_ball(after)), plain(term)
                compared += 1
    assert compared > 400


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1*x - 2*y + (-3)*z", "x - 2 y - 3 z"),
        ("x - (y - z)", "x - (y - z)"),
        ("x*(-y)*2", r"x (-y) \cdot 2"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("(-x)^2 + (x^2)^3", "(-x)^{2} + (x^{2})^{3}"),
        ("(a/b)^2", r"\left(\frac{a}{b}\right)^{2}"),
        ("0 < eps <= 0.693", r"0 \lt \varepsilon \le 0.693"),
        ("|f|/sqrt(1+pi*v)", r"\frac{\lvert f \rvert}{\sqrt{1 + \pi v}}"),
        ("-x/2 + pi/8*v/t", r"-\frac{x}{2} + \frac{\pi}{8} \frac{v}{t}"),
        ("exp(-x) + e", r"\mathrm{e}^{-x} + e"),
        ("x1 + s_min + rate", r"x_{1} + s_{\mathrm{min}} + \mathrm{rate}"),
        ("alpha + α", r"\alpha + \alpha'"),
        ("lim(x+1, x -> oo)*x", r"\left(\lim_{x' \to \infty} (x' + 1)\right) x"),
    ],
)
def test_latex_of_scalars(text, expected):
    assert latex(parse(text)) == expected


n, m, i, j = sp.symbols("n m i j", integer=True)
delta, y = sp.symbols("delta y")
f, a = sp.Function("f"), sp.Function("a")
Sigma, u = sp.MatrixSymbol("Sigma", n, n), sp.MatrixSymbol("u", n, 1)
g = s.column((j, n), sp.Function("g")(delta, j))
NAMES = {"f": "f(#1 x)", "g": "g(#1 x)", "X": "x_{#1,#2}", "q": r"\lVert x \rVert^2"}
EXAMPLES = [
    (f(1) + f(delta + 1), r"f(x) + f((1 + \delta) x)"),
    (s.entry(g.T * Sigma * g), r"g(\delta x)^{\top} \Sigma g(\delta x)"),
    (s.entry(g, i), r"[g(\delta x)]_{i}"),
    (s.entry(Sigma * u, i), r"[\Sigma u]_{i}"),
    (s.entry(s.column((j, n), sp.Function("X")(i, j)).T * u), r"x_{i}^{\top} u"),
    (sp.Symbol("q") ** 2, r"(\lVert x \rVert^2)^{2}"),
    (s.Definite(Sigma.inv() - sp.Identity(n)), r"-\mathbf{I}_{n} + \Sigma^{-1} \succ 0"),
    (s.total((i, m), a(i) + a(0)), r"\sum_{i \lt m} (a_{0} + a_{i})"),
    (s.total((i, m), a(i)) ** 2 + a(i), r"a_{i} + \left(\sum_{j \lt m} a_{j}\right)^{2}"),
    (s.ForAll((i, m), s.Exists(y, a(i) > y)), r"\forall i \lt m\colon~ \exists y\colon~ a_{i} \gt y"),
    (s.slope(y**2, y, delta), r"\frac{\partial}{\partial \delta} \delta^{2}"),
    (
        s.expect((y, n), s.component(y, 0)),
        r"\mathbb{E}_{y \sim \mathcal{N}(0, \mathbf{I}_{n})}\left[[y]_{0}\right]",
    ),
]
OTHERS = [
    s.Eventually(delta, sp.Eq(s.when(y > 0, y, 2), s.least((i, m), a(i)))),
    s.Tends(delta, f(delta), -sp.oo),
    s.Integrable(s.integral((y, n), s.Phi(s.component(y, 0)))),
    s.Semidefinite(s.table((i, n), (j, n), a(i) * a(j)) + 2 * Sigma),
    sp.Eq(sp.Trace(Sigma), sp.Sum(s.relu(a(i)), (i, 1, m))),
    sp.Eq(s.entry(Sigma.inv(), i, j), s.slope(y**2, y, 1)),
]


@pytest.mark.parametrize(("expr", "expected"), EXAMPLES)
def test_latex_of_families_matrices_and_binders(expr, expected):
    assert latex(convert(expr), NAMES) == expected


@pytest.mark.parametrize("expr", [expr for expr, _ in EXAMPLES] + OTHERS)
def test_displayed_and_core_terms_print_safely_for_markdown(expr):
    for term in (convert(expr), lower(convert(expr))):
        text = latex(term, NAMES)
        assert not re.search(r"[<>|*$#@`]|\\[^A-Za-z]|operatorname", text)
        assert text.count("{") == text.count("}")
        assert text.count(r"\left") == text.count(r"\right")
        assert not re.search("[@#]", plain(term))


def test_latex_is_well_formed():
    rng, parser = random.Random(1), MathTextParser("path")
    for _ in range(25):
        text = latex(number(rng, 3))
        if "cases" not in text:
            assert parser.parse(f"${text}$").width > 0


def test_a_name_stays_text():
    text = latex(Term("real", data="a$}\\href{<b>`\n"))
    assert re.fullmatch(r"\\text\{“[\w+]*”\}", text)
    assert "\n" not in plain(Term("real", data="a\nb"))


def test_generated_and_bound_names_stay_apart_from_free_ones():
    x, other = VARIABLES[0], fresh("x")
    assert plain(other + x) == "x' + x"
    assert plain(Term("limit", bind(other, other * x))) == "lim(x'*x, x' -> oo)"


def test_every_function_of_the_kernel_has_one_record():
    assert NOTATIONS.keys() == {*FUNCTIONS, *DERIVED}


@pytest.mark.parametrize("name", NOTATIONS)
def test_a_record_describes_the_kernels_function(name):
    record, term = NOTATIONS[name], Term(name, lift(Fraction(1, 3)))
    value = approximate(lower(term))
    assert float(record.sympy(sp.Rational(1, 3))) == pytest.approx(value)
    assert float(record.numpy(1 / 3)) == pytest.approx(value)
    assert latex(term).startswith(record.latex)
    assert "operatorname" not in record.latex


@pytest.mark.parametrize("show", [plain, latex])
@pytest.mark.parametrize("op", ["add", "mul", "max", "div", "and", "or", "iff"])
def test_a_term_that_doubles_at_each_level_is_shortened_and_still_told_from_another(show, op):
    def doubled(leaf):
        term = Term("lt", leaf, PI) if op in {"and", "or", "iff"} else leaf
        for _ in range(150):
            term = Term(op, term, term)
        return show(term, limit=200)

    one, other = doubled(VARIABLES[0]), doubled(VARIABLES[2])
    assert "shortened" in one
    assert len(one) < 10_000
    assert one != other

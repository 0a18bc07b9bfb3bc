import pytest
import torch
from hypothesis import strategies as st
from sympy import Function, MatrixSymbol, Symbol, exp

import farcheck as fc
from farcheck import strategies
from farcheck.commands.prove.testing.torch_check import check_implementation
from farcheck.theorems.language import Claim, Define, Equal, dot, total


def check(*arguments, examples=200, **keywords):
    return check_implementation(fc.claim(*arguments, **keywords), examples, seed=0)


def softplus(function, **keywords):
    return check("y >= relu(x)", define={"y": "log(1+exp(x))"}, implementation={"y": function}, **keywords)


@pytest.mark.parametrize(
    "function",
    [
        torch.nn.functional.softplus,
        torch.nn.Softplus(),
        lambda x: x.relu() + x.abs_().neg().exp().log1p(),
        lambda z, scale=1: torch.logaddexp(z, torch.zeros(1)) * scale,
    ],
)
def test_sound_code_passes(function):
    evidence = softplus(function)
    assert evidence.passed
    assert evidence.hypotheses_held > 100


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x: torch.nn.functional.softplus(x) * 1.01, "its definition gives"),
        (lambda x: torch.log1p(torch.exp(x)), "y is inf"),
        (lambda x: x * torch.nan, "y is nan"),
        (lambda x: x.missing(), "raised AttributeError"),
    ],
)
def test_a_fault_is_found(function, words):
    evidence = softplus(function)
    assert words in evidence.problem
    assert evidence.violation.code.startswith("x=")


def test_the_type_sets_the_tolerance():
    # Torch's softplus is the identity from 20 on, which only float64 can tell.
    assert not softplus(torch.nn.functional.softplus, dtype=torch.float64, examples=1000).passed


def test_a_value_beyond_the_type_is_no_fault():
    assert check("y > x", define={"y": "exp(x)"}, implementation={"y": torch.exp}).passed


def test_code_can_make_the_claim_itself_false():
    assert check("0 <= p <= 1", implementation={"p": lambda: torch.tensor(1.5)}).violation.kind == "goal"


def test_inputs_keep_to_the_assumptions():
    seen = []

    def root(lambda_):
        seen.append(lambda_.item())
        return lambda_.sqrt()

    assert check(
        "r > 30", "1000 < lambda < 1001", define={"r": "sqrt(lambda)"}, implementation={"r": root}
    ).passed
    assert len(set(seen)) > 20
    assert 1000 < min(seen) < max(seen) < 1001


def test_assumptions_that_never_hold_fail_the_check():
    evidence = check("y > 0", "x^2 = 2", define={"y": "x^2"}, implementation={"y": torch.square})
    assert "held in none" in evidence.problem


def test_the_public_strategies_feed_a_users_functions():
    def logit(network, x):
        return network.model()(torch.tensor(x, dtype=torch.float64))

    def probit(constant):
        return check(
            "|z| <= |f|",
            "v >= 0",
            define={"z": "f/sqrt(1 + pi/8*v)"},
            implementation={
                "f": logit,
                "z": lambda network, x, v: logit(network, x) / (1 + constant * v).sqrt(),
            },
            inputs=strategies.networks().flatmap(
                lambda network: st.fixed_dictionaries(
                    {"network": st.just(network), "x": strategies.far_inputs(network)}
                )
            ),
            dtype="float64",
            examples=30,
        )

    assert probit(torch.pi / 8).passed
    assert "Network(" in probit(1).violation.code


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"implementation": {"w": abs}}, "symbols are"),
        ({"implementation": abs}, "maps symbols"),
        ({"implementation": {"y": 3}}, "not a function"),
        ({"implementation": {"y": lambda a, b: a}}, "takes 'a', 'b'"),
        ({"implementation": {"y": lambda x: None}}, "returned None"),
        ({"implementation": {"y": lambda x: x.repeat(2)}}, "shape"),
        ({"implementation": {"y": lambda x: x * 1j}}, "not a real number"),
        ({"implementation": {"y": abs}, "absolute_tolerance": -1}, "at least 0"),
        ({"implementation": {"y": abs}, "absolute_tolerance": torch.nan}, "at least 0"),
        ({"implementation": {"y": abs}, "inputs": st.integers()}, "dictionaries"),
        ({"implementation": {"y": abs}, "dtype": torch.float16}, "float32 or float64"),
    ],
)
def test_a_wrong_binding_is_named(keywords, words):
    with pytest.raises(fc.InputError, match=words):
        check("y >= 0", define={"y": "|x|"}, examples=5, **keywords)


def implements(function, definition, claim="y <= y + 1", assume=(), **keywords):
    return check(claim, assume, define={"y": definition}, implementation={"y": function}, **keywords)


@pytest.mark.parametrize(
    "case",
    [
        (torch.sign, "tanh(x)", "|y| <= 1", "-1000 <= x <= 1000"),
        (torch.sign, "tanh(x)", "|y| <= 1", "-10^300 <= x <= 10^300"),
        (lambda x: -x, "|x|", "y >= 0", "x > -2000"),
        (lambda x: x, "|x|", "y >= 0", "x < 10^9"),
        (lambda x: x.clamp(max=1e8), "|x|", "y >= 0", "0 < x < 10^12"),
        (lambda x: torch.where(x == 0.75, 0, x), "|x|", "y >= 0", "0 <= x <= 3/4"),
    ],
)
def test_ordinary_values_bounds_and_extremes_are_all_drawn(case):
    assert implements(*case).violation.kind == "definition"


@pytest.mark.parametrize("junk", [torch.nan, torch.inf, -torch.inf])
@pytest.mark.parametrize(
    ("claim", "assume"),
    [("p <= 1 + x^2", ()), ("p <= 1 + x^2", "0 <= p <= 1"), ("Implies(x = 0, p < 1)", ())],
)
def test_a_symbol_without_a_definition_must_be_finite(claim, assume, junk):
    evidence = check(claim, assume, implementation={"p": lambda x: torch.where(x == 0, 0.5, junk)})
    assert f"p is {junk}" in evidence.problem


@pytest.mark.parametrize("junk", [torch.nan, torch.inf, 13.0])
@pytest.mark.parametrize("start", [13, 100])
def test_code_is_checked_where_the_definition_loses_digits(junk, start):
    def code(x):
        return torch.where(x > start, junk, torch.nn.functional.softplus(x))

    assert implements(code, "-log(1-sigmoid(x))", "y >= 0").violation.kind == "definition"


def test_a_definition_that_cannot_be_evaluated_is_no_pass():
    evidence = implements(torch.nn.functional.softplus, "-log(1-sigmoid(x))", "y >= 0", "0 < x < 10^6")
    assert "could not tell" in evidence.problem


def test_a_strict_relation_that_is_mostly_tied_is_no_pass():
    evidence = check(
        "p < 1 + 0*x",
        "x > 0",
        implementation={"p": lambda x: 0.5 if x < 0.1 else 1.0},
        inputs=st.fixed_dictionaries({"x": st.integers(1, 80).map(lambda n: n / 16)}),
    )
    assert evidence.violation is None
    assert evidence.decided < evidence.undecided
    assert not evidence.passed


@pytest.mark.parametrize(
    ("claim", "assume"), [("Implies(x > 0, y > 0)", ()), ("x^2 >= 0", ()), ("y >= x", "y >= 0")]
)
def test_code_is_held_to_its_definition_whether_or_not_the_goal_needs_it(claim, assume):
    assert implements(lambda x: x, "relu(x)", claim, assume).violation.kind == "definition"
    assert implements(torch.relu, "relu(x)", claim, assume).passed


def test_code_cannot_pass_by_breaking_the_assumptions_on_its_results():
    code = {"p": lambda x: torch.where(x == 0, 0.5, 7)}
    assert (
        "met the hypotheses in only 1 of" in check("p <= 1 + x^2", "0 <= p <= 1", implementation=code).problem
    )


def test_an_equation_in_the_goal_allows_rounding_but_not_a_wrong_small_value():
    assert check("p = log(1 + exp(x))", "x < 80", implementation={"p": lambda x: (1 + x.exp()).log()}).passed
    assert not check("p = 1 - sigmoid(x)", "x > 16", implementation={"p": lambda x: 0 * x}).passed


def test_a_tie_between_true_values_is_no_fault_of_the_code():
    evidence = implements(torch.tanh, "tanh(x)", "|y| < 1", "10^4 <= x <= 10^6")
    assert evidence.passed
    assert evidence.undecided == 0


def test_no_code_runs_outside_the_assumptions_on_its_inputs():
    def root(x):
        assert x * x * x > 0
        return x.sqrt()

    assert check("p <= 1 + x", ["p >= 0", "x^3 > 0"], implementation={"p": root}).passed


@pytest.mark.parametrize("junk", [torch.nan, -torch.inf, 1e30])
def test_only_an_overflow_may_stand_for_a_value_beyond_the_type(junk):
    assert not implements(lambda x: torch.where(x > 89, junk, x.exp()), "exp(x)").passed


n, i, t = Symbol("n", integer=True), Symbol("i", integer=True), Symbol("t")
g, h, M = MatrixSymbol("g", n, 1), MatrixSymbol("h", n, 1), MatrixSymbol("M", n, n)
a = Function("a")
VECTORS = st.fixed_dictionaries({"n": st.just(3), "g": st.lists(st.integers(-9, 9), min_size=3, max_size=3)})
ARRAYS = {
    "vector": ("h", Claim("c", define=[Define(h, 2 * g)], goal=Equal(dot(h, g), 2 * dot(g, g)))),
    "unused vector": ("h", Claim("c", define=[Define(h, 2 * g)], goal=dot(g, g) >= 0)),
    "undefined vector": ("h", Claim("c", goal=Equal(dot(h, g), 2 * dot(g, g)))),
    "family": (
        "a",
        Claim("c", define=[Define(a(i), 2 * g[i, 0], (i, n))], goal=total((i, n), a(i) ** 2) >= 0),
    ),
}


def check_array(kind, function):
    name, claim = ARRAYS[kind]
    return check(claim, implementation={name: function}, inputs=VECTORS, examples=20)


@pytest.mark.parametrize("kind", ARRAYS)
def test_every_entry_of_an_array_is_checked(kind):
    assert check_array(kind, lambda g: 2 * g).passed
    assert check_array(kind, lambda g: 2 * g[:, None]).passed
    assert not check_array(kind, lambda g: g * torch.tensor([2, 2, 2.01])).passed
    assert not check_array(kind, lambda g: g * torch.tensor([2, 2, torch.nan])).passed


@pytest.mark.parametrize("kind", ARRAYS)
@pytest.mark.parametrize(
    "function",
    [
        lambda g: torch.cat([2 * g, torch.full((5,), torch.nan)]),
        lambda g: torch.cat([2 * g, g]),
        lambda g: 2 * g[:2],
        lambda g: 2 * g[None],
        lambda g: 2 * g[:, None].expand(3, 3),
        lambda g: g.sum(),
    ],
)
def test_an_array_of_the_wrong_shape_fails(kind, function):
    with pytest.raises(fc.InputError, match="shape"):
        check_array(kind, function)


@pytest.mark.parametrize("define", [[], [Define(M, g * g.T)]])
def test_a_matrix_must_have_its_declared_shape(define):
    claim = Claim("c", define=define, goal=dot(g, M * g) >= 0)
    assert check(claim, implementation={"M": lambda g: g.outer(g)}, inputs=VECTORS, examples=20).passed
    with pytest.raises(fc.InputError, match="3 × 6 entries, where the claim has 3 × 3"):
        check(claim, implementation={"M": lambda g: g.outer(g).repeat(1, 2)}, inputs=VECTORS)


def test_a_symbol_with_a_real_parameter_is_computed_by_a_returned_function():
    c = Symbol("c")
    claim = Claim("c", define=[Define(a(t), c * exp(-(t**2)))], goal=a(c / 3) ** 2 <= c**2)
    assert check(claim, implementation={"a": lambda c: lambda t: c * torch.tensor(-t * t).exp()}).passed
    assert not check(claim, implementation={"a": lambda c: lambda t: c * torch.tensor(-abs(t)).exp()}).passed


def test_a_whole_number_must_be_exact():
    claim = Claim("c", define=[Define(i, 10**7 + n)], goal=i > n)
    assert check(claim, implementation={"i": lambda n: 10**7 + n}).passed
    assert not check(claim, implementation={"i": lambda n: 10**7 + n + 1}).passed


def test_an_equation_among_the_assumptions_may_hold_up_to_rounding():
    shares = st.integers(1, 999).map(lambda k: {"p": k / 1000, "q": 1 - k / 1000})
    evidence = implements(lambda p, q: p * p + p * q, "p*(p + q)", "y = p", "p + q = 1", inputs=shares)
    assert evidence.passed
    assert evidence.decided == evidence.examples


def test_the_absolute_tolerance_can_be_set():
    gelu = torch.nn.functional.gelu
    assert implements(gelu, "x*Phi(x)", "y <= relu(x)").passed
    assert "absolute_tolerance" in implements(gelu, "x*Phi(x)", absolute_tolerance=0).problem
    assert implements(lambda x: gelu(x, approximate="tanh"), "x*Phi(x)", absolute_tolerance=1e-3).passed


def test_asserting_an_unchecked_claim_raises():
    with pytest.raises(TypeError, match="checked nothing"):
        assert fc.claim("1 > 2")

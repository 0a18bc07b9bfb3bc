import pytest
import torch
from hypothesis import strategies as st

import farcheck as fc
from farcheck import strategies
from farcheck.commands.prove.testing.torch_check import check_implementation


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
        ({"implementation": {"unused": abs}}, "went unchecked"),
        ({"implementation": {"y": abs}, "inputs": st.integers()}, "dictionaries"),
        ({"implementation": {"y": abs}, "dtype": torch.float16}, "float32 or float64"),
    ],
)
def test_a_wrong_binding_is_named(keywords, words):
    with pytest.raises(fc.InputError, match=words):
        check("y >= 0", define={"y": "|x|", "unused": "x"}, examples=5, **keywords)

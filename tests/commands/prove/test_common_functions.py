"""Functions that researchers write, each with right code and with code that is subtly wrong."""

import math

import pytest
import torch
from torch.nn import functional

import farcheck as fc
from farcheck.commands.prove.testing.torch_check import check_implementation


def exact_softplus(x):
    return torch.logaddexp(x, torch.zeros_like(x))


def normal_cdf(x):
    return (1 + torch.erf(x / math.sqrt(2))) / 2


# Each row is a definition, its assumptions, right code and wrong code.
FUNCTIONS = [
    ("x*Phi(x)", [], functional.gelu, lambda x: functional.gelu(x, approximate="tanh")),
    ("x*Phi(x)", ["x <= 0"], functional.gelu, lambda x: functional.gelu(x) * (x > -4)),
    ("Phi(x)", [], normal_cdf, lambda x: torch.sigmoid(1.702 * x)),
    ("x*sigmoid(x)", [], functional.silu, lambda x: x * x.exp() / (1 + x.exp())),
    ("log(1+exp(x))", [], exact_softplus, lambda x: functional.softplus(x, threshold=5)),
    ("-log(1-sigmoid(x))", [], exact_softplus, lambda x: -(1 - x.sigmoid() + 1e-12).log()),
    ("log(sigmoid(x))", [], functional.logsigmoid, lambda x: x.sigmoid().log()),
    ("sigmoid(x)", [], lambda x: (1 + (x / 2).tanh()) / 2, lambda x: x.sigmoid().clamp(1e-5, 1 - 1e-5)),
    ("1 - sigmoid(x)", [], lambda x: 1 - x.sigmoid(), lambda x: (-x.clamp(max=10)).sigmoid()),
    ("tanh(x)", [], lambda x: 2 * (2 * x).sigmoid() - 1, lambda x: x.sinh() / x.cosh()),
    ("x*tanh(log(1+exp(x)))", [], functional.mish, functional.silu),
    ("x if x > 0 else exp(x) - 1", [], functional.elu, lambda x: functional.elu(x, alpha=1.0001)),
    (
        "x^2/2 if |x| <= 1 else |x| - 1/2",
        [],
        lambda x: functional.huber_loss(x, 0 * x),
        lambda x: functional.huber_loss(x, 0 * x, delta=1.05),
    ),
    ("sin(x) + cos(x)", ["|x| < 10"], lambda x: x.sin() + x.cos(), lambda x: (1 + (2 * x).sin()).sqrt()),
    ("tan(x)", ["|x| < 1.5"], torch.tan, lambda x: x + x**3 / 3),
    ("atan(x) + erf(x)", [], lambda x: x.atan() + x.erf(), lambda x: x.atan() + x.tanh()),
    ("sign(x)", [], torch.sign, lambda x: 2.0 * (x >= 0) - 1),
    ("floor(x) + ceil(x)", [], lambda x: x.floor() + x.ceil(), lambda x: x.trunc() + x.ceil()),
    ("1 if x > 0 else 0", [], lambda x: x > 0, lambda x: x >= 0),
    ("log(1+x)", ["x > -1"], lambda x: (1 + x).log(), lambda x: (1 + x + 1e-6).log()),
    ("(exp(x)-1)/x", ["0 < x < 50"], lambda x: x.expm1() / x, lambda x: x.expm1() / (x + 1e-8)),
    ("sqrt(x)", ["x >= 0"], torch.sqrt, lambda x: (x + 1e-8).sqrt()),
    ("log(p/(1-p))", ["0 < p < 1"], torch.logit, lambda p: torch.logit(p, eps=1e-5)),
    ("-p*log(p)", ["0 < p <= 1"], torch.special.entr, lambda p: -p * p.log2()),
    (
        "exp(-x^2/2)/sqrt(2*pi)",
        [],
        lambda x: (-x * x / 2).exp() / math.sqrt(2 * math.pi),
        lambda x: (-x * x / 2).exp() / math.sqrt(2 * 3.1415),
    ),
    ("log(exp(a)+exp(b))", [], lambda a, b: torch.logaddexp(a, b), lambda a, b: (a.exp() + b.exp()).log()),
    (
        "exp(a)/(exp(a)+exp(b))",
        [],
        lambda a, b: torch.stack([a, b]).softmax(0)[0],
        lambda a, b: a.exp() / (a.exp() + b.exp()),
    ),
    ("a*b + c", [], lambda a, b, c: a * b + c, lambda a, b, c: a * b + c.half()),
    (
        "(m^2 + v - 1 - log(v))/2",
        ["v > 0"],
        lambda m, v: (m * m + v - 1 - v.log()) / 2,
        lambda m, v: (m * m + v - 1 - (v + 1e-8).log()) / 2,
    ),
    (
        "f/sqrt(1 + pi/8*v)",
        ["v >= 0"],
        lambda f, v: f * (1 + math.pi / 8 * v).rsqrt(),
        lambda f, v: f * (1 + 0.3926 * v).rsqrt(),
    ),
    ("x", ["0 < x < 10^-8"], lambda x: x, lambda x: x * (x > 1e-10)),
    ("sigmoid(x)/10^9", [], lambda x: x.sigmoid() / 1e9, lambda x: x.sigmoid() / 1e9 * (x > -5)),
    ("exp(-x)", ["x >= 20"], lambda x: (-x).exp(), lambda x: 1 - x.sigmoid()),
    ("log(1+exp(x))", ["x < -40"], exact_softplus, lambda x: (1 + x.exp()).log()),
]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("definition", "assume", "right", "wrong"), FUNCTIONS, ids=[row[0] for row in FUNCTIONS]
)
def test_right_code_passes_and_wrong_code_fails(definition, assume, right, wrong, dtype):
    def check(function):
        claim = fc.claim(
            "y^2 >= 0", assume, define={"y": definition}, implementation={"y": function}, dtype=dtype
        )
        return check_implementation(claim, examples=200, seed=0)

    evidence = check(right)
    assert evidence.problem is None
    assert evidence.undecided == 0
    assert check(wrong).violation.kind == "definition"

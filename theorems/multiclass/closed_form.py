"""Two properties that one might expect of the review's closed form, and that it lacks."""

from sympy import Implies, Ne

from farcheck.theorems.language import Equal, ForAll, sigmoid, sqrt
from farcheck.theorems.notation.binary import POSTERIOR
from farcheck.theorems.notation.classes import BEST, CLASSES, best, difference_variance, point
from farcheck.theorems.notation.symbols import c, half, j, k
from farcheck.theorems.witnesses.exact import ExactNetwork, logistic

f = point.f
_two = ExactNetwork(
    [[[1]], [[half], [-half]]], x=[1], data=[*3 * [([1], 0)], ([1], 1)], tau=6 - 8 * logistic(1)
)

extends_binary = point.claim(
    "multiclass.extends-binary",
    title="For two classes the closed form is the binary formula",
    source="ours",
    fault="substantive",
    reading="The review offers its closed form by analogy, and does not claim this.",
    setting=[POSTERIOR],
    assume=[Equal(k, 2)],
    goal=Equal(point.p(0), sigmoid((f(0) - f(1)) / sqrt(1 + c * difference_variance(point.V, 0, 1)))),
    witnesses=[_two.witness("The closed form ignores the covariance between the two logits.")],
    remark="Scale all logits by one pooled variance.",
)

_unequal = ExactNetwork([[[1]], [[2], [1]]], x=[1], data=[([1], 0)], covariance=[[16, 0], [0, 1]])

keeps_class = point.claim(
    "multiclass.keeps-class",
    title="The closed form keeps the network's class",
    source="ours",
    fault="edge",
    reading="The review does not claim this, but it is true with one logit.",
    setting=[POSTERIOR],
    assume=[BEST, ForAll(CLASSES, Implies(Ne(j, best), f(j) < f(best)))],
    goal=ForAll(CLASSES, point.p(j) <= point.p(best)),
    witnesses=[
        _unequal.witness(
            "The covariance is arbitrary. "
            "The logits (1, 0) have the same softmax, yet would keep the first class.",
            show=[point.z(0), point.z(1), point.p(0)],
            best=0,
        )
    ],
    remark="Scale all logits by one pooled variance.",
)

CLAIMS = [extends_binary, keeps_class]

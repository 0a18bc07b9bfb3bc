"""Why Theorem 2 needs the output bias in the posterior."""

from farcheck.theorems.dpt.theorem2 import UNIFORM
from farcheck.theorems.language import Equal, ForAll, dot
from farcheck.theorems.notation.binary import ONE_LOGIT, POSTERIOR, TEMPERING, ray
from farcheck.theorems.notation.network import L, b
from farcheck.theorems.notation.symbols import a, delta, x
from farcheck.theorems.witnesses.exact import ExactNetwork, logistic

_network = ExactNetwork(
    [[[1]], [[1]]], biases=[None, [1]], x=[-1], data=[([1], 1)], subset="last_weights", tau=logistic(-2)
)

frozen_bias = ray.claim(
    "dpt.frozen-bias",
    title="The tempered confidence tends to ½ even if the output bias is not in the posterior",
    source="ours",
    fault="edge",
    reading="Neither paper claims this. It shows that a hypothesis of the repaired Theorem 2 is needed.",
    setting=[*ONE_LOGIT, *TEMPERING, POSTERIOR, ForAll(delta, Equal(ray.f, dot(a, ray.g) + b(L, 0)))],
    assume=[dot(x, x) > 0],
    goal=UNIFORM,
    witnesses=[_network.witness("On a dead ray the variance is 0, so tempering has nothing to scale.")],
    remark="Put the output bias in the posterior.",
)

CLAIMS = [frozen_bias]

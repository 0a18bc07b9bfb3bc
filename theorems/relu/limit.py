"""A plain one-logit network far along a ray."""

from dataclasses import replace

from sympy import Implies, Ne

from farcheck.theorems.language import Equal, Eventually, Have, Iff, Let, Source, Tends, Use, sigmoid
from farcheck.theorems.lemmas.limits import like
from farcheck.theorems.notation.binary import ONE_LOGIT, o, ray, s
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import delta
from farcheck.theorems.relu.outer_region import outer_region
from farcheck.theorems.witnesses.examples import BIASED, N1

limit = ray.claim(
    "map.limit",
    title="Along a ray, σ(f) tends to 1",
    source=Source("review", "3.1.2"),
    fault="slip",
    reading="The review calls this the confidence, but prints σ(f) for σ(|f|).",
    setting=ONE_LOGIT,
    goal=Tends(delta, sigmoid(ray.f), 1),
    witnesses=[replace(N1, weights=[[[1]], [[-1]]], data=[([1], 0)]).witness("The logit tends to −∞.")],
    remark="Write σ(|f|), and require that the logit's slope along the ray is not 0.",
)

_certain = Tends(delta, ray.conf_map, 1)
_tail = sigmoid(abs(delta * s + o))

repaired = ray.claim(
    "map.limit.repaired",
    title="The confidence tends to 1 exactly where the logit's slope is not 0",
    requires={Needs.ONE_LOGIT, Needs.RELU},
    setting=ONE_LOGIT,
    goal=Iff(_certain, Ne(s, 0)),
    proof=[
        Use(outer_region),
        Let(ray.definition(o)),
        Have(Eventually(delta, Equal(ray.f, delta * s + o))),
        Have(Implies(Ne(s, 0), _certain), [like(ray.conf_map, 1, _tail)]),
        Have(
            Implies(Equal(s, 0), Tends(delta, ray.conf_map, sigmoid(abs(o)))),
            [like(ray.conf_map, sigmoid(abs(o)), _tail)],
        ),
    ],
    witnesses=[BIASED.witness(), N1.witness(), replace(N1, x=[-1]).witness()],
)

CLAIMS = [limit, repaired]

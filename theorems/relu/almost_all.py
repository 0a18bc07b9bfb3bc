"""A plain network with several classes, far along a ray."""

from sympy import Implies, Ne, exp

from farcheck.theorems.language import (
    Equal,
    Eventually,
    Expr,
    ForAll,
    Have,
    Source,
    Tends,
    Termwise,
    Use,
    dot,
    total,
    when,
)
from farcheck.theorems.lemmas.limits import like
from farcheck.theorems.notation.classes import BEST, CLASSES, K_LOGITS, RIVALS, best, odds, ray
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.network import L, offset, rate
from farcheck.theorems.notation.symbols import delta, j, kappa, n, x
from farcheck.theorems.relu.outer_region import outer_region
from farcheck.theorems.witnesses.exact import ExactNetwork
from farcheck.theorems.witnesses.examples import THREE_CLASSES

almost_all = ray.claim(
    "map.almost-all",
    title="For almost every x, the softmax confidence tends to 1",
    source=Source("draft", "3"),
    fault="edge",
    reading="Checked in one dimension. There a ray is a half-line, which has positive measure, "
    "so “almost every x” means every x ≠ 0.",
    setting=K_LOGITS,
    assume=[Equal(n, 1), dot(x, x) > 0],
    goal=Tends(delta, ray.top_map, 1),
    witnesses=[
        ExactNetwork([[[1]], [[1], [0]]], x=[-1]).witness("Both logits are 0 on the whole half-line x < 0.")
    ],
    remark="Require that the logits' slopes differ, a hypothesis of Hein et al. that the draft leaves out.",
)


def _line(own: Expr) -> Expr:
    return delta * rate(L, own) + offset(L, own)


_share = when(Equal(kappa, best), 1)

repaired = ray.claim(
    "map.almost-all.repaired",
    title="A class with the strictly largest slope gets all the probability",
    requires={Needs.RELU},
    setting=K_LOGITS,
    assume=[BEST, ForAll(CLASSES, Implies(Ne(j, best), rate(L, j) < rate(L, best)))],
    goal=Tends(delta, ray.p_map(best), 1),
    proof=[
        ray.softmax_defined(ray.f),
        Use(outer_region),
        Have(Eventually(delta, ForAll(CLASSES, Equal(ray.f(j), _line(j))))),
        Termwise(
            Tends(delta, odds(ray.f, best), total(RIVALS, _share)),
            [like(exp(ray.f(kappa) - ray.f(best)), _share, exp(_line(kappa) - _line(best)))],
        ),
        Have(Tends(delta, ray.p_map(best), 1), unfold=[ray.p_map(j)]),
    ],
    witnesses=[THREE_CLASSES.witness(best=0)],
)

CLAIMS = [almost_all, repaired]

"""Temperature scaling changes nothing far from the data."""

from dataclasses import replace

from sympy import Implies

from farcheck.theorems.language import All, Define, Expr, ForAll, Have, Iff, Tends, Use, least
from farcheck.theorems.lemmas import softmax
from farcheck.theorems.notation.classes import CLASSES, K_LOGITS, RIVALS, Logits, odds, ray, top
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import delta, j, k, kappa, number
from farcheck.theorems.witnesses.examples import THREE_CLASSES

T = number("T", "T", "the temperature that divides the logits")
top_T = ray.scalar("top_T", r"\mathrm{conf}_T", "the top probability after temperature scaling")


def _cooled(own: Expr) -> Expr:
    return ray.f(own) / T


def _rescale(before: Logits, after: Logits, factor: Expr) -> Use:
    paths = {softmax.path(delta, j): before(j), softmax.scaled_path(delta, j): after(j)}
    return Use(softmax.rescaled, {**paths, softmax.rho: factor})


_plain, _scaled = Tends(delta, ray.top_map, 1), Tends(delta, top_T, 1)
_both = [ray.top_map, top_T]

temperature = ray.claim(
    "map.temperature",
    title="Temperature scaling changes neither the class nor whether the confidence tends to 1",
    source="ours",
    reading="This explains what the review observes in its §4.1.",
    requires={Needs.RELU, Needs.PAIRS_OF_CLASSES},
    define=[Define(top_T, top(_cooled))],
    setting=[*K_LOGITS, k >= 1, T > 0],
    goal=All(
        ForAll(delta, CLASSES, RIVALS, Iff(_cooled(j) < _cooled(kappa), ray.f(j) < ray.f(kappa))),
        Iff(_scaled, _plain),
    ),
    proof=[
        *(
            Have(
                ForAll(delta, least(CLASSES, odds(logits)) >= 1),
                [Use(softmax.at_least_one, {softmax.logit(j): logits(j)})],
            )
            for logits in (ray.f, _cooled)
        ),
        Have(Implies(_plain, _scaled), [_rescale(ray.f, _cooled, 1 / T)], unfold=_both),
        Have(Implies(_scaled, _plain), [_rescale(_cooled, ray.f, T)], unfold=_both),
    ],
    witnesses=[THREE_CLASSES.witness(T=2), replace(THREE_CLASSES, x=[-1]).witness(T=2)],
)

CLAIMS = [temperature]

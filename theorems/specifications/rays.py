"""What the implementation must say about a ray: its outer region, and the limit of the predictions."""

from sympy import Implies

from farcheck.theorems.language import All, Claim, Equal, ForAll, Tends
from farcheck.theorems.notation.classes import CLASSES, odds
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import delta, family, i, j, number
from farcheck.theorems.specifications.shared import logit_at, model_logit

beyond = family("beyond", 1, r"\delta", "a factor that is at least the β that outer_region gives for a ray")
far_slope = family("far_slope", 2, "s", "the slope that it gives for that ray, by class")
far_offset = family("far_offset", 2, "o", "the offset that it gives")

outer_region = Claim(
    "impl.outer-region",
    title="From β on, the logits are δ·slope + offset",
    reading="The m examples are points δx of a few rays, at β and beyond it. The networks also use the "
    "piecewise affine functions that a model's own code may call, such as clamps, maxima and padding.",
    goal=ForAll(DATA, CLASSES, Equal(logit_at(i, j), beyond(i) * far_slope(i, j) + far_offset(i, j))),
)

along = family("along", 2, "p_{#2}(#1 x)", "the result of predict_proba at δx")
far_proba = family("far_proba", 1, r"p^\infty", "the result of limit_proba at x")
is_plain = number("is_plain", r"\chi", "1 for the plain network, and 0 for other predictors", whole=True)

limit = Claim(
    "impl.limit",
    title="The method limit_proba gives the limit of predict_proba along the ray",
    reading="This holds for every predictor, also where the network is not piecewise affine, and where the "
    "posterior leaves out some of the head.",
    goal=ForAll(
        CLASSES,
        All(
            Tends(delta, along(delta, j), far_proba(j)),
            Implies(is_plain > 0, Equal(along(1, j), 1 / odds(model_logit))),
        ),
    ),
)

SPECIFICATIONS = [outer_region, limit]

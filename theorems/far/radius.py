"""Beyond a radius from the data, the tempered confidence is within ε of ½."""

from sympy import Max, Rational, log, pi

from farcheck.theorems.dpt.t_bounds import t_bounds
from farcheck.theorems.language import All, Have, Use
from farcheck.theorems.lemmas import predictor
from farcheck.theorems.lemmas.logit_bound import logit_bound, ratio
from farcheck.theorems.lemmas.predictor import POSITIVE_TEMPERATURE, beyond_radius
from farcheck.theorems.notation.binary import POSTERIOR, TEMPERING, point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import K, alpha, ell, eps, half, m
from farcheck.theorems.witnesses.examples import BIASED

d, t, z_t = point.d, point.t, point.z_t

radius = point.claim(
    "far.radius",
    title="Beyond a radius from the data, the tempered confidence is at most ½ + ε",
    source="ours",
    reading="It holds at every input, with or without biases, for any feature map. "
    "This is the finite-distance guarantee that the draft leaves open.",
    requires={Needs.ONE_LOGIT, Needs.SEPARATE_HEAD},
    setting=[*TEMPERING, POSTERIOR, point.linear_head],
    assume=[
        K > 0,
        All(eps > 0, eps < half),
        d**2 >= 2 * ell**2 * Max(log(8 * m * K**2 / (pi * alpha**2)), 0),
    ],
    goal=point.conf_t <= half + eps,
    proof=[
        POSITIVE_TEMPERATURE,
        Use(logit_bound),
        Use(ratio),
        Have(z_t**2 <= 8 * K**2 * t / pi),
        Use(t_bounds),
        Have(alpha > 0),
        Use(
            beyond_radius,
            {predictor.logit: z_t, predictor.ratio: K**2, predictor.temperature: t, predictor.distance: d},
        ),
    ],
    witnesses=[BIASED.witness(eps=Rational(1, 20), ell=Rational(1, 4))],
)

CLAIMS = [radius]

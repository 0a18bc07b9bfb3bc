"""How fast the tempered confidence falls with the distance."""

from sympy import Ne, exp, pi

from farcheck.theorems.dpt.t_bounds import t_bounds
from farcheck.theorems.dpt.theorem2 import SETTING
from farcheck.theorems.language import All, Eventually, Have, Source, Use, dot, lim, sqrt
from farcheck.theorems.lemmas import logistic
from farcheck.theorems.lemmas.logit_bound import logit_bound, ratio
from farcheck.theorems.lemmas.predictor import POSITIVE_TEMPERATURE
from farcheck.theorems.notation.binary import POSTERIOR, TEMPERING, at, point, ray, s
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import K, delta, ell, half, m, x
from farcheck.theorems.witnesses.examples import BIASED, N1

decay = ray.claim(
    "dpt.decay",
    title="The confidence decays in proportion to the distance",
    source=Source("draft", item="abstract"),
    fault="slip",
    reading="Read as: the distance times the excess confidence tends to a positive constant. "
    "Then doubling δ would about halve the tempered logit, which the second part says with room to spare. "
    "That part adds nothing to the first, but finite numbers can show it to be false. "
    "Rays along which the logit does not grow are left out, in the draft's favour.",
    setting=SETTING,
    assume=[dot(x, x) > 0, Ne(s, 0)],
    goal=All(
        lim(delta, ray.d * (ray.conf_t - half)) > 0,
        Eventually(delta, at(ray.z_t, 2 * delta) / ray.z_t >= half / 2),
    ),
    witnesses=[N1.witness("The excess falls like a Gaussian in the distance, far faster than claimed.")],
    remark="Say that the excess decays like a Gaussian in the distance.",
)

_falloff = exp(-(point.d**2) / (4 * ell**2))

repaired = point.claim(
    "dpt.decay.repaired",
    title="The excess confidence decays like a Gaussian in the distance",
    requires={Needs.ONE_LOGIT, Needs.SEPARATE_HEAD},
    setting=[*TEMPERING, POSTERIOR, point.linear_head],
    goal=point.conf_t - half <= K / 4 * sqrt(8 * m / pi) * _falloff,
    proof=[
        POSITIVE_TEMPERATURE,
        Use(logit_bound),
        Use(t_bounds),
        Have(sqrt(8 * point.t / pi) <= sqrt(8 * m / pi) * _falloff),
        Use(ratio),
        Have(abs(point.z_t) <= K * sqrt(8 * m / pi) * _falloff),
        Use(logistic.tangent, {logistic.u: abs(point.z_t)}),
    ],
    witnesses=[BIASED.witness(), N1.witness()],
)

CLAIMS = [decay, repaired]

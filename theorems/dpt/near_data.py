"""What tempering does to the confidence near the data."""

from sympy import Implies, Max, Min, Ne, Or, Rational, Symbol, log

from farcheck.theorems.language import All, Define, Equal, Have, Let, Source, Use, sqrt
from farcheck.theorems.lemmas.logistic import rescaled, rho, u
from farcheck.theorems.lemmas.predictor import POSITIVE_TEMPERATURE, VARIANCE
from farcheck.theorems.notation.binary import POSTERIOR, TEMPERING, point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import c
from farcheck.theorems.witnesses.exact import ExactNetwork, logistic
from farcheck.theorems.witnesses.examples import BIASED, N1

f, v, t, z, z_t, conf, conf_t = point.f, point.v, point.t, point.z, point.z_t, point.conf, point.conf_t
_close = Rational(1, 20)
_network = ExactNetwork([[[1]], [[4]]], x=[1], data=2 * [([1], 1)], tau=logistic(-4) / 2)

near_data = point.claim(
    "dpt.near-data",
    title="Near the data, the tempered confidence stays close to its original value",
    source=Source("draft", item="abstract"),
    fault="edge",
    reading="Read as: at a training input it is within 0.05 of Laplace's confidence or of the network's, "
    "whichever “original” means.",
    setting=[*TEMPERING, POSTERIOR],
    assume=[Equal(point.d, 0)],
    goal=Or(abs(conf_t - conf) <= _close, abs(conf_t - point.conf_map) <= _close),
    witnesses=[
        _network.witness(
            "At a training input t ≥ 1, so tempering raises Laplace's confidence.",
            show=[t, conf_t, conf, point.conf_map],
        )
    ],
    remark="The change is bounded by |log t|, which is small only where t is near 1.",
)

_ratio = Symbol("varrho")

repaired = point.claim(
    "dpt.near-data.repaired",
    title="Tempering moves the confidence by at most 0.112·|log t|",
    requires={Needs.ONE_LOGIT},
    setting=[*TEMPERING, POSTERIOR],
    goal=All(
        Implies(Ne(f, 0), All(Min(1, sqrt(t)) <= z_t / z, z_t / z <= Max(1, sqrt(t)))),
        abs(conf_t - conf) <= Rational(112, 1000) * abs(log(t)),
    ),
    proof=[
        POSITIVE_TEMPERATURE,
        VARIANCE,
        Let(Define(_ratio, sqrt(1 + c * v) / sqrt(1 + c * v / t))),
        Have(All(_ratio > 0, Equal(_ratio**2 * (t + c * v), t * (1 + c * v)))),
        Have(All(Min(1, t) <= _ratio**2, _ratio**2 <= Max(1, t))),
        Have(All(Min(1, sqrt(t)) <= _ratio, _ratio <= Max(1, sqrt(t)))),
        Have(Equal(z_t, _ratio * z)),
        Have(Implies(Ne(f, 0), Ne(z, 0))),
        Have(Equal(log(_ratio**2), 2 * log(_ratio))),
        Have(abs(log(_ratio**2)) <= abs(log(t))),
        Have(Equal(abs(z_t), abs(z) * _ratio)),
        Have(
            abs(conf_t - conf) <= Rational(224, 1000) * abs(log(_ratio)),
            [Use(rescaled, {u: abs(z), rho: _ratio})],
        ),
    ],
    witnesses=[BIASED.witness(), N1.witness(), _network.witness()],
)

CLAIMS = [near_data, repaired]

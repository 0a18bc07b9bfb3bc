"""Proposition 2 of the draft: tempering keeps the decision boundary."""

from farcheck.theorems.language import All, Equal, Have, Iff, Source, sigmoid
from farcheck.theorems.lemmas.predictor import POSITIVE_TEMPERATURE, VARIANCE
from farcheck.theorems.notation.binary import POSTERIOR, TEMPERING, point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.symbols import half
from farcheck.theorems.witnesses.examples import BIASED, N1

f, z, z_t = point.f, point.z, point.z_t
_same_sign = [All(Iff(logit > 0, f > 0), Iff(logit < 0, f < 0)) for logit in (z, z_t)]
_same_boundary = Iff(Equal(sigmoid(z_t), half), Equal(sigmoid(z), half))

boundary = point.claim(
    "dpt.boundary",
    title="Tempering keeps the decision boundary",
    source=Source("draft", "4", "Proposition 2"),
    reading="The proposition is the first part. The rest is stronger: z_t, z and f have one sign.",
    requires={Needs.ONE_LOGIT},
    setting=[*TEMPERING, POSTERIOR],
    goal=All(_same_boundary, *_same_sign),
    printed=[
        POSITIVE_TEMPERATURE,
        VARIANCE,
        Have(Iff(Equal(z_t, 0), Equal(z, 0)), note="Both have the numerator f and a positive denominator."),
        Have(_same_boundary, note="The logistic function is ½ only at 0."),
    ],
    proof=[POSITIVE_TEMPERATURE, VARIANCE, *map(Have, _same_sign)],
    witnesses=[BIASED.witness(), N1.witness()],
)

CLAIMS = [boundary]

"""The confidence of one logit."""

from sympy import Max

from farcheck.theorems.language import Equal, Have, Source, sigmoid
from farcheck.theorems.notation.binary import point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.witnesses.examples import BIASED, N1

f = point.f

confidence = point.claim(
    "map.confidence",
    title="The larger of the two probabilities is σ(|f|)",
    source=Source("draft", "3", "eq. 1"),
    requires={Needs.ONE_LOGIT},
    goal=Equal(Max(sigmoid(f), 1 - sigmoid(f)), point.conf_map),
    proof=[Have(Equal(sigmoid(-f), 1 - sigmoid(f)))],
    witnesses=[BIASED.witness(), N1.witness()],
)

CLAIMS = [confidence]

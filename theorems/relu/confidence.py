"""The confidence of one logit."""

from dataclasses import replace

from sympy import Max

from farcheck.theorems.language import Equal, Have, Source, sigmoid
from farcheck.theorems.notation.binary import point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.witnesses.examples import BIASED, N1

f = point.f

confidence = point.claim(
    "map.confidence",
    title="The maximum over both classes of σ(f) is σ(|f|)",
    source=Source("draft", "3", "eq. 1"),
    fault="slip",
    reading="As printed, the term under the maximum does not depend on the class, so the maximum is σ(f).",
    goal=Equal(sigmoid(f), point.conf_map),
    witnesses=[replace(N1, weights=[[[1]], [[-1]]], data=[([1], 0)]).witness("The logit is negative.")],
    remark="Take the maximum of σ(f) and 1 − σ(f).",
)

repaired = point.claim(
    "map.confidence.repaired",
    title="The larger of the two probabilities is σ(|f|)",
    requires={Needs.ONE_LOGIT},
    goal=Equal(Max(sigmoid(f), 1 - sigmoid(f)), point.conf_map),
    proof=[Have(Equal(sigmoid(-f), 1 - sigmoid(f)))],
    witnesses=[BIASED.witness(), N1.witness()],
)

CLAIMS = [confidence, repaired]

"""Lemma 1 of the draft: the temperature vanishes along a ray."""

from sympy import Eq, oo

from farcheck.theorems.language import ForAll, Have, Source, Tends, Termwise, dot, lim, total
from farcheck.theorems.notation.binary import TEMPERING, ray
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import delta, half, i, x
from farcheck.theorems.witnesses.exact import ExactNetwork, logistic
from farcheck.theorems.witnesses.examples import BIASED, N1

ORIGIN = ExactNetwork(
    [[[1]], [[half]]], biases=[[1], [half]], x=[0], data=[([0], 1)], tau=2 * logistic(-1)
)  # fmt: skip
"""f = w·r(x + 1) + b, trained on the origin and asked about it."""

_vanishes = Tends(delta, ray.t, 0)
_kernels = total(DATA, ray.kernel(ray.D(i)))

lemma1 = ray.claim(
    "dpt.lemma1",
    title="The temperature vanishes along every ray",
    source=Source("draft", "4", "Lemma 1"),
    fault="edge",
    setting=TEMPERING,
    goal=_vanishes,
    printed=[
        Have(
            ForAll(DATA, Eq(lim(delta, ray.D(i)), oo, evaluate=False)),
            note="Each squared distance is said to grow without bound.",
        ),
        Have(
            Tends(delta, _kernels, 0),
            note="The sum of the kernels' limits is then said to be 0, which inherits the fault.",
        ),
    ],
    witnesses=[ORIGIN.witness("At x = 0 the ray never leaves the origin.")],
    remark="Add the hypothesis x ≠ 0.",
)

repaired = ray.claim(
    "dpt.lemma1.repaired",
    title="The temperature vanishes along every ray but the trivial one",
    setting=TEMPERING,
    assume=[dot(x, x) > 0],
    goal=_vanishes,
    proof=[
        Termwise(Tends(delta, _kernels, 0), unfold=[ray.D(i)]),
        Have(_vanishes, unfold=[ray.t]),
    ],
    witnesses=[BIASED.witness(), N1.witness()],
)

CLAIMS = [lemma1, repaired]

"""The temperature in terms of the distance to the nearest training input."""

from farcheck.theorems.language import All, Equal, Exists, Have, Obtain, Use, least, summed
from farcheck.theorems.lemmas.predictor import POSITIVE_TEMPERATURE
from farcheck.theorems.lemmas.sums import size, summand, term
from farcheck.theorems.notation.binary import TEMPERING, point
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import i, j, m
from farcheck.theorems.witnesses.examples import BIASED, N1

D, d, t, kernel = point.D, point.d, point.t, point.kernel

t_bounds = point.claim(
    "dpt.t-bounds",
    title="The temperature lies between one and m kernels of the nearest distance",
    source="ours",
    reading="The draft's own bound on t, in its proof of Theorem 1, has ℓ² for 2ℓ² and is false.",
    setting=TEMPERING,
    goal=All(kernel(d**2) <= t, t <= m * kernel(d**2)),
    proof=[
        POSITIVE_TEMPERATURE,
        Have(Equal(d**2, least(DATA, D(i)))),
        Have(t <= m * kernel(d**2), [summed(DATA, kernel(D(i)) <= kernel(d**2))]),
        Obtain(Exists((j, m), Equal(least(DATA, D(i)), D(j))), note="The nearest training input."),
        Have(kernel(D(j)) <= t, [Use(summand, {size: m, term(i): kernel(D(i))})]),
    ],
    witnesses=[BIASED.witness(), N1.witness()],
)

CLAIMS = [t_bounds]

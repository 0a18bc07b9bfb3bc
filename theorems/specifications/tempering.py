"""What dynamic tempering must give: the temperature, the distance and the certificate."""

from sympy import Max, Rational, exp, log, pi

from farcheck.theorems.far.multiclass_radius import GAP, radius_for
from farcheck.theorems.language import All, Claim, Define, Equal, ForAll, dot, entry, least, sqrt, total, when
from farcheck.theorems.notation.binary import point
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import K, X, a, ell, eps, family, i, j, k, m, n, number, x
from farcheck.theorems.specifications.shared import column_variance, copies, precision

log_t = number("log_t", r"\log t", "the result of log_t")
standardised = number("standardised", r"\chi", "1 if the scales are to be standard deviations", whole=True)
asked_scale = family("asked_scale", 1, r"s^{0}", "the scales that were given, or else 1")
scale = family("scale", 1, "s", "the unit of distance in each entry of an input")

D, d = point.D, point.d
_deviation = when(column_variance(j) > Rational(1, 10**6), sqrt(column_variance(j)), 1)

temperature = Claim(
    "impl.temperature",
    title="t sums the kernel over all training inputs, and d is the distance to the nearest",
    reading="The largest term is taken out of the sum. An entry that does not vary gets the scale 1.",
    define=[
        Define(scale(j), when(standardised > 0, _deviation, asked_scale(j)), (j, n)),
        Define(D(i), total((j, n), ((entry(x, j) - X(i, j)) / scale(j)) ** 2), DATA),
    ],
    goal=All(
        Equal(d**2, least(DATA, D(i))),
        Equal(
            log_t,
            log(total(DATA, copies(i) * point.kernel(D(i) - least(DATA, D(i)))))
            - least(DATA, D(i)) / (2 * ell**2),
        ),
    ),
)

pools = number("pools", r"\chi", "1 if all logits share one variance, and otherwise 0", whole=True)
certified = number("certified", "r", "the certificate's radius")
highest = number("highest", r"\bar p", "its bound")
tried = family("tried", 1, "d", "a distance from the training inputs")
bound_at = family("bound_at", 1, r"\bar p", "its confidence_bound at that distance")

_constant = when(pools > 0, sqrt(k - 1), 2) * K
_lead = _constant * sqrt(8 * m * point.kernel(tried(i) ** 2) / pi)

certificate = Claim(
    "impl.certificate",
    title="The certificate has the constant, the radius and the bounds that are proved",
    reading="Here m counts all training inputs. One logit counts as two classes with a pooled variance.",
    define=[GAP, Define(K, sqrt(Max(dot(a, precision * a), 0)))],
    assume=[K > 0],
    goal=All(
        Equal(certified, radius_for(_constant)),
        Equal(highest, 1 / k + eps),
        ForAll((i, 3), Equal(bound_at(i), 1 / (1 + (k - 1) * exp(-_lead)))),
    ),
)

SPECIFICATIONS = [temperature, certificate]

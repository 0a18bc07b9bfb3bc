"""What the predictors must give at one input: by a closed form, and by sampling."""

from farcheck.theorems.facts import E, omega
from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Equal,
    Expr,
    ForAll,
    component,
    entry,
    sqrt,
    table,
    total,
)
from farcheck.theorems.notation.classes import CLASSES, odds, point
from farcheck.theorems.notation.network import PARAMETERS
from farcheck.theorems.notation.place import with_definitions
from farcheck.theorems.notation.symbols import P, family, i, j, k, matrix, number, p, theta
from farcheck.theorems.specifications.shared import model_logit

model_gradient = family("model_gradient", 2, r"g^{\mathrm{ref}}", "their gradients by plain autograd")
own_variance = family("own_variance", 1, "v", "each logit's variance, from logit_moments")
centre = matrix("centre", P, 1, r"\mu", "the posterior's mean")
probit_class = number(
    "probit_class", r"\hat y", "the class that the review's closed form predicts", whole=True
)
pooled_class = number("pooled_class", r"\bar y", "the class that the pooled link predicts", whole=True)

f, t = point.f, point.t

_DEFINITIONS = [
    Define(f(j), model_logit(j), CLASSES),
    Define(point.g, table(CLASSES, PARAMETERS, model_gradient(j, p))),
    *(each for each in point.definitions if each.symbol != t),
]

closed_forms = with_definitions(
    "impl.closed-forms",
    _DEFINITIONS,
    title="The logits, their Jacobian and covariance, and both closed forms",
    reading="One logit f counts as the two logits (0, f). Without tempering, t is 1.",
    goal=All(
        Equal(centre, theta),
        ForAll(
            CLASSES,
            All(
                Equal(own_variance(j), entry(point.V, j, j)),
                Equal(point.p_t(j), 1 / odds(point.z_t)),
                Equal(point.p_pooled(j), 1 / odds(point.z_pooled)),
                point.z_t(j) <= point.z_t(probit_class),
                f(j) <= f(pooled_class),
            ),
        ),
    ),
)

wide_variance = with_definitions(
    "impl.wide-variance",
    _DEFINITIONS,
    title="The variance is the same for a wider perceptron and many inputs at once",
    reading="There the implementation computes it in another way, which shares work between the logits.",
    goal=ForAll(CLASSES, Equal(own_variance(j), entry(point.V, j, j))),
)

sampled = family("sampled", 1, r"\hat p", "the Monte Carlo probabilities")
sampling_error = number("sampling_error", r"\eta", "Hoeffding's bound on their error")
few_samples = family("few_samples", 1, r"\hat p'", "the same from just a few samples")
sampled_class = number(
    "sampled_class", r"\hat y", "the class that is predicted from those samples", whole=True
)
logit_root = family("logit_root", 2, "R", "a square root of the logits' covariance")
sample_logit = family("sample_logit", 2, r"f_{#1}(\theta + F #2)", "a logit at other weights, where FFᵀ = Σ")


def _is_expectation(deviation: Expr, dimension: Expr) -> Expr:
    """`deviation` is that of logit j from its mean, at the standard normal draw ω."""

    def logit(own: Expr) -> Expr:
        return model_logit(own) + deviation.xreplace({j: own}) / sqrt(t)

    return ForAll(CLASSES, abs(sampled(j) - E(1 / odds(logit), dimension)) <= sampling_error)


monte_carlo = Claim(
    "impl.monte-carlo",
    title="Monte Carlo estimates the expected softmax of the tempered Gaussian logits",
    reading="Without tempering, t is 1.",
    goal=All(
        _is_expectation(total((i, k), logit_root(j, i) * component(omega, i)), k),
        ForAll(CLASSES, few_samples(j) <= few_samples(sampled_class)),
    ),
)

sampled_networks = Claim(
    "impl.sampled-networks",
    title='With pred_type="nn", the expectation is over whole networks',
    reading="Tempering divides a sampled network's deviation from the mean network by √t.",
    goal=_is_expectation(sample_logit(j, omega) - model_logit(j), P),
)

SPECIFICATIONS = [closed_forms, wide_variance, monte_carlo, sampled_networks]

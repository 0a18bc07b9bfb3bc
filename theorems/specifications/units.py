"""What inactive units must be, and what their training must minimise."""

from sympy import Identity, Implies, Max, Rational, log, sign

from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Equal,
    Exists,
    Expr,
    ForAll,
    Iff,
    column,
    dot,
    relu,
    table,
    total,
)
from farcheck.theorems.notation.classes import CLASSES, odds, point
from farcheck.theorems.notation.network import PARAMETERS
from farcheck.theorems.notation.place import CONSTANTS, DATA, with_definitions
from farcheck.theorems.notation.symbols import P, c, family, i, j, k, kappa, m, number, p, q, tau
from farcheck.theorems.notation.widening import added
from farcheck.theorems.specifications.shared import copies, logit_at, mean, model_logit
from farcheck.theorems.specifications.tuning import outliers

sources = number("sources", "N", "the number of values that a new unit reads", whole=True)
source = family("source", 1, "s", "those values at x, with a 1 for a bias")
incoming = family("incoming", 2, "U", "a new unit's incoming weights, with its bias")
gain = number("gain", r"\gamma", "the factor of a new layer of batch normalisation, or 1 if there is none")
old_feature = family("old_feature", 1, r"\phi", "the old network's features at x")
wide_feature = family("wide_feature", 1, r"\tilde\phi", "the features in the widened head's Jacobian")
pairs = number("pairs", "M'", "half the number of new units, rounded up", whole=True)

_SOURCES = (kappa, sources)

inactive_units = Claim(
    "impl.inactive-units",
    title="New units leave the logits alone, and give the head ReLU features",
    reading="The units stand before the head, or in the last hidden layer of a perceptron. Here P counts the "
    "old features. The units start in opposite pairs.",
    goal=All(
        ForAll(CLASSES, Equal(point.f(j), model_logit(j))),
        ForAll(PARAMETERS, Equal(wide_feature(p), old_feature(p))),
        ForAll(
            (j, added),
            Equal(wide_feature(P + j), relu(gain * total(_SOURCES, incoming(j, kappa) * source(kappa)))),
        ),
        ForAll((j, added - pairs), _SOURCES, Equal(incoming(pairs + j, kappa), -incoming(j, kappa))),
    ),
)

outputs = number("outputs", "k'", "the number of the model's outputs", whole=True)
free = number("free", "F", "the number of the new units' incoming weights and biases", whole=True)
rate = number("learning_rate", r"\eta", "the learning rate, which is tiny")
moved = family("moved", 1, r"\Delta", "by how much one step of training has moved such a weight")
inside = family("inside", 3, r"\phi^{(#1)}", "the features at a training input, in a nudged network")
outside = family("outside", 3, r"\psi^{(#1)}", "the same at an outlier")
sensitivity = family("sensitivity", 1, "w", "the mean nonzero eigenvalue of the likelihood's curvature")
unit_loss = family("unit_loss", 1, r"\mathcal{L}", "the training objective of a nudged network")

_ADAM_EPS = Rational(1, 10**8)
_probability = 1 / odds(lambda own: logit_at(i, own), k - 1 - j)
_precision = table(
    PARAMETERS, (j, P), total(DATA, copies(i) * sensitivity(i) * inside(q, i, p) * inside(q, i, j))
) + tau * Identity(P)
_rise = unit_loss(2 * p) - unit_loss(2 * p + 1)
_shortfall = _ADAM_EPS / (abs(_rise) / (2 * rate) + _ADAM_EPS)


def _same_pattern(features: Expr, count: Expr) -> Expr:
    return ForAll(
        (p, free), (i, count), (j, P), Iff(features(2 * p, i, j) > 0, features(2 * p + 1, i, j) > 0)
    )


def _shrinkage(features: Expr) -> Expr:
    vector = column(PARAMETERS, features(q, i, p))
    return log(1 + c * dot(vector, _precision.I * vector))


unit_training = with_definitions(
    "impl.unit-training",
    CONSTANTS,
    title="Training lowers log(1 + cv) on the data, and raises it on the outliers",
    reading="Networks 2p and 2p + 1 have weight p nudged up and down by η. The first step of Adam moves each "
    "weight by η against the objective's slope. "
    "It falls short of that by an amount that tells the slope's size. "
    "A nudge that crosses a ReLU's kink is left out.",
    define=[
        Define(
            sensitivity(i), total((j, outputs), _probability * (1 - _probability)) / Max(outputs - 1, 1), DATA
        ),
        Define(
            unit_loss(q),
            mean(_shrinkage(inside)) - total((i, outliers), _shrinkage(outside)) / outliers,
            (q, 2 * free),
        ),
    ],
    assume=[
        Exists((p, free), abs(_rise) > rate / 100),
        _same_pattern(inside, m),
        _same_pattern(outside, outliers),
    ],
    goal=ForAll(
        (p, free),
        Implies(
            abs(_rise) > rate / 100,
            abs(moved(p) + rate * sign(_rise) * (1 - _shortfall))
            <= rate * _shortfall / 50 + Rational(1, 10**15),
        ),
    ),
)

SPECIFICATIONS = [inactive_units, unit_training]

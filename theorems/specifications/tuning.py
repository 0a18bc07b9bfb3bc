"""What the tuners must choose: the prior precision, the fitted temperature and the length-scale."""

from collections.abc import Callable

from sympy import Identity, Implies, Max, Min, Or, Rational, Symbol, Trace, exp, log

from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Equal,
    Exists,
    Expr,
    ForAll,
    call,
    dot,
    least,
    sqrt,
    table,
    total,
    when,
)
from farcheck.theorems.notation.classes import CLASSES, RIVALS, odds, point, spread
from farcheck.theorems.notation.place import CONSTANTS, DATA, with_definitions
from farcheck.theorems.notation.symbols import (
    P,
    X,
    c,
    ell,
    family,
    i,
    j,
    k,
    kappa,
    matrix,
    n,
    number,
    p,
    q,
    tau,
    theta,
)
from farcheck.theorems.relu.temperature import T
from farcheck.theorems.specifications.shared import (
    ROWS,
    TOTAL_VARIANCE,
    copies,
    label,
    logit_at,
    mean,
    model_logit,
    precision,
)
from farcheck.theorems.specifications.tempering import pools

_ROUNDING = Rational(1, 10**6)
"""How far an iterative search may be from its answer, relative to the size of the terms."""


def _misfit(example: Expr, factor: Callable[[Expr], Expr] = lambda _: 1) -> Expr:
    """Minus the log probability of an example's label, after each logit is multiplied by its `factor`."""
    return log(odds(lambda own: factor(own) * logit_at(example, own), label(example)))


# The prior precision.

grid_size = number("grid_size", "G", "the number of prior precisions that are tried", whole=True)
lowest = number("lowest", "u_0", "the decimal logarithm of the first")
last = number("last", "u_1", "that of the last")
grid = family("grid", 1, r"\tau", "a prior precision that is tried")
tuned = number("tuned", r"\tau^*", "the prior precision that the tuner chooses")
data_curvature = matrix("data_curvature", P, P, "H", "the curvature of the data's loss")
evidence_at = family("evidence_at", 1, "Z(#1)", "the log evidence at a prior precision")
reported = number("reported", r"\hat Z", "the result of log_marginal_likelihood before tuning")

_GRID = (q, grid_size)
_DEFINE_GRID = Define(grid(q), exp(log(10) * (lowest + q * (last - lowest) / (grid_size - 1))), _GRID)
_prior = Symbol("xi")
_effective = P - tuned * Trace((data_curvature + tuned * Identity(P)).I)

evidence = Claim(
    "impl.evidence",
    title="The evidence, and the prior precision that maximises it",
    reading="No value of the grid is better than the chosen one. Unless that is an end of the grid, the "
    "evidence has no slope there.",
    define=[
        _DEFINE_GRID,
        Define(data_curvature, precision - tau * Identity(P)),
        Define(
            evidence_at(_prior),
            -total(DATA, copies(i) * _misfit(i))
            - _prior * dot(theta, theta) / 2
            - log(call("det", Identity(P) + data_curvature / _prior)) / 2,
        ),
    ],
    goal=All(
        Equal(reported, evidence_at(tau)),
        ForAll(_GRID, evidence_at(grid(q)) <= evidence_at(tuned)),
        Or(
            Equal(tuned, grid(0)),
            Equal(tuned, grid(grid_size - 1)),
            abs(_effective - tuned * dot(theta, theta)) <= _ROUNDING * P,
        ),
    ),
)

outliers = number("outliers", "o", "the number of outliers", whole=True)
ood_weight = number("ood_weight", r"\lambda", "the weight of the outliers' term")
least_curvature = number("least_curvature", r"\lambda_{\min}", "the curvature's least eigenvalue")
log_inside = family("log_inside", 3, r"\log p", "by prior, example and class: the predicted log-probability")
log_outside = family("log_outside", 3, r"\log q", "the same for an outlier")
objective = family("objective", 1, r"\mathcal{L}", "the tuner's loss at a prior precision of the grid")
choice = number("choice", "q^*", "the place of the chosen prior precision in the grid", whole=True)

held_out = Claim(
    "impl.prior-objective",
    title="The prior precision minimises the held-out loss plus the review's term for outliers",
    reading="The m examples are held out. With the method “gridsearch”, λ is 0. With the exact Hessian, only "
    "priors that make the precision positive definite count.",
    define=[
        _DEFINE_GRID,
        Define(
            objective(q),
            -mean(log_inside(q, i, label(i)))
            - ood_weight * total((i, outliers), CLASSES, log_outside(q, i, j)) / (k * outliers),
            _GRID,
        ),
    ],
    goal=All(
        Equal(tuned, grid(choice)),
        ForAll(_GRID, Implies(grid(q) + least_curvature > 0, objective(choice) <= objective(q))),
    ),
)

# Temperature scaling.

margin = family("margin", 2, r"\mu", "by how much a class's logit exceeds that of an example's label")
scaled = family("scaled", 1, "p^T", "the probabilities after temperature scaling, at one more input")
scaled_class = number("scaled_class", r"\hat y", "the class that is predicted there", whole=True)

_size = mean(total(CLASSES, abs(margin(i, j))))
_slope = mean(total(CLASSES, margin(i, j) / odds(lambda own: margin(i, own) / T)))

fitted_temperature = Claim(
    "impl.fitted-temperature",
    title="Temperature scaling minimises the held-out loss, and divides the logits by the result",
    reading="The loss is convex in 1/T, so it is least where it has no slope. There is such a point if the "
    "network beats chance and makes a mistake.",
    define=[Define(margin(i, j), logit_at(i, j) - logit_at(i, label(i)), DATA, CLASSES)],
    goal=All(
        T > 0,
        Implies(
            All(
                mean(total(CLASSES, margin(i, j))) < -_size / 1000,
                Exists(DATA, Exists(CLASSES, margin(i, j) > 0)),
            ),
            abs(_slope) <= _ROUNDING * _size,
        ),
        ForAll(
            CLASSES,
            All(
                Equal(point.p_map(j), 1 / odds(model_logit)),
                Equal(scaled(j), 1 / odds(lambda own: model_logit(own) / T)),
                model_logit(j) <= model_logit(scaled_class),
            ),
        ),
    ),
)

# The length-scale.

tests = number("tests", "h", "the number of distinct held-out examples", whole=True)
test_input = family("test_input", 2, "Y", "the held-out inputs, one to a row")
test_copies = family("test_copies", 1, r"\nu'", "how often each occurs")
left_out = number("left_out", r"\chi'", "1 if they are the training inputs, each left out of its own t")
test_covariance = family("test_covariance", 3, "V^{(#1)}", "the logits' covariance at a held-out example")
test_variance = family("test_variance", 2, "w", "the variance that the link uses for a logit there")
apart = family("apart", 2, "D", "the squared distance between a held-out and a training input")
candidate = family(
    "candidate", 1, r"\ell", "a length-scale, from 2⁻¹² times the spread up in eighths of an octave"
)
spread_of_data = number(
    "spread_of_data", r"\varsigma", "the root mean square distance of the inputs from their mean"
)
test_t = family("test_t", 2, "t", "the temperature for a candidate at a held-out example")
nll = family("nll", 1, r"\mathcal{L}", "the held-out loss at a candidate")
plain_nll = number("plain_nll", r"\mathcal{L}_0", "the plain network's held-out loss")
limit = number("limit", r"\mathcal{L}_{\max}", "max_nll, or 0 if it is not given")
best_nll = number("best_nll", r"\mathcal{L}^*", "the least loss at a whole octave")
wanted = number("wanted", r"\mathcal{L}_1", "the loss that is asked for")
target = number("target", r"\mathcal{L}_2", "the loss that is accepted")
octave = number("octave", "o", "the first whole octave whose loss is accepted, or else the best one")
eighth = number("eighth", "u", "the first candidate near that octave whose loss is accepted")

_TESTS, _OCTAVES, _step = (p, tests), (q, 16), Symbol("u")
_held_out_rows = total(_TESTS, test_copies(p))


def _loss(temperature: Expr) -> Expr:
    def factor(own: Expr) -> Expr:
        return 1 / sqrt(1 + c * test_variance(p, own) / temperature)

    return total(_TESTS, test_copies(p) * _misfit(p, factor)) / _held_out_rows


def _with_slack(loss: Expr) -> Expr:
    return Rational(101, 100) * loss + Rational(1, 1000)


def _first(span: tuple[Expr, int], holds: Expr) -> Expr:
    """The first index at which a formula holds, or the length of the range."""
    return least(span, when(holds, span[0], span[1]))


_one_more = log(k) / _held_out_rows / (_with_slack(plain_nll) - plain_nll)
_widening = exp(log(2) / 4 * Min(Max(_one_more - 1, 0), 1))
_at_edge = All(best_nll <= target, Or(Equal(octave, 0), Equal(octave, 15)))
_start = 8 * octave - when(best_nll <= target, 7, 8)

lengthscale = with_definitions(
    "impl.lengthscale",
    CONSTANTS,
    title="The length-scale is the smallest that keeps the held-out loss low",
    reading="The loss may exceed the better of the plain network's and Laplace's by 1% and 0.001, or reach "
    "max_nll if that is given. Without max_nll, a small held-out set widens the result by up to 2^(1/4).",
    define=[
        Define(spread_of_data, sqrt(TOTAL_VARIANCE)),
        Define(candidate(_step), spread_of_data * exp(log(2) * (_step / 8 - 12))),
        Define(apart(p, i), total((j, n), (test_input(p, j) - X(i, j)) ** 2), _TESTS, DATA),
        Define(
            test_variance(p, i),
            when(
                pools > 0,
                spread(table(CLASSES, RIVALS, test_covariance(p, j, kappa))),
                test_covariance(p, i, i),
            ),
            _TESTS,
            (i, k),
        ),
        Define(
            test_t(_step, p),
            total(
                DATA,
                (copies(i) - when(Equal(i, p), left_out)) * exp(-apart(p, i) / (2 * candidate(_step) ** 2)),
            ),
            _TESTS,
        ),
        Define(nll(_step), _loss(test_t(_step, p))),
        Define(plain_nll, total(_TESTS, test_copies(p) * _misfit(p)) / _held_out_rows),
        Define(best_nll, least(_OCTAVES, nll(8 * q))),
        Define(wanted, when(limit > 0, limit, _with_slack(Min(plain_nll, _loss(1))))),
        Define(target, when(Or(limit > 0, best_nll <= wanted), wanted, _with_slack(best_nll))),
        Define(
            octave,
            when(
                best_nll <= target,
                _first(_OCTAVES, nll(8 * q) <= target),
                _first(_OCTAVES, ForAll((i, 16), Or(Equal(i, q), nll(8 * q) < nll(8 * i)))),
            ),
        ),
        Define(eighth, _start + _first(_OCTAVES, nll(_start + q) <= target)),
    ],
    assume=[ROWS >= 2, spread_of_data > 0],
    goal=Equal(ell, when(_at_edge, candidate(8 * octave), candidate(eighth) * when(limit > 0, 1, _widening))),
)

SPECIFICATIONS = [evidence, held_out, fitted_temperature, lengthscale]

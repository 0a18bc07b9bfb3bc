"""Signs and bounds of the logits' covariance."""

from sympy import Implies, Ne

from farcheck.theorems.language import (
    All,
    Equal,
    Expr,
    ForAll,
    Have,
    Quadratic,
    Use,
    column,
    dot,
    entry,
    total,
)
from farcheck.theorems.lemmas.logit_bound import logit_bound
from farcheck.theorems.lemmas.sums import one, other, size, summand, term, two_summands
from farcheck.theorems.notation import binary
from farcheck.theorems.notation.binary import POSTERIOR
from farcheck.theorems.notation.classes import CLASSES, RIVALS, difference_variance, point, ray
from farcheck.theorems.notation.network import PARAMETERS
from farcheck.theorems.notation.symbols import K, Sigma, a, delta, i, j, k, kappa, layer, p

f, V, row = point.f, point.V, point.row

variances = point.claim(
    "lemma.class-variances",
    title="No logit has a negative variance",
    setting=[POSTERIOR],
    goal=ForAll(CLASSES, entry(V, j, j) >= 0),
    proof=[Have(ForAll(CLASSES, entry(V, j, j) >= 0), [Quadratic(POSTERIOR, row(j))])],
)

RAY_VARIANCES = Have(ForAll(delta, CLASSES, entry(ray.V, j, j) >= 0), [Use(variances, at=delta)])


def _bounded(logit: Expr, gradient: Expr, variance: Expr) -> Have:
    where = {binary.point.f: logit, binary.point.g: gradient, binary.point.v: variance}
    return Have(logit**2 <= K**2 * variance, [Use(logit_bound, where, unfold=[V])])


_own = _bounded(f(j), row(j), entry(V, j, j))
_apart = _bounded(f(j) - f(kappa), row(j) - row(kappa), difference_variance(V, j, kappa))

logit_bounds = point.claim(
    "lemma.class-bounds",
    title="Each logit, and each difference of two, is at most K standard deviations from 0",
    setting=[POSTERIOR, point.linear_head],
    goal=All(
        dot(a, Sigma.I * a) >= 0,
        K >= 0,
        ForAll(CLASSES, _own.formula),
        ForAll(CLASSES, RIVALS, _apart.formula),
    ),
    proof=[
        Quadratic(POSTERIOR, Sigma.I * a),
        Have(ForAll(CLASSES, _own.formula), _own.by),
        Have(ForAll(CLASSES, RIVALS, _apart.formula), _apart.by),
    ],
)


def _centred(own: Expr) -> Expr:
    return column(PARAMETERS, point.gradient(own, p) - total((layer, k), point.gradient(layer, p)) / k)


def _deviation(own: Expr) -> Expr:
    return dot(_centred(own), Sigma * _centred(own))


_pair = difference_variance(V, j, kappa) <= (k - 1) * point.spread

spread_bounds = point.claim(
    "lemma.spread",
    title="No difference of logits has more than k − 1 times their mean variance",
    setting=[POSTERIOR, k >= 2],
    goal=All(point.spread >= 0, ForAll(CLASSES, RIVALS, _pair)),
    proof=[
        Have(ForAll(CLASSES, _deviation(j) >= 0), [Quadratic(POSTERIOR, _centred(j))]),
        Have(Equal((k - 1) * point.spread, 2 * total(CLASSES, _deviation(j))), unfold=[point.spread, V]),
        Have(point.spread >= 0, [Use(summand, {size: k, term(i): _deviation(i)})]),
        Have(
            ForAll(CLASSES, RIVALS, Implies(Ne(j, kappa), _pair)),
            [
                Quadratic(POSTERIOR, _centred(j) + _centred(kappa)),
                Have(
                    difference_variance(V, j, kappa) <= 2 * _deviation(j) + 2 * _deviation(kappa), unfold=[V]
                ),
                Use(two_summands, {size: k, one: j, other: kappa, term(i): _deviation(i)}),
            ],
        ),
    ],
)

"""The predictors for k classes. At a `point` the logits are arbitrary; on a `ray`, a ReLU network's."""

from collections.abc import Callable

from sympy import Trace, exp

from farcheck.theorems.language import (
    All,
    Define,
    Equal,
    Expr,
    ForAll,
    Have,
    Step,
    column,
    entry,
    least,
    sqrt,
    summed,
    table,
    total,
)
from farcheck.theorems.notation import network
from farcheck.theorems.notation.network import PARAMETERS, L, N, dh, h
from farcheck.theorems.notation.place import Place
from farcheck.theorems.notation.symbols import P, Sigma, a, c, delta, j, k, kappa, number, p

Logits = Callable[[Expr], Expr]

CLASSES, RIVALS = (j, k), (kappa, k)
K_LOGITS = [*network.SETTING, Equal(N(L + 1), k)]
best = number("best", "j^*", "one of the classes", whole=True)
BEST = All(best >= 0, best < k)


def odds(logits: Logits, own: Expr = j) -> Expr:
    """The reciprocal of the softmax probability of class `own`."""
    return total(RIVALS, exp(logits(kappa) - logits(own)))


def top(logits: Logits) -> Expr:
    """The largest softmax probability."""
    return 1 / least(CLASSES, odds(logits))


def spread(covariance: Expr) -> Expr:
    """The mean variance of a difference of two logits."""
    return 2 * (Trace(covariance) - total(CLASSES, RIVALS, entry(covariance, j, kappa)) / k) / (k - 1)


def difference_variance(covariance: Expr, one: Expr, other: Expr) -> Expr:
    """The variance of the difference between two classes' logits."""
    return entry(covariance, one, one) + entry(covariance, other, other) - 2 * entry(covariance, one, other)


class Classes(Place):
    """The logits, their gradients and covariance, and the predictions that are made from them."""

    def __init__(self, on_ray: bool) -> None:
        super().__init__(on_ray)
        self.f = f = self.indexed("fk", 1, "f", "the network's logits")
        self.gradient = self.indexed("gk", 2, "g", "the logits' gradients, one to a row")
        self.g = g = table(CLASSES, PARAMETERS, self.gradient(j, p))
        self.covariance = self.indexed("V", 2, "V", "the logits' covariance")
        self.V = V = table(CLASSES, RIVALS, self.covariance(j, kappa))
        self.spread = self.scalar("spread", r"\bar v", "the mean variance of a difference of two logits")
        self.z = self.indexed("zk", 1, "z", "the logits after the review's correction")
        self.z_t = self.indexed("zk_t", 1, "z^t", "the same, tempered")
        self.z_pooled = self.indexed(
            "zk_pooled", 1, r"\bar z^t", "the logits after the tempered pooled correction"
        )
        self.p_map = self.indexed(
            "p_map", 1, r"p^{\mathrm{MAP}}", "the plain network's softmax probabilities"
        )
        self.p = self.indexed("p_probit", 1, "p", "the probabilities by the review's closed form")
        self.p_t = self.indexed("p_probit_t", 1, "p^t", "the same, tempered")
        self.p_pooled = self.indexed(
            "p_pooled", 1, r"\bar p^t", "the probabilities by the tempered pooled link"
        )
        self.top_map = self.scalar(
            "top_map", r"\mathrm{conf}_{\mathrm{MAP}}", "the plain network's top probability"
        )
        if on_ray:
            self.definitions += [
                *network.DEFINITIONS,
                Define(f(j), h(delta, L, j), CLASSES),
                Define(g, table(CLASSES, PARAMETERS, dh(delta, L, j, p))),
            ]
        links = [(self.p_map, f), (self.p, self.z), (self.p_t, self.z_t), (self.p_pooled, self.z_pooled)]
        self.definitions += [
            Define(V, g * Sigma * g.T),
            Define(self.spread, spread(V)),
            Define(self.z(j), f(j) / sqrt(1 + c * entry(V, j, j)), CLASSES),
            Define(self.z_t(j), f(j) / sqrt(1 + c * entry(V, j, j) / self.t), CLASSES),
            Define(self.z_pooled(j), f(j) / sqrt(1 + c * self.spread / self.t), CLASSES),
            *(Define(probability(j), 1 / odds(logits), CLASSES) for probability, logits in links),
            Define(self.top_map, top(f)),
        ]
        self.linear_head = self.everywhere(Equal(column(CLASSES, f(j)), g * a))
        """The posterior covers the whole last layer, in which the logits are linear."""

    def row(self, own: Expr) -> Expr:
        """One logit's gradient, as a column."""
        return column((p, P), self.gradient(own, p))

    def softmax_defined(self, logits: Logits) -> Step:
        """A step that shows the denominator of each softmax probability to be positive."""
        positive = self.everywhere(ForAll(CLASSES, odds(logits) > 0))
        return Have(positive, [summed(RIVALS, exp(logits(kappa) - logits(j)) > 0)])


point, ray = Classes(on_ray=False), Classes(on_ray=True)

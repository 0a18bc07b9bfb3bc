"""The softmax of any k logits."""

from sympy import Function, Implies, Ne, Symbol, exp, log

from farcheck.theorems.language import (
    All,
    Approach,
    Claim,
    Define,
    Equal,
    Eventually,
    Exists,
    Expr,
    ForAll,
    Have,
    Let,
    Near,
    Obtain,
    Tends,
    Use,
    least,
    summed,
    when,
)
from farcheck.theorems.lemmas.sums import one, other, size, term, two_summands
from farcheck.theorems.notation.classes import BEST, CLASSES, RIVALS, best, odds, top
from farcheck.theorems.notation.symbols import delta, i, j, k, kappa

logit, path, scaled_path = Function("u"), Function("u1"), Function("u2")
lead, rho, eta, gamma = Symbol("Gamma"), Symbol("rho"), Symbol("eta"), Symbol("gamma")

at_least_one = Claim(
    "lemma.softmax-range",
    title="A softmax probability is at most 1",
    assume=[k >= 1],
    goal=All(ForAll(CLASSES, odds(logit) >= 1), least(CLASSES, odds(logit)) >= 1),
    proof=[
        Have(
            ForAll(CLASSES, odds(logit) >= 1),
            [summed(RIVALS, exp(logit(kappa) - logit(j)) >= when(Equal(kappa, j), 1))],
        ),
        Obtain(Exists(CLASSES, Equal(least(CLASSES, odds(logit)), odds(logit)))),
    ],
    effort=1,
)

cap = Claim(
    "lemma.softmax-cap",
    title="A logit that leads by at most Γ has a bounded probability",
    assume=[BEST, ForAll(RIVALS, logit(best) - logit(kappa) <= lead)],
    goal=1 / odds(logit, best) <= 1 / (1 + (k - 1) * exp(-lead)),
    proof=[
        Have(
            odds(logit, best) >= 1 + (k - 1) * exp(-lead),
            [
                summed(
                    RIVALS,
                    exp(logit(kappa) - logit(best)) >= exp(-lead) + when(Equal(kappa, best), 1 - exp(-lead)),
                )
            ],
        )
    ],
    effort=1,
)

floor = Claim(
    "lemma.softmax-floor",
    title="A logit that trails by at most Γ has a probability that is bounded from below",
    assume=[BEST, ForAll(RIVALS, logit(kappa) - logit(best) <= lead)],
    goal=1 / odds(logit, best) >= 1 / (1 + (k - 1) * exp(lead)),
    proof=[
        summed(RIVALS, exp(logit(kappa) - logit(best)) > 0),
        summed(
            RIVALS, exp(logit(kappa) - logit(best)) <= exp(lead) + when(Equal(kappa, best), 1 - exp(lead))
        ),
    ],
    effort=1,
)


def _plain(own: Expr) -> Expr:
    return path(delta, own)


def _scaled(own: Expr) -> Expr:
    return scaled_path(delta, own)


_gap = _plain(kappa) - _plain(j)
_ranges = [
    Have(ForAll(delta, least(CLASSES, odds(logits)) >= 1), [Use(at_least_one, {logit(j): logits(j)})])
    for logits in (_plain, _scaled)
]

rescaled = Claim(
    "lemma.softmax-rescaled",
    title="If the top probability tends to 1, it still does when the logits are rescaled",
    assume=[
        k >= 1,
        rho > 0,
        ForAll(delta, CLASSES, Equal(_scaled(j), rho * _plain(j))),
        Tends(delta, top(_plain), 1),
    ],
    goal=Tends(delta, top(_scaled), 1),
    proof=[
        *_ranges,
        Approach(
            Tends(delta, top(_scaled), 1),
            eta,
            [
                Let(Define(gamma, exp(log(eta / k) / rho))),
                Have(gamma > 0),
                Near(Tends(delta, top(_plain), 1), gamma / (1 + gamma)),
                Have(
                    Eventually(delta, abs(top(_scaled) - 1) < eta),
                    [
                        Have(least(CLASSES, odds(_plain)) < 1 + gamma),
                        Obtain(
                            Exists(CLASSES, Equal(least(CLASSES, odds(_plain)), odds(_plain))),
                            note="The top class.",
                        ),
                        summed(
                            RIVALS,
                            exp(_scaled(kappa) - _scaled(j)) < when(Equal(kappa, j), 1) + eta / k,
                            Have(
                                Implies(Ne(kappa, j), exp(_scaled(kappa) - _scaled(j)) < eta / k),
                                [
                                    Use(
                                        two_summands,
                                        {size: k, one: j, other: kappa, term(i): exp(_plain(i) - _plain(j))},
                                    ),
                                    Have(exp(_gap) < gamma),
                                    Have(_gap < log(eta / k) / rho),
                                    Have(rho * _gap < log(eta / k)),
                                ],
                            ),
                        ),
                        Have(odds(_scaled) < 1 + eta),
                        Have(least(CLASSES, odds(_scaled)) < 1 + eta),
                    ],
                ),
            ],
        ),
    ],
    effort=1,
)

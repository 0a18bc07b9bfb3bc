"""The outlier term of the review's objective for the prior."""

from sympy import Implies, Rational, log

from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Equal,
    ForAll,
    Have,
    Iff,
    Source,
    Use,
    Witness,
    summed,
    total,
)
from farcheck.theorems.lemmas.sums import size, summand, term
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import family, half, i, m, number

p_out = family("p_out", 1, "p", "the predicted probability of class 1 at an outlier")
penalty = number("penalty", "R", "the objective's outlier term, before the factor λ")

_loss = -(log(p_out(i)) + log(1 - p_out(i))) / 2
_excess = _loss - log(2)
_uniform = ForAll(DATA, Equal(p_out(i), half))

objective = Claim(
    "prior.objective",
    title="The objective's outlier term is least exactly at uniform predictions",
    source=Source("review", "4.1"),
    reading="“log p(y = 0.5)” is read as (log p + log(1 − p))/2, under the same factor −1/m; "
    "here m counts the outliers.",
    requires={Needs.ONE_LOGIT, Needs.OUTLIERS},
    define=[Define(penalty, total(DATA, _loss) / m)],
    setting=[m >= 1],
    assume=[ForAll(DATA, All(p_out(i) > 0, p_out(i) < 1))],
    goal=All(penalty >= log(2), Iff(Equal(penalty, log(2)), _uniform)),
    proof=[
        Have(
            ForAll(DATA, All(_excess >= 0, Iff(Equal(_excess, 0), Equal(p_out(i), half)))),
            [Have(Equal(-2 * _excess, log(4 * p_out(i) * (1 - p_out(i)))))],
        ),
        Have(Equal(total(DATA, _excess), m * (penalty - log(2)))),
        Use(summand, {size: m, term(i): _excess}),
        Have(penalty >= log(2)),
        Have(Implies(Equal(penalty, log(2)), _uniform), [Have(Equal(_excess, 0))]),
        Have(Implies(_uniform, Equal(penalty, log(2))), [summed(DATA, Equal(_excess, 0))]),
    ],
    witnesses=[Witness({"m": 2, "p_out": [half, Rational(1, 3)]}), Witness({"m": 1, "p_out": [half]})],
    effort=1,
)

CLAIMS = [objective]

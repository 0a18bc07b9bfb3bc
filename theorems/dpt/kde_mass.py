"""The draft's kernel density estimate, and its normaliser."""

from dataclasses import replace

from sympy import Symbol, pi

from farcheck.theorems import facts
from farcheck.theorems.facts import has_value, omega
from farcheck.theorems.language import (
    All,
    Claim,
    Define,
    Equal,
    Expr,
    ForAll,
    Have,
    Source,
    Use,
    component,
    integral,
    sqrt,
    summed,
    total,
)
from farcheck.theorems.notation.binary import TEMPERING, point
from farcheck.theorems.notation.needs import Needs
from farcheck.theorems.notation.place import DATA
from farcheck.theorems.notation.symbols import X, ell, i, j, m, n, number
from farcheck.theorems.witnesses.examples import BIASED, N1

mass = number("mass", r"\mu", "the integral of the density estimate with the printed normaliser")
repaired_mass = number("repaired_mass", r"\tilde\mu", "the same with the repaired normaliser")
normaliser = number("normaliser", "Z", "the repaired normaliser")

PRINTED, REPAIRED = sqrt(2 * pi * ell**2), (2 * pi * ell**2) ** (n / 2)
_setting = [*TEMPERING, n >= 1]
_kernel = point.kernel(total((j, n), (component(omega, j) - X(i, j)) ** 2))
_Z = Symbol("Z")


def _mass(divisor: Expr) -> Expr:
    return integral((omega, n), total(DATA, _kernel / divisor) / m)


_any_normaliser = Claim(
    "lemma.kernel-mass",
    title="The mass of a kernel density estimate, for any normaliser",
    setting=_setting,
    assume=[_Z > 0],
    goal=has_value(_mass(_Z), REPAIRED / _Z),
    proof=[
        Have(
            ForAll(DATA, has_value(integral((omega, n), _kernel), REPAIRED)),
            [Use(facts.gaussian_integral, {facts.dimension: n, facts.width: ell, facts.centre(j): X(i, j)})],
        ),
        Use(
            facts.linear_integral,
            {
                facts.dimension: n,
                facts.count: m,
                facts.weight(i): 1 / (m * _Z),
                facts.part(i, omega): _kernel,
            },
        ),
        summed(DATA, Equal(integral((omega, n), _kernel), REPAIRED)),
    ],
    effort=1,
)

_printed_mass = Claim(
    "lemma.printed-mass",
    title="The mass of the printed density estimate",
    define=[Define(mass, _mass(PRINTED))],
    setting=_setting,
    goal=Equal(mass, REPAIRED / PRINTED),
    proof=[Use(_any_normaliser, {_Z: PRINTED})],
    effort=1,
)

kde_mass = Claim(
    "dpt.kde-mass",
    title="The density estimate integrates to 1",
    source=Source("draft", "4", "before eq. 8"),
    fault="slip",
    define=_printed_mass.define,
    setting=_setting,
    goal=Equal(mass, 1),
    witnesses=[
        replace(BIASED, data=BIASED.data[:1], covariance=None).witness(
            "The printed normaliser is that of one dimension, and here there are two.",
            show=[REPAIRED / PRINTED],
            using=[_printed_mass],
        )
    ],
    remark="Use (2πℓ²)^(n/2). Nothing else changes, since t needs only to be proportional to the density.",
    effort=1,
)

repaired = point.claim(
    "dpt.kde-mass.repaired",
    title="With the normaliser (2πℓ²)^(n/2) the estimate is a density, and t is proportional to it",
    requires={Needs.TINY_MODEL},
    define=[Define(normaliser, REPAIRED), Define(repaired_mass, _mass(normaliser))],
    setting=_setting,
    goal=All(
        Equal(repaired_mass, 1),
        Equal(total(DATA, point.kernel(point.D(i)) / normaliser) / m, point.t / (m * normaliser)),
    ),
    proof=[Have(normaliser > 0), Use(_any_normaliser, {_Z: normaliser})],
    witnesses=[BIASED.witness(), N1.witness()],
)

CLAIMS = [kde_mass, repaired]
